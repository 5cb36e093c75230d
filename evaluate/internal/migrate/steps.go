package migrate

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/aim"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// versionTables matches the folded names of the tables in which tools record what they have run.
var versionTables = regexp.MustCompile(`^_*(?:alembic_version|room_master_table|efmigrationshistory|flyway_schema_history|` +
	`(?:schema|db|goose_db)_versions?|(?:(?:schema|db|d1|django|drizzle|knex|prisma|sqlx|diesel_schema)_)?migrations?(?:_history)?)$`)

// judged returns the steps that bear on the application's rows. It leaves out a tool's record of the migration itself,
// and the dropping of an index that the sandbox has set aside because only the application can keep it up.
func judged(db *snapshot.Database, steps []migration.Step) []migration.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step migration.Step) bool {
		change := syntax.ChangeOf(step.SQL)
		return change.Kind == syntax.DropIndex && slices.Contains(db.LeftOut(), change.Name) || recordsVersion(db.Schema, step)
	})
}

// recordsVersion reports whether a step writes constants to a table of versions that is there already.
func recordsVersion(s *schema.Schema, step migration.Step) bool {
	q, err := syntax.Parse(step.SQL, s)
	if err != nil || len(q.Writes) == 0 {
		return false
	}
	w := q.Writes[0]
	copies := w.Input != nil && len(w.Input.Blocks[0].From) > 0
	return w.Kind != syntax.DeleteRows && !copies && w.Target.Table != nil && versionTables.MatchString(schema.Fold(w.Target.TableName))
}

// doubtOfSteps is not nil if a step edits the text of the schema. SQLite then reads old rows by the new text, and checks nothing.
func doubtOfSteps(steps []migration.Step) *sandbox.Failure {
	for _, step := range steps {
		q, err := syntax.Parse(step.SQL, nil)
		if err == nil && len(q.Writes) > 0 &&
			slices.Contains([]string{"sqlite_master", "sqlite_schema"}, schema.Fold(q.Writes[0].Target.TableName)) {
			message := fmt.Sprintf("line %d edits the text of the schema, and what that makes of the rows cannot be followed", step.Line)
			return &sandbox.Failure{Reason: sandbox.Unsupported, Message: message}
		}
	}
	return nil
}

func queriesOf(needs []aim.Need) (queries []string) {
	for _, need := range needs {
		queries = append(queries, need.SQL)
	}
	return queries
}

// doubtOfNeed is not nil if one of the needs is the query that no state met.
func (p *plan) doubtOfNeed(needs []aim.Need, unmet string) *sandbox.Failure {
	i := slices.IndexFunc(needs, func(need aim.Need) bool { return need.SQL == unmet })
	if i < 0 {
		return nil
	}
	step := "a step"
	if needs[i].Step != trace.Never {
		step = fmt.Sprint("line ", p.script.Steps[needs[i].Step].Line)
	}
	message := fmt.Sprintf("%s is untested, since no state had %s. If no database has one, add the assumption that says so", step, needs[i].Words)
	return &sandbox.Failure{Reason: search.WeakSearch, Message: message}
}
