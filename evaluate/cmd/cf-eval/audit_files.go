package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/evaluate/internal/review"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// projectFiles makes the requests of audit from the statements of a project.
type projectFiles struct {
	review.Files
	workspace *review.Workspace
	audits    []review.Audit
}

func (f *projectFiles) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.Queries, "queries", nil, "Audit each statement of this `path`: a file, a folder or a sqlc configuration. May be repeated.")
	flags.StringVar(&f.RulesPath, "rules", "", "A `file` of assumptions and parameter rules for --queries; else the nearest cf-eval.yaml.")
}

func (f *projectFiles) requests(ctx context.Context, config snapshot.Config, given verb.Arguments) ([]verb.Arguments, error) {
	if len(f.Queries) == 0 {
		if f.RulesPath != "" {
			return nil, verb.Errorf(verb.InvalidInput, "--rules goes with --queries")
		}
		return nil, nil
	}
	var shared evaluate.AuditRequest
	err := given.Decode(&shared, nil)
	if err != nil {
		return nil, err
	}
	if shared.SQL != "" || shared.TaskID != "" {
		return nil, verb.Errorf(verb.InvalidInput, "--sql and --task-id cannot be used with --queries")
	}
	if f.workspace, err = review.NewWorkspace(config); err != nil {
		return nil, err
	}
	f.DatabasePath = shared.DatabasePath
	var notes verb.Notes
	f.audits, notes, err = f.workspace.Audits(ctx, f.Files, project.Rules{Assumptions: shared.Assumptions, Parameters: shared.Parameters, Comparison: shared.Comparison})
	if err != nil {
		return nil, err
	}
	for _, w := range notes.Warnings {
		zerolog.Ctx(ctx).Warn().Str("code", w.Code).Msg(page.Escape(w.Message))
	}
	requests := make([]verb.Arguments, len(f.audits))
	for i, a := range f.audits {
		id, _ := verb.Marshal(fmt.Sprintf("%s:%d %s", a.File, a.Line, a.Name)) // Text always encodes.
		requests[i] = verb.Arguments{"id": id, "statement": fmt.Append(nil, i+1)}
	}
	return requests, nil
}

// audit serves one of the requests. The flags still say how far it goes.
func (f *projectFiles) audit(ctx context.Context, flags auditRequest) (auditReply, error) {
	a := f.audits[flags.Statement-1]
	if a.Err != nil {
		return auditReply{}, a.Err
	}
	a.Request.Mistakes, a.Request.Limit, a.Request.Effort, a.Request.Seconds = flags.Mistakes, flags.Limit, flags.Effort, flags.Seconds
	reply, err := f.workspace.Service.Audit(ctx, a.Request)
	reply.Warnings = slices.DeleteFunc(reply.Warnings, func(w verb.Warning) bool { return slices.Contains(a.SchemaWarnings, w) })
	reply.Next = ""
	return auditReply{File: a.File, Line: a.Line, Name: a.Name, AuditReply: reply, draft: excerpt.Text{SQL: a.SQL, Line: a.SQLLine}}, err
}

func (f *projectFiles) Close() error {
	if f.workspace == nil {
		return nil
	}
	return f.workspace.Close()
}
