package main

import (
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/regression"
)

// checkScript writes a test that the candidate fails, and a right statement in its place would pass.
func (r *reporter) checkScript(request checkRequest, reply evaluate.CheckReply) (string, error) {
	if reply.Witness == nil {
		return "", nil
	}
	db, release, err := r.tasks.Inspect(context.Background(), request.DatabasePath)
	if err != nil {
		return "", err
	}
	defer release()
	test := regression.Of("the candidate", request.CheckRequest, reply.Verdict, false)
	return test.Script(db.Schema), nil
}

// migrationScript writes a test of each harm, which a mended migration in its place would pass.
func (r *reporter) migrationScript(request evaluate.MigrationRequest, reply evaluate.MigrationReply) (string, error) {
	db, release, err := r.tasks.Inspect(context.Background(), request.DatabasePath)
	if err != nil {
		return "", err
	}
	defer release()
	return regression.Migration("the migration", request.MigrationSQL, db.Schema, reply.MigrationFindings, false)
}

// diffScripts writes a test for each witness. It expects what the old statement did, unless the change was accepted.
func diffScripts(_ evaluate.DiffRequest, report evaluate.DiffReply) (string, error) {
	var scripts []string
	for _, c := range report.Changes {
		if c.MigrationFindings != nil && len(c.Harms) > 0 {
			script, err := regression.Migration(c.File, c.After.SQL, c.Schema, *c.MigrationFindings, c.Accepted)
			if err != nil {
				return "", err
			}
			scripts = append(scripts, script)
		}
		if c.Verdict != nil && c.Witness != nil {
			test := regression.Of(c.Name+" in "+c.File, c.Compared, *c.Verdict, c.Accepted)
			if c.Migrated {
				test = test.AfterMigration(c.MigratedSQL)
			}
			scripts = append(scripts, test.Script(c.Schema))
		}
	}
	return strings.Join(scripts, "\n"), nil
}
