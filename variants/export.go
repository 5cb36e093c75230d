package variants

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Export writes a case as a private SQLite file, which appears whole or not at all.
// It never replaces a file, and never gives out a generated holdout case.
func (s *Store) Export(ctx context.Context, request ExportRequest) (ExportReply, error) {
	if strings.TrimSpace(request.Output) == "" {
		return ExportReply{}, verb.Errorf(verb.InvalidInput, "output is empty")
	}
	task, _, err := s.task(ctx, request.TaskID)
	if err != nil {
		return ExportReply{}, err
	}
	var c Case
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		c, err = readVisibleCase(tx, task.ID, request.VariantID)
		return err
	})
	if err != nil {
		return ExportReply{}, err
	}
	db, release, err := s.tasks.Open(ctx, task)
	if err != nil {
		return ExportReply{}, err
	}
	defer release()
	err = create(request.Output, func(file *os.File) error {
		write := func(conn *sandbox.Conn, _ operation.Effect) (int64, error) { return conn.WriteTo(file) }
		_, err := search.Enter(ctx, settingOf(db, task), c.Base, c.Operations, task.Assumptions, write)
		return err
	})
	if err != nil {
		return ExportReply{}, err
	}
	reply := ExportReply{TaskID: task.ID, VariantID: c.ID, Output: request.Output, Parameters: c.Parameters}
	if c.Base == operation.Snapshot {
		reply.Warn("holds_real_rows", "the file holds every row of the task's snapshot")
	}
	if leftOut := db.LeftOut(); len(leftOut) > 0 {
		reply.Warn("indexes_left_out",
			"the file lacks the indexes that need a function or a collation of the application's: %.500s", strings.Join(leftOut, ", "))
	}
	return reply, nil
}

// create writes a new file under another name and then gives it its own.
func create(path string, write func(*os.File) error) error {
	exists := verb.Errorf(verb.InvalidInput, "output %q exists already", path).WithHint("Name a new file; nothing is ever replaced.")
	if _, err := os.Lstat(path); err == nil {
		return exists
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".cf-export-")
	if err != nil {
		return verb.Errorf(verb.InvalidInput, "output %q cannot be created: %v", path, errors.Unwrap(err)).
			WithHint("Check that its folder exists and can be written.")
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link fails if the name was taken meanwhile; but not every file system has links.
	if err = os.Link(file.Name(), path); errors.Is(err, fs.ErrExist) {
		return exists
	} else if err != nil {
		return os.Rename(file.Name(), path)
	}
	return nil
}
