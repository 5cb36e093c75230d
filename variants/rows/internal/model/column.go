package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
)

// Column is a column that gets a value, or a parameter.
type Column struct {
	Declared *schema.Column
	Name     string
	Table    *Table
	// Slot is its place in a row.
	Slot int
	// Read is set if a statement can see the column; only then is it worth varying.
	Read, Nullable bool
	// InKey, Linked and Referenced are set for a column of a key, and at the child's and the parent's end of a foreign key.
	InKey, Linked, Referenced bool
	// Guarded is set if a CHECK or a trigger names the column.
	Guarded bool
	// Stamp is the SQL of the time that a trigger gives it, or "".
	Stamp string
	// Class holds the columns that this one is compared with, directly or not, itself included.
	Class *Class

	Hints domain.Hints
	// Pool holds the values that the statements make interesting, and Relaxed those that break a format
	// for which today's data gives little evidence.
	Pool, Relaxed []value.Value
	// Checks are the conditions on this column alone.
	Checks []*Atom
	// Only lists the values to use if a CHECK refuses ordinary ones, and Template makes more.
	Only     []value.Value
	Template *domain.Template

	// Meets is the column whose ordinary values a parameter takes, and Listed are all that its rule allows.
	Meets  *Column
	Listed []value.Value
	// Lists are the only values of a slice, if its rule gives whole lists.
	Lists []value.Argument

	format   domain.Format
	class    value.Kind
	domain   domain.Domain
	ordinary []value.Value
}

// Class is an equivalence class of columns.
type Class struct{ Columns []*Column }

// NewColumn returns a column that has no place in its table's rows.
func NewColumn(t *Table, declared *schema.Column) *Column {
	c := &Column{Declared: declared, Name: declared.Name, Table: t, Nullable: !declared.NotNull, class: value.KindText}
	c.Class = &Class{[]*Column{c}}
	return c
}

// Relate puts two columns into one class.
func Relate(a, b *Column) {
	if a.Class == b.Class {
		return
	}
	for _, c := range b.Class.Columns {
		a.Class.Columns = append(a.Class.Columns, c)
		c.Class = a.Class
	}
}

// IsParameter is false for a column of the database.
func (c *Column) IsParameter() bool { return !c.Table.IsStored() }

// IsRowID reports whether the column stands for a rowid that has no declared name.
func (c *Column) IsRowID() bool { return c == c.Table.rowID }

// Format returns how the column's values look.
func (c *Column) Format() domain.Format { return c.format }

// SetFormat changes the format, and with it the domain.
func (c *Column) SetFormat(f domain.Format) {
	c.format, c.class = f, f.Class()
	c.domain, c.ordinary = nil, nil
}

// Domain returns the values of the column's format.
func (c *Column) Domain() domain.Domain {
	if c.domain == nil {
		root := c.Root()
		c.domain = domain.New(c.format, domain.Column{
			Name: c.Name, Affinity: c.Declared.Affinity, Label: root.Name, Length: declaredLength(root.Declared),
			InKey: c.InKey, Linked: c.Linked, Padded: c.padded(), DateOnly: schema.Fold(c.Declared.Type) == "date",
			Hints: &c.Hints, Member: c.member,
		})
	}
	return c.domain
}

func declaredLength(c *schema.Column) int {
	_, size, _ := strings.Cut(c.Type, "(")
	length, _ := strconv.Atoi(strings.Trim(size, " )")) // Anything else is no length.
	return length
}

// padded reports whether trailing spaces may matter to the column, or to one that it is compared with.
func (c *Column) padded() bool {
	return c.format.Kind == domain.Text && slices.ContainsFunc(c.Class.Columns, func(other *Column) bool {
		return strings.EqualFold(other.Declared.Collation, "rtrim")
	})
}

// member returns the kth ordinary value within a document: that of what its members are compared with, or a number.
func (c *Column) member(k int) value.Value {
	for _, other := range c.Class.Columns {
		if other.format.Kind != domain.JSON && (!other.IsParameter() || other.format.Untyped) {
			return other.Ordinary(k)
		}
	}
	return value.Integer(int64(k + 1))
}

// Root follows foreign keys up to the column whose values this one takes.
func (c *Column) Root() *Column {
	const longestChain = 8
	for range longestChain {
		for _, k := range c.Table.Parents {
			if i := slices.Index(k.From, c); i >= 0 {
				c = k.To[i]
				break
			}
		}
	}
	return c
}

// Ordinary returns the kth plain value that keeps the column's checks. Different k give different values where there are enough.
func (c *Column) Ordinary(k int) value.Value {
	const remembered = 4 * domain.PlainValues
	if c.Template != nil && k >= len(c.Only) {
		if v, ok := c.Accept(c.Template.Value(k)); ok {
			return v
		}
	}
	switch {
	case len(c.Only) > 0:
		return c.Only[k%len(c.Only)]
	case c.Meets != nil:
		return c.Meets.Ordinary(k)
	case k >= remembered:
		return c.Domain().Ordinary(k)
	}
	for len(c.ordinary) <= k {
		c.ordinary = append(c.ordinary, c.Domain().Ordinary(len(c.ordinary)))
	}
	return c.ordinary[k]
}

// Fit returns v as the column would store it, and whether it has the column's type and format.
func (c *Column) Fit(v value.Value) (value.Value, bool) {
	if v.IsNull() {
		return v, c.Nullable
	}
	// A parameter is not stored, so it stays as its caller writes it. What is tested for its format need not have it.
	isLoose := c.IsParameter() && c.format.Kind == domain.Time || c.Hints.Uses.Has(domain.InValidityTest)
	if slices.Contains(c.Listed, v) || isLoose && slices.Contains(c.Pool, v) {
		return v, true
	}
	return c.Domain().Fit(v)
}

// Has reports whether a value is of the column's type and format as it stands.
func (c *Column) Has(v value.Value) bool {
	fitted, ok := c.Fit(v)
	return ok && (fitted == v || fitted.IsNumber() && v.IsNumber())
}

// Allows reports whether a value keeps the column's checks.
func (c *Column) Allows(v value.Value) bool {
	return (c.Listed == nil || slices.Contains(c.Listed, v)) && AllHold(c.Checks, v)
}

// Accept is Fit for a value that must keep the column's checks too.
func (c *Column) Accept(v value.Value) (value.Value, bool) {
	v, ok := c.Fit(v)
	return v, ok && c.Allows(v)
}

// Offer adds the values that fit to the pool.
func (c *Column) Offer(values ...value.Value) {
	for _, v := range values {
		if fitted, ok := c.Fit(v); ok && !v.IsNull() {
			c.Pool = append(c.Pool, fitted)
		}
	}
}

// Comparable returns a value in a form that is == for all that the column takes for equal to it.
func (c *Column) Comparable(v value.Value) value.Value {
	if v.Kind() != c.class || c.class == value.KindReal {
		if fitted, ok := c.Fit(v); ok {
			v = fitted
		}
	}
	switch collation := c.Declared.Collation; {
	case collation == "" || c.Declared.Recollated || v.Kind() != value.KindText:
		return v
	case strings.EqualFold(collation, "nocase"):
		return value.Text(schema.Fold(v.String()))
	case strings.EqualFold(collation, "rtrim"):
		return value.Text(strings.TrimRight(v.String(), " "))
	}
	return v
}

// Names returns the names of some columns.
func Names(columns []*Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}
