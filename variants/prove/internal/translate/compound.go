package translate

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func (t *translator) compound(n *ast.SelectStmt, last *ast.SelectQuery, outer *scope) relation {
	arms := []relation{t.core(n.Cores[0], outer, false)}
	r := arms[0].over(arms[0].query)
	for i, op := range n.Ops {
		right := t.core(n.Cores[i+1], outer, false)
		arms = append(arms, right)
		for j, c := range right.columns {
			r.columns[j].operand = merged(r.columns[j].operand, c.operand)
		}
		r = r.over(t.setOperation(op, r.query, right.query))
		r.query.Site = t.site(&n.Ops[i])
	}
	// Every operator uses the collation of the compound as a whole.
	if slices.ContainsFunc(n.Ops, func(op ast.CompoundOp) bool { return !op.All }) {
		for _, arm := range arms {
			for j, c := range r.columns {
				if value := arm.columns[j].value; c.with(value).key() != value {
					algebra.Refuse("a set operation under a collation")
				}
			}
		}
	}
	if last != nil && len(last.OrderBy) > 0 {
		r.query.Order = nil
		for _, term := range last.OrderBy {
			inner, collation := uncollated(term.Expr)
			if collation != "" {
				algebra.Refuse("a compound sorted under a collation")
			}
			key := r.columns[t.compoundPosition(arms, inner)].key()
			r.query.Order = append(r.query.Order, sorted(term, key))
		}
	}
	return r
}

// setOperation writes UNION with a grouping, and INTERSECT and EXCEPT with EXISTS as well.
func (t *translator) setOperation(op ast.CompoundOp, left, right *algebra.Query) *algebra.Query {
	var q *algebra.Query
	switch {
	case op.All:
		// SQL leaves the order of the arms open, but SQLite keeps it, and queries rely on that.
		width := len(left.Out)
		left.Out = append(slices.Clip(left.Out), placeOf(-1, 0))
		right.Out = append(slices.Clip(right.Out), placeOf(-1, 1))
		q = t.work.Select(left, right)
		q.Out, q.Order = q.Out[:width], []algebra.Sort{{Key: q.Out[width], Partial: true}}
	case strings.EqualFold(op.Op, "union"):
		q = t.work.Select(left, right)
	default:
		q = t.work.Select(left)
		other := t.work.Select(right)
		for i, value := range other.Out {
			other.Join = other.Filter(algebra.Is(q.Out[i], value))
		}
		other.Out = nil
		q.Join = q.Filter(negated(strings.EqualFold(op.Op, "except"), algebra.Subquery(algebra.OpExists, other)))
	}
	if !op.All {
		// SQLite mostly gives these rows sorted, which DISTINCT does not, and queries rely on that too.
		q.Grouped = true
		q.Bare = true
		q.Keys = q.Out
		q.Order = []algebra.Sort{{Key: algebra.Func(algebra.Merged, q.Out...)}}
	}
	return q
}

// compoundPosition finds the column that a term of a compound's ORDER BY means, trying the arms in turn.
func (t *translator) compoundPosition(arms []relation, n ast.Expr) int {
	if i := position(n, len(arms[0].columns)); i >= 0 {
		return i
	}
	if i := aliasPosition(n, arms[0].columns); i >= 0 {
		return i
	}
	// Only a column of the first arm is followed further.
	var wanted name
	if id := lastName(n); id != nil {
		wanted.column = id.Name
	}
	if ref, ok := n.(*ast.QualifiedRef); ok {
		wanted.table = ref.Parts[len(ref.Parts)-2].Name
	}
	if s := arms[0].scope; s != nil && wanted.column != "" {
		owners := 0
		for _, it := range s.items {
			if found, _ := (&scope{items: []*item{it}}).locate(wanted); found != nil {
				owners++
			}
		}
		if it, i := s.locate(wanted); owners == 1 {
			o := t.read(it, i)
			place := slices.IndexFunc(arms[0].columns, func(c column) bool { return c.value.Equal(o.value) })
			if place >= 0 && !arms[0].columns[place].namedBySQL && sameName(arms[0].columns[place].name, wanted.column) {
				return place
			}
		}
	}
	algebra.Refuse("a compound sorted by an expression")
	return 0
}
