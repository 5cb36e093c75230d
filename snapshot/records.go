package snapshot

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// migrations define the formats of snapshot.db.
var migrations = []string{`
	CREATE TABLE snapshots (
		digest TEXT PRIMARY KEY,
		stamp  TEXT NOT NULL -- The file's size, inode and times when its digest was last checked.
	) STRICT, WITHOUT ROWID;
	CREATE TABLE sources (
		path    TEXT PRIMARY KEY,
		version TEXT NOT NULL,
		digest  TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE
	) STRICT, WITHOUT ROWID;
	CREATE TABLE tasks (
		seq           INTEGER PRIMARY KEY AUTOINCREMENT,
		id            TEXT NOT NULL UNIQUE,
		digest        TEXT NOT NULL REFERENCES snapshots,
		name          TEXT NOT NULL,
		tags          TEXT NOT NULL, -- JSON
		question      TEXT NOT NULL,
		database_path TEXT NOT NULL,
		reference_sql TEXT NOT NULL,
		rules         TEXT NOT NULL, -- JSON
		based_on      TEXT NOT NULL,
		now           INTEGER NOT NULL, -- Milliseconds since 1970.
		reference     TEXT NOT NULL -- JSON
	) STRICT;
	CREATE INDEX tasks_by_digest ON tasks (digest);
`, `
	-- Rules may now hold parameters, writes and strict, which a program of format 1 would pass over.
`, `
	-- Rules may now pin the environment, and strict is on unless it is turned off.
	UPDATE tasks SET rules = json_set(rules, '$.strict', json('true'));
`}

const maxIDBytes = 100

// Task returns the task with an id, or a not_found error.
func (s *Store) Task(ctx context.Context, id string) (task Task, err error) {
	s.sweptState.Do(func() { s.sweep(ctx) })
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		task, err = readTask(tx, "task_id", id)
		return err
	})
	return task, err
}

// readTask reads the task that an argument names.
func readTask(tx *sql.Tx, argument, id string) (Task, error) {
	t := Task{ID: id}
	if t.ID == "" || len(t.ID) > maxIDBytes {
		return Task{}, verb.Errorf(verb.InvalidInput, "%s must be the id that registration returned", argument)
	}
	var tags, rules, reference []byte
	var now int64
	err := tx.QueryRow(`SELECT digest, name, tags, question, database_path, reference_sql, rules, based_on, now, reference
		FROM tasks WHERE id = ?`, t.ID).
		Scan(&t.Digest, &t.Name, &tags, &t.Question, &t.DatabasePath, &t.ReferenceSQL, &rules, &t.BasedOn, &now, &reference)
	if errors.Is(err, sql.ErrNoRows) {
		return Task{}, verb.Errorf(verb.NotFound, "%s %q names no task in this state root", argument, t.ID).WithHint(nearestTask(tx, t.ID))
	}
	if err != nil {
		return Task{}, err
	}
	t.Now = time.UnixMilli(now).UTC()
	return t, errors.Join(json.Unmarshal(tags, &t.Tags), json.Unmarshal(rules, &t.Rules), json.Unmarshal(reference, &t.Reference))
}

// nearestTask names the recent task that was meant by a mistyped id, or by its name.
func nearestTask(tx *sql.Tx, typed string) string {
	const fallback = "get_task with no id, or cf-snapshot list, lists the tasks."
	var named, recent string
	err := tx.QueryRow(`SELECT coalesce(min(id) FILTER (WHERE name = ?), ''), coalesce(group_concat(id), '')
		FROM (SELECT id, name FROM tasks ORDER BY seq DESC LIMIT 200)`, typed).Scan(&named, &recent)
	if err != nil {
		return fallback
	}
	if named != "" {
		return "That is a task's name; its id is " + named + "."
	}
	if hint := verb.Suggest(typed, strings.Split(recent, ",")); hint != "" {
		return hint
	}
	return fallback
}

func insertTask(tx *sql.Tx, t Task) error {
	tags, err1 := json.Marshal(t.Tags)
	rules, err2 := json.Marshal(t.Rules)
	reference, err3 := json.Marshal(t.Reference)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO tasks (id, digest, name, tags, question, database_path, reference_sql, rules, based_on, now, reference)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, t.Digest, t.Name, string(tags), t.Question, t.DatabasePath,
		t.ReferenceSQL, string(rules), t.BasedOn, t.Now.UnixMilli(), string(reference))
	return err
}

// checkedStamp returns the stamp of a snapshot at its last check, or "" if there is no such snapshot.
func checkedStamp(tx *sql.Tx, digest string) (stamp string, err error) {
	err = tx.QueryRow("SELECT coalesce((SELECT stamp FROM snapshots WHERE digest = ?), '')", digest).Scan(&stamp)
	return stamp, err
}
