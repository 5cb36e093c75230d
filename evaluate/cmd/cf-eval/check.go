package main

import (
	"context"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

// checkRequest also takes what only a task needs, so that a request to register one can be checked as it is.
type checkRequest struct {
	evaluate.CheckRequest
	Name     string   `json:"name"`
	Question string   `json:"question"`
	Tags     []string `json:"tags"`
}

func newCheck(r *reporter) cli.Verb[*evaluate.Service, checkRequest, evaluate.CheckReply] {
	tally := &checkTally{}
	files := &benchmarkFiles{tally: tally}
	return cli.Verb[*evaluate.Service, checkRequest, evaluate.CheckReply]{
		Help: cli.Help{
			Name:    "check",
			Summary: "compare two queries, with no task and no state",
			About: "Runs both on the database, then searches for a small valid state on which they differ. " +
				"A stream runs on all cores and ends with a summary. With --gold, the pairs come from the files " +
				"of Spider or BIRD, and are compared as that benchmark does unless --comparison is given.",
			Examples: []string{
				`cf-eval check --database-path shop.db \
  --reference-sql 'SELECT COUNT(*) FROM orders' \
  --candidate-sql 'SELECT COUNT(customer) FROM orders'`,
				`cf-eval check --database-path shop.db --format sql \
  --reference-sql-file old.sql --candidate-sql-file new.sql > test.sql`,
				"cf-eval check --database-path shop.db < pairs.jsonl > verdicts.jsonl",
				"cf-eval check --gold dev_gold.sql --predictions pred.sql --databases database",
				`cf-eval check --gold dev.json --predictions predict_dev.json \
  --databases dev_databases`,
			},
		},
		Call: func(service *evaluate.Service, ctx context.Context, request checkRequest) (evaluate.CheckReply, error) {
			reply, err := service.Check(ctx, request.CheckRequest)
			if files.unknown && reply.Status == evaluate.Fail {
				reply.Warn("benchmark_unknown", "results were compared as %s", tally.ComparedAs)
			}
			return reply, err
		},
		Exit:     func(reply evaluate.CheckReply) cli.Exit { return exit(reply.Status) },
		Parallel: true,
		Flags:    files.define,
		Source:   files.requests,
		Tally:    tally,
		Text:     checkText,
		Formats:  map[string]func(checkRequest, evaluate.CheckReply) (string, error){"sql": r.checkScript},
	}
}

const agreeToday = "the two agree on the database as it is"

func checkText(p *page.Page, request checkRequest, reply evaluate.CheckReply) {
	c := plainComparison(reply.Verdict, request.ReferenceSQL, request.CandidateSQL)
	c.noRows = reply.NoRows
	c.headline(p)
	if reply.Status != evaluate.Pass {
		p.Field("Question", request.Question)
	}
	if reply.Status == evaluate.Fail && reply.Original == evaluate.Match && !c.noRows {
		p.Field("Today", agreeToday)
	}
	c.body(p)
	lessonsText(p, reply.Lessons)
}
