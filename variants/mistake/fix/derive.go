package fix

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// deriver splits the difference of a pair into edits. Each step takes the parts that it explains.
type deriver struct {
	*pair
	gone, added  []part
	swaps        []*swap
	detours      map[*swap]*detour
	replacements []*replacement
	selections   []*selection
	// unexplained counts the conditions that differ and gave no edit.
	unexplained int
}

// editsOf returns the edits in the order in which they are made, and whether they account for every table and condition.
func editsOf(p *pair) (edits []change, whole bool) {
	d := &deriver{pair: p, gone: slices.Clone(p.gone), added: slices.Clone(p.added), detours: map[*swap]*detour{}}
	for _, v := range p.variables {
		if v.isSwapped() && d.swapOf(v) == nil {
			d.swaps = append(d.swaps, newSwap(p, v))
		}
	}
	stamps := d.deriveStamps()
	d.pairParts(d.differsOnce)
	d.deriveValues()
	d.deriveJoins()
	d.deriveConditions()
	for _, e := range d.replacements {
		edits = append(edits, e)
	}
	for _, e := range d.selections {
		edits = append(edits, e)
	}
	for _, e := range d.swaps {
		if path := d.detours[e]; path != nil {
			edits = append(edits, path)
		} else {
			edits = append(edits, e)
		}
	}
	for _, e := range stamps {
		edits = append(edits, e)
	}
	if e := d.deriveOrdering(); e != nil {
		edits = append(edits, e)
	}
	return edits, d.unexplained == 0
}

func (d *deriver) swapOf(v *variable) *swap {
	for _, e := range d.swaps {
		if v.isSwapped() && e.from == v.wrong.Table && e.to == v.right.Table {
			return e
		}
	}
	return nil
}

// pairParts derives replacements from the parts of one clause that pass a test together.
func (d *deriver) pairParts(alike func(gone, added part) bool) {
	d.gone = slices.DeleteFunc(d.gone, func(gone part) bool {
		at := slices.IndexFunc(d.added, func(added part) bool { return added.clause == gone.clause && alike(gone, added) })
		if at < 0 {
			return false
		}
		added := d.added[at]
		d.added = slices.Delete(d.added, at, at+1)
		for _, path := range d.mismatches(gone.term, added.term, nil) {
			d.addReplacement(path)
		}
		return true
	})
}

// differsOnce reports whether two parts are the same but for one operand, or are two links between the same tables.
func (d *deriver) differsOnce(gone, added part) bool {
	if gone.clause == syntax.InWhere && (gone.isLink() || added.isLink()) {
		before, after := d.variablesOf(gone.term), d.variablesOf(added.term)
		return len(before) == 2 && len(after) == 2 && slices.Contains(after, before[0]) && slices.Contains(after, before[1]) &&
			d.countConditions(d.gone, before) == 1 && d.countConditions(d.added, before) == 1
	}
	if gone.clause == syntax.InWhere && d.countAlike(gone) != d.countAlike(added) {
		return false
	}
	paths := d.mismatches(gone.term, added.term, nil)
	last := paths[0][len(paths[0])-1]
	return len(paths[0]) > 1 || gone.clause != syntax.InWhere && d.shareColumn(last.from, last.to)
}

// countAlike counts the differing conditions, on a part's own side, that share a column with it.
func (d *deriver) countAlike(x part) int {
	side := d.pair.gone
	if d.statementOf(x.term) == d.right {
		side = d.pair.added
	}
	return len(slices.DeleteFunc(slices.Clone(side), func(o part) bool {
		return o.clause != syntax.InWhere || o.isLink() || !d.shareColumn(x.term, o.term)
	}))
}

func (d *deriver) countConditions(parts []part, among []*variable) (count int) {
	for _, x := range parts {
		if x.term != nil && x.clause == syntax.InWhere && len(d.variablesOf(x.term)) == len(among) && isSubset(d.variablesOf(x.term), among) {
			count++
		}
	}
	return count
}

func isSubset(part, whole []*variable) bool {
	return !slices.ContainsFunc(part, func(v *variable) bool { return !slices.Contains(whole, v) })
}

func (d *deriver) shareColumn(a, b *term) bool {
	return a.has(func(x *term) bool {
		return x.column != nil && b.has(func(y *term) bool { return y.column != nil && d.key(x) == d.key(y) })
	})
}

