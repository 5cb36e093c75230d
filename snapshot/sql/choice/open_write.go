package choice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// openWrite is an UPDATE or a DELETE with a choice that no ORDER BY can steer. Its rewrite first
// lists the rows that the write would meet, and then writes them as [turns] decides.
type openWrite struct {
	*syntax.Write
	// identity tells the rows of the target apart.
	identity []string
	// matchKeys are the columns that an UPDATE takes from its FROM clause, if several rows of that may match.
	matchKeys []string
	// inOrder is set if the order of the rows may matter, and orderKeys are the columns that are assigned.
	inOrder   bool
	orderKeys []string
	// byRowID is set if it is cheap to write each row in a turn of its own, however many there are.
	byRowID bool
}

// findInWrites notes the open writes, and the selects whose order may matter to a script.
func (p *plan) findInWrites(options Options) {
	q := p.query
	for _, s := range q.Statements {
		if options.Ordered && len(q.Writes) > 0 && s.Blocks[0].Write == nil {
			p.openOrder(s, nil)
		}
	}
	// Written row by row, a statement would leave another count behind.
	counts := slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool { return e.Kind == syntax.Call && e.Name == "changes" })
	for _, w := range q.Writes {
		switch t := w.Target.Table; {
		case t == nil:
		case w.Kind == syntax.InsertRows:
			p.findInInsert(w, options.KeysInOrder)
		case !t.View:
			p.findInChange(w, !counts && p.orderMatters(w))
		}
	}
}

func (p *plan) findInInsert(w *syntax.Write, keysInOrder bool) {
	t := w.Target.Table
	if w.Input == nil {
		return
	}
	numbersInOrder := (keysInOrder || p.isSorted(w.Input)) && p.numberInOrder(w)
	resolves := slices.Contains([]string{"IGNORE", "REPLACE", "FAIL"}, w.Conflict) || len(w.Upserts) > 0
	if numbersInOrder || resolves || strings.Contains(schema.Fold(t.SQL), "conflict") || t.HasTriggers() || len(p.query.Statements) > 1 {
		p.openOrder(w.Input, nil)
	}
}

// findInChange looks at an UPDATE or a DELETE.
func (p *plan) findInChange(w *syntax.Write, inOrder bool) {
	o := openWrite{Write: w, identity: identityOf(w.Target), matchKeys: p.matchKeys(w), inOrder: inOrder}
	if !inOrder && len(o.matchKeys) == 0 {
		return
	}
	for _, a := range w.Set {
		o.orderKeys = append(o.orderKeys, schema.Quote(w.Target.Name)+"."+schema.Quote(a.Name))
	}
	readsRows := slices.ContainsFunc(p.assignedParts(w), func(e *syntax.Expr) bool { return e.Select != nil })
	o.byRowID = len(w.Block().From) == 1 && !w.Target.Table.WithoutRowID && !readsRows
	p.openWrites = append(p.openWrites, o)
}

func identityOf(s *syntax.Source) []string {
	names := []string{s.Table.RowIDName()}
	if names[0] == "" {
		names = schema.Names(s.Table.PrimaryKey)
	}
	for i, name := range names {
		names[i] = schema.Quote(s.Name) + "." + schema.Quote(name)
	}
	return names
}

// assignedParts lists every expression in the values of an UPDATE, subqueries included.
func (p *plan) assignedParts(w *syntax.Write) []*syntax.Expr {
	if len(w.Set) == 0 {
		return nil
	}
	set := syntax.Span{Pos: w.Set[0].Pos, End: w.Set[len(w.Set)-1].End}
	return slices.DeleteFunc(slices.Clone(p.query.Exprs), func(e *syntax.Expr) bool { return !within(e.Span, set) })
}

func (p *plan) matchKeys(w *syntax.Write) []string {
	c := w.Block()
	if len(c.From) == 1 {
		return nil
	}
	var keys []string
	fixed, seen := facts.Sound.Fix(c, nil, w.Target), syntax.NewExprSet()
	for _, e := range p.assignedParts(w) {
		if e.Kind == syntax.Column && e.Source != nil && e.Source.Block == c && !fixed.Has(e) && seen.Add(e) {
			keys = append(keys, reference(e))
		}
	}
	return keys
}

