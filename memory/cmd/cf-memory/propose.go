package main

import (
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var propose = cli.Verb[*memory.Store, memory.ProposeRequest, memory.ProposeReply]{
	Help: cli.Help{
		Name:    "propose",
		Summary: "offer a lesson, backed by a failing attempt and its fix",
		About:   "The same title and rule again add evidence to the first lesson.",
		Examples: []string{
			`cf-memory propose --task-id "$task" --tags counts,nulls \
  --failing-attempt-id "$wrong" --passing-attempt-id "$right" \
  --title 'Count rows with a star' --rule 'COUNT(column) skips NULLs.'`,
			"cf-memory propose < lesson.json | cf-memory activate",
		},
	},
	Call: (*memory.Store).Propose,
	Text: func(p *page.Page, request memory.ProposeRequest, reply memory.ProposeReply) {
		p.Lead(page.Good, "Proposed", "%s", reply.LessonID)
		p.Field("Title", request.Title)
		p.Field("Status", string(reply.Status))
		p.Field("Mistake", reply.Mistake)
		if len(reply.Similar) > 0 {
			p.Section("Lessons that may say the same")
			outlines(p, reply.Similar)
		}
	},
}
