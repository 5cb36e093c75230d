package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// Setting is everything besides the queries that decides a comparison.
type Setting struct {
	DB    *snapshot.Database
	Rules snapshot.Rules
	Roles judge.Roles
	// Now is the clock from which the search starts, unless the rules pin another.
	Now time.Time
	// Memo is nil where no state may be written.
	Memo rows.Memo
	// TimeLimit, if not 0, takes the place of a query's time budget.
	TimeLimit time.Duration
	// Deadline, if not zero, is when a search gives up. Its pairs then have a failure, and are no pass.
	Deadline time.Time
	// Indexed, if not nil, takes the place of the snapshot. It holds the same rows.
	Indexed *sandbox.Image
	// Upgraded, if not nil, is a candidate that runs after a migration of each invented state. Its guide stands for it.
	Upgraded *upgrade.Candidate

	// distrustsFormats is passed on to the generator.
	distrustsFormats bool
}

// Environment returns the one in which statements run unless a trial has another.
func (s Setting) Environment() value.Environment { return s.Rules.Environment(s.Now) }

// Trial is a state, as the operations that make it, a value for each parameter, and an environment.
type Trial struct {
	Operations []operation.Operation
	Parameters value.Parameters
	// Environment holds the parts that the trial depends on. The others are the setting's.
	Environment value.Environment
}

// only returns the trial with values for just the parameters of some statements.
func (t Trial) only(statements ...string) Trial {
	all := t.Parameters
	t.Parameters = nil
	for _, sql := range statements {
		for _, p := range syntax.Placeholders(sql) {
			if t.Parameters == nil {
				t.Parameters = value.Parameters{}
			}
			t.Parameters[p.Name] = all[p.Name]
		}
	}
	return t
}

// newJudge returns a judge whose first trial has begun.
func (s Setting) newJudge(conn *sandbox.Conn, parameters value.Parameters, small bool) *judge.Judge {
	if s.TimeLimit > 0 {
		conn.LimitTime(s.TimeLimit)
	}
	j := judge.New(conn, s.DB.Schema, s.Rules)
	j.Small, j.Roles = small, s.Roles
	if s.Upgraded != nil {
		j.Across(s.Upgraded)
	}
	j.Begin(parameters)
	return j
}

// OnWitness calls work with a judge for a trial that starts from the empty database.
// It checks every constraint and assumption on the way; a refusal is a *verb.Error.
func OnWitness[T any](ctx context.Context, s Setting, t Trial, work func(*judge.Judge) (T, error)) (T, error) {
	return replay(ctx, s, t, func(conn *sandbox.Conn, j *judge.Judge) (T, error) {
		n := int64(len(t.Operations))
		conn.LimitSteps(witnessSteps + stepsPerRowPair*n*n)
		return work(j)
	})
}

// Replay compares two statements on a trial built from scratch, as OnWitness builds it.
func Replay(ctx context.Context, s Setting, t Trial, referenceSQL, candidateSQL string) (judge.Ruling, error) {
	return replay(ctx, s, t, func(_ *sandbox.Conn, j *judge.Judge) (judge.Ruling, error) {
		return j.Compare(referenceSQL, candidateSQL)
	})
}

func replay[T any](ctx context.Context, s Setting, t Trial, work func(*sandbox.Conn, *judge.Judge) (T, error)) (T, error) {
	return rows.OnEmpty(ctx, s.DB, t.Environment.Or(s.Environment()), func(conn *sandbox.Conn) (T, error) {
		if _, err := operation.Apply(conn, s.DB.Schema, t.Operations, s.Rules.Assumptions, operation.BrokenIn(ctx, s.DB)); err != nil {
			var zero T
			return zero, err
		}
		// A witness shows what the statements do under the plans that its reader will get.
		if err := conn.Exec("PRAGMA automatic_index = ON"); err != nil {
			var zero T
			return zero, err
		}
		j := s.newJudge(conn, t.Parameters, true)
		j.AutomaticIndexes = true
		return work(conn, j)
	})
}

// OnSnapshot calls work with a judge for today's data. For statements with parameters, work
// passes each of [Arguments] to the judge's Begin.
func OnSnapshot[T any](ctx context.Context, s Setting, work func(*judge.Judge) (T, error)) (T, error) {
	return OnCase(ctx, s, operation.Snapshot, Trial{}, work)
}

// OnCase calls work with a judge for a case whose operations are known to keep the assumptions.
func OnCase[T any](ctx context.Context, s Setting, base operation.Base, t Trial, work func(*judge.Judge) (T, error)) (T, error) {
	s.Rules.Pinned = t.Environment.Or(s.Rules.Pinned)
	return Enter(ctx, s, base, t.Operations, nil, func(conn *sandbox.Conn, _ operation.Effect) (T, error) {
		return work(s.newJudge(conn, t.Parameters, false))
	})
}

// Enter applies operations to a private overlay, checks the given assumptions, and calls work on the state.
func Enter[T any](ctx context.Context, s Setting, base operation.Base, operations []operation.Operation, assumptions []assume.Assumption,
	work func(*sandbox.Conn, operation.Effect) (T, error),
) (none T, err error) {
	image := cmp.Or(s.Indexed, s.DB.Image)
	var broken *operation.BrokenKeys
	if base == operation.Empty {
		broken = operation.BrokenIn(ctx, s.DB)
		if image, err = s.DB.Empty(ctx); err != nil {
			return none, err
		}
	}
	options := sandbox.Options{Limits: s.DB.Limits, Environment: s.Environment(), Synthetic: base == operation.Empty}
	return sandbox.Run(ctx, image, options, func(conn *sandbox.Conn) (none T, err error) {
		var effect operation.Effect
		if len(operations)+len(assumptions) > 0 {
			if effect, err = operation.Apply(conn, s.DB.Schema, operations, assumptions, broken); err != nil {
				return none, err
			}
		}
		return work(conn, effect)
	})
}

// Arguments invents a few sets of values for the parameters of some statements, to try on rows
// that the search did not make. Each keeps what is given. Statements with no parameters get one empty set.
func Arguments(ctx context.Context, s Setting, given value.Parameters, statements ...string) ([]value.Parameters, error) {
	missing := func(p syntax.Placeholder) bool { _, known := given[p.Name]; return !known }
	if !slices.ContainsFunc(statements, func(sql string) bool { return slices.ContainsFunc(syntax.Placeholders(sql), missing) }) {
		return []value.Parameters{given}, nil
	}
	return rows.OnEmpty(ctx, s.DB, s.Environment(), func(conn *sandbox.Conn) ([]value.Parameters, error) {
		var compiled []rows.Statement
		j := s.newJudge(conn, nil, true)
		for _, sql := range statements {
			statement, err := j.Statement(sql)
			if err != nil {
				return nil, err
			}
			compiled = append(compiled, rows.Statement{SQL: sql, Query: statement.Query})
		}
		g, err := rows.Open(ctx, conn, s.config(compiled))
		if err != nil {
			return nil, err
		}
		sets, err := g.Arguments(given, inventedArguments)
		if len(sets) == 0 && err == nil {
			err = verb.Errorf(verb.InvalidInput, "parameters: no values were found that keep the rules").WithHint("Give some in values.")
		}
		return sets, err
	})
}

func (s Setting) config(statements []rows.Statement) rows.Config {
	return rows.Config{
		DB: s.DB, Assumptions: s.Rules.Assumptions, Parameters: s.Rules.Parameters,
		Now: s.Environment().Now, Seed: s.Rules.Seed, Memo: s.Memo, Statements: statements, DistrustsFormats: s.distrustsFormats,
	}
}
