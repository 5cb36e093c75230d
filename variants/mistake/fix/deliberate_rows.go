package fix

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// signsAt tells why a draft may mean the rows that it takes at a place.
func (e *selection) signsAt(s *Statement, f found) signs {
	b, joined := f.binding, true
	if e.join != nil {
		b, joined = e.join.find(s, b)
	}
	switch {
	case !joined && slices.ContainsFunc(e.drops, (*term).isLink):
		return joins.when(slices.ContainsFunc(e.findConditions(s, e.join.conditions, binding{}), func(o found) bool { return o.sharesRow(b) }))
	case !joined:
		return joins.when(slices.ContainsFunc(e.join.variables, func(v *variable) bool {
			return s.reads(v.table()) && !e.wrong.reads(v.table())
		}))
	case e.isAboutGroups():
		return tests.when(f.block().Having != nil)
	case len(e.brought())+len(e.leaves) == 0:
		return shows.when(s.usesElsewhere(f.conditions[0]))
	case len(e.drops) > 0:
		return joins.when(slices.ContainsFunc(e.adds, func(t *term) bool {
			return e.linksBothWays(s, t, b) || t.isLink() && !e.holds(s, t, b) && e.relates(s, t.args, b)
		}))
	case len(e.needs) == 0 && len(f.rows) > 1 && s.connects(f.binding) != e.wrong.connects(e.own(f.binding)), e.join.excludesPartners():
		return joins
	}
	found := keeps.when(len(e.missing(s, b)) == 0)
	for _, t := range slices.Concat(e.adds, e.company) {
		found |= e.exceptionsTo(s, t, b)
	}
	return found
}

// usesElsewhere reports whether a column of a condition has a use outside all filters, which the condition may be there to guard.
func (s *Statement) usesElsewhere(condition *term) bool {
	return condition.has(func(t *term) bool {
		return t.column != nil && slices.ContainsFunc(s.uses(t.row, t.column), func(e *syntax.Expr) bool { return !isFilter(e) })
	})
}

// overrule sets aside the signs that the failing statement shows at the rows that were corrected.
func (e *selection) overrule() {
	for _, f := range e.matches(e.wrong) {
		if !slices.ContainsFunc(e.variables, func(v *variable) bool { return f.rows[v].base != nil && f.rows[v].base != v.wrong }) {
			e.overruled |= e.signsAt(e.wrong, f)
		}
	}
}

// missing lists the new conditions that a draft does not keep.
func (e *selection) missing(s *Statement, b binding) []*term {
	return slices.DeleteFunc(slices.Clone(e.adds), func(t *term) bool {
		return e.holds(s, t, b) || e.signsOn(s, t, b)&keeps&^e.overruled != 0
	})
}

// exceptionsTo tells whether a draft is about the rows that a condition leaves out, at any use of their table.
func (e *selection) exceptionsTo(s *Statement, condition *term, b binding) (found signs) {
	variables := e.variablesOf(condition)
	if len(variables) != 1 || condition.has(isUnreadable) {
		return e.signsOn(s, condition, b) &^ keeps
	}
	for _, source := range s.tables {
		if variables[0].standsFor(source.Table) {
			at, _ := binding{}.withRow(variables[0], row{source, source})
			own := e.signsOn(s, condition, at)
			found |= own&^keeps | opposes.when(own&keeps != 0 && s.isSubtracted(source, condition))
		}
	}
	return found
}

// isSubtracted reports whether the rows of a source that meet a condition, and no other, are taken away from the
// same table's. The statement then asks for the rows that do not meet it.
func (s *Statement) isSubtracted(source *syntax.Source, condition *term) bool {
	isForeign := func(t *term) bool {
		return t.column != nil && t.row.base == source && !condition.has(func(x *term) bool { return x.column == t.column })
	}
	if slices.ContainsFunc(s.conditions, func(c *term) bool { return !c.isLink() && c.has(isForeign) }) {
		return false
	}
	for _, c := range s.Blocks {
		if !slices.ContainsFunc(visibleRows(c, source.Table, false), func(r row) bool { return r.base == source }) {
			continue
		}
		if at := slices.Index(c.Select.Blocks, c); at > 0 && c.Select.Ops[at-1].Op == "EXCEPT" {
			return true
		}
		if owner := c.Select.Owner; owner != nil && isNegated(owner) && slices.ContainsFunc(s.conditions, isSelfLink(source)) {
			return true
		}
	}
	return false
}

func isNegated(e *syntax.Expr) bool { return e.Not || e.Parent != nil && e.Parent.Op == "NOT" }

// isSelfLink returns a test for the links that find the same row of a source's table again.
func isSelfLink(source *syntax.Source) func(*term) bool {
	return func(c *term) bool {
		return c.isLink() && c.args[0].column == c.args[1].column && source.Table.IsKey(c.args[0].column) &&
			c.has(func(t *term) bool { return t.row.base == source })
	}
}

// signsOn tells how a draft stands to one new condition on the bound rows.
func (p *pattern) signsOn(s *Statement, condition *term, b binding) (found signs) {
	if subqueries := condition.all(func(t *term) bool { return selectOf(t) != nil }); len(subqueries) > 0 && !isMembership(condition) {
		return joins.when(p.readsTablesOf(s, subqueries, b)) | tests.when(p.usesPinned(s, condition, b))
	}
	columns := condition.all(isColumn)
	several := slices.ContainsFunc(columns, func(t *term) bool { return p.key(t) != p.key(columns[0]) })
	if len(p.variablesOf(condition)) > 1 || several && !facts.IsLogic(condition.defined) {
		return tests.when(p.relates(s, columns, b) || p.testsRange(s, columns, b) || p.completesKey(s, condition, b))
	}
	for _, t := range columns {
		if r, bound := b.rows[p.variableOf[t.row.base]]; bound && r.base.Block != nil {
			own := probe{Statement: p.statementOf(t), columns: []*term{t}}
			found |= rule{expr: condition.defined, own: own, placeholder: p.isPlaceholder(condition)}.signsAt(s, r)
		}
	}
	return found
}

