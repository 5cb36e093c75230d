package mcpd

import (
	"cmp"
	"context"

	"github.com/mark3labs/mcp-go/server"

	"github.com/counterfactual-agent/cf/mcpd/internal/view"
	"github.com/counterfactual-agent/cf/memory"
)

func (c Components) proposeLesson() server.ServerTool {
	return define(about{
		name: "propose_lesson", title: "Propose a lesson", effect: adds,
		description: "Keep a correction or a user's answer, to hold later drafts to. Give database_path with failing_sql and " +
			"passing_sql, or with assumption; or task_id with two attempts. Check the reply's fix.",
		wording: map[string]string{
			"title": "One line.", "rule": "With its exceptions. No personal data.", "database_path": "Where it holds.",
			"failing_sql": "Breaks the rule.", "passing_sql": "The same, with only that corrected.", "assumption": "As in register_task.",
			"failing_attempt_id": "A practice fail.", "passing_attempt_id": "A later practice pass.",
		},
		opaque: []string{"assumption"},
	}, c.Memory.Propose)
}

func (c Components) activateLesson() server.ServerTool {
	return define(about{
		name: "activate_lesson", title: "Activate a lesson", effect: adds,
		description: "Make a lesson act, or confirm a suspended one. A task's fix must first pass the holdout.",
	}, c.Memory.Activate)
}

type retrieveRequest struct {
	memory.RetrieveRequest
	Detail view.Detail `json:"detail,omitempty" enum:"brief,full" default:"full" doc:"brief trims witnesses."`
}

func (c Components) retrieveLessons() server.ServerTool {
	return define(about{
		name: "retrieve_lessons", title: "Find lessons", effect: reads,
		description: "Find active lessons. One whose fix changes sql has applies=true and alternative_sql.",
		wording: map[string]string{
			"sql": "A draft.", "query": "Plain words.", "limit": "1 to 50.",
			"database_path": "List its lessons, or test sql there.", "task_id": "Or on this task.",
			"parameters": "As in register_task.",
		},
		opaque: []string{"parameters"},
	}, func(ctx context.Context, r retrieveRequest) (view.Lessons, error) {
		whole, err := c.Memory.Retrieve(ctx, r.RetrieveRequest)
		return view.OfLessons(cmp.Or(r.Detail, view.Full), whole, r.SQL), err
	})
}

func (c Components) retireLesson() server.ServerTool {
	return define(about{
		name: "retire_lesson", title: "Retire a lesson", effect: destroys,
		description: "End a wrong or stale lesson. This is final.",
	}, c.Memory.Retire)
}
