package rows

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

const (
	moveSchema = `CREATE TABLE team (id INTEGER PRIMARY KEY, parent INT REFERENCES team);
		CREATE TABLE t (id INTEGER PRIMARY KEY, team INT NOT NULL REFERENCES team, n INT);
		CREATE TRIGGER unlucky BEFORE INSERT ON t WHEN EXISTS (SELECT 1 FROM t WHERE n = new.n + 13) BEGIN SELECT raise(ABORT, 'no'); END`
	joined = "SELECT n FROM t JOIN team ON team.id = t.team"
)

// moveCase says what a move can make of the usual state: one team, with two rows whose n are 40 and 70.
type moveCase struct {
	// statements are a statement, or a pair with " / " between them. The first is joined by default.
	statements string
	// need is that of the goal, for a move that is aimed: the last such goal of the statement.
	need coverage.Need
	// shows is a condition that some state must meet.
	shows string
	// prepare, if not nil, sets the occasion up.
	prepare func(*trial)
}

func count(rows string) string { return "(SELECT count(*) FROM " + rows + ")" }

var moveCases = map[string]moveCase{
	"satisfy": {statements: joined + " WHERE n * 3 = 2001", shows: count("t WHERE n = 667")},
	"count":   {statements: "SELECT 1 FROM t GROUP BY team HAVING count(*) = 20", shows: count("t") + " >= 20"},
	"descend": {
		statements: "WITH down(id, depth) AS (SELECT id, 0 FROM team UNION ALL " +
			"SELECT team.id, depth + 1 FROM team JOIN down ON parent = down.id WHERE depth < 9) SELECT 1 FROM down, t",
		shows: count("team WHERE parent NOT NULL") + " >= 9",
	},
	"scatter": {statements: joined + " WHERE 0", shows: count("t") + " > 2"},
	"steer":   {statements: joined + " / SELECT n % 100003 FROM t", shows: count("t WHERE n >= 100003")},
	"drop-refused": {
		shows: count("t") + " = 1",
		prepare: func(t *trial) {
			last := len(t.earlier.Rows) - 1
			t.try(t.earlier.WithValue(last, t.columnN(), value.Integer(27)), "1")
		},
	},
	"thin": {
		shows:   count("t") + " = 1",
		prepare: func(t *trial) { t.loader.Current, t.loader.Costly = t.earlier, true },
	},

	"null":   {shows: count("t WHERE n IS NULL")},
	"copy":   {shows: count("t WHERE n = 70") + " = 2"},
	"edge":   {shows: count("t WHERE n = 0")},
	"near":   {shows: count("t WHERE n IN (39, 41, 69, 71)")},
	"redraw": {shows: count("t WHERE n < 13")},
	"unusual": {
		statements: joined + " / SELECT n % 100003 FROM t", shows: count("t WHERE n > 100000"),
		prepare: func(t *trial) { t.differences() },
	},
	"twin":        {shows: count("t WHERE n = 40") + " = 2"},
	"twin-family": {shows: count("team") + " = 2 AND " + count("t") + " = 4"},
	"relax": {
		statements: joined + " WHERE team.id <> :p", shows: ":p IS NULL",
		prepare: func(t *trial) {
			t.relaxing = true
			t.earlier = t.builder.Draft(t.earlier).Finish()
		},
	},
	"series": {statements: joined + " GROUP BY team HAVING count(*) > 6", shows: count("t WHERE n BETWEEN 40 AND 45") + " = 6"},
	"share": {
		statements: "SELECT 100 * count(n)/count(*) FROM t / SELECT 100 FROM t", shows: count("t WHERE n IS NULL") + " = 1 AND " + count("t") + " > 20",
		prepare: func(t *trial) { t.differences() },
	},
	"drop":          {shows: count("t") + " = 1"},
	"satisfy-again": {statements: joined + " WHERE n = 555", shows: count("t WHERE n IN (40, 70, 555)") + " = 3"},
	"stray":         {statements: joined + " WHERE 0", shows: count("t") + " = 3"},

	"reach": {statements: joined + " WHERE n * 3 > 2001", need: coverage.Boundary, shows: count("t WHERE n = 667")},
	"reach-from-earlier": {
		statements: joined + " WHERE n * 3 > 2001", need: coverage.Boundary, shows: count("t WHERE n IN (40, 70, 667)") + " = 3",
	},
	"tune": {
		statements: "SELECT 1 FROM t GROUP BY team HAVING sum(n) - max(id) > 5000", need: coverage.Boundary,
		shows: count("(SELECT 1 FROM t GROUP BY team HAVING sum(n) - max(id) = 5000 AND count(*) > 1)"),
	},
	"blend": {
		statements: "SELECT 1 FROM t GROUP BY team HAVING avg(n IS NULL) > 0.05", need: coverage.Boundary,
		shows: count("(SELECT 1 FROM t GROUP BY team HAVING avg(n IS NULL) = 0.05)"),
	},
	"replicate": {
		statements: joined + " LIMIT 20", need: coverage.LimitCuts, shows: count("team") + " > 20 AND " + count("t") + " > 40",
		prepare: func(t *trial) { t.plainest = t.earlier },
	},
	"crowd": {
		statements: "SELECT id FROM (SELECT id, n FROM t ORDER BY id LIMIT :k * 10) WHERE n = 555", need: coverage.LimitCuts,
		shows: count("t WHERE n = 555") + " AND NOT " + count("(SELECT n FROM t ORDER BY id LIMIT :k * 10) WHERE n = 555"),
	},
}

