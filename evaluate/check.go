package evaluate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/search"
)

const maxEffort = 10_000

// Check compares two queries on a database as it is, and then searches for a witness.
// It needs no task and writes no state.
func (s *Service) Check(ctx context.Context, request CheckRequest) (CheckReply, error) {
	var reply CheckReply
	effort, err := effortOf(request.Effort)
	if err != nil {
		return reply, err
	}
	if err := checkSQL("reference_sql", request.ReferenceSQL); err != nil {
		return reply, err
	}
	if err := checkSQL("candidate_sql", request.CandidateSQL); err != nil {
		return reply, err
	}
	setting, release, err := s.fileSetting(ctx, request.DatabasePath, request.Options)
	if err != nil {
		return reply, err
	}
	defer release()
	setting.Rules = setting.Rules.For(setting.DB.Schema, request.ReferenceSQL)
	p := pair{Setting: setting, reference: request.ReferenceSQL, candidate: syntax.Paired(request.ReferenceSQL, request.CandidateSQL)}
	if p.Rules.Parameters, err = setting.DB.CheckParameters(ctx, p.Rules.Parameters, p.reference, p.candidate); err != nil {
		return reply, err
	}
	hasRows, err := setting.DB.HasRows(ctx)
	if err != nil {
		return reply, err
	}
	in, err := p.inspect(ctx, true)
	if failure := sandbox.AsFailure(err); failure != nil && failure.Reason != sandbox.QueryFailed && !failure.Compile {
		return p.unfinishedCheck(&sandbox.Failure{Reason: failure.Reason, Message: p.Roles.Reference() + ": " + failure.Message}), nil
	} else if failure != nil {
		return reply, setting.DB.Refusal("invalid_reference", "reference_sql", failure)
	} else if err != nil {
		return reply, err
	}
	if in.failure != nil {
		return p.unfinishedCheck(in.failure), nil
	}
	p.today, reply.NoRows, reply.Warnings = in.today, !hasRows, slices.Concat(setting.DB.Warnings(), in.Warnings)
	q := inquiry{cases: []variants.Case{snapshotCase(value.Summary{})}, search: search.Options{Effort: effort}}
	var results []tried
	if reply.Verdict, results, err = p.judge(ctx, q, &reply.Notes); err != nil {
		return reply, err
	}
	reply.Original = results[0].Status
	lessons, err := s.withTeam(ctx, request.DatabasePath, "", request.Lessons, &reply.Notes)
	if err != nil {
		return reply, err
	}
	err = reply.holdTo(ctx, p, lessons)
	return reply, err
}

func (p pair) unfinishedCheck(failure *sandbox.Failure) CheckReply {
	check := p.unfinished(snapshotCase(value.Summary{}), failure).Check
	return CheckReply{Verdict: Verdict{Status: Inconclusive, Checks: []Check{check}}, Original: Unfinished}
}

// effortOf checks a request's effort, which is 1 if none is given.
func effortOf(given *float64) (float64, error) {
	effort := *cmp.Or(given, new(1.0))
	if effort > 0 && effort <= maxEffort {
		return effort, nil
	}
	return 0, verb.Errorf(verb.InvalidInput, "effort must be above 0 and at most %d", maxEffort)
}

func checkSQL(argument, sql string) error {
	switch {
	case strings.TrimSpace(sql) == "":
		return verb.Errorf(verb.InvalidInput, "%s is empty", argument)
	case len(sql) > value.MaxSQLBytes:
		return verb.Errorf(verb.InvalidInput, "%s is longer than the limit of %d bytes", argument, value.MaxSQLBytes)
	}
	return nil
}
