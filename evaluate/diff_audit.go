package evaluate

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

// reviewAuditSeconds keeps a remark from holding up the verdicts, as a bet about a LIMIT of hundreds of rows would.
const reviewAuditSeconds = 4.0

// audit lists the hidden bets that a statement makes and its old version, if it has one, did not.
// They never fail the review: there is nothing that they could be wrong against.
func (j *diffJob) audit(ctx context.Context) {
	if !*cmp.Or(j.request.Audit, new(true)) {
		return
	}
	if j.makesNoNewBet() {
		j.Audit = &Review{Findings: []Finding{}, Tried: []string{}}
		return
	}
	request := auditRequestOf(j.Setting, j.After.SQL)
	request.Limit, request.Seconds = new(maxFindings), new(reviewAuditSeconds)
	reply, err := j.service.Audit(ctx, request)
	if err != nil {
		cause := j.workspace.Tidy(err)
		j.Warn("not_audited", "%s", strings.TrimSpace(cause.Message+" "+cause.Hint))
		return
	}
	if j.Before == nil {
		j.take(reply.Warnings)
	} else if len(reply.Findings) > 0 {
		reply.Findings = j.withoutKnown(reply.Findings, j.oldFindings(ctx, reply.Findings))
	}
	shown := min(len(reply.Findings), defaultFindings)
	reply.FindingsOmitted += len(reply.Findings) - shown
	reply.Findings = reply.Findings[:shown]
	j.Audit = &reply.Review
}

// makesNoNewBet saves the audit of a statement that does as before, but for columns that it only passes on.
// A sort that was added passes too, and may be a bet.
func (j *diffJob) makesNoNewBet() bool {
	if j.Verdict == nil || j.Status != Pass || !slices.Equal(fromFirstSort(j.Before.SQL), fromFirstSort(j.After.SQL)) {
		return false
	}
	return len(j.Extends) == 0 || j.showsMore
}

// oldFindings audits the old statement for the kinds of mistake in some findings. One that cannot be audited has none.
func (j *diffJob) oldFindings(ctx context.Context, kinds []Finding) []Finding {
	setting := j.Setting
	if j.upgrade != nil {
		setting.DB, setting.Config.Assumptions = j.oldDB, j.upgrade.Assumptions(setting.Config.Assumptions)
	}
	request := auditRequestOf(setting, j.Before.SQL)
	request.Limit, request.Seconds = new(maxFindings), new(reviewAuditSeconds)
	for _, f := range kinds {
		if f.Lesson == "" {
			request.Mistakes = append(request.Mistakes, f.Mistake)
		}
	}
	reply, _ := j.service.Audit(ctx, request)
	return reply.Findings
}

// withoutKnown lets each old finding cancel one new: one that asks the same, or else one that the same assumption would settle.
func (j *diffJob) withoutKnown(findings, known []Finding) []Finding {
	sameQuestion := func(now, old Finding) bool { return now.Question == old.Question }
	sameAssumption := func(now, old Finding) bool { return reflect.DeepEqual(j.asOfOld(now.Assumption), old.Assumption) }
	for _, same := range []func(now, old Finding) bool{sameQuestion, sameAssumption} {
		findings = slices.DeleteFunc(findings, func(now Finding) bool {
			i := slices.IndexFunc(known, func(old Finding) bool { return old.Lesson == "" && now.Mistake == old.Mistake && same(now, old) })
			if i >= 0 {
				known = slices.Delete(known, i, i+1)
			}
			return i >= 0
		})
	}
	return findings
}

// asOfOld gives an assumption, which may be nil, the names of the old schema.
func (j *diffJob) asOfOld(a *assume.Assumption) *assume.Assumption {
	if a == nil || j.upgrade == nil {
		return a
	}
	if old := j.upgrade.Assumptions([]assume.Assumption{*a}); len(old) > 0 {
		return &old[0]
	}
	return a
}
