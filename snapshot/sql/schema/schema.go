// Package schema describes the tables, keys and views of a database. A Schema never changes
// once read, and holds nothing from the rows.
package schema

import "github.com/counterfactual-agent/cf/snapshot/internal/schema"

// The types are declared in a package that does not import the sandbox, for the parser's sake.
type (
	// Schema is the structure of a database.
	Schema = schema.Schema
	// Table is a table or a view.
	Table = schema.Table
	// Column is a column of a table or view.
	Column = schema.Column
	// ForeignKey is a declared reference whose parent table and columns exist.
	ForeignKey = schema.ForeignKey
	// Affinity is the storage class that a column prefers.
	Affinity = schema.Affinity
)

// The affinities, by their names in SQL.
const (
	Integer = schema.Integer
	Real    = schema.Real
	Numeric = schema.Numeric
	Text    = schema.Text
	Blob    = schema.Blob
)

// Names returns the names of columns.
func Names(columns []*Column) []string { return schema.Names(columns) }

// Quote returns a name as it must be written in SQL.
func Quote(name string) string { return schema.Quote(name) }

// Fold lowers ASCII letters only, which is how SQLite compares names.
func Fold(name string) string { return schema.Fold(name) }
