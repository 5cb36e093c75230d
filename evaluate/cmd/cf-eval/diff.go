package main

import (
	"context"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
)

func newDiff(projects *projectService) cli.Verb[*evaluate.Service, evaluate.DiffRequest, evaluate.DiffReply] {
	return cli.Verb[*evaluate.Service, evaluate.DiffRequest, evaluate.DiffReply]{
		Help: cli.Help{
			Name:    "diff",
			Summary: "check every statement and migration that a branch changed",
			About: "Finds the statements through sqlc's configuration, or in --queries, and checks each old one " +
				"against its new version, across the migrations. There is one reply for each that changed. " +
				"The summary lists the SQL that changed and was not reviewed.",
			Examples: []string{
				"cf-eval diff --base origin/main",
				"cf-eval diff --base origin/main --accept",
				"cf-eval diff --base HEAD --database-path migrations --queries sql",
				"cf-eval diff --before old --after new --format markdown > review.md",
			},
		},
		Call: func(_ *evaluate.Service, ctx context.Context, request evaluate.DiffRequest) (evaluate.DiffReply, error) {
			service, err := projects.open(ctx, &request.ProjectFiles)
			if err != nil {
				return evaluate.DiffReply{}, err
			}
			return service.Diff(ctx, request)
		},
		Exit:    diffExit,
		NoInput: true,
		Whole:   true,
		Text:    diffText,
		Lines: func(report evaluate.DiffReply) (lines []any) {
			for _, c := range report.Changes {
				lines = append(lines, c.ChangeReply)
			}
			return lines
		},
		Formats: map[string]func(evaluate.DiffRequest, evaluate.DiffReply) (string, error){
			"markdown": diffMarkdown, "junit": diffJUnit, "github": diffAnnotations, "sql": diffScripts,
		},
		Tally: &diffTally{},
	}
}

func diffExit(report evaluate.DiffReply) cli.Exit {
	switch {
	case report.Count(evaluate.ChangeErrored) > 0:
		return cli.ExitError
	case report.Count(evaluate.ChangeFailed) > 0:
		return cli.ExitFail
	case report.Count(evaluate.ChangeInconclusive) > 0:
		return cli.ExitInconclusive
	}
	return cli.ExitOK
}
