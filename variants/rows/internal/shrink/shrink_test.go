package shrink_test

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/rows/internal/shrink"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

const many = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) SELECT i FROM n"

func shrinker(b *testbench.Bench) *shrink.Shrinker {
	return &shrink.Shrinker{Model: b.Model, Loader: b.Loader, Builder: b.Builder, Today: b.Today}
}

func TestShrinkLeavesNoRowThatCanGo(t *testing.T) {
	const script = "CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE t (n INT NOT NULL); CREATE TABLE c (p INT NOT NULL REFERENCES p)"
	for _, c := range []struct {
		name, rows, test string
		want             int
	}{
		{"one among many", "t(n) " + many, "SELECT 1 FROM t WHERE n = 57", 1},
		{"two that balance", "t(n) VALUES (1), (5), (-5), (-1)", "SELECT sum(n) FROM t HAVING sum(n) = 0", 2},
		{"children that can share a parent", "c(p) VALUES (1), (2), (3)", "SELECT count(*) FROM c JOIN p ON p = id HAVING count(*) = 3", 4},
	} {
		testbench.Run(t, script, []string{c.test}, func(b *testbench.Bench) {
			if got, err := shrinker(b).Shrink(b.State(c.rows), b.Test(c.test)); got.Len() != c.want || err != nil {
				t.Errorf("%s: got %d rows, %v; want %d", c.name, got.Len(), err, c.want)
			}
		})
	}
}

func TestPolishBringsAFarDateNearer(t *testing.T) {
	const test = "SELECT 1 FROM t WHERE julianday(day) - julianday('2001-01-01') > 5000"
	testbench.Run(t, "CREATE TABLE t (day DATE NOT NULL)", []string{"SELECT day FROM t"}, func(b *testbench.Bench) {
		got, _, err := shrinker(b).Polish(b.State("t(day) VALUES ('2190-06-01')"), b.Test(test))
		if err != nil || !b.Shows(got, test+" AND day < '2030-01-01'") {
			t.Errorf("got %v, %v; want a day soon after 2014", got.Rows, err)
		}
	})
}

func TestPolishNamesOnlyTheNoveltiesThatAreNeeded(t *testing.T) {
	const test = "SELECT city FROM customer GROUP BY name HAVING count(*) > 1"
	testbench.Run(t, fixture.Shop, []string{test}, func(b *testbench.Bench) {
		_, novelties, err := shrinker(b).Polish(b.State("customer(name, city) VALUES ('', NULL), ('', NULL)"), b.Test(test))
		var got []string
		for _, n := range novelties {
			got = append(got, n.Description)
		}
		if want := []string{"a first repeated value in customer.name"}; !slices.Equal(got, want) || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
