// Package operation changes a database state by inserts, updates and deletes, and refuses
// any change that breaks a constraint, a trigger, a foreign key or an assumption.
package operation

import "github.com/counterfactual-agent/cf/snapshot/sql/value"

// The kinds of operation.
const (
	Insert = "insert"
	Update = "update"
	Delete = "delete"
)

// Operation is one change to one table.
type Operation struct {
	Kind   string                 `json:"kind" required:"true" enum:"insert,update,delete"`
	Table  string                 `json:"table" required:"true"`
	Values map[string]value.Value `json:"values,omitempty" doc:"Column to value, for insert and update."`
	Where  map[string]value.Value `json:"where,omitempty" doc:"Equalities joined by AND, for update and delete; null means IS NULL."`
}

// Base is the state that a list of operations starts from.
type Base string

// The bases.
const (
	Snapshot Base = "snapshot"
	Empty    Base = "empty"
)
