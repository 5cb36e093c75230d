package main

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var list = cli.Verb[*snapshot.Store, snapshot.ListRequest, snapshot.ListReply]{
	Help: cli.Help{
		Name:     "list",
		Summary:  "list tasks, newest first",
		Examples: []string{"cf-snapshot list --limit 5", "cf-snapshot list | jq -c '.tasks[] | {task_id}' | cf-snapshot show"},
	},
	Call:    (*snapshot.Store).List,
	NoInput: true,
	Text: func(p *page.Page, _ snapshot.ListRequest, reply snapshot.ListReply) {
		if len(reply.Tasks) == 0 {
			p.Section("No tasks.")
			return
		}
		table := page.Table{Header: []string{"Task", "Name", "Tags"}, Prose: true, Keys: 1}
		for _, task := range reply.Tasks {
			table.Rows = append(table.Rows, page.Cells(task.TaskID, task.Name, strings.Join(task.Tags, ", ")))
		}
		p.Tables(table)
		p.Omitted(reply.TasksOmitted, "older task")
	},
}
