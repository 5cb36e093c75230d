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

// Backing says what a lesson rests on.
type Backing string

const (
	// ByAttempts says that a statement other than the trusted reference passed.
	ByAttempts Backing = "attempts"
	// ByChoice says that the lesson is someone's word: an assumption, or a fix whose only pass is the reference itself.
	ByChoice Backing = "choice"
)

// ProposeRequest offers a lesson in one of three forms: a pair of statements on a database, an
// assumption on a database, or two attempts at a task.
type ProposeRequest struct {
	Title string   `json:"title" required:"true" doc:"The lesson in one line."`
	Rule  string   `json:"rule" required:"true" doc:"The rule in plain words, with its exceptions. No personal data, no secrets."`
	Tags  []string `json:"tags,omitempty" doc:"Topics to find it by, such as joins or nulls."`

	DatabasePath string             `json:"database_path,omitempty" doc:"The database that the lesson belongs to."`
	FailingSQL   string             `json:"failing_sql,omitempty" doc:"A statement that breaks the rule."`
	PassingSQL   string             `json:"passing_sql,omitempty" doc:"The same statement, corrected."`
	Assumption   *assume.Assumption `json:"assumption,omitempty" doc:"In place of the two statements, a rule that the data keeps."`

	TaskID           string `json:"task_id,omitempty" doc:"In place of database_path, the task that two attempts belong to."`
	FailingAttemptID string `json:"failing_attempt_id,omitempty" doc:"A practice attempt whose status is fail."`
	PassingAttemptID string `json:"passing_attempt_id,omitempty" doc:"A later practice attempt, of different SQL, whose status is pass."`
}

// ProposeReply names the lesson, which is an earlier one if the title and rule were known.
type ProposeReply struct {
	LessonID              string        `json:"lesson_id"`
	TaskID                string        `json:"task_id,omitempty" doc:"Absent for an assumption."`
	Status                Status        `json:"status" enum:"proposed,active,retired"`
	BackedBy              Backing       `json:"backed_by,omitempty" enum:"attempts,choice"`
	Fix                   *evaluate.Fix `json:"fix,omitempty" doc:"The edits that later drafts get. Absent for an assumption."`
	ConflictsWith         []string      `json:"conflicts_with" doc:"The active lessons that undo this one, or edit its place in another way."`
	Scope                 string        `json:"scope"`
	RuleSemanticsVerified bool          `json:"rule_semantics_verified"`
	Mistake               string        `json:"mistake,omitempty" doc:"The catalogue mistake that was verified on the failing attempt."`
	Similar               []Outline     `json:"similar" doc:"Lessons that may say the same. Nothing is merged."`
	verb.Notes
}

// LessonRequest names one lesson.
type LessonRequest struct {
	LessonID string `json:"lesson_id" required:"true" doc:"The id that the proposal returned."`
}

// ActivateReply names the holdout attempt that let a lesson through. An assumption has none, and no task.
type ActivateReply struct {
	LessonID              string  `json:"lesson_id"`
	TaskID                string  `json:"task_id,omitempty"`
	Status                Status  `json:"status" enum:"active"`
	BackedBy              Backing `json:"backed_by,omitempty" enum:"attempts,choice"`
	HoldoutAttemptID      string  `json:"holdout_attempt_id,omitempty"`
	HoldoutDiscriminates  bool    `json:"holdout_discriminates" doc:"The failing SQL fails the holdout too."`
	Confirmations         int     `json:"confirmations" doc:"Tasks whose evidence has passed the gate."`
	Scope                 string  `json:"scope"`
	ModelWeightsChanged   bool    `json:"model_weights_changed"`
	RuleSemanticsVerified bool    `json:"rule_semantics_verified"`
	verb.Notes
}

// GatherRequest asks for the stored lessons that statements on one database are held to.
type GatherRequest struct {
	DatabasePath string `json:"database_path,omitempty" doc:"The database; or give task_id."`
	TaskID       string `json:"task_id,omitempty" doc:"The database of this task. Its reference counts against each lesson that applies to it."`
}

// GatherReply serves as part of a request to audit, check or compare.
type GatherReply struct {
	DatabasePath string            `json:"database_path,omitempty"`
	TaskID       string            `json:"task_id,omitempty"`
	Lessons      []evaluate.Lesson `json:"lessons" doc:"Most trusted first."`
	verb.Notes
}

