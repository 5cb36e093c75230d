package mcpd

import (
	"context"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants"
)

// Components are what the tools call. Their methods run concurrently, must return soon after
// their context is done, and refuse a request with a *verb.Error.
type Components struct {
	Snapshot Snapshot
	Variants Variants
	Evaluate Evaluate
	Memory   Memory
}

// Snapshot keeps tasks and describes databases. It serves register_task and get_task.
type Snapshot interface {
	Register(context.Context, snapshot.RegisterRequest) (snapshot.RegisterReply, error)
	Show(context.Context, snapshot.TaskRequest) (snapshot.ShowReply, error)
	List(context.Context, snapshot.ListRequest) (snapshot.ListReply, error)
	Databases(context.Context) (snapshot.DatabasesReply, error)
	Schema(context.Context, snapshot.SchemaRequest) (snapshot.SchemaReply, error)
}

// Variants keeps a task's cases. It serves add_variant and part of get_task.
type Variants interface {
	Add(context.Context, variants.AddRequest) (variants.AddReply, error)
	Show(context.Context, variants.ShowRequest) (variants.ShowReply, error)
}

// Evaluate judges queries. It serves evaluate, the review of register_task and part of get_task.
type Evaluate interface {
	Run(context.Context, evaluate.RunRequest) (evaluate.RunReply, error)
	Audit(context.Context, evaluate.AuditRequest) (evaluate.AuditReply, error)
	Show(context.Context, evaluate.ShowRequest) (evaluate.ShowReply, error)
	Check(context.Context, evaluate.CheckRequest) (evaluate.CheckReply, error)
	Compare(context.Context, evaluate.CompareRequest) (evaluate.CompareReply, error)
	Migration(context.Context, evaluate.MigrationRequest) (evaluate.MigrationReply, error)
}

// Memory keeps lessons. It serves the four lesson tools, the lessons of evaluate and register_task, and part of get_task.
type Memory interface {
	Propose(context.Context, memory.ProposeRequest) (memory.ProposeReply, error)
	Activate(context.Context, memory.LessonRequest) (memory.ActivateReply, error)
	Retrieve(context.Context, memory.RetrieveRequest) (memory.RetrieveReply, error)
	Gather(context.Context, memory.GatherRequest) (memory.GatherReply, error)
	Retire(context.Context, memory.RetireRequest) (memory.RetireReply, error)
	List(context.Context, memory.ListRequest) (memory.ListReply, error)
}
