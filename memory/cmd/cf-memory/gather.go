package main

import (
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var gather = cli.Verb[*memory.Store, memory.GatherRequest, memory.GatherReply]{
	Help: cli.Help{
		Name:    "gather",
		Summary: "hand a database's lessons to cf-eval",
		About: "The reply serves as a request to audit, check or compare, which read no state themselves. " +
			"Given a task, its reference first counts against each lesson that applies to it.",
		Examples: []string{
			"cf-memory gather --database-path shop.db | cf-eval audit --sql-file draft.sql",
			"cf-snapshot register < task.json | cf-memory gather | cf-eval audit",
		},
	},
	Call:  (*memory.Store).Gather,
	Forms: [][]string{{"database_path"}, {"task_id"}},
	Text: func(p *page.Page, _ memory.GatherRequest, reply memory.GatherReply) {
		p.Section("Drafts are held to %s.", page.Count(len(reply.Lessons), "lesson"))
		for _, lesson := range reply.Lessons {
			p.Line("%s  %s", lesson.ID, lesson.Title)
		}
	},
}
