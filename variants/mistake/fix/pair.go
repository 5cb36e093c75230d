package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// pair is two statements whose uses of tables are matched, and the parts that only one of them has.
// Parts are pooled over all subqueries, so it does not matter how either statement is nested.
type pair struct {
	wrong, right *Statement
	variables    []*variable
	variableOf   map[*syntax.Source]*variable
	gone, added  []part
	// retypes is set if the correction writes a value in another type, as 2.0 for 2. Otherwise the type does not matter.
	retypes bool
}

// variable is one use of a table. In an edit it stands for any use of that table. One that the correction
// brings has no wrong source, and one that it takes out has no right one.
type variable struct {
	id           int
	wrong, right *syntax.Source
}

func (v *variable) isNew() bool  { return v.wrong == nil }
func (v *variable) isGone() bool { return v.right == nil }

// isSwapped reports whether the correction reads another table in the same place.
func (v *variable) isSwapped() bool {
	return !v.isNew() && !v.isGone() && v.wrong.Table != v.right.Table
}

// standsFor reports whether the variable is a use of a table, in either statement.
func (v *variable) standsFor(t *schema.Table) bool {
	return !v.isNew() && v.wrong.Table == t || !v.isGone() && v.right.Table == t
}

func (v *variable) table() *schema.Table {
	if v.isNew() {
		return v.right.Table
	}
	return v.wrong.Table
}

// part is a condition, a result column, a key of GROUP BY or a sort key.
type part struct {
	*term
	clause syntax.Clause
}

func newPair(wrong, right *Statement) *pair {
	p := &pair{wrong: wrong, right: right, variableOf: map[*syntax.Source]*variable{}}
	p.matchTables()
	p.gone, p.added = p.partsOf(wrong), p.partsOf(right)
	gone := p.without(p.gone, p.added, right)
	p.gone, p.added = gone, p.without(p.added, p.gone, wrong)
	p.retypes = slices.ContainsFunc(literalsOf(p.gone), func(old value.Value) bool {
		return slices.ContainsFunc(literalsOf(p.added), func(now value.Value) bool { return old != now && sameValue(old, now) })
	})
	return p
}

func literalsOf(parts []part) (values []value.Value) {
	for _, x := range parts {
		for _, t := range x.all(isLiteral) {
			values = append(values, t.value())
		}
	}
	return values
}

func (p *pair) matchTables() {
	before, after := slices.Clone(p.wrong.tables), slices.Clone(p.right.tables)
	sameName := func(a, b *syntax.Source) bool { return schema.Fold(a.Name) == schema.Fold(b.Name) }
	sameRole := func(a, b *syntax.Source) bool { return a.Block.Select.Role == b.Block.Select.Role }
	for _, alike := range []func(a, b *syntax.Source) bool{
		func(a, b *syntax.Source) bool { return a.Table == b.Table && sameRole(a, b) && sameName(a, b) },
		func(a, b *syntax.Source) bool { return a.Table == b.Table && sameRole(a, b) },
		func(a, b *syntax.Source) bool { return a.Table == b.Table },
		func(a, b *syntax.Source) bool {
			return sameRole(a, b) && p.takesPlaceOf(a, b, len(before) == len(after))
		},
	} {
		for _, a := range slices.Clone(before) {
			if at := slices.IndexFunc(after, func(b *syntax.Source) bool { return alike(a, b) }); at >= 0 {
				p.addVariable(a, after[at])
				after = slices.Delete(after, at, at+1)
				before = slices.DeleteFunc(before, func(s *syntax.Source) bool { return s == a })
			}
		}
	}
	for _, s := range before {
		p.addVariable(s, nil)
	}
	for _, s := range after {
		p.addVariable(nil, s)
	}
}

// takesPlaceOf reports whether a source of the correction is used as one of another table was:
// by the same names or, where no table comes or goes, by as many.
func (p *pair) takesPlaceOf(a, b *syntax.Source, asMany bool) bool {
	before, after := columnNames(p.wrong, a), columnNames(p.right, b)
	return slices.Equal(before, after) || asMany && len(before) == len(after)
}

