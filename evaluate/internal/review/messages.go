// Package review answers "did this change what any query does?". It pairs the statements of two
// versions of a project, and checks each pair that differs on the new schema.
package review

import (
	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Files says where a project's SQL is, in paths as the user typed them.
type Files struct {
	DatabasePath string   `json:"database_path,omitempty" doc:"The schema: a .sql script, a folder of migrations or a SQLite file; else sqlc's."`
	Queries      []string `json:"queries,omitempty" doc:"Files and folders of queries; else sqlc's."`
	Sqlc         string   `json:"sqlc,omitempty" doc:"A sqlc configuration; else every one in this folder and below."`
	RulesPath    string   `json:"rules,omitempty" doc:"A file of assumptions and parameter rules; else the cf-eval.yaml nearest above each query."`
}

// Request names two versions of a project.
type Request struct {
	Base   string `json:"base,omitempty" doc:"The revision that the change is to be merged into."`
	Head   string `json:"head,omitempty" doc:"The revision that holds the change; else the files on disk."`
	Before string `json:"before,omitempty" doc:"The folder of the old version, to compare without git."`
	After  string `json:"after,omitempty" doc:"The folder of the new version."`
	Files
	Accept bool `json:"accept,omitempty" doc:"Record the present failures as intended, in cf-eval-accepted.yaml."`
	project.Rules
	Tolerance *float64 `json:"tolerance,omitempty" default:"1e-9" doc:"Relative tolerance for reals."`
	Seed      *int64   `json:"seed,omitempty" default:"1" doc:"Seed for the search."`
	Effort    *float64 `json:"effort,omitempty" default:"1" doc:"Multiplies the number of states that the search tries."`
	Strict    *bool    `json:"strict,omitempty" default:"true" doc:"Make a pass inconclusive if the search did not reach the edit."`
	Prove     *bool    `json:"prove,omitempty" default:"true" doc:"Try to prove the two equivalent before searching."`
	Audit     *bool    `json:"audit,omitempty" default:"true" doc:"Audit the statements that were added."`
}

// Report lists the statements that changed, by file and line.
type Report struct {
	Changes []*Change
	// Statements counts those of the new version, changed or not.
	Statements int
	verb.Notes
}

// Kind is what happened to a statement.
type Kind string

// The kinds of change.
const (
	Changed Kind = "changed"
	Added   Kind = "added"
	Removed Kind = "removed"
)

// Reply is what the JSON says of one statement. Its file and line are in the new version, unless it was removed.
type Reply struct {
	OK        bool        `json:"ok"`
	Error     *verb.Error `json:"error,omitempty"`
	File      string      `json:"file"`
	Line      int         `json:"line"`
	Name      string      `json:"name"`
	Kind      Kind        `json:"change"`
	MovedFrom string      `json:"moved_from,omitempty"`
	// Views names those that the statement reads and the change redefined.
	Views []string `json:"views_changed,omitempty"`
	align.ColumnChanges
	Parameters []align.Rename `json:"parameters_paired,omitempty"`
	Accepted   bool           `json:"accepted,omitempty"`
	*evaluate.Verdict
	Original evaluate.Outcome `json:"original,omitempty"`
	Audit    *evaluate.Review `json:"audit,omitempty"`
	verb.Notes
}

// Change is a reply, with what a report for people needs beyond it.
type Change struct {
	Reply
	// Before and After are nil in a version that lacks the statement.
	Before, After *project.Statement
	Redefined     []align.View
	// Compared holds the two texts that were checked, after their parameters and columns were paired.
	Compared evaluate.CheckRequest
	Schema   *schema.Schema
	NoRows   bool
	// Broken is set if the new statement does not compile, and the old one did.
	Broken bool
}

// Outcome is what a change means for the review as a whole.
type Outcome string

// The outcomes of a changed statement. Those of the others are their kinds.
const (
	Errored      Outcome = "error"
	Failed       Outcome = "fail"
	Inconclusive Outcome = "inconclusive"
	Accepted     Outcome = "accepted"
	Proved       Outcome = "proved"
	Searched     Outcome = "searched"
)

// Outcome sums the change up in a word.
func (c *Change) Outcome() Outcome {
	switch {
	case c.Error != nil:
		return Errored
	case c.Verdict == nil:
		return Outcome(c.Kind)
	case c.Accepted:
		return Accepted
	case c.Status == evaluate.Fail:
		return Failed
	case c.Status != evaluate.Pass:
		return Inconclusive
	case c.Proved:
		return Proved
	}
	return Searched
}

// Count returns how many changes have an outcome.
func (r Report) Count(outcome Outcome) (n int) {
	for _, c := range r.Changes {
		if c.Outcome() == outcome {
			n++
		}
	}
	return n
}
