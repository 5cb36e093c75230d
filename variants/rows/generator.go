// Package rows invents small valid states of a database that exercise given statements, and shrinks them.
//
// A [Generator] makes each state by one of the moves in moves.go: it builds rows that satisfy a statement, varies an
// earlier state, or carries values on which two statements' expressions part. A parameter is generated like a column
// of a table with one row. Values come from the statements, the schema and the assumptions, or are made up in the
// format of their column; none comes from the user's rows. Everything follows from the seed.
//
// The work is shared out as follows. Each package may use those above it.
//
//	domain   the values of each type
//	today    formats and rules of the user's rows
//	model    the tables and columns in play, and states of them
//	solve    values that meet one condition
//	study    which values matter for each column
//	build    rows that satisfy a statement, and changes of a state
//	steer    inputs on which two expressions part
//	load     a state in SQLite, and as operations
//	shrink   the smallest and plainest state that passes a test
package rows

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/load"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/shrink"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
	"github.com/counterfactual-agent/cf/variants/rows/internal/study"
	"github.com/counterfactual-agent/cf/variants/rows/internal/today"
)

// Config says what to invent rows for.
type Config struct {
	DB          *snapshot.Database
	Assumptions []assume.Assumption
	// Parameters narrows the values of the statements' parameters.
	Parameters assume.Parameters
	Now        time.Time
	// Statements are compiled on the generator's connection.
	Statements []Statement
	Seed       int64
	// DistrustsFormats trusts no format of a text that today's rows do not confirm: a date may be unreadable, and a document
	// malformed. It is for SQL that runs once on rows that anything may have written, as a migration does.
	// That may see any table, so the parents that no statement reads are loaded too.
	DistrustsFormats bool
	// NullParameters lets relaxed states make any parameter NULL, unless it has a rule or a write needs its value.
	NullParameters bool
	// Memo may be nil.
	Memo Memo
}

// Statement is a user's SQL and its compiled form.
type Statement = model.Statement

// Memo remembers, between processes, which rules today's data keeps. It calls find for a rule that it does not know.
type Memo func(ctx context.Context, rule string, find func() (bool, error)) (bool, error)

// Test looks at the state that is loaded and reports whether it has the property sought.
type Test = load.Test

// Novelty is something that a state needs and today's data never shows.
type Novelty = shrink.Novelty

// State is a set of invented rows, with a value for each parameter. It never changes, and belongs
// to the generator that made it. The zero State has no rows.
type State struct{ state model.State }

// Len returns the number of rows.
func (s State) Len() int { return s.state.Len() }

// Relaxed reports whether the state may break a format or a key that today's data does not confirm, and so is less believable.
func (s State) Relaxed() bool { return s.state.Relaxed }

// Generator invents states and tries them on one connection to the empty database.
type Generator struct {
	config   Config
	conn     *sandbox.Conn
	rand     *rand.Rand
	model    *model.Model
	solver   *solve.Solver
	study    *study.Study
	builder  *build.Builder
	loader   *load.Loader
	shrinker *shrink.Shrinker
	// plans has an entry for each statement, and then for each no_rows assumption. It is nil if that does not parse.
	plans []*build.Plan

	history
	steering steering
}

// OnEmpty calls work with a connection to the database's schema with no rows, under the budgets of a trial.
func OnEmpty[T any](
	ctx context.Context, db *snapshot.Database, environment value.Environment, work func(*sandbox.Conn) (T, error),
) (T, error) {
	const mostRows, mostBytes = 200_000, 8 << 20
	var zero T
	image, err := db.Empty(ctx)
	if err != nil {
		return zero, err
	}
	limits := sandbox.Limits{Time: db.Limits.Time, Memory: db.Limits.Memory, Steps: load.MostSteps, Rows: mostRows, Bytes: mostBytes}
	options := sandbox.Options{Limits: limits, Environment: environment, Synthetic: true}
	return sandbox.Run(ctx, image, options, func(conn *sandbox.Conn) (T, error) {
		// An automatic index costs more than it saves on a few rows, and hides the order in which they are stored.
		if err := conn.Exec("PRAGMA automatic_index = OFF"); err != nil {
			return zero, err
		}
		return work(conn)
	})
}

