package mistake

import (
	"cmp"
	"iter"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// These bound the work of one entry on a machine-made query of any size.
const (
	maxPlaces   = 200
	maxRewrites = 32
	maxJoined   = 16
)

// pass is one walk of the catalogue over a query.
type pass struct {
	*syntax.Query
	// other is the query to borrow from, or nil.
	other *syntax.Query
	// gap is how the two differ. It is empty if other is nil.
	gap analysis.Gap

	entry   *entry
	offered map[string]bool
	// inBlock holds the edits of the entry's first rewrite in each block.
	inBlock map[*syntax.Block][]syntax.Edit
	found   []*Rewrite
}

func newPass(q, other *syntax.Query) *pass {
	p := &pass{Query: q, other: other, offered: map[string]bool{}, inBlock: map[*syntax.Block][]syntax.Edit{}}
	if other != nil {
		p.gap = analysis.Compare(q, other)
	}
	return p
}

func (p *pass) run(e *entry) {
	p.entry = e
	clear(p.offered)
	clear(p.inBlock)
	e.rewrite(p)
	// The branches of a set operation are often written alike, mistake and all.
	if p.other != nil && len(p.inBlock) > 1 {
		var edits []syntax.Edit
		for _, c := range p.Root.Blocks {
			edits = append(edits, p.inBlock[c]...)
		}
		p.offer(edits...)
	}
}

// offer adds the rewrite that the edits make.
func (p *pass) offer(edits ...syntax.Edit) *Rewrite {
	if len(p.offered) >= maxRewrites || p.entry.generic && slices.ContainsFunc(edits, p.inRecursion) {
		return &Rewrite{}
	}
	sql := p.Apply(edit.Spaced(p.Query, edit.KeepNames(p.Query, edits))...)
	if sql == p.SQL || p.offered[sql] {
		return &Rewrite{}
	}
	p.offered[sql] = true
	for _, c := range p.Root.Blocks {
		outside := func(e syntax.Edit) bool { return e.Pos < c.Pos || e.End > c.End }
		if p.inBlock[c] == nil && !slices.ContainsFunc(edits, outside) {
			p.inBlock[c] = edits
		}
	}
	e := p.entry
	p.found = append(p.found, &Rewrite{SQL: sql, Mistake: e.Name, Introduces: cmp.Or(e.opposite, e.Name), Generic: e.generic})
	return p.found[len(p.found)-1]
}

// rewrites returns what the entries have offered.
func (p *pass) rewrites() []Rewrite {
	var all []Rewrite
	for _, r := range p.found {
		// Wording costs time, and a diagnosis, which has another query, words only the rewrite that it names.
		if r.Reading != nil && p.other == nil {
			r.Reading.Question, _ = r.Choice()
		}
		all = append(all, *r)
	}
	return all
}

// inRecursion reports whether an edit touches the body of a recursion, which it could make endless.
func (p *pass) inRecursion(e syntax.Edit) bool {
	return slices.ContainsFunc(p.Selects, func(s *syntax.Select) bool { return s.Recursive && e.Pos >= s.Pos && e.End <= s.End })
}

// replace offers the query with text in the place of e.
func (p *pass) replace(e *syntax.Expr, text string) *Rewrite { return p.offer(e.Replace(text)) }

// text returns e as it is written, with the parentheses around it.
func (p *pass) text(e *syntax.Expr) string { return p.Text(e.Outer) }

func places[T any](all []T, test func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		count := 0
		for _, place := range all {
			if !test(place) {
				continue
			}
			if count++; count > maxPlaces || !yield(place) {
				return
			}
		}
	}
}

// exprs yields the expressions of the given kinds.
func (p *pass) exprs(kinds ...syntax.Kind) iter.Seq[*syntax.Expr] {
	return places(p.Exprs, func(e *syntax.Expr) bool { return slices.Contains(kinds, e.Kind) })
}

// binaries yields the uses of the given operators.
func (p *pass) binaries(ops ...string) iter.Seq[*syntax.Expr] {
	return places(p.Exprs, func(e *syntax.Expr) bool { return analysis.IsBinary(e, ops...) })
}

// calls yields the calls of the named functions.
func (p *pass) calls(names ...string) iter.Seq[*syntax.Expr] { return callsIn(p.Query, names...) }

// callsThat yields the calls of functions that have any of the traits.
func (p *pass) callsThat(traits function.Trait) iter.Seq[*syntax.Expr] {
	return places(p.Exprs, func(e *syntax.Expr) bool { return e.Is(traits) })
}

// callsIn is calls for any query. A nil query has none.
func callsIn(q *syntax.Query, names ...string) iter.Seq[*syntax.Expr] {
	var all []*syntax.Expr
	if q != nil {
		all = q.Exprs
	}
	return places(all, func(e *syntax.Expr) bool { return analysis.IsCall(e, names...) })
}

// blocks yields the SELECTs that read tables.
func (p *pass) blocks() iter.Seq[*syntax.Block] {
	return places(p.Blocks, func(c *syntax.Block) bool { return c.Write == nil && takesWhere(c) })
}

// filtering is blocks with every UPDATE, DELETE and DO UPDATE, whose conditions alone may be edited.
func (p *pass) filtering() iter.Seq[*syntax.Block] { return places(p.Blocks, takesWhere) }

func takesWhere(c *syntax.Block) bool {
	if w := c.Write; w != nil && w.Kind == syntax.InsertRows && (c.Select.Role != syntax.RoleUpsert || len(c.Results) == 0) {
		return false
	}
	return len(c.From) > 0 && len(c.From) <= maxJoined
}

// selects yields every SELECT but the body of a recursion, which a rewrite could make endless.
func (p *pass) selects() iter.Seq[*syntax.Select] {
	return places(p.Selects, func(s *syntax.Select) bool { return !s.Recursive && s.Blocks[0].Write == nil })
}

// either chooses between two pieces of SQL.
func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
