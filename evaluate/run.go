package evaluate

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Run evaluates a candidate on one partition of a task's suite and records the attempt.
// The first candidate that compiles freezes the suite.
func (s *Service) Run(ctx context.Context, request RunRequest) (RunReply, error) {
	partition, err := request.Partition.Check()
	if err != nil {
		return RunReply{}, err
	}
	if err := checkSQL("candidate_sql", request.CandidateSQL); err != nil {
		return RunReply{}, err
	}
	attempt := Attempt{SQL: request.CandidateSQL, RunReply: RunReply{
		AttemptID: state.NewID("attempt"), TaskID: request.TaskID, Partition: partition,
		QueryHash: queryHash(request.CandidateSQL), Scope: snapshot.Scope,
	}}
	seen, err := s.evaluate(ctx, &attempt, request)
	if err != nil {
		return RunReply{}, err
	}
	attempt.Next = advice(attempt.RunReply)
	if err := s.record(ctx, &attempt, seen); err != nil {
		return RunReply{}, err
	}
	return attempt.RunReply, nil
}

// FailsHoldout reports whether a query fails a task's holdout. It records nothing and exposes nothing.
func (s *Service) FailsHoldout(ctx context.Context, taskID, sql string) (bool, error) {
	attempt := Attempt{SQL: sql, RunReply: RunReply{TaskID: taskID, Partition: variants.Holdout}}
	_, err := s.evaluate(ctx, &attempt, RunRequest{})
	return attempt.Status == Fail, err
}

func queryHash(sql string) string {
	digest := sha256.Sum256([]byte(syntax.Normal(sql)))
	return hex.EncodeToString(digest[:])
}

// exposure is what an attempt showed of the holdout.
type exposure struct {
	// ran is false if the candidate met no case at all.
	ran bool
	// written is set if the caller wrote some of the cases, and earlier names the tasks that had them before.
	written bool
	earlier []string
}

// evaluate fills in the attempt's verdict.
func (s *Service) evaluate(ctx context.Context, a *Attempt, request RunRequest) (exposure, error) {
	task, setting, release, err := s.taskSetting(ctx, a.TaskID)
	p := pair{
		Setting: setting, reference: task.ReferenceSQL, candidate: syntax.Paired(task.ReferenceSQL, a.SQL), cache: &s.results, task: task.ID,
	}
	if request.Strict != nil {
		p.Rules.Strict = *request.Strict
	}
	if request.Prove != nil {
		p.Rules.SkipProofs = !*request.Prove
	}
	refuse := func(failure *sandbox.Failure) (exposure, error) {
		a.Verdict = p.unfinishedCheck(failure).Verdict
		return exposure{}, nil
	}
	changed := func(err error) *sandbox.Failure {
		if refusal, ok := errors.AsType[*verb.Error](err); ok && refusal.Code == snapshot.Changed {
			return &sandbox.Failure{Reason: sandbox.SnapshotChanged, Message: refusal.Message + ". " + refusal.Hint}
		}
		return nil
	}
	if failure := changed(err); failure != nil {
		return refuse(failure)
	} else if err != nil {
		return exposure{}, err
	}
	defer release()

	in, err := p.inspect(ctx, false)
	if err != nil {
		return exposure{}, err
	}
	if in.failure != nil {
		return refuse(in.failure)
	}
	suite, err := s.suites.Freeze(ctx, task, a.Partition)
	if err != nil {
		return exposure{}, err
	}
	a.Strength, a.Warnings = suite.Strength, slices.Concat(suite.Warnings, in.Warnings)
	q, err := s.inquiryFor(ctx, &p, task, suite, a.Partition)
	if err == nil {
		a.Verdict, _, err = p.judge(ctx, q, &a.Notes)
	}
	// A snapshot that was altered while it was being read must not yield a verdict either.
	if _, again, err := s.snapshots.Open(ctx, task); changed(err) != nil {
		return refuse(changed(err))
	} else if err == nil {
		again()
	}
	seen := exposure{ran: true}
	for _, c := range suite.Cases {
		seen.written = seen.written || !c.Generated
		seen.earlier = append(seen.earlier, c.CarriedFrom...)
	}
	return seen, err
}

func (s *Service) inquiryFor(
	ctx context.Context, p *pair, task snapshot.Task, suite variants.Suite, partition variants.Partition,
) (inquiry, error) {
	if partition == variants.Holdout {
		// The holdout's search must not retrace the one that the candidate was fitted to.
		// Its seed comes from the hidden cases, so that asking again cannot change the verdict.
		hidden, err := json.Marshal(suite.Cases)
		seed := sha256.Sum256(hidden)
		p.Rules.Seed = int64(binary.BigEndian.Uint64(seed[:]))
		return inquiry{cases: suite.Cases, blind: true, search: search.Options{Depth: search.Thorough}}, err
	}
	kept, err := s.keptWitnesses(ctx, task.ID)
	return inquiry{cases: slices.Concat([]variants.Case{snapshotCase(task.Reference)}, suite.Cases, kept)}, err
}

func advice(r RunReply) string {
	switch holdout := r.Partition == variants.Holdout; {
	case r.Status == Inconclusive:
		return "This is neither a pass nor evidence of a mistake. Remove the cause that the checks name and evaluate again."
	case r.Status == Fail && holdout:
		return "The fix does not carry over. Work on it in practice; a holdout that has been seen is weaker evidence."
	case r.Status == Fail && r.Witness != nil:
		return "Check that the business allows the witness. If so, fix the candidate and evaluate again; if not, register anew with the assumption that rules it out."
	case r.Status == Fail:
		return "Fix the candidate and evaluate again."
	case holdout:
		return "If an earlier practice attempt failed, its lesson can now be proposed and activated."
	case r.Proved:
		return "The two are proved to agree, given what relies_on lists. For a lesson, evaluate the same SQL on the holdout."
	}
	return "Evaluate the same SQL on the holdout. This pass covers the cases tried; it is no proof."
}
