// Package premise says what holds on every valid state, and keeps a list of what it was asked,
// so that a proof can name what it rests on.
package premise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// Kind is the sort of thing that a fact says.
type Kind uint8

// The kinds, from the one that a proof would most gladly do without.
const (
	Typed Kind = iota
	Checked
	References
	NotNull
	Unique
)

// Fact is one thing that holds. Facts can be compared.
type Fact struct {
	Kind Kind
	// Assumed is set if it comes from an assumption, and not from the schema.
	Assumed bool
	// Column is the column of Typed and NotNull.
	Column *schema.Column
	// Key is that of References.
	Key *schema.ForeignKey
	// Table is that of Checked and Unique, and Text their condition or their columns.
	Table *schema.Table
	Text  string
}

// String states the fact.
func (f Fact) String() string {
	var text string
	switch f.Kind {
	case Typed:
		text = fmt.Sprintf("%s holds only %s", f.Column, typeWords[f.Column.Affinity])
	case Checked:
		text = fmt.Sprintf("%s keeps CHECK (%s)", f.Table.Name, strings.Join(strings.Fields(f.Text), " "))
	case References:
		text = fmt.Sprintf("%s(%s) references %s(%s)", f.Key.Child.Name, list(f.Key.Columns), f.Key.Parent.Name, list(f.Key.ParentColumns))
	case NotNull:
		text = f.Column.String() + " is NOT NULL"
	case Unique:
		text = fmt.Sprintf("%s(%s) is unique", f.Table.Name, f.Text)
	}
	if f.Assumed {
		text += " (assumed)"
	}
	return text
}

func list(columns []*schema.Column) string { return strings.Join(schema.Names(columns), ", ") }

var typeWords = map[schema.Affinity]string{schema.Integer: "integers", schema.Real: "numbers", schema.Text: "text"}

// Base is the facts that one normalisation may use.
type Base struct {
	Schema *schema.Schema
	Rules  []assume.Rule
	// Allow, if set, withholds the facts for which it is false.
	Allow func(Fact) bool
	// Used, which must be set, lists the facts that were handed out.
	Used *[]Fact
}

// AfterWrite returns what still holds in the middle of a script, whose writes may have broken
// all that SQLite does not enforce at once.
func (b *Base) AfterWrite() *Base {
	after := *b
	after.Allow = func(f Fact) bool { return f.Kind == Unique && !f.Assumed && (b.Allow == nil || b.Allow(f)) }
	return &after
}

func (b *Base) use(f Fact) bool {
	if b.Allow != nil && !b.Allow(f) {
		return false
	}
	if !slices.Contains(*b.Used, f) {
		*b.Used = append(*b.Used, f)
	}
	return true
}

// Stored returns the kinds that an affinity leaves as they are, which are all that a column can hold.
func Stored(a schema.Affinity) algebra.Kinds {
	switch a {
	case schema.Integer, schema.Numeric:
		return algebra.Anything &^ (algebra.Whole | algebra.Digits | algebra.Overflowed)
	case schema.Real:
		return algebra.Anything &^ (algebra.Int | algebra.Digits | algebra.Overflowed)
	case schema.Text:
		return algebra.Anything &^ algebra.Number
	}
	return algebra.Anything
}

var declared = map[schema.Affinity]algebra.Kinds{schema.Integer: algebra.Int, schema.Real: algebra.Real, schema.Text: algebra.Text}

// Column returns a column of a source that reads its table.
func (b *Base) Column(id algebra.ID, c *schema.Column) *algebra.Expr {
	kinds := Stored(c.Affinity)
	own := declared[c.Affinity]
	if c == c.Table.RowID || own != 0 && !c.Generated && b.use(Fact{Kind: Typed, Column: c}) {
		kinds = own | algebra.Null
	}
	assumed := !c.NotNull && slices.ContainsFunc(b.Rules, func(r assume.Rule) bool {
		return r.Kind == assume.NotNull && slices.Contains(r.Columns, c)
	})
	if (c.NotNull || assumed) && b.use(Fact{Kind: NotNull, Assumed: assumed, Column: c}) {
		kinds &^= algebra.Null
	}
	return algebra.Ref(algebra.OpColumn, id, c.Index, kinds)
}

// HasKey reports whether the table has a key that the test accepts. No two rows are identical in
// the columns of a key, unless one of them is NULL. Where a column is not Recollated, equal under its collation is enough.
func (b *Base) HasKey(t *schema.Table, accept func(key []*schema.Column) bool) bool {
	try := func(key []*schema.Column, assumed bool) bool {
		return len(key) > 0 && accept(key) && b.use(Fact{Kind: Unique, Assumed: assumed, Table: t, Text: list(key)})
	}
	return slices.ContainsFunc(t.Keys, func(key []*schema.Column) bool { return try(key, false) }) ||
		slices.ContainsFunc(b.Rules, func(r assume.Rule) bool { return r.Kind == assume.Unique && r.Table == t && try(r.Columns, true) })
}

// HasReference reports whether a foreign key that the test accepts leads from child to parent.
// A key that SQLite would not enforce is none, nor is one that it looks up under an index's own collation.
func (b *Base) HasReference(child, parent *schema.Table, accept func(*schema.ForeignKey) bool) bool {
	recollated := func(c *schema.Column) bool { return c.Recollated }
	try := func(key *schema.ForeignKey, assumed bool) bool {
		return key != nil && key.Sound && key.Child == child && key.Parent == parent &&
			(assumed || !child.Mismatched) && !slices.ContainsFunc(key.ParentColumns, recollated) && accept(key) &&
			b.use(Fact{Kind: References, Assumed: assumed, Key: key})
	}
	return slices.ContainsFunc(child.ForeignKeys, func(key *schema.ForeignKey) bool { return try(key, false) }) ||
		slices.ContainsFunc(b.Rules, func(r assume.Rule) bool { return try(r.Key, true) })
}

// Check reports whether a condition that no row of the table makes false may be used.
func (b *Base) Check(t *schema.Table, sql string, assumed bool) bool {
	return b.use(Fact{Kind: Checked, Assumed: assumed, Table: t, Text: sql})
}
