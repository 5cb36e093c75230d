package main

import (
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants"
)

var add = cli.Verb[*variants.Store, variants.AddRequest, variants.AddReply]{
	Help: cli.Help{
		Name:    "add",
		Summary: "add a variant to a task that has not been evaluated yet",
		About: `An operation has a kind (insert, update or delete) and a table. An insert has values, a delete has where, ` +
			`and an update has both. Constraints, triggers and the task's assumptions are enforced.`,
		Examples: []string{
			`cf-variant add --task-id "$task" --name 'no customer' --operations \
  '[{"kind": "insert", "table": "orders", "values": {"amount": 5}}]'`,
			`cf-variant add --task-id "$task" --name 'no filter' --parameters '{"who": null}'`,
			`cf-snapshot register < task.json |
  cf-variant add --name refund --operations-file ops.json --partition holdout`,
		},
	},
	Call:  (*variants.Store).Add,
	Forms: [][]string{{"task_id", "name", "operations"}, {"task_id", "name", "parameters"}},
	Text: func(p *page.Page, request variants.AddRequest, reply variants.AddReply) {
		p.Lead(page.Good, "Added", "%s", reply.VariantID)
		p.Field("Name", request.Name)
		p.Field("Task", reply.TaskID)
		p.Field("Partition", string(reply.Partition))
		p.Field("Changes", page.Count(reply.RowsChanged, "row"))
	},
}
