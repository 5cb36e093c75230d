package variants

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

const invalidVariant = "invalid_variant"

// vetted is a case that was applied, with what that showed.
type vetted struct {
	Case
	fingerprint string
	rows        int
	notes       verb.Notes
}

func settingOf(db *snapshot.Database, task snapshot.Task) search.Setting {
	return search.Setting{DB: db, Rules: task.Rules, Now: task.Now}
}

// vet checks that a caller's variant is valid and that the reference finishes on it.
func vet(ctx context.Context, db *snapshot.Database, task snapshot.Task, c Case) (vetted, error) {
	setting := settingOf(db, task)
	var err error
	if c.Parameters, err = checkParameters(ctx, setting, task.ReferenceSQL, c.Parameters); err != nil {
		return vetted{}, err
	}
	arguments, err := search.Arguments(ctx, setting, c.Parameters, task.ReferenceSQL)
	if err != nil {
		return vetted{}, err
	}
	// Each statement has a budget of its own, but every evaluation will run all of them.
	budget := 2 * db.Limits.Time
	timed, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	v, err := search.Enter(timed, setting, c.Base, c.Operations, task.Assumptions,
		func(conn *sandbox.Conn, effect operation.Effect) (v vetted, err error) {
			v = vetted{Case: c, rows: effect.Rows}
			v.Changed = effect.Tables
			if effect.Digest == "" && len(c.Operations) > 0 {
				v.notes.Warn(operation.NoEffect, "the operations undo each other, so the variant has the rows of its base")
			}
			if len(effect.Mistyped) > 0 {
				v.notes.Warn("type_mismatch", "a value that is not a number went into %.500s", strings.Join(effect.Mistyped, ", "))
			}
			if v.fingerprint, err = fingerprint(c, effect); err == nil {
				v.Reference, err = runReference(conn, db, task, v.Case, arguments)
			}
			return v, err
		})
	switch failure := sandbox.AsFailure(err); {
	case failure != nil:
		err = verb.Errorf(invalidVariant, "the reference does not finish on this variant (%s): %s", failure.Reason, failure.Message)
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		err = verb.Errorf(invalidVariant, "the operations and the reference take longer than the limit of %v", budget).
			WithHint("Use fewer operations, or find their rows by an indexed column.")
	}
	return v, err
}

// fingerprint is equal for cases with the same rows and the same values of their own.
func fingerprint(c Case, effect operation.Effect) (string, error) {
	rows := string(c.Base) + ":" + effect.Digest
	if len(c.Parameters) == 0 {
		return rows, nil
	}
	values, err := json.Marshal(c.Parameters)
	return fmt.Sprintf("%s:%x", rows, sha256.Sum256(values)), err
}

// runReference runs the reference on a case with each set of arguments. It sums up the result
// only if there is just one to be had: the reference is a query, and the case gives all its parameters.
func runReference(
	conn *sandbox.Conn, db *snapshot.Database, task snapshot.Task, c Case, arguments []value.Parameters,
) (summary value.Summary, err error) {
	ordered, parameters := task.Comparison == snapshot.Ordered, len(syntax.Placeholders(task.ReferenceSQL))
	reference, err := choice.Compile(conn, task.ReferenceSQL, db.Schema, choice.Options{Ordered: ordered, Writes: task.Writes})
	if err != nil {
		return summary, err
	}
	if parameters == 0 && !task.Writes && c.Base == operation.Snapshot && !reference.Stmt.DependsOn(c.Changed) {
		return task.Reference, nil
	}
	for _, values := range arguments {
		conn.Bind(values)
		result, err := reference.Stmt.Query()
		if err != nil {
			return summary, err
		}
		if len(c.Parameters) == parameters && !task.Writes {
			summary = result.Summary(ordered)
		}
	}
	return summary, nil
}