// deriveValues pairs the remaining results and keys by their order, where as many go as come.
func (d *deriver) deriveValues() {
	count := func(parts []part, clause syntax.Clause) int {
		return len(slices.DeleteFunc(slices.Clone(parts), func(x part) bool { return x.clause != clause }))
	}
	for _, clause := range []syntax.Clause{syntax.InResult, syntax.InGroupBy, syntax.InOrderBy} {
		if count(d.gone, clause) == count(d.added, clause) {
			d.pairParts(func(gone, _ part) bool { return gone.clause == clause })
		}
	}
	isValue := func(x part) bool { return x.clause != syntax.InWhere }
	d.gone, d.added = slices.DeleteFunc(d.gone, isValue), slices.DeleteFunc(d.added, isValue)
}

// step is two terms that stand in the same place of the two statements.
type step struct{ from, to *term }

// mismatches lists the smallest differing terms of two, each as the path that leads down to it.
func (d *deriver) mismatches(from, to *term, above []step) [][]step {
	path := append(slices.Clip(above), step{from, to})
	key := d.key(from)
	if from.head != to.head || len(from.args) != len(to.args) || len(from.args) == 0 || from.isLink() ||
		to.has(func(t *term) bool { return d.key(t) == key }) {
		return [][]step{path}
	}
	differing := d.differingArgs(from, to)
	if len(differing) == 0 || len(differing) > 1 &&
		(facts.IsPredicate(from.defined) && from.defined.Kind != syntax.In || isChain(from.defined) && !facts.IsLogic(from.defined)) {
		return [][]step{path}
	}
	var paths [][]step
	for _, s := range differing {
		paths = append(paths, d.mismatches(s.from, s.to, path)...)
	}
	return paths
}

func (d *deriver) differingArgs(from, to *term) []step {
	var differing []step
	for i, arg := range from.args[:from.ordered] {
		if d.key(arg) != d.key(to.args[i]) {
			differing = append(differing, step{arg, to.args[i]})
		}
	}
	var gone []*term
	added := slices.Clone(to.args[from.ordered:])
	for _, arg := range from.args[from.ordered:] {
		if at := slices.IndexFunc(added, func(t *term) bool { return d.key(t) == d.key(arg) }); at >= 0 {
			added = slices.Delete(added, at, at+1)
		} else {
			gone = append(gone, arg)
		}
	}
	for i, arg := range gone {
		differing = append(differing, step{arg, added[i]})
	}
	return differing
}

// addReplacement takes the most general edit on a path that corrects the failing statement there,
// changes nothing else in it, and has no place in the corrected one.
func (d *deriver) addReplacement(path []step) {
	last := path[len(path)-1]
	if last.from.column != nil && last.to.column != nil {
		v := d.variableOf[last.from.row.base]
		if e := d.swapOf(v); e != nil && v == d.variableOf[last.to.row.base] {
			e.renamed[last.from.column] = last.to.column.Name
			return
		}
	}
	if last.from.isLink() && d.renamesLink(last) {
		return
	}
	for _, overrules := range []bool{false, true} {
		for _, s := range slices.Backward(path) {
			for _, r := range d.candidates(s) {
				if overrules {
					r.overrule()
				}
				if d.isExact(r) {
					d.keep(r)
					return
				}
			}
		}
	}
	if isConjunct(path[0].from.written) {
		d.unexplained++
	}
}

// renamesLink takes a link of a swapped table. If its other side changes too, the swap is a detour.
func (d *deriver) renamesLink(s step) bool {
	for _, v := range d.variablesOf(s.from) {
		e := d.swapOf(v)
		if e == nil || !s.to.isLink() {
			continue
		}
		differing := d.differingArgs(s.from, s.to)
		if len(differing) == 1 && d.variableOf[differing[0].from.row.base] == v {
			e.renamed[differing[0].from.column] = differing[0].to.column.Name
		} else {
			d.detours[e] = &detour{swap: e, old: v, link: &replacement{pattern: pattern{pair: d.pair}, from: s.from, to: s.to, reach: anywhere}}
		}
		return true
	}
	return false
}

func (d *deriver) keep(r *replacement) {
	if !slices.ContainsFunc(d.replacements, func(o *replacement) bool { return o.describe() == r.describe() }) {
		d.replacements = append(d.replacements, r)
	}
}

