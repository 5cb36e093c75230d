package migration

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// Apply returns the state that the migration makes of an image. The image itself is not changed.
func (s Script) Apply(ctx context.Context, image *sandbox.Image, options sandbox.Options, mode Mode) (*sandbox.Image, error) {
	return sandbox.Run(ctx, image, options, func(conn *sandbox.Conn) (*sandbox.Image, error) {
		if err := s.Run(conn, mode, nil); err != nil {
			return nil, err
		}
		return conn.Image(), nil
	})
}

// Run migrates a connection that has no transaction open, and commits. All steps together have the
// budgets of one statement. A step that does not finish gives an *Error, and leaves the connection
// as it was at that moment. Either way foreign keys are off afterwards.
//
// Before, which may be nil, is called ahead of each step with its position, and once more after the last.
func (s Script) Run(conn *sandbox.Conn, mode Mode, before func(step int) error) (err error) {
	limits := conn.Limits()
	r := runner{
		Script: s, conn: conn, limits: limits, private: !conn.Synthetic(),
		deadline: time.Now().Add(limits.Time), lastStep: conn.Steps() + limits.Steps,
	}
	if r.script, err = conn.Script(); err != nil {
		return err
	}
	defer func() {
		conn.LimitTime(limits.Time)
		conn.LimitSteps(limits.Steps)
		if failed := r.script.Close(); err == nil {
			err = failed
		}
	}()
	if err := conn.Exec(fmt.Sprintf("PRAGMA foreign_keys = %t", mode.ForeignKeys)); err != nil {
		return err
	}
	if mode.Transaction {
		if err := conn.Exec("BEGIN"); err != nil {
			return err
		}
	}
	for i := range len(s.Steps) + 1 {
		if before != nil {
			if err := before(i); err != nil {
				return err
			}
		}
		if i == len(s.Steps) {
			break
		}
		if err := r.step(i); err != nil {
			return err
		}
	}
	return r.commit(mode)
}

// runner is one run of a script.
type runner struct {
	Script
	conn   *sandbox.Conn
	script *sandbox.Script
	// private is set if the rows are the user's, so that no error may quote them.
	private bool
	// The budgets end at deadline, and when the connection has counted lastStep.
	limits   sandbox.Limits
	deadline time.Time
	lastStep int64
}

func (r *runner) step(i int) error {
	step := r.Steps[i]
	if step.Vacuum && !r.conn.InTransaction() {
		return nil
	}
	err := r.exec(step.SQL)
	failure := sandbox.AsFailure(err)
	if failure == nil {
		return err
	}
	if step.Ledger && failure.Unknown.Kind == sandbox.TableName {
		return nil
	}
	line := step.Line + strings.Count(step.SQL[:min(r.script.ErrorOffset(), len(step.SQL))], "\n")
	return &Error{File: r.File, Step: i, Line: line, Failure: failure}
}

func (r *runner) commit(mode Mode) error {
	if !r.conn.InTransaction() {
		return nil
	}
	var err error = &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "a transaction that the migration begins is never committed"}
	if mode.Transaction {
		err = r.exec("COMMIT")
	}
	failure := sandbox.AsFailure(err)
	if failure == nil || len(r.Steps) == 0 {
		return err
	}
	return &Error{File: r.File, Step: len(r.Steps), Line: r.Steps[len(r.Steps)-1].Line, Failure: failure}
}

// exec runs a statement within what is left of the budgets.
func (r *runner) exec(sql string) error {
	if err := r.overrun(); err != nil {
		return err
	}
	r.conn.LimitTime(time.Until(r.deadline))
	r.conn.LimitSteps(r.lastStep - r.conn.Steps())
	err := r.script.Exec(sql, r.private)
	switch {
	case errors.Is(err, sandbox.ErrNeedsApplication):
		return &sandbox.Failure{Reason: sandbox.Unsupported, Message: err.Error()}
	case sandbox.AsFailure(err) != nil && r.overrun() != nil:
		return r.overrun()
	}
	return err
}

// overrun returns a failure once a budget is spent.
func (r *runner) overrun() error {
	switch {
	case r.conn.Steps() >= r.lastStep:
		return &sandbox.Failure{Reason: sandbox.ExecutionLimit, Message: fmt.Sprintf("the step budget of %d ran out", r.limits.Steps)}
	case time.Now().After(r.deadline):
		return &sandbox.Failure{Reason: sandbox.ExecutionLimit, Message: fmt.Sprintf("the time budget of %s ran out", r.limits.Time)}
	}
	return nil
}
