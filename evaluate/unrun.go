package evaluate

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// migrationNotRun is the reason of a pass that is withheld because the schema may not be the application's.
const migrationNotRun = "migration_not_run"

// doubtOfSchema returns nil unless a migration was left out that may have changed the schema.
func doubtOfSchema(rules snapshot.Rules) *sandbox.Failure {
	if len(rules.Unrun) == 0 {
		return nil
	}
	files := fmt.Sprintf("%q", rules.Unrun[0])
	if more := len(rules.Unrun) - 1; more > 0 {
		files += fmt.Sprintf(" and %d more", more)
	}
	return &sandbox.Failure{Reason: migrationNotRun, Message: fmt.Sprintf(
		"no difference was found, but %s could not be run and may change the schema; give the schema of a migrated database, "+
			"or list what leaves it alone under harmless_migrations in cf-eval.yaml", files)}
}
