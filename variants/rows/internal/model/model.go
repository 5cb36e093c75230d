// Package model describes the part of a schema that some statements bring into play, and states of it.
//
// [New] decides which tables and columns get rows and values. A parameter is a column of a table of its own.
// Package study then fills in what the statements ask of each column.
package model

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// The sizes of states, in rows.
const (
	// SmallState is the size up to which a state is varied, and beyond which its keys are indexed.
	SmallState = 36
	// LargeState is the size from which its rows are no longer looked at one by one.
	LargeState = 256
	// MaxCount is the greatest count or LIMIT for which a state is built.
	MaxCount = 10_000
	// Deepest bounds the hierarchies that are built.
	Deepest = 300
	// ManySources is the width of a join from which duplicates multiply beyond any budget.
	ManySources = 12
)

// Statement is a user's SQL and its compiled form.
type Statement struct {
	SQL string
	*choice.Query
}

// Model is the part of a schema that is in play, and what the statements ask of its values.
type Model struct {
	Schema *schema.Schema
	// Tables has parents before their children, and the tables of parameters last.
	Tables []*Table
	// Parameters holds the column of each parameter. Those that are no slices make up Arguments, which may be nil.
	Parameters map[string]*Column
	Arguments  *Table
	// Joins are the equalities between columns that the statements use and no foreign key declares.
	Joins []*Link

	// WrittenViews holds a query over each view that a statement writes to.
	WrittenViews []*syntax.Query

	// Counts are the numbers of rows that the statements care about, and CountIn those of single conditions and limits.
	Counts  []int
	CountIn map[*syntax.Expr]int
	// Runs are those of the counts that no LIMIT asks for, and that may so be the length of a streak.
	Runs []int
	// Depths are the depths of a hierarchy that they care about. It is empty unless one of them recurses.
	Depths []int
	// LoadAll is set if tables that no statement reads matter too: to a trigger, an assumption or a write.
	LoadAll bool
	// Recursive, Wide and ComparesSum say that a statement recurses, joins ManySources, or compares a sum with a constant.
	Recursive, Wide, ComparesSum bool

	tables  map[*schema.Table]*Table
	mirrors map[*schema.Table]*Mirror
}

// New returns the model for some statements and the rules that states must keep.
func New(conn *sandbox.Conn, s *schema.Schema, statements []Statement, rules []assume.Rule) *Model {
	m := &Model{
		Schema: s, Parameters: map[string]*Column{}, CountIn: map[*syntax.Expr]int{}, LoadAll: len(rules) > 0,
		tables: map[*schema.Table]*Table{}, mirrors: map[*schema.Table]*Mirror{},
	}
	for _, statement := range statements {
		m.markStatement(statement)
	}
	m.markFeeders()
	m.complete(conn, rules)
	m.addParameters(statements)
	return m
}

// Table returns the table whose rows a table of the schema shows, or nil if it is not in play.
func (m *Model) Table(declared *schema.Table) *Table {
	if x := m.mirrors[declared]; x != nil {
		return x.content
	}
	return m.tables[declared]
}

// ColumnOf returns the column that an expression names, through subqueries and aliases, or nil.
func (m *Model) ColumnOf(e *syntax.Expr) *Column {
	e = e.Origin()
	if e.Kind == syntax.Parameter {
		return m.Parameters[e.Name]
	}
	if e.Source == nil || e.Source.Table == nil {
		return nil
	}
	if x := m.mirrors[e.Source.Table]; x != nil {
		return x.columns[schema.Fold(e.Name)]
	}
	switch t := m.tables[e.Source.Table]; {
	case t == nil:
		return nil
	case e.Column == nil:
		return t.rowID
	default:
		return t.Column(e.Column)
	}
}

// ColumnsIn returns the columns whose values flow into an expression.
func (m *Model) ColumnsIn(e *syntax.Expr) []*Column {
	if c := m.ColumnOf(e); c != nil {
		return []*Column{c}
	}
	var columns []*Column
	followed := map[*syntax.Expr]bool{}
	var visit func(x *syntax.Expr) bool
	visit = func(x *syntax.Expr) bool {
		own, behind := m.inputsOf(x)
		columns = append(columns, own...)
		for _, next := range behind {
			if !followed[next] {
				followed[next] = true
				next.Walk(visit)
			}
		}
		return !x.Is(function.CountsRows) || !x.Is(function.Aggregate)
	}
	e.Walk(visit)
	return lists.Distinct(columns)
}

// ColumnsBehind is ColumnsIn with those that only decide which rows are counted.
func (m *Model) ColumnsBehind(e *syntax.Expr) []*Column {
	var columns []*Column
	FlowsFrom(e, func(x *syntax.Expr) bool {
		if c := m.ColumnOf(x); c != nil {
			columns = lists.Add(columns, c)
		}
		return false
	})
	return columns
}

// inputsOf returns the columns that give one node its value, or the expressions elsewhere that do.
func (m *Model) inputsOf(e *syntax.Expr) (columns []*Column, behind []*syntax.Expr) {
	switch c := m.ColumnOf(e); {
	case c != nil:
		return []*Column{c}, nil
	case e.Target != nil:
		return nil, []*syntax.Expr{e.Target}
	case e.Column != nil && m.mirrors[e.Column.Table] != nil:
		return m.mirrors[e.Column.Table].texts, nil
	case e.Column != nil && m.tables[e.Column.Table] != nil:
		t := m.tables[e.Column.Table]
		for _, input := range t.inputsOf(e.Column) {
			columns = append(columns, t.Column(input))
		}
		return slices.DeleteFunc(columns, func(c *Column) bool { return c == nil }), nil
	case e.Source != nil && len(e.Source.Args) > 0:
		return nil, e.Source.Args[:1]
	case e.Select != nil && len(e.Select.Blocks[0].From) > 0 && IsJSONSource(e.Select.Blocks[0].From[0]) && e.Kind == syntax.Exists:
		return nil, append(e.Select.Blocks[0].Conditions(), e.Select.Blocks[0].From[0].Args[0])
	case e.Kind == syntax.Subquery, e.Kind == syntax.In && e.Select != nil:
		for _, block := range e.Select.Blocks {
			for _, r := range block.Outputs {
				behind = append(behind, r.Expr)
			}
		}
	}
	return nil, behind
}

// AddJoin remembers an equality that looks like a foreign key but is not declared as one.
func (m *Model) AddJoin(child, parent *Column) {
	if child == parent || child.IsRowID() || !parent.Table.Declared.IsKey(parent.Declared) {
		return
	}
	known := slices.ContainsFunc(slices.Concat(child.Table.Parents, parent.Table.Parents, m.Joins), func(k *Link) bool {
		return k.ties(child, parent) || k.ties(parent, child)
	})
	if !known {
		m.Joins = append(m.Joins, &Link{Child: child.Table, Parent: parent.Table, From: []*Column{child}, To: []*Column{parent}})
	}
}
