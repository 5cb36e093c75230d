// Package harm names what a migration can do to a database, and puts it in words.
package harm

import (
	"cmp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Kind is the class of a harm.
type Kind string

// The kinds.
const (
	Fails         Kind = "fails"
	RowsLost      Kind = "rows_lost"
	ValuesChanged Kind = "values_changed"
	Orphans       Kind = "orphans"
	ObjectLost    Kind = "object_lost"
)

// Harm identifies one, whichever state shows it.
type Harm struct {
	Cause Cause
	// Table is named as in the old schema if it is there. Part is a column, or the name of an object.
	Table, Part string
	// Other is what the cause needs besides: another table or column, or an error.
	Other string
	// Step is the position of the statement at fault.
	Step int
	// Stated is set if the migration asks for just this.
	Stated bool
}

// Finding is a harm on one state.
type Finding struct {
	Harm
	// Rows counts those that suffer it.
	Rows int
	// Unsure is set if the rows' values were converted, and nothing was tried that shows whether that loses any.
	Unsure bool
	// After a migration without the harm, Probes are statements that would raise no error, and then Intact is a condition that would hold, or "".
	Probes []string
	Intact string
	// Twin, if not nil, is another value of the column that is migrated to the same as the one that is lost.
	Twin *Twin
}

// Twin is a value of a column, and another that cannot be told from it after the migration.
type Twin struct{ Value, Other value.Value }

// Kind returns the class of the harm.
func (h Harm) Kind() Kind { return wordings[h.Cause].kind }

// Message says what happens.
func (h Harm) Message() string { return h.fill(wordings[h.Cause].message) }

// Hint says what to do.
func (h Harm) Hint() string { return h.fill(cmp.Or(wordings[h.Cause].hint, acceptOrCopy)) }

func (h Harm) fill(wording string) string {
	return strings.NewReplacer("{table}", h.Table, "{part}", h.Part, "{other}", h.Other).Replace(wording)
}
