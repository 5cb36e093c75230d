package translate

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// scope is the names that one SELECT defines.
type scope struct {
	outer *scope
	query *algebra.Query
	items []*item
	// aliases is nil while the result columns themselves are read.
	aliases []*ast.ResultColumn
	// ctes is what the aliases' expressions can see, wherever they are named.
	ctes    *cteFrame
	windows []*ast.WindowDef
	// grouped is set in the clauses that follow the grouping, outside the arguments of aggregates.
	grouped bool
	// hits counts the columns that were found here, and missed lists the names that were not.
	hits   int
	missed []name
}

// name is a reference to a column. The table may be "".
type name struct{ table, column string }

// item is one table or subquery of a FROM.
type item struct {
	name  string
	id    algebra.ID
	table *schema.Table
	// columns is nil for a table.
	columns []column
	// merged holds the columns that USING has merged with an earlier item's.
	merged []int
	// optional holds the optional sources around it, innermost first.
	optional []algebra.ID
}

// column is a result column.
type column struct {
	operand
	name string
	// aliased is set if ORDER BY prefers it to a table's column, and namedBySQL if it is named after its SQL.
	aliased, namedBySQL bool
}

func sameName(a, b string) bool {
	return len(a) == len(b) && (a == b || strings.EqualFold(a, b) && schema.Fold(a) == schema.Fold(b))
}

func (it *item) width() int {
	if it.table != nil {
		return len(it.table.Columns)
	}
	return len(it.columns)
}

func (it *item) columnName(i int) string {
	if it.table != nil {
		return it.table.Columns[i].Name
	}
	return it.columns[i].name
}

func (it *item) isNamedBySQL(i int) bool { return it.table == nil && it.columns[i].namedBySQL }

// find returns the position of a column, or -1.
func (it *item) find(wanted string) int {
	for i := range it.width() {
		name := it.columnName(i)
		if sameName(name, wanted) {
			return i
		}
		// SQLite renames a repeated name to "name:1", and may keep a comment in the name of an expression.
		extends := len(wanted) > len(name) && sameName(wanted[:len(name)], name)
		if extends && it.isNamedBySQL(i) || strings.Contains(wanted, ":") && it.repeatsName() {
			algebra.Refuse("a generated column name")
		}
	}
	return -1
}

func (it *item) repeatsName() bool {
	for i, c := range it.columns {
		if slices.ContainsFunc(it.columns[:i], func(d column) bool { return sameName(c.name, d.name) }) {
			return true
		}
	}
	return false
}

// read returns a column of an item, as the rest of the query sees it.
func (t *translator) read(it *item, i int) (o operand) {
	switch {
	case it.table == nil:
		o = it.columns[i].operand
	case i == algebra.RowID:
		o = operand{value: algebra.Ref(algebra.OpColumn, it.id, i, algebra.Int), affinity: schema.Integer, collation: binaryOrNone}
	default:
		c := it.table.Columns[i]
		o = operand{value: t.facts.Column(it.id, c), affinity: c.Affinity, collation: collationOf(c)}
	}
	for _, id := range it.optional {
		o.value = algebra.Guarded(id, o.value)
	}
	return o
}

// use is read, for a column that an expression names.
func (t *translator) use(s *scope, it *item, i int) operand {
	o := t.read(it, i)
	s.hits++
	if s.grouped && len(s.query.Keys) == 0 {
		o.value = s.aggregate(&algebra.Call{Name: algebra.BareCall, Args: []*algebra.Expr{o.value}}, o.value.Kinds|algebra.Null)
	}
	return o
}

func (s *scope) aggregate(call *algebra.Call, kinds algebra.Kinds) *algebra.Expr {
	index := slices.IndexFunc(s.query.Aggregates, func(c *algebra.Call) bool {
		return c.Name == call.Name && c.Distinct == call.Distinct && c.Detail == call.Detail && c.Site == call.Site &&
			len(c.Order)+len(call.Order) == 0 && slices.EqualFunc(c.Args, call.Args, (*algebra.Expr).Equal)
	})
	if index < 0 {
		index = len(s.query.Aggregates)
		s.query.Aggregates = append(s.query.Aggregates, call)
	}
	return algebra.Ref(algebra.OpAggregate, s.query.ID, index, kinds)
}

// locate finds a column among the items. Both statements compile, so the first match is the only one.
func (s *scope) locate(n name) (*item, int) {
	for _, it := range s.items {
		if n.table == "" || sameName(it.name, n.table) {
			if i := it.find(n.column); i >= 0 {
				return it, i
			}
		}
	}
	elsewhere := n.table != "" && !slices.ContainsFunc(s.items, func(it *item) bool { return sameName(it.name, n.table) })
	if elsewhere || !schema.IsRowIDName(n.column) {
		return nil, 0
	}
	for _, it := range s.items {
		if (n.table == "" && len(s.items) == 1 || sameName(it.name, n.table)) && it.table != nil && !it.table.WithoutRowID {
			return it, rowIDOf(it.table)
		}
	}
	algebra.Refuse("a rowid of no plain table")
	return nil, 0
}

// rowIDOf returns the Index by which a table's rowid is read.
func rowIDOf(table *schema.Table) int {
	if table.RowID != nil {
		return table.RowID.Index
	}
	return algebra.RowID
}

func (s *scope) alias(n name) *ast.ResultColumn {
	for _, c := range s.aliases {
		if n.table == "" && c.Alias != nil && sameName(c.Alias.Name, n.column) {
			return c
		}
	}
	return nil
}

// resolve looks in each scope for a column and then for an alias, from the innermost outwards.
func (t *translator) resolve(innermost *scope, n name) (operand, bool) {
	for s := innermost; s != nil; s = s.outer {
		t.work.Spend(len(s.items))
		if it, i := s.locate(n); it != nil {
			if s != innermost && it.table == nil {
				t.outerSubqueryReads++
			}
			return t.use(s, it, i), true
		}
		if c := s.alias(n); c != nil {
			if s != innermost {
				t.outerSubqueryReads++ // The alias may stand for such a name.
			}
			return t.aliased(s, c), true
		}
		s.missed = append(s.missed, n)
	}
	return operand{}, false
}

// aliased translates a result column's expression again, where its alias is named.
func (t *translator) aliased(s *scope, c *ast.ResultColumn) operand {
	aliases, collates, ctes := s.aliases, t.collates, t.ctes
	s.aliases, t.ctes = nil, s.ctes
	o := t.expr(s, c.Expr)
	s.aliases, t.ctes = aliases, ctes
	s.hits++
	if t.collates != collates {
		o.collation, o.explicit = doubtful, true
	}
	return o
}

func (t *translator) identifier(s *scope, id *ast.Ident) operand {
	if o, ok := t.resolve(s, name{column: id.Name}); ok {
		return o
	}
	switch {
	case id.Quote == ast.QuoteDouble && !t.inView:
		return plain(t.text(id.Name))
	case id.Quote == ast.QuoteNone && (sameName(id.Name, "true") || sameName(id.Name, "false")):
		return operand{value: algebra.Bool(sameName(id.Name, "true")), keyword: true}
	}
	algebra.Refuse("no column %s", id.Name)
	return operand{}
}

func (t *translator) qualified(s *scope, ref *ast.QualifiedRef) operand {
	if len(ref.Parts) == 2 && ref.Parts[0].Name != "" {
		if o, ok := t.resolve(s, name{ref.Parts[0].Name, ref.Parts[1].Name}); ok {
			return o
		}
	}
	algebra.Refuse("no such qualified column")
	return operand{}
}
