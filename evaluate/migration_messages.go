package evaluate

import (
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// MigrationRequest is a migration, and the database as it is before.
type MigrationRequest struct {
	DatabasePath  string              `json:"database_path" required:"true" doc:"The database before the migration: a SQLite file, a .sql script or a folder of migrations."`
	MigrationSQL  string              `json:"migration_sql" required:"true" doc:"The migration. A section for the way down is passed over."`
	MigrationName string              `json:"migration_name,omitempty" fileof:"migration_sql" doc:"What errors call the migration; else its file."`
	Assumptions   []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules, beyond the schema, that every state keeps."`
	Transaction   *bool               `json:"transaction,omitempty" doc:"Whether its tool runs it in a transaction; else both are tried where that matters."`
	ForeignKeys   *bool               `json:"foreign_keys,omitempty" doc:"Whether foreign keys are enforced at its start; else both are tried."`
	Seed          *int64              `json:"seed,omitempty" default:"1" doc:"Seed for the search."`
	Effort        *float64            `json:"effort,omitempty" default:"1" doc:"Multiplies the number of states that the search tries."`
}

// Harm is something that a migration does to some valid state.
type Harm = migrate.Harm

// HarmKind is the class of a harm.
type HarmKind = harm.Kind

// The kinds of harm.
const (
	HarmFails         = harm.Fails
	HarmRowsLost      = harm.RowsLost
	HarmValuesChanged = harm.ValuesChanged
	HarmOrphans       = harm.Orphans
	HarmObjectLost    = harm.ObjectLost
)

// HarmWitness is a small valid state of the old schema that shows a harm.
type HarmWitness = migrate.Witness

// TableRows is the content of a table of a witness.
type TableRows = migrate.TableRows

// MigrationToday counts what a migration does to a copy of today's rows.
type MigrationToday = migrate.Today

// MigrationFindings is what a verdict on a migration rests on.
type MigrationFindings struct {
	Harms []Harm `json:"harms"`
	// Unfinished is set if there may be harms that were not found.
	Unfinished *Unchecked      `json:"unfinished,omitempty"`
	Today      *MigrationToday `json:"today,omitempty" doc:"Counts on a copy of today's rows, if there are any."`
	States     int             `json:"states_tried"`
	Modes      []MigrationMode `json:"modes_tried"`
}

// Unchecked says why a check is not complete.
type Unchecked struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// MigrationMode is a way in which a tool may run a migration.
type MigrationMode struct {
	Transaction bool `json:"transaction"`
	ForeignKeys bool `json:"foreign_keys"`
}

// MigrationReply is the verdict on a migration. Any harm is a Fail, stated or not.
type MigrationReply struct {
	Status Status `json:"status" enum:"pass,fail,inconclusive"`
	MigrationFindings
	verb.Notes
}
