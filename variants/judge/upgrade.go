package judge

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// onNewSchema ends the text of a statement that runs after the migration. It outlasts a rewrite.
const onNewSchema = "\n-- on the new schema"

// across is what a judge keeps to run a candidate after a migration.
type across struct {
	*upgrade.Candidate
	// run is started when first needed.
	run *upgrade.Run
	// parameters are those of the current trial.
	parameters value.Parameters
	// trial is the one whose state was last migrated, and migrated is false if the migration refused that.
	trial    int
	migrated bool
}

// Across makes a candidate's guide stand for the candidate in every comparison: that runs on the migrated state,
// and effects are compared on what both schemas hold. It must be called before any statement is compiled.
func (j *Judge) Across(c *upgrade.Candidate) { j.across = &across{Candidate: c} }

// compile compiles a statement on the connection to which it belongs.
func (j *Judge) compile(sql string, options choice.Options) (*choice.Query, error) {
	a := j.across
	if a == nil {
		return choice.Compile(j.conn, sql, j.schema, options)
	}
	if !runsAfter(sql) {
		options.View = a.ofOld
		return choice.Compile(j.conn, sql, j.schema, options)
	}
	options.View = a.run.OfNew
	return choice.Compile(a.run.Conn, sql, a.After.Schema, options)
}

func runsAfter(sql string) bool { return strings.HasSuffix(sql, onNewSchema) }

// ofOld leaves an effect as it is unless a comparison has migrated the state.
func (a *across) ofOld(effect *value.Effect) error {
	if !a.migrated {
		return nil
	}
	return a.run.OfOld(effect)
}

// compareAcross is Compare for a judge that has a migration.
func (j *Judge) compareAcross(referenceSQL, candidateSQL string) (Ruling, error) {
	a := j.across
	err := j.migrate()
	if failure := sandbox.AsFailure(err); failure != nil {
		return Ruling{Failure: &sandbox.Failure{Reason: failure.Reason, Message: "the migration: " + failure.Message}}, nil
	}
	// A state that cannot be migrated, and a write that only the old schema refuses, show nothing.
	nothing := Ruling{Outcome: Match, Reference: &value.Result{}, Candidate: &value.Result{}}
	if err != nil || !a.migrated {
		return nothing, err
	}
	ruling, err := j.compare(a.textOf(referenceSQL), a.textOf(candidateSQL), Known{})
	if ruling.Outcome == Different && refused(ruling.Reference) && a.Lifts(ruling.Reference.Effect.Refusal) {
		return nothing, err
	}
	return ruling, err
}

func (a *across) textOf(sql string) string {
	if sql == a.Guide {
		return a.SQL + onNewSchema
	}
	return sql
}

// Migrated returns the rows that the candidate finds on the current trial, as a script for the new schema.
func (j *Judge) Migrated() (string, error) {
	if err := j.migrate(); err != nil {
		return "", err
	}
	return j.across.run.Script()
}

// migrate brings the second connection up to the current trial.
func (j *Judge) migrate() error {
	a := j.across
	if a.run != nil && a.trial == j.trial {
		return nil
	}
	var err error
	if a.run == nil {
		if a.run, err = a.Start(j.conn); err != nil {
			return err
		}
	}
	a.run.Conn.Bind(a.parameters)
	if a.migrated, err = a.run.Migrate(); err == nil {
		a.trial = j.trial
	}
	return err
}
