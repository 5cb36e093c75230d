// Package syntax parses a SELECT, or a script of writes, into a small tree whose names are resolved against a schema.
// The tree drops details, which the prover reads from the parser itself. It guides rewrites and the choice of rows;
// SQLite alone says what a query means. Queries are edited as text, by span, and never printed.
package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Span is a range of bytes in a query's text.
type Span struct{ Pos, End int }

// Edit replaces a span, which may be empty, with text.
type Edit struct {
	Span
	Text string
}

// Replace returns the edit that puts text in the span's place.
func (s Span) Replace(text string) Edit { return Edit{s, text} }

// Insert returns the edit that adds text at a position.
func Insert(pos int, text string) Edit { return Edit{Span{pos, pos}, text} }

// Query is a parsed statement.
type Query struct {
	SQL string
	// Schema is nil if the query was parsed without one.
	Schema *schema.Schema
	// Statements has a select for each statement of a script but BEGIN and COMMIT. Root is the first.
	Root       *Select
	Statements []*Select
	// Writes is empty unless the query changes rows.
	Writes []*Write
	// Selects, Blocks and Exprs list every node of their kind once.
	Selects []*Select
	Blocks  []*Block
	Exprs   []*Expr

	// written is the text as its author gave it, and edits are the rounds of changes that lead from there to SQL.
	written string
	edits   [][]Edit
	// unqualified lists where a table is named without its database, so that a CTE could hide it.
	unqualified []tableUse
}

type tableUse struct {
	name string
	pos  int
}

// Text returns what is written in a span.
func (q *Query) Text(s Span) string { return q.SQL[s.Pos:s.End] }

// Apply returns the query's text after edits. Edits at one position keep their order,
// and an edit that starts inside an earlier one is dropped.
func (q *Query) Apply(edits ...Edit) string { return q.Edited(Span{0, len(q.SQL)}, edits...) }

// Edited is Apply for one span of the text; edits outside it are dropped.
func (q *Query) Edited(s Span, edits ...Edit) string { return edited(q.SQL, s, edits) }

func apply(sql string, edits []Edit) string {
	if len(edits) == 0 {
		return sql
	}
	return edited(sql, Span{0, len(sql)}, edits)
}

func edited(sql string, s Span, edits []Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Pos-b.Pos, min(a.End-a.Pos, 1)-min(b.End-b.Pos, 1))
	})
	var text strings.Builder
	done := s.Pos
	for _, e := range edits {
		if e.Pos >= done && e.End <= s.End {
			text.WriteString(sql[done:e.Pos])
			text.WriteString(e.Text)
			done = e.End
		}
	}
	text.WriteString(sql[done:s.End])
	return text.String()
}

// Role is the place where a SELECT stands.
type Role int

// The roles.
const (
	RoleRoot Role = iota
	RoleFrom
	RoleCTE
	RoleScalar
	RoleIn
	RoleExists
	// RoleInserted gives an INSERT its rows, and RoleUpsert stands for an ON CONFLICT clause.
	RoleInserted
	RoleUpsert
)

// Select is a whole SELECT: one block, or several joined by set operators.
// Its span leaves out enclosing parentheses and a final semicolon.
type Select struct {
	Span
	Role Role
	// Outer is the nearest block whose columns the select can see, and Owner the expression that holds it.
	Outer   *Block
	Owner   *Expr
	With    []*CTE
	Blocks  []*Block
	Ops     []SetOp
	OrderBy []*Term
	Limit   *Limit
	// Correlated is set if it uses a column of an outer block.
	Correlated bool
	// Recursive is set for the body of a CTE that reads itself.
	Recursive bool
}

// CTE is one entry of a WITH clause. Its span runs from its name to its closing parenthesis.
type CTE struct {
	Span
	Name    string
	Columns []string
	Select  *Select
	// Materialized is set if it says AS MATERIALIZED.
	Materialized bool
}

// SetOp stands between two blocks: UNION, UNION ALL, INTERSECT or EXCEPT.
type SetOp struct {
	Span
	Op string
}

// Term is a sort term. Its span includes the direction.
type Term struct {
	Span
	Expr *Expr
	Desc bool
	// Nulls is "", FIRST or LAST, as written.
	Nulls string
}

// Limit is a LIMIT clause. Its span starts at the keyword. Offset may be nil.
type Limit struct {
	Span
	Count, Offset *Expr
}

// Block is a query block: one SELECT ... FROM ... HAVING, or a VALUES list. Its span leaves out ORDER BY and LIMIT.
type Block struct {
	Span
	Select *Select
	// Write is set if the block is no SELECT, but stands for a write or for one of its upsert clauses.
	// Its text cannot be run alone, and takes no DISTINCT, GROUP BY, ORDER BY or LIMIT.
	Write    *Write
	Distinct bool
	// Values is set for a VALUES list. Its Results are those of the first of its Rows.
	Values bool
	Rows   [][]*Expr
	// Results are the result columns as written. Outputs are the same with stars expanded;
	// what a star stands for has an empty span.
	Results, Outputs []*Result
	// From lists the sources in order; parenthesised joins are flattened.
	From    []*Source
	Where   *Expr
	GroupBy []*Expr
	Having  *Expr
	// FromEnd is where a WHERE clause could be added, and HavingEnd where the HAVING clause ends or could be added.
	FromEnd, HavingEnd int
	// Aggregates are the aggregate calls of this block, window calls aside.
	Aggregates []*Expr

	aliases map[string]*Result
}

// Grouped reports whether the block aggregates its rows.
func (c *Block) Grouped() bool { return len(c.GroupBy) > 0 || len(c.Aggregates) > 0 }

// Conditions returns the AND-ed parts of every ON and of WHERE, and the equalities that USING implies.
func (c *Block) Conditions() []*Expr {
	var parts []*Expr
	for _, s := range c.From {
		parts = append(append(parts, s.On.Conjuncts()...), s.Implied...)
	}
	return append(parts, c.Where.Conjuncts()...)
}

// Result is a result column. Its span includes the alias.
type Result struct {
	Span
	Expr  *Expr
	Alias string
}

// Name returns the name by which an outer query knows the column, or "".
func (r *Result) Name() string {
	if r.Alias == "" && r.Expr.Kind == Column {
		return r.Expr.Name
	}
	return r.Alias
}

// Join is how a source is joined to those before it.
type Join int

// The joins. The first source has NoJoin; a comma and CROSS JOIN are InnerJoin.
const (
	NoJoin Join = iota
	InnerJoin
	LeftJoin
	RightJoin
	FullJoin
)

// Source is one item of a FROM clause. Its span is the table or subquery with its alias.
type Source struct {
	Span
	Block *Block
	// Name is the alias, or else the table's name; Aliased tells which.
	Name    string
	Aliased bool
	// TableName is the name of the table, view, CTE or table function, written at NameSpan.
	TableName string
	NameSpan  Span
	// Indexed holds INDEXED BY or NOT INDEXED, and is empty without one.
	Indexed Span
	// Table is set for a table or view of the schema. Select is set for a subquery or a CTE.
	Table  *schema.Table
	Select *Select
	CTE    *CTE
	// Args are those of a table function.
	Args []*Expr
	Join Join
	// JoinSpan holds the join's keywords or comma. Whole runs from there to the end of ON or USING.
	JoinSpan, Whole Span
	On              *Expr
	// Implied holds the equalities of a USING or NATURAL join. They have empty spans.
	Implied []*Expr
	// Nested is set inside a parenthesised join.
	Nested bool
	// Optional is set if an outer join may put NULLs in its place.
	Optional bool

	// places finds a column of a subquery by its folded name.
	places map[string]int
}
