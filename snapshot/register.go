package snapshot

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/internal/disk"
	"github.com/counterfactual-agent/cf/snapshot/internal/source"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Limits on a task's own text, in characters, and on its tags.
const (
	maxName     = 500
	maxQuestion = 20_000
	maxTag      = 100
	maxTags     = 50
)

// errNoSnapshot means that the database has to be copied after all.
var errNoSnapshot = errors.New("no sound snapshot of this version is stored")

// Register stores a task and a snapshot of its database as it is now. Tasks on the same content
// share one snapshot, and a file that has not changed since it was last registered is not copied.
func (s *Store) Register(ctx context.Context, request RegisterRequest) (RegisterReply, error) {
	task, err := request.task()
	if err != nil {
		return RegisterReply{}, err
	}
	file, err := s.locate(request.DatabasePath)
	if err != nil {
		return RegisterReply{}, err
	}
	if task.BasedOn != "" {
		err := s.records.Read(ctx, func(tx *sql.Tx) error {
			_, err := readTask(tx, "based_on", task.BasedOn)
			return err
		})
		if err != nil {
			return RegisterReply{}, err
		}
	}
	register := s.registerFile
	if file.IsSchema() {
		register = s.registerSchema
	}
	notes, err := register(ctx, &task, file)
	if err != nil {
		return RegisterReply{}, err
	}
	notes.Next = "Review the reference against the question, then evaluate a candidate. Variants of your own must be added before that."
	if !task.Generate {
		notes.Next = "Review the reference against the question, add practice and holdout variants, then evaluate a candidate."
	}
	return RegisterReply{TaskID: task.ID, Comparison: task.Comparison, Scope: Scope, ReferenceRequiresSemanticReview: true, Notes: notes}, nil
}

// task checks everything that needs no database.
func (r RegisterRequest) task() (task Task, err error) {
	task = Task{
		ID: state.NewID("task"), Name: r.Name, Question: r.Question, DatabasePath: r.DatabasePath, ReferenceSQL: r.ReferenceSQL,
		Tags: []string{}, BasedOn: r.BasedOn, Now: time.Now().UTC().Truncate(time.Millisecond),
	}
	if err := checkText("name", r.Name, maxName); err != nil {
		return task, err
	}
	if err := checkText("question", r.Question, maxQuestion); err != nil {
		return task, err
	}
	if strings.TrimSpace(r.ReferenceSQL) == "" {
		return task, verb.Errorf(verb.InvalidInput, "reference_sql is empty")
	}
	if len(r.Tags) > maxTags {
		return task, verb.Errorf(verb.InvalidInput, "tags has %d entries, more than the limit of %d", len(r.Tags), maxTags)
	}
	for i, tag := range r.Tags {
		if tag = strings.TrimSpace(tag); utf8.RuneCountInString(tag) > maxTag {
			return task, verb.Errorf(verb.InvalidInput, "tags[%d] is longer than the limit of %d characters", i, maxTag)
		}
		if tag != "" && !slices.Contains(task.Tags, tag) {
			task.Tags = append(task.Tags, tag)
		}
	}
	task.Rules, err = r.Rules()
	task.Now = task.Environment(task.Now).Now
	return task, err
}

func checkText(argument, text string, limit int) error {
	switch {
	case strings.TrimSpace(text) == "":
		return verb.Errorf(verb.InvalidInput, "%s is empty", argument)
	case utf8.RuneCountInString(text) > limit:
		return verb.Errorf(verb.InvalidInput, "%s is longer than the limit of %d characters", argument, limit)
	}
	return nil
}

// registerFile adds a task on a database file.
func (s *Store) registerFile(ctx context.Context, task *Task, file source.File) (notes verb.Notes, err error) {
	version, err := file.Version(ctx)
	if err != nil {
		return notes, err
	}
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow("SELECT coalesce((SELECT digest FROM sources WHERE path = ? AND version = ?), '')", file.Path, version).
			Scan(&task.Digest)
	})
	if err != nil {
		return notes, err
	}
	return s.register(ctx, task, file, func(folder string) (source.Copy, error) {
		end, err := s.turns.Take(ctx, file.Path)
		if err != nil {
			return source.Copy{}, err
		}
		defer end()
		return file.Copy(ctx, folder, s.copyLimits())
	})
}

