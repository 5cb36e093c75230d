package coverage

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxEdits is how many places may differ before a statement counts as written anew.
// Its blocks then differ too, and their own goals ask for as much.
const maxEdits = 6

// maxItems is how many differing items of one IN list get a goal.
const maxItems = 3

// Edits returns a goal for each of the few expressions of a statement that another lacks: that it shows in the outcome.
// A state can reach every condition of a statement and still hide an edit, as one in a column of a subquery that
// no row is joined to. The goal's Mutant has something else in that place, so a state reaches it if the two part there.
//
// Sorts says whether to look at sort keys too, and ordered whether the order of the result counts.
func Edits(q, other *syntax.Query, sorts, ordered bool) []*Goal {
	if q == nil || other == nil {
		return nil
	}
	d := differ{forms: map[string]int{}, ids: map[*syntax.Expr]int{}, surplus: map[int]int{}}
	d.count(q, 1)
	d.count(other, -1)
	live := liveSelects(q)
	var places []*syntax.Expr
	for _, e := range q.Exprs {
		if e.Parent == nil && d.surplus[d.id(e)] > 0 && live[e.Block.Select] && isEvaluated(e) && !arrangesRows(q, e) {
			places = append(places, d.placesIn(e)...)
		}
		if len(places) > maxEdits {
			return nil
		}
	}
	var goals []*Goal
	for i, e := range places {
		if slices.Index(places, e) == i {
			goals = append(goals, &Goal{Need: Shows, Span: e.Span, Block: e.Block, Expr: e, Mutant: q.Apply(mutate(q, e))})
		}
	}
	for _, s := range q.Selects {
		if sorts && live[s] && (s.Limit != nil && s.Role != syntax.RoleExists || ordered && s.Role == syntax.RoleRoot) {
			goals = append(goals, d.sortGoal(q, s)...)
		}
		// No probe can count the rows of a recursion, so its LIMIT has no goal of its own.
		if live[s] && s.Recursive && s.Limit != nil && d.surplus[d.id(s.Limit.Count)] > 0 {
			goals = append(goals, &Goal{Need: Shows, Span: s.Limit.Span, Block: s.Blocks[0], Mutant: q.Apply(s.Limit.Replace(" "))})
		}
	}
	for _, w := range q.Writes {
		goals = append(goals, conflictGoals(q, w, other)...)
	}
	for _, g := range goals {
		g.Signature = fmt.Sprint(Shows, " ", signature(q, g.Span))
	}
	return goals
}

// arrangesRows reports whether an expression is a key by which rows are sorted or grouped, in a window too.
func arrangesRows(q *syntax.Query, e *syntax.Expr) bool {
	return e.Clause == syntax.InOrderBy || e.Clause == syntax.InGroupBy || slices.ContainsFunc(q.Exprs, func(call *syntax.Expr) bool {
		return call.Window != nil && call.Window.Inside.Pos <= e.Pos && e.End <= call.Window.Inside.End
	})
}

// differ finds the expressions that one statement has more often than another, aliases of tables aside.
type differ struct {
	// forms numbers each way to write an expression or a sort, and ids holds the number of each expression.
	forms map[string]int
	ids   map[*syntax.Expr]int
	// surplus says how many more of each the first statement has.
	surplus map[int]int
}

func (d differ) count(q *syntax.Query, sign int) {
	for _, e := range q.Exprs {
		d.surplus[d.id(e)] += sign
	}
	for _, s := range q.Selects {
		for _, id := range d.sortIDs(s.OrderBy) {
			d.surplus[id] += sign
		}
	}
}

func (d differ) number(form string) int {
	if d.forms[form] == 0 {
		d.forms[form] = len(d.forms) + 1
	}
	return d.forms[form]
}

// id leaves out what a subquery holds, whose expressions are looked at for themselves.
func (d differ) id(e *syntax.Expr) int {
	if e == nil {
		return 0
	}
	if d.ids[e] == 0 {
		parts := []int{d.id(e.Filter)}
		for _, x := range e.Args {
			parts = append(parts, d.id(x))
		}
		d.ids[e] = d.number(fmt.Sprint(e.Kind, " ", e.Op, " ", e.Not, e.Distinct, " ", schema.Fold(e.Name), " ", e.Value.SQL(), parts))
	}
	return d.ids[e]
}

// sortIDs numbers each sort key together with those before it.
func (d differ) sortIDs(terms []*syntax.Term) []int {
	ids, before := make([]int, len(terms)), 0
	for i, term := range terms {
		ids[i] = d.number(fmt.Sprint("sort ", before, d.id(term.Expr.Unaliased()), term.Desc, " ", term.Nulls))
		before = ids[i]
	}
	return ids
}

