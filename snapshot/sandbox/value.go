package sandbox

import "github.com/counterfactual-agent/cf/snapshot/sql/value"

// The types that statements take and give, under the names by which this package's users know them.
type (
	// Kind is one of SQLite's storage classes.
	Kind = value.Kind
	// Value is one SQLite value.
	Value = value.Value
	// Row is a packed row of values.
	Row = value.Row
	// Result is everything that a statement did.
	Result = value.Result
	// Summary stands in for a result where its rows may not be kept.
	Summary = value.Summary
)

// The storage classes.
const (
	KindNull    = value.KindNull
	KindInteger = value.KindInteger
	KindReal    = value.KindReal
	KindText    = value.KindText
	KindBlob    = value.KindBlob
)

// Integer returns an integer value.
func Integer(n int64) Value { return value.Integer(n) }

// Real returns a real value. As in SQLite, NaN is NULL.
func Real(f float64) Value { return value.Real(f) }

// Text returns a text value, whose bytes need not be UTF-8.
func Text(s string) Value { return value.Text(s) }

// Blob returns a blob value.
func Blob(b []byte) Value { return value.Blob(b) }

// NewRow packs values into a row.
func NewRow(values ...Value) Row { return value.NewRow(values...) }
