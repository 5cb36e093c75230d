package solve_test

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

func withAtom(t *testing.T, condition string, work func(*testbench.Bench, *model.Atom)) {
	t.Helper()
	const script = "CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, s TEXT NOT NULL, day DATE NOT NULL)"
	testbench.Run(t, script, []string{"SELECT 1 FROM t WHERE " + condition}, func(b *testbench.Bench) {
		q := b.Queries[0]
		work(b, b.Atom(q, q.Root.Blocks[0].Where))
	})
}

func TestConditionsAreMetAndMissed(t *testing.T) {
	for _, condition := range []string{
		"a * 37 + 5 = 45663",
		"a * 100 - b = 123456",
		"a % 7 = -3",
		"NOT a",
		"julianday(day) - julianday('1990-05-05') = 4000",
		"s LIKE :folder || '/%'",
		"length(s) = 18 AND s GLOB 'acc_*' AND s LIKE '%z'",
	} {
		withAtom(t, condition, func(b *testbench.Bench, a *model.Atom) {
			b.Solve(a)
			if len(a.Yes) == 0 || len(a.No) == 0 {
				t.Errorf("%s: %d values meet it and %d miss it, want some of each", condition, len(a.Yes), len(a.No))
			}
		})
	}
}

func TestBoundariesIncludeTheEndsOfAPlateau(t *testing.T) {
	withAtom(t, "a / 100 = 7", func(b *testbench.Bench, a *model.Atom) {
		got := slices.Concat(b.Boundaries(a, []value.Value{value.Integer(1)}, 0)...)
		for _, want := range []int64{699, 700, 799, 800} {
			if !slices.Contains(got, value.Integer(want)) {
				t.Errorf("got %v, want %d among them", got, want)
			}
		}
	})
}

func TestAConditionOnOtherRowsIsNoAtom(t *testing.T) {
	withAtom(t, "a > (SELECT count(*) FROM t)", func(_ *testbench.Bench, a *model.Atom) {
		if a != nil {
			t.Errorf("got %+v, want none", a)
		}
	})
}
