package main

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var databases = cli.Verb[*snapshot.Store, struct{}, snapshot.DatabasesReply]{
	Help: cli.Help{
		Name:     "databases",
		Summary:  "list the SQLite files, schema scripts and folders of migrations",
		About:    "It looks under the data root, or under the working directory if there is none.",
		Examples: []string{"cf-snapshot databases", "cf-snapshot databases --data-root data"},
	},
	Call: func(store *snapshot.Store, ctx context.Context, _ struct{}) (snapshot.DatabasesReply, error) {
		return store.Databases(ctx)
	},
	NoInput: true,
	Text: func(p *page.Page, _ struct{}, reply snapshot.DatabasesReply) {
		if len(reply.Databases) == 0 {
			p.Section("No databases.")
			return
		}
		table := page.Table{Header: []string{"Database", "Kind"}, Prose: true, Keys: 1}
		for _, database := range reply.Databases {
			table.Rows = append(table.Rows, page.Cells(database.Path, string(database.Kind)))
		}
		p.Tables(table)
		p.Omitted(reply.DatabasesOmitted, "database")
	},
}
