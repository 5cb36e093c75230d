package mistake

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// borrow offers the other query's side of a mismatch in the place of this one's.
func (p *pass) borrow(m analysis.Mismatch) {
	for _, text := range edit.Borrow(p.other, m.Theirs, m.Mine.Block.From) {
		if m.Mine.Parent != nil && (!analysis.IsBinary(m.Mine.Parent, "AND") || analysis.IsBinary(m.Theirs, "OR")) {
			text = edit.Operand(m.Theirs, text)
		}
		p.replace(m.Mine, text).borrowed(m.Mine, m.Theirs)
	}
}

// borrowed words a rewrite that puts the other query's expression in the place of this one's. It quotes
// the whole values and conditions, as a constant or a column alone says little.
func (r *Rewrite) borrowed(mine, theirs *syntax.Expr) {
	for !facts.IsBoolean(mine) && standAlike(mine, theirs) {
		mine, theirs = mine.Parent, theirs.Parent
	}
	r.choice = insteadOf(mine, theirs)
}

// standAlike reports whether two operands belong to values of one kind, or both to comparisons.
func standAlike(a, b *syntax.Expr) bool {
	if a.Parent == nil || b.Parent == nil || facts.IsLogic(a.Parent) || a.Parent.Kind == syntax.Case {
		return false
	}
	return a.Parent.Kind == b.Parent.Kind || facts.IsPredicate(a.Parent) && facts.IsPredicate(b.Parent)
}

// insteadOf asks whether theirs should stand where mine does. A yes picks theirs.
func insteadOf(mine, theirs *syntax.Expr) *choice {
	c, other := mine.Block, option{mine, theirs}
	switch {
	case facts.IsBoolean(mine) && facts.IsBoolean(theirs):
		return &choice{lookFor, []any{aside{many{theirs}}, allOf{theirs}, option{allOf{mine}, allOf{theirs}}}, true}
	case mine.Parent != nil:
	case mine.Clause == syntax.InResult && (c.Write != nil || c.Select.Role == syntax.RoleInserted):
		return &choice{"Should it store %s, rather than %s?", []any{theirs, other}, true}
	case mine.Clause == syntax.InResult && c.Select.Role == syntax.RoleRoot:
		return &choice{"Should the answer show %s, rather than %s?", []any{theirs, other}, true}
	case mine.Clause == syntax.InOrderBy:
		return &choice{"Should the %s be ranked by %s, rather than by %s?", []any{aside{many{c}}, theirs, other}, true}
	case mine.Clause == syntax.InGroupBy:
		return &choice{"Should the %s be grouped by %s, rather than by %s?", []any{aside{many{ungrouped{c}}}, theirs, other}, true}
	}
	return &choice{"Should it go by %s, rather than by %s?", []any{theirs, other}, true}
}

// borrowFilter offers, in the place of a condition, each filter that only the other query has and that passes a test.
// Each rewrite is right if the question is answered by yes.
func (p *pass) borrowFilter(mine *syntax.Expr, test func(*syntax.Expr) bool, question string, args ...any) {
	for _, part := range analysis.With(p.gap.Missing, analysis.Filter) {
		if !test(part.Expr) {
			continue
		}
		for _, text := range edit.Borrow(p.other, part.Expr, mine.Block.From) {
			p.replace(mine, edit.Conjunct(part.Expr, text)).ifYes(question, args...)
		}
	}
}

// borrowList spells expressions of the other query as a list in a block, if they all have a place there.
func (p *pass) borrowList(list []*syntax.Expr, c *syntax.Block) (string, bool) {
	return borrowEach(p, list, c, func(e *syntax.Expr) (*syntax.Expr, string) { return e, "" })
}

// borrowTerms is borrowList for sort terms.
func (p *pass) borrowTerms(terms []*syntax.Term, c *syntax.Block) (string, bool) {
	return borrowEach(p, terms, c, func(t *syntax.Term) (*syntax.Expr, string) { return t.Expr, p.other.SQL[t.Expr.Outer.End:t.End] })
}

func borrowEach[T any](p *pass, list []T, c *syntax.Block, split func(T) (e *syntax.Expr, suffix string)) (string, bool) {
	texts := make([]string, len(list))
	for i, item := range list {
		e, suffix := split(item)
		spellings := edit.Borrow(p.other, e, c.From)
		if len(spellings) == 0 {
			return "", false
		}
		texts[i] = spellings[0] + suffix
	}
	return strings.Join(texts, ", "), true
}
