package mcpd

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/mcpd/internal/view"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

// evaluateRequest holds the arguments of five verbs. Those that are given say which is meant.
type evaluateRequest struct {
	DatabasePath string             `json:"database_path,omitempty"`
	Drafts       []string           `json:"drafts,omitempty" doc:"2 to 64 versions of one statement."`
	CandidateSQL string             `json:"candidate_sql,omitempty" doc:"The statement to test."`
	ReferenceSQL string             `json:"reference_sql,omitempty"`
	MigrationSQL string             `json:"migration_sql,omitempty" doc:"Searched for harm to rows."`
	Transaction  *bool              `json:"transaction,omitempty" doc:"Of a migration."`
	TaskID       string             `json:"task_id,omitempty"`
	Partition    variants.Partition `json:"partition,omitempty" piped:"never" enum:"practice,holdout"`
	Detail       view.Detail        `json:"detail,omitempty" enum:"brief,full" doc:"Default: brief; full with task_id."`
	snapshot.Options
	Effort *float64 `json:"effort,omitempty" doc:"Multiplies the search."`
	Limit  *int     `json:"limit,omitempty" doc:"Most audit findings."`
}

func (c Components) evaluate() server.ServerTool {
	return define(about{
		name: "evaluate", title: "Evaluate a statement", effect: appends,
		description: "Test SQL on other valid states of a database. With database_path, storing nothing: drafts are grouped, " +
			"with a question on each split; candidate_sql is audited for hidden bets, or checked against reference_sql; " +
			"lessons apply. With task_id: an attempt. status is fail (witness rows " +
			"are invented), inconclusive or pass (no proof unless proved).",
		replies: []reflect.Type{
			reflect.TypeFor[view.Run](), reflect.TypeFor[view.Check](), reflect.TypeFor[view.Audit](), reflect.TypeFor[view.Compare](),
			reflect.TypeFor[view.Migration](),
		},
		wording: map[string]string{"assumptions": "As in register_task.", "parameters": "As in register_task."},
		opaque:  []string{"assumptions", "parameters"},
	}, func(ctx context.Context, r evaluateRequest) (any, error) {
		switch {
		case r.TaskID != "":
			return c.attempt(ctx, r)
		case r.DatabasePath == "":
			return nil, verb.Errorf(verb.InvalidInput, "task_id or database_path is required").
				WithHint("get_task lists both tasks and databases.")
		case r.MigrationSQL != "":
			return c.migration(ctx, r)
		case len(r.Drafts) > 0:
			return c.compare(ctx, r)
		case r.CandidateSQL == "":
			return nil, verb.Errorf(verb.InvalidInput, "candidate_sql or drafts is required, or migration_sql").
				WithHint("To audit one statement, give it as candidate_sql.")
		case r.ReferenceSQL != "":
			return c.check(ctx, r)
		}
		return c.audit(ctx, r)
	})
}

// only refuses the arguments that a kind of call would ignore. One that has its default value counts
// as left out, since some clients fill in every argument.
func (r evaluateRequest) only(call, hint string, allowed ...string) error {
	rules, err := r.Rules()
	if err != nil {
		return err
	}
	standard, _ := snapshot.Options{}.Rules()
	given := map[string]bool{
		"database_path": r.DatabasePath != "", "candidate_sql": r.CandidateSQL != "", "reference_sql": r.ReferenceSQL != "",
		"partition": r.Partition == variants.Holdout, "drafts": len(r.Drafts) > 0,
		"effort": r.Effort != nil && *r.Effort != 1, "limit": r.Limit != nil,
		"ordered":    r.Comparison == "" && rules.Comparison == snapshot.Ordered,
		"comparison": r.Comparison != "" && r.Comparison != snapshot.Multiset,
		"now":        r.Now != "", "time_zone": r.TimeZone != "", "foreign_keys": r.ForeignKeys != nil, "assumptions": len(r.Assumptions) > 0,
		"parameters": len(r.Parameters) > 0, "writes": r.Writes,
		"migration_sql": r.MigrationSQL != "", "transaction": r.Transaction != nil && *r.Transaction,
		"tolerance": rules.Tolerance != standard.Tolerance, "generate": !rules.Generate, "seed": rules.Seed != standard.Seed,
	}
	maps.DeleteFunc(given, func(name string, set bool) bool { return !set || slices.Contains(allowed, name) })
	if len(given) > 0 {
		return verb.Errorf(verb.InvalidInput, "%s takes no %s", call, strings.Join(slices.Sorted(maps.Keys(given)), " and no ")).WithHint(hint)
	}
	return nil
}

