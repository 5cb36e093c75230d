package memory

import (
	"context"
	"errors"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

// Tasks is what lessons need of the snapshot module. [*snapshot.Store] satisfies it.
type Tasks interface {
	Task(ctx context.Context, id string) (snapshot.Task, error)
	Open(ctx context.Context, task snapshot.Task) (db *snapshot.Database, release func(), err error)
	Inspect(ctx context.Context, path string) (db *snapshot.Database, release func(), err error)
}

// Attempts is what lessons need of the evaluate module. [*evaluate.Service] satisfies it.
type Attempts interface {
	Attempt(ctx context.Context, id string) (evaluate.Attempt, error)
	Latest(ctx context.Context, taskID, queryHash string, p variants.Partition) (evaluate.Attempt, bool, error)
	FailsHoldout(ctx context.Context, taskID, sql string) (bool, error)
	Audit(ctx context.Context, request evaluate.AuditRequest) (evaluate.AuditReply, error)
}

// scope is what a lesson's evidence is limited to.
const scope = "task_evidence_only"

// Codes of the refusals that only this module gives.
const (
	invalidEvidence = "invalid_evidence"
	holdoutRequired = "holdout_required"
	retiredLesson   = "retired_lesson"
	sensitiveLesson = "sensitive_lesson"
)

var migrations = []string{`
CREATE TABLE lessons (
	sequence      INTEGER PRIMARY KEY,
	id            TEXT NOT NULL UNIQUE,
	fingerprint   BLOB NOT NULL UNIQUE,
	task_id       TEXT NOT NULL,
	title         TEXT NOT NULL,
	rule          TEXT NOT NULL,
	tags          TEXT NOT NULL,
	mistake       TEXT NOT NULL,
	status        TEXT NOT NULL,
	confirmations INTEGER NOT NULL
) STRICT;
CREATE TABLE evidence (
	sequence           INTEGER PRIMARY KEY,
	lesson             INTEGER NOT NULL REFERENCES lessons,
	task_id            TEXT NOT NULL,
	failing_attempt_id TEXT NOT NULL,
	passing_attempt_id TEXT NOT NULL,
	confirmed          INTEGER NOT NULL,
	body               TEXT NOT NULL,
	UNIQUE (lesson, failing_attempt_id, passing_attempt_id)
) STRICT;
CREATE INDEX evidence_of_task ON evidence (task_id, lesson);
CREATE INDEX evidence_confirmed ON evidence (lesson, confirmed, task_id);
CREATE TABLE history (
	sequence INTEGER PRIMARY KEY,
	lesson   INTEGER NOT NULL REFERENCES lessons,
	body     TEXT NOT NULL
) STRICT;
CREATE INDEX history_of_lesson ON history (lesson);` + index.Schema}

// Store keeps lessons. It is safe for concurrent use, and processes may share its state root.
type Store struct {
	file     *state.File
	tasks    Tasks
	attempts Attempts
}

// New returns the store under stateRoot, or under the user's state folder if that is empty.
// No file is touched until a verb needs it.
func New(stateRoot string, tasks Tasks, attempts Attempts) *Store {
	return &Store{file: state.New(stateRoot, "memory", migrations), tasks: tasks, attempts: attempts}
}

// Close releases the store's file.
func (s *Store) Close() error { return s.file.Close() }

// codeOf returns the code of a refusal, and "" for any other error.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*verb.Error](err); ok {
		return refusal.Code
	}
	return ""
}
