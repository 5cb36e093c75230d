package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// selection changes which rows a statement takes: conditions and joined tables come and go.
type selection struct {
	pattern
	// needs are conditions that must be there and stay, drops are those that go, and adds those that come.
	needs, drops, adds []*term
	// company are the other conditions that the correction adds on the same rows. A draft that is an exception to one is to all.
	company []*term
	// join brings the tables that the new conditions need, or is nil.
	join *joining
	// leaves are the tables that go with the dropped conditions.
	leaves []*variable
	// shortcut is set if the new path only takes a column from a nearer table. It does the same where that column is no link.
	shortcut *replacement
}

func (e *selection) apply(s *Statement) *Statement {
	edited := repeat(s, len(s.tables), e.next)
	if e.shortcut == nil {
		return edited
	}
	return cmp.Or(e.shortcut.apply(cmp.Or(edited, s)), edited)
}

// next returns the edits at the first place that can take them, and at others that lie apart from those. It is nil if there is none.
func (e *selection) next(s *Statement) (edits []syntax.Edit) {
	var taken []syntax.Span
	for _, f := range e.places(s) {
		block := f.block().Span
		if slices.ContainsFunc(taken, func(other syntax.Span) bool { return block.Pos <= other.End && other.Pos <= block.End }) {
			continue
		}
		own := e.editsAt(s, f)
		reachesOut := slices.ContainsFunc(own, func(x syntax.Edit) bool { return !within(x.Span, block) })
		switch {
		case reachesOut && edits == nil:
			return own
		case own != nil && !reachesOut:
			edits, taken = append(edits, own...), append(taken, block)
		}
	}
	return edits
}

func (e *selection) brought() []*term {
	if e.join == nil {
		return e.adds
	}
	return slices.Concat(e.join.conditions, e.adds)
}

// places lists the matches that a draft does not seem to mean.
func (e *selection) places(s *Statement) []found {
	return slices.DeleteFunc(e.matches(s), func(f found) bool { return e.signsAt(s, f)&^e.overruled != 0 })
}

func (e *selection) isDeclined(s *Statement) bool { return len(e.places(s)) < len(e.matches(s)) }

func (e *selection) matches(s *Statement) []found {
	variables := slices.DeleteFunc(e.variablesOf(e.brought()...), (*variable).isNew)
	var ways []found
	if wanted := slices.Concat(e.drops, e.needs); len(wanted) > 0 {
		ways = slices.DeleteFunc(e.findConditions(s, wanted, binding{}), func(f found) bool {
			return slices.ContainsFunc(f.conditions[:len(e.drops)], func(c *term) bool { return c.follows })
		})
	} else {
		ways = e.anchors(s, variables)
	}
	var places []found
	for _, f := range ways {
		var ok bool
		f.binding, ok = e.bindRest(s, f.block(), variables, f.binding)
		if ok && !e.isMade(s, f) && (len(e.drops) > 0 || !e.isAboutGroups() || e.groupsAlike(s, f.block(), f.binding)) {
			places = append(places, f)
		}
	}
	return places
}

// anchors lists the uses of the tables that a new condition goes with.
func (e *selection) anchors(s *Statement, variables []*variable) []found {
	if len(variables) == 0 {
		variables = e.variablesOf(e.right.groupKeys(e.adds[0].written.Block)...)
	}
	var ways []found
	for _, v := range variables {
		for _, source := range s.tables {
			inserted := source.Block.Write != nil && source.Block.Write.Kind == syntax.InsertRows
			if !v.standsFor(source.Table) || inserted || !e.concerns(s, source) {
				continue
			}
			b, _ := binding{}.withRow(v, row{source, source})
			ways = append(ways, found{binding: b})
		}
	}
	return ways
}

// concerns is false for a use of the table that a guard has nothing to protect in, or that at most shows the column with a placeholder.
func (e *selection) concerns(s *Statement, source *syntax.Source) bool {
	if guarded := e.guarded(); guarded != nil {
		return isAtRisk(source, guarded)
	}
	column := e.placeholderColumn()
	onlyShows := func(e *syntax.Expr) bool {
		return isResult(e) && !e.Block.Distinct && e.Block.Select.Role == syntax.RoleRoot
	}
	return column == nil || len(slices.DeleteFunc(s.uses(row{source, source}, column.column), onlyShows)) > 0
}

// placeholderColumn returns the column whose placeholder is all that the edit leaves out, or nil.
func (e *selection) placeholderColumn() *term {
	if len(e.adds) != 1 || e.join != nil || !e.isPlaceholder(e.adds[0]) {
		return nil
	}
	return e.adds[0].all(isColumn)[0]
}

func (e *selection) isAboutGroups() bool {
	return slices.ContainsFunc(e.adds, func(t *term) bool { return t.has(isAggregate) })
}

// groupsAlike reports whether a block has the groups that the new condition was put on: the same keys, over the same tables.
func (e *selection) groupsAlike(s *Statement, block *syntax.Block, b binding) bool {
	taught := e.adds[0].written.Block
	return block.Grouped() && e.sameGrouping(s, block, taught, b) && seesTablesOf(block, taught)
}

