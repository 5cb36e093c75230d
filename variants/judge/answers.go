package judge

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const (
	// mostListed is the number of ways for choices to fall up to which all are tried.
	mostListed = 240
	// A second answer is looked for in quickDraws, and on a small state in thoroughDraws.
	quickDraws    = 2
	thoroughDraws = 24
	// surveyDraws look for an inner choice that matters, and smallDraws for a common answer, on a small state.
	surveyDraws = 18
	smallDraws  = 96
	// A large state's draws are bounded in rows as well, as each is kept.
	largeDraws   = 12
	maxDrawnRows = 1_000_000
)

// answers is what is known of everything that a query may return on a state.
type answers struct {
	query *choice.Query
	// sampled is set if inner choices move the result, so that its answers can only be had one by one.
	// Otherwise the one layout holds them all.
	sampled bool
	// listed is set if the layouts hold every answer even so.
	listed  bool
	layouts []layout
	// results starts with the answer of the query as written.
	results []*value.Result
	drawn   map[string]int
}

func newAnswers(q *choice.Query, natural *value.Result) *answers {
	return &answers{query: q, layouts: []layout{fixedLayout(natural)}, results: []*value.Result{natural}, drawn: map[string]int{}}
}

// survey finds a query's answers: all of them if they are few or only its outermost ties are open.
// It stops at once, and reports so, at a listed answer that is wanted.
func (j *Judge) survey(a *answers, wanted func(layout) bool) (found bool, err error) {
	q, draws := a.query, quickDraws
	if j.Small && q.Inner {
		a.listed, err = q.Answers(mostListed, func(result *value.Result) bool {
			found = a.add(j, result) && wanted(a.layouts[len(a.layouts)-1])
			return !found
		})
		if a.listed || found || err != nil {
			a.sampled = true
			return found, err
		}
		*a, draws = *newAnswers(q, a.results[0]), surveyDraws
	}
	if a.sampled, err = j.innerMoves(q, draws); a.sampled || err != nil {
		return false, err
	}
	if a.layouts[0], err = j.layoutOf(q, a.results[0]); err != nil {
		return false, err
	}
	return wanted(a.layouts[0]), nil
}

// innerMoves reports whether the extremes of a query's inner choices, or so many draws of them, change its result.
func (j *Judge) innerMoves(q *choice.Query, draws int) (bool, error) {
	ways := append([]choice.Way{choice.Up, choice.Down}, slices.Repeat([]choice.Way{choice.Random}, draws)...)
	for _, outer := range []choice.Way{choice.Up, choice.Down} {
		if !q.Inner || outer == choice.Down && !q.Outer {
			break
		}
		steady, err := q.Run(choice.Resolution{Outer: outer, Strict: true})
		if err != nil {
			return false, err
		}
		for _, way := range ways {
			moved, err := q.Run(choice.Resolution{Inner: way, Outer: outer, Strict: true})
			if err != nil {
				return false, err
			}
			if equal, err := j.Equal(steady, moved); !equal {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// add takes in an answer, and reports whether it is new.
func (a *answers) add(j *Judge, result *value.Result) bool {
	all := value.Result{Rows: slices.Concat(result.Rows, result.Effect.Rows())}
	digest := all.Summary(j.Comparison == snapshot.Ordered).Digest
	a.drawn[digest]++
	if a.drawn[digest] > 1 {
		return false
	}
	a.results = append(a.results, result)
	a.layouts = append(a.layouts, fixedLayout(result))
	return true
}

// whole reports whether the layouts are known to hold every answer.
func (a *answers) whole() bool { return a.listed || !a.sampled }

// complete is whole for a small state too, of whose answers none is likely to be missing once each has been drawn several times.
func (a *answers) complete(small bool) bool {
	const often = 4
	if a.whole() || !small {
		return a.whole()
	}
	for _, times := range a.drawn {
		if times < often {
			return false
		}
	}
	return true
}
