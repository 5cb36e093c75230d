package migrate

import (
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Report is what was found out about a migration.
type Report struct {
	Harms []Harm
	// Doubt, if not nil, says why there may be harms that were not found.
	Doubt *sandbox.Failure
	// Modes are the ways of running it that were tried, each on so many valid states.
	Modes  []migration.Mode
	Trials int
	// Today is nil if the database has no rows.
	Today *Today
	verb.Notes
}

// Harm is something that a migration does to some valid state.
type Harm struct {
	Kind    harm.Kind `json:"kind" enum:"fails,rows_lost,values_changed,orphans,object_lost"`
	Table   string    `json:"table"`
	Name    string    `json:"name,omitempty" doc:"The column, trigger or index."`
	Message string    `json:"message"`
	Stated  bool      `json:"stated" doc:"The migration asks for just this."`
	// Line and Statement are 0 and "" if no one step is at fault.
	Line       int                `json:"line,omitempty"`
	Statement  string             `json:"statement,omitempty" doc:"The start of the statement at fault."`
	Hint       string             `json:"hint"`
	Witness    *Witness           `json:"witness,omitempty"`
	Assumption *assume.Assumption `json:"assumption,omitempty" doc:"One that would rule the witness out."`
	RowsToday  *int               `json:"rows_today,omitempty" doc:"How many of today's rows it affects."`
	// After a migration of the witness without the harm, Probes are statements that would raise no error,
	// and then Intact is a condition in SQL that would hold, or "".
	Probes []string `json:"-"`
	Intact string   `json:"-"`
}

// Witness is a small valid state of the old schema, made of invented rows, that shows a harm.
type Witness struct {
	Base        operation.Base        `json:"base"`
	Operations  []operation.Operation `json:"operations,omitzero"`
	SQL         string                `json:"sql" doc:"The operations as a script to run on the old schema."`
	Transaction bool                  `json:"transaction" doc:"Whether the migration ran in one."`
	ForeignKeys bool                  `json:"foreign_keys" doc:"Whether they were enforced at its start."`
	Before      []TableRows           `json:"before,omitzero"`
	After       []TableRows           `json:"after,omitempty" doc:"Absent if the migration fails."`
}

// TableRows is the content of a table.
type TableRows struct {
	Table   string          `json:"table"`
	Columns []string        `json:"columns"`
	Rows    [][]value.Value `json:"rows"`
}

// Today counts what a migration does to a copy of the user's rows, in the worst of the ways of running it.
type Today struct {
	Fails bool `json:"fails" doc:"It raises an error on them."`
	// RowsRefused is nil if it does not fail, or the rows at fault cannot be counted.
	RowsRefused   *int `json:"rows_refused,omitempty"`
	RowsLost      int  `json:"rows_lost"`
	ValuesChanged int  `json:"values_changed"`
	Orphans       int  `json:"orphans"`
}