// The arguments that every call without a task takes, and those that a check and a comparison add.
var (
	withoutTask = []string{
		"database_path", "ordered", "comparison", "tolerance", "now",
		"time_zone", "foreign_keys", "assumptions", "parameters", "writes", "effort",
	}
	comparing = slices.Concat(withoutTask, []string{"generate", "seed"})
)

func (c Components) attempt(ctx context.Context, r evaluateRequest) (reply view.Run, err error) {
	const hint = "A task keeps what it was registered with. Register again, or give database_path in place of task_id."
	if err := r.only("a call with task_id", hint, "candidate_sql", "partition"); err != nil {
		return reply, err
	} else if r.CandidateSQL == "" {
		return reply, verb.Errorf(verb.InvalidInput, "candidate_sql is required")
	}
	whole, err := c.Evaluate.Run(ctx,
		evaluate.RunRequest{TaskID: r.TaskID, CandidateSQL: r.CandidateSQL, Partition: r.Partition, Strict: r.Strict, Prove: r.Prove})
	if err != nil {
		return reply, err
	}
	var task snapshot.ShowReply
	if r.Detail == view.Brief && whole.Witness != nil {
		task, _ = c.Snapshot.Show(ctx, snapshot.TaskRequest{TaskID: r.TaskID}) // The attempt stands. With no reference, the witness keeps every column.
	}
	return view.OfRun(cmp.Or(r.Detail, view.Full), whole, task.ReferenceSQL, r.CandidateSQL), nil
}

func (c Components) check(ctx context.Context, r evaluateRequest) (reply view.Check, err error) {
	if err := r.only("a check", "", slices.Concat(comparing, []string{"candidate_sql", "reference_sql"})...); err != nil {
		return reply, err
	}
	lessons, notes := c.gather(ctx, memory.GatherRequest{DatabasePath: r.DatabasePath})
	whole, err := c.Evaluate.Check(ctx, evaluate.CheckRequest{
		DatabasePath: r.DatabasePath, ReferenceSQL: r.ReferenceSQL,
		CandidateSQL: r.CandidateSQL, Options: r.Options, Effort: r.Effort, Lessons: lessons,
	})
	addWarnings(&whole.Notes, notes)
	return view.OfCheck(r.Detail, whole, r.ReferenceSQL, r.CandidateSQL), err
}

func (c Components) compare(ctx context.Context, r evaluateRequest) (reply view.Compare, err error) {
	if err := r.only("a comparison of drafts", "Put every statement in drafts.",
		slices.Concat(comparing, []string{"drafts"})...); err != nil {
		return reply, err
	}
	lessons, notes := c.gather(ctx, memory.GatherRequest{DatabasePath: r.DatabasePath})
	whole, err := c.Evaluate.Compare(ctx, evaluate.CompareRequest{
		DatabasePath: r.DatabasePath, Drafts: r.Drafts, Options: r.Options, Effort: r.Effort, Lessons: lessons,
	})
	addWarnings(&whole.Notes, notes)
	return view.OfCompare(r.Detail, whole, r.Drafts), err
}

func (c Components) audit(ctx context.Context, r evaluateRequest) (reply view.Audit, err error) {
	if err := r.only("an audit", "For a check, give reference_sql too.",
		slices.Concat(withoutTask, []string{"candidate_sql", "limit"})...); err != nil {
		return reply, err
	}
	lessons, notes := c.gather(ctx, memory.GatherRequest{DatabasePath: r.DatabasePath})
	request := evaluate.AuditOf(r.DatabasePath, r.CandidateSQL, r.Options)
	request.Effort, request.Limit = r.Effort, r.Limit
	request.Lessons = lessons
	whole, err := c.Evaluate.Audit(ctx, request)
	addWarnings(&whole.Notes, notes)
	return view.OfAudit(r.Detail, whole, r.CandidateSQL), err
}

func (c Components) migration(ctx context.Context, r evaluateRequest) (reply view.Migration, err error) {
	allowed := []string{"database_path", "migration_sql", "transaction", "foreign_keys", "assumptions", "writes", "seed", "effort"}
	if err := r.only("a check of a migration", "Give database_path as it is before the migration.", allowed...); err != nil {
		return reply, err
	}
	whole, err := c.Evaluate.Migration(ctx, evaluate.MigrationRequest{
		DatabasePath: r.DatabasePath, MigrationSQL: r.MigrationSQL, Assumptions: r.Assumptions,
		Transaction: r.Transaction, ForeignKeys: r.ForeignKeys, Seed: r.Seed, Effort: r.Effort,
	})
	return view.OfMigration(r.Detail, whole), err
}
