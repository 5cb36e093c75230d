package judge

import (
	"fmt"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// answers is what is known of everything that a query may return on a state.
type answers struct {
	query *choice.Query
	// sampled is set if inner choices move the result, so that its answers can only be drawn one by one.
	// Otherwise the one layout holds them all.
	sampled bool
	// listed is set if the layouts hold every answer even so.
	listed  bool
	layouts []layout
	results []*sandbox.Result
	drawn   map[string]int
}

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

// gauge finds out whether the tables that the queries read are small.
func (j *Judge) gauge(queries ...*choice.Query) {
	const fewRows = 24
	if j.Small {
		return
	}
	for _, q := range queries {
		for _, t := range q.Tables(j.schema) {
			beyond, err := j.conn.Query(fmt.Sprint("SELECT 1 FROM ", schema.Quote(t.Name), " LIMIT 1 OFFSET ", fewRows))
			if err != nil || len(beyond.Rows) > 0 {
				return
			}
		}
	}
	// An automatic index would hide the order of the rows from a shuffle.
	j.Small = j.conn.Exec("PRAGMA automatic_index = OFF") == nil
}

// weighOpen decides whether queries disagree however their choices fall.
func (j *Judge) weighOpen(reference, candidate *choice.Query, referenceResult, candidateResult *sandbox.Result) (Outcome, error) {
	if candidate.Opaque {
		_, err := candidate.Other(true, 0, nil)
		return Unfinished, err
	}
	// Most open cases end here: broken the same way, the ties give the same answer.
	for _, way := range []choice.Way{choice.Up, choice.Down} {
		if equal, err := j.agree(reference, candidate, choice.Spelling{Inner: way, Outer: way, Strict: true}); equal || err != nil {
			return Match, err
		}
	}
	a, err := j.survey(reference, referenceResult)
	if err != nil {
		return Unfinished, blame(err)
	}
	b, err := j.survey(candidate, candidateResult)
	if err != nil {
		return Unfinished, err
	}
	for _, l := range a.layouts {
		if b.allow(j, l) {
			return Match, nil
		}
	}
	if (a.listed || !a.sampled) && (b.listed || !b.sampled) && (a.listed || b.listed) {
		return Different, nil
	}
	if outcome, err := j.steer(a, b); outcome != Unfinished || err != nil {
		return outcome, err
	}
	draws := min(largeDraws, 2+maxDrawnRows/(1+len(referenceResult.Rows)+len(candidateResult.Rows)))
	if j.Small {
		draws = smallDraws
	}
	for i := 0; i < draws && (a.sampled || b.sampled); i++ {
		for _, sides := range [][2]*answers{{a, b}, {b, a}} {
			if met, err := j.draw(sides[0], sides[1], min(choice.Up+choice.Way(i), choice.Random)); met || err != nil {
				return Match, err
			}
		}
	}
	if a.complete(j.Small) && b.complete(j.Small) {
		return Different, nil
	}
	return j.weighSteadyPart(a, b)
}

// steer makes the choices of each query follow the other's. It returns Unfinished if that settles nothing.
func (j *Judge) steer(a, b *answers) (Outcome, error) {
	for _, sides := range [][2]*answers{{a, b}, {b, a}} {
		follower, leader := sides[0], sides[1]
		if !follower.sampled {
			continue
		}
		result, stuck, err := follower.query.Toward(leader.layouts[0].rows)
		if effect := leader.results[0].Effect; effect != nil && result == nil && err == nil {
			result, err = follower.query.TowardEffect(effect)
		}
		switch {
		case err != nil:
			return Unfinished, err
		case result != nil && j.meet(fixedLayout(result), leader.layouts[0]):
			return Match, nil
		case stuck && !leader.sampled && !leader.layouts[0].endless():
			return Different, nil
		}
		if met, err := j.borrow(follower, leader); met || err != nil {
			return Match, err
		}
	}
	return Unfinished, nil
}

// borrow reports whether the follower, with the leader's tie-breakers, gives one of the leader's answers.
func (j *Judge) borrow(follower, leader *answers) (bool, error) {
	// Ties that the leader leaves too fall Up in both.
	leaderUp := sync.OnceValues(func() (*sandbox.Result, error) {
		return leader.query.Run(choice.Spelling{Inner: choice.Up, Outer: choice.Up, Strict: true})
	})
	for result, err := range follower.query.Borrowing(leader.query) {
		if err != nil || j.meet(fixedLayout(result), leader.layouts[0]) {
			return err == nil, err
		}
		if rest, err := leaderUp(); err != nil || j.alike(result, rest) {
			return err == nil, err
		}
	}
	return false, nil
}

func (j *Judge) agree(a, b *choice.Query, how choice.Spelling) (bool, error) {
	x, err := a.Run(how)
	if err != nil {
		return false, blame(err)
	}
	y, err := b.Run(how)
	if err != nil {
		return false, err
	}
	return j.Equal(x, y)
}

// survey finds out whether a query's inner choices matter on this state.
func (j *Judge) survey(q *choice.Query, natural *sandbox.Result) (*answers, error) {
	a := &answers{query: q, results: []*sandbox.Result{natural}, drawn: map[string]int{}}
	draws := quickDraws
	if j.Small && q.Inner {
		all, err := q.Answers(mostListed)
		if err != nil || all != nil {
			a.sampled, a.listed, a.layouts = true, true, []layout{fixedLayout(natural)}
			for _, result := range all {
				a.add(j, result)
			}
			return a, err
		}
		draws = surveyDraws
	}
	ways := append([]choice.Way{choice.Up, choice.Down}, slices.Repeat([]choice.Way{choice.Random}, draws)...)
	for _, outer := range []choice.Way{choice.Up, choice.Down} {
		if !q.Inner || outer == choice.Down && !q.Outer {
			break
		}
		steady, err := q.Run(choice.Spelling{Outer: outer, Strict: true})
		for i := 0; err == nil && i < len(ways); i++ {
			var moved *sandbox.Result
			if moved, err = q.Run(choice.Spelling{Inner: ways[i], Outer: outer, Strict: true}); err != nil {
				break
			}
			var equal bool
			if equal, err = j.Equal(steady, moved); !equal && err == nil {
				a.sampled, a.layouts = true, []layout{fixedLayout(natural)}
				return a, nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
	l, err := j.layoutOf(q, natural)
	a.layouts = []layout{l}
	return a, err
}

// draw takes one more answer of a sampled query and reports whether the other query can give it.
func (j *Judge) draw(a, other *answers, way choice.Way) (bool, error) {
	if !a.sampled || a.listed {
		return false, nil
	}
	result, err := a.query.Run(choice.Spelling{Inner: way, Outer: way, Strict: true})
	if err != nil {
		return false, err
	}
	return a.add(j, result) && other.allow(j, a.layouts[len(a.layouts)-1]), nil
}

// add takes in an answer, and reports whether it is new.
func (a *answers) add(j *Judge, result *sandbox.Result) bool {
	all := sandbox.Result{Rows: slices.Concat(result.Rows, result.Effect.Rows())}
	digest := all.Summary(j.Comparison == snapshot.Ordered).Digest
	if a.drawn[digest]++; a.drawn[digest] > 1 {
		return false
	}
	a.results, a.layouts = append(a.results, result), append(a.layouts, fixedLayout(result))
	return true
}

// allow reports whether one of the known answers is also one of a layout's.
func (a *answers) allow(j *Judge, l layout) bool {
	return slices.ContainsFunc(a.layouts, func(own layout) bool { return j.meet(l, own) })
}

// complete reports whether every answer is known. Of a small state's answers, none is likely
// to be missing once each has been drawn several times.
func (a *answers) complete(small bool) bool {
	const often = 4
	for _, times := range a.drawn {
		if times < often && !a.listed {
			return false
		}
	}
	return !a.sampled || small
}
