package evaluate

import (
	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// ProjectFiles says where a project's SQL is, in paths as the user typed them.
type ProjectFiles struct {
	// Folder is where paths start, and where git is asked. If it is empty, that is the working directory.
	Folder        string   `json:"-"`
	DatabasePaths Paths    `json:"database_path,omitempty" items:"paths" doc:"The schema: a SQLite file, or scripts, folders of migrations and source files, in order; else sqlc's."`
	Queries       []string `json:"queries,omitempty" doc:"Files and folders of queries or of source code; else sqlc's."`
	Migrations    []string `json:"migrations,omitempty" doc:"The folder of migrations, if the schema is not that; else that of cf-eval.yaml."`
	Sqlc          string   `json:"sqlc,omitempty" doc:"A sqlc configuration; else every one in this folder and below."`
	RulesPath     string   `json:"rules,omitempty" doc:"A file of assumptions and parameter rules; else the cf-eval.yaml nearest above each query."`
	// Sources finds the SQL in programs; source.Reader is one. If it is nil, only .sql and .sq files are read.
	Sources SourceReader `json:"-"`
}

// Paths is a list of them. In JSON, one may stand by itself.
type Paths = project.Paths

// SourceReader finds the SQL in the strings of programs.
type SourceReader = project.SourceReader

// Gap is SQL that changed, and that a review did not look at.
type Gap = workspace.Gap

func (f ProjectFiles) paths() workspace.Files {
	return workspace.Files{
		Schema: f.DatabasePaths, Queries: f.Queries, Migrations: f.Migrations, Sqlc: f.Sqlc, RulesPath: f.RulesPath, Sources: f.Sources,
	}
}

// ProjectRules are what a project knows beyond its schema.
type ProjectRules = project.Config

// ProjectStatement is a statement and its place in a project.
type ProjectStatement = project.Statement

// DiffRequest names two versions of a project.
type DiffRequest struct {
	Base   string `json:"base,omitempty" doc:"The revision that the change is to be merged into."`
	Head   string `json:"head,omitempty" doc:"The revision that holds the change; else the files on disk."`
	Before string `json:"before,omitempty" doc:"The folder of the old version, to compare without git."`
	After  string `json:"after,omitempty" doc:"The folder of the new version."`
	ProjectFiles
	Accept bool `json:"accept,omitempty" doc:"Record the present failures as intended, in cf-eval-accepted.yaml."`
	ProjectRules
	Seed   *int64   `json:"seed,omitempty" default:"1" doc:"Seed for the search."`
	Effort *float64 `json:"effort,omitempty" default:"1" doc:"Multiplies the number of states that the search tries."`
	Prove  *bool    `json:"prove,omitempty" default:"true" doc:"Try to prove the two equivalent before searching."`
	Audit  *bool    `json:"audit,omitempty" default:"true" doc:"Audit the statements that were added or edited."`
}

// DiffReply lists the migrations and the statements that changed.
type DiffReply struct {
	Changes []*Change
	// Statements counts those of the new version, changed or not.
	Statements  int
	NotReviewed []Gap
	verb.Notes
}

// ChangeKind is what happened to a statement.
type ChangeKind string

// The kinds of change.
const (
	StatementChanged ChangeKind = "changed"
	StatementAdded   ChangeKind = "added"
	StatementRemoved ChangeKind = "removed"
	// MigrationChanged is a migration that was added or edited.
	MigrationChanged ChangeKind = "migration"
)

// ChangeReply is what the JSON says of one statement. Its file and line are in the new version, unless it was removed.
type ChangeReply struct {
	OK          bool        `json:"ok"`
	Error       *verb.Error `json:"error,omitempty"`
	File        string      `json:"file"`
	Line        int         `json:"line"`
	Name        string      `json:"name"`
	Kind        ChangeKind  `json:"change"`
	MovedFrom   string      `json:"moved_from,omitempty"`
	RenamedFrom string      `json:"renamed_from,omitempty"`
	// Views names those that the statement reads and the change redefined.
	Views []string `json:"views_changed,omitempty"`
	// SchemaChanges says in words which other definitions changed under the statement.
	SchemaChanges []string `json:"schema_changes,omitempty"`
	// Extends says in words what the new statement does that the old one could not. None of it is a failure.
	Extends []string `json:"extends,omitempty"`
	align.ColumnChanges
	Parameters []align.Rename `json:"parameters_paired,omitempty"`
	Accepted   bool           `json:"accepted,omitempty"`
	*Verdict
	// MigrationFindings is set for a migration that has a verdict, of which only the status is filled in.
	*MigrationFindings
	// MigratedSQL inserts into the new schema what the migration makes of the witness, whose own rows are for the old one.
	MigratedSQL string  `json:"migrated_sql,omitempty"`
	Original    Outcome `json:"original,omitempty"`
	Audit       *Review `json:"audit,omitempty"`
	// Lessons are those of the team that apply to the statement, and did not to its old version. Each is a failure.
	Lessons []AppliedLesson `json:"lessons,omitempty"`
	// Follows has the titles of the lessons that applied to the old version, and no longer do.
	Follows []string `json:"follows,omitempty"`
	Fix     *SeenFix `json:"fix,omitempty"`
	verb.Notes
}

// SeenFix is a change, taken as a correction: what its edit would do to the project's other statements.
type SeenFix struct {
	WouldChange []FixPlace `json:"would_change"`
	// LessonYAML keeps it in cf-eval.yaml. It is empty if the change follows a lesson that is there already.
	LessonYAML string `json:"lesson_yaml,omitempty"`
}

// FixPlace is a statement whose behaviour a fix would change.
type FixPlace struct {
	File           string `json:"file"`
	Line           int    `json:"line"`
	Name           string `json:"name"`
	Edit           string `json:"edit"`
	AlternativeSQL string `json:"alternative_sql"`
}

// Change is a reply, with what a report for people needs beyond it.
type Change struct {
	ChangeReply
	// Before and After are nil in a version that lacks the statement.
	Before, After *ProjectStatement
	Redefined     []align.View
	// Definitions holds the SQL of what SchemaChanges names, from both versions.
	Definitions []string
	// Compared holds the two texts that were checked, after their parameters and columns were paired.
	Compared CheckRequest
	// Schema is the one on which the new text ran. For a migration it is the one before.
	Schema *schema.Schema
	// NoRows is set if the database has none but those that its scripts seed.
	NoRows bool
	// Migrated is set if the new text ran after the migration. A witness then has MigratedSQL.
	Migrated bool
	// Broken is set if the new statement does not compile, and the old one did.
	Broken bool
	// OnlyLessons is set if the verdict is a failure for its Lessons alone, and compares no two versions.
	OnlyLessons bool
}

// ChangeOutcome is what a change means for the review as a whole.
type ChangeOutcome string

// The outcomes of a changed statement. Those of the others are their kinds.
const (
	ChangeErrored      ChangeOutcome = "error"
	ChangeFailed       ChangeOutcome = "fail"
	ChangeInconclusive ChangeOutcome = "inconclusive"
	ChangeAccepted     ChangeOutcome = "accepted"
	ChangeExtends      ChangeOutcome = "extends"
	ChangeProved       ChangeOutcome = "proved"
	ChangeSearched     ChangeOutcome = "searched"
)

// Outcome sums the change up in a word.
func (c *Change) Outcome() ChangeOutcome {
	switch {
	case c.Error != nil:
		return ChangeErrored
	case c.Verdict == nil:
		return ChangeOutcome(c.Kind)
	case c.Accepted:
		return ChangeAccepted
	case c.Status == Fail:
		return ChangeFailed
	case c.Status != Pass:
		return ChangeInconclusive
	case len(c.Extends) > 0:
		return ChangeExtends
	case c.Proved:
		return ChangeProved
	}
	return ChangeSearched
}

// Count returns how many changes have an outcome.
func (r DiffReply) Count(outcome ChangeOutcome) (n int) {
	for _, c := range r.Changes {
		if c.Outcome() == outcome {
			n++
		}
	}
	return n
}
