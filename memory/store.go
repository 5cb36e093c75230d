package memory

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

// Tasks is what lessons need of the snapshot module. [*snapshot.Store] satisfies it.
type Tasks interface {
	Register(ctx context.Context, request snapshot.RegisterRequest) (snapshot.RegisterReply, error)
	Remove(ctx context.Context, request snapshot.TaskRequest) (snapshot.RemoveReply, error)
	Task(ctx context.Context, id string) (snapshot.Task, error)
	Locate(path string) (snapshot.Place, error)
	Open(ctx context.Context, task snapshot.Task) (db *snapshot.Database, release func(), err error)
	Inspect(ctx context.Context, path string) (db *snapshot.Database, release func(), err error)
}

// Attempts is what lessons need of the evaluate module. [*evaluate.Service] satisfies it.
type Attempts interface {
	Attempt(ctx context.Context, id string) (evaluate.Attempt, error)
	Latest(ctx context.Context, taskID, queryHash string, p variants.Partition) (evaluate.Attempt, bool, error)
	FailsHoldout(ctx context.Context, taskID, sql string) (bool, error)
	Run(ctx context.Context, request evaluate.RunRequest) (evaluate.RunReply, error)
	Derive(ctx context.Context, request evaluate.DeriveRequest) (evaluate.DeriveReply, error)
	Recall(ctx context.Context, request evaluate.RecallRequest) (evaluate.RecallReply, error)
	Stale(ctx context.Context, databasePath string, lessons []evaluate.Lesson) ([]string, error)
	TeamFile(ctx context.Context, databasePath string) (evaluate.TeamFile, error)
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

// migrations[n] takes the file from format version n to n+1. A released entry never changes.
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
CREATE INDEX history_of_lesson ON history (lesson);` + index.Schema, `
-- This file had no format 2.
`, `
CREATE TABLE contents (
	sequence      INTEGER PRIMARY KEY,
	lesson        INTEGER NOT NULL REFERENCES lessons,
	confirmed     INTEGER NOT NULL,
	task_id       TEXT NOT NULL, -- Empty for an assumption.
	database_path TEXT,          -- As it was typed. Empty if unknown, and NULL until it has been looked up.
	location      TEXT NOT NULL, -- The same, absolute. Empty if unknown.
	backed_by     TEXT NOT NULL,
	hazard        TEXT NOT NULL, -- Empty unless the fix holds on any database.
	assumption    TEXT NOT NULL, -- JSON; null for a fix.
	failing_sql   TEXT NOT NULL,
	passing_sql   TEXT NOT NULL
) STRICT;
INSERT INTO contents
	SELECT min(sequence), lesson, max(confirmed), task_id, NULL, '', '', '', 'null', body ->> 'failing_sql', body ->> 'passing_sql'
	FROM evidence GROUP BY lesson, task_id, body ->> 'failing_sql', body ->> 'passing_sql';
CREATE INDEX contents_of_lesson ON contents (lesson, task_id);
CREATE INDEX contents_at_place ON contents (database_path, location);
CREATE INDEX contents_of_hazard ON contents (hazard) WHERE hazard <> '';
-- The references that have counted against a lesson or for it.
CREATE TABLE weighed (
	lesson    INTEGER NOT NULL REFERENCES lessons,
	reference BLOB NOT NULL,
	PRIMARY KEY (lesson, reference)
) STRICT, WITHOUT ROWID;
ALTER TABLE lessons ADD COLUMN objections INTEGER NOT NULL DEFAULT 0;
-- Tells a process whether the lessons that it has in memory are current.
CREATE TABLE revision (number INTEGER NOT NULL) STRICT;
INSERT INTO revision VALUES (1);
CREATE TRIGGER lesson_changed AFTER UPDATE ON lessons BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER content_changed AFTER UPDATE ON contents BEGIN UPDATE revision SET number = number + 1; END;`}

// Store keeps lessons. It is safe for concurrent use, and processes may share its state root.
type Store struct {
	file     *state.File
	tasks    Tasks
	attempts Attempts

	gathered gatherCache
	// upgraded is set once every lesson of format 1 has what format 3 adds.
	upgraded atomic.Bool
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
