// Package migration runs one migration on a private state in the sandbox, as its tool would.
//
// [Parse] divides a file into steps. [Script.Run] runs them on a connection, and [Script.Apply] on
// an image. A [Mode] holds the two choices of a tool that change what a migration does.
package migration

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/internal/script"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// Step is one statement of a migration, with its line.
type Step = script.Step

// Script is what a migration runs on the way up.
type Script struct {
	// File is the name that messages show.
	File  string
	Steps []Step
	// NoTransaction is set if a comment asks the tool not to wrap the file in a transaction.
	NoTransaction bool
}

// Parse divides a migration into its steps, and leaves out any section for the way down.
func Parse(file, text string) (Script, error) {
	steps, noTransaction, err := script.Steps(file, text)
	return Script{File: file, Steps: steps, NoTransaction: noTransaction}, err
}

// Mode is how a tool runs a migration.
type Mode struct {
	// Transaction wraps the file in one, where PRAGMA foreign_keys does nothing.
	Transaction bool
	// ForeignKeys says whether they are enforced at the start.
	ForeignKeys bool
}

// Error says where a migration stopped, and why. It wraps a [sandbox.Failure].
type Error struct {
	File string
	// Step is the position of the statement. It is len(Steps) for the tool's own COMMIT, whose Line is the last statement's.
	Step, Line int
	Failure    *sandbox.Failure
}

func (e *Error) Error() string {
	return fmt.Sprintf("%q line %d: %s", e.File, e.Line, e.Failure.Message)
}

func (e *Error) Unwrap() error { return e.Failure }

// Raised reports whether SQLite itself refused the statement. Otherwise the sandbox did, for one of
// its limits or for want of the application, and what would really happen is not known.
func (e *Error) Raised() bool { return e.Failure.Reason == sandbox.QueryFailed }