// block returns where a match is: at its first condition, or else at its innermost row.
func (f found) block() *syntax.Block {
	if len(f.conditions) == 0 {
		return f.holder().Block
	}
	if c := f.conditions[0]; isMembership(c) {
		return c.written.Select.Blocks[0]
	}
	return f.conditions[0].written.Block
}

// holder returns the bound source that stands last, which is the one that can see the others.
func (b binding) holder() *syntax.Source {
	var last *syntax.Source
	for _, r := range b.rows {
		if r.via.Block != nil && (last == nil || encloses(last.Block, r.via.Block) || last.Block == r.via.Block && r.via.Pos > last.Pos) {
			last = r.via
		}
	}
	return last
}

// encloses reports whether a block is a subquery that can see another.
func encloses(outer, inner *syntax.Block) bool {
	for c := inner.Select.Outer; c != nil; c = c.Select.Outer {
		if c == outer {
			return true
		}
	}
	return false
}

// isMade reports whether the draft has everything that the edit brings.
func (e *selection) isMade(s *Statement, f found) bool {
	if len(e.brought()) == 0 || len(e.leaves) > 0 {
		return false
	}
	if len(e.findConditions(s, e.brought(), f.binding)) > 0 {
		return true
	}
	// A condition with a subquery cannot be matched, but it can be told by its tables.
	return slices.ContainsFunc(e.adds, func(t *term) bool { return t.has(isUnreadable) && e.signsOn(s, t, f.binding) != 0 })
}

func (e *selection) editsAt(s *Statement, f found) []syntax.Edit {
	dropped := f.conditions[:len(e.drops)]
	for _, c := range dropped {
		if isMembership(c) && (e.join == nil || len(e.leaves) > 0 || e.join.isFound(s, f.binding)) {
			return nil
		}
		if isImplied(c) {
			return expandUsing(s, c.written)
		}
	}
	joined := true
	if e.join != nil {
		f.binding, joined = e.join.find(s, f.binding)
	}
	switch {
	case len(e.leaves) > 0:
		return e.leave(s, f)
	case !joined:
		return e.joinOrTest(s, f, dropped)
	}
	if len(dropped) > 0 {
		return e.exchange(s, f, dropped, e.adds)
	}
	if missing := e.missing(s, f.binding); len(missing) > 0 {
		return e.require(s, f, missing)
	}
	return nil
}

// exchange puts conditions in the place of others.
func (e *selection) exchange(s *Statement, f found, dropped, added []*term) []syntax.Edit {
	dropped = slices.SortedFunc(slices.Values(dropped), func(a, b *term) int { return a.written.Pos - b.written.Pos })
	if len(added) == 0 {
		return []syntax.Edit{edit.Drop(dropped[0].written)}
	}
	out := e.formatterFor(s, dropped[0].written.Block, f.binding)
	edits := []syntax.Edit{dropped[0].written.Replace(out.conjunction(added))}
	for _, c := range dropped[1:] {
		edits = append(edits, edit.Drop(c.written))
	}
	return out.unlessFailed(edits...)
}

// require adds conditions beside those that the edit needs, or else to the rows that they are about.
func (e *selection) require(s *Statement, f found, added []*term) []syntax.Edit {
	about := binding{rows: map[*variable]row{}, filled: f.filled}
	for _, v := range e.variablesOf(added...) {
		about.rows[v] = f.rows[v]
	}
	if len(about.rows) == 1 {
		for v, r := range about.rows {
			about.rows[v] = row{r.base, r.base}
		}
	} else {
		about = f.binding
	}
	if e.isAboutGroups() {
		out := e.formatterFor(s, f.block(), f.binding)
		return out.unlessFailed(edit.Having(s.Query, f.block(), out.conjunction(added)))
	}
	if len(about.rows) > 1 && len(f.conditions) > 0 && !isImplied(f.conditions[0]) && !isMembership(f.conditions[0]) {
		out := e.formatterFor(s, f.block(), about)
		out.regroups = added[0].isLink()
		return out.unlessFailed(syntax.Insert(f.conditions[0].written.Outer.End, " AND "+out.conjunction(added)))
	}
	holder := about.holder()
	out := e.formatterFor(s, holder.Block, about)
	if len(about.rows) > 1 || holder.Block.Select.Outer != nil && len(f.conditions) > 0 {
		out.qualifies, out.regroups = true, added[0].isLink()
	}
	return out.unlessFailed(restrict(s, holder, out.conjunction(added))...)
}

// restrict makes the rows of a source meet a condition. An optional source loses only its own rows, and not those that it is joined to.
func restrict(s *Statement, source *syntax.Source, condition string) []syntax.Edit {
	switch {
	case !facts.IsOptional(source):
		return []syntax.Edit{edit.Where(s.Query, source.Block, condition)}
	case source.Join == syntax.LeftJoin && len(source.Implied) > 0:
		return expandUsing(s, source.Implied[0])
	case source.Join == syntax.LeftJoin:
		return []syntax.Edit{edit.On(s.Query, source, condition)}
	}
	own := syntax.Span{Pos: source.Pos, End: source.Indexed.End}
	return []syntax.Edit{own.Replace("(SELECT * FROM " + s.Text(own) + " WHERE " + condition + ") AS " + syntax.Name(source.Name))}
}