// isPlaceholder reports whether a new condition leaves a value, such as -1, out of the column that the failing statement aggregates.
// The rule is then about that column's values, and not about the table's rows.
func (p *pair) isPlaceholder(condition *term) bool {
	x, op, literal := analysis.AgainstLiteral(condition.defined)
	columns := condition.all(isColumn)
	isLowest := x != nil && literal.Value.IsNumber() && literal.Value.Float() <= 0 && (op == ">" || op == ">=")
	isNamed := x != nil && op == "<>" || condition.head == "not "+inHead
	if !isLowest && !isNamed || len(columns) != 1 || p.variableOf[columns[0].row.base].isNew() {
		return false
	}
	source := p.variableOf[columns[0].row.base].wrong
	return slices.ContainsFunc(p.wrong.uses(row{source, source}, columns[0].column), func(e *syntax.Expr) bool {
		return e.Parent != nil && e.Parent.SpansRows() && (isNamed || !analysis.IsCall(e.Parent, "sum", "total"))
	})
}

// usesPinned reports whether a draft has a use for the column that a condition holds to the value of a subquery.
func (p *pattern) usesPinned(s *Statement, condition *term, b binding) bool {
	at := slices.IndexFunc(condition.args, isColumn)
	if condition.head != "=" || at < 0 {
		return false
	}
	column := condition.args[at]
	r, bound := b.rows[p.variableOf[column.row.base]]
	return bound && len(s.uses(r, column.column)) > 0
}

// readsTablesOf reports whether a draft uses, beside the bound rows, a column that one of some subqueries does.
func (p *pattern) readsTablesOf(s *Statement, subqueries []*term, b binding) bool {
	for _, t := range subqueries {
		for _, inner := range p.statementOf(t).tablesIn(selectOf(t)) {
			for _, source := range s.tables {
				_, free := b.withRow(p.variableOf[inner], row{source, source})
				used := func(name string) bool { return slices.Contains(columnNames(s, source), name) }
				if free && source.Table == inner.Table && slices.ContainsFunc(columnNames(p.statementOf(t), inner), used) {
					return true
				}
			}
		}
	}
	return false
}

// relates reports whether one test of a draft names all of some columns.
func (p *pattern) relates(s *Statement, columns []*term, b binding) bool {
	return slices.ContainsFunc(s.places, func(test *term) bool {
		lacks := func(want *term) bool {
			return !test.has(func(have *term) bool {
				_, ok := p.match(want, have, b)
				return ok
			})
		}
		return facts.IsPredicate(test.defined) && !slices.ContainsFunc(columns, lacks)
	})
}

// completesKey reports whether a draft gives the key column of a new link a value of its own, as rates.day = '2025-12-31' does.
// A column of one name on both sides is a scope that they share, which one such value does not settle.
func (p *pattern) completesKey(s *Statement, link *term, b binding) bool {
	if !link.isLink() || strings.EqualFold(link.args[0].column.Name, link.args[1].column.Name) {
		return false
	}
	return slices.ContainsFunc(link.args, func(side *term) bool {
		r, bound := b.rows[p.variableOf[side.row.base]]
		pins := func(e *syntax.Expr) bool {
			return analysis.IsBinary(e.Parent, "=") && isConjunct(e.Parent) && !s.inLink(e)
		}
		return bound && slices.Contains(side.column.Table.PrimaryKey, side.column) && slices.ContainsFunc(s.uses(r, side.column), pins)
	})
}

// testsRange reports whether a draft has its own test of both ends of a range that a condition holds another row to.
func (p *pattern) testsRange(s *Statement, columns []*term, b binding) bool {
	for v, r := range b.rows {
		ends := slices.DeleteFunc(slices.Clone(columns), func(t *term) bool { return p.variableOf[t.row.base] != v })
		untested := func(end *term) bool { return !slices.ContainsFunc(s.uses(r, end.column), isFilter) }
		if len(ends) > 1 && len(ends) < len(columns) && !slices.ContainsFunc(ends, untested) {
			return true
		}
	}
	return false
}

// own binds the same variables to the rows of the failing statement.
func (p *pair) own(b binding) binding {
	own := binding{rows: map[*variable]row{}}
	for v := range b.rows {
		own.rows[v] = row{v.wrong, v.wrong}
	}
	return own
}

// connects reports whether links lead from any bound row to all the others.
func (s *Statement) connects(b binding) bool {
	reached := []*syntax.Source{b.holder()}
	for i := 0; i < len(reached); i++ {
		for _, c := range s.conditions {
			for side := 0; side < 2 && c.isLink(); side++ {
				near, far := c.args[side].row, c.args[1-side].row
				if (near.base == reached[i] || near.via == reached[i]) && !slices.Contains(reached, far.via) {
					reached = append(reached, far.via)
				}
			}
		}
	}
	for _, r := range b.rows {
		if !slices.Contains(reached, r.via) {
			return false
		}
	}
	return true
}
