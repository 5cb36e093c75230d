package main

import (
	"fmt"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

func newMigration(r *reporter) cli.Verb[*evaluate.Service, evaluate.MigrationRequest, evaluate.MigrationReply] {
	return cli.Verb[*evaluate.Service, evaluate.MigrationRequest, evaluate.MigrationReply]{
		Help: cli.Help{
			Name:    "migration",
			Summary: "find the rows that a migration fails on or loses",
			About: "Runs the migration on small valid states of the old schema, and on a copy of today's rows. " +
				"Any harm is a failure, even one that the migration states. The database is never changed.",
			Examples: []string{
				`cf-eval migration --database-path shop.db \
  --migration-sql 'CREATE UNIQUE INDEX one_name ON customers (name)'`,
				`cf-eval migration --database-path schema.sql --foreign-keys \
  --migration-sql-file 0007_rebuild.sql`,
			},
		},
		Call:     (*evaluate.Service).Migration,
		Exit:     func(reply evaluate.MigrationReply) cli.Exit { return exit(reply.Status) },
		Parallel: true,
		Text:     migrationText,
		Formats:  map[string]func(evaluate.MigrationRequest, evaluate.MigrationReply) (string, error){"sql": r.migrationScript},
	}
}

func migrationText(p *page.Page, _ evaluate.MigrationRequest, reply evaluate.MigrationReply) {
	switch reply.Status {
	case evaluate.Pass:
		p.Lead(page.Good, "PASS", "%s", harmSummary(reply.MigrationFindings))
	case evaluate.Fail:
		p.Lead(page.Bad, "FAIL", "%s", harmSummary(reply.MigrationFindings))
	default:
		p.Lead(page.Caution, "INCONCLUSIVE", "%s", harmSummary(reply.MigrationFindings))
	}
	witnesspage.Migration(p, reply.MigrationFindings)
}

// harmSummary sums up the verdict on a migration.
func harmSummary(found evaluate.MigrationFindings) string {
	stated := 0
	for _, h := range found.Harms {
		if h.Stated {
			stated++
		}
	}
	switch harms := page.Count(len(found.Harms), "harm"); {
	case len(found.Harms) == 0 && found.Unfinished != nil:
		return "no harm was found, but the check is not complete"
	case len(found.Harms) == 0:
		return "no harm was found on " + page.Count(found.States, "valid state")
	case stated == len(found.Harms):
		return harms + ", which the migration states"
	case stated > 0:
		return fmt.Sprintf("%s, of which the migration states %d", harms, stated)
	default:
		return harms + " that the migration does not state"
	}
}
