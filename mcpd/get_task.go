package mcpd

import (
	"context"
	"reflect"

	"github.com/mark3labs/mcp-go/server"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/mcpd/internal/view"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

type taskRequest struct {
	TaskID       string      `json:"task_id,omitempty"`
	DatabasePath string      `json:"database_path,omitempty"`
	Tables       []string    `json:"tables,omitempty" doc:"Only these, of a large schema."`
	Detail       view.Detail `json:"detail,omitempty" enum:"brief,full" doc:"full shows more of a large schema."`
}

type overviewReply struct {
	snapshot.ListReply
	Databases        []snapshot.DatabaseOutline `json:"databases"`
	DatabasesOmitted int                        `json:"databases_omitted,omitempty"`
}

type taskReply struct {
	snapshot.ShowReply
	Frozen          bool                      `json:"frozen"`
	VariantCounts   variants.Counts           `json:"variant_counts"`
	Variants        []variants.Outline        `json:"variants"`
	VariantsOmitted int                       `json:"variants_omitted,omitempty"`
	Attempts        []evaluate.AttemptOutline `json:"attempts"`
	AttemptsOmitted int                       `json:"attempts_omitted,omitempty"`
	Lessons         []memory.Outline          `json:"lessons"`
	LessonsOmitted  int                       `json:"lessons_omitted,omitempty"`
}

func (c Components) getTask() server.ServerTool {
	return define(about{
		name: "get_task", title: "Look at databases and tasks", effect: reads,
		description: "With no argument, list the databases and recent tasks. With database_path, show its schema. " +
			"With task_id, show the task, its schema, variants, attempts and lessons.",
		replies: []reflect.Type{reflect.TypeFor[taskReply](), reflect.TypeFor[overviewReply](), reflect.TypeFor[snapshot.SchemaReply]()},
	}, func(ctx context.Context, r taskRequest) (any, error) {
		switch {
		case r.TaskID != "" && r.DatabasePath != "":
			return nil, verb.Errorf(verb.InvalidInput, "give task_id or database_path, not both")
		case r.DatabasePath != "":
			return c.outline(ctx, r)
		case len(r.Tables) > 0:
			return nil, verb.Errorf(verb.InvalidInput, "tables needs database_path")
		case r.TaskID != "":
			return c.describe(ctx, r.TaskID)
		}
		return c.overview(ctx)
	})
}

func (c Components) outline(ctx context.Context, r taskRequest) (snapshot.SchemaReply, error) {
	request := snapshot.SchemaRequest{DatabasePath: r.DatabasePath, Tables: r.Tables}
	brief, err := c.Snapshot.Schema(ctx, request)
	if err != nil || r.Detail != view.Full || len(r.Tables) > 0 {
		return brief, err
	}
	for _, table := range brief.Schema {
		request.Tables = append(request.Tables, table.Name)
	}
	request.Tables = append(request.Tables, brief.OtherTables...)
	full, err := c.Snapshot.Schema(ctx, request)
	full.TablesOmitted += brief.TablesOmitted - len(brief.OtherTables)
	return full, err
}

// overview lists the tasks even if the databases cannot be listed, as a replacement need not know them.
func (c Components) overview(ctx context.Context) (overviewReply, error) {
	tasks, err := c.Snapshot.List(ctx, snapshot.ListRequest{})
	if err != nil {
		return overviewReply{}, err
	}
	found, err := c.Snapshot.Databases(ctx)
	reply := overviewReply{ListReply: tasks, Databases: found.Databases, DatabasesOmitted: found.DatabasesOmitted}
	if addWarnings(&reply.Notes, found.Notes); err != nil {
		reply.Warn("databases_unavailable", "the databases are left out: %v", verb.AsError(err))
	}
	return reply, nil
}

// describe gathers each module's share of a task.
func (c Components) describe(ctx context.Context, id string) (taskReply, error) {
	task, err := c.Snapshot.Show(ctx, snapshot.TaskRequest{TaskID: id})
	if err != nil {
		return taskReply{}, err
	}
	suite, err := c.Variants.Show(ctx, variants.ShowRequest{TaskID: id})
	if err != nil {
		return taskReply{}, err
	}
	history, err := c.Evaluate.Show(ctx, evaluate.ShowRequest{TaskID: id})
	if err != nil {
		return taskReply{}, err
	}
	reply := taskReply{
		ShowReply: task,
		Frozen:    suite.Frozen, VariantCounts: suite.VariantCounts,
		Variants: suite.Variants, VariantsOmitted: suite.VariantsOmitted,
		Attempts: history.Attempts, AttemptsOmitted: history.AttemptsOmitted,
	}
	addWarnings(&reply.Notes, suite.Notes, history.Notes)

	// A task is of use without its lessons, and a replacement memory need not list them.
	learned, err := c.Memory.List(ctx, memory.ListRequest{TaskID: id})
	if err != nil {
		reply.Warn("lessons_unavailable", "the task's lessons are left out: %v", verb.AsError(err))
		return reply, nil
	}
	reply.Lessons, reply.LessonsOmitted = learned.Lessons, learned.LessonsOmitted
	addWarnings(&reply.Notes, learned.Notes)
	return reply, nil
}
