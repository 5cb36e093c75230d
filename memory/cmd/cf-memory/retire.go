package main

import (
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var retire = cli.Verb[*memory.Store, memory.RetireRequest, memory.RetireReply]{
	Help: cli.Help{
		Name:     "retire",
		Summary:  "take a lesson out of use for good; its history stays",
		Examples: []string{`cf-memory retire --lesson-id "$lesson" --reason 'The column is NOT NULL now.'`},
	},
	Call: (*memory.Store).Retire,
	Text: func(p *page.Page, _ memory.RetireRequest, reply memory.RetireReply) {
		p.Lead(page.Good, "Retired", "%s", reply.LessonID)
	},
}
