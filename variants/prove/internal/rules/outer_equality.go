package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// outerEquality replaces a column by the constant, parameter or outer value that it must be identical to,
// everywhere but in the equality itself.
//
//	before: SELECT n + m FROM heap WHERE n = 1
//	after:  SELECT 1 + m FROM heap WHERE n = 1
func outerEquality(b *block, p place) *algebra.Query {
	own := p.IDs()
	for _, c := range p.Where {
		column, value, ok := infer.Identity(c)
		if !ok || c.Nested {
			continue
		}
		if value.Uses.Meets(own) {
			column, value = value, column
		}
		if value.Uses.Meets(own) || column.Op != algebra.OpColumn || !own.Has(column.ID) {
			continue
		}
		replace := replacing(column, value)
		rest := p.Drop(c)
		if now := rest.Map(replace); !now.Same(rest) {
			return b.put(p, now.Filter(c))
		}
		// An optional source's columns are read only where it is present, so the equality holds there too.
		if q := mapRows(b.Query, replace); q != b.Query {
			return q
		}
	}
	return nil
}

// replacing returns a function for Map that replaces one column.
func replacing(column, value *algebra.Expr) func(*algebra.Expr) *algebra.Expr {
	return algebra.Substitution(algebra.Only(column.ID), func(ref *algebra.Expr) *algebra.Expr {
		if ref.Index == column.Index {
			return value
		}
		return ref
	})
}
