package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/audit"
	"github.com/counterfactual-agent/cf/evaluate/internal/lesson"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Recall tries lessons on a draft: it is an audit with their fixes in the place of the catalogue.
// It writes no state, and its reply holds nothing from the user's rows.
func (s *Service) Recall(ctx context.Context, request RecallRequest) (RecallReply, error) {
	if err := checkSQL("sql", request.SQL); err != nil {
		return RecallReply{}, err
	}
	setting, sql, release, err := s.auditSetting(ctx, AuditRequest{
		DatabasePath: request.DatabasePath, TaskID: request.TaskID, SQL: request.SQL,
		Comparison: request.Comparison, Assumptions: request.Assumptions, Parameters: request.Parameters, Writes: request.Writes,
	})
	if err != nil {
		return RecallReply{}, err
	}
	defer release()
	return recall(ctx, setting, sql, request.Lessons, request.Quick)
}

func recall(ctx context.Context, setting search.Setting, sql string, lessons []Lesson, quick bool) (RecallReply, error) {
	reply := RecallReply{Results: make([]Recalled, len(lessons))}
	parsed, err := compileDraft(ctx, setting, sql)
	if err != nil {
		return reply, err
	}
	if parsed == nil {
		for i := range reply.Results {
			reply.Results[i] = Recalled{Outcome: Untested, Reason: "SQLite runs the draft, but its structure could not be read"}
		}
		return reply, nil
	}
	book, err := openBook(ctx, setting, lessons)
	if err != nil {
		return reply, err
	}
	options := audit.Options{Lessons: book, Effort: ReviewEffort, TimeLimit: defaultAuditSeconds * time.Second, Quick: quick}
	report, err := audit.Run(ctx, setting, parsed, options)
	if err != nil {
		return reply, err
	}
	reply.fill(setting, report)
	return reply, nil
}

func openBook(ctx context.Context, setting search.Setting, lessons []Lesson) (*lesson.Book, error) {
	plain := make([]lesson.Lesson, len(lessons))
	for i, l := range lessons {
		if (l.Wrong == "") != (l.Right == "") {
			return nil, verb.Errorf(verb.InvalidInput, "lessons[%d]: give both wrong and right, or neither", i)
		}
		plain[i] = lesson.Lesson{Wrong: l.Wrong, Right: l.Right, Hazard: l.Hazard, Assumption: l.Assumption}
		plain[i].Examined = l.Hazard != "" || strings.HasPrefix(l.ID, "lesson_") && !l.InTeamFile()
	}
	return lesson.Open(ctx, setting, plain)
}

func (r *RecallReply) fill(setting search.Setting, report audit.Report) {
	for i := range r.Results {
		r.Results[i] = Recalled{Outcome: Untested, Reason: "the time budget ran out"}
	}
	for i, offer := range report.Offers {
		switch {
		case offer.Stale != "":
			r.Results[i] = Recalled{Outcome: Stale, Reason: offer.Stale}
		case offer.Repeats:
			r.Results[i] = Recalled{Outcome: Repeats, Reason: offer.Untested}
		case offer.Untested != "":
			r.Results[i].Reason = offer.Untested
		case offer.Rewrite == nil:
			r.Results[i] = Recalled{Outcome: DoesNotApply}
		}
	}
	for _, b := range report.Taught {
		for _, i := range b.Lessons {
			r.Results[i] = recalledOf(setting, report, b, report.Offers[i].Rewrite)
			r.Results[i].ConflictsWith = report.Corrected.Conflicts[i]
		}
	}
	r.CorrectedSQL = report.Corrected.SQL
}

func recalledOf(setting search.Setting, report audit.Report, b *audit.Bet, rewrite *fix.Rewrite) Recalled {
	applies := slices.Contains(report.Bets, b) || slices.Contains(report.Unshown, b)
	switch {
	case !applies && b.Doubt != "":
		return Recalled{Outcome: Untested, Reason: b.Doubt}
	case !applies && b.Untested && b.Reading.OnlyIfTriggered:
		return Recalled{Outcome: Untested, Reason: "it holds here only if today's data shows a difference, and that was not compared"}
	case !applies:
		return Recalled{Outcome: DoesNotApply}
	}
	r := Recalled{Outcome: Applies, AlternativeSQL: b.SQL, Edit: rewrite.Words, Question: b.Reading.Question}
	if b.Found != nil {
		r.Witness = witnessOfBet(setting, b)
	}
	if !b.Untested {
		r.DiffersToday = &b.Triggered
	}
	return r
}

// Derive describes the fix of a lesson on a database, and finds the lessons that it conflicts with.
func (s *Service) Derive(ctx context.Context, request DeriveRequest) (DeriveReply, error) {
	var reply DeriveReply
	setting, _, release, err := s.auditSetting(ctx, AuditRequest{DatabasePath: request.DatabasePath, TaskID: request.TaskID})
	if err != nil {
		return reply, err
	}
	defer release()
	own := len(request.Others)
	book, err := openBook(ctx, setting, append(slices.Clip(request.Others), request.Lesson))
	if err != nil {
		return reply, err
	}
	reply.Tables = book.Tables(own)
	if reply.Stale, err = book.Stale(ctx, own); err != nil {
		return reply, err
	}
	if reply.Stale != "" || request.Lesson.Wrong == "" {
		reply.Fix.Reason = cmp.Or(reply.Stale, "the lesson has no pair of statements")
		return reply, nil
	}
	f, err := book.Fix(ctx, own)
	if err != nil {
		return reply, err
	}
	reply.Fix, reply.Hazard = fixOf(f), f.Hazard
	reply.ConflictsWith, err = book.ConflictsOf(ctx, own)
	return reply, err
}

func fixOf(f *fix.Fix) Fix {
	var described Fix
	for _, d := range f.Describe() {
		described.Edits = append(described.Edits, FixEdit{Description: d.Words, From: d.From, To: d.To})
	}
	if len(described.Edits) == 0 {
		described.Reason = "no part of the difference could be verified as an edit that other statements can take; " +
			"change only what is wrong, and keep the rest of the failing statement as it is"
	}
	return described
}

// Stale says, for each lesson, why it no longer fits a database, or gives "". It runs no search.
func (s *Service) Stale(ctx context.Context, databasePath string, lessons []Lesson) ([]string, error) {
	setting, _, release, err := s.auditSetting(ctx, AuditRequest{DatabasePath: databasePath})
	if err != nil {
		return nil, err
	}
	defer release()
	book, err := openBook(ctx, setting, lessons)
	reasons := make([]string, len(lessons))
	for i := 0; i < len(lessons) && err == nil; i++ {
		reasons[i], err = book.Stale(ctx, i)
	}
	return reasons, err
}

// teach words a finding as the lesson that it comes from.
func (f *Finding) teach(l Lesson, rewrite *fix.Rewrite) {
	f.Lesson, f.LessonID = l.Title, l.ID
	f.Question = cmp.Or(f.Question, fmt.Sprintf("Does the lesson %q hold here?", l.Title))
	f.Summary = cmp.Or(rewrite.Words, f.Summary)
	if l.Rule != "" {
		f.Summary = strings.TrimSuffix(l.Rule, ".") + ". " + f.Summary
	}
}
