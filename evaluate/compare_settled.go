package evaluate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/evaluate/internal/lesson"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

// mended is a draft as the lessons would have it.
type mended struct {
	sql string
	// by are the positions of the lessons that apply to the draft.
	by []int
	// results say what each lesson makes of the draft.
	results []Recalled
}

// mendedOf leaves a draft as it is if its lessons conflict, since they then answer nothing.
func mendedOf(recalled RecallReply) mended {
	m := mended{sql: recalled.CorrectedSQL, results: recalled.Results}
	for i, result := range recalled.Results {
		if result.Outcome != Applies {
			continue
		}
		if len(result.ConflictsWith) > 0 {
			return mended{}
		}
		m.sql = cmp.Or(m.sql, result.AlternativeSQL)
		m.by = append(m.by, i)
	}
	return m
}

// without returns the lessons that apply to this draft and not to another.
func (m mended) without(other mended) []int {
	return slices.DeleteFunc(slices.Clone(m.by), func(i int) bool { return slices.Contains(other.by, i) })
}

// arbiter words the splits of a comparison, and has lessons answer those that they can.
type arbiter struct {
	setting search.Setting
	effort  float64
	lessons []Lesson
	drafts  []*group.Draft
	fits    fits
	book    *lesson.Book
	mended  map[*group.Draft]mended
}

// addSplits holds each draft to the lessons, and then lists each difference as a split or as settled.
func (r *CompareReply) addSplits(ctx context.Context, a arbiter, differences []group.Difference) (err error) {
	if a.book, err = openBook(ctx, a.setting, a.lessons); err != nil {
		return err
	}
	a.mended = map[*group.Draft]mended{}
	if err := a.holdDrafts(ctx, r); err != nil {
		return err
	}
	for i, difference := range differences {
		verb.Progress(ctx, "splits", i, len(differences))
		if err := a.addSplit(ctx, difference, r); err != nil {
			return err
		}
	}
	return nil
}

// holdDrafts tries the lessons on each draft that is in a group.
func (a arbiter) holdDrafts(ctx context.Context, r *CompareReply) error {
	deadline := time.Now().Add(defaultAuditSeconds * time.Second)
	for _, d := range a.drafts {
		if d.Failure != nil || len(a.lessons) == 0 {
			continue
		}
		if time.Now().After(deadline) {
			r.Warn("lessons_untested", "time ran out before the lessons were tried on draft %d and later ones", d.Indexes[0])
			break
		}
		recalled, err := recall(ctx, a.settingFor(d.SQL), d.SQL, a.lessons, false)
		if err != nil {
			return err
		}
		a.mended[d] = mendedOf(recalled)
		applied := recalled.applied(a.lessons, &r.Notes)
		for _, index := range d.Indexes {
			for _, l := range applied {
				l.Draft = &index
				r.Lessons = append(r.Lessons, l)
			}
			if recalled.CorrectedSQL != "" {
				r.Corrected = append(r.Corrected, CorrectedDraft{Draft: index, CorrectedSQL: recalled.CorrectedSQL})
			}
		}
	}
	slices.SortStableFunc(r.Lessons, func(x, y AppliedLesson) int { return *x.Draft - *y.Draft })
	return nil
}

func (a arbiter) settingFor(statements ...string) search.Setting {
	setting := a.setting
	setting.Rules = setting.Rules.For(setting.DB.Schema, statements...)
	return setting
}

// addSplit lists a difference as settled if nothing is left of it once the lessons are followed.
// Otherwise its question is about what is left, so that nobody is asked again what a lesson says.
func (a arbiter) addSplit(ctx context.Context, d group.Difference, r *CompareReply) error {
	left, err := a.follow(ctx, d)
	if err != nil {
		return err
	}
	if left.answer != nil {
		split, err := splitOf(ctx, a.setting, left.answer.asked, a.effort, false, new(verb.Notes))
		r.Settled = append(r.Settled, a.settled(d, split, *left.answer))
		return err
	}
	split, err := splitOf(ctx, left.setting, left.Difference, a.effort, left.corrected, &r.Notes)
	if err != nil {
		return err
	}
	by, err := a.answerOfQuestion(ctx, left.Difference, split)
	if by != nil {
		r.Settled = append(r.Settled, a.settled(d, split, *by))
		return nil
	}
	a.fits.settleSpelling(&split, left.Difference, a.drafts)
	r.Splits = append(r.Splits, split)
	return err
}

