package coverage

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
)

func TestDeadGoals(t *testing.T) {
	db := fixture.Open(t, `CREATE TABLE run (
		id INTEGER PRIMARY KEY, team INT NOT NULL, coach INT, code INT UNIQUE, label TEXT CHECK (label > 5),
		seconds INT NOT NULL CHECK (seconds > 0), share REAL CHECK (share BETWEEN 0 AND 1), stray INT CHECK (stray > 0), laps INT)`)
	analysis := &Analysis{
		Schema:      db.Schema,
		Assumptions: []assume.Assumption{{Kind: assume.Check, Table: "run", SQL: "laps IN (1, 2, 4)"}},
		Parameters: assume.Parameters{
			"size": {Check: "size BETWEEN 1 AND 100", Nullable: new(false)},
			"mode": {Values: []value.Argument{{Value: value.Integer(1)}, {Value: value.Integer(2)}}},
		},
		Typed: func(c *schema.Column) bool { return c.Name != "stray" },
	}
	const summary = "(SELECT team, coach, min(seconds) AS low, max(id) AS high FROM run GROUP BY team, coach)"
	for _, c := range []struct {
		sql  string
		need Need
		// dead is what is wanted of the last goal with that need.
		dead bool
	}{
		{"SELECT 1 FROM run WHERE seconds * 1.0 / 60 > 0", False, true},
		{"SELECT 1 FROM run WHERE seconds / 60 > 0", False, false},
		{"SELECT 1 FROM run WHERE seconds >= 0", Boundary, true},
		{"SELECT 1 FROM run WHERE 1 - share >= 0", False, true},
		{"SELECT 1 FROM run WHERE 1 - share >= 0", Boundary, false},
		{"SELECT 1 FROM run WHERE :size > 100", True, true},
		{"SELECT 1 FROM run WHERE :size > 99", True, false},
		{"SELECT 1 FROM run WHERE :size IS NULL", True, true},
		{"SELECT 1 FROM run WHERE :mode > 2", True, true},
		{"SELECT 1 FROM run WHERE :other IS NULL", True, false},
		{"SELECT 1 FROM run WHERE laps > 4", True, true},
		{"SELECT 1 FROM run WHERE label > 1", False, false},
		{"SELECT 1 FROM run WHERE stray + 0 > 0", False, false},
		{"SELECT 1 FROM run WHERE coalesce(share, -1) >= 0", False, false},
		{"SELECT CASE WHEN team < 5 THEN 1 WHEN team >= 5 THEN 2 END FROM run", False, true},
		{"SELECT CASE WHEN team < 5 THEN 1 WHEN team >= 6 THEN 2 END FROM run", False, false},
		{"SELECT CASE WHEN team < 5 THEN sum(team > 7) END FROM run", True, false},
		{"SELECT CASE laps WHEN 9 THEN 1 END FROM run", Arm, true},
		{"UPDATE run SET team = 0 WHERE team > 5 RETURNING team < 3", True, false},
		{"SELECT team FROM run GROUP BY team HAVING count(*) > 0", False, true},
		{"SELECT team FROM run GROUP BY team HAVING count(coach) > 0", False, false},
		{"SELECT team FROM run GROUP BY team HAVING sum(seconds) < 1", True, true},
		{"SELECT team FROM run GROUP BY team HAVING min(seconds) IS NULL", True, true},
		{"SELECT 1 FROM run WHERE date(team) IS NULL", True, false},
		{"SELECT 1 FROM (SELECT seconds AS n FROM run UNION ALL SELECT team FROM run) WHERE n > 0", False, false},
		{"SELECT 1 FROM (SELECT rank() OVER (PARTITION BY id) AS n FROM run) WHERE n = 1", False, true},
		{"SELECT 1 FROM (SELECT rank() OVER (PARTITION BY code ORDER BY id) AS n FROM run) WHERE n = 1", False, false},
		{"SELECT 1 FROM " + summary + " GROUP BY team, coach", TwoInGroup, true},
		{"SELECT 1 FROM run GROUP BY code", TwoInGroup, false},
		{"SELECT 1 FROM run r LEFT JOIN " + summary + " s ON s.team = r.team", NoPartner, true},
		{"SELECT 1 FROM run r LEFT JOIN " + summary + " s ON s.coach = r.coach", NoPartner, false},
		{"SELECT 1 FROM run r LEFT JOIN " + summary + " s ON s.low = r.seconds", NoPartner, false},
		{"SELECT 1 FROM run r LEFT JOIN (SELECT team FROM run WHERE laps = 1) s ON s.team = r.team", NoPartner, false},
		{"SELECT 1 FROM " + summary + " s LEFT JOIN run r ON s.team = r.team AND s.low = r.seconds", NoPartner, true},
		{"SELECT 1 FROM " + summary + " s LEFT JOIN run r ON s.high = r.id AND s.low = r.seconds", NoPartner, false},
	} {
		q, err := syntax.Parse(c.sql, db.Schema)
		if err != nil {
			t.Fatal(err)
		}
		goals := slices.DeleteFunc(newProber(q).goals, func(g *Goal) bool { return g.Need != c.need })
		g := slices.MaxFunc(goals, func(a, b *Goal) int { return a.Pos - b.Pos })
		if got := analysis.IsDead(g); got != c.dead {
			t.Errorf("%s\n%s: %s is dead: got %v, want %v", c.sql, q.Text(g.Span), g.Words(), got, c.dead)
		}
	}
}
