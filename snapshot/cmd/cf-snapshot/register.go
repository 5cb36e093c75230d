package main

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var register = cli.Verb[*snapshot.Store, snapshot.RegisterRequest, snapshot.RegisterReply]{
	Help: cli.Help{
		Name:    "register",
		Summary: "copy a database; record a question and its reference",
		About:   "The database is never changed. The reference is trusted, so review it: cf-eval audit lists its hidden bets.",
		Examples: []string{
			`cf-snapshot register --name orders --question 'How many orders?' \
  --database-path shop.db --reference-sql 'SELECT COUNT(*) FROM orders'`,
			"cf-snapshot register < task.json | cf-eval audit",
			"cf-snapshot register < task.json | cf-eval run --candidate-sql-file draft.sql",
		},
	},
	Call: (*snapshot.Store).Register,
	Text: func(p *page.Page, request snapshot.RegisterRequest, reply snapshot.RegisterReply) {
		p.Lead(page.Good, "Registered", "%s", reply.TaskID)
		p.Field("Name", request.Name)
		p.Field("Comparison", string(reply.Comparison))
		p.Field("Review it", "cf-eval audit --task-id "+reply.TaskID)
	},
}
