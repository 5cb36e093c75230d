// Package rules rewrites a query towards a normal form. Each rule is one file, which states its side
// conditions; the file of the same name in prove/testdata/rules holds pairs that it proves and near misses that it refuses.
//
// A rule keeps the set of answers that SQL allows, so it neither adds nor removes an open choice.
package rules

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// A rewrite returns a changed query, or nil if it does not apply.
type rewrite func(b *block) *algebra.Query

// The first rule that applies is used, so those that remove something come before those that move it.
var basic = []rewrite{
	inJoins(unusedColumn), unusedCall, needlessSort, nullsLast, needlessLimit,
	inJoins(emptySource), emptyQuery, inJoins(flatten), merge, nestedUnion,
	inJoins(outerToInner), inJoins(antiJoin), unsorted(inJoins(unusedLeftJoin)), inJoins(certainLeftJoin),
	settledBare, needlessDistinctCall, havingToWhere, needlessGroup,
	inJoins(sameRow), inJoins(foreignKey), inJoins(outerEquality), inJoins(knownNotNull),
	inJoins(semiJoin), inJoins(redundantSource), unsorted(inJoins(distinctJoin)), inJoins(pullFilter), lookupToJoin,
	unsorted(regroup), unsorted(groupToExists), inJoins(pushIntoWindow),
	unsorted(pushIntoUnion), inJoins(unionToOr), unionToSum, unsorted(pullDistinct), inJoins(impossible),
}

// The deep rules write aggregates, windows and lookups as correlated subqueries. That copies joins,
// which costs more and can lose a match, so they make a second normal form.
var deep = append(slices.Clip(basic),
	inJoins(compareAggregate), inJoins(pullColumn), aggregateInput,
	aggregateToSubquery, windowToSubquery, unsorted(inJoins(lookupToSubquery)), unsorted(groupToParent),
)

// Context is what the reader of a query's rows can tell, and what holds around the query.
type Context struct {
	// Set says that it cannot tell how often a row is repeated.
	Set bool
	// Ordered says that it can tell the order of the rows.
	Ordered bool

	// scalar is set for a subquery that gives one value.
	scalar bool
	// given holds conditions that are true wherever the result matters.
	given []*algebra.Expr
	// rows holds the outer queries' tables that have a row here.
	rows []*algebra.Source
}

// Normalizer applies the rules.
type Normalizer struct {
	Facts *premise.Base
	Work  *algebra.Work
	rules []rewrite
	// possible holds the lists of conditions in which no contradiction was found.
	possible [][]*algebra.Expr
}

// Normalize rewrites a query until no rule applies.
func (n *Normalizer) Normalize(q *algebra.Query, c Context) *algebra.Query {
	return n.apply(basic, q, c)
}

// Deepen takes a normal form to the second one.
func (n *Normalizer) Deepen(q *algebra.Query, c Context) *algebra.Query { return n.apply(deep, q, c) }

func (n *Normalizer) apply(rules []rewrite, q *algebra.Query, c Context) *algebra.Query {
	n.rules = rules
	for {
		next := n.query(q, c)
		if next == q {
			return q
		}
		q = next
	}
}

// block is a query that the rules are looking at.
type block struct {
	*algebra.Query
	Context
	*Normalizer
}

// query makes one pass, from the inside out.
func (n *Normalizer) query(q *algebra.Query, c Context) *algebra.Query {
	b := &block{q, c, n}
	b.Query = b.inside()
	for i := 0; i < len(n.rules); i++ {
		if i == 0 {
			n.Work.Spend(len(n.rules) + b.size())
		}
		if next := n.rules[i](b); next != nil {
			b.Query, i = next, -1
		}
	}
	return b.Query
}

func (b *block) size() (size int) {
	b.Each(func(e *algebra.Expr) { size += e.Size })
	return size
}

func (b *block) closure(j algebra.Join, keys ...*algebra.Expr) *infer.FuncDeps {
	return infer.Closure(b.Facts, b.Work, b.ID, j, keys...)
}

// edit returns a changed copy of the query.
func (b *block) edit(change func(q *algebra.Query)) *algebra.Query {
	q := *b.Query
	change(&q)
	return &q
}

// ignoresRepeats reports whether repeating a row of the join leaves the result as it is, for its reader.
func (b *block) ignoresRepeats() bool {
	if !b.Grouped {
		return b.Set && b.Limit == nil && len(b.Windows) == 0
	}
	return !slices.ContainsFunc(b.Aggregates, func(c *algebra.Call) bool { return !c.Distinct && !c.Picks() && c.Name != algebra.BareCall })
}

// seesOrder reports whether the order in which the sources give their rows may show in the result.
func (b *block) seesOrder() bool {
	open := func(c *algebra.Call) bool { return c.Site != 0 && len(c.Order) == 0 }
	handsOn := len(b.Order) == 0 || b.Order[0].Partial
	return b.Bare || slices.ContainsFunc(b.Aggregates, open) || slices.ContainsFunc(b.Windows, open) ||
		(b.Ordered || b.Limit != nil) && handsOn && !b.Keyless() && !b.Single
}

// showsSortedSource reports whether the order of a sort within the FROM may show in the result.
func (b *block) showsSortedSource() (sorted bool) {
	if !b.seesOrder() {
		return false
	}
	b.Blocks(func(inner *algebra.Query) {
		sorted = sorted || inner != b.Query && len(inner.Order) > 0 && !cutToOneRow(inner)
	})
	return sorted
}

// unsorted guards a rewrite that moves or copies sources, after which their order would no longer be handed on.
func unsorted(apply rewrite) rewrite {
	return func(b *block) *algebra.Query {
		if b.showsSortedSource() {
			return nil
		}
		return apply(b)
	}
}

// mapRows applies f to the results that are computed from a row of the join.
func mapRows(q *algebra.Query, f func(*algebra.Expr) *algebra.Expr) *algebra.Query {
	if !q.Keyless() {
		return q.MapResults(f)
	}
	calls := &algebra.Query{Aggregates: q.Aggregates}
	now := calls.MapResults(f)
	if now == calls {
		return q
	}
	r := *q
	r.Aggregates = now.Aggregates
	return &r
}

// uses reports whether the query reads any of the IDs.
func uses(q *algebra.Query, ids algebra.Set) (found bool) {
	q.Each(func(e *algebra.Expr) { found = found || e.Uses.Meets(ids) })
	return found
}

// refsOf returns the different references that some expressions make to the IDs.
func refsOf(ids algebra.Set, list ...*algebra.Expr) []*algebra.Expr {
	return (&algebra.Query{Out: list}).Refs(ids)
}

// columnsOf returns a function for Map that replaces a source's columns.
func columnsOf(s *algebra.Source, values []*algebra.Expr) func(*algebra.Expr) *algebra.Expr {
	return algebra.Substitution(algebra.Only(s.ID), func(ref *algebra.Expr) *algebra.Expr { return values[ref.Index] })
}

// exists returns whether the join has a row.
func (n *Normalizer) exists(j algebra.Join) *algebra.Expr {
	if len(j.From) == 0 {
		return algebra.Case(algebra.And(j.Where...), algebra.True, algebra.False)
	}
	return algebra.Subquery(algebra.OpExists, &algebra.Query{ID: n.Work.Fresh(), Join: j})
}
