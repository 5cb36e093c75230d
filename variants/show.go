package variants

import (
	"context"
	"database/sql"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const defaultShown = 20

// Show counts a task's caller-written variants and lists the newest, or gives one in full.
func (s *Store) Show(ctx context.Context, request ShowRequest) (ShowReply, error) {
	limit, err := verb.Limit(request.Limit, defaultShown, maxVariants)
	if err != nil {
		return ShowReply{}, err
	}
	task, _, err := s.task(ctx, request.TaskID)
	if err != nil {
		return ShowReply{}, err
	}
	reply := ShowReply{TaskID: task.ID}
	err = s.records.Read(ctx, func(tx *sql.Tx) error {
		record, err := readSuite(tx, task.ID)
		if err != nil {
			return err
		}
		reply.Frozen, reply.VariantCounts, reply.Warnings = record.frozen, record.counts, record.warnings
		if request.VariantID != "" {
			c, err := readVisibleCase(tx, task.ID, request.VariantID)
			reply.Variants = []Outline{{
				VariantID: c.ID, Name: c.Name, Partition: c.Partition, Base: c.Base, Operations: c.Operations, Parameters: c.Parameters,
			}}
			return err
		}
		reply.VariantsOmitted = max(0, record.counts.total()-limit)
		reply.Variants, err = readOutlines(tx, task.ID, reply.VariantsOmitted)
		return err
	})
	if err != nil {
		return ShowReply{}, err
	}
	return reply, nil
}

func readOutlines(tx *sql.Tx, taskID string, skip int) ([]Outline, error) {
	rows, err := tx.Query("SELECT id, name, partition, base FROM cases WHERE task_id = ? AND generated = 0 ORDER BY seq LIMIT -1 OFFSET ?", taskID, skip)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	outlines := []Outline{}
	for rows.Next() {
		var o Outline
		if err := rows.Scan(&o.VariantID, &o.Name, &o.Partition, &o.Base); err != nil {
			return nil, err
		}
		outlines = append(outlines, o)
	}
	return outlines, rows.Err()
}
