package choice

import (
	"fmt"
	"iter"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// tieBreaker is a way to order rows that another query uses.
type tieBreaker []sortColumn

type sortColumn struct {
	column *schema.Column
	desc   bool
}

// Borrowing yields answers of the query with its ties broken as the other query may break them:
// by the columns that the other sorts by or takes an extreme of, and by the primary keys.
func (q *Query) Borrowing(other *Query) iter.Seq2[*value.Result, error] {
	const most = 12
	return func(yield func(*value.Result, error) bool) {
		if !q.Outer && len(q.sortings)+len(q.calls)+len(q.bare) == 0 {
			return
		}
		breakers := other.tieBreakers()
		for i := range breakers[:min(len(breakers), most)] {
			if !yield(q.Run(Resolution{Inner: Up, Outer: Up, Strict: true, borrowed: &breakers[i]})) {
				return
			}
		}
	}
}

func (p *plan) tieBreakers() []tieBreaker {
	var breakers []tieBreaker
	add := func(b tieBreaker) {
		if len(b) > 0 && !slices.ContainsFunc(breakers, func(known tieBreaker) bool { return slices.Equal(known, b) }) {
			breakers = append(breakers, b)
		}
	}
	addTerms := func(terms ...*syntax.Term) {
		var b tieBreaker
		for _, term := range terms {
			if c := term.Expr.Origin().Column; c != nil {
				b = append(b, sortColumn{c, term.Desc})
			}
		}
		add(b)
	}
	for _, s := range p.query.Selects {
		addTerms(s.OrderBy...)
	}
	for _, e := range p.query.Exprs {
		addTerms(e.OrderBy...)
		if e.Window != nil {
			addTerms(e.Window.OrderBy...)
		} else if e.Aggregate && e.Is(function.Extreme) {
			addTerms(&syntax.Term{Expr: e.Args[0], Desc: e.Name == "max"})
		}
	}
	for _, desc := range []bool{false, true} {
		var b tieBreaker
		for _, c := range p.query.Blocks {
			for _, s := range c.From {
				for i := 0; s.Table != nil && i < len(s.Table.PrimaryKey); i++ {
					b = append(b, sortColumn{s.Table.PrimaryKey[i], desc})
				}
			}
		}
		add(b)
	}
	return breakers
}

// ofResult is ofInput for the rows that a block gives, which have the columns of its sources unless it merges them.
func (b *tieBreaker) ofResult(c *syntax.Block) string {
	if c.Grouped() || c.Distinct {
		return ""
	}
	return b.ofInput(c)
}

// ofInput returns the tie-breaker, which may be nil, as sort terms for the rows that a block meets. Each is followed by a comma.
func (b *tieBreaker) ofInput(c *syntax.Block) string {
	if b == nil {
		return ""
	}
	terms := ""
	for _, key := range *b {
		switch name := nameIn(c, key.column); {
		case name == "":
		case key.desc:
			terms += name + " DESC, "
		default:
			terms += name + ", "
		}
	}
	return terms
}

// asRanks is ofInput for a function's arguments, which have no direction of their own.
func (b *tieBreaker) asRanks(c *syntax.Block) []string {
	if b == nil {
		return nil
	}
	var ranks []string
	for _, key := range *b {
		if name := nameIn(c, key.column); name != "" {
			ranks = append(ranks, fmt.Sprintf("cf_rank(true, %t, NULL, '', %s)", key.desc, name))
		}
	}
	return ranks
}

// nameIn returns the name by which a block can read a table's column, or "".
func nameIn(c *syntax.Block, column *schema.Column) string {
	for _, s := range c.From {
		if s.Table == column.Table {
			return reference(&syntax.Expr{Source: s, Name: column.Name})
		}
		if s.Select == nil {
			continue
		}
		place := slices.IndexFunc(s.Select.Blocks[0].Outputs, func(r *syntax.Result) bool { return r.Expr.Origin().Column == column })
		if names := s.ColumnNames(); place >= 0 && place < len(names) && names[place] != "" && (s.Name != "" || len(c.From) == 1) {
			return reference(&syntax.Expr{Source: s, Name: names[place]})
		}
	}
	return ""
}
