package rules

import (
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// semiJoin turns EXISTS, and so IN, into a join: all of it where repeats do not matter, and otherwise
// those of its sources in which it can find at most one row.
//
//	before: SELECT m FROM heap WHERE EXISTS (SELECT 1 FROM team WHERE id = n AND budget > 1)
//	after:  SELECT m FROM heap JOIN team ON id = n AND budget > 1
func semiJoin(b *block, p place) *algebra.Query {
	for _, c := range p.Where {
		if c.Op != algebra.OpExists || !c.Query.Plain() || lateral(c.Query.Join, b.IDs()) {
			continue
		}
		if b.ignoresRepeats() {
			return b.put(p, p.Drop(c).With(b.Work.Copy(c.Query).Join))
		}
		if b.closure(c.Query.Join).Rows.Meets(c.Query.IDs()) {
			inner := b.Work.Copy(c.Query).Join
			if single, rest, ok := divide(inner, b.closure(inner).Rows); ok {
				return b.put(p, p.Drop(c).With(single).Filter(b.exists(rest)))
			}
		}
	}
	return nil
}

// divide splits a join into the given sources, with the conditions that read no others, and the rest.
// It fails if the first part needs the second.
func divide(j algebra.Join, ids algebra.Set) (first, rest algebra.Join, ok bool) {
	for _, s := range j.From {
		if ids.Has(s.ID) {
			first.From = append(first.From, s)
		} else {
			rest.From = append(rest.From, s)
		}
	}
	others := rest.IDs()
	if first.Summary().Uses.Meets(others) {
		return first, rest, false
	}
	for _, c := range j.Where {
		if c.Uses.Meets(others) {
			rest.Where = append(rest.Where, c)
		} else {
			first.Where = append(first.Where, c)
		}
	}
	return first, rest, true
}
