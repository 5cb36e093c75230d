package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// lessonUntested is the reason of a review that could not tell whether a lesson applies.
const lessonUntested = "lesson_untested"

// reviewLessons follows the comparisons. It holds the changes to the team's lessons, and looks for new ones among them.
func (s *Service) reviewLessons(ctx context.Context, jobs []*diffJob) error {
	var work []func(context.Context)
	for _, j := range jobs {
		if j.reported && j.Error == nil && !j.Broken {
			work = append(work, j.holdToLessons)
		}
	}
	if err := runJobs(ctx, work); err != nil {
		return err
	}
	return s.noteFixes(ctx, jobs)
}

// holdToLessons fails a statement to which a lesson of the team's file applies, unless it did to the old version too.
func (j *diffJob) holdToLessons(ctx context.Context) {
	defer j.dropOtherLessons()
	lessons := lessonsOf(j.Setting)
	if len(lessons) == 0 || j.doesAsBefore() {
		return
	}
	now, err := j.service.recallIn(ctx, j.Setting, j.After.SQL, lessons, false)
	if err != nil {
		j.Warn("lessons_untested", "the lessons could not be tried: %s", j.workspace.Tidy(err).Message)
		return
	}
	for i, before := range j.oldResults(ctx, lessons) {
		switch {
		case before.Outcome == Applies && now.Results[i].Outcome == DoesNotApply:
			j.Follows = append(j.Follows, lessons[i].Title)
		case before.Outcome == Applies, before.Outcome == now.Results[i].Outcome:
			now.Results[i] = Recalled{Outcome: DoesNotApply}
		}
	}
	if j.Lessons = now.applied(lessons, &j.Notes); len(j.Lessons) > 0 {
		j.breakLessons()
		return
	}
	for i, result := range now.Results {
		if result.Outcome == Untested && lessons[i].Assumption == nil && j.passes() {
			message := fmt.Sprintf("the lesson %q could not be tried: %s", lessons[i].Title, result.Reason)
			j.stop(lessonUntested, message, "Hold the statement to the lesson by reading it; --accept then records it.")
		}
	}
}

// doesAsBefore reports whether the change only respells a statement, which then breaks no lesson that it did not break before.
func (j *diffJob) doesAsBefore() bool {
	return j.Verdict != nil && j.Status == Pass && len(j.Extends) == 0
}

func (j *diffJob) passes() bool { return j.Verdict == nil || j.Status == Pass }

// oldResults tries the lessons on the old version: on the new schema, whose names they use, or else on its own.
func (j *diffJob) oldResults(ctx context.Context, lessons []Lesson) []Recalled {
	if j.Before == nil {
		return nil
	}
	old := j.Setting
	if j.upgrade != nil {
		old.DB, old.Config.Assumptions = j.oldDB, j.upgrade.Assumptions(old.Config.Assumptions)
	}
	settings := []workspace.Setting{j.Setting, old}
	if len(j.Views) > 0 {
		slices.Reverse(settings) // The new schema would give the old text the new views.
	}
	for _, setting := range settings {
		if reply, err := j.service.recallIn(ctx, setting, j.Before.SQL, lessons, true); err == nil {
			return reply.Results
		}
	}
	return nil
}

// breakLessons makes the verdict a failure. One of the comparison stays, with its witness.
func (j *diffJob) breakLessons() {
	if j.Verdict == nil || j.Status != Fail {
		j.Verdict, j.OnlyLessons = &Verdict{Status: Fail, Checks: []Check{}}, true
	}
}

// dropOtherLessons keeps among the audit's findings only the lessons that newly apply.
func (j *diffJob) dropOtherLessons() {
	if j.Audit == nil {
		return
	}
	j.Audit.Findings = slices.DeleteFunc(j.Audit.Findings, func(f Finding) bool {
		return f.Lesson != "" && !slices.ContainsFunc(j.Lessons, func(l AppliedLesson) bool { return l.LessonID == f.LessonID })
	})
}

