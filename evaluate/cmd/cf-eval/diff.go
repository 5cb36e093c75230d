package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/review"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

func newDiff(r *reporter) cli.Verb[*evaluate.Service, review.Request, review.Report] {
	return cli.Verb[*evaluate.Service, review.Request, review.Report]{
		Help: cli.Help{
			Name:    "diff",
			Summary: "check every statement that a branch changed",
			About: "Finds the statements through sqlc's configuration, or in --queries, and checks each old one " +
				"against its new version on the new schema. There is one reply for each that changed. " +
				"An added statement is audited, which never changes the exit status.",
			Examples: []string{
				"cf-eval diff --base origin/main",
				"cf-eval diff --base origin/main --accept",
				"cf-eval diff --base HEAD --database-path migrations --queries sql",
				"cf-eval diff --before old --after new --format markdown > review.md",
			},
		},
		Call: func(_ *evaluate.Service, ctx context.Context, request review.Request) (review.Report, error) {
			return review.Diff(ctx, r.config, request)
		},
		Exit:    diffExit,
		NoInput: true,
		Whole:   true,
		Text:    diffText,
		Lines: func(report review.Report) (lines []any) {
			for _, c := range report.Changes {
				lines = append(lines, c.Reply)
			}
			return lines
		},
		Formats: map[string]func(review.Request, review.Report) (string, error){
			"markdown": diffMarkdown, "junit": diffJUnit, "github": diffAnnotations, "sql": diffScripts,
		},
		Tally: &diffTally{},
	}
}

func diffExit(report review.Report) cli.Exit {
	switch {
	case report.Count(review.Errored) > 0:
		return cli.ExitError
	case report.Count(review.Failed) > 0:
		return cli.ExitFail
	case report.Count(review.Inconclusive) > 0:
		return cli.ExitInconclusive
	}
	return cli.ExitOK
}

// diffTally sums up a review by outcome.
type diffTally struct {
	Statements   int `json:"statements"`
	Fail         int `json:"fail"`
	Inconclusive int `json:"inconclusive"`
	Error        int `json:"error"`
	Accepted     int `json:"accepted"`
	Proved       int `json:"proved"`
	Searched     int `json:"searched"`
	Added        int `json:"added"`
	Removed      int `json:"removed"`
}

func tallyOf(r review.Report) *diffTally {
	return &diffTally{
		r.Statements, r.Count(review.Failed), r.Count(review.Inconclusive), r.Count(review.Errored), r.Count(review.Accepted),
		r.Count(review.Proved), r.Count(review.Searched), r.Count(review.Outcome(review.Added)), r.Count(review.Outcome(review.Removed)),
	}
}

func (t *diffTally) Add(report review.Report, _ error) { *t = *tallyOf(report) }

func (t *diffTally) String() string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{t.Fail, "fail"}, {t.Inconclusive, "inconclusive"}, {t.Error, "error"}, {t.Accepted, "accepted"},
		{t.Proved, "pass by proof"}, {t.Searched, "pass by search"}, {t.Added, "added"}, {t.Removed, "removed"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.what))
		}
	}
	if len(parts) == 0 {
		parts = []string{"none changed"}
	}
	return page.Count(t.Statements, "statement") + ": " + strings.Join(parts, ", ")
}

func (t *diffTally) Text(p *page.Page) { p.Lead(page.Strong, "SUMMARY", "%s", t.String()) }
