package lesson

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/variants/mistake/fix"
)

// Combination is a draft with the edits of several lessons.
type Combination struct {
	// SQL is empty for one lesson.
	SQL string
	// Conflicts lists, for a lesson, those that it cannot be followed together with.
	Conflicts map[int][]int
}

// Combine makes the fixes of some lessons in turn, but for those that conflict with an earlier one.
// It also finds the lessons that leave the draft alone, and would undo a fix once that is made.
func (b *Book) Combine(ctx context.Context, draft *fix.Statement, lessons []int) (Combination, error) {
	combined := Combination{Conflicts: map[int][]int{}}
	current := draft
	var followed []int
	var fixes []*fix.Fix
	for _, i := range lessons {
		f, err := b.Fix(ctx, i)
		if err != nil {
			return combined, err
		}
		next := f.Apply(current)
		// A fix that still finds its place, and keeps the earlier ones, is in no conflict.
		fits := next != nil && !slices.ContainsFunc(fixes, func(earlier *fix.Fix) bool { return earlier.Rewrite(next) != nil })
		for n := 0; n < len(fixes) && !fits; n++ {
			conflicts, err := b.conflict(ctx, fixes[n], f, draft)
			if err != nil {
				return combined, err
			}
			if conflicts {
				combined.Conflicts[i] = append(combined.Conflicts[i], followed[n])
				combined.Conflicts[followed[n]] = append(combined.Conflicts[followed[n]], i)
			}
		}
		if next != nil && combined.Conflicts[i] == nil {
			current = next
			followed, fixes = append(followed, i), append(fixes, f)
		}
	}
	if len(lessons) > 1 {
		combined.SQL = current.SQL
	}
	undoers, err := b.undoersOf(ctx, draft, current, lessons)
	if err != nil {
		return combined, err
	}
	for n, i := range followed {
		conflicts, err := b.conflictsAmong(ctx, fixes[n], undoers, draft)
		if err != nil {
			return combined, err
		}
		combined.Conflicts[i] = append(combined.Conflicts[i], conflicts...)
	}
	return combined, nil
}

// undoersOf lists the lessons, but for some, that have a place in a corrected statement and may lead back to the draft.
func (b *Book) undoersOf(ctx context.Context, draft, corrected *fix.Statement, except []int) ([]int, error) {
	offers, err := b.undoing(ctx, draft.SQL, corrected, func(i int) bool { return slices.Contains(except, i) })
	var lessons []int
	for i, offer := range offers {
		if offer.Rewrite != nil {
			lessons = append(lessons, i)
		}
	}
	return lessons, err
}

// ConflictsOf lists the lessons that undo one, or that correct its failing statement at the same place in another way.
func (b *Book) ConflictsOf(ctx context.Context, i int) ([]int, error) {
	own, err := b.Fix(ctx, i)
	wrong, _ := resolve(b.lessons[i].Wrong, b.setting.DB.Schema)
	right, _ := resolve(b.lessons[i].Right, b.setting.DB.Schema)
	if err != nil || wrong == nil || right == nil {
		return nil, err
	}
	failing, before, after := fix.NewStatement(wrong), wordsOf(wrong), wordsOf(right)
	var others []int
	for j, l := range b.lessons {
		related := l.Wrong != "" && (before.meet(b.pairs[j].cues) || after.meet(b.pairs[j].cues))
		if j != i && (l.Hazard != "" || related && b.mayRival(own, j, failing)) {
			others = append(others, j)
		}
	}
	return b.conflictsAmong(ctx, own, others, failing)
}

// conflictsAmong returns those of some lessons that conflict with a fix, on a statement that it corrects.
func (b *Book) conflictsAmong(ctx context.Context, own *fix.Fix, others []int, s *fix.Statement) ([]int, error) {
	var conflicts []int
	// Lessons with the same edits are tried once.
	verdicts := map[string]bool{}
	for _, j := range others {
		edits := b.edits(j)
		if _, known := verdicts[edits]; !known {
			other, err := b.Fix(ctx, j)
			if err != nil {
				return nil, err
			}
			if verdicts[edits], err = b.conflict(ctx, own, other, s); err != nil {
				return nil, err
			}
		}
		if verdicts[edits] {
			conflicts = append(conflicts, j)
		}
	}
	return conflicts, nil
}

// mayRival spares the searches that verify a lesson, if even its unverified edits get along with a fix.
func (b *Book) mayRival(own *fix.Fix, i int, s *fix.Statement) bool {
	derived, _ := b.derived(i)
	if derived == nil {
		return false
	}
	_, rival := rivals(own, derived, s)
	return rival != nil || derived.NeedsCatalogue()
}

// conflict reports whether, on a statement that the first fix corrects, the second undoes that, or takes its place with another result.
func (b *Book) conflict(ctx context.Context, first, second *fix.Fix, s *fix.Statement) (bool, error) {
	afterFirst, afterSecond := rivals(first, second, s)
	if afterSecond == nil {
		return false, nil
	}
	setting := b.setting
	setting.Rules = setting.Rules.For(setting.DB.Schema, s.SQL)
	setting.Rules.Writes = true
	agree, known, err := agreeIn(ctx, setting)(afterFirst.SQL, afterSecond.SQL)
	return known && !agree, err
}

// rivals returns two versions of a statement of which each keeps one fix and cannot take the other, or nil if there are none.
func rivals(first, second *fix.Fix, s *fix.Statement) (afterFirst, afterSecond *fix.Statement) {
	if afterFirst = first.Apply(s); afterFirst == nil {
		return nil, nil
	}
	if afterBoth := second.Apply(afterFirst); afterBoth != nil {
		if first.Rewrite(afterBoth) == nil {
			return nil, nil
		}
		return afterFirst, afterBoth
	}
	if afterSecond = second.Apply(s); afterSecond == nil || first.Rewrite(afterSecond) != nil {
		return nil, nil
	}
	return afterFirst, afterSecond
}
