package main

import (
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var activate = cli.Verb[*memory.Store, memory.LessonRequest, memory.ActivateReply]{
	Help: cli.Help{
		Name:    "activate",
		Summary: "put a lesson to use, or confirm one that references went against",
		About:   "A lesson that was proposed with attempts at a task needs a holdout attempt of its fix first.",
		Examples: []string{
			"cf-memory propose < lesson.json | cf-memory activate",
			`cf-eval run --task-id "$task" --partition holdout --candidate-sql-file fix.sql
cf-memory activate --lesson-id "$lesson"`,
		},
	},
	Call: (*memory.Store).Activate,
	Text: func(p *page.Page, _ memory.LessonRequest, reply memory.ActivateReply) {
		p.Lead(page.Good, "Activated", "%s", reply.LessonID)
		p.Field("Backed by", backing(reply.BackedBy))
		if reply.TaskID != "" {
			p.Field("Confirmed", "on "+page.Count(reply.Confirmations, "task"))
			p.Field("Holdout", holdout(reply.HoldoutAttemptID, reply.HoldoutDiscriminates))
		}
	},
}

func holdout(attemptID string, discriminates bool) string {
	if discriminates {
		return attemptID + " passed, and the failing query fails there."
	}
	return attemptID + " passed, but the failing query does not fail there."
}
