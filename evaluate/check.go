package evaluate

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/search"
)

const maxEffort = 10_000

// Check compares two queries on a database as it is, and then searches for a witness.
// It needs no task and writes no state.
func (s *Service) Check(ctx context.Context, request CheckRequest) (CheckReply, error) {
	var reply CheckReply
	effort := 1.0
	if request.Effort != nil {
		effort = *request.Effort
	}
	if !(effort > 0 && effort <= maxEffort) {
		return reply, verb.Errorf(verb.InvalidInput, "effort must be above 0 and at most %d", maxEffort)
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
		return p.unfinishedCheck(&sandbox.Failure{Reason: failure.Reason, Message: "the reference: " + failure.Message}), nil
	} else if failure != nil {
		return reply, setting.DB.Refusal("invalid_reference", "reference_sql", failure)
	} else if err != nil {
		return reply, err
	}
	if in.failure != nil {
		return p.unfinishedCheck(in.failure), nil
	}
	p.today, reply.NoRows, reply.Warnings = in.today, !hasRows, slices.Concat(setting.DB.Warnings(), in.Warnings)
	q := inquiry{cases: []variants.Case{snapshotCase(sandbox.Summary{})}, search: search.Options{Effort: effort}}
	var results []tried
	if reply.Verdict, results, err = p.judge(ctx, q, &reply.Notes); err != nil {
		return reply, err
	}
	reply.Original = results[0].Status
	return reply, nil
}

func (p pair) unfinishedCheck(failure *sandbox.Failure) CheckReply {
	check := p.unfinished(snapshotCase(sandbox.Summary{}), failure).Check
	return CheckReply{Verdict: Verdict{Status: Inconclusive, Checks: []Check{check}}, Original: Unfinished}
}

func checkSQL(argument, sql string) error {
	switch {
	case strings.TrimSpace(sql) == "":
		return verb.Errorf(verb.InvalidInput, "%s is empty", argument)
	case len(sql) > sandbox.MaxSQLBytes:
		return verb.Errorf(verb.InvalidInput, "%s is longer than the limit of %d bytes", argument, sandbox.MaxSQLBytes)
	}
	return nil
}
