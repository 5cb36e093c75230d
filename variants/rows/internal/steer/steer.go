// Package steer looks for inputs on which the expressions that two statements do not share come apart.
//
// Of SELECT r FROM t and SELECT round(r, 4) FROM t, it has SQLite evaluate ?1 and round(?1, 4) on values made
// from their constants, until 1.00004 parts them. That costs far less than a trial, and needs no knowledge of
// round(). The result is a [Target], around which package build makes a state. Only the judge of that state
// says whether the statements differ, so a wrong pairing of expressions costs some work and nothing else.
//
// Three things can differ: a value or a condition on one row; whether two rows fall into one group, or which
// of them sorts first; and how many rows a LIMIT keeps. A count of rows is an input like any other.
package steer

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

const (
	// mostDifferences is how many of a pair's differences are followed up, the shortest first.
	mostDifferences = 10
	// batch is how many inputs are evaluated in one go, which costs about as much as batchCost states.
	batch, batchCost = 32, 4
	// mostTargets is how many small states are built for one difference. One with a count of largeCount costs as much as two.
	mostTargets, largeCount = 48, 80
)

// Target says what to build so that a difference shows.
type Target struct {
	// Query is the statement to satisfy, as the request says.
	Query *syntax.Query
	build.Request
	// Second, if not nil, holds the values of a second row, in the order of the request's own.
	Second []build.Value
	// Relaxed is set if the values are less believable.
	Relaxed bool
}

// Pair holds the differences between two statements.
type Pair struct {
	// Columns flow into an expression that only one of the two has, or are compared with one that does.
	Columns []*model.Column
	// Shares decide a quotient of counts, or a mean, of which only one of the two computes something.
	Shares []*model.Column

	solver *solve.Solver
	// literals are those of such expressions.
	literals    []value.Value
	unusual     map[*model.Column][]value.Value
	differences []*difference
}

// NewPair finds the differences between two statements. It evaluates nothing yet.
func NewPair(s *solve.Solver, a, b *syntax.Query) *Pair {
	counter := newCounter()
	var differences []*difference
	known := map[string]bool{}
	pairings, own := match(s.Model, counter, a, b)
	for _, terms := range pairings {
		if d := newDifference(s, counter, terms); d != nil && !known[d.key] {
			known[d.key] = true
			differences = append(differences, d)
		}
	}
	slices.SortStableFunc(differences, func(x, y *difference) int { return x.rank() - y.rank() })
	p := &Pair{solver: s, differences: lists.First(differences, mostDifferences), unusual: map[*model.Column][]value.Value{}}
	for _, t := range own {
		for _, e := range t.exprs {
			p.readTerm(e)
		}
		if s := t.block.Select; t.role == limiting && s.Recursive {
			for _, e := range s.Blocks[len(s.Blocks)-1].Conditions() { // These say how far it would go.
				p.readTerm(e)
			}
		}
	}
	p.Columns = lists.Distinct(p.Columns)
	return p
}

// readTerm notes the columns and constants of an expression that only one statement has.
func (p *Pair) readTerm(e *syntax.Expr) {
	for _, c := range p.solver.Model.ColumnsIn(e) {
		p.Columns = append(p.Columns, c.Class.Columns...)
	}
	if model.WeighsShare(e) {
		p.Shares = lists.Add(p.Shares, p.solver.Model.ColumnsBehind(e)...)
	}
	e.Walk(func(x *syntax.Expr) bool {
		if x.Kind == syntax.Literal {
			p.literals = append(p.literals, x.Value)
		}
		return true
	})
}

// Unusual returns values of a column that are made from the constants in the differences. They are for
// a difference that shows only among several rows, which no evaluation of single inputs can tell.
func (p *Pair) Unusual(c *model.Column) []value.Value {
	if _, known := p.unusual[c]; !known {
		p.unusual[c] = solve.Accepted(c, c.Domain().Unusual(c.Ordinary(0), domain.NewConstants(p.literals, p.solver.Now)))
	}
	return p.unusual[c]
}