// recallIn tries lessons on a statement of a project.
func (s *Service) recallIn(ctx context.Context, in workspace.Setting, sql string, lessons []Lesson, quick bool) (_ RecallReply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = verb.Panicked(ctx, "trying the lessons", cause)
		}
	}()
	if in.DB.Err != nil {
		return RecallReply{}, in.DB.Err
	}
	setting, sql, release, err := s.auditSetting(ctx, auditRequestOf(in, sql))
	if err != nil {
		return RecallReply{}, err
	}
	defer release()
	return recall(ctx, setting, sql, lessons, quick)
}

// lessonTitles names the lessons that a change breaks, each in quotes.
func (c *Change) lessonTitles() []string {
	titles := make([]string, len(c.Lessons))
	for i, l := range c.Lessons {
		titles[i] = schema.Quote(l.Title)
	}
	slices.Sort(titles)
	return titles
}

// seenFix is a change of behaviour that may be a correction.
type seenFix struct {
	job    *diffJob
	lesson Lesson
}

// noteFixes tries the edit of each statement that now behaves otherwise on all the others of its schema.
func (s *Service) noteFixes(ctx context.Context, jobs []*diffJob) error {
	var fixes []seenFix
	for _, j := range jobs {
		if j.mayBeFix() {
			fixes = append(fixes, seenFix{j, Lesson{Title: "As corrected in " + j.Name, Wrong: j.Before.SQL, Right: j.After.SQL}})
		}
	}
	if len(fixes) == 0 {
		return nil
	}
	results := make([]map[*diffJob]Recalled, len(jobs))
	work := make([]func(context.Context), len(jobs))
	for i, j := range jobs {
		work[i] = func(ctx context.Context) { results[i] = j.tryFixes(ctx, fixes) }
	}
	if err := runJobs(ctx, work); err != nil {
		return err
	}
	for _, f := range fixes {
		for i, other := range jobs {
			if result := results[i][f.job]; result.Outcome == Applies {
				if err := f.reaches(other.Change, result); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// mayBeFix is true of an edited statement that has a witness against its old version, adds nothing new, and breaks no lesson.
func (j *diffJob) mayBeFix() bool {
	return j.Before != nil && j.Verdict != nil && j.Witness != nil && len(j.Lessons)+len(j.Extends) == 0 &&
		!sameText(j.Before.SQL, j.After.SQL)
}

// tryFixes says what the fixes of other statements would do to this one. It only feeds a note, so an error leaves it out.
func (j *diffJob) tryFixes(ctx context.Context, fixes []seenFix) map[*diffJob]Recalled {
	fixes = slices.DeleteFunc(slices.Clone(fixes), func(f seenFix) bool { return f.job == j || f.job.DB != j.DB })
	if len(fixes) == 0 || j.After.Defines() {
		return nil
	}
	lessons := make([]Lesson, len(fixes))
	for i, f := range fixes {
		lessons[i] = f.lesson
	}
	reply, _ := j.service.recallIn(ctx, j.Setting, j.After.SQL, lessons, true)
	results := map[*diffJob]Recalled{}
	for i, result := range reply.Results {
		results[fixes[i].job] = result
	}
	return results
}

// reaches notes one more statement that the fix would change.
func (f seenFix) reaches(other *Change, result Recalled) error {
	j := f.job
	if j.Fix == nil {
		j.Fix = &SeenFix{}
	}
	j.Fix.WouldChange = append(j.Fix.WouldChange, FixPlace{
		File: other.File, Line: other.Line, Name: other.Name, Edit: result.Edit, AlternativeSQL: result.AlternativeSQL,
	})
	if j.Fix.LessonYAML != "" || len(j.Follows) > 0 {
		return nil
	}
	f.lesson.Rule = result.Edit
	entry, err := FormatTeamLessons([]TeamLesson{{Lesson: f.lesson}})
	j.Fix.LessonYAML = "lessons:\n" + strings.TrimRight(string(entry), "\n")
	return err
}