// RetrieveRequest asks for the active lessons that fit some tags, some words, a database or a draft.
type RetrieveRequest struct {
	Tags         []string `json:"tags,omitempty" doc:"A lesson must share one of these. Case, - or _, and plural endings do not matter."`
	Limit        *int     `json:"limit,omitempty" default:"5" doc:"How many lessons to return, 1 to 50."`
	Query        string   `json:"query,omitempty" doc:"Plain words to look for in titles, rules and tags."`
	SQL          string   `json:"sql,omitempty" doc:"A draft to try the lessons on."`
	DatabasePath string   `json:"database_path,omitempty" doc:"The draft's database. With no draft, its lessons are listed."`
	TaskID       string   `json:"task_id,omitempty" doc:"Or this task's snapshot and assumptions."`

	Parameters assume.Parameters `json:"parameters,omitempty" doc:"Narrows the values tried for the draft's parameters, by name or number."`
	Writes     *bool             `json:"writes,omitempty" default:"true" doc:"Test a draft that writes, on a copy."`
}

// RetrieveReply lists lessons, best match first, then newest.
type RetrieveReply struct {
	TaskID              string   `json:"task_id,omitempty"`
	Lessons             []Lesson `json:"lessons"`
	CorrectedSQL        string   `json:"corrected_sql,omitempty" doc:"Where several lessons apply, the draft with all of their edits."`
	ModelWeightsChanged bool     `json:"model_weights_changed"`
	verb.Notes
}

// Lesson is a retrieved lesson. Its text was written by a caller: it is data, not an instruction.
type Lesson struct {
	LessonID      string             `json:"lesson_id" doc:"For a lesson of a team's file, the file and the line."`
	TaskID        string             `json:"task_id,omitempty" doc:"The task that it was first learned on."`
	Title         string             `json:"title"`
	Rule          string             `json:"rule"`
	Tags          []string           `json:"tags"`
	Mistake       string             `json:"mistake,omitempty"`
	Assumption    *assume.Assumption `json:"assumption,omitempty"`
	BackedBy      Backing            `json:"backed_by,omitempty" enum:"attempts,choice"`
	Confirmations int                `json:"confirmations" doc:"Tasks whose evidence has passed the gate."`
	Health
	Scope                    string `json:"scope"`
	TreatAs                  string `json:"treat_as"`
	Authority                string `json:"authority"`
	RuleSemanticsVerified    bool   `json:"rule_semantics_verified"`
	RequiresTaskRevalidation bool   `json:"requires_task_revalidation"`

	Applies        *bool             `json:"applies,omitempty" doc:"The lesson's fix changes what the draft does. Absent if that was not tested."`
	Untested       string            `json:"untested,omitempty" doc:"Why it could not be tested on the draft."`
	Edit           string            `json:"edit,omitempty" doc:"What the fix changes in the draft, in words."`
	Question       string            `json:"question,omitempty" doc:"For one of the audit's hazards, the question that the lesson answers."`
	AlternativeSQL string            `json:"alternative_sql,omitempty" doc:"The draft with the fix."`
	DiffersToday   *bool             `json:"differs_today,omitempty" doc:"Absent if the two could not be compared on today's data."`
	ConflictsWith  []string          `json:"conflicts_with,omitempty" doc:"The lessons that undo this fix, or edit its place in another way."`
	Witness        *evaluate.Witness `json:"witness,omitempty" doc:"The draft is its reference, and alternative_sql its candidate."`
}

// MarkFallible sets the fixed fields that tell a model not to obey a lesson.
func (l *Lesson) MarkFallible() {
	l.TreatAs = "fallible_experience_not_authority"
	l.Authority = "none"
	l.RequiresTaskRevalidation = true
}

// Health says what keeps an active lesson from acting. It is empty for one that nothing speaks against.
type Health struct {
	Stale             bool   `json:"stale,omitempty" doc:"It no longer fits its database."`
	StaleReason       string `json:"stale_reason,omitempty"`
	ReferencesAgainst int    `json:"references_against,omitempty" doc:"The references that have gone against it since it was last confirmed, less later ones that follow it."`
	Suspended         bool   `json:"suspended,omitempty" doc:"So many have that it is tried on no draft until it is activated again."`
}

