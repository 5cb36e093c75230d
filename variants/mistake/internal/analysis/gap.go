package analysis

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxParts bounds each side of a gap; queries that differ in more have nothing to learn from each other.
const maxParts = 24

// Gap is how a query differs from another.
type Gap struct {
	// Extra are parts that the query has more often than the other, and Missing the reverse.
	Extra, Missing []Part
	// Mismatches are the places where an extra part departs from a missing part of the same role.
	Mismatches []Mismatch
}

// Mismatch is an expression of the query, and what the other query has in its place.
type Mismatch struct {
	Role         Role
	Mine, Theirs *syntax.Expr
}

// Compare holds q against other.
func Compare(q, other *syntax.Query) Gap {
	mine, theirs := Parts(q), Parts(other)
	g := Gap{Extra: surplus(mine, theirs), Missing: surplus(theirs, mine)}
	for _, a := range g.Extra {
		for _, b := range g.Missing {
			switch {
			case a.Role != b.Role || a.Expr == nil:
			case a.Role == Joining:
				g.links(a.Ends, b.Ends)
			default:
				g.descend(a.Role, a.Expr, b.Expr)
			}
		}
	}
	return g
}

// With returns the parts that have one of the roles.
func With(list []Part, roles ...Role) []Part {
	return slices.DeleteFunc(slices.Clone(list), func(p Part) bool { return !slices.Contains(roles, p.Role) })
}

// Has reports whether one of the parts has the key.
func Has(list []Part, key string) bool {
	return slices.ContainsFunc(list, func(p Part) bool { return p.Key == key })
}

func surplus(list, against []Part) []Part {
	balance := map[string]int{}
	for _, p := range list {
		balance[p.Key]++
	}
	for _, p := range against {
		balance[p.Key]--
	}
	list = slices.DeleteFunc(slices.Clone(list), func(p Part) bool { return balance[p.Key] <= 0 })
	return list[:min(len(list), maxParts)]
}

// links notes the other ends of two links that share one.
func (g *Gap) links(a, b [2]*syntax.Expr) {
	for i := range 2 {
		for j := range 2 {
			if Canon(a[i]) == Canon(b[j]) && a[1-i].End > 0 {
				g.Mismatches = append(g.Mismatches, Mismatch{Joining, a[1-i], b[1-j]})
			}
		}
	}
}

func (g *Gap) descend(role Role, a, b *syntax.Expr) {
	x, headX := Head(a)
	y, headY := Head(b)
	mine, theirs := Operands(x), Operands(y)
	if (headX != headY || len(mine) != len(theirs)) && a.Unaliased().End > 0 && len(g.Mismatches) < maxParts*maxParts {
		g.Mismatches = append(g.Mismatches, Mismatch{role, a.Unaliased(), b.Unaliased()})
	}
	if len(mine) == len(theirs) {
		for i := range mine {
			g.descend(role, mine[i], theirs[i])
		}
	}
}
