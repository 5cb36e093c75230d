package translate

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

const outerJoin = ast.JoinLeft | ast.JoinRight

// from adds the items to the scope and returns their join. An ON may name a later item or an alias, so
// where all joins are inner, the conditions are returned, to be read with the WHERE.
func (t *translator) from(s *scope, refs []*ast.TableRef, results []*ast.ResultColumn) (algebra.Join, []ast.Expr) {
	var later []ast.Expr
	join := t.joins(s, refs, &later)
	for _, n := range s.missed {
		it, _ := s.locate(n)
		if it != nil || (&scope{aliases: results}).alias(n) != nil {
			algebra.Refuse("an ON that looks ahead")
		}
	}
	return join, later
}

// joins reads a list of items from left to right. later is nil within parentheses.
func (t *translator) joins(s *scope, refs []*ast.TableRef, later *[]ast.Expr) (join algebra.Join) {
	kindOf := func(ref *ast.TableRef) ast.JoinType {
		if ref.Join == nil {
			return 0
		}
		return ref.Join.Type
	}
	if slices.ContainsFunc(refs, func(ref *ast.TableRef) bool { return kindOf(ref)&outerJoin != 0 }) {
		later = nil
	}
	padsLeft := slices.ContainsFunc(refs, func(ref *ast.TableRef) bool { return kindOf(ref)&ast.JoinRight != 0 })
	for _, ref := range refs {
		first, kind := len(s.items), kindOf(ref)
		right := t.item(s, ref)
		on := t.using(s, ref, kind, first)
		if (len(ref.Using) > 0 || kind&ast.JoinNatural != 0) && (padsLeft || len(ref.List) > 0) {
			algebra.Refuse("USING with a right join or with parentheses")
		}
		if ref.On != nil && later != nil {
			*later = append(*later, ref.On)
		} else if ref.On != nil {
			on = append(on, t.value(s, ref.On))
		}
		switch kind & outerJoin {
		case ast.JoinLeft:
			join = join.With(t.optional(right.Filter(on...), s.items[first:]))
		case ast.JoinRight:
			join = right.With(t.optional(join.Filter(on...), s.items[:first]))
		case outerJoin:
			join = t.fullJoin(s, join, right, on, first)
		default:
			join = join.With(right).Filter(on...)
		}
	}
	return join
}

func (t *translator) optional(join algebra.Join, items []*item) algebra.Join {
	source := &algebra.Source{ID: t.work.Fresh(), Optional: &join}
	for _, it := range items {
		it.optional = append(it.optional, source.ID)
	}
	return algebra.Join{From: []*algebra.Source{source}}
}

// fullJoin is the left join, and then the right rows that have no partner.
func (t *translator) fullJoin(s *scope, left, right algebra.Join, on []*algebra.Expr, first int) algebra.Join {
	// Each side is read twice. Both copies keep the sites of their open choices, and so choose alike.
	unmatched := algebra.Not(algebra.Subquery(algebra.OpExists, &algebra.Query{ID: t.work.Fresh(), Join: left.Filter(on...)}))
	rest := &algebra.Query{ID: t.work.Fresh(), Join: right.Filter(unmatched)}
	for place, it := range s.items {
		for i := range it.width() {
			if place < first {
				rest.Out = append(rest.Out, algebra.Unknown)
			} else {
				rest.Out = append(rest.Out, t.read(it, i).value)
			}
		}
	}
	matched := &algebra.Query{ID: t.work.Fresh(), Join: left.With(t.optional(right.Filter(on...), s.items[first:]))}
	for _, it := range s.items {
		for i := range it.width() {
			matched.Out = append(matched.Out, t.read(it, i).value)
		}
	}
	both := t.work.Select(matched, t.work.Copy(rest))
	values := both.Out
	for _, it := range s.items {
		columns := make([]column, it.width())
		for i := range columns {
			columns[i] = column{operand: t.read(it, i).with(values[0]), name: it.columnName(i), namedBySQL: it.isNamedBySQL(i)}
			values = values[1:]
		}
		it.table, it.columns, it.optional = nil, columns, nil
	}
	return both.Join
}

// using returns the conditions of USING or NATURAL, for the item at the given place.
func (t *translator) using(s *scope, ref *ast.TableRef, kind ast.JoinType, place int) (on []*algebra.Expr) {
	right, left := s.items[place], &scope{items: s.items[:place]}
	var names []string
	for _, id := range ref.Using {
		names = append(names, id.Name)
	}
	if kind&ast.JoinNatural != 0 {
		for i := range right.width() {
			if slices.ContainsFunc(left.items, func(it *item) bool { return it.find(right.columnName(i)) >= 0 }) {
				names = append(names, right.columnName(i))
			}
		}
	}
	for _, column := range names {
		it, i := left.locate(name{column: column})
		j := right.find(column)
		if it == nil || j < 0 || right.repeatsName() || slices.ContainsFunc(left.items, (*item).repeatsName) {
			algebra.Refuse("USING an unclear column")
		}
		on = append(on, equal(t.read(it, i), t.read(right, j)))
		right.merged = append(right.merged, j)
	}
	return on
}

func (t *translator) item(s *scope, ref *ast.TableRef) algebra.Join {
	if len(ref.List) > 0 {
		inner := &scope{outer: s.outer, query: s.query}
		join := t.joins(inner, ref.List, nil)
		if ref.Alias != nil || slices.ContainsFunc(inner.items, func(it *item) bool { return len(it.merged) > 0 || it.repeatsName() }) {
			algebra.Refuse("a join in parentheses with a name or with USING")
		}
		s.items = append(s.items, inner.items...)
		s.missed = append(s.missed, inner.missed...)
		return join
	}
	it, source := &item{}, &algebra.Source{}
	var r relation
	if ref.Select != nil {
		r = t.nested(s.outer, ref.Select)
	} else {
		it.name = ref.Name.Name.Name
		r, it.table = t.named(s.outer, ref)
	}
	if ref.Alias != nil {
		it.name = ref.Alias.Name
	}
	it.id = t.work.Fresh()
	source.ID, source.Table = it.id, it.table
	if it.table == nil {
		source.Arms = []*algebra.Query{r.query}
	}
	for i, c := range r.columns {
		c.operand = c.asSourceColumn(source.Column(i))
		c.mustSurviveStorage()
		if sameName(c.name, "true") || sameName(c.name, "false") {
			c.name = "column" + algebra.Integer(int64(i+1)).Value.String()
		}
		it.columns = append(it.columns, c)
	}
	s.items = append(s.items, it)
	return algebra.Join{From: []*algebra.Source{source}}
}
