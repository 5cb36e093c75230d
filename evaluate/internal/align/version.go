package align

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// Version is a statement as it was before an edit, or as it is after it.
type Version struct {
	SQL string
	// Schema may be nil.
	Schema *schema.Schema
	// Columns are the names that SQLite gives its result columns.
	Columns []string
	// Fields are the names by which its caller reads them. They are nil for a caller that goes by position.
	Fields []string
	// Generated is set if sqlc writes its caller, and so names each bare parameter by its column: Fee, Fee_2 and so on.
	Generated bool
	// Calls holds, for each call of it that is in sight, the source of the value that it sends for each parameter, by number.
	Calls [][]string
	// Upgrade is nil unless the two versions have different schemas.
	Upgrade *upgrade.Upgrade
}

// original returns what the old schema calls a column, so that a rename hides no likeness. It is nil for one that is new.
func (v Version) original(c *schema.Column) *schema.Column {
	if v.Upgrade == nil || v.Schema == v.Upgrade.Before.Schema || c.Table.View {
		return c
	}
	return v.Upgrade.Origin(c)
}

// holdsNothingOld reports whether a column, which may be nil, is new and was not filled from the old rows.
func (v Version) holdsNothingOld(c *schema.Column) bool {
	return c != nil && v.original(c) == nil && !v.Upgrade.IsComputed(c)
}
