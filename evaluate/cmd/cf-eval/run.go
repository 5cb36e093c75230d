package main

import (
	"fmt"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants"
)

func newRun(r *reporter) cli.Verb[*evaluate.Service, evaluate.RunRequest, evaluate.RunReply] {
	return cli.Verb[*evaluate.Service, evaluate.RunRequest, evaluate.RunReply]{
		Help: cli.Help{
			Name:    "run",
			Summary: "record an attempt at a task",
			About:   "The first attempt freezes the task's variants. The partition is never taken from another tool's reply.",
			Examples: []string{
				`cf-eval run --task-id "$task" --candidate-sql-file draft.sql`,
				`cf-eval run --task-id "$task" --candidate-sql-file fix.sql --partition holdout`,
				"cf-variant add < variant.json | cf-eval run --candidate-sql-file draft.sql",
			},
		},
		Call:  (*evaluate.Service).Run,
		Exit:  func(reply evaluate.RunReply) cli.Exit { return exit(reply.Status) },
		Tally: &runTally{},
		Text:  r.runText,
	}
}

func (r *reporter) runText(p *page.Page, request evaluate.RunRequest, reply evaluate.RunReply) {
	r.attemptText(p, request.CandidateSQL, reply)
}

func (r *reporter) attemptText(p *page.Page, sql string, reply evaluate.RunReply) {
	c := plainComparison(reply.Verdict, r.reference(reply.TaskID), sql)
	c.headline(p)
	p.Field("Attempt", fmt.Sprintf("%s (%s) of %s", reply.AttemptID, reply.Partition, reply.TaskID))
	if s := reply.Strength; s != nil && reply.Status == evaluate.Pass {
		p.Field("Strength", fmt.Sprintf("the cases catch %d of %d near misses of the reference", s.Caught, s.NearMisses))
	}
	if reply.Partition == variants.Holdout {
		p.Field("Holdout", exposure(reply))
	}
	c.body(p)
}

func exposure(reply evaluate.RunReply) string {
	switch {
	case reply.HoldoutIsIndependentlyBlinded:
		return "first look; generated from a secret seed"
	case reply.HoldoutPreviouslyExposed != nil && *reply.HoldoutPreviouslyExposed:
		return "seen before, so no longer blind"
	}
	return "first look; not blind to whoever wrote its variants"
}
