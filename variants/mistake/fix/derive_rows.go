package fix

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// joiningOf finds the links that join some new variables, and those that lie between, to the old ones.
func (d *deriver) joiningOf(p *pattern, variables []*variable) *joining {
	j := &joining{pattern: p}
	for _, v := range variables {
		if v.isNew() && !slices.Contains(j.variables, v) {
			j.variables = append(j.variables, v)
		}
	}
	for i := 0; i < len(j.variables); i++ {
		for _, x := range d.pair.added {
			if x.clause != syntax.InWhere || !x.isLink() ||
				!slices.Contains(d.variablesOf(x.term), j.variables[i]) || slices.Contains(j.conditions, x.term) {
				continue
			}
			j.conditions = append(j.conditions, x.term)
			for _, v := range d.variablesOf(x.term) {
				if v.isNew() && !slices.Contains(j.variables, v) {
					j.variables = append(j.variables, v)
				}
			}
		}
	}
	if isSubset(d.variablesOf(j.conditions...), j.variables) {
		return nil
	}
	slices.SortFunc(j.variables, func(a, b *variable) int { return d.hops(j, a) - d.hops(j, b) })
	return j
}

// hops is 0 for a new variable that is linked to an old one, and else 1.
func (d *deriver) hops(j *joining, v *variable) int {
	for _, c := range j.conditions {
		if variables := d.variablesOf(c); slices.Contains(variables, v) && !isSubset(variables, j.variables) {
			return 0
		}
	}
	return 1
}

// take removes the remaining conditions that pass a test from a list, and returns them.
func take(parts *[]part, test func(*term) bool) []*term {
	var taken []*term
	*parts = slices.DeleteFunc(*parts, func(x part) bool {
		if !test(x.term) {
			return false
		}
		taken = append(taken, x.term)
		return true
	})
	return taken
}

func (d *deriver) names(variables ...*variable) func(*term) bool {
	return func(t *term) bool {
		return slices.ContainsFunc(d.variablesOf(t), func(v *variable) bool { return slices.Contains(variables, v) })
	}
}

// deriveJoins makes a selection of each set of tables that come or go, with their conditions and the links that they stand in for.
func (d *deriver) deriveJoins() {
	for _, v := range d.variables {
		if !v.isGone() || !slices.ContainsFunc(d.gone, func(x part) bool { return d.names(v)(x.term) }) {
			continue
		}
		e := &selection{pattern: pattern{pair: d.pair}, leaves: []*variable{v}}
		for i := 0; i < len(e.leaves); i++ {
			e.drops = append(e.drops, take(&d.gone, d.names(e.leaves[i]))...)
			e.leaves = slices.DeleteFunc(d.variablesOf(e.drops...), func(v *variable) bool { return !v.isGone() })
		}
		d.bridge(e)
		e.shortcut = d.shortcutOf(e)
		d.addSelection(e)
	}
	for _, v := range d.variables {
		if !v.isNew() || !slices.ContainsFunc(d.added, func(x part) bool { return d.names(v)(x.term) }) {
			continue
		}
		e := &selection{pattern: pattern{pair: d.pair}}
		if !d.bring(e, v) {
			d.unexplained++
			continue
		}
		e.join.unmatched = d.findsNoPartner(e)
		old := d.variablesOf(e.join.conditions...)
		e.drops = take(&d.gone, func(t *term) bool { return isSubset(d.variablesOf(t), old) && (t.isLink() || len(e.adds) > 0) })
		looksUp := func(r *replacement) bool { return r.join != nil && slices.Contains(r.join.variables, v) }
		switch {
		case len(e.drops)+len(e.adds) > 0:
			d.addSelection(e)
		case slices.ContainsFunc(d.replacements, looksUp):
		case e.join.repeatsRows():
			d.unexplained++ // That is what one question needed, and no rule of the table.
		default:
			d.addSelection(e)
		}
	}
}

// findsNoPartner reports whether a selection joins one optional table only to keep the rows that have no partner there.
// The table's other conditions then become a part of the join.
func (d *deriver) findsNoPartner(e *selection) bool {
	at := slices.IndexFunc(e.adds, func(t *term) bool { return findsUnmatched(t.written) && !isNullable(t.args[0], e.join.conditions) })
	if at < 0 || len(e.join.variables) != 1 {
		return false
	}
	e.join.conditions = append(e.join.conditions, slices.Delete(slices.Clone(e.adds), at, at+1)...)
	e.adds = e.adds[at : at+1]
	return true
}

// isNullable reports whether a column may be NULL in a row that some links have matched.
func isNullable(t *term, links []*term) bool {
	linked := func(link *term) bool {
		return link.has(t.isSameColumn)
	}
	return t.column == nil || !t.column.NotNull && !t.column.Table.IsKey(t.column) && !slices.ContainsFunc(links, linked)
}

