// Package rows invents small valid states of a database that exercise given statements, and shrinks them.
//
// A [Generator] builds rows that satisfy the joins and conditions of each statement and then varies
// them. A parameter is generated like a column of a table with one row. Values come from the
// statements, the schema and the assumptions, or are made up in the format of their column; none
// comes from the user's rows. Everything follows from the seed.
package rows

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
)

// Config says what to invent rows for.
type Config struct {
	DB          *snapshot.Database
	Assumptions []assume.Assumption
	// Parameters narrows the values of the statements' parameters.
	Parameters assume.Parameters
	Now        time.Time
	// Statements are compiled on the generator's connection. Queries follow them, and must compile.
	Statements []Statement
	Queries    []string
	Seed       int64
	// Memo may be nil.
	Memo Memo
}

// Statement is a user's SQL and its compiled form.
type Statement struct {
	SQL string
	*choice.Query
}

// Generator invents states and tries them on one connection to the empty database.
type Generator struct {
	model   *model
	sampler *sampler
	solver  *solver
	loader  *loader
	today   *today
	// plans has an entry for each statement, which is nil if it does not parse.
	plans []*plan

	drawn int
	// last is the state that was drawn last.
	last State
	// active are the latest states on which the reference found something, the last of them in trial
	// lastActed, and plainest is a small one.
	active    []State
	lastActed int
	plainest  State
	// kept are states that reached new goals, and queued those that are to be tried next.
	kept, queued []State
}

// Test looks at the state that is loaded and reports whether it has the property sought.
type Test func() (bool, error)

// OnEmpty calls work with a connection to the database's schema with no rows, under the budgets of a trial.
func OnEmpty[T any](ctx context.Context, db *snapshot.Database, now time.Time, work func(*sandbox.Conn) (T, error)) (T, error) {
	var zero T
	image, err := db.Empty(ctx)
	if err != nil {
		return zero, err
	}
	limits := sandbox.Limits{Time: db.Limits.Time, Memory: db.Limits.Memory, Steps: replaySteps, Rows: trialRows, Bytes: trialBytes}
	return sandbox.Run(ctx, image, sandbox.Options{Limits: limits, Now: now, Synthetic: true}, func(conn *sandbox.Conn) (T, error) {
		// An automatic index costs more than it saves on a few rows, and hides the order in which they are stored.
		if err := conn.Exec("PRAGMA automatic_index = OFF"); err != nil {
			return zero, err
		}
		return work(conn)
	})
}

// Open studies the statements. The connection must come from OnEmpty.
func Open(ctx context.Context, conn *sandbox.Conn, config Config) (*Generator, error) {
	m, s := newModel(config.DB.Schema), newSampler(config.Seed, config.Now)
	g := &Generator{
		model: m, sampler: s, solver: newSolver(conn, m, s), loader: &loader{conn: conn, model: m, parameters: config.Parameters},
		today: &today{ctx: ctx, db: config.DB, memo: config.Memo},
	}
	if err := g.study(conn, config); err != nil {
		return nil, err
	}
	if err := g.loader.prepare(); err != nil {
		return nil, err
	}
	// Studying takes SQLite's errors for values that do not suit, so an ended context shows only here.
	return g, ctx.Err()
}

// Try loads a state, runs the test on it and unloads it. It reports whether the state is valid
// and passes the test. The test is not run on a state that a constraint or an assumption refuses.
func (g *Generator) Try(s State, test Test) (passed bool, err error) { return g.loader.try(s, test) }

// Work returns how much the generator has done, in units of about one small trial.
func (g *Generator) Work() int {
	if len(g.model.tables) == 0 && g.drawn > 0 {
		return math.MaxInt // Statements with no table and no parameter have only one trial.
	}
	// A state that is refused costs little.
	return g.drawn - min(g.drawn, g.loader.refused)*3/4 + g.loader.work()
}

// Charge adds to the work the bytes that a statement returned, which its steps do not show.
func (g *Generator) Charge(bytes int) { g.loader.bytes += int64(bytes) }

// Demand is how many times the usual work the statements need: large counts and many tables take large states.
func (g *Generator) Demand() float64 {
	demand := 1.0
	if g.model.comparesAggregate {
		demand = 2
	}
	demand = max(demand, min(wideDemand, float64(len(g.model.tables))/usualTables))
	for _, n := range g.model.counts {
		demand = max(demand, min(mostDemand, float64(n)/smallCount))
	}
	return demand
}

// Unwieldy reports whether a state has so many rows, in so many tables, that joining them takes long.
func (g *Generator) Unwieldy(s State) bool {
	tables := map[*table]bool{}
	for i := 0; i < len(s.rows) && len(s.rows) > unwieldyRows; i++ {
		if t := s.rows[i].table; t.read && t.role == stored {
			tables[t] = true
		}
	}
	return len(tables) >= unwieldyTables
}

// Refused returns how many states a constraint or an assumption has refused.
func (g *Generator) Refused() int { return g.loader.refused }

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// distinct drops the repeats from a list of any length, in place.
func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

// unlessFailure drops an error that only says that SQLite refused one state.
func unlessFailure(err error) error {
	if sandbox.AsFailure(err) != nil {
		return nil
	}
	return err
}
