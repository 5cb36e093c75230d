package swap

import (
	"context"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants"
)

// Snapshot is a command that stands in for cf-snapshot.
type Snapshot struct{ *Command }

// Register runs the verb register.
func (s Snapshot) Register(ctx context.Context, r snapshot.RegisterRequest) (snapshot.RegisterReply, error) {
	return call[snapshot.RegisterReply](ctx, s.Command, "register", r, "task_id")
}

// Show runs the verb show.
func (s Snapshot) Show(ctx context.Context, r snapshot.TaskRequest) (snapshot.ShowReply, error) {
	return call[snapshot.ShowReply](ctx, s.Command, "show", r, "task_id", "comparison")
}

// List runs the verb list.
func (s Snapshot) List(ctx context.Context, r snapshot.ListRequest) (snapshot.ListReply, error) {
	return call[snapshot.ListReply](ctx, s.Command, "list", r, "tasks")
}

// Databases runs the verb databases.
func (s Snapshot) Databases(ctx context.Context) (snapshot.DatabasesReply, error) {
	return call[snapshot.DatabasesReply](ctx, s.Command, "databases", struct{}{}, "databases")
}

// Schema runs the verb schema.
func (s Snapshot) Schema(ctx context.Context, r snapshot.SchemaRequest) (snapshot.SchemaReply, error) {
	return call[snapshot.SchemaReply](ctx, s.Command, "schema", r, "schema")
}

// Variants is a command that stands in for cf-variant.
type Variants struct{ *Command }

// Add runs the verb add.
func (v Variants) Add(ctx context.Context, r variants.AddRequest) (variants.AddReply, error) {
	return call[variants.AddReply](ctx, v.Command, "add", r, "variant_id")
}

// Show runs the verb show.
func (v Variants) Show(ctx context.Context, r variants.ShowRequest) (variants.ShowReply, error) {
	return call[variants.ShowReply](ctx, v.Command, "show", r, "frozen", "variant_counts")
}

// Evaluate is a command that stands in for cf-eval.
type Evaluate struct{ *Command }

// Run runs the verb run.
func (e Evaluate) Run(ctx context.Context, r evaluate.RunRequest) (evaluate.RunReply, error) {
	return call[evaluate.RunReply](ctx, e.Command, "run", r, "attempt_id", "status")
}

// Audit runs the verb audit.
func (e Evaluate) Audit(ctx context.Context, r evaluate.AuditRequest) (evaluate.AuditReply, error) {
	return call[evaluate.AuditReply](ctx, e.Command, "audit", r, "findings")
}

// Show runs the verb show.
func (e Evaluate) Show(ctx context.Context, r evaluate.ShowRequest) (evaluate.ShowReply, error) {
	return call[evaluate.ShowReply](ctx, e.Command, "show", r, "attempts")
}

// Check runs the verb check.
func (e Evaluate) Check(ctx context.Context, r evaluate.CheckRequest) (evaluate.CheckReply, error) {
	return call[evaluate.CheckReply](ctx, e.Command, "check", r, "status", "original")
}

// Compare runs the verb compare.
func (e Evaluate) Compare(ctx context.Context, r evaluate.CompareRequest) (evaluate.CompareReply, error) {
	return call[evaluate.CompareReply](ctx, e.Command, "compare", r, "status", "groups")
}

// Migration runs the verb migration.
func (e Evaluate) Migration(ctx context.Context, r evaluate.MigrationRequest) (evaluate.MigrationReply, error) {
	return call[evaluate.MigrationReply](ctx, e.Command, "migration", r, "status", "harms")
}

// Memory is a command that stands in for cf-memory.
type Memory struct{ *Command }

// Propose runs the verb propose.
func (m Memory) Propose(ctx context.Context, r memory.ProposeRequest) (memory.ProposeReply, error) {
	return call[memory.ProposeReply](ctx, m.Command, "propose", r, "lesson_id", "status")
}

// Activate runs the verb activate.
func (m Memory) Activate(ctx context.Context, r memory.LessonRequest) (memory.ActivateReply, error) {
	return call[memory.ActivateReply](ctx, m.Command, "activate", r, "lesson_id", "status")
}

// Retrieve runs the verb retrieve. Whoever kept a lesson, it reaches the model as fallible.
func (m Memory) Retrieve(ctx context.Context, r memory.RetrieveRequest) (memory.RetrieveReply, error) {
	reply, err := call[memory.RetrieveReply](ctx, m.Command, "retrieve", r, "lessons")
	for i := range reply.Lessons {
		reply.Lessons[i].MarkFallible()
	}
	return reply, err
}

// Gather runs the verb gather.
func (m Memory) Gather(ctx context.Context, r memory.GatherRequest) (memory.GatherReply, error) {
	return call[memory.GatherReply](ctx, m.Command, "gather", r, "lessons")
}

// Retire runs the verb retire.
func (m Memory) Retire(ctx context.Context, r memory.RetireRequest) (memory.RetireReply, error) {
	return call[memory.RetireReply](ctx, m.Command, "retire", r, "lesson_id", "status")
}

// List runs the verb list.
func (m Memory) List(ctx context.Context, r memory.ListRequest) (memory.ListReply, error) {
	return call[memory.ListReply](ctx, m.Command, "list", r, "lessons")
}
