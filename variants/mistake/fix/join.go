package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// joining is the tables that a correction brings, and the links by which it joins them.
type joining struct {
	*pattern
	variables  []*variable
	conditions []*term
	// unmatched is set if the correction keeps only the rows that find no partner.
	unmatched bool
}

// excludesPartners may be called on nil.
func (j *joining) excludesPartners() bool { return j != nil && j.unmatched }

// find binds the new tables to those that a draft has joined in the same way, and reports whether it has.
func (j *joining) find(s *Statement, b binding) (binding, bool) {
	if ways := j.findConditions(s, j.conditions, b); len(ways) > 0 {
		return ways[0].binding, true
	}
	return b, false
}

func (j *joining) isFound(s *Statement, b binding) bool {
	_, found := j.find(s, b)
	return found
}

// lookUp replaces a place in a write, which takes no join, with a subquery on the new tables.
// If a row may have several partners there, the whole condition is asked of each.
func (r *replacement) lookUp(s *Statement, p place) []syntax.Edit {
	named, texts := r.join.named(s, p.binding)
	out := r.formatterFor(s, p.written.Block, named)
	out.qualifies = true
	rows := " FROM " + strings.Join(texts, ", ") + " WHERE " + out.conjunction(r.join.conditions)
	if !r.join.repeatsRows() {
		return out.unlessFailed(p.written.Replace("(SELECT " + out.format(r.to) + rows + ")"))
	}
	test := topOf(p.written)
	if !isConjunct(test) || len(analysis.Columns(test)) != len(analysis.Columns(p.written)) {
		return nil
	}
	edited := s.Edited(test.Span, p.written.Replace(placed(out.format(r.to), r.to.defined, p.written)))
	return out.unlessFailed(test.Replace("EXISTS (SELECT 1" + rows + " AND " + edit.Conjunct(test, edited) + ")"))
}

// named binds the new tables to sources that are yet to be written, and returns the text of each.
func (j *joining) named(s *Statement, b binding) (binding, []string) {
	rows := maps.Clone(b.rows)
	texts, taken := make([]string, len(j.variables)), map[string]bool{}
	for i, v := range j.variables {
		table := v.table().Name
		source := &syntax.Source{Name: edit.Fresh(s.Query, table), Table: v.table()}
		for taken[source.Name] {
			source.Name += "_"
		}
		taken[source.Name], rows[v], texts[i] = true, row{source, source}, syntax.Name(table)
		if source.Name != table {
			texts[i] += " AS " + syntax.Name(source.Name)
		}
	}
	return binding{rows, b.filled}, texts
}

// add joins the new tables in the block of the bound rows, in the place of some conditions. It returns nil if that cannot be done.
func (j *joining) add(s *Statement, b binding, dropped []*term) []syntax.Edit {
	holder := b.holder()
	if holder == nil {
		return nil
	}
	if qualified := edit.Qualify(s.Query, holder.Block); qualified != nil && !slices.ContainsFunc(holder.Block.From, isUnnamed) {
		return qualified // The new tables may have columns of the same names.
	}
	rows := edit.RowsOf(s.Query, holder.Block)
	if rows == nil || len(rows.Drop(isAmong(dropped))) < len(dropped) {
		return nil
	}
	j, b = j.lacking(s, b)
	return j.insert(s, rows, b, holder, slices.ContainsFunc(dropped, (*term).isLink))
}

// lacking binds each new table that a draft has already joined to a bound row by one of the links, and returns the rest of the join.
func (j *joining) lacking(s *Statement, b binding) (*joining, binding) {
	rest, block := *j, b.holder().Block
	for _, link := range j.conditions {
		for _, f := range j.findConditions(s, []*term{link}, b) {
			if link.isLink() && len(f.rows) == len(b.rows)+1 && f.holder().Block == block && f.block() == block {
				b = f.binding
			}
		}
	}
	rest.variables = slices.DeleteFunc(slices.Clone(j.variables), b.has)
	rest.conditions = slices.DeleteFunc(slices.Clone(j.conditions), func(c *term) bool {
		return b.hasAll(j.variablesOf(c)) && j.holds(s, c, b)
	})
	return &rest, b
}

