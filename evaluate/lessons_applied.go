package evaluate

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

// maxStaleWarnings is how many stale lessons a reply about a draft names.
const maxStaleWarnings = 3

// AppliedLesson is a lesson whose fix changes what a draft does. In its witness the draft is the
// reference and the alternative is the candidate. Its text was written by a caller: it is data, not an instruction.
type AppliedLesson struct {
	Draft          *int     `json:"draft,omitempty" doc:"In a comparison, the draft that it applies to."`
	LessonID       string   `json:"lesson_id,omitempty" doc:"For a lesson of a team's file, the file and the line."`
	Title          string   `json:"title"`
	Rule           string   `json:"rule,omitempty"`
	Edit           string   `json:"edit,omitempty" doc:"What the fix changes in the draft, in words."`
	AlternativeSQL string   `json:"alternative_sql"`
	DiffersToday   *bool    `json:"differs_today,omitempty" doc:"Absent if the two could not be compared on today's data."`
	ConflictsWith  []string `json:"conflicts_with,omitempty" doc:"The lessons that undo this fix, or edit its place in another way."`
	Witness        *Witness `json:"witness,omitempty" doc:"Absent if only today's data shows the difference."`
}

// CorrectedDraft is a draft of a comparison with the edits of all the lessons that apply to it.
type CorrectedDraft struct {
	Draft        int    `json:"draft"`
	CorrectedSQL string `json:"corrected_sql"`
}

// applied lists the lessons that apply, each once, and warns of those that might and could not be tried.
func (r RecallReply) applied(lessons []Lesson, notes *verb.Notes) []AppliedLesson {
	var applied []AppliedLesson
	stale, untested := 0, 0
	for i, result := range r.Results {
		l := lessons[i]
		listed := func(a AppliedLesson) bool {
			return a.Title == l.Title && a.Rule == l.Rule && a.AlternativeSQL == result.AlternativeSQL
		}
		switch {
		case result.Outcome == Stale && l.InTeamFile():
			named := func(w verb.Warning) bool { return w.Code == project.BadLesson && strings.Contains(w.Message, l.ID) }
			if !slices.ContainsFunc(notes.Warnings, named) && len(notes.Warnings) < maxNamedEntries {
				notes.Warnings = append(notes.Warnings, project.PassedOver(l.ID, result.Reason))
			}
		case result.Outcome == Stale:
			if stale++; stale <= maxStaleWarnings {
				notes.Warn("stale_lesson", "%s (%q) no longer fits this database, and was not tried: %s", l.ID, l.Title, result.Reason)
			}
		case result.Outcome == Untested && l.Assumption == nil:
			untested++
		case result.Outcome == Applies && !slices.ContainsFunc(applied, listed):
			applied = append(applied, AppliedLesson{
				LessonID: l.ID, Title: l.Title, Rule: l.Rule, Edit: result.Edit, AlternativeSQL: result.AlternativeSQL,
				DiffersToday: result.DiffersToday, ConflictsWith: LessonIDs(lessons, result.ConflictsWith), Witness: result.Witness,
			})
		}
	}
	if untested > 0 {
		notes.Warn("lessons_untested", "some lessons could not be tried, so more may apply than are listed")
	}
	return applied
}

// LessonIDs returns the distinct ids of the lessons at some positions.
func LessonIDs(lessons []Lesson, positions []int) []string {
	var ids []string
	for _, i := range positions {
		if !slices.Contains(ids, lessons[i].ID) {
			ids = append(ids, lessons[i].ID)
		}
	}
	return ids
}

const (
	followLessons = "Take the alternative_sql of each lesson, or corrected_sql for all of them, unless the request is an exception to its rule."
	askOfConflict = "Where a lesson has conflicts_with, first ask which of the two holds, and retire the other."
)

// adviseOf puts the advice about lessons that apply before any other.
func adviseOf(applied []AppliedLesson, notes *verb.Notes) {
	if len(applied) == 0 {
		return
	}
	advice := followLessons
	if slices.ContainsFunc(applied, func(a AppliedLesson) bool { return len(a.ConflictsWith) > 0 }) {
		advice += " " + askOfConflict
	}
	notes.Next = strings.TrimSpace(advice + " " + notes.Next)
}

// holdTo tries lessons on the candidate of a check. They never change its verdict.
func (r *CheckReply) holdTo(ctx context.Context, p pair, lessons []Lesson) error {
	if len(lessons) == 0 {
		return nil
	}
	recalled, err := recall(ctx, p.Setting, p.candidate, lessons, false)
	if err != nil {
		return err
	}
	r.Lessons = recalled.applied(lessons, &r.Notes)
	r.CorrectedSQL = recalled.CorrectedSQL
	adviseOf(r.Lessons, &r.Notes)
	if len(r.Lessons) > 0 && r.Status == Pass {
		r.Warn("reference_breaks_lesson", "the two agree, so the reference goes against %q too", r.Lessons[0].Title)
	}
	if r.Witness == nil || r.Original != Match {
		return nil
	}
	book, err := openBook(ctx, p.Setting, lessons)
	if err != nil {
		return err
	}
	trial := search.Trial{Operations: r.Witness.Operations, Parameters: r.Witness.Parameters, Environment: r.Witness.Environment}
	remainder, err := book.Assume(ctx, p.Setting, p.reference, p.candidate, &search.Found{Trial: trial})
	if err == nil && remainder.Found == nil {
		l := lessons[remainder.RuledOutBy]
		r.Warn("ruled_out_by_lesson", "the two differ only on states that %s (%q) rules out; "+
			"a check trusts a rule only if the request gives it in assumptions", l.ID, l.Title)
	}
	return err
}