// expandUsing writes the USING or NATURAL join of an implied equality with ON, so that it can be edited.
func expandUsing(s *Statement, implied *syntax.Expr) []syntax.Edit {
	source, c := implied.Args[1].Source, implied.Block
	if source == nil {
		return nil
	}
	equalities := make([]string, len(source.Implied))
	for i, e := range source.Implied {
		equalities[i] = edit.Spelled(s.Query, e)
	}
	keywords := strings.Join(slices.DeleteFunc(strings.Fields(s.Text(source.JoinSpan)), isNatural), " ")
	edits := []syntax.Edit{
		source.JoinSpan.Replace(keywords),
		syntax.Span{Pos: source.Indexed.End, End: source.Whole.End}.Replace(" ON " + strings.Join(equalities, " AND ")),
	}
	for _, e := range analysis.Uses(s.Query, c.From...) {
		merged := func(x *syntax.Expr) bool { return schema.Fold(x.Args[0].Name) == schema.Fold(e.Name) }
		if e.Qualifier == "" && slices.ContainsFunc(source.Implied, merged) {
			edits = append(edits, e.Replace(edit.Ref(e.Source, e.Name)))
		}
	}
	if slices.ContainsFunc(c.Results, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star && r.Expr.Qualifier == "" }) {
		// A star would now show the merged columns twice.
		results, _ := edit.Wrapped(s.Query, c)
		edits = slices.Insert(edits, 0, edit.Results(c).Replace(results))
	}
	return edits
}

func isNatural(word string) bool { return strings.EqualFold(word, "natural") }

func (e *selection) describe() Description {
	d := Description{From: e.plain(e.drops...), To: e.plain(e.brought()...)}
	variables := slices.DeleteFunc(e.variablesOf(slices.Concat(e.needs, e.brought())...), (*variable).isNew)
	wherever := fmt.Sprintf("Wherever %s is %s", tableNames(variables), e.use())
	switch {
	case len(e.leaves) > 0 && d.To == "":
		d.Mistake, d.Words = "extra_join", fmt.Sprintf("Do not join %s on %s where nothing else needs it.", tableNames(e.leaves), d.From)
	case d.To == "":
		d.Mistake, d.Words = "extra_filter", fmt.Sprintf("Do not require %s.", d.From)
	case d.From != "" && e.join != nil:
		d.Mistake, d.Words = "missing_join", fmt.Sprintf("Go through %s, on %s, in place of %s.", e.join.tableNames(), d.To, d.From)
	case d.From != "":
		d.Mistake, d.Words = "wrong_condition", fmt.Sprintf("Require %s in place of %s.", d.To, d.From)
	case e.join.excludesPartners():
		d.Mistake = "missing_filter"
		d.Words = fmt.Sprintf("%s, require that no row of %s has %s.", wherever, e.join.tableNames(), e.plain(e.join.conditions...))
	case e.join != nil:
		d.Mistake, d.Words = "missing_join", fmt.Sprintf("%s, join %s on %s.", wherever, e.join.tableNames(), d.To)
	case len(e.needs) > 0:
		d.Mistake, d.Words = "missing_filter", fmt.Sprintf("Where %s, also require %s.", e.plain(e.needs...), d.To)
	case e.placeholderColumn() != nil:
		d.Mistake, d.Words = "missing_filter", fmt.Sprintf("Wherever %s is used, require %s.", e.plain(e.placeholderColumn()), d.To)
	case e.isAboutGroups():
		d.Mistake, d.Words = "missing_filter", fmt.Sprintf("Keep only the groups with %s.", d.To)
	default:
		d.Mistake, d.Words = "missing_filter", fmt.Sprintf("%s, require %s.", wherever, d.To)
	}
	if len(e.adds) == 1 && e.adds[0].isLink() && d.From == "" {
		d.Mistake = "missing_join_key"
	}
	return d
}

// use says what a statement must do with the table for the edit to concern it.
func (e *selection) use() string {
	switch guarded := e.guarded(); {
	case guarded == nil:
		return "read"
	case guarded.Kind == syntax.DeleteRows:
		return "deleted from"
	}
	return "updated or deleted from"
}

func (e *selection) tables() []*schema.Table {
	return tablesOf(e.variablesOf(slices.Concat(e.needs, e.drops, e.brought())...))
}

func tablesOf(variables []*variable) []*schema.Table {
	tables := make([]*schema.Table, len(variables))
	for i, v := range variables {
		tables[i] = v.table()
	}
	return tables
}

func tableNames(variables []*variable) string {
	var names []string
	for _, t := range tablesOf(variables) {
		names = append(names, syntax.Name(t.Name))
	}
	return strings.Join(names, " with ")
}
