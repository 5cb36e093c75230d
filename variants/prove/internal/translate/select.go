package translate

import (
	"fmt"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// relation is a query with the names and traits of its columns.
type relation struct {
	query   *algebra.Query
	columns []column
	// scope is nil unless it is one plain SELECT.
	scope *scope
}

func (t *translator) with(with *ast.With) (restore func()) {
	saved := t.ctes
	if with != nil {
		t.ctes = &cteFrame{with: with, outer: saved}
	}
	return func() { t.ctes = saved }
}

func (t *translator) selectStatement(n *ast.SelectStmt, outer *scope) relation {
	defer t.with(n.With)()
	var r relation
	last, _ := n.Cores[len(n.Cores)-1].(*ast.SelectQuery)
	if len(n.Cores) == 1 {
		r = t.core(n.Cores[0], outer, true)
	} else {
		r = t.compound(n, last, outer)
	}
	r.query.Site = t.site(n)
	if last != nil && last.Limit != nil {
		t.limit(r.query, last.Limit)
	}
	return r
}

func (t *translator) limit(q *algebra.Query, n *ast.Limit) {
	count := func(n ast.Expr) *algebra.Expr {
		if n == nil {
			return algebra.False
		}
		e := t.value(&scope{query: q}, n)
		if e.Op == algebra.OpConst {
			mustCount(e, -1)
		} else {
			t.limits = append(t.limits, t.verbatim(n))
		}
		return e
	}
	if limit, offset := count(n.Count), count(n.Offset); !limit.IsInt(-1) || !offset.IsInt(0) {
		q.Limit, q.Offset = limit, offset
	}
}

func (t *translator) core(core ast.SelectCore, outer *scope, sorts bool) relation {
	n, ok := core.(*ast.SelectQuery)
	if !ok {
		return t.values(core.(*ast.ValuesClause), outer)
	}
	q := &algebra.Query{ID: t.work.Fresh(), Site: t.site(n)}
	s := &scope{outer: outer, query: q, ctes: t.ctes, windows: n.Windows}
	join, conditions := t.from(s, n.From, n.Columns)
	s.aliases = n.Columns
	for _, condition := range append(conditions, n.Where) {
		if condition != nil {
			join = join.Filter(t.value(s, condition))
		}
	}
	q.Join = join
	for _, term := range n.GroupBy {
		q.Keys = append(q.Keys, t.groupKey(s, n, term))
	}
	q.Grouped = len(q.Keys) > 0 || slices.ContainsFunc(n.Columns, aggregates)
	q.Bare, s.grouped, s.aliases = q.Grouped, q.Grouped, nil
	r := relation{query: q, columns: t.results(s, n.Columns), scope: s}
	for _, c := range r.columns {
		q.Out = append(q.Out, c.value)
	}
	s.aliases = n.Columns
	if n.Having != nil {
		if !q.Grouped {
			algebra.Refuse("HAVING without groups")
		}
		q.Having = algebra.Conjuncts(t.value(s, n.Having))
	}
	if sorts {
		for _, term := range n.OrderBy {
			q.Order = append(q.Order, sorted(term, t.sortKey(s, r.columns, term.Expr)))
		}
	}
	q.Follows = len(n.From) == 1 && len(s.items) == 1 && n.Where == nil && len(n.OrderBy)+len(q.Windows) == 0 && !q.Grouped
	t.markRoutes(q, n)
	if n.Distinct == ast.DistinctDistinct {
		r.query = t.distinct(r)
	}
	return r
}

func (t *translator) results(s *scope, list []*ast.ResultColumn) (columns []column) {
	for _, c := range list {
		if star, ok := c.Expr.(*ast.Star); ok {
			columns = append(columns, t.star(s, star)...)
			continue
		}
		reads := t.outerSubqueryReads
		result := column{operand: t.expr(s, c.Expr), aliased: c.Alias != nil}
		result.typedLate = t.outerSubqueryReads != reads
		switch inner, _ := uncollated(c.Expr); {
		case c.Alias != nil:
			result.name = c.Alias.Name
		case lastName(inner) != nil:
			result.name = lastName(inner).Name
		default:
			result.name, result.namedBySQL = t.sql[c.Expr.Pos():c.Expr.End()], true
		}
		columns = append(columns, result)
	}
	return columns
}

func lastName(n ast.Expr) *ast.Ident {
	if ref, ok := n.(*ast.QualifiedRef); ok {
		return ref.Parts[len(ref.Parts)-1]
	}
	id, _ := n.(*ast.Ident)
	return id
}

func (t *translator) star(s *scope, n *ast.Star) (columns []column) {
	for _, it := range s.items {
		if n.Table != nil && !sameName(it.name, n.Table.Name) {
			continue
		}
		t.work.Spend(it.width())
		for i := range it.width() {
			if n.Table != nil || !slices.Contains(it.merged, i) {
				columns = append(columns, column{operand: t.use(s, it, i), name: it.columnName(i), aliased: true, namedBySQL: it.isNamedBySQL(i)})
			}
		}
	}
	return columns
}

// distinct groups a query's rows by all their columns. A sort key that is none of them is a bare column.
func (t *translator) distinct(r relation) *algebra.Query {
	inner, width := r.query, len(r.columns)
	order := inner.Order
	inner.Order = nil
	places := make([]int, len(order))
	for i, term := range order {
		places[i] = slices.IndexFunc(inner.Out, term.Key.Equal)
		if places[i] < 0 {
			places[i] = len(inner.Out)
			inner.Out = append(inner.Out, term.Key)
		}
	}
	q := t.work.Select(inner)
	for i, term := range order {
		term.Key = q.Out[places[i]]
		q.Order = append(q.Order, term)
	}
	q.Out, q.Grouped, q.Bare, q.Site = q.Out[:width], true, true, inner.Site
	for i, c := range r.columns {
		q.Keys = append(q.Keys, c.with(q.Out[i]).key())
	}
	return q
}

// values gives its rows in their order.
func (t *translator) values(n *ast.ValuesClause, outer *scope) relation {
	var r relation
	var arms []*algebra.Query
	for place, row := range n.Rows {
		arm := &algebra.Query{ID: t.work.Fresh()}
		for i, cell := range row {
			o := t.expr(&scope{outer: outer, query: arm}, cell)
			if o.affinity != "" || o.collation != "" || lastName(unparenthesized(cell)) != nil && !o.keyword {
				// SQLite codes the rows of VALUES in several ways, which differ in these.
				o.doubts = append(slices.Clip(o.doubts), "", schema.Blob)
				o.collation = doubtful
			}
			arm.Out = append(arm.Out, o.value)
			if place == 0 {
				r.columns = append(r.columns, column{operand: o, name: valuesName(cell, i)})
			} else {
				r.columns[i].operand = merged(r.columns[i].operand, o)
			}
		}
		if len(arm.Windows) > 0 {
			algebra.Refuse("a window in VALUES")
		}
		arm.Out = append(arm.Out, placeOf(t.depth, place))
		arms = append(arms, arm)
	}
	q := t.work.Select(arms...)
	q.Order = []algebra.Sort{{Key: q.Out[len(r.columns)]}}
	q.Out = q.Out[:len(r.columns)]
	return r.over(q)
}

// valuesName names a column of VALUES, given its first cell.
func valuesName(cell ast.Expr, i int) string {
	if inner, _ := uncollated(cell); lastName(inner) != nil {
		return lastName(inner).Name
	}
	return fmt.Sprint("column", i+1)
}

// placeOf returns a sort key that stands for the order in which rows are written, and that no SQL can write.
// Only at the same depth of nesting is that order equally sure to be kept.
func placeOf(depth, place int) *algebra.Expr {
	return algebra.Func(algebra.Place, algebra.Integer(int64(depth)), algebra.Integer(int64(place)))
}

// over returns the relation's columns, as those of another query.
func (r relation) over(q *algebra.Query) relation {
	columns := slices.Clone(r.columns)
	for i := range columns {
		columns[i].value, columns[i].keyword = q.Out[i], false
	}
	return relation{query: q, columns: columns}
}
