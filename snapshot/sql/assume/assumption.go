// Package assume states business rules that a schema does not, and checks them on a database state.
package assume

// The kinds of assumption.
const (
	NotNull    = "not_null"
	Unique     = "unique"
	Check      = "check"
	References = "references"
	NoRows     = "no_rows"
)

// Assumption is a rule that every valid state keeps.
type Assumption struct {
	Kind          string   `json:"kind" required:"true" enum:"not_null,unique,check,references,no_rows"`
	Table         string   `json:"table,omitempty" doc:"For every kind but no_rows."`
	Columns       []string `json:"columns,omitempty" doc:"For not_null, unique and references."`
	SQL           string   `json:"sql,omitempty" doc:"For check, a condition on one row; for no_rows, a SELECT that must return nothing."`
	Parent        string   `json:"parent,omitempty" doc:"For references."`
	ParentColumns []string `json:"parent_columns,omitempty" doc:"For references; the parent's primary key by default."`
}