// Open studies the statements. The connection must come from OnEmpty.
func Open(ctx context.Context, conn *sandbox.Conn, config Config) (*Generator, error) {
	rules, err := assume.Resolve(config.DB.Schema, config.Assumptions)
	if err != nil {
		return nil, err
	}
	assumed, err := compileAssumed(conn, config.DB.Schema, rules)
	if err != nil {
		return nil, err
	}
	statements := slices.Concat(config.Statements, assumed)
	data := today.New(ctx, config.DB, config.Memo)
	g := &Generator{config: config, conn: conn, rand: dice.New(config.Seed)}
	g.model = model.New(conn, config.DB.Schema, statements, rules)
	g.model.LoadAll = g.model.LoadAll || config.DistrustsFormats
	g.solver = solve.New(conn, g.model, g.rand, config.Now)
	g.study = &study.Study{
		Solver: g.solver, Today: data, Rules: config.Parameters,
		DistrustsFormats: config.DistrustsFormats, NullParameters: config.NullParameters,
	}
	if err := g.study.Run(statements); err != nil {
		return nil, err
	}
	g.builder = build.New(g.solver)
	for _, statement := range statements {
		g.plans = append(g.plans, g.builder.Plan(statement.Syntax()))
	}
	g.loader, err = load.New(conn, g.model,
		load.Config{Statements: config.Statements, Assumed: assumed, Rules: rules, Parameters: config.Parameters})
	if err != nil {
		return nil, err
	}
	g.shrinker = &shrink.Shrinker{Model: g.model, Loader: g.loader, Builder: g.builder, Today: data}
	// Studying takes SQLite's errors for values that do not suit, so an ended context shows only here.
	return g, ctx.Err()
}

// compileAssumed returns the query of each no_rows assumption. States are built for those too, to come close to breaking them.
func compileAssumed(conn *sandbox.Conn, s *schema.Schema, rules []assume.Rule) ([]Statement, error) {
	var statements []Statement
	for _, r := range rules {
		if r.Kind != assume.NoRows {
			continue
		}
		q, err := choice.Compile(conn, r.SQL, s, choice.Options{})
		if err != nil {
			return nil, err
		}
		statements = append(statements, Statement{SQL: r.SQL, Query: q})
	}
	return statements, nil
}

// Try loads a state, runs the test on it and unloads it. It reports whether the state is valid
// and passes the test. The test is not run on a state that a constraint or an assumption refuses.
func (g *Generator) Try(s State, test Test) (passed bool, err error) {
	return g.loader.Try(s.state, test)
}

// Loaded returns the state on which a Test is being run.
func (g *Generator) Loaded() State { return State{g.loader.Current} }

// Shrink returns a state that passes the test and from which no row can go. Of one with hundreds of
// rows it drops only as many as a fixed amount of work allows.
func (g *Generator) Shrink(s State, test Test) (State, error) {
	small, err := g.shrinker.Shrink(s.state, test)
	return State{small}, err
}

// Polish shrinks a state, makes its values as plain as the test allows, and lists the novelties that remain.
func (g *Generator) Polish(s State, test Test) (State, []Novelty, error) {
	plain, novelties, err := g.shrinker.Polish(s.state, test)
	return State{plain}, novelties, err
}

// Work returns how much the generator has done, in units of about one small trial.
func (g *Generator) Work() int {
	if len(g.model.Tables) == 0 && g.drawn > 0 {
		return math.MaxInt // Statements with no table and no parameter have only one trial.
	}
	// A state that is refused costs little.
	return g.drawn - min(g.drawn, g.loader.Refused)*3/4 + g.loader.Work() + g.steering.work()
}

// Charge adds to the work the bytes that a statement returned, which its steps do not show.
func (g *Generator) Charge(bytes int) { g.loader.Charge(0, bytes) }

// Demand is how many times the usual work the statements need: large counts and many tables take large states.
func (g *Generator) Demand() float64 {
	const forSums, mostForTables, mostForCounts, usualTables = 2, 3, 8, 4
	demand := 1.0
	if g.model.ComparesSum {
		demand = forSums
	}
	demand = max(demand, min(mostForTables, float64(len(g.model.Tables))/usualTables))
	for _, n := range g.model.Counts {
		demand = max(demand, min(mostForCounts, float64(n)/smallCount))
	}
	return demand
}

// Unwieldy reports whether a state has so many rows, in so many tables, that joining them takes long.
func (g *Generator) Unwieldy(s State) bool {
	const manyRows, manyTables = 400, 3
	if len(s.state.Rows) <= manyRows {
		return false
	}
	var tables []*model.Table
	for _, r := range s.state.Rows {
		if r.Table.Read && r.Table.IsStored() {
			tables = lists.Add(tables, r.Table)
		}
	}
	return len(tables) >= manyTables
}

// MustBeEmpty reports whether an assumption allows a table no row.
func (g *Generator) MustBeEmpty(declared *schema.Table) bool {
	t := g.model.Table(declared)
	return t != nil && t.Empty
}

// Unsupported returns the reason why some row was refused for want of a function, collation or
// module that only the application has, or nil if none was.
func (g *Generator) Unsupported() *sandbox.Failure { return g.loader.Unsupported }

// Obstacle says what kept rows out of a table: the table at fault, which may be one that it needs
// rows in, and SQLite's reason. The reason is "" if none is known.
func (g *Generator) Obstacle(declared *schema.Table) (at *schema.Table, reason string) {
	needed := []*model.Table{g.model.Table(declared)}
	for i := 0; i < len(needed) && needed[i] != nil; i++ {
		t := needed[i]
		if t.Obstacle != nil {
			return t.Declared, t.Obstacle.Message
		}
		for _, k := range t.Parents {
			if k.IsRequired() {
				needed = lists.Add(needed, k.Parent)
			}
		}
	}
	return declared, ""
}
