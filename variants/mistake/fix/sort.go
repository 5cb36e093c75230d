package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// ordering refines a sort: it puts keys before or after some that the failing statement has, or says where NULLs go.
type ordering struct {
	pattern
	// old are keys of the failing statement, and kept the same in the corrected one.
	old                 []*syntax.Term
	before, kept, after []*syntax.Term
}

// deriveOrdering returns nil unless the correction keeps every sort key, and adds columns or places NULLs.
func (d *deriver) deriveOrdering() *ordering {
	old, now := d.wrong.Root.OrderBy, d.right.Root.OrderBy
	same := func(a, b *syntax.Term) bool {
		return a.Desc == b.Desc && d.key(d.wrong.terms[a.Expr]) == d.key(d.right.terms[b.Expr])
	}
	for at := 0; len(old) > 0 && at+len(old) <= len(now); at++ {
		if !slices.EqualFunc(old, now[at:at+len(old)], same) {
			continue
		}
		e := &ordering{pattern: pattern{pair: d.pair}, old: old, before: now[:at], kept: now[at : at+len(old)], after: now[at+len(old):]}
		// Only ties on all the keys are broken. Otherwise the last keys have no part in the fix.
		for last := len(old) - 1; len(e.after) == 0 && last > 0 && old[last].Nulls == e.kept[last].Nulls; last-- {
			e.old, e.kept = old[:last], e.kept[:last]
		}
		changes := len(now) > len(old) || e.old[len(e.old)-1].Nulls != e.kept[len(e.old)-1].Nulls
		if changes && len(e.tables()) > 0 && !slices.ContainsFunc(e.added(), func(t *term) bool {
			return t.has(isUnreadable) || t.has(isAggregate)
		}) {
			return e
		}
	}
	return nil
}

func (e *ordering) added() []*term { return keysOf(e.right, slices.Concat(e.before, e.after)) }

func keysOf(s *Statement, terms []*syntax.Term) []*term {
	keys := make([]*term, len(terms))
	for i, t := range terms {
		keys[i] = s.terms[t.Expr]
	}
	return keys
}

func (e *ordering) apply(s *Statement) *Statement {
	var edits []syntax.Edit
	for _, sel := range s.Selects {
		if len(sel.Blocks) == 1 {
			edits = append(edits, e.editsAt(s, sel.Blocks[0], sel.OrderBy)...)
		}
	}
	for _, x := range s.Exprs {
		if x.Window != nil && x.Is(function.PeersApart) {
			edits = append(edits, e.editsAt(s, x.Block, x.Window.OrderBy)...)
		}
	}
	if edits == nil {
		return nil
	}
	return s.edited(edits)
}

// editsAt refines one list of sort keys, if it starts with the old ones. A draft that breaks ties itself has chosen.
func (e *ordering) editsAt(s *Statement, block *syntax.Block, keys []*syntax.Term) (edits []syntax.Edit) {
	if len(keys) < len(e.old) || len(e.after) > 0 && len(keys) > len(e.old) {
		return nil
	}
	keys = keys[:len(e.old)]
	b, _, ok := e.matchAmong(keysOf(e.wrong, e.old), keysOf(s, keys), binding{})
	if ok {
		b, ok = e.bindRest(s, block, e.variablesOf(e.added()...), b)
	}
	if !ok || !e.hasOneValue(s, block, b) {
		return nil
	}
	out := e.formatterFor(s, block, b)
	if len(e.before) > 0 {
		edits = append(edits, syntax.Insert(keys[0].Pos, out.order(e.right, e.before)+", "))
	}
	for i, key := range keys {
		if nulls := e.kept[i].Nulls; nulls != e.old[i].Nulls && nulls != "" && key.Nulls == "" {
			edits = append(edits, syntax.Insert(key.End, " NULLS "+nulls))
		}
	}
	if len(e.after) > 0 {
		edits = append(edits, syntax.Insert(keys[len(keys)-1].End, ", "+out.order(e.right, e.after)))
	}
	return out.unlessFailed(edits...)
}

// hasOneValue reports whether each new key has one value for a row of the result, where rows are merged.
func (e *ordering) hasOneValue(s *Statement, block *syntax.Block, b binding) bool {
	_, _, grouped := e.matchAmong(e.added(), s.groupKeys(block), b)
	return grouped || !block.Distinct && !block.Grouped()
}

// order formats sort keys of one of the pair's statements.
func (out *formatter) order(own *Statement, terms []*syntax.Term) string {
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = out.format(own.terms[t.Expr]) + own.SQL[t.Expr.Outer.End:t.End]
	}
	return strings.Join(texts, ", ")
}

func (e *ordering) describe() Description {
	out := &formatter{pattern: &e.pattern}
	d := Description{
		Mistake: "wrong_sort_key", From: out.order(e.wrong, e.old), To: out.order(e.right, slices.Concat(e.before, e.kept, e.after)),
	}
	if len(e.after) > 0 {
		d.Mistake = "limit_ties"
	}
	d.Words = fmt.Sprintf("Sort by %s in place of %s.", d.To, d.From)
	return d
}

func (e *ordering) tables() []*schema.Table {
	return tablesOf(e.variablesOf(keysOf(e.wrong, e.old)...))
}