// bring gives a selection the join of a new variable, and the other conditions on its tables.
func (d *deriver) bring(e *selection, v *variable) bool {
	if e.join = d.joiningOf(&e.pattern, []*variable{v}); e.join == nil {
		take(&d.added, d.names(v))
		return false
	}
	take(&d.added, func(t *term) bool { return slices.Contains(e.join.conditions, t) })
	e.adds = append(e.adds, take(&d.added, d.names(e.join.variables...))...)
	return true
}

// bridge gives a selection whatever ties the neighbours of its leaving tables together again.
func (d *deriver) bridge(e *selection) {
	neighbours := d.variablesOf(e.drops...)
	filtered := slices.ContainsFunc(e.drops, func(t *term) bool { return !t.isLink() })
	e.adds = take(&d.added, func(t *term) bool { return isSubset(d.variablesOf(t), neighbours) && (t.isLink() || filtered) })
	for _, x := range d.added {
		variables := d.variablesOf(x.term)
		at := slices.IndexFunc(variables, (*variable).isNew)
		if at >= 0 && d.names(neighbours...)(x.term) && len(neighbours) > len(e.leaves)+1 {
			d.bring(e, variables[at])
			return
		}
	}
}

// shortcutOf returns the change of a reference that turns the last link of an old path into the only link of the new one, or nil.
func (d *deriver) shortcutOf(e *selection) *replacement {
	if e.join != nil || len(e.adds) != 1 || !e.adds[0].isLink() {
		return nil
	}
	for _, old := range slices.DeleteFunc(slices.Clone(e.drops), func(t *term) bool { return !t.isLink() }) {
		if differing := d.differingArgs(old, e.adds[0]); len(differing) == 1 {
			r := &replacement{pattern: pattern{pair: d.pair}, from: differing[0].from, to: differing[0].to, reach: anywhere}
			if r.changesRole() {
				return r
			}
		}
	}
	return nil
}

// deriveConditions makes a selection of each remaining set of conditions on one column, or between the same tables.
func (d *deriver) deriveConditions() {
	if len(d.gone) == 1 && len(d.added) == 1 && isSubset(d.variablesOf(d.added[0].term), d.variablesOf(d.gone[0].term)) &&
		d.shareColumn(d.gone[0].term, d.added[0].term) {
		d.pairParts(func(_, _ part) bool { return true })
	}
	for len(d.gone) > 0 {
		first := d.gone[0].term
		related := func(t *term) bool {
			if first.isLink() {
				return t.isLink() && d.names(d.variablesOf(first)...)(t)
			}
			return t == first || !t.isLink() && d.shareColumn(first, t)
		}
		e := &selection{pattern: pattern{pair: d.pair}, adds: take(&d.added, related)}
		if len(e.adds) == 0 && len(d.gone) == 1 && len(d.added) == 1 && slices.Equal(d.variablesOf(first), d.variablesOf(d.added[0].term)) {
			e.adds = take(&d.added, func(*term) bool { return true })
		}
		e.drops = take(&d.gone, func(t *term) bool { return t == first || len(e.adds) > 0 && related(t) })
		e.holes, e.shortcut = d.holesOf(e.drops, e.adds), d.shortcutOf(e)
		d.addSelection(e)
	}
	for _, x := range d.added {
		e := &selection{pattern: pattern{pair: d.pair}, adds: []*term{x.term}}
		variables := d.variablesOf(x.term)
		if len(variables) == 2 {
			e.needs = d.keptLinks(variables[0], variables[1])
		}
		for _, other := range d.added {
			if other.term != x.term && len(variables) == 1 && slices.Equal(d.variablesOf(other.term), variables) {
				e.company = append(e.company, other.term)
			}
		}
		d.addSelection(e)
	}
}

// addSelection keeps a selection that has a place in the failing statement and none in the corrected one.
// If that has the same table elsewhere, untouched, the edit is held to the conditions that the corrected table has.
func (d *deriver) addSelection(e *selection) {
	// A test of a window function is of a subquery's rows, and cannot go with a table.
	windowed := slices.ContainsFunc(e.adds, func(t *term) bool { return t.has(isWindowed) })
	if windowed || len(e.drops) > 0 && len(d.variablesOf(e.drops...)) == 0 {
		d.unexplained++
		return
	}
	narrow := *e
	if variables := d.variablesOf(e.brought()...); len(variables) > 0 {
		narrow.needs = slices.DeleteFunc(slices.Clone(d.wrong.conditions), func(c *term) bool {
			return !d.names(variables...)(c) || c.has(isUnreadable) || slices.ContainsFunc(d.pair.gone, func(x part) bool { return x.term == c })
		})
	}
	for _, overrules := range []bool{false, true} {
		for _, candidate := range []*selection{e, &narrow} {
			if overrules {
				candidate.overrule()
			}
			if len(candidate.places(d.wrong)) == 0 || candidate.next(d.right) != nil {
				continue
			}
			if !slices.ContainsFunc(d.selections, func(o *selection) bool { return o.describe() == candidate.describe() }) {
				d.selections = append(d.selections, candidate)
			}
			return
		}
	}
	d.unexplained++
}