// insert puts the new tables after the holder or, if they lie between two, before it.
func (j *joining) insert(s *Statement, rows *edit.Rows, b binding, holder *syntax.Source, between bool) []syntax.Edit {
	at := slices.IndexFunc(rows.Items, func(item edit.Item) bool { return item.Source == holder })
	switch {
	case at < 0:
		at = len(rows.Items)
	case !between || at == 0:
		at++
	}
	named, texts := j.named(s, b)
	items := make([]edit.Item, len(texts))
	for i, v := range j.variables {
		items[i] = edit.Item{Source: named.rows[v].base, Text: texts[i], Left: facts.IsOptional(holder) || facts.IsOptional(v.right)}
	}
	rows.Items = slices.Insert(rows.Items, at, items...)
	out := j.formatterFor(s, holder.Block, named)
	for _, c := range j.conditions {
		// A condition goes with the last of its tables.
		last := 0
		for _, v := range j.variablesOf(c) {
			last = max(last, slices.IndexFunc(rows.Items, func(item edit.Item) bool { return item.Source == named.rows[v].via }))
		}
		out.qualifies = true
		if c.written.Clause == syntax.InWhere && !c.isLink() && j.isOuter(c) && !facts.IsOptional(holder) {
			rows.And(edit.Conjunct(c.defined, out.format(c)))
			continue
		}
		rows.Items[last].On = append(rows.Items[last].On, edit.Condition{Text: edit.Conjunct(c.defined, out.format(c))})
	}
	return out.unlessFailed(rows.Edits()...)
}

// isOuter reports whether a condition is on a table that the correction joins as an optional one.
func (j *joining) isOuter(c *term) bool {
	return slices.ContainsFunc(j.variablesOf(c), func(v *variable) bool { return v.isNew() && facts.IsOptional(v.right) })
}

func isUnnamed(s *syntax.Source) bool { return s.Name == "" }

func isAmong(terms []*term) func(*syntax.Expr) bool {
	return func(e *syntax.Expr) bool {
		return slices.ContainsFunc(terms, func(t *term) bool { return t.written == e })
	}
}

// repeatsRows reports whether a row may have several partners in one of the new tables, which come in the order of their distance.
func (j *joining) repeatsRows() bool {
	for i, v := range j.variables {
		var linked []*schema.Column
		for _, c := range j.conditions {
			further := slices.ContainsFunc(j.variablesOf(c), func(o *variable) bool { return slices.Contains(j.variables[i+1:], o) })
			for _, side := range c.args {
				if j.variableOf[side.row.base] == v && !further {
					linked = append(linked, side.column)
				}
			}
		}
		if !v.table().IsKey(linked...) {
			return true
		}
	}
	return false
}

func (j *joining) tableNames() string { return tableNames(j.variables) }

// joinOrTest brings the new tables of a selection. Where they only filter a write or an optional table, it tests them with EXISTS.
func (e *selection) joinOrTest(s *Statement, f found, dropped []*term) []syntax.Edit {
	if len(dropped) == 1 && isMembership(dropped[0]) {
		return e.reroute(s, f, dropped[0])
	}
	holder := f.holder()
	whole := &joining{pattern: &e.pattern, variables: e.join.variables, conditions: e.brought()}
	exists := "EXISTS"
	if e.join.unmatched {
		whole, exists = e.join, "NOT EXISTS"
	} else if holder.Block.Write == nil && (len(dropped) > 0 || !facts.IsOptional(holder)) {
		return whole.add(s, f.binding, dropped)
	}
	named, texts := whole.named(s, f.binding)
	out := e.formatterFor(s, holder.Block, named)
	out.qualifies = true
	test := exists + " (SELECT 1 FROM " + strings.Join(texts, ", ") + " WHERE " + out.conjunction(whole.conditions) + ")"
	if len(dropped) == 0 {
		return out.unlessFailed(restrict(s, holder, test)...)
	}
	if len(dropped) > 1 {
		return nil
	}
	return out.unlessFailed(dropped[0].written.Replace(test))
}

