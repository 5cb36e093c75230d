package main

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// projectFiles makes the requests of audit from the statements of a project.
type projectFiles struct {
	evaluate.ProjectFiles
	projects *projectService
	project  *evaluate.Project
}

func (f *projectFiles) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.Queries, "queries", nil,
		"Audit each statement of this `path`: a file, a folder or a sqlc configuration. May be repeated.")
	flags.StringVar(&f.RulesPath, "rules", "", "A `file` of assumptions and parameter rules for --queries; else the nearest cf-eval.yaml.")
}

func (f *projectFiles) requests(ctx context.Context, _ snapshot.Config, given verb.Arguments) ([]verb.Arguments, error) {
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
	if shared.DatabasePath != "" {
		f.DatabasePaths = []string{shared.DatabasePath}
	}
	service, err := f.projects.open(ctx, &f.ProjectFiles)
	if err != nil {
		return nil, err
	}
	rules := evaluate.ProjectRules{
		Assumptions: shared.Assumptions, Parameters: shared.Parameters, Ordered: shared.Ordered, Comparison: shared.Comparison,
		Tolerance: shared.Tolerance, Strict: shared.Strict, Now: shared.Now, TimeZone: shared.TimeZone, ForeignKeys: shared.ForeignKeys,
	}
	if f.project, err = service.OpenProject(ctx, f.ProjectFiles, rules); err != nil {
		return nil, err
	}
	for _, w := range f.project.Warnings {
		zerolog.Ctx(ctx).Warn().Str("code", w.Code).Msg(page.Escape(w.Message))
	}
	requests := make([]verb.Arguments, len(f.project.Statements))
	for i, a := range f.project.Statements {
		id, _ := verb.Marshal(fmt.Sprintf("%s:%d %s", a.File, a.Line, a.Name)) // Text always encodes.
		requests[i] = verb.Arguments{"id": id, "statement": fmt.Append(nil, i+1)}
	}
	return requests, nil
}

// audit serves one of the requests. The flags still say how far it goes.
func (f *projectFiles) audit(ctx context.Context, flags auditRequest) (auditReply, error) {
	s := f.project.Statements[flags.Statement-1]
	reply, err := f.project.Audit(ctx, flags.Statement-1, flags.AuditRequest)
	return auditReply{File: s.File, Line: s.Line, Name: s.Name, AuditReply: reply, draft: excerpt.Text{SQL: s.SQL, Line: s.SQLLine}}, err
}

func (f *projectFiles) Close() error {
	if f.project == nil {
		return nil
	}
	return f.project.Close()
}
