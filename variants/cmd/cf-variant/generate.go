package main

import (
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/casepage"
)

var generate = cli.Verb[*variants.Store, variants.GenerateRequest, variants.GenerateReply]{
	Help: cli.Help{
		Name:    "generate",
		Summary: "print cases that tell a task's reference from its near misses",
		About:   "In JSON each case is a line of its own, a request for cf-variant add. Nothing is stored.",
		Examples: []string{
			`cf-variant generate --task-id "$task" --format text`,
			`cf-variant generate --task-id "$task" | cf-variant add`,
		},
	},
	Call: (*variants.Store).Generate,
	Lines: func(reply variants.GenerateReply) []any {
		requests := make([]any, len(reply.Variants))
		for i, request := range reply.Variants {
			requests[i] = request
		}
		return requests
	},
	Text: func(p *page.Page, _ variants.GenerateRequest, reply variants.GenerateReply) {
		p.Lead(page.Good, "Generated", "%s for %s. Near misses caught: %d of %d.",
			page.Count(len(reply.Variants), "case"), reply.TaskID, reply.Strength.Caught, reply.Strength.NearMisses)
		for _, request := range reply.Variants {
			p.Section("%s", request.Name)
			casepage.Operations(p, request.Operations, nil)
			casepage.Parameters(p, request.Parameters)
		}
	},
}
