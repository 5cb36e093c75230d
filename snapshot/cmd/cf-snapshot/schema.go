package main

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var schema = cli.Verb[*snapshot.Store, snapshot.SchemaRequest, snapshot.SchemaReply]{
	Help: cli.Help{
		Name:    "schema",
		Summary: "outline the schema of a database, a script or a folder of migrations",
		About:   "It needs no task and writes no state.",
		Examples: []string{
			"cf-snapshot schema --database-path db/migrations",
			"cf-snapshot databases | jq -c '.databases[] | {database_path}' | cf-snapshot schema",
		},
	},
	Call: (*snapshot.Store).Schema,
	Text: func(p *page.Page, _ snapshot.SchemaRequest, reply snapshot.SchemaReply) {
		p.Field("Database", reply.DatabasePath)
		schemaText(p, reply.Schema, reply.TablesOmitted)
		p.Field("Not shown", strings.Join(reply.OtherTables, ", "))
	},
}

func schemaText(p *page.Page, tables []snapshot.TableOutline, omitted int) {
	p.Section("Schema")
	for _, table := range tables {
		p.Field(table.Name, strings.Join(table.Columns, "\n"))
		p.Omitted(table.ColumnsOmitted, "column")
	}
	p.Omitted(omitted, "table")
}
