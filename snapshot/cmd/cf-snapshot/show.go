package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var show = cli.Verb[*snapshot.Store, snapshot.TaskRequest, snapshot.ShowReply]{
	Help: cli.Help{
		Name:    "show",
		Summary: "show a task and its schema",
		Examples: []string{
			`cf-snapshot show --task-id "$task"`,
			`cf-snapshot show --task-id "$task" | jq -r .reference_sql`,
		},
	},
	Call: (*snapshot.Store).Show,
	Text: showText,
}

func showText(p *page.Page, _ snapshot.TaskRequest, reply snapshot.ShowReply) {
	p.Lead(page.Strong, reply.ID, "%s", reply.Name)
	p.Field("Question", reply.Question)
	p.Field("Database", reply.DatabasePath)
	p.Field("Snapshot", reply.Digest)
	p.Field("Tags", strings.Join(reply.Tags, ", "))
	p.Field("Comparison", fmt.Sprintf("%s, reals within %g", reply.Comparison, reply.Tolerance))
	if reply.Generate {
		p.Field("Generation", fmt.Sprintf("on, seed %d", reply.Seed))
	} else {
		p.Field("Generation", "off")
	}
	p.Field("Clock", reply.Now.Format(time.RFC3339))
	p.Field("Based on", reply.BasedOn)
	p.Section("Reference")
	p.Code(reply.ReferenceSQL)
	if len(reply.Assumptions) > 0 {
		p.Section("Assumptions")
	}
	for _, assumption := range reply.Assumptions {
		p.JSON(assumption)
	}
	schemaText(p, reply.Schema, reply.TablesOmitted)
}
