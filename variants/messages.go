package variants

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Partition is the half of a suite that a case belongs to.
type Partition string

// The partitions.
const (
	Practice Partition = "practice"
	Holdout  Partition = "holdout"
)

// Check returns the partition, which is Practice if p is empty, or an error if there is no such partition.
func (p Partition) Check() (Partition, error) {
	switch p {
	case "", Practice:
		return Practice, nil
	case Holdout:
		return Holdout, nil
	}
	return "", verb.Errorf(verb.InvalidInput, "partition must be practice or holdout").
		WithHint(verb.Suggest(string(p), []string{"practice", "holdout"}))
}

// Case is a state of a task's database on which queries are compared.
type Case struct {
	ID         string
	Name       string
	Partition  Partition
	Generated  bool
	Base       operation.Base
	Operations []operation.Operation
	// Parameters are the case's own values. Those that it lacks are invented when it is run.
	Parameters value.Parameters
	// Environment is set for a kept witness that depends on one.
	Environment value.Environment
	// Changed lists the tables that the operations write, through triggers and cascades too.
	// It is nil for a generated case.
	Changed []string
	// Reference sums up the reference's result here. It is zero for a generated case, for a write,
	// and where a parameter has no value.
	Reference value.Summary
	// CarriedFrom lists the earlier tasks that this variant was part of.
	CarriedFrom []string
}

// Strength says how many near misses of the reference the cases of a partition tell from it.
type Strength struct {
	NearMisses int `json:"near_misses"`
	Caught     int `json:"caught"`
}

// Suite is one partition of a task's frozen cases.
type Suite struct {
	Cases []Case
	// Strength is nil unless the task generates cases.
	Strength *Strength
	verb.Notes
}

// AddRequest asks for a new variant.
type AddRequest struct {
	TaskID     string                `json:"task_id" required:"true" doc:"The id that registration returned."`
	Name       string                `json:"name" required:"true" doc:"What the variant shows, in a few words."`
	Operations []operation.Operation `json:"operations" doc:"Changes, applied in order; all of them or none. Required unless parameters is given."`
	Partition  Partition             `json:"partition,omitempty" piped:"never" enum:"practice,holdout" default:"practice" doc:"practice cases guide the fix; holdout cases check it afterwards."`
	Base       operation.Base        `json:"base,omitempty" enum:"snapshot,empty" default:"snapshot" doc:"Start from today's rows, or from the schema with no rows."`
	Parameters value.Parameters      `json:"parameters,omitempty" doc:"Values for the statement's parameters, by name or number."`
}

// AddReply names the new variant.
type AddReply struct {
	TaskID                           string    `json:"task_id"`
	VariantID                        string    `json:"variant_id"`
	Partition                        Partition `json:"partition"`
	BusinessConstraintsRequireReview bool      `json:"business_constraints_require_review"`
	RowsChanged                      int       `json:"rows_changed"`
	verb.Notes
}

// GenerateRequest asks for practice cases that tell a task's reference from its near misses.
type GenerateRequest struct {
	TaskID string `json:"task_id" required:"true" doc:"The id that registration returned."`
	Seed   *int64 `json:"seed,omitempty" doc:"Seed for generation; the task's own by default."`
}

// GenerateReply holds generated cases as requests that would add them. Nothing is stored.
type GenerateReply struct {
	TaskID   string       `json:"task_id"`
	Variants []AddRequest `json:"variants"`
	Strength Strength     `json:"strength"`
	verb.Notes
}

// ShowRequest asks for a task's caller-written variants.
type ShowRequest struct {
	TaskID    string `json:"task_id" required:"true" doc:"The id that registration returned."`
	VariantID string `json:"variant_id,omitempty" doc:"Show only this variant, with its operations."`
	Limit     *int   `json:"limit,omitempty" default:"20" doc:"How many of the newest variants to list."`
}

// ShowReply describes a task's caller-written variants, oldest first.
type ShowReply struct {
	TaskID          string    `json:"task_id"`
	Frozen          bool      `json:"frozen"`
	VariantCounts   Counts    `json:"variant_counts"`
	Variants        []Outline `json:"variants"`
	VariantsOmitted int       `json:"variants_omitted,omitempty"`
	verb.Notes
}

// Counts are numbers of variants by partition.
type Counts struct {
	Practice int `json:"practice"`
	Holdout  int `json:"holdout"`
}

func (c Counts) total() int { return c.Practice + c.Holdout }

// Outline is a variant in brief. It has operations and parameters only when that one variant was asked for.
type Outline struct {
	VariantID  string                `json:"variant_id"`
	Name       string                `json:"name"`
	Partition  Partition             `json:"partition"`
	Base       operation.Base        `json:"base"`
	Operations []operation.Operation `json:"operations,omitempty"`
	Parameters value.Parameters      `json:"parameters,omitempty"`
}

// ExportRequest asks for a case as a SQLite file.
type ExportRequest struct {
	TaskID    string `json:"task_id" required:"true" doc:"The id that registration returned."`
	VariantID string `json:"variant_id" required:"true" doc:"A variant, or the case_id of a generated practice case."`
	Output    string `json:"output" required:"true" doc:"The file to write; it must not exist."`
}

// ExportReply names the file that was written.
type ExportReply struct {
	TaskID    string `json:"task_id"`
	VariantID string `json:"variant_id"`
	Output    string `json:"output"`
	// Parameters are the case's own values, which a database file has no place for.
	Parameters value.Parameters `json:"parameters,omitempty"`
	verb.Notes
}
