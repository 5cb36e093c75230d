package coverage

import (
	"fmt"
	"hash/fnv"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// downstream sums up what becomes of the rows of a block: in the block itself, and in all that read it.
type downstream struct {
	query   *syntax.Query
	readers map[*syntax.Select][]*syntax.Block
	// combining holds the aggregate and window calls of each block.
	combining map[*syntax.Block][]syntax.Span
	known     map[*syntax.Block]uint64
}

func newDownstream(q *syntax.Query) *downstream {
	d := &downstream{query: q, readers: facts.Readers(q), combining: map[*syntax.Block][]syntax.Span{}, known: map[*syntax.Block]uint64{}}
	for _, e := range q.Exprs {
		if e.SpansRows() {
			d.combining[e.Block] = append(d.combining[e.Block], e.Span)
		}
		if e.Window != nil {
			d.combining[e.Block] = append(d.combining[e.Block], e.Window.Inside) // A named window is written elsewhere.
		}
	}
	return d
}

// of returns a digest of every step that combines a block's rows with each other. It is 0 if there is none.
func (d *downstream) of(c *syntax.Block) uint64 {
	if digest, known := d.known[c]; known {
		return digest
	}
	d.known[c] = 0 // A recursion adds nothing to itself.
	digest := d.own(c)
	for _, reader := range d.readers[c.Select] {
		digest += d.of(reader)
	}
	d.known[c] = digest
	return digest
}

func (d *downstream) own(c *syntax.Block) uint64 {
	steps := d.combining[c]
	for _, key := range c.GroupBy {
		steps = append(steps, key.Unaliased().Span)
	}
	for _, op := range c.Select.Ops {
		steps = append(steps, op.Span)
	}
	if len(steps) == 0 && !c.Distinct {
		return 0
	}
	digest := fnv.New64a()
	fmt.Fprint(digest, c.Distinct, signature(d.query, steps...))
	return digest.Sum64()
}

// letsRowsThrough reports whether a goal is about which rows go on to be combined.
func letsRowsThrough(g *Goal) bool {
	isFilter := g.Need == True && (g.Expr.Clause == syntax.InWhere || g.Expr.Clause == syntax.InFrom)
	return isFilter || g.Need == Row || g.Need == Partner
}
