package syntax

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Kind is the form of an expression.
type Kind int

// The kinds, with what each keeps in Op and Args.
const (
	Other     Kind = iota
	Literal        // Value; also a negative number, TRUE, FALSE and a double-quoted string
	Column         // Name, Qualifier; Source, Column and Target as far as they are known
	Star           // Qualifier
	Binary         // Op is AND OR = <> < <= > >= IS + - * / % || and so on; x, y. IS NOT has Not set
	Unary          // Op is NOT - + ~; x
	IsNull         // x; every spelling of IS [NOT] NULL
	Like           // Op is LIKE GLOB REGEXP MATCH; x, pattern and perhaps escape
	Between        // x, low, high
	In             // x and the list; or x, with Select
	Exists         // Select; NOT EXISTS is a Unary above it
	Subquery       // Select
	Case           // Op is "OF" if an operand comes first; when, then, ...; perhaps else
	Cast           // Name is the type in lower case; x
	Collate        // Name; x
	Call           // Name in lower case; no Args for count(*); CURRENT_DATE and the like too
	Vector         // the parts
	Parameter      // Name, which is a number for ? and ?2; Op is SLICE for sqlc.slice and NULLABLE for sqlc.narg
)

// Clause is the part of a SELECT in which an expression stands.
type Clause int

// The clauses.
const (
	InResult Clause = iota
	InFrom
	InWhere
	InGroupBy
	InHaving
	InOrderBy
	InLimit
)

// Expr is an expression. Its span leaves out parentheses around it; Outer includes them.
type Expr struct {
	Span
	Outer  Span
	Kind   Kind
	Op     string
	Not    bool
	Args   []*Expr
	Parent *Expr
	Block  *Block
	Clause Clause

	Value           value.Value
	Name, Qualifier string
	// Source is the FROM item that a column belongs to, and Column the schema's column if that item is a table.
	Source *Source
	Column *schema.Column
	// Target is the result expression that this stands for: through an alias, a position in
	// GROUP BY or ORDER BY, or a column of a subquery (its first block, if it has several).
	Target *Expr
	Select *Select

	Aggregate, Distinct bool
	OrderBy             []*Term
	Filter              *Expr
	Window              *Window
	// Close is the position of a call's closing parenthesis.
	Close int
}

// Window is the window of a call. For OVER name, it is the named definition.
type Window struct {
	// Inside is the text between the parentheses.
	Inside    Span
	Partition []*Expr
	OrderBy   []*Term
	// Frame is "", ROWS, RANGE or GROUPS. FrameSpan is empty, at the end of Inside, if there is none.
	Frame     string
	FrameSpan Span
	// Exclude is "", CURRENT ROW, GROUP or TIES.
	Exclude string
	// Base is the named window that this one extends.
	Base *Window
}

// Function describes what e calls. It is function.Unknown if e is nil, no call, or a call of something else.
func (e *Expr) Function() *function.Function {
	if e == nil || e.Kind != Call {
		return function.Unknown
	}
	return function.Lookup(e.Name, len(e.Args))
}

// Is reports whether e, which may be nil, calls a function that has any of the traits.
func (e *Expr) Is(traits function.Trait) bool { return e.Function().Is(traits) }

// SpansRows reports whether e is an aggregate or a window call.
func (e *Expr) SpansRows() bool { return e.Aggregate || e.Window != nil }

// Walk calls visit for e and, wherever it returns true, for the operands, the filter, the sort
// terms and the window. It does not enter subqueries. E may be nil.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	e.Filter.Walk(visit)
	for _, term := range e.OrderBy {
		term.Expr.Walk(visit)
	}
	for w := e.Window; w != nil; w = w.Base {
		for _, part := range w.Partition {
			part.Walk(visit)
		}
		for _, term := range w.OrderBy {
			term.Expr.Walk(visit)
		}
	}
}

// Has reports whether Walk would reach an expression that passes the test.
func (e *Expr) Has(test func(*Expr) bool) bool {
	found := false
	e.Walk(func(x *Expr) bool {
		found = found || test(x)
		return !found
	})
	return found
}

// Conjuncts splits e at its ANDs. A nil expression has none.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Kind == Binary && e.Op == "AND":
		return append(e.Args[0].Conjuncts(), e.Args[1].Conjuncts()...)
	}
	return []*Expr{e}
}

// Unaliased follows an alias or a position to the result expression in the same select.
func (e *Expr) Unaliased() *Expr {
	for e.Source == nil && e.Target != nil {
		e = e.Target
	}
	return e
}

// Origin follows aliases, positions and subquery columns to the expression that yields the value.
func (e *Expr) Origin() *Expr {
	for e.Target != nil {
		e = e.Target
	}
	return e
}

// Collated reports whether e names a collation, or comes from a column that has one other than BINARY.
func (e *Expr) Collated() bool {
	origin := e.Origin()
	return origin.Kind == Collate || origin.Column != nil && origin.Column.Collation != ""
}

// IsComparison reports whether e is one of = <> < <= > >= IS.
func (e *Expr) IsComparison() bool {
	return e.Kind == Binary && slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "IS"}, e.Op)
}

// Same reports whether two expressions of one query are written alike and name the same columns.
func (e *Expr) Same(o *Expr) bool {
	e, o = e.Unaliased(), o.Unaliased()
	if e == o {
		return true
	}
	plain := func(x *Expr) bool {
		return x.Kind != Other && x.Select == nil && x.Window == nil && x.Filter == nil && x.OrderBy == nil
	}
	sameName := e.Name == o.Name || e.Kind != Parameter && schema.Fold(e.Name) == schema.Fold(o.Name)
	return plain(e) && plain(o) && e.Kind == o.Kind && e.Op == o.Op && e.Not == o.Not && e.Distinct == o.Distinct &&
		e.Value == o.Value && e.Source == o.Source && sameName && slices.EqualFunc(e.Args, o.Args, (*Expr).Same)
}