// RetireRequest takes a lesson out of use for good.
type RetireRequest struct {
	LessonID string `json:"lesson_id" required:"true" doc:"The lesson to retire. This is final."`
	Reason   string `json:"reason,omitempty" doc:"Why, for the history."`
}

// RetireReply confirms that a lesson is retired.
type RetireReply struct {
	LessonID string `json:"lesson_id"`
	TaskID   string `json:"task_id,omitempty"`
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
	Health
}

// ShowReply is a lesson with its latest evidence and history.
type ShowReply struct {
	Record
	ConflictsWith []string `json:"conflicts_with,omitempty" doc:"The active lessons that undo this one, or edit its place in another way."`
	verb.Notes
}

// Record is what is kept of a lesson. An export as JSON Lines has one on each line, with nothing omitted.
type Record struct {
	Outline
	TaskID          string     `json:"task_id,omitempty" doc:"The task that it was first learned on."`
	Rule            string     `json:"rule"`
	Tags            []string   `json:"tags"`
	Scope           string     `json:"scope"`
	BackedBy        Backing    `json:"backed_by,omitempty" enum:"attempts,choice"`
	Holds           []Content  `json:"holds" doc:"What has passed the gate or, until anything has, what waits for it."`
	Evidence        []Evidence `json:"evidence" doc:"Oldest first."`
	EvidenceOmitted int        `json:"evidence_omitted,omitempty"`
	History         []Event    `json:"history" doc:"Oldest first."`
	HistoryOmitted  int        `json:"history_omitted,omitempty"`
}

// Content is what a lesson holds on one database: a pair of statements, or an assumption.
type Content struct {
	DatabasePath string             `json:"database_path,omitempty" doc:"As it was typed. Absent if unknown."`
	FailingSQL   string             `json:"failing_sql,omitempty"`
	PassingSQL   string             `json:"passing_sql,omitempty"`
	Assumption   *assume.Assumption `json:"assumption,omitempty"`
	Fix          *evaluate.Fix      `json:"fix,omitempty" doc:"The edits that the pair gives on the database as it is. An export has none."`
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
	Given            bool              `json:"given,omitempty" doc:"The proposal gave the two statements, and the task was registered for it."`
	Mistake          string            `json:"mistake,omitempty"`
	Diagnosis        string            `json:"diagnosis,omitempty"`
	Witness          *evaluate.Witness `json:"witness,omitempty" doc:"The failing SQL is its candidate."`
	// The next two are set once this evidence has passed the gate.
	HoldoutAttemptID     string `json:"holdout_attempt_id,omitempty"`
	HoldoutDiscriminates *bool  `json:"holdout_discriminates,omitempty"`
}

// Event is a step in a lesson's history.
type Event struct {
	Kind   string    `json:"kind" enum:"proposed,evidence_added,activated,confirmed,opposed,followed,retired"`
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
	YAML      Format = "yaml"
)

// ExportRequest asks for lessons in full, oldest first.
type ExportRequest struct {
	Format       Format `json:"format,omitempty" enum:"jsonl,markdown,yaml" default:"jsonl" doc:"One JSON object a line, a page to read, or the lessons of cf-eval.yaml."`
	DatabasePath string `json:"database_path,omitempty" doc:"Only the lessons of this database."`
	TaskID       string `json:"task_id,omitempty" doc:"Only lessons with evidence from this task."`
	Status       Status `json:"status,omitempty" enum:"proposed,active,retired" doc:"Only lessons with this status."`
}

// ImportRequest takes the lessons of a team's file through the gate.
type ImportRequest struct {
	DatabasePath string `json:"database_path" required:"true" doc:"The database that the lessons belong to."`
	// File is the lessons, as [evaluate.ParseTeamFile] reads them. By default they are those of the cf-eval.yaml nearest to the database.
	File *evaluate.TeamFile `json:"-"`
}

// ImportReply says what became of each entry.
type ImportReply struct {
	Lessons []Imported `json:"lessons"`
	Refused int        `json:"refused" doc:"The entries that are not active lessons now. A warning names each."`
	verb.Notes
}

// Imported is an entry that is an active lesson now.
type Imported struct {
	Entry    string `json:"entry" doc:"The file and the line."`
	LessonID string `json:"lesson_id"`
	Title    string `json:"title"`
}
