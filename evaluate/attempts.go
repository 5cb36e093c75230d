package evaluate

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// migrations[n] takes the file from format version n to n+1. A released entry never changes.
var migrations = []string{`
CREATE TABLE attempts (
	sequence   INTEGER PRIMARY KEY AUTOINCREMENT,
	id         TEXT NOT NULL UNIQUE,
	task_id    TEXT NOT NULL,
	partition  TEXT NOT NULL,
	status     TEXT NOT NULL,
	query_hash TEXT NOT NULL,
	exposed    INTEGER NOT NULL,
	sql        TEXT NOT NULL,
	reply      TEXT NOT NULL
) STRICT;
CREATE INDEX attempts_by_task ON attempts (task_id);
CREATE INDEX attempts_by_query ON attempts (task_id, query_hash, partition);
CREATE INDEX attempts_exposing ON attempts (task_id) WHERE exposed;
CREATE TRIGGER attempts_stay BEFORE UPDATE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts are append-only'); END;
CREATE TRIGGER attempts_remain BEFORE DELETE ON attempts BEGIN SELECT RAISE(ABORT, 'attempts are append-only'); END;
CREATE TABLE witnesses (
	sequence   INTEGER PRIMARY KEY,
	task_id    TEXT NOT NULL,
	digest     BLOB NOT NULL,
	attempt_id TEXT NOT NULL,
	operations TEXT NOT NULL,
	UNIQUE (task_id, digest)
) STRICT;
CREATE TABLE profile (
	snapshot TEXT NOT NULL,
	rule     TEXT NOT NULL,
	holds    INTEGER NOT NULL,
	PRIMARY KEY (snapshot, rule)
) STRICT, WITHOUT ROWID;`,
	`ALTER TABLE witnesses ADD COLUMN parameters TEXT NOT NULL DEFAULT 'null';`,
	`ALTER TABLE witnesses ADD COLUMN environment TEXT NOT NULL DEFAULT '{}';`,
}

// record appends an attempt and keeps its witness. Whether the holdout had been seen is settled
// in the same transaction, so that of two first looks only one is the first.
func (s *Service) record(ctx context.Context, a *Attempt, seen exposure) error {
	holdout := a.Partition == variants.Holdout
	return s.records.Write(ctx, func(tx *sql.Tx) error {
		if holdout {
			tasks, err := json.Marshal(append(slices.Compact(slices.Sorted(slices.Values(seen.earlier))), a.TaskID))
			if err != nil {
				return err
			}
			var before bool
			if err := tx.QueryRowContext(ctx,
				"SELECT EXISTS (SELECT 1 FROM attempts WHERE exposed AND task_id IN (SELECT value FROM json_each(?)))",
				string(tasks)).Scan(&before); err != nil {
				return err
			}
			a.HoldoutPreviouslyExposed, a.HoldoutIsIndependentlyBlinded = &before, !before && seen.ran && !seen.written
		}
		reply, err := json.Marshal(a.RunReply)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx,
			"INSERT INTO attempts (id, task_id, partition, status, query_hash, exposed, sql, reply) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			a.AttemptID, a.TaskID, string(a.Partition), string(a.Status), a.QueryHash, holdout && seen.ran, a.SQL, string(reply)); err != nil ||
			a.Witness == nil {
			return err
		}
		return keepWitness(ctx, tx, a)
	})
}

// keepWitness stores an attempt's witness, unless the task has the same one.
func keepWitness(ctx context.Context, tx *sql.Tx, a *Attempt) error {
	operations, err1 := json.Marshal(a.Witness.Operations)
	parameters, err2 := json.Marshal(a.Witness.Parameters)
	environment, err3 := json.Marshal(a.Witness.Environment)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	// What a witness lacks is left out, as it is from the digests of earlier formats.
	identity := operations
	if a.Witness.Parameters != nil {
		identity = slices.Concat(identity, parameters)
	}
	if a.Witness.Words() != "" {
		identity = slices.Concat(identity, environment)
	}
	digest := sha256.Sum256(identity)
	_, err := tx.ExecContext(ctx,
		"INSERT OR IGNORE INTO witnesses (task_id, digest, attempt_id, operations, parameters, environment) VALUES (?, ?, ?, ?, ?, ?)",
		a.TaskID, digest[:], a.AttemptID, string(operations), string(parameters), string(environment))
	return err
}

// keptWitnesses returns the witnesses of a task's earlier attempts, as cases.
func (s *Service) keptWitnesses(ctx context.Context, taskID string) (cases []variants.Case, _ error) {
	err := s.records.Read(ctx, func(tx *sql.Tx) error {
		cases = nil
		return each(ctx, tx, func(rows *sql.Rows) error {
			c := variants.Case{Name: "witness of an earlier attempt", Partition: variants.Practice, Generated: true, Base: operation.Empty}
			var operations, parameters, environment []byte
			if err := rows.Scan(&c.ID, &operations, &parameters, &environment); err != nil {
				return err
			}
			err := errors.Join(json.Unmarshal(operations, &c.Operations),
				json.Unmarshal(parameters, &c.Parameters), json.Unmarshal(environment, &c.Environment))
			cases = append(cases, c)
			return err
		}, "SELECT attempt_id, operations, parameters, environment FROM witnesses WHERE task_id = ? ORDER BY sequence", taskID)
	})
	return cases, err
}

func each(ctx context.Context, tx *sql.Tx, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Attempt returns a stored attempt, or not_found.
func (s *Service) Attempt(ctx context.Context, id string) (Attempt, error) {
	a, found, err := s.findAttempt(ctx, "id = ?", id)
	if err == nil && !found {
		err = verb.Errorf(verb.NotFound, "there is no attempt %.80q", id).
			WithHint("An attempt_id comes from an evaluation; the task lists its attempts.")
	}
	return a, err
}

// Latest returns the newest attempt of one query in one partition of a task, if there is any.
func (s *Service) Latest(ctx context.Context, taskID, queryHash string, partition variants.Partition) (Attempt, bool, error) {
	return s.findAttempt(ctx, "task_id = ? AND query_hash = ? AND partition = ?", taskID, queryHash, string(partition))
}

func (s *Service) findAttempt(ctx context.Context, condition string, args ...any) (Attempt, bool, error) {
	var a Attempt
	var reply []byte
	err := s.records.Read(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, "SELECT sequence, sql, reply FROM attempts WHERE "+condition+" ORDER BY sequence DESC LIMIT 1", args...).
			Scan(&a.Sequence, &a.SQL, &reply)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
	if err != nil || reply == nil {
		return a, false, err
	}
	return a, true, json.Unmarshal(reply, &a.RunReply)
}
