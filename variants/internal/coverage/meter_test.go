package coverage_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
)

// unreached measures a statement on the shop's rows, and spells out the goals that those do not reach.
func unreached(t *testing.T, sql string) []string {
	t.Helper()
	db := fixture.Open(t, fixture.Shop+"CREATE TABLE refund (sale INT)")
	list, err := sandbox.Run(t.Context(), db.Image, sandbox.Options{Limits: db.Limits, Environment: value.Environment{Now: fixture.Now}}, func(conn *sandbox.Conn) (list []string, _ error) {
		q, err := choice.Compile(conn, sql, db.Schema, choice.Options{Writes: true})
		if err != nil {
			return nil, err
		}
		tables := coverage.NewTables(conn, db.Schema, []*choice.Query{q}, func(*schema.Table) bool { return false })
		meter := coverage.NewMeter(conn, q, tables)
		if err = tables.Measure(); err == nil {
			_, err = meter.Measure()
		}
		for _, g := range meter.Goals {
			if _, _, piece := meter.Place(g); !g.Reached {
				list = append(list, piece+": "+g.Words())
			}
		}
		return list, err
	})
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestGoalsAreMeasuredOnTheRows(t *testing.T) {
	for sql, want := range map[string][]string{
		"SELECT id FROM sale WHERE cents > 5":                         nil,
		"SELECT id FROM sale WHERE cents > 6":                         {"cents > 6: a row on which the two sides are equal"},
		"DELETE FROM sale WHERE cents >= 5":                           {"cents >= 5: a row on which this is false"},
		"SELECT CASE cents WHEN 5 THEN 1 WHEN 6 THEN 2 END FROM sale": {"6 THEN 2: a row that takes this arm"},
		"SELECT count(*) FROM customer GROUP BY city":                 nil,
		"SELECT count(*) FROM customer GROUP BY name":                 {"name: a group of two rows"},
		"SELECT id FROM sale LIMIT 1":                                 nil,
		"SELECT id FROM sale LIMIT 2":                                 {"LIMIT 2: more rows than the LIMIT keeps"},
		"SELECT 1 FROM customer c LEFT JOIN sale s ON s.customer = c.id": {
			"LEFT JOIN sale s ON s.customer = c.id: a row with no partner in this join",
		},
		"SELECT 1 FROM refund": {"refund: a row in this table", "SELECT 1 FROM refund: a row that meets all of its conditions"},
		// Nothing reads this CTE, and the schema rules out a name that is NULL.
		"WITH idle AS (SELECT * FROM refund) SELECT 1 FROM customer WHERE name NOT NULL": nil,
	} {
		if got := unreached(t, sql); !slices.Equal(got, want) {
			t.Errorf("%s\n%s", sql, strings.Join(got, "\n"))
		}
	}
}
