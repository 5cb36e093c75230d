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
	Ordered      *bool               `json:"ordered,omitempty" doc:"Whether row order counts; by default it does where the query sorts."`
	Comparison   snapshot.Comparison `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"multiset ignores row order, ordered does not, set also ignores duplicates."`
	Tolerance    *float64            `json:"tolerance,omitempty" default:"1e-13" doc:"Relative tolerance for reals."`
	Strict       *bool               `json:"strict,omitempty" default:"true" doc:"An audit that could not test the query is inconclusive."`
	Now          string              `json:"now,omitempty" doc:"Pins the clock (RFC 3339); else it is searched."`
	TimeZone     string              `json:"time_zone,omitempty" doc:"Pins the zone (a value for TZ); else it is searched."`
	ForeignKeys  *bool               `json:"foreign_keys,omitempty" doc:"Whether writes enforce foreign keys; else both are tried."`
	Assumptions  []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules that rule findings out."`
	Parameters   assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched for each parameter, by name or number."`
	Writes       bool                `json:"writes,omitempty" default:"false" doc:"Allow INSERT, UPDATE, DELETE and REPLACE, run on a copy."`
	Lessons      []Lesson            `json:"lessons,omitempty" doc:"Lessons to hold the query to, most trusted first. Those of the nearest cf-eval.yaml follow."`
	Mistakes     []string            `json:"mistakes,omitempty" doc:"Look only for these catalogue mistakes."`
	Limit        *int                `json:"limit,omitempty" default:"5" doc:"How many findings to show."`
	Effort       *float64            `json:"effort,omitempty" default:"1" doc:"Multiplies the work allowed on today's data and, above 1, the search."`
	Seconds      *float64            `json:"seconds,omitempty" default:"30" doc:"Stop after this long, even with work left, and report what was found."`
}

// AuditOf returns the request to audit a statement under the options of a check. Those that steer only a check are passed over.
func AuditOf(databasePath, sql string, o snapshot.Options) AuditRequest {
	return AuditRequest{
		DatabasePath: databasePath, SQL: sql, Assumptions: o.Assumptions, Parameters: o.Parameters, Writes: o.Writes,
		Ordered: o.Ordered, Comparison: o.Comparison, Tolerance: o.Tolerance, Strict: o.Strict,
		Now: o.Now, TimeZone: o.TimeZone, ForeignKeys: o.ForeignKeys,
	}
}

// ReviewEffort is the effort of an audit that comes with another reply, and so should be quick on any data.
const ReviewEffort = 0.2

// Review lists the hidden bets of a query, most pressing first.
type Review struct {
	Findings        []Finding `json:"findings"`
	FindingsOmitted int       `json:"findings_omitted,omitempty"`
	Settled         []Settled `json:"settled,omitempty" doc:"Findings that a lesson has answered."`
	CorrectedSQL    string    `json:"corrected_sql,omitempty" doc:"Where several lessons apply, the query with all of their edits."`
	CutShort        bool      `json:"cut_short" doc:"A budget ended before everything was tried."`
	Inconclusive    bool      `json:"inconclusive,omitempty" doc:"The query could not be tested; a warning says why."`
	LookedFor       int       `json:"looked_for" doc:"How many kinds of mistake the query was held against."`
	Tried           []string  `json:"tried" doc:"The kinds that had a place in the query, and so were searched."`
}

// AuditReply is the review of one query.
type AuditReply struct {
	TaskID string `json:"task_id,omitempty"`
	Review
	Lessons []AppliedLesson `json:"lessons,omitempty" doc:"The lessons that apply. Each edit is also a finding."`
	NoRows  bool            `json:"no_rows,omitempty" doc:"The database has no rows, so nothing is said about today's data."`
	verb.Notes
}

// Finding is another reading of a query that parts from it on a valid state.
// In its witness the query is the reference and the alternative is the candidate.
type Finding struct {
	Mistake               string             `json:"mistake"`
	Lesson                string             `json:"lesson,omitempty" doc:"The title of the lesson that the finding comes from."`
	LessonID              string             `json:"lesson_id,omitempty"`
	Question              string             `json:"question" doc:"What to ask the data's owner."`
	Summary               string             `json:"summary"`
	TriggeredToday        bool               `json:"triggered_today" doc:"The two readings already differ on today's data."`
	UntestedToday         bool               `json:"untested_today,omitempty" doc:"The two readings could not be compared on today's data within the budgets."`
	AlternativeSQL        string             `json:"alternative_sql"`
	Witness               *Witness           `json:"witness"`
	Assumption            *assume.Assumption `json:"assumption,omitempty" doc:"The assumption that would settle the question. Absent where only the author's intent can, or today's data already breaks it."`
	AssumptionBrokenToday bool               `json:"assumption_broken_today,omitempty" doc:"Today's data already has the rows that the question asks about, so no assumption can rule them out."`
}
