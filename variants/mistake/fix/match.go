package fix

import (
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxUnordered is the longest list whose members are tried in every order.
const maxUnordered = 24

// pattern is what an edit knows of its pair: how to find the pair's terms in another statement, and to format them there.
type pattern struct {
	*pair
	// holes are the keys of the pair's literals that stand for any constant. A parameter always does.
	holes []string
	// carried is a bound that the correction keeps and adds to. It stands for any bound of its kind on that column. It may be nil.
	carried *term
	// overruled are the signs that the failing statement itself shows.
	overruled signs
}

// binding says what a pattern's variables and holes are in one statement. It is copied when it grows.
type binding struct {
	rows   map[*variable]row
	filled map[string]*term
}

func (b binding) withRow(v *variable, r row) (binding, bool) {
	if bound, known := b.rows[v]; known {
		return b, bound.is(r)
	}
	for _, bound := range b.rows {
		if bound.is(r) {
			return b, false
		}
	}
	rows := map[*variable]row{v: r}
	maps.Copy(rows, b.rows)
	return binding{rows, b.filled}, true
}

func (b binding) withFilled(key string, t *term) binding {
	filled := map[string]*term{key: t}
	maps.Copy(filled, b.filled)
	return binding{b.rows, filled}
}

func (b binding) has(v *variable) bool {
	_, bound := b.rows[v]
	return bound
}

func (b binding) hasAll(variables []*variable) bool {
	return !slices.ContainsFunc(variables, func(v *variable) bool { return !b.has(v) })
}

// sharesRow reports whether two bindings have a row in common.
func (b binding) sharesRow(o binding) bool {
	for v, r := range b.rows {
		if other, bound := o.rows[v]; bound && other.is(r) {
			return true
		}
	}
	return false
}

func (p *pattern) isHole(t *term) bool {
	return t.head == parameterHead || t.head == literalHead && slices.Contains(p.holes, p.key(t))
}

// match extends a binding so that a term of the pair is a term of a draft.
func (p *pattern) match(want, have *term, b binding) (binding, bool) {
	switch {
	case p.isHole(want):
		return b.withFilled(p.key(want), have), have.isConstant()
	case p.carried != nil && want.head == p.carried.head && p.key(want) == p.key(p.carried):
		return p.matchBound(want, have, b)
	case want.head == countAllHead && have.head == "count":
		return b, countsRows(have.args[0])
	case want.head != have.head || len(want.args) != len(have.args) || isUnreadable(want):
		return b, false
	case want.head == literalHead:
		return b, want.value() == have.value() || !p.retypes && sameValue(want.value(), have.value())
	case want.column != nil:
		return p.matchColumn(want, have, b)
	}
	for i, arg := range want.args[:want.ordered] {
		var ok bool
		if b, ok = p.match(arg, have.args[i], b); !ok {
			return b, false
		}
	}
	b, _, ok := p.matchAmong(want.args[want.ordered:], have.args[want.ordered:], b)
	return b, ok
}

// matchColumn also takes the column of that name in the table that the correction swaps in, or out.
func (p *pattern) matchColumn(want, have *term, b binding) (binding, bool) {
	v := p.variableOf[want.row.base]
	if have.column == nil || !v.standsFor(have.column.Table) || have.column != have.column.Table.Column(want.column.Name) {
		return b, false
	}
	return b.withRow(v, have.row)
}

// matchBound matches any bound on the same side of the column.
func (p *pattern) matchBound(want, have *term, b binding) (binding, bool) {
	if !isBound(have) {
		return b, false
	}
	side := slices.IndexFunc(want.args, isColumn)
	return p.matchColumn(want.args[side], have.args[side], b.withFilled(p.key(want), have))
}

// countsRows reports whether COUNT of a term counts every row that there is of its table.
func countsRows(t *term) bool {
	return t.column != nil && t.column.NotNull || !facts.Nullable(t.written)
}

// matchAmong finds each wanted term among some others, and returns those that are left.
func (p *pattern) matchAmong(wanted, have []*term, b binding) (matched binding, rest []*term, ok bool) {
	if len(wanted) == 0 {
		return b, have, true
	}
	for i, t := range have[:min(len(have), maxUnordered)] {
		next, ok := p.match(wanted[0], t, b)
		if !ok {
			continue
		}
		if matched, rest, ok = p.matchAmong(wanted[1:], slices.Delete(slices.Clone(have), i, i+1), next); ok {
			return matched, rest, true
		}
		// Only a term that binds something can do better with another partner.
		if len(wanted) > 4 {
			break
		}
	}
	return b, nil, false
}

// found is some conditions of a draft, as the pattern's.
type found struct {
	binding
	conditions []*term
}

// findConditions lists the ways in which a statement has all of some conditions.
func (p *pattern) findConditions(s *Statement, wanted []*term, b binding) []found {
	const maxWays = 64
	ways := []found{{binding: b}}
	conditions := slices.Concat(s.conditions, s.following)
	for _, want := range wanted {
		var next []found
		for _, way := range ways {
			for _, c := range conditions {
				if extended, ok := p.match(want, c, way.binding); ok && !slices.Contains(way.conditions, c) && len(next) < maxWays {
					next = append(next, found{extended, append(slices.Clip(way.conditions), c)})
				}
			}
		}
		ways = next
	}
	return ways
}

// holds reports whether a statement has a condition on the bound rows.
func (p *pattern) holds(s *Statement, condition *term, b binding) bool {
	return len(p.findConditions(s, []*term{condition}, b)) > 0
}

// bindRest binds further variables to rows that a block can see, joined to the bound ones as they were in the failing statement.
func (p *pattern) bindRest(s *Statement, at *syntax.Block, variables []*variable, b binding) (binding, bool) {
	for _, v := range variables {
		if b.has(v) || v.isNew() {
			continue
		}
		var links []*term
		for _, other := range p.variables {
			if b.has(other) {
				links = append(links, p.keptLinks(v, other)...)
			}
		}
		var ways []binding
		for _, r := range visibleRows(at, v.table(), len(b.rows) > 0) {
			if next, ok := b.withRow(v, r); ok && len(p.findConditions(s, links, next)) > 0 {
				ways = append(ways, next)
			}
		}
		if len(ways) != 1 {
			return b, false
		}
		b = ways[0]
	}
	return b, true
}

// keptLinks lists the links between two variables that both statements have.
func (p *pair) keptLinks(a, b *variable) []*term {
	return slices.DeleteFunc(p.linksBetween(a, b), func(link *term) bool { return !p.equated(p.right, link.args[0], link.args[1]) })
}

// sameGrouping reports whether a block of a draft has the keys that one of the failing statement has.
func (p *pattern) sameGrouping(s *Statement, have, want *syntax.Block, b binding) bool {
	wanted, keys := p.statementOfBlock(want).groupKeys(want), s.groupKeys(have)
	met := map[*term]bool{}
	for _, key := range keys {
		at := slices.IndexFunc(wanted, func(w *term) bool {
			return slices.ContainsFunc(s.standIns(key, keys), func(t *term) bool {
				_, ok := p.match(w, t, b)
				return ok
			})
		})
		if at < 0 {
			return false
		}
		met[wanted[at]] = true
	}
	return len(met) == len(wanted)
}

func (p *pair) statementOfBlock(c *syntax.Block) *Statement {
	if slices.Contains(p.right.Blocks, c) {
		return p.right
	}
	return p.wrong
}
