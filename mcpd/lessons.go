package mcpd

import (
	"context"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// gather returns the stored lessons of a database or a task, and what the reply should say of them.
// A statement can be tested without them, so a memory that fails is only warned of.
func (c Components) gather(ctx context.Context, request memory.GatherRequest) ([]evaluate.Lesson, verb.Notes) {
	gathered, err := c.Memory.Gather(ctx, request)
	if err != nil {
		var notes verb.Notes
		notes.Warn("lessons_unavailable", "no stored lesson was tried: %v", verb.AsError(err))
		return nil, notes
	}
	return gathered.Lessons, gathered.Notes
}
