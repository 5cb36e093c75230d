package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/steer"
)

const (
	// A pair is steered once the move has come up steerAfter times for it. Most pairs that differ have parted by then.
	steerAfter = 12
	// A unit of work is evaluationsPerUnit inputs evaluated, and finding the differences of a pair takes pairWork.
	evaluationsPerUnit, pairWork = 5, 10
	// Evaluations take at most one part in steeringShare of all work.
	steeringShare = 3
)

// steering holds the differences of the pairs that have been aimed at.
type steering struct {
	pairs              map[[2]int]*steeredPair
	studied, evaluated int
}

type steeredPair struct {
	// Pair is nil while the pair is still waiting.
	*steer.Pair
	waited int
}

func (s *steering) work() int { return s.studied*pairWork + s.evaluated/evaluationsPerUnit }

func pairKey(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// known returns the differences between some statements, or nil if they are no pair or have not been studied.
func (s *steering) known(statements []int) *steer.Pair {
	if len(statements) != 2 {
		return nil
	}
	if p := s.pairs[pairKey(statements[0], statements[1])]; p != nil {
		return p.Pair
	}
	return nil
}

// differences returns those of the aim's pair, or nil if it has none or it is too early for them.
func (t *trial) differences() *steer.Pair {
	if len(t.Statements) != 2 || t.Statements[0] == t.Statements[1] {
		return nil
	}
	key := pairKey(t.Statements[0], t.Statements[1])
	a, b := t.Generator.plans[key[0]], t.Generator.plans[key[1]]
	if a == nil || b == nil {
		return nil
	}
	if t.steering.pairs == nil {
		t.steering.pairs = map[[2]int]*steeredPair{}
	}
	if t.steering.pairs[key] == nil {
		t.steering.pairs[key] = &steeredPair{}
	}
	p := t.steering.pairs[key]
	p.waited++
	if p.waited == steerAfter {
		p.Pair = steer.NewPair(t.solver, a.Query, b.Query)
		t.steering.studied++
	}
	return p.Pair
}

// steer builds a state around inputs on which an expression of one statement parts from that of the other.
func (t *trial) steer() bool {
	if t.steering.work()*steeringShare > t.Work() {
		return false
	}
	pair := t.differences()
	if pair == nil {
		return false
	}
	target, evaluated := pair.Next()
	t.steering.evaluated += evaluated
	if target == nil {
		return false
	}
	t.begin()
	mix := &t.builder.Mix
	mix.Miss, mix.Reuse, mix.Relaxed = 0, 0, target.Relaxed
	mix.Repeat /= 2
	plan := t.plans[slices.IndexFunc(t.plans, func(p *build.Plan) bool { return p.Query == target.Query })]
	t.carry(plan, target)
	return true
}

// carry adds the rows of a target. A second row is a twin of the first, or stands on its own.
func (t *trial) carry(plan *build.Plan, target *steer.Target) {
	const chanceCompany = 0.25
	switch {
	case target.Goal.Need == coverage.LimitCuts && plan.Recurses() && t.rand.IntN(2) == 0:
		t.draft.Descend(plan, nil, min(target.Repeats+1, model.Deepest))
	case target.Second == nil:
		t.draft.Satisfy(plan, target.Request)
	case t.rand.IntN(2) == 0:
		t.draft.SatisfyWithTwins(plan, target.Request, target.Second)
	default:
		second := target.Request
		second.Values = target.Second
		t.draft.Satisfy(plan, target.Request)
		t.draft.Satisfy(plan, second)
	}
	if t.chance(chanceCompany) {
		t.draft.Satisfy(plan, build.Request{})
	}
}

// unusual gives a column that the two statements treat differently a value that is made from their constants.
func (t *trial) unusual() bool {
	pair := t.steering.known(t.Statements)
	if pair == nil || len(pair.Columns) == 0 {
		return false
	}
	c := dice.Pick(t.rand, pair.Columns)
	i := dice.PickWhere(t.rand, t.earlier.Rows, func(r model.Row) bool { return r.Table == c.Table })
	if i < 0 || len(pair.Unusual(c)) == 0 {
		return false
	}
	t.varied().Set(i, c, dice.Pick(t.rand, pair.Unusual(c)))
	return true
}

// OutOfReach returns a place where two statements were seen to part, but only on more rows than any state has,
// as count(*) and min(count(*), 100000) do. The statement that has the place is nil if there is none.
func (g *Generator) OutOfReach(a, b int) (*syntax.Query, syntax.Span) {
	if p := g.steering.known([]int{a, b}); p != nil {
		return p.OutOfReach()
	}
	return nil, syntax.Span{}
}
