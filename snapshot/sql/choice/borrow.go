package choice

import (
	"iter"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// tieBreaker is a way to order rows that another query uses.
type tieBreaker []sortColumn

type sortColumn struct {
	column *schema.Column
	desc   bool
}

// Borrowing yields answers of the query with its ties broken as the other query may break them:
// by the columns that the other sorts by or takes an extreme of, and by the primary keys.
func (q *Query) Borrowing(other *Query) iter.Seq2[*sandbox.Result, error] {
	const most = 12
	return func(yield func(*sandbox.Result, error) bool) {
		if len(q.cuts)+len(q.calls) == 0 {
			return
		}
		breakers := other.tieBreakers()
		for i := range breakers[:min(len(breakers), most)] {
			if !yield(q.Run(Spelling{Inner: Up, Outer: Up, Strict: true, borrowed: &breakers[i]})) {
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
		if addTerms(e.OrderBy...); e.Window != nil {
			addTerms(e.Window.OrderBy...)
		} else if e.Aggregate && (e.Name == "min" || e.Name == "max") {
			addTerms(&syntax.Term{Expr: e.Args[0], Desc: e.Name == "max"})
		}
	}
	for _, desc := range []bool{false, true} {
		var b tieBreaker
		for _, c := range p.query.Cores {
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

// in returns the sort terms, each followed by a comma, that the tie-breaker has in a core. It may be nil.
func (b *tieBreaker) in(c *syntax.Core) string {
	if b == nil || c.Grouped() || c.Distinct || len(c.Select.Cores) > 1 {
		return ""
	}
	terms := ""
	for _, key := range *b {
		if i := slices.IndexFunc(c.From, func(s *syntax.Source) bool { return s.Table == key.column.Table }); i >= 0 {
			terms += schema.Quote(c.From[i].Name) + "." + schema.Quote(key.column.Name)
			if key.desc {
				terms += " DESC"
			}
			terms += ", "
		}
	}
	return terms
}
