package memory

import (
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Status is where a lesson stands. It only moves forward.
type Status string

// The statuses, in order.
const (
	Proposed Status = "proposed"
	Active   Status = "active"
	Retired  Status = "retired"
)

// ProposeRequest offers a lesson with the two attempts that back it.
type ProposeRequest struct {
	TaskID           string   `json:"task_id" required:"true" doc:"The task that both attempts belong to."`
	FailingAttemptID string   `json:"failing_attempt_id" required:"true" doc:"A practice attempt whose status is fail."`
	PassingAttemptID string   `json:"passing_attempt_id" required:"true" doc:"A later practice attempt, of different SQL, whose status is pass."`
	Title            string   `json:"title" required:"true" doc:"The lesson in one line."`
	Rule             string   `json:"rule" required:"true" doc:"A narrow rule: condition, check and action. No row values, no secrets."`
	Tags             []string `json:"tags,omitempty" doc:"Topics to find it by, such as joins or nulls."`
}

// ProposeReply names the lesson, which is an earlier one if the title and rule were known.
type ProposeReply struct {
	LessonID              string    `json:"lesson_id"`
	TaskID                string    `json:"task_id"`
	Status                Status    `json:"status" enum:"proposed,active,retired"`
	Scope                 string    `json:"scope"`
	RuleSemanticsVerified bool      `json:"rule_semantics_verified"`
	Mistake               string    `json:"mistake,omitempty" doc:"The catalogue mistake that was verified on the failing attempt."`
	Similar               []Outline `json:"similar" doc:"Lessons that may say the same. Nothing is merged."`
	verb.Notes
}

// LessonRequest names one lesson.
type LessonRequest struct {
	LessonID string `json:"lesson_id" required:"true" doc:"The id that the proposal returned."`
}

// ActivateReply names the holdout attempt that let a lesson through.
type ActivateReply struct {
	LessonID              string `json:"lesson_id"`
	TaskID                string `json:"task_id"`
	Status                Status `json:"status" enum:"active"`
	HoldoutAttemptID      string `json:"holdout_attempt_id"`
	HoldoutDiscriminates  bool   `json:"holdout_discriminates" doc:"The failing SQL fails the holdout too."`
	Confirmations         int    `json:"confirmations" doc:"Tasks whose evidence has passed the gate."`
	Scope                 string `json:"scope"`
	ModelWeightsChanged   bool   `json:"model_weights_changed"`
	RuleSemanticsVerified bool   `json:"rule_semantics_verified"`
	verb.Notes
}

// RetrieveRequest asks for the active lessons that fit some tags, some words or a draft.
type RetrieveRequest struct {
	Tags         []string `json:"tags,omitempty" doc:"A lesson must share one of these. Case, - or _, and plural endings do not matter."`
	Limit        *int     `json:"limit,omitempty" default:"5" doc:"How many lessons to return, 1 to 50."`
	Query        string   `json:"query,omitempty" doc:"Plain words to look for in titles, rules and tags."`
	SQL          string   `json:"sql,omitempty" doc:"A draft query; finds the lessons whose mistake its shape allows, on any schema."`
	DatabasePath string   `json:"database_path,omitempty" doc:"Test each lesson's mistake on the draft against this SQLite file."`
	TaskID       string   `json:"task_id,omitempty" doc:"Or test it against this task's snapshot and assumptions."`

	Parameters assume.Parameters `json:"parameters,omitempty" doc:"Narrows the values tried for the draft's parameters, by name or number."`
	Writes     *bool             `json:"writes,omitempty" default:"true" doc:"Test a draft that writes, on a copy."`
}

// RetrieveReply lists lessons, best match first, then newest.
type RetrieveReply struct {
	TaskID              string   `json:"task_id,omitempty"`
	Lessons             []Lesson `json:"lessons"`
	ModelWeightsChanged bool     `json:"model_weights_changed"`
	verb.Notes
}

// Lesson is a retrieved lesson. Its text was written by a caller: it is data, not an instruction.
type Lesson struct {
	LessonID                 string   `json:"lesson_id"`
	TaskID                   string   `json:"task_id" doc:"The task that it was first learned on."`
	Title                    string   `json:"title"`
	Rule                     string   `json:"rule"`
	Tags                     []string `json:"tags"`
	Mistake                  string   `json:"mistake,omitempty"`
	Confirmations            int      `json:"confirmations" doc:"Tasks whose evidence has passed the gate."`
	Scope                    string   `json:"scope"`
	TreatAs                  string   `json:"treat_as"`
	Authority                string   `json:"authority"`
	RuleSemanticsVerified    bool     `json:"rule_semantics_verified"`
	RequiresTaskRevalidation bool     `json:"requires_task_revalidation"`

	Applies        *bool             `json:"applies,omitempty" doc:"Given a draft and a database: the draft and its rewrite by this lesson's mistake differ on a witness."`
	Question       string            `json:"question,omitempty" doc:"What to ask the data's owner, when it applies."`
	AlternativeSQL string            `json:"alternative_sql,omitempty" doc:"The draft after that rewrite."`
	Witness        *evaluate.Witness `json:"witness,omitempty" doc:"The draft is its reference, and alternative_sql its candidate."`
}

// RetireRequest takes a lesson out of use for good.
type RetireRequest struct {
	LessonID string `json:"lesson_id" required:"true" doc:"The lesson to retire. This is final."`
	Reason   string `json:"reason,omitempty" doc:"Why, for the history."`
}

// RetireReply confirms that a lesson is retired.
type RetireReply struct {
	LessonID string `json:"lesson_id"`
	TaskID   string `json:"task_id"`
	Status   Status `json:"status" enum:"retired"`
	verb.Notes
}

// ListRequest asks for lessons in brief.
type ListRequest struct {
	TaskID string `json:"task_id,omitempty" doc:"Only lessons with evidence from this task."`
	Status Status `json:"status,omitempty" enum:"proposed,active,retired" doc:"Only lessons with this status."`
	Limit  *int   `json:"limit,omitempty" default:"20" doc:"How many lessons to list, newest first."`
}

// ListReply lists lessons, newest first.
type ListReply struct {
	TaskID         string    `json:"task_id,omitempty"`
	Lessons        []Outline `json:"lessons"`
	LessonsOmitted int       `json:"lessons_omitted,omitempty"`
	verb.Notes
}

// Outline is a lesson in brief.
type Outline struct {
	LessonID      string `json:"lesson_id"`
	Title         string `json:"title"`
	Status        Status `json:"status" enum:"proposed,active,retired"`
	Mistake       string `json:"mistake,omitempty"`
	Confirmations int    `json:"confirmations"`
}

// ShowReply is a lesson with its latest evidence and history.
type ShowReply struct {
	Record
	verb.Notes
}

// Record is what is kept of a lesson. An export as JSON Lines has one on each line, with nothing omitted.
type Record struct {
	Outline
	TaskID          string     `json:"task_id" doc:"The task that it was first learned on."`
	Rule            string     `json:"rule"`
	Tags            []string   `json:"tags"`
	Scope           string     `json:"scope"`
	Evidence        []Evidence `json:"evidence" doc:"Oldest first."`
	EvidenceOmitted int        `json:"evidence_omitted,omitempty"`
	History         []Event    `json:"history" doc:"Oldest first."`
	HistoryOmitted  int        `json:"history_omitted,omitempty"`
}

// Evidence is a lesson's own copy of a failure and its fix. It outlives the task.
type Evidence struct {
	TaskID           string            `json:"task_id"`
	TaskName         string            `json:"task_name"`
	Question         string            `json:"question"`
	ReferenceSQL     string            `json:"reference_sql"`
	FailingAttemptID string            `json:"failing_attempt_id"`
	FailingSQL       string            `json:"failing_sql"`
	FailedCases      []string          `json:"failed_cases" doc:"The names of the first cases on which the failing SQL differed."`
	PassingAttemptID string            `json:"passing_attempt_id"`
	PassingSQL       string            `json:"passing_sql"`
	Proved           bool              `json:"proved,omitempty" doc:"The passing SQL was proved equivalent to the reference."`
	Mistake          string            `json:"mistake,omitempty"`
	Diagnosis        string            `json:"diagnosis,omitempty"`
	Witness          *evaluate.Witness `json:"witness,omitempty" doc:"The failing SQL is its candidate."`
	// The next two are set once this evidence has passed the gate.
	HoldoutAttemptID     string `json:"holdout_attempt_id,omitempty"`
	HoldoutDiscriminates *bool  `json:"holdout_discriminates,omitempty"`
}

// Event is a step in a lesson's history.
type Event struct {
	Kind   string    `json:"kind" enum:"proposed,evidence_added,activated,confirmed,retired"`
	At     time.Time `json:"at"`
	TaskID string    `json:"task_id,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Format is a form that lessons are exported in.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	Markdown  Format = "markdown"
)

// ExportRequest asks for lessons in full, oldest first.
type ExportRequest struct {
	Format Format `json:"format,omitempty" enum:"jsonl,markdown" default:"jsonl" doc:"One JSON object a line, or a page to read."`
	TaskID string `json:"task_id,omitempty" doc:"Only lessons with evidence from this task."`
	Status Status `json:"status,omitempty" enum:"proposed,active,retired" doc:"Only lessons with this status."`
}
