package main

import (
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/casepage"
)

var export = cli.Verb[*variants.Store, variants.ExportRequest, variants.ExportReply]{
	Help: cli.Help{
		Name:    "export",
		Summary: "write a case as a SQLite file",
		About:   "A case that starts from the snapshot holds all of the snapshot's rows.",
		Examples: []string{
			`cf-variant export --task-id "$task" --variant-id "$variant" --output case.db`,
			"cf-variant add < variant.json | cf-variant export --output case.db -",
		},
	},
	Call:    (*variants.Store).Export,
	NoInput: true,
	Text: func(p *page.Page, _ variants.ExportRequest, reply variants.ExportReply) {
		p.Lead(page.Good, "Exported", "%s to %s", reply.VariantID, reply.Output)
		casepage.Parameters(p, reply.Parameters)
	},
}
