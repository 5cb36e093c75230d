package rows_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows"
)

const trials = 200

// bench is a generator for one query.
type bench struct {
	*rows.Generator
	t     *testing.T
	db    *snapshot.Database
	conn  *sandbox.Conn
	query string
}

func generate(t *testing.T, script, query string, seed int64, work func(b bench)) {
	t.Helper()
	db := fixture.Open(t, script)
	_, err := rows.OnEmpty(t.Context(), db, value.Environment{Now: fixture.Now}, func(conn *sandbox.Conn) (any, error) {
		compiled, err := choice.Compile(conn, query, db.Schema, choice.Options{})
		if err != nil {
			return nil, err
		}
		statements := []rows.Statement{{SQL: query, Query: compiled}}
		g, err := rows.Open(t.Context(), conn, rows.Config{DB: db, Now: fixture.Now, Statements: statements, Seed: seed})
		if err == nil {
			work(bench{g, t, db, conn, query})
		}
		return nil, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (b bench) hasRows() (bool, error) {
	result, err := b.conn.Query(b.query)
	return err == nil && len(result.Rows) > 0, err
}

// finds returns the states, among the first trials, on which the query has a row.
func (b bench) finds() (states []rows.State) {
	for range trials {
		s := b.Next()
		if found, err := b.Try(s, b.hasRows); err != nil {
			b.t.Error(err)
		} else if found {
			states = append(states, s)
		}
	}
	return states
}

// script returns the SQL of a state, once a database of its own has accepted it.
func (b bench) script(s rows.State) string {
	operations, err := b.Operations(s, true)
	if err == nil {
		_, err = rows.OnEmpty(b.t.Context(), b.db, value.Environment{Now: fixture.Now}, func(conn *sandbox.Conn) (operation.Effect, error) {
			return operation.Apply(conn, b.db.Schema, operations, nil, nil)
		})
	}
	if err != nil {
		b.t.Error(err)
	}
	return operation.Script(b.db.Schema, operations, nil)
}

func TestStatesAreValidAndMeetTheQuery(t *testing.T) {
	for _, query := range []string{
		"SELECT 1 FROM sale JOIN customer c ON c.id = customer WHERE city = 'Oslo' AND cents * 3 = 2001",
		"SELECT 1 FROM customer WHERE name LIKE 'Dr. %son' AND id NOT IN (SELECT customer FROM sale)",
		"SELECT 1 FROM sale GROUP BY customer HAVING count(*) > 6",
	} {
		generate(t, fixture.Shop, query, 1, func(b bench) {
			found := b.finds()
			if len(found) < trials/20 {
				t.Errorf("%s has rows on %d states", query, len(found))
			}
			for _, s := range found {
				if script := b.script(s); strings.Contains(script, "private") {
					t.Errorf("a value of the user's is in\n%s", script)
				}
			}
		})
	}
}

func TestStatesFollowFromTheSeed(t *testing.T) {
	scripts := func(seed int64) (all string) {
		generate(t, fixture.Shop, "SELECT * FROM sale", seed, func(b bench) {
			for _, s := range b.finds()[:30] {
				all += b.script(s)
			}
		})
		return all
	}
	if first := scripts(1); first != scripts(1) || first == scripts(2) {
		t.Error("the same seed must give the same states, and another seed others")
	}
}

func TestPolishLeavesPlainRowsAndNamesWhatIsNew(t *testing.T) {
	generate(t, fixture.Shop, "SELECT day FROM sale JOIN customer c ON c.id = customer WHERE city IS NULL", 1, func(b bench) {
		found := b.finds()
		s, novelties, err := b.Polish(found[len(found)-1], b.hasRows)
		if err != nil || s.Len() != 2 || len(novelties) != 1 || novelties[0].Description != "a first NULL in customer.city" {
			t.Errorf("got %d rows, %v, %v", s.Len(), novelties, err)
		}
		// The date has the layout of the user's own, and is near them without giving their year away.
		if script := b.script(s); !regexp.MustCompile(`'\d\d/\d\d/2020'`).MatchString(script) {
			t.Errorf("got\n%s", script)
		}
	})
}

func TestAnObstacleNamesWhatRefusesARow(t *testing.T) {
	const script = `CREATE TABLE a (id INTEGER PRIMARY KEY, n INT NOT NULL CHECK (n * n = 2)); CREATE TABLE b (a INT NOT NULL REFERENCES a)`
	generate(t, script, "SELECT * FROM b", 1, func(b bench) {
		found := b.finds()
		if at, reason := b.Obstacle(b.db.Schema.Table("b")); len(found) > 0 || at.Name != "a" || !strings.Contains(reason, "n * n = 2") {
			t.Errorf("%d states have rows; %s: %s", len(found), at.Name, reason)
		}
	})
}
