package snapshot

import (
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Scope is what every verdict is limited to.
const Scope = "local_snapshot"

// Task is a question, its trusted reference and the snapshot that it is asked of. It never changes.
type Task struct {
	ID           string   `json:"task_id"`
	Name         string   `json:"name"`
	Question     string   `json:"question"`
	DatabasePath string   `json:"database_path"`
	ReferenceSQL string   `json:"reference_sql"`
	Tags         []string `json:"tags"`
	Rules
	BasedOn string `json:"based_on,omitempty"`
	// Digest is the SHA-256 of the snapshot.
	Digest string `json:"snapshot"`
	// Now is the pinned clock, or else the moment of registration, from which the search starts.
	Now time.Time `json:"now"`
	// Reference sums up the reference's result on the snapshot. It is stored but never shown.
	Reference value.Summary `json:"-"`
}

// RegisterRequest asks for a new task.
type RegisterRequest struct {
	Name         string   `json:"name" required:"true" doc:"A short name for the task."`
	Question     string   `json:"question" required:"true" doc:"The question that the query answers, in plain words."`
	DatabasePath string   `json:"database_path" required:"true" doc:"A SQLite file, a .sql script or a folder of migrations, relative to the data root."`
	ReferenceSQL string   `json:"reference_sql" required:"true" doc:"A trusted statement that answers the question."`
	Tags         []string `json:"tags,omitempty" doc:"Topics, such as joins or nulls."`
	Options
	BasedOn string `json:"based_on,omitempty" doc:"A task whose caller-written variants are carried over."`
}

// RegisterReply names the new task.
type RegisterReply struct {
	TaskID                          string     `json:"task_id"`
	Comparison                      Comparison `json:"comparison"`
	Scope                           string     `json:"scope"`
	ReferenceRequiresSemanticReview bool       `json:"reference_requires_semantic_review"`
	verb.Notes
}

// TaskRequest names one task.
type TaskRequest struct {
	TaskID string `json:"task_id" required:"true" doc:"The id that registration returned."`
}

// ShowReply describes a task and its schema.
type ShowReply struct {
	Task
	Scope         string         `json:"scope"`
	Schema        []TableOutline `json:"schema"`
	TablesOmitted int            `json:"tables_omitted,omitempty"`
	verb.Notes
}

// TableOutline is a table or view in brief: each column as "name TYPE NOT NULL REFERENCES parent".
type TableOutline struct {
	Name           string   `json:"name"`
	Columns        []string `json:"columns"`
	ColumnsOmitted int      `json:"columns_omitted,omitempty"`
}

// ListRequest asks for the newest tasks.
type ListRequest struct {
	Limit *int `json:"limit,omitempty" default:"20" doc:"How many tasks to list, newest first."`
}

// ListReply lists tasks, newest first.
type ListReply struct {
	Tasks        []TaskOutline `json:"tasks"`
	TasksOmitted int           `json:"tasks_omitted,omitempty"`
	verb.Notes
}

// TaskOutline is a task in brief.
type TaskOutline struct {
	TaskID string   `json:"task_id"`
	Name   string   `json:"name"`
	Tags   []string `json:"tags"`
}

// RemoveReply says what removing a task freed.
type RemoveReply struct {
	TaskID        string `json:"task_id"`
	SnapshotFreed bool   `json:"snapshot_freed"`
	verb.Notes
}