// answerOfQuestion finds a lesson that was asked a split's question, if that covers the whole difference.
func (a arbiter) answerOfQuestion(ctx context.Context, d group.Difference, split Split) (*answer, error) {
	if len(a.lessons) == 0 || split.Diagnosis == nil || len(split.Diagnosis.AlsoMistakes) > 0 {
		return nil, nil
	}
	for _, draft := range []*group.Draft{d.Reference, d.Candidate} {
		q, err := syntax.Parse(draft.SQL, a.setting.DB.Schema)
		if err != nil {
			continue
		}
		for _, reading := range mistake.Readings(q) {
			if reading.Reading.Question != split.Question {
				continue
			}
			by, err := a.book.Refuses(ctx, q, reading)
			if err != nil {
				return nil, err
			}
			if by != lesson.None {
				return &answer{lesson: by, picks: &draft.Indexes[0]}, nil
			}
		}
	}
	return nil, nil
}

// leftover is the difference between two drafts once the lessons are followed.
type leftover struct {
	group.Difference
	// corrected is set if the drafts' text has the lessons' fixes.
	corrected bool
	// setting has the lessons' assumptions that a witness must keep.
	setting search.Setting
	// answer is set if no difference is left.
	answer *answer
}

// answer is the lesson that settles a split, and the draft that it picks, if any.
type answer struct {
	lesson int
	picks  *int
	// asked is the part of the difference that this lesson decides. Other lessons may decide the rest.
	asked group.Difference
}

// follow makes the lessons' fixes in both drafts, and then keeps to their assumptions.
func (a arbiter) follow(ctx context.Context, d group.Difference) (leftover, error) {
	left := leftover{Difference: d, setting: a.setting}
	byFixes := a.answerOfFixes(d)
	if byFixes != nil {
		fixed := group.Difference{Reference: a.withFixes(d.Reference), Candidate: a.withFixes(d.Candidate)}
		setting := a.settingFor(fixed.Reference.SQL, fixed.Candidate.SQL)
		finding, err := search.Find(ctx, setting, fixed.Reference.SQL,
			fixed.Candidate.SQL, search.Options{Effort: a.effort, Depth: search.Quick})
		if err != nil || finding.Failure != nil {
			return left, err
		}
		if finding.Found == nil {
			return leftover{answer: byFixes}, nil
		}
		fixed.Found = finding.Found
		left.Difference = fixed
		left.corrected = true
	}
	if left.Found == nil || left.Today {
		return left, nil
	}
	remainder, err := a.book.Assume(ctx, a.setting, left.Reference.SQL, left.Candidate.SQL, left.Found)
	switch {
	case err != nil:
		return left, err
	case remainder.Found == nil && byFixes != nil && byFixes.picks != nil:
		return leftover{answer: byFixes}, nil
	case remainder.Found == nil:
		return leftover{answer: &answer{lesson: remainder.RuledOutBy, asked: left.Difference}}, nil
	}
	left.Found = remainder.Found
	left.setting.Rules.Assumptions = slices.Concat(remainder.Assumptions, a.setting.Rules.Assumptions)
	return left, nil
}

// answerOfFixes is the answer if the fixes should make two drafts alike. It is nil if no fix applies to either.
func (a arbiter) answerOfFixes(d group.Difference) *answer {
	reference, candidate := a.mended[d.Reference], a.mended[d.Candidate]
	onlyReference, onlyCandidate := reference.without(candidate), candidate.without(reference)
	var by answer
	switch {
	case len(onlyReference) > 0:
		by = reference.answer(d.Reference, onlyReference[0])
	case len(onlyCandidate) > 0:
		by = candidate.answer(d.Candidate, onlyCandidate[0])
	case len(reference.by) > 0:
		return new(reference.answer(d.Reference, reference.by[0]))
	default:
		return nil
	}
	if len(onlyReference) == 0 {
		by.picks = &d.Reference.Indexes[0]
	} else if len(onlyCandidate) == 0 {
		by.picks = &d.Candidate.Indexes[0]
	}
	return &by
}

// answer is that of one lesson which applies to a draft.
func (m mended) answer(d *group.Draft, lesson int) answer {
	alternative := &group.Draft{Indexes: d.Indexes, SQL: m.results[lesson].AlternativeSQL}
	return answer{lesson: lesson, asked: group.Difference{Reference: alternative, Candidate: d}}
}

func (a arbiter) withFixes(d *group.Draft) *group.Draft {
	return &group.Draft{Indexes: d.Indexes, SQL: cmp.Or(a.mended[d].sql, d.SQL)}
}

// settled lists a difference under the question that one lesson has answered of it.
func (a arbiter) settled(d group.Difference, split Split, by answer) Settled {
	l := a.lessons[by.lesson]
	drafts := []int{d.Reference.Indexes[0], d.Candidate.Indexes[0]}
	settled := Settled{LessonID: l.ID, Lesson: l.Title, Question: split.Question, Drafts: drafts, Picks: by.picks}
	if split.Diagnosis != nil {
		settled.Mistake = split.Diagnosis.Mistake
	}
	return settled
}