// orderMatters reports whether what a write does to one row can depend on what it has done to another.
func (p *plan) orderMatters(w *syntax.Write) bool {
	t := w.Target.Table
	selfKey := func(actions ...string) bool {
		return slices.ContainsFunc(t.Children, func(k *schema.ForeignKey) bool {
			action := k.OnDelete
			if w.Kind == syntax.UpdateRows {
				action = k.OnUpdate
			}
			return k.Child == t && slices.Contains(actions, action) && (w.Kind == syntax.DeleteRows || assigns(w, k.ParentColumns))
		})
	}
	// Such a key is checked at the end of a statement, so writing row by row would invent refusals.
	if facts.Sound.Fix(w.Block(), nil).Sources[w.Target] || selfKey("NO ACTION") {
		return false
	}
	rereads := func(e *syntax.Expr) bool {
		return e.Source != nil && e.Source.Table == t && e.Source.Block.Select.Correlated && assigns(w, []*schema.Column{e.Column})
	}
	return len(t.Guards()) > 0 || selfKey("RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT") ||
		slices.ContainsFunc(t.Keys, func(key []*schema.Column) bool { return assigns(w, key) }) ||
		slices.ContainsFunc(p.assignedParts(w), rereads)
}

// assigns reports whether an UPDATE may change one of the columns.
func assigns(w *syntax.Write, columns []*schema.Column) bool {
	return slices.ContainsFunc(w.Set, func(a *syntax.Assignment) bool {
		return slices.ContainsFunc(columns, func(c *schema.Column) bool { return c != nil && (c == a.Column || c.Generated) })
	})
}

// movedBy reports whether a resolution changes the write. An order of rows is only imitated, so it takes a strict one.
func (w openWrite) movedBy(how Resolution) bool {
	return how.Inner != Natural && (how.Strict || len(w.matchKeys) > 0)
}

// rewrite returns the script that stands for the write, with the edits applied in both of its statements.
func (w openWrite) rewrite(q *syntax.Query, site int, how Resolution, edits []syntax.Edit) string {
	c := w.Block()
	text := func(pos, end int) string { return q.Edited(syntax.Span{Pos: pos, End: end}, edits...) }
	from, condition, with := "main."+schema.Quote(w.Target.TableName)+" AS "+schema.Quote(w.Target.Name), "1", text(w.Pos, c.Pos)
	if len(c.From) > 2 {
		from += ", (" + text(c.From[1].JoinSpan.End, c.FromEnd) + ")"
	} else if len(c.From) > 1 {
		from += ", " + text(c.From[1].JoinSpan.End, c.FromEnd)
	}
	if c.Where != nil {
		condition = "(" + text(c.Where.Outer.Pos, c.Where.Outer.End) + ")"
	}
	row := slices.Concat(w.identity, w.matchKeys)
	met := slices.Concat(row, w.orderKeys)
	for i := 0; how.Inner == steered && i < len(w.Set); i++ {
		met = append(met, text(w.Set[i].Expr.Outer.Pos, w.Set[i].Expr.Outer.End))
	}
	listing := fmt.Sprintf("%s SELECT 1 WHERE (SELECT count(cf_meet(%d, %s)) FROM %s WHERE %s) < 0",
		with, site, strings.Join(met, ", "), from, condition)
	due := fmt.Sprintf("cf_due(%d, (SELECT cf_turn(%[1]d)), %s)", site, strings.Join(row, ", "))
	// Without FROM the rows are known, and an earlier turn may have changed what the condition reads.
	if len(c.From) > 1 {
		due = condition + " AND " + due
	} else if w.byRowID {
		due = fmt.Sprintf("%s = (SELECT cf_turn(%d))", w.identity[0], site)
	}
	return listing + "; " + text(w.Pos, c.FromEnd) + " WHERE " + due + " " + text(c.HavingEnd, w.End)
}
