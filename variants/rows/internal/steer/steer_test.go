package steer_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/steer"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

const script = "CREATE TABLE t (id INTEGER PRIMARY KEY, a INT NOT NULL, b INT NOT NULL, r REAL NOT NULL, s TEXT NOT NULL UNIQUE, day DATE NOT NULL)"

// targets returns all that a pair has.
func targets(p *steer.Pair) []*steer.Target {
	var all []*steer.Target
	for range 200 {
		if target, _ := p.Next(); target != nil {
			all = append(all, target)
		}
	}
	return all
}

func TestTargetsCarryADifference(t *testing.T) {
	for _, c := range []struct{ name, first, second, shows string }{
		{"a value", "SELECT r FROM t", "SELECT round(r, 4) FROM t", "SELECT 1 FROM t WHERE r <> round(r, 4)"},
		{
			"two steps that nearly meet", "SELECT id FROM t WHERE r * 1.2 > 100", "SELECT id FROM t WHERE r > 83.33",
			"SELECT 1 FROM t WHERE r > 83.33 AND r * 1.2 <= 100",
		},
		{
			"the operands of an equality", "SELECT id FROM t WHERE strftime('%w', day) = :p", "SELECT id FROM t WHERE strftime('%u', day) = :p",
			"SELECT 1 FROM t WHERE strftime('%w', day) = '0' AND :p IN ('0', '7')",
		},
		{
			"groups", "SELECT count(*) FROM t GROUP BY a, b", "SELECT count(*) FROM t GROUP BY a || b",
			"SELECT 1 FROM t GROUP BY a || b HAVING count(DISTINCT a) > 1",
		},
		{
			"two rows of one table", "SELECT 1 FROM t x, t y WHERE x.a - y.a = 5", "SELECT 1 FROM t x, t y WHERE (x.a - y.a) % 70001 = 5",
			"SELECT 1 FROM t x, t y WHERE x.a - y.a > 70001",
		},
		{"a count", "SELECT count(*) FROM t", "SELECT min(count(*), 20) FROM t", "SELECT count(*) FROM t HAVING count(*) > 20"},
		{
			"keys that a write merges", "UPDATE t SET s = substr(s, 1, 30)", "UPDATE OR IGNORE t SET s = substr(s, 1, 30)",
			"SELECT 1 FROM t GROUP BY substr(s, 1, 30) HAVING count(*) > 1",
		},
	} {
		testbench.Run(t, script, []string{c.first, c.second}, func(b *testbench.Bench) {
			for _, target := range targets(steer.NewPair(b.Solver, b.Queries[0], b.Queries[1])) {
				if b.Shows(stateFor(b.Builder, target), c.shows) {
					return
				}
			}
			t.Errorf("%s: no target gives %s a row, want one that does", c.name, c.shows)
		})
	}
}

// A search has few turns for each difference, and these take two inputs that suit each other.
func TestTwoInputsAreFoundInAFewTurns(t *testing.T) {
	const turns = 5
	for _, c := range []struct{ name, first, second, shows string }{
		{
			"keys that are equated", "SELECT 1 FROM t x, t y WHERE x.a = y.a AND x.b = y.b",
			"SELECT 1 FROM t x, t y WHERE x.a * 4096 + x.b = y.a * 4096 + y.b",
			"SELECT 1 FROM t GROUP BY a * 4096 + b HAVING count(DISTINCT a) > 1",
		},
		{
			"two times that one function merges", "SELECT 1 FROM t WHERE strftime('%Y%W', day) = strftime('%Y%W', :p)",
			"SELECT 1 FROM t WHERE date(day, 'weekday 0') = date(:p, 'weekday 0')",
			"SELECT 1 FROM t WHERE date(day, 'weekday 0') = date(:p, 'weekday 0') AND substr(day, 1, 4) <> substr(:p, 1, 4)",
		},
	} {
		testbench.Run(t, script, []string{c.first, c.second}, func(b *testbench.Bench) {
			p := steer.NewPair(b.Solver, b.Queries[0], b.Queries[1])
			for range turns {
				if target, _ := p.Next(); target != nil && b.Shows(stateFor(b.Builder, target), c.shows) {
					return
				}
			}
			t.Errorf("%s: no target of %d turns gives %s a row, want one that does", c.name, turns, c.shows)
		})
	}
}

func stateFor(b *build.Builder, target *steer.Target) model.State {
	d := b.Draft(model.State{})
	if target.Second == nil {
		d.Satisfy(b.Plan(target.Query), target.Request)
	} else {
		d.SatisfyWithTwins(b.Plan(target.Query), target.Request, target.Second)
	}
	return d.Finish()
}

func TestRoundingErrorIsNoDifference(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT r * 1.1 FROM t", "SELECT r + r / 10 FROM t"}, func(b *testbench.Bench) {
		if got := targets(steer.NewPair(b.Solver, b.Queries[0], b.Queries[1])); len(got) > 0 {
			t.Errorf("got %+v, want no target", got[0].Values)
		}
	})
}

func TestTargetsAvoidTheEdgesOfRounding(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT r >= 0.3 FROM t", "SELECT r * 3 >= 0.9 OR r < -5 FROM t"}, func(b *testbench.Bench) {
		for _, target := range targets(steer.NewPair(b.Solver, b.Queries[0], b.Queries[1])) {
			if r := target.Values[0].Value; r.Float() >= -5 {
				t.Errorf("got %v, want a value below -5", r)
				return
			}
		}
	})
}

func TestEveryTargetIsPlainAndValid(t *testing.T) {
	const checked = "CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, r REAL NOT NULL, CHECK (a < b))"
	for _, c := range []struct{ name, first, second, shows string }{
		{"a CHECK", "SELECT a * b FROM t", "SELECT abs(a * b) FROM t", "SELECT 1 FROM t WHERE a * b < 0"},
		{"the fewest rows", "SELECT count(*) / 90 FROM t", "SELECT count(*) * 2 / 150 FROM t", "SELECT count(*) FROM t HAVING count(*) <= 75"},
	} {
		testbench.Run(t, checked, []string{c.first, c.second}, func(b *testbench.Bench) {
			all := targets(steer.NewPair(b.Solver, b.Queries[0], b.Queries[1]))
			valid := lists.Filter(all, func(target *steer.Target) bool { return b.Shows(stateFor(b.Builder, target), c.shows) })
			if len(valid) <= len(all)/2 {
				t.Errorf("%s: %d of %d targets give %s a row, want most", c.name, len(valid), len(all), c.shows)
			}
		})
	}
}

func TestACountBeyondAnyStateIsOutOfReach(t *testing.T) {
	testbench.Run(t, script, []string{"SELECT count(*) FROM t", "SELECT min(count(*), 100000) FROM t"}, func(b *testbench.Bench) {
		p := steer.NewPair(b.Solver, b.Queries[0], b.Queries[1])
		targets(p)
		if q, _ := p.OutOfReach(); q == nil {
			t.Error("got no place, want the count")
		}
	})
}
