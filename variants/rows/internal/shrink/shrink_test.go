package shrink_test

import (
	"slices"
	"strings"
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

func TestShrinkHalvesALargeState(t *testing.T) {
	const test = "SELECT 1 FROM t WHERE n = 57"
	testbench.Run(t, "CREATE TABLE t (n INT NOT NULL)", []string{test}, func(b *testbench.Bench) {
		large := b.State("t(n) " + strings.Replace(many, "100", "400", 1))
		if got, err := shrinker(b).Shrink(large, b.Test(test)); got.Len() != 1 || err != nil {
			t.Errorf("got %d rows, %v; want 1", got.Len(), err)
		}
	})
}

func TestPolishAvoidsOrNamesWhatNoRowShowsToday(t *testing.T) {
	const script = `CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INT REFERENCES staff); INSERT INTO staff VALUES (1, 2), (2, 1);
		CREATE TABLE task (owner INT REFERENCES staff); INSERT INTO task VALUES (1)`
	testbench.Run(t, script, []string{"SELECT owner FROM task", "SELECT boss FROM staff"}, func(b *testbench.Bench) {
		got, _, err := shrinker(b).Polish(b.State("task(owner) VALUES (NULL)"), b.Test("SELECT 1 FROM task"))
		if err != nil || !b.Shows(got, "SELECT 1 FROM task WHERE owner NOT NULL") {
			t.Errorf("got %v, %v; want a task with an owner", got.Rows, err)
		}
		_, novelties, err := shrinker(b).Polish(b.State("staff(id, boss) VALUES (1, 1)"), b.Test("SELECT 1 FROM staff WHERE boss = id"))
		if err != nil || len(novelties) != 1 || !strings.Contains(novelties[0].Description, "points at the row itself") {
			t.Errorf("got %+v, %v; want the row that is its own parent", novelties, err)
		}
	})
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
