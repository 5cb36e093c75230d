package mistake

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

// borrow offers the other query's side of a mismatch in the place of this one's.
func (p *pass) borrow(m shape.Mismatch) {
	for _, text := range edit.Borrow(p.other, m.Theirs, m.Mine.Core.From) {
		if m.Mine.Parent != nil && (!shape.IsBinary(m.Mine.Parent, "AND") || shape.IsBinary(m.Theirs, "OR")) {
			text = edit.Operand(m.Theirs, text)
		}
		p.replace(m.Mine, text).borrowed(m.Mine, m.Theirs)
	}
}

// borrowed words a rewrite that puts the other query's expression in the place of this one's. It quotes
// the whole conditions, as a constant or a column alone says little.
func (r *Rewrite) borrowed(mine, theirs *syntax.Expr) {
	if !shape.IsCondition(mine) && mine.Parent != nil && theirs.Parent != nil && shape.IsCondition(mine.Parent) && shape.IsCondition(theirs.Parent) {
		mine, theirs = mine.Parent, theirs.Parent
	}
	switch c := mine.Core; {
	case shape.IsCondition(mine) && shape.IsCondition(theirs):
		r.ifYes(whenInstead, theirs, mine)
	case mine.Parent == nil && mine.Clause == syntax.InResult && c.Select.Role == syntax.RoleRoot && c.Write == nil:
		r.ifYes("Should the answer show %s rather than %s?", theirs, mine)
	default:
		r.ifYes(ratherThan, theirs, mine)
	}
}

// borrowFilter offers, in the place of a condition, each filter that only the other query has and that passes a test.
// Each rewrite is right if the question is answered by yes.
func (p *pass) borrowFilter(mine *syntax.Expr, test func(*syntax.Expr) bool, question string, args ...any) {
	for _, part := range shape.With(p.gap.Missing, shape.Filter) {
		if !test(part.Expr) {
			continue
		}
		for _, text := range edit.Borrow(p.other, part.Expr, mine.Core.From) {
			p.replace(mine, edit.Conjunct(part.Expr, text)).ifYes(question, args...)
		}
	}
}

// borrowList spells expressions of the other query as a list in a core, if they all have a place there.
func (p *pass) borrowList(list []*syntax.Expr, c *syntax.Core) (string, bool) {
	return borrowEach(p, list, c, func(e *syntax.Expr) (*syntax.Expr, string) { return e, "" })
}

// borrowTerms is borrowList for sort terms.
func (p *pass) borrowTerms(terms []*syntax.Term, c *syntax.Core) (string, bool) {
	return borrowEach(p, terms, c, func(t *syntax.Term) (*syntax.Expr, string) { return t.Expr, p.other.SQL[t.Expr.Outer.End:t.End] })
}

func borrowEach[T any](p *pass, list []T, c *syntax.Core, split func(T) (e *syntax.Expr, suffix string)) (string, bool) {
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
