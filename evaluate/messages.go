package evaluate

import (
	"github.com/counterfactual-agent/cf/evaluate/internal/question"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Status is the verdict on a candidate.
type Status string

// The verdicts.
const (
	Pass         Status = "pass"
	Fail         Status = "fail"
	Inconclusive Status = "inconclusive"
)

// Outcome is how two queries compare on one case.
type Outcome string

// The outcomes.
const (
	Match      Outcome = "match"
	Different  Outcome = "different"
	Unfinished Outcome = "inconclusive"
)

// Check is the comparison on one case. It holds shapes, never values.
type Check struct {
	CaseID        string  `json:"case_id"`
	Name          string  `json:"name"`
	Status        Outcome `json:"status" enum:"match,different,inconclusive"`
	ReferenceRows *int    `json:"reference_rows,omitempty"`
	CandidateRows *int    `json:"candidate_rows,omitempty"`
	// ReferenceChanges and CandidateChanges count the rows that a write adds, changes and removes.
	ReferenceChanges *int     `json:"reference_changes,omitempty"`
	CandidateChanges *int     `json:"candidate_changes,omitempty"`
	Columns          []string `json:"columns,omitempty" doc:"The columns that differ."`
	Reason           string   `json:"reason,omitempty" doc:"Why the case did not finish."`
	Message          string   `json:"message,omitempty"`
	Hint             string   `json:"hint,omitempty"`
}

// Witness is a small valid state, made of invented rows, on which two queries differ.
type Witness struct {
	Base       operation.Base        `json:"base"`
	Operations []operation.Operation `json:"operations"`
	SQL        string                `json:"sql" doc:"The operations as a script to run on the empty schema."`
	Parameters value.Parameters      `json:"parameters,omitempty" doc:"The value of each parameter; a list for a slice."`
	// Environment holds the parts that the witness depends on.
	value.Environment
	ReferenceColumns []string        `json:"reference_columns"`
	ReferenceResult  [][]value.Value `json:"reference_result"`
	CandidateColumns []string        `json:"candidate_columns"`
	CandidateResult  [][]value.Value `json:"candidate_result"`
	ReferenceEffect  *value.Effect   `json:"reference_effect,omitempty" doc:"What the reference does to the rows, if it is a write."`
	CandidateEffect  *value.Effect   `json:"candidate_effect,omitempty"`
	RowsOmitted      int             `json:"result_rows_omitted,omitempty" doc:"Rows left out of the two results to keep the reply small."`
	Novelties        []Novelty       `json:"novelties"`
	Note             string          `json:"note,omitempty" doc:"Set when a result shown is one of several that SQL allows."`
}

// Novelty is something that a witness needs and today's data never shows.
type Novelty struct {
	Description string            `json:"description"`
	Assumption  assume.Assumption `json:"assumption" doc:"The assumption that would rule it out."`
}

// Diagnosis says what differs and, when a rewrite removed the difference, why.
type Diagnosis struct {
	Difference   string   `json:"difference" enum:"missing_rows,extra_rows,duplicates,values,order,columns,rounding,effect,refusal"`
	Summary      string   `json:"summary"`
	Mistake      string   `json:"mistake,omitempty" doc:"A catalogue name, given only when its rewrite was run and removed the difference."`
	AlsoMistakes []string `json:"also_mistakes,omitempty" doc:"Further mistakes whose rewrites were needed too."`
	RewrittenSQL string   `json:"rewritten_sql,omitempty" doc:"The candidate after the rewrites."`
	FirstCTE     string   `json:"first_differing_cte,omitempty" doc:"The first CTE of both statements whose rows differ on the witness."`

	// question asks which side of the mistake is meant, for a split.
	question question.Question
}

// Effort says how much was tried.
type Effort struct {
	GeneratedCases int `json:"generated_cases" doc:"Generated cases and kept witnesses that were run."`
	Trials         int `json:"trials" doc:"States that the search tried."`
	TrialsWithRows int `json:"trials_with_rows" doc:"Those on which the reference returned a row."`
}

// Verdict is what a comparison of two queries found.
type Verdict struct {
	Status        Status     `json:"status" enum:"pass,fail,inconclusive"`
	Checks        []Check    `json:"checks"`
	ChecksOmitted int        `json:"checks_omitted,omitempty"`
	Witness       *Witness   `json:"witness,omitempty"`
	Diagnosis     *Diagnosis `json:"diagnosis,omitempty"`
	Tried         *Effort    `json:"tried,omitempty"`
	Coverage      *Coverage  `json:"coverage,omitempty" doc:"What a search that found no difference exercised."`
	Proved        bool       `json:"proved,omitempty" doc:"The two agree on every valid state and parameter value."`
	ReliesOn      []string   `json:"relies_on,omitzero" doc:"The keys, constraints, column types and assumptions that the proof uses."`
}

// Coverage counts the goals of the statements, and lists some that no state reached.
type Coverage struct {
	Goals     int    `json:"goals"`
	Reached   int    `json:"reached"`
	Unreached []Goal `json:"unreached" doc:"A short list; places where the two statements differ come first."`
}

// Goal is something that a state can show of a statement.
type Goal struct {
	Statement string `json:"statement" enum:"reference,candidate"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	SQL       string `json:"sql" doc:"That piece of the statement."`
	Need      string `json:"need" doc:"What a state would have to show, in words."`
}

// RunRequest asks for an attempt at a task.
type RunRequest struct {
	TaskID       string             `json:"task_id" required:"true" doc:"The id that registration returned."`
	CandidateSQL string             `json:"candidate_sql" required:"true" doc:"The statement to compare with the reference."`
	Partition    variants.Partition `json:"partition,omitempty" piped:"never" enum:"practice,holdout" default:"practice" doc:"practice runs the snapshot and the practice cases; holdout runs only the holdout cases."`
	Strict       *bool              `json:"strict,omitempty" doc:"Whether a search that never reached the edit, or saw no row, is inconclusive; the task's own by default."`
	Prove        *bool              `json:"prove,omitempty" default:"true" doc:"Try to prove the two equivalent before searching."`
}

// RunReply is the verdict on an attempt.
type RunReply struct {
	AttemptID string             `json:"attempt_id"`
	TaskID    string             `json:"task_id"`
	Partition variants.Partition `json:"partition"`
	Verdict
	Strength                      *variants.Strength `json:"strength,omitempty"`
	QueryHash                     string             `json:"query_hash"`
	Scope                         string             `json:"scope"`
	HoldoutPreviouslyExposed      *bool              `json:"holdout_previously_exposed"`
	HoldoutIsIndependentlyBlinded bool               `json:"holdout_is_independently_blinded"`
	verb.Notes
}

// Attempt is a stored evaluation. It never changes.
type Attempt struct {
	RunReply
	SQL string `json:"sql"`
	// Sequence orders the attempts of a state root.
	Sequence int64 `json:"sequence"`
}

// CheckRequest asks for a comparison that needs no task and leaves no state.
type CheckRequest struct {
	DatabasePath string `json:"database_path" required:"true" doc:"A SQLite file, a .sql script or a folder of migrations."`
	ReferenceSQL string `json:"reference_sql" required:"true" doc:"The trusted query."`
	CandidateSQL string `json:"candidate_sql" required:"true" doc:"The query to compare with it."`
	snapshot.Options
	Lessons []Lesson `json:"lessons,omitempty" doc:"Lessons to hold the candidate to, most trusted first. Those of the nearest cf-eval.yaml follow."`
	Effort  *float64 `json:"effort,omitempty" default:"1" doc:"Multiplies the number of states that the search tries."`
}

// CheckReply is the verdict on a pair of queries.
type CheckReply struct {
	Verdict
	Original     Outcome         `json:"original" enum:"match,different,inconclusive" doc:"How the queries compare on the database as it is."`
	NoRows       bool            `json:"no_rows,omitempty" doc:"The database has no rows, so original says nothing about any data."`
	Lessons      []AppliedLesson `json:"lessons,omitempty" doc:"The lessons that apply to the candidate. They do not change the status."`
	CorrectedSQL string          `json:"corrected_sql,omitempty" doc:"Where several lessons apply, the candidate with all of their edits."`
	verb.Notes
}

// ShowRequest asks for a task's attempts, or for one attempt in full.
type ShowRequest struct {
	TaskID    string `json:"task_id,omitempty" doc:"List this task's attempts."`
	AttemptID string `json:"attempt_id,omitempty" doc:"Show this attempt in full."`
}

// ShowReply lists a task's latest attempts, oldest first.
type ShowReply struct {
	TaskID          string           `json:"task_id"`
	Attempts        []AttemptOutline `json:"attempts"`
	AttemptsOmitted int              `json:"attempts_omitted,omitempty"`
	Attempt         *Attempt         `json:"attempt,omitempty"`
	verb.Notes
}

// AttemptOutline is an attempt in brief.
type AttemptOutline struct {
	ID        string             `json:"id"`
	Partition variants.Partition `json:"partition"`
	Status    Status             `json:"status"`
	SQL       string             `json:"sql"`
}
