package evaluate

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Lesson is a correction or an answer that drafts are held to. It has a pair of statements, a hazard, or an assumption.
type Lesson struct {
	ID         string             `json:"lesson_id,omitempty"`
	Title      string             `json:"title" required:"true"`
	Rule       string             `json:"rule,omitempty"`
	Wrong      string             `json:"wrong,omitempty" doc:"A failing statement on this database."`
	Right      string             `json:"right,omitempty" doc:"The same statement, corrected."`
	Hazard     string             `json:"hazard,omitempty" doc:"In place of a pair from another database, the hazard of its fix."`
	Assumption *assume.Assumption `json:"assumption,omitempty" doc:"A rule that the data keeps."`
}

// DeriveRequest asks for the fix of one lesson, on a file or on a task's snapshot.
type DeriveRequest struct {
	DatabasePath string   `json:"database_path,omitempty" doc:"The SQLite file; or give task_id."`
	TaskID       string   `json:"task_id,omitempty" doc:"Use this task's snapshot and rules."`
	Lesson       Lesson   `json:"lesson" required:"true"`
	Others       []Lesson `json:"others,omitempty" doc:"The lessons that it may conflict with."`
}

// DeriveReply is what a lesson does on one database.
type DeriveReply struct {
	Fix           Fix      `json:"fix"`
	Stale         string   `json:"stale,omitempty" doc:"Why the lesson's names no longer resolve."`
	Tables        []string `json:"tables,omitempty" doc:"The tables and views that the lesson names."`
	Hazard        string   `json:"hazard,omitempty" doc:"Set if the fix is one of the audit's hazards, and so holds on any database. It includes the direction, and may be stored."`
	ConflictsWith []int    `json:"conflicts_with,omitempty" doc:"The positions, in others, of the lessons that undo this one or edit its place in another way."`
}

// Fix is the difference between a failing and a corrected statement, as edits that can be made in other statements.
type Fix struct {
	Edits  []FixEdit `json:"edits,omitempty"`
	Reason string    `json:"reason,omitempty" doc:"Why no edit could be derived. The lesson then corrects only its own failing statement."`
}

// FixEdit is one verified edit, with tables' names in the place of aliases.
type FixEdit struct {
	Description string `json:"description"`
	From        string `json:"from,omitempty" doc:"The SQL that goes."`
	To          string `json:"to,omitempty" doc:"The SQL that comes."`
}

// RecallRequest asks which of some lessons apply to a draft, on a file or on a task's snapshot.
type RecallRequest struct {
	DatabasePath string              `json:"database_path,omitempty" doc:"The SQLite file; or give task_id."`
	TaskID       string              `json:"task_id,omitempty" doc:"Use this task's snapshot and rules."`
	SQL          string              `json:"sql" required:"true" doc:"The draft."`
	Lessons      []Lesson            `json:"lessons" required:"true" doc:"Most trusted first."`
	Comparison   snapshot.Comparison `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"How results are compared."`
	Assumptions  []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules that every witness must keep."`
	Parameters   assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched for each parameter, by name or number."`
	Writes       bool                `json:"writes,omitempty" default:"false" doc:"Allow INSERT, UPDATE, DELETE and REPLACE, run on a copy."`
	Quick        bool                `json:"quick,omitempty" default:"false" doc:"Leave today's data out, and witnesses as they were found."`
}

// LessonOutcome is what trying a lesson on a draft showed.
type LessonOutcome string

// The outcomes.
const (
	// Applies says that the lesson's fix changes what the draft does on a valid state.
	Applies LessonOutcome = "applies"
	// DoesNotApply says that the fix has no place in the draft, or changes nothing there.
	DoesNotApply LessonOutcome = "does_not_apply"
	// Untested says that neither is known. It is also the outcome of an assumption, which has no fix.
	Untested LessonOutcome = "untested"
	// Repeats says that it was not tried, since several earlier lessons make the same edit.
	Repeats LessonOutcome = "repeats"
	// Stale says that the lesson's names no longer resolve. A lesson that shares too little with the draft
	// to have a place in it is not resolved at all, and does not apply.
	Stale LessonOutcome = "stale"
)

// RecallReply has a result for each lesson of the request, in the same order.
type RecallReply struct {
	Results      []Recalled `json:"results"`
	CorrectedSQL string     `json:"corrected_sql,omitempty" doc:"Where several lessons apply, the draft with all of their edits. Of two that conflict, the earlier one is followed."`
	verb.Notes
}

// Recalled is one lesson, tried on a draft. In its witness the draft is the reference and the alternative is the candidate.
type Recalled struct {
	Outcome        LessonOutcome `json:"outcome" enum:"applies,does_not_apply,untested,repeats,stale"`
	Reason         string        `json:"reason,omitempty" doc:"Why it was not tried."`
	AlternativeSQL string        `json:"alternative_sql,omitempty"`
	Edit           string        `json:"edit,omitempty" doc:"What was changed, in words."`
	Question       string        `json:"question,omitempty" doc:"For one of the audit's hazards, the question that the lesson answers."`
	Witness        *Witness      `json:"witness,omitempty"`
	DiffersToday   *bool         `json:"differs_today,omitempty" doc:"Absent if the two could not be compared on today's data."`
	ConflictsWith  []int         `json:"conflicts_with,omitempty" doc:"The positions of the lessons that undo this one here, or edit its place in another way."`
}

// Settled is a finding or a split that a lesson has answered.
type Settled struct {
	LessonID string `json:"lesson_id,omitempty"`
	Lesson   string `json:"lesson" doc:"The lesson's title."`
	Question string `json:"question"`
	Mistake  string `json:"mistake,omitempty"`
	Drafts   []int  `json:"drafts,omitempty" doc:"For a split, its two drafts."`
	Picks    *int   `json:"picks,omitempty" doc:"For a split, the draft that keeps the lesson. Absent if the two are alike once the lessons are followed, and neither is closer."`
}
