package evaluate

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// AuditRequest asks for the hidden bets of one query, on a file or on a task's snapshot.
type AuditRequest struct {
	DatabasePath string              `json:"database_path,omitempty" doc:"The SQLite file; or give task_id."`
	TaskID       string              `json:"task_id,omitempty" doc:"Use this task's snapshot and assumptions."`
	SQL          string              `json:"sql,omitempty" doc:"The query; the task's reference by default."`
	Comparison   snapshot.Comparison `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"How results are compared; multiset, or the task's own, by default."`
	Assumptions  []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules that rule findings out."`
	Parameters   assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched for each parameter, by name or number."`
	Writes       bool                `json:"writes,omitempty" default:"false" doc:"Allow INSERT, UPDATE, DELETE and REPLACE, run on a copy."`
	Mistakes     []string            `json:"mistakes,omitempty" doc:"Look only for these catalogue mistakes."`
	Limit        *int                `json:"limit,omitempty" default:"5" doc:"How many findings to show."`
	Effort       *float64            `json:"effort,omitempty" default:"1" doc:"Multiplies the work allowed on today's data and, above 1, the search."`
	Seconds      *float64            `json:"seconds,omitempty" default:"30" doc:"Stop after this long, even with work left, and report what was found."`
}

// ReviewEffort is the effort of an audit that comes with another reply, and so should be quick on any data.
const ReviewEffort = 0.2

// Review lists the hidden bets of a query, most pressing first.
type Review struct {
	Findings        []Finding `json:"findings"`
	FindingsOmitted int       `json:"findings_omitted,omitempty"`
	CutShort        bool      `json:"cut_short" doc:"A budget ended before everything was tried."`
	LookedFor       int       `json:"looked_for" doc:"How many kinds of mistake the query was held against."`
	Tried           []string  `json:"tried" doc:"The kinds that had a place in the query, and so were searched."`
}

// AuditReply is the review of one query.
type AuditReply struct {
	TaskID string `json:"task_id,omitempty"`
	Review
	NoRows bool `json:"no_rows,omitempty" doc:"The database has no rows, so nothing is said about today's data."`
	verb.Notes
}

// Finding is another reading of a query that parts from it on a valid state.
// In its witness the query is the reference and the alternative is the candidate.
type Finding struct {
	Mistake               string             `json:"mistake"`
	Question              string             `json:"question" doc:"What to ask the data's owner."`
	Summary               string             `json:"summary"`
	TriggeredToday        bool               `json:"triggered_today" doc:"The two readings already differ on today's data."`
	UntestedToday         bool               `json:"untested_today,omitempty" doc:"The two readings could not be compared on today's data within the budgets."`
	AlternativeSQL        string             `json:"alternative_sql"`
	Witness               *Witness           `json:"witness"`
	Assumption            *assume.Assumption `json:"assumption,omitempty" doc:"The assumption that would settle the question. Absent where only the author's intent can, or today's data already breaks it."`
	AssumptionBrokenToday bool               `json:"assumption_broken_today,omitempty" doc:"Today's data already has the rows that the question asks about, so no assumption can rule them out."`
}
