package rules_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/prove/internal/rules"
)

func TestWhatIsDroppedDependsOnTheReader(t *testing.T) {
	base := fixture.Facts(t)
	for _, c := range []rules.Context{{}, {Set: true}, {Ordered: true}} {
		n := &rules.Normalizer{Facts: base, Work: fixture.Work()}
		q := n.Normalize(fixture.Query(base, n.Work, "SELECT DISTINCT age FROM player p JOIN team t ON t.id = p.team ORDER BY 1"), c)
		if len(q.From) != 1 || q.From[0].Table == nil || q.Grouped == c.Set || len(q.Order) > 0 != c.Ordered {
			t.Errorf("for %+v there are %d sources, %d keys and %d sort keys; want one table, keys unless it is a set, and a sort only if ordered",
				c, len(q.From), len(q.Keys), len(q.Order))
		}
		if n.Normalize(q, c) != q {
			t.Errorf("for %+v a rule applies to the normal form; want none", c)
		}
	}
}

func TestTheSecondFormHasNoAggregateOutsideASubquery(t *testing.T) {
	n := &rules.Normalizer{Facts: fixture.Facts(t), Work: fixture.Work()}
	q := n.Normalize(fixture.Query(n.Facts, n.Work, "SELECT age, max(id) FROM player GROUP BY age"), rules.Context{})
	if deep := n.Deepen(q, rules.Context{}); len(q.Aggregates) != 1 || len(deep.Aggregates) > 0 || !deep.Out[1].Nested {
		t.Errorf("%d aggregates, and then %d; want 1, and then a subquery in its place", len(q.Aggregates), len(deep.Aggregates))
	}
}

func TestWorkIsBounded(t *testing.T) {
	n := &rules.Normalizer{Facts: fixture.Facts(t), Work: fixture.Work()}
	q := fixture.Query(n.Facts, n.Work, "SELECT id FROM (SELECT * FROM player)")
	n.Work.Left = 1
	if reason := algebra.Try(func() { n.Normalize(q, rules.Context{}) }); reason != "out of budget" {
		t.Errorf("the refusal is %q; want out of budget", reason)
	}
}