// Next works on the difference that has had least so far. It returns a target if that has one,
// and how many inputs it evaluated.
func (p *Pair) Next() (t *Target, evaluated int) {
	var next *difference
	for _, d := range p.differences {
		if d.hasWork() && (next == nil || d.spent < next.spent) {
			next = d
		}
	}
	if next == nil {
		return nil, 0
	}
	return next.advance()
}

// OutOfReach returns a place where the statements were seen to part, but only on more rows than any state has.
// The statement is nil if there is none.
func (p *Pair) OutOfReach() (*syntax.Query, syntax.Span) {
	for _, d := range p.differences {
		if d.search != nil && d.search.needsTooMany && len(d.search.solutions) == 0 && !d.isEffect {
			own := d.sides[0]
			return own.query, own.exprs[0].Span
		}
	}
	return nil, syntax.Span{}
}

func (d *difference) hasWork() bool {
	return d.search == nil || !d.search.isOver() || len(d.search.found()) > 0 && d.targets < mostTargets
}

// advance searches on until there are solutions, and then takes turns between that and using them.
func (d *difference) advance() (t *Target, evaluated int) {
	if d.search == nil {
		d.search = newSearch(d)
	}
	s := d.search
	if !s.isOver() && (len(s.solutions) == 0 || d.targets%2 == 1 || d.targets >= mostTargets) {
		evaluated = s.run(batch)
		d.spent += batchCost
	}
	solutions := s.found()
	if len(solutions) == 0 || d.targets >= mostTargets {
		return nil, evaluated
	}
	// The first solutions are the plainest, so each gets its turn in order.
	t = d.target(solutions[d.turn%len(solutions)])
	cost := min(1+t.Repeats/largeCount, mostTargets/4)
	d.turn++
	d.targets += cost
	d.spent += cost
	return t, evaluated
}

// target returns what carries a solution to one of the two sides.
func (d *difference) target(found solution) *Target {
	r := d.solver.Rand
	own := d.sides[r.IntN(2)]
	if own.block == nil || d.mirror != nil {
		own = d.sides[0]
	}
	t := &Target{Query: own.query, Relaxed: found.isWide()}
	t.Goal = &coverage.Goal{Need: coverage.Row, Block: own.block}
	if d.role != limiting && len(own.exprs) == 1 {
		t.Goal.Expr = own.exprs[0]
	}
	t.EveryRow = found.second == nil && r.IntN(2) == 0
	for i, in := range d.inputs {
		c := in.Column
		switch {
		case c == d.counter:
		case d.mirror != nil:
			t.Values = append(t.Values, build.Value{Column: c, Source: own.sourceOf(in), Value: found.first[i]})
			other := d.mirrored[i]
			if v, ok := other.Column.Accept(found.second[i]); ok {
				t.Values = append(t.Values, build.Value{Column: other.Column, Source: baseSource(other), Value: v})
			}
		case found.second == nil:
			t.Values = append(t.Values, build.Value{Column: c, Source: own.sourceOf(in), Value: found.first[i]})
		case found.first[i] != found.second[i] || !isKey(c):
			t.Values = append(t.Values, build.Value{Column: c, Source: own.sourceOf(in), Value: found.first[i]})
			t.Second = append(t.Second, build.Value{Column: c, Source: own.sourceOf(in), Value: found.second[i]})
		}
	}
	if n := d.countIn(found.first); n > 1 && own.counted != nil {
		t.Repeats, t.AtGoal, t.EveryRow = n, true, true
		if own.counted != own.block {
			t.Goal = &coverage.Goal{Need: coverage.Row, Block: own.counted}
		}
		if d.role == limiting {
			t.Goal.Need = coverage.LimitCuts
		}
	}
	return t
}

func isKey(c *model.Column) bool {
	return slices.ContainsFunc(c.Table.Keys, func(key []*model.Column) bool { return len(key) == 1 && key[0] == c })
}