// reroute joins the new tables inside x IN (SELECT y ...), and lets the link to the outer row stand for x = y.
func (e *selection) reroute(s *Statement, f found, membership *term) []syntax.Edit {
	x, y, inner := membership.args[0], membership.args[1], f.block()
	if qualified := edit.Qualify(s.Query, inner); qualified != nil {
		return qualified
	}
	isOuter := func(t *term) bool { return t.column != nil && f.rows[e.variableOf[t.row.base]].base == x.row.base }
	inside := &joining{pattern: &e.pattern, variables: e.join.variables}
	inside.conditions = slices.DeleteFunc(slices.Clone(e.brought()), func(t *term) bool { return t.has(isOuter) })
	at := slices.IndexFunc(e.brought(), func(t *term) bool { return t.isLink() && t.has(isOuter) })
	rows := edit.RowsOf(s.Query, inner)
	if at < 0 || rows == nil || len(inside.conditions) != len(e.brought())-1 {
		return nil
	}
	near, far := e.brought()[at].args[0], e.brought()[at].args[1]
	if isOuter(far) {
		near, far = far, near
	}
	named, _ := inside.named(s, f.binding)
	out := e.formatterFor(s, inner, named)
	joined := inside.insert(s, rows, f.binding, y.row.via, false)
	if joined == nil {
		return nil
	}
	return out.unlessFailed(append(joined, x.written.Replace(out.qualified(near)), y.written.Replace(out.qualified(far)))...)
}

// leave takes tables out of a draft that uses nothing of them but their links, and adds what the correction has in their place.
func (e *selection) leave(s *Statement, f found) []syntax.Edit {
	block, dropped := f.block(), f.conditions[:len(e.drops)]
	var sources []*syntax.Source
	remaining := binding{rows: maps.Clone(f.rows), filled: f.filled}
	for _, v := range e.leaves {
		if f.rows[v].base.Block != block {
			return nil
		}
		sources = append(sources, f.rows[v].base)
		delete(remaining.rows, v)
	}
	moved, ok := movedUses(s, sources, dropped)
	if !ok || analysis.HasStar(block) {
		return e.bypass(s, f)
	}
	if qualified := edit.Qualify(s.Query, block); qualified != nil && e.join != nil && !slices.ContainsFunc(block.From, isUnnamed) {
		return qualified
	}
	rows := edit.RowsOf(s.Query, block, moved...)
	if rows == nil || len(rows.Drop(isAmong(dropped))) < len(dropped) || rows.Remove(sources...) == nil {
		return nil
	}
	holder := remaining.holder()
	if len(e.brought()) == 0 {
		return rows.Edits()
	}
	if holder == nil {
		return nil
	}
	added := &joining{pattern: &e.pattern, conditions: e.brought()}
	if e.join != nil {
		added.variables = e.join.variables
	}
	added, remaining = added.lacking(s, remaining)
	return added.insert(s, rows, remaining, holder, true)
}

// bypass keeps the tables of an old path, for a draft that has another use for them. They stay
// joined by their keys, and the links that lead on from them give way to the new path.
func (e *selection) bypass(s *Statement, f found) []syntax.Edit {
	looksUp := func(c *term) bool {
		return !c.isLink() || slices.ContainsFunc(c.args, func(side *term) bool {
			leaves := slices.ContainsFunc(e.leaves, func(v *variable) bool { return f.rows[v].is(side.row) })
			return leaves && side.column.Table.IsKey(side.column)
		})
	}
	onward := slices.DeleteFunc(slices.Clone(f.conditions[:len(e.drops)]), looksUp)
	switch {
	case len(onward) != 1 || len(e.drops) == 1 || len(e.brought()) == 0:
		return nil
	case e.join == nil || e.join.isFound(s, f.binding):
		return e.exchange(s, f, onward, e.adds)
	}
	return e.joinOrTest(s, f, onward)
}

// movedUses names, for each use of a source that goes, the column that a dropped link made equal to it. It fails if there is none.
func movedUses(s *Statement, sources []*syntax.Source, dropped []*term) (edits []syntax.Edit, ok bool) {
	for _, e := range analysis.Uses(s.Query, sources...) {
		if slices.ContainsFunc(dropped, func(c *term) bool { return within(e.Span, c.written.Span) }) {
			continue
		}
		var equal *syntax.Expr
		for _, c := range dropped {
			for side := 0; side < 2 && c.isLink(); side++ {
				if other := c.args[1-side].written; c.args[side].written.Same(e) && !slices.Contains(sources, other.Source) {
					equal = other
				}
			}
		}
		if equal == nil || equal.Source == nil {
			return nil, false
		}
		edits = append(edits, e.Replace(edit.Ref(equal.Source, equal.Name)))
	}
	return edits, true
}
