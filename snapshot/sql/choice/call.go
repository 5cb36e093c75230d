package choice

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// orderCall sorts the input of a concatenation, or breaks the ties of a window.
func (p *plan) orderCall(e *syntax.Expr, how Resolution) []syntax.Edit {
	if e.Window != nil {
		return p.orderWindow(e, how)
	}
	together := p.inOneOrder(e)
	t := tie{site: -together[0].Close, peers: peerKeys(p.query, append(sortKeys(e.OrderBy), e.Block.GroupBy...))}
	for _, call := range together {
		for _, arg := range call.Args {
			if arg.Kind != syntax.Literal || len(t.keys) == 0 {
				t.keys = append(t.keys, "("+p.query.Text(arg.Span)+")")
			}
		}
	}
	terms := how.Inner.terms(t)
	if len(together) > 1 && how.Inner.draws() {
		terms = sharedTerm(t.site, slices.Index(together, e), terms)
	}
	lead := " ORDER BY "
	if len(e.OrderBy) > 0 {
		lead = ", "
	}
	return []syntax.Edit{syntax.Insert(e.Close, lead+how.borrowed.ofInput(e.Block)+terms)}
}

// inOneOrder returns the concatenations that meet their rows in the same order as this one, which is among them.
// Programs rely on that, and split the lists of ids and of names side by side.
func (p *plan) inOneOrder(e *syntax.Expr) []*syntax.Expr {
	const most = 16
	together := p.unsorted[e.Block]
	place := slices.Index(together, e)
	if place < 0 {
		return []*syntax.Expr{e}
	}
	start := place - place%most
	return together[start:min(start+most, len(together))]
}

// takesEveryRow reports whether a concatenation takes each row of its group as it comes.
func takesEveryRow(e *syntax.Expr) bool {
	return e.Window == nil && e.Filter == nil && !e.Distinct && len(e.OrderBy) == 0
}

// orderWindow writes a window out in full, because other calls may share a named one.
func (p *plan) orderWindow(e *syntax.Expr, how Resolution) []syntax.Edit {
	if !countsPeersApart(e) {
		return nil // One more sort term would change which rows are peers.
	}
	q := p.query
	partition, sorted := windowKeys(e.Window)
	var over strings.Builder
	if e.Filter != nil {
		over.WriteString(" FILTER (WHERE " + q.Text(e.Filter.Outer) + ")")
	}
	over.WriteString(" OVER (")
	for i, part := range partition {
		if i == 0 {
			over.WriteString("PARTITION BY ")
		} else {
			over.WriteString(", ")
		}
		over.WriteString(q.Text(part.Outer))
	}
	over.WriteString(" ORDER BY ")
	for _, term := range sorted {
		over.WriteString(q.Text(term.Span) + ", ")
	}
	if !e.Block.Grouped() {
		over.WriteString(how.borrowed.ofInput(e.Block))
	}
	t := tie{site: -p.firstAlike(e).Close, keys: p.rowKeys(e.Block), peers: peerKeys(q, append(sortKeys(sorted), partition...))}
	over.WriteString(how.Inner.terms(t))
	if e.Window.Frame == "ROWS" {
		over.WriteString(" " + q.Text(e.Window.FrameSpan))
	}
	return []syntax.Edit{syntax.Span{Pos: e.Close + 1, End: e.End}.Replace(over.String() + ")")}
}

// firstAlike returns the first call of a block with the same function and window. Such calls meet
// their ties in one order, and SQLite computes them together as long as their windows read the same.
func (p *plan) firstAlike(e *syntax.Expr) *syntax.Expr {
	frame := p.query.Text(e.Window.FrameSpan)
	for _, other := range p.windows[e.Block] {
		if other.Name == e.Name && p.query.Text(other.Window.FrameSpan) == frame && sameKeys(e.Window, other.Window) {
			return other
		}
	}
	return e
}

func sameKeys(a, b *syntax.Window) bool {
	partitionA, sortedA := windowKeys(a)
	partitionB, sortedB := windowKeys(b)
	return slices.EqualFunc(partitionA, partitionB, (*syntax.Expr).Same) && slices.EqualFunc(sortedA, sortedB, func(x, y *syntax.Term) bool {
		return x.Desc == y.Desc && x.Nulls == y.Nulls && x.Expr.Same(y.Expr)
	})
}

// rowKeys returns expressions that tell apart the rows that a block's windows see.
func (p *plan) rowKeys(c *syntax.Block) []string {
	var keys []string
	if c.Grouped() {
		for _, key := range c.GroupBy {
			if key = key.Unaliased(); key.Kind == syntax.Column && key.Source != nil {
				keys = append(keys, reference(key))
			} else {
				keys = append(keys, "("+p.query.Text(key.Span)+")")
			}
		}
		return keys
	}
	seen := syntax.NewExprSet()
	for _, e := range p.columns() {
		if e.Source.Block == c && seen.Add(e) {
			keys = append(keys, reference(e))
		}
	}
	return keys
}