func columnNames(s *Statement, source *syntax.Source) []string {
	var names []string
	for _, e := range analysis.Uses(s.Query, source) {
		names = append(names, schema.Fold(e.Name))
	}
	for _, c := range s.conditions {
		for _, side := range c.args {
			if isImplied(c) && side.written.Source == source {
				names = append(names, schema.Fold(side.written.Name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *pair) addVariable(wrong, right *syntax.Source) {
	v := &variable{id: len(p.variables), wrong: wrong, right: right}
	p.variables = append(p.variables, v)
	for _, s := range []*syntax.Source{wrong, right} {
		if s != nil {
			p.variableOf[s] = v
		}
	}
}

// key is the same for terms of the two statements that say the same.
func (p *pair) key(t *term) string {
	switch t.head {
	case columnHead:
		return "#" + strconv.Itoa(p.variableOf[t.row.base].id) + "." + schema.Fold(t.column.Name)
	case literalHead:
		return t.value().SQL()
	case parameterHead, opaqueHead:
		return t.head + " " + schema.Fold(t.defined.Name)
	}
	keys := make([]string, len(t.args))
	for i, arg := range t.args {
		keys[i] = p.key(arg)
	}
	slices.Sort(keys[t.ordered:])
	if !isMembership(t) && p.hasOwnTables(t) {
		keys = append(keys, strconv.Itoa(p.variableOf[p.statementOf(t).tablesIn(selectOf(t))[0]].id))
	}
	return t.head + "(" + strings.Join(keys, ",") + ")"
}

// hasOwnTables reports whether a term is a subquery whose tables the other statement lacks.
// One that the correction adds to look a row up is read as the join that it stands for.
func (p *pair) hasOwnTables(t *term) bool {
	inner := selectOf(t)
	if inner == nil || p.statementOf(t) == p.right && p.right.looksUp(inner) {
		return false
	}
	tables := p.statementOf(t).tablesIn(inner)
	shared := func(s *syntax.Source) bool { return !p.variableOf[s].isNew() && !p.variableOf[s].isGone() }
	return len(tables) > 0 && !slices.ContainsFunc(tables, shared)
}

func (p *pair) partsOf(s *Statement) []part {
	var parts []part
	add := func(clause syntax.Clause, list ...*syntax.Expr) {
		for _, e := range list {
			parts = append(parts, part{s.terms[e], clause})
		}
	}
	for _, c := range s.conditions {
		if !p.onlyJoins(s, c) && (!isMembership(c) || !p.hasOwnTables(c)) {
			parts = append(parts, part{c, syntax.InWhere})
		}
	}
	for _, c := range s.Blocks {
		add(syntax.InGroupBy, c.GroupBy...)
		for _, e := range analysis.Outputs(c) {
			if c.Select.Role != syntax.RoleExists && !handsOn(e) && !s.inLink(e) && !c.Values {
				add(syntax.InResult, e)
			}
		}
		add(syntax.InResult, slices.Concat(c.Rows...)...)
	}
	for _, sel := range s.Selects {
		for _, key := range sel.OrderBy {
			add(syntax.InOrderBy, key.Expr)
		}
	}
	// A subquery that only one statement has comes or goes whole, with the term that holds it.
	return slices.DeleteFunc(parts, func(x part) bool { return p.inOwnSubquery(s, x.written.Block) })
}

// onlyJoins reports whether a condition does nothing but tie the rows of a shared subquery to those outside.
// The subquery's own parts then stand for it.
func (p *pair) onlyJoins(s *Statement, c *term) bool {
	if isMembership(c) || c.has(p.hasOwnTables) {
		return false
	}
	if inner := selectOf(c); inner != nil && inner.Role == syntax.RoleExists {
		return true
	}
	return slices.ContainsFunc(s.conditions, func(link *term) bool {
		holder := func(x *term) bool { return selectOf(x) == link.written.Select }
		return isMembership(link) && (holder(c) || c.head == "=" && slices.ContainsFunc(c.args, holder))
	})
}

func (p *pair) inOwnSubquery(s *Statement, c *syntax.Block) bool {
	for ; c != nil; c = c.Select.Outer {
		if owner := c.Select.Owner; owner != nil && p.hasOwnTables(s.terms[owner]) {
			return true
		}
	}
	return false
}

// without returns the parts that have no equal among others. A link is no difference if the other's links imply it.
func (p *pair) without(parts, others []part, other *Statement) []part {
	count := map[string]int{}
	keyOf := func(x part) string { return strconv.Itoa(int(x.clause)) + p.key(x.term) }
	for _, x := range others {
		count[keyOf(x)]++
	}
	return slices.DeleteFunc(slices.Clone(parts), func(x part) bool {
		key := keyOf(x)
		count[key]--
		return count[key] >= 0 || x.clause == syntax.InWhere && x.isLink() && p.equated(other, x.args[0], x.args[1])
	})
}

// equated reports whether the links of a statement make two columns equal.
func (p *pair) equated(s *Statement, a, b *term) bool {
	equal := []string{p.key(a)}
	for i := 0; i < len(equal); i++ {
		for _, c := range s.conditions {
			for side := 0; side < 2 && c.isLink(); side++ {
				if other := p.key(c.args[1-side]); p.key(c.args[side]) == equal[i] && !slices.Contains(equal, other) {
					equal = append(equal, other)
				}
			}
		}
	}
	return slices.Contains(equal, p.key(b))
}

// isSettled reports whether the two statements have the same tables and parts.
func (p *pair) isSettled() bool {
	return len(p.gone)+len(p.added) == 0 && p.keepsTables()
}

func (p *pair) keepsTables() bool {
	return !slices.ContainsFunc(p.variables, func(v *variable) bool { return v.isNew() || v.isGone() || v.isSwapped() })
}

// variablesOf lists the variables that some terms name, those that a subquery takes from outside included.
func (p *pair) variablesOf(terms ...*term) []*variable {
	var variables []*variable
	for _, t := range terms {
		for _, x := range p.columnsOf(t) {
			if v := p.variableOf[x.row.base]; !slices.Contains(variables, v) {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// columnsOf lists the columns of a term, and those that its subqueries take from outside.
func (p *pair) columnsOf(t *term) []*term {
	columns := t.all(isColumn)
	if isMembership(t) {
		return columns
	}
	for _, sub := range t.all(func(x *term) bool { return selectOf(x) != nil }) {
		columns = append(columns, p.statementOf(sub).outerColumns(selectOf(sub))...)
	}
	return columns
}

// statementOf returns the one of the two statements that a term is from.
func (p *pair) statementOf(t *term) *Statement {
	if p.right.terms[t.defined] != nil {
		return p.right
	}
	return p.wrong
}

// linksBetween lists the links of the failing statement that join two variables.
func (p *pair) linksBetween(a, b *variable) []*term {
	return slices.DeleteFunc(slices.Clone(p.wrong.conditions), func(c *term) bool {
		return !c.isLink() || a == b || !slices.Contains(p.variablesOf(c), a) || !slices.Contains(p.variablesOf(c), b)
	})
}

func within(inner, outer syntax.Span) bool { return inner.Pos >= outer.Pos && inner.End <= outer.End }
