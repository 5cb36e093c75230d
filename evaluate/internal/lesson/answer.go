package lesson

import (
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// None is the position of no lesson.
const None = -1

// maxRounds is how many witnesses of one difference may be ruled out by assumptions.
const maxRounds = 6

// Corrects finds a lesson whose fix turns a rewrite back into what the draft does.
func (b *Book) Corrects(ctx context.Context, rewrite, draft string, skip func(lesson int) bool) (int, error) {
	if len(b.lessons) == 0 {
		return None, nil
	}
	q, _ := resolve(rewrite, b.setting.DB.Schema)
	if q == nil {
		return None, nil
	}
	offers, err := b.undoing(ctx, draft, fix.NewStatement(q), skip)
	if err != nil {
		return None, err
	}
	differ := map[string]bool{}
	for i, offer := range offers {
		if offer.Rewrite == nil || differ[offer.Rewrite.SQL] {
			continue
		}
		agree, _, err := agreeIn(ctx, b.setting)(draft, offer.Rewrite.SQL)
		if agree || err != nil {
			return i, err
		}
		differ[offer.Rewrite.SQL] = true
	}
	return None, nil
}

// Refuses finds a lesson that was asked the question of a draft's reading, and kept to the draft's.
func (b *Book) Refuses(ctx context.Context, draft *syntax.Query, reading mistake.Rewrite) (int, error) {
	if len(b.lessons) == 0 {
		return None, nil
	}
	seen, made := wordsOf(draft), differenceOf(draft.SQL, reading.SQL)
	seen.text += strings.ToLower(reading.SQL)
	for i, l := range b.lessons {
		if l.Wrong == "" || !seen.meet(b.pairs[i].cues) || !b.pairs[i].cues.difference().mayUndo(made) {
			continue
		}
		right, _ := resolve(l.Right, draft.Schema)
		if right == nil || !slices.ContainsFunc(readingsAt(right, l.Wrong, reading.Mistake), reading.AsksAs) {
			continue
		}
		if f, err := b.Fix(ctx, i); err != nil || f != nil && f.Refuses(reading) {
			return i, err
		}
	}
	return None, nil
}

// Decides finds a lesson of a hazard that goes in a direction.
func (b *Book) Decides(direction string) int {
	return slices.IndexFunc(b.lessons, func(l Lesson) bool { return l.Hazard == direction })
}

// Remainder is what the lessons' assumptions leave of a difference.
type Remainder struct {
	// Found is a witness that keeps them all. If it is nil, RuledOutBy is the lesson that the first witness broke.
	Found      *search.Found
	RuledOutBy int
	// Assumptions are those that a further search must keep.
	Assumptions []assume.Assumption
}

// Assume searches again while a witness breaks a lesson's assumption, and so never looks at those that do not matter.
func (b *Book) Assume(ctx context.Context, setting search.Setting, reference, candidate string, found *search.Found) (Remainder, error) {
	r := Remainder{Found: found, RuledOutBy: None}
	first, own := None, setting.Rules.Assumptions
	for range maxRounds {
		broken, err := b.brokenBy(ctx, r.Found.Trial)
		if broken == None || err != nil {
			return r, err
		}
		if first == None {
			first = broken
		}
		assumptions := append(slices.Clip(r.Assumptions), *b.lessons[broken].Assumption)
		setting.Rules.Assumptions = slices.Concat(own, assumptions)
		finding, err := search.Find(ctx, setting, reference, candidate, search.Options{Depth: search.Quick})
		if err != nil || finding.Failure != nil {
			return r, err
		}
		r.Found, r.Assumptions = finding.Found, assumptions
		if r.Found == nil {
			r.RuledOutBy = first
			break
		}
	}
	return r, nil
}

// brokenBy finds the first lesson that a state breaks and today's data keeps.
func (b *Book) brokenBy(ctx context.Context, state search.Trial) (int, error) {
	if !slices.ContainsFunc(b.lessons, func(l Lesson) bool { return l.Assumption != nil }) {
		return None, nil
	}
	script := strings.ToLower(operation.Script(b.setting.DB.Schema, state.Operations, nil))
	broken, err := search.Enter(ctx, b.setting, operation.Empty, state.Operations,
		nil, func(conn *sandbox.Conn, _ operation.Effect) ([]int, error) {
			var broken []int
			for i, l := range b.lessons {
				if l.Assumption != nil && mayHold(script, strings.ToLower(l.Assumption.Table)) && b.breaks(conn, *l.Assumption) {
					broken = append(broken, i)
				}
			}
			return broken, nil
		})
	if err != nil {
		return None, err
	}
	for _, i := range broken {
		if stale, err := b.Stale(ctx, i); stale == "" {
			return i, err
		}
	}
	return None, nil
}

// breaks reports whether a state is known to break an assumption. One that does not resolve or run is stale, and is passed over.
func (b *Book) breaks(conn *sandbox.Conn, a assume.Assumption) bool {
	rules, err := assume.Resolve(b.setting.DB.Schema, []assume.Assumption{a})
	if err != nil {
		return false
	}
	holds, err := rules[0].Holds(conn, "")
	return err == nil && !holds
}
