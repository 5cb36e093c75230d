package main

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
)

// reporter has what the verbs need of the opened tool besides its service.
type reporter struct {
	tasks *snapshot.Store
}

// reference returns a task's reference query, which says what columns of a wide witness matter.
// Without it, as when the task has been removed, all columns are shown.
func (r *reporter) reference(taskID string) string {
	task, err := r.tasks.Task(context.Background(), taskID)
	if err != nil {
		return ""
	}
	return task.ReferenceSQL
}