// candidates lists the replacements that one step could stand for, most general first.
func (d *deriver) candidates(s step) []*replacement {
	if s.from.has(isUnreadable) || s.to.has(func(t *term) bool { return t.head == opaqueHead }) {
		return nil
	}
	r := replacement{
		pattern: pattern{pair: d.pair, holes: d.holesOf([]*term{s.from}, []*term{s.to})}, from: s.from, to: s.to, reach: anywhere,
	}
	if slices.ContainsFunc(d.variablesOf(s.to), (*variable).isNew) {
		if r.join = d.joiningOf(&r.pattern, d.variablesOf(s.to)); r.join == nil {
			return nil
		}
	}
	taught := situationOf(d.wrong, s.from.written)
	if column, w := d.wrappingOf(s.from, s.to); w != nil {
		r.from, r.wraps, r.reach = column, w, w.reachFrom(taught)
	}
	column, literal := d.widened(s.from, s.to)
	switch {
	case column != nil:
		r.against, r.from, r.holes = column, literal, nil
	case s.from.has(isAggregate) != s.to.has(isAggregate) && !s.to.has(isUnreadable), s.from.has(isWindowed) && !s.to.has(isWindowed):
		return nil // It changes what a row of the result is, and holds only with the rest of the correction.
	case isLiteral(s.from) && isLiteral(s.to) && d.wrong.productAround(s.from.written) != nil:
		r.factor, r.holes = d.wrong.productAround(s.from.written), nil
	case isLiteral(s.from) && isLiteral(s.to):
		if r.against = d.wrong.opposite(s.from.written); r.against == nil || !r.against.has(isColumn) {
			return nil
		}
		r.holes = nil
	case !s.from.has(isColumn) && (s.from.isConstant() || !s.to.has(isColumn)):
		return nil
	case s.from.column != nil && r.wraps == nil && taught&(grouped|sorted) != 0:
		r.reach = taught
	case s.from.column != nil && r.wraps == nil && taught == summed && d.isOtherAmount(s):
		r.reach = summed | computed
	}
	narrow := r
	narrow.reach = taught
	if r.wraps == nil && !isLiteral(r.from) {
		r.carried = d.carriedOf(s.from, s.to)
		r.negates = r.carried == nil && s.from.negated() != nil && !s.from.isLink() && isConjunct(s.from.written)
	}
	return []*replacement{&r, &narrow}
}

// isOtherAmount reports whether a column gives way to something of another row, and of another name.
// The old column then keeps its own meaning, and is only the wrong thing to add up.
func (d *deriver) isOtherAmount(s step) bool {
	namesake := func(t *term) bool { return t.column != nil && strings.EqualFold(t.column.Name, s.from.column.Name) }
	return !slices.Contains(d.variablesOf(s.to), d.variableOf[s.from.row.base]) && !s.to.has(namesake)
}

// carriedOf returns a bound on a column if the correction only adds to it, or else nil.
func (d *deriver) carriedOf(from, to *term) *term {
	columns := from.all(isColumn)
	kept := to.has(func(t *term) bool { return d.key(t) == d.key(from) })
	if kept && isBound(from) && len(columns) == 1 && slices.Contains(from.args, columns[0]) {
		return from
	}
	return nil
}

// holesOf lists the literals that a changed test only carries along, so that the edit holds for any other.
// There are none if the correction compares with new values, or only changes how a number is compared.
func (d *deriver) holesOf(from, to []*term) []string {
	var holes []string
	carried := func(t *term) bool {
		return slices.ContainsFunc(from, func(x *term) bool { return x.has(func(y *term) bool { return d.key(y) == d.key(t) }) })
	}
	for _, test := range to {
		for _, t := range test.all(isLiteral) {
			if parent := t.written.Parent; !carried(t) && parent != nil && facts.IsPredicate(parent) {
				return nil
			}
		}
	}
	for _, test := range from {
		for _, t := range test.args {
			onlyOperator := len(to) == 1 && to[0].defined.Op != "IS" && to[0].defined.IsComparison() &&
				slices.ContainsFunc(to[0].args, isColumn) && slices.ContainsFunc(to[0].args, isLiteral)
			kept := slices.ContainsFunc(to, func(x *term) bool { return x.has(func(y *term) bool { return d.key(y) == d.key(t) }) })
			boundary := analysis.IsText(t.defined) && isBound(test)
			if facts.IsPredicate(test.defined) && t.head == literalHead && kept && (!onlyOperator || boundary) {
				holes = append(holes, d.key(t))
			}
		}
	}
	return holes
}

// isExact reports whether a replacement has places in the failing statement, all in parts that differ, and none in the corrected one.
func (d *deriver) isExact(r *replacement) bool {
	places := r.places(d.wrong)
	untouched := func(p place) bool {
		return !handsOn(p.written) && !slices.ContainsFunc(d.pair.gone, func(x part) bool {
			return x.term == p.term || x.has(func(t *term) bool { return t.defined == p.defined })
		})
	}
	return len(places) > 0 && !slices.ContainsFunc(places, untouched) && r.apply(d.right) == nil
}
