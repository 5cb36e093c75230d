// Package testbench sets up the parts of a generator for the tests of each.
package testbench

import (
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/rows"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/load"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
	"github.com/counterfactual-agent/cf/variants/rows/internal/study"
	"github.com/counterfactual-agent/cf/variants/rows/internal/today"
)

// Bench holds the parts, once they have studied some statements.
type Bench struct {
	*solve.Solver
	Builder *build.Builder
	Loader  *load.Loader
	Today   *today.Data
	Queries []*syntax.Query

	t *testing.T
}

// Run calls work on the goroutine of a connection, where a test may report errors but not stop.
// A statement that begins with "never " is taken for the query of a no_rows assumption.
func Run(t *testing.T, script string, statements []string, work func(*Bench)) {
	t.Helper()
	db := fixture.Open(t, script)
	_, err := rows.OnEmpty(t.Context(), db, value.Environment{Now: fixture.Now}, func(conn *sandbox.Conn) (any, error) {
		b := &Bench{Today: today.New(t.Context(), db, nil), t: t}
		var config load.Config
		var assumptions []assume.Assumption
		for _, statement := range statements {
			sql, isAssumed := strings.CutPrefix(statement, "never ")
			q, err := choice.Compile(conn, sql, db.Schema, choice.Options{Writes: true})
			if err != nil {
				return nil, err
			}
			if isAssumed {
				assumptions = append(assumptions, assume.Assumption{Kind: assume.NoRows, SQL: sql})
				config.Assumed = append(config.Assumed, model.Statement{SQL: sql, Query: q})
				continue
			}
			config.Statements = append(config.Statements, model.Statement{SQL: sql, Query: q})
			b.Queries = append(b.Queries, q.Syntax())
		}
		var err error
		if config.Rules, err = assume.Resolve(db.Schema, assumptions); err != nil {
			return nil, err
		}
		all := slices.Concat(config.Statements, config.Assumed)
		b.Solver = solve.New(conn, model.New(conn, db.Schema, all, config.Rules), dice.New(1), fixture.Now)
		if err := (&study.Study{Solver: b.Solver, Today: b.Today}).Run(all); err != nil {
			return nil, err
		}
		b.Builder = build.New(b.Solver)
		if b.Loader, err = load.New(conn, b.Model, config); err == nil {
			work(b)
		}
		return nil, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Column returns the column of a name such as sale.cents or :least, or nil if it is not in play.
func (b *Bench) Column(name string) *model.Column {
	if parameter, ok := strings.CutPrefix(name, ":"); ok {
		return b.Model.Parameters[parameter]
	}
	table, column, _ := strings.Cut(name, ".")
	declared := b.Model.Schema.Table(table)
	if t := b.Model.Table(declared); t != nil {
		return t.Column(declared.Column(column))
	}
	return nil
}

// State returns the rows of some lists such as "sale(id, cents) VALUES (1, 5), (2, 7)", with whatever else they need.
func (b *Bench) State(lists ...string) model.State {
	d := b.Builder.Draft(model.State{})
	for _, list := range lists {
		table, rest, _ := strings.Cut(list, "(")
		names, values, _ := strings.Cut(rest, ")")
		result, err := b.Conn.Query(values)
		if err != nil {
			b.t.Errorf("%s: %v", list, err)
			continue
		}
		for _, row := range result.Rows {
			given := map[*model.Column]value.Value{}
			for i, name := range strings.Split(names, ", ") {
				given[b.Column(table+"."+name)] = row.Values()[i]
			}
			d.AddRow(b.Model.Table(b.Model.Schema.Table(table)), given, true)
		}
	}
	return d.Finish()
}

// Test returns a test for states on which a query has a row.
func (b *Bench) Test(sql string) load.Test {
	return func() (bool, error) {
		result, err := b.Conn.Query(syntax.WithValues(sql, b.Model.ParametersOf(b.Loader.Current)))
		return err == nil && len(result.Rows) > 0, err
	}
}

// Shows reports whether a state is valid, and a query has a row on it.
func (b *Bench) Shows(s model.State, sql string) bool {
	shown, err := b.Loader.Try(s, b.Test(sql))
	if err != nil {
		b.t.Errorf("%s: %v", sql, err)
	}
	return shown
}
