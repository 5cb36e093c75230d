package evaluate

import (
	"context"
	"database/sql"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// A list of attempts stays small however many there are and however long their SQL is.
const maxListedAttempts, maxListedSQL = 30, 400

// Show lists a task's latest attempts, or gives one attempt in full.
func (s *Service) Show(ctx context.Context, request ShowRequest) (ShowReply, error) {
	reply := ShowReply{TaskID: request.TaskID, Attempts: []AttemptOutline{}}
	switch {
	case request.AttemptID != "":
		a, err := s.Attempt(ctx, request.AttemptID)
		if err == nil && request.TaskID != "" && request.TaskID != a.TaskID {
			err = verb.Errorf(verb.NotFound, "attempt %s belongs to task %s", a.AttemptID, a.TaskID)
		}
		reply.TaskID, reply.Attempt = a.TaskID, &a
		reply.Attempts = append(reply.Attempts, AttemptOutline{a.AttemptID, a.Partition, a.Status, verb.Clip(a.SQL, maxListedSQL)})
		return reply, err
	case request.TaskID == "":
		return reply, verb.Errorf(verb.InvalidInput, "task_id or attempt_id is required")
	}
	total := 0
	err := s.records.Read(ctx, func(tx *sql.Tx) error {
		reply.Attempts = reply.Attempts[:0]
		if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM attempts WHERE task_id = ?", request.TaskID).Scan(&total); err != nil {
			return err
		}
		return each(ctx, tx, func(rows *sql.Rows) error {
			var a AttemptOutline
			err := rows.Scan(&a.ID, &a.Partition, &a.Status, &a.SQL)
			a.SQL = verb.Clip(a.SQL, maxListedSQL)
			reply.Attempts = append(reply.Attempts, a)
			return err
		}, "SELECT id, partition, status, sql FROM attempts WHERE task_id = ? ORDER BY sequence DESC LIMIT ?",
			request.TaskID, maxListedAttempts)
	})
	if err == nil && total == 0 {
		_, err = s.snapshots.Task(ctx, request.TaskID)
	}
	slices.Reverse(reply.Attempts)
	reply.AttemptsOmitted = total - len(reply.Attempts)
	return reply, err
}