// registerSchema adds a task on the database that a script or a folder of migrations builds.
func (s *Store) registerSchema(ctx context.Context, task *Task, file source.File) (notes verb.Notes, err error) {
	b, err := s.build(ctx, file)
	if err != nil {
		return notes, err
	}
	task.Digest, task.Unrun = b.db.Digest, b.Unrun
	notes, err = s.register(ctx, task, file, func(folder string) (source.Copy, error) { return file.Save(folder, b.Content, b.db.Digest) })
	notes.Warnings = slices.Concat(b.Warnings, notes.Warnings)
	return notes, err
}

// register adds a task on the snapshot that task.Digest names, or else on one that write puts in a folder.
func (s *Store) register(
	ctx context.Context, task *Task, file source.File, write func(folder string) (source.Copy, error),
) (verb.Notes, error) {
	s.sweep(ctx)
	notes, err := s.registerKnown(ctx, task)
	if !errors.Is(err, errNoSnapshot) {
		return notes, err
	}
	folder, err := s.folder()
	if err != nil {
		return notes, err
	}
	if err := disk.MakeFolder(folder); err != nil {
		return notes, err
	}
	copied, err := write(folder)
	if err != nil {
		return notes, err
	}
	defer copied.Remove()
	return s.registerCopy(ctx, task, file, copied)
}

// registerKnown adds a task on the stored snapshot that task.Digest names, if any.
func (s *Store) registerKnown(ctx context.Context, task *Task) (notes verb.Notes, err error) {
	if task.Digest == "" {
		return notes, errNoSnapshot
	}
	db, release, err := s.Open(ctx, *task)
	if changed(err) {
		return notes, errNoSnapshot
	}
	if err != nil {
		return notes, err
	}
	defer release()
	if task.Reference, err = db.admit(ctx, task.ReferenceSQL, &task.Rules, task.Now, &notes); err != nil {
		return notes, err
	}
	return notes, s.records.Write(ctx, func(tx *sql.Tx) error {
		stamp, err := checkedStamp(tx, task.Digest)
		if err != nil {
			return err
		}
		if stamp == "" {
			return errNoSnapshot // Its last task was removed meanwhile.
		}
		return insertTask(tx, *task)
	})
}

// registerCopy adds a task on a fresh copy of the file.
func (s *Store) registerCopy(ctx context.Context, task *Task, file source.File, copied source.Copy) (notes verb.Notes, err error) {
	task.Digest = copied.Digest
	db, private, err := s.load(ctx, copied.Path, copied.Digest)
	if err != nil {
		return notes, err
	}
	task.Reference, err = db.admit(ctx, task.ReferenceSQL, &task.Rules, task.Now, &notes)
	private.Close() // Windows renames no open file.
	if err != nil {
		return notes, err
	}
	// This is the slow part of storing, so it comes before other writers are kept waiting.
	if err := copied.Sync(); err != nil {
		return notes, err
	}
	var stamp disk.Stamp
	err = s.records.Write(ctx, func(tx *sql.Tx) error {
		if stamp, err = s.place(tx, copied); err != nil {
			return err
		}
		if copied.Version != "" {
			if _, err := tx.Exec("REPLACE INTO sources VALUES (?, ?, ?)", file.Path, copied.Version, copied.Digest); err != nil {
				return err
			}
		}
		return insertTask(tx, *task)
	})
	if err != nil {
		s.sweep(context.WithoutCancel(ctx))
		return notes, err
	}
	disk.Settle(stamp.Changed) // Whatever happens to the snapshot after the reply shows in its stamp.
	return notes, nil
}

// place makes a synced copy the snapshot of its digest, unless a sound one is there already.
// Snapshots appear and disappear only inside write transactions, so no other process sees one
// whose record is still to come.
func (s *Store) place(tx *sql.Tx, copied source.Copy) (disk.Stamp, error) {
	path, err := s.path(copied.Digest)
	if err != nil {
		return disk.Stamp{}, err
	}
	checked, err := checkedStamp(tx, copied.Digest)
	if err != nil {
		return disk.Stamp{}, err
	}
	if stamp, err := disk.Stat(path); err == nil && stamp.String() == checked {
		return stamp, nil
	}
	s.snapshots.Drop(copied.Digest)
	if err := os.Rename(copied.Path, path); err != nil {
		return disk.Stamp{}, err
	}
	if err := disk.SyncFolder(filepath.Dir(path)); err != nil {
		return disk.Stamp{}, err
	}
	stamp, err := disk.Stat(path)
	if err != nil {
		return stamp, err
	}
	_, err = tx.Exec("INSERT INTO snapshots VALUES (?, ?) ON CONFLICT DO UPDATE SET stamp = excluded.stamp", copied.Digest, stamp.String())
	return stamp, err
}
