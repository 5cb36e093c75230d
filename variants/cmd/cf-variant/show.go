package main

import (
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/casepage"
)

var show = cli.Verb[*variants.Store, variants.ShowRequest, variants.ShowReply]{
	Help: cli.Help{
		Name:     "show",
		Summary:  "list a task's variants, or show the operations of one",
		Examples: []string{`cf-variant show --task-id "$task"`, `cf-variant show --task-id "$task" --variant-id "$variant"`},
	},
	Call: (*variants.Store).Show,
	Text: showText,
}

func showText(p *page.Page, _ variants.ShowRequest, reply variants.ShowReply) {
	state := "open to more"
	if reply.Frozen {
		state = "frozen"
	}
	p.Lead(page.Strong, reply.TaskID, "Variants: %d practice, %d holdout; %s.",
		reply.VariantCounts.Practice, reply.VariantCounts.Holdout, state)
	table := page.Table{Header: []string{"Variant", "Partition", "Base", "Name"}, Prose: true, Keys: 1}
	for _, v := range reply.Variants {
		table.Rows = append(table.Rows, page.Cells(v.VariantID, string(v.Partition), string(v.Base), v.Name))
	}
	if len(table.Rows) > 0 {
		p.Tables(table)
	}
	p.Omitted(reply.VariantsOmitted, "variant")
	for _, v := range reply.Variants {
		if len(v.Operations) > 0 {
			p.Section("Operations")
			casepage.Operations(p, v.Operations, nil)
		}
		if len(v.Parameters) > 0 {
			p.Section("Parameters")
			casepage.Parameters(p, v.Parameters)
		}
	}
}