// placesIn returns the smallest parts of an expression that the other statement lacks.
// A part of a test stands for the whole test, which has goals of its own for each outcome. It has none for an item of its list.
func (d differ) placesIn(e *syntax.Expr) []*syntax.Expr {
	if e == nil || d.surplus[d.id(e)] <= 0 || e.Pos == e.End || e.Kind == syntax.Star {
		return nil
	}
	if e.Kind == syntax.Literal && e.Value.IsNull() {
		return nil // What the other statement has in its place counts.
	}
	var places []*syntax.Expr
	switch {
	case e.Kind == syntax.In && e.Select == nil:
		places = slices.DeleteFunc(slices.Clone(e.Args[1:]), func(item *syntax.Expr) bool {
			return d.surplus[d.id(item)] <= 0 || item.Kind != syntax.Literal || item.Value.IsNull()
		})
		places = places[:min(len(places), maxItems)]
	case !facts.IsPredicate(e):
		for _, part := range append(slices.Clip(e.Args), e.Filter) {
			places = append(places, d.placesIn(part)...)
		}
	}
	if len(places) == 0 {
		return []*syntax.Expr{e}
	}
	return places
}

// mutate returns an edit that gives an expression another value wherever it has one: it negates a condition,
// drops an item of a list, and any other value NULL.
func mutate(q *syntax.Query, e *syntax.Expr) syntax.Edit {
	text := " nullif((" + q.Text(e.Span) + "), (" + q.Text(e.Span) + ")) " // An aggregate must stay one.
	switch {
	case facts.IsCondition(e) || facts.IsLogic(e):
		text = " ((" + q.Text(e.Span) + ") IS NOT TRUE) "
	case e.Parent != nil && e.Parent.Kind == syntax.In:
		return dropItem(e)
	}
	isNamedByItself := func(r *syntax.Result) bool { return r.Expr == e && r.Alias == "" && e.Kind == syntax.Column }
	if e.Block.Write == nil && slices.ContainsFunc(e.Block.Results, isNamedByItself) {
		return e.Outer.Replace(text + "AS " + schema.Quote(e.Name) + " ")
	}
	return e.Replace(text)
}

// dropItem returns an edit that takes an item, with one comma, out of its IN list.
func dropItem(item *syntax.Expr) syntax.Edit {
	list := item.Parent.Args[1:]
	span := item.Outer
	if i := slices.Index(list, item); i > 0 {
		span.Pos = list[i-1].Outer.End
	} else if len(list) > 1 {
		span.End = list[1].Outer.Pos
	}
	return span.Replace(" ")
}

// conflictGoals asks that a write meets a conflict, if the other statement settles that in another way.
func conflictGoals(q *syntax.Query, w *syntax.Write, other *syntax.Query) (goals []*Goal) {
	settlesAlike := func(theirs *syntax.Write) bool {
		return theirs.Target.Table == w.Target.Table && conflictRules(other, theirs) == conflictRules(q, w)
	}
	if slices.ContainsFunc(other.Writes, settlesAlike) {
		return nil
	}
	add := func(place syntax.Span, plain string) {
		goals = append(goals, &Goal{Need: Shows, Span: place, Block: w.Select.Blocks[0], Mutant: q.Apply(place.Replace(plain))})
	}
	verb := " UPDATE"
	if w.Kind == syntax.InsertRows {
		verb = " INSERT"
	}
	switch w.Conflict {
	case "IGNORE", "REPLACE":
		add(w.Verb, verb+" OR ABORT ")
	case "FAIL":
		add(w.Verb, verb+" OR IGNORE ") // For a single row, it rightly ends as ABORT does.
	}
	for _, u := range w.Upserts {
		if len(u.Set) == 0 { // DO UPDATE has a goal of its own.
			add(u.Span, " ")
		}
	}
	return goals
}

// conflictRules spells which conflicts a write settles, and how.
func conflictRules(q *syntax.Query, w *syntax.Write) string {
	var clauses []syntax.Span
	for _, u := range w.Upserts {
		clauses = append(clauses, u.Span)
	}
	return w.Conflict + " " + signature(q, clauses...)
}

// sortGoal returns a goal for the first sort key of a select that the other statement lacks, unless
// the keys before it leave no tie.
func (d differ) sortGoal(q *syntax.Query, s *syntax.Select) []*Goal {
	first := slices.IndexFunc(d.sortIDs(s.OrderBy), func(id int) bool { return d.surplus[id] > 0 })
	if first < 0 {
		return nil
	}
	var before []*syntax.Expr
	for _, term := range s.OrderBy[:first] {
		before = append(before, term.Expr)
	}
	c, term := s.Blocks[0], s.OrderBy[first]
	settled := facts.Lenient.Fix(c, before)
	if len(s.Blocks) == 1 && (settled.Identifies() || settled.Has(term.Expr)) {
		return nil
	}
	reversed := q.Text(term.Expr.Outer) + " DESC "
	if term.Desc {
		reversed = q.Text(term.Expr.Outer) + " "
	}
	return []*Goal{{Need: Shows, Span: term.Span, Block: c, Mutant: q.Apply(term.Replace(reversed))}}
}

// Aim returns the goal to build rows for, in order to reach this one. It may be nil.
func (g *Goal) Aim() *Goal {
	switch {
	case g.Need != Shows:
		return g
	case filtersRows(g.Block):
		return &Goal{Need: Row, Span: g.Block.Span, Block: g.Block}
	}
	return nil
}