func TestEachMoveMakesWhatItIsFor(t *testing.T) {
	const tries = 150
	for _, m := range moves {
		t.Run(m.name, func(t *testing.T) {
			c, ok := moveCases[m.name]
			if !ok {
				t.Fatal("the move has no case, want one in moveCases")
			}
			withTrial(t, c, func(usual trial) {
				for range tries {
					if usual.makes(m, c) {
						return
					}
				}
				t.Errorf("no state of %d has %s, want one that does", tries, c.shows)
			})
		})
	}
	if len(moveCases) != len(moves) {
		t.Errorf("got %d moves, want one for each of the %d cases", len(moves), len(moveCases))
	}
}

func (t trial) makes(m move, c moveCase) bool {
	t.builder.Mix = build.PlainMix
	t.drawn += steerAfter // Steering takes only a share of all work.
	t.blendedRows = 0
	if c.prepare != nil {
		c.prepare(&t)
	}
	if !m.apply(&t) {
		return false
	}
	states := []model.State{t.draft.Finish()}
	if t.followUp != nil {
		states = t.followUp(states[0], t.Aim)
	}
	return slices.ContainsFunc(states, func(s model.State) bool { return t.try(s, c.shows) })
}

// try reports whether a state is valid and meets a condition.
func (t *trial) try(s model.State, condition string) bool {
	met, _ := t.loader.Try(s, func() (bool, error) { // An error fails the test as a state that does not meet it.
		result, err := t.conn.Query(syntax.WithValues("SELECT 1 WHERE "+condition, t.model.ParametersOf(s)))
		return err == nil && len(result.Rows) > 0, err
	})
	return met
}

func (t *trial) columnN() *model.Column {
	declared := t.model.Schema.Table("t")
	return t.model.Table(declared).Column(declared.Column("n"))
}

// withTrial calls work with a trial, past the plain ones, that varies the usual state.
func withTrial(t *testing.T, c moveCase, work func(trial)) {
	t.Helper()
	db := fixture.Open(t, moveSchema)
	_, err := OnEmpty(t.Context(), db, value.Environment{Now: fixture.Now}, func(conn *sandbox.Conn) (any, error) {
		config, aim := Config{DB: db, Now: fixture.Now, Seed: 1, NullParameters: true}, Aim{}
		for i, sql := range strings.Split(cmp.Or(c.statements, joined), " / ") {
			q, err := choice.Compile(conn, sql, db.Schema, choice.Options{})
			if err != nil {
				return nil, err
			}
			config.Statements = append(config.Statements, Statement{SQL: sql, Query: q})
			aim.Statements = append(aim.Statements, i)
		}
		g, err := Open(t.Context(), conn, config)
		if err != nil {
			return nil, err
		}
		first := config.Statements[0].Query
		meter := coverage.NewMeter(conn, first, coverage.NewTables(conn, db.Schema, []*choice.Query{first}, g.MustBeEmpty))
		for _, goal := range meter.Goals {
			if goal.Need == c.need && c.need != coverage.TableRow {
				aim.Goal, aim.Gaps = goal, func() ([]float64, error) { return meter.Gaps(goal) }
			}
		}
		g.drawn = plainTrials + 1
		work(trial{Generator: g, Aim: aim, plans: g.plansFor(aim), earlier: usualState(g).state})
		return nil, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func usualState(g *Generator) State {
	insert := func(table string, values map[string]value.Value) operation.Operation {
		return operation.Operation{Kind: operation.Insert, Table: table, Values: values}
	}
	one := value.Integer(1)
	return g.Import([]operation.Operation{
		insert("team", map[string]value.Value{"id": one}),
		insert("t", map[string]value.Value{"id": one, "team": one, "n": value.Integer(40)}),
		insert("t", map[string]value.Value{"id": value.Integer(2), "team": one, "n": value.Integer(70)}),
	}, nil)
}

func TestALateFirstFindIsFollowedByItsNeighbours(t *testing.T) {
	withTrial(t, moveCase{}, func(usual trial) {
		usual.Acted(State{usual.earlier})
		for _, condition := range []string{count("t WHERE n IS NULL") + " = 2", count("t WHERE n = 70") + " = 2"} {
			if !slices.ContainsFunc(usual.queued, func(s model.State) bool { return usual.try(s, condition) }) {
				t.Errorf("no state that is queued has %s, want one that does", condition)
			}
		}
	})
}

func TestAKeptStateIsVariedLater(t *testing.T) {
	withTrial(t, moveCase{}, func(usual trial) {
		usual.Keep(State{usual.earlier})
		for range 100 {
			if len(usual.chooseEarlier().Rows) > 0 {
				return
			}
		}
		t.Error("the state was never chosen, want it now and then")
	})
}

func TestAnAvoidedNullDoesNotComeAgain(t *testing.T) {
	withTrial(t, moveCase{}, func(usual trial) {
		usual.Avoid([]Novelty{{Assumption: assume.Assumption{Kind: assume.NotNull, Table: "t", Columns: []string{"n"}}}})
		for range 200 {
			if s := usual.Next().state; usual.try(s, count("t WHERE n IS NULL")) {
				t.Errorf("got %v, want no NULL in t.n", s.Rows)
				return
			}
		}
	})
}
