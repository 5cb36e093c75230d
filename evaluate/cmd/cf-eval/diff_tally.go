package main

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

// diffTally sums up a review by outcome.
type diffTally struct {
	Statements   int `json:"statements"`
	Migrations   int `json:"migrations,omitempty"`
	Fail         int `json:"fail"`
	Inconclusive int `json:"inconclusive"`
	Error        int `json:"error"`
	Accepted     int `json:"accepted"`
	Extends      int `json:"extends"`
	Proved       int `json:"proved"`
	Searched     int `json:"searched"`
	Added        int `json:"added"`
	Removed      int `json:"removed"`

	NotReviewed []evaluate.Gap `json:"not_reviewed,omitempty"`
}

func tallyOf(r evaluate.DiffReply) *diffTally {
	migrations := 0
	for _, c := range r.Changes {
		if c.Kind == evaluate.MigrationChanged {
			migrations++
		}
	}
	return &diffTally{
		Migrations:   migrations,
		Statements:   r.Statements,
		Fail:         r.Count(evaluate.ChangeFailed),
		Inconclusive: r.Count(evaluate.ChangeInconclusive),
		Error:        r.Count(evaluate.ChangeErrored),
		Accepted:     r.Count(evaluate.ChangeAccepted),
		Extends:      r.Count(evaluate.ChangeExtends),
		Proved:       r.Count(evaluate.ChangeProved),
		Searched:     r.Count(evaluate.ChangeSearched),
		Added:        r.Count(evaluate.ChangeOutcome(evaluate.StatementAdded)),
		Removed:      r.Count(evaluate.ChangeOutcome(evaluate.StatementRemoved)),
		NotReviewed:  r.NotReviewed,
	}
}

func (t *diffTally) Add(report evaluate.DiffReply, _ error) { *t = *tallyOf(report) }

func (t *diffTally) String() string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{t.Fail, "fail"}, {t.Inconclusive, "inconclusive"}, {t.Error, "error"}, {t.Accepted, "accepted"},
		{t.Extends, "pass as an extension"}, {t.Proved, "pass by proof"},
		{t.Searched, "pass by search"}, {t.Added, "added"}, {t.Removed, "removed"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.what))
		}
	}
	if len(parts) == 0 {
		parts = []string{"none changed"}
	}
	subject := page.Count(t.Statements, "statement")
	if t.Migrations > 0 {
		subject += " and " + page.Count(t.Migrations, "migration")
	}
	sentence := subject + ": " + strings.Join(parts, ", ")
	if len(t.NotReviewed) > 0 {
		sentence += "; " + page.Count(len(t.NotReviewed), "change") + " not reviewed"
	}
	return sentence
}

func (t *diffTally) Text(p *page.Page) {
	p.Lead(page.Strong, "SUMMARY", "%s", t.String())
	for _, gap := range t.NotReviewed {
		p.Line("Not reviewed: %s", gapSentence(gap))
	}
}

// gapSentence names what was not reviewed, and says why.
func gapSentence(gap evaluate.Gap) string {
	place := gap.File
	if gap.Line > 0 {
		place = fmt.Sprintf("%s:%d", gap.File, gap.Line)
	}
	if gap.Name != "" {
		place = gap.Name + " at " + place
	}
	return place + ", because " + gap.Reason
}
