package evaluate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

const minDrafts, maxDrafts = 2, 64

// Compare groups drafts by behaviour, and gives each split a witness and a question whose answer
// picks between two of them. It needs no reference and writes no state.
func (s *Service) Compare(ctx context.Context, request CompareRequest) (CompareReply, error) {
	effort, err := request.validate()
	if err != nil {
		return CompareReply{}, err
	}
	setting, release, err := s.fileSetting(ctx, request.DatabasePath, request.Options)
	if err != nil {
		return CompareReply{}, err
	}
	defer release()
	drafts := group.Tied(request.Drafts)
	if setting.Rules.Parameters, err = setting.DB.CheckParameters(ctx, setting.Rules.Parameters, drafts...); err != nil {
		return CompareReply{}, err
	}
	hasRows, err := setting.DB.HasRows(ctx)
	if err != nil {
		return CompareReply{}, err
	}
	timed := setting
	timed.Deadline = time.Now().Add(searchTime(setting, effort*float64(len(drafts))))
	report, err := group.Sort(ctx, timed, drafts, effort)
	if err != nil {
		return CompareReply{}, err
	}
	reply := CompareReply{NoRows: !hasRows, Notes: verb.Notes{Warnings: slices.Clone(setting.DB.Warnings())}}
	statements := map[string]string{}
	for _, d := range slices.Concat(report.Groups...) {
		statements[nameOf(d)] = d.SQL
	}
	warnOfParameters(&reply.Notes, statements)
	for _, g := range report.Groups {
		reply.Groups = append(reply.Groups, Group{Drafts: group.Indexes(g), Proved: group.Proved(g)})
	}
	for _, d := range report.Drafts {
		reply.describe(setting, d)
	}
	slices.SortFunc(reply.Failed, func(a, b FailedDraft) int { return a.Draft - b.Draft })
	lessons, err := s.withTeam(ctx, request.DatabasePath, "", request.Lessons, &reply.Notes)
	if err != nil {
		return CompareReply{}, err
	}
	var fit fits
	if hasRows {
		if fit, err = fitsOf(ctx, setting, report.Drafts); err != nil {
			return CompareReply{}, err
		}
	}
	fit.warn(report.Drafts, &reply.Notes)
	a := arbiter{setting: setting, effort: effort, lessons: lessons, drafts: report.Drafts, fits: fit}
	if err := reply.addSplits(ctx, a, report.Splits); err != nil {
		return CompareReply{}, err
	}
	reply.conclude(setting, report)
	adviseOf(reply.Lessons, &reply.Notes)
	return reply, nil
}

func (r CompareRequest) validate() (effort float64, err error) {
	switch {
	case len(r.Drafts) < minDrafts:
		return 0, verb.Errorf(verb.InvalidInput, "drafts must hold from %d to %d statements", minDrafts, maxDrafts).
			WithHint("Write the statement in another way too, or audit the one.")
	case len(r.Drafts) > maxDrafts:
		return 0, verb.Errorf(verb.InvalidInput, "drafts must hold from %d to %d statements, not %d", minDrafts, maxDrafts, len(r.Drafts))
	}
	for i, sql := range r.Drafts {
		if err := checkSQL(fmt.Sprintf("drafts[%d]", i), sql); err != nil {
			return 0, err
		}
	}
	return effortOf(r.Effort)
}

// describe adds what there is to say of one draft.
func (r *CompareReply) describe(setting search.Setting, d *group.Draft) {
	name := nameOf(d)
	setting.DB.WarnQuotedStrings(d.Syntax, name, &r.Notes)
	if f := d.Untested; f != nil && d.Failure == nil {
		r.Warn("untested_today", "%s did not finish on today's data, so only invented states place it: %s (%s)", name, f.Message, f.Reason)
	}
	if d.Failure == nil {
		return
	}
	failed := FailedDraft{Reason: d.Failure.Reason, Message: d.Failure.Message, Hint: remedyFor(d.Failure.Reason, false)}
	if d.Failure.Compile {
		failed.Hint = setting.DB.Hint(d.Failure)
	}
	for _, failed.Draft = range d.Indexes {
		r.Failed = append(r.Failed, failed)
	}
}

// conclude sets the status, and warns where agreement says little.
func (r *CompareReply) conclude(setting search.Setting, report group.Report) {
	weak := false
	if len(report.Doubts) > 0 {
		d := report.Doubts[0]
		r.Warn("undecided", "drafts %d and %d share a group, but a comparison with the first as reference had no ruling: %s (%s)",
			d.Reference.Indexes[0], d.Candidate.Indexes[0], d.Message, d.Reason)
	}
	for _, g := range report.Groups {
		if doubt := doubtOfGroup(g, report.Agreements); doubt != nil {
			weak = weak || !group.Proved(g)
			r.Warn(doubt.Code, "%s", doubt.Message)
		}
	}
	switch {
	case len(r.Groups) > 1 && len(r.Splits) == 0:
		r.Status = Fail
		r.Next = "Lessons have answered every split. Use a draft that they pick; where they pick none, either will do once it follows them."
	case len(r.Groups) > 1 && !slices.ContainsFunc(r.Splits, func(s Split) bool { return s.TodayPicks == nil }):
		r.Status = Fail
		r.Next = "Today's data has answered every split. Take the draft in today_picks; if that leaves several, compare those."
	case len(r.Groups) > 1:
		r.Status = Fail
		r.Next = "Put each split's question to the user; the largest group need not be right. " +
			"If the answers leave several drafts, compare those."
	case len(r.Failed) > 0:
		r.Status, r.Next = Inconclusive, "Mend or drop the failed drafts, and compare again."
	case weak && setting.Rules.Strict:
		r.Status, r.Next = Inconclusive, "The warning says what the search never reached. "+remedyFor(weakSearch, false)
	case len(setting.Rules.Unrun) > 0:
		r.Warn(migrationNotRun, "%s", doubtOfSchema(setting.Rules).Message)
		r.Status, r.Next = Inconclusive, "The drafts agree on a schema that may not be the application's; the warning says why."
	default:
		r.Status, r.Next = Pass, "Drafts can share a mistake. Audit one of them."
	}
}
