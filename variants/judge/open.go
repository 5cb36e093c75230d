package judge

import (
	"fmt"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// tooManyAnswers is the failure of a ruling on a reference whose open choices can neither explain a difference nor be ruled out.
func (j *Judge) tooManyAnswers() error {
	const format = "the results differ, but SQL allows %[1]s too many answers here to tell whether %[2]s's is " +
		"one of them; give %[1]s's subqueries and windows a full ORDER BY, and aggregate its bare columns"
	return &sandbox.Failure{Reason: sandbox.Nondeterministic, Message: fmt.Sprintf(format, j.Roles.Reference(), j.Roles.Candidate())}
}

// noteIfSmall finds out whether the tables that the queries read are small.
func (j *Judge) noteIfSmall(queries ...*choice.Query) {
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
	j.Small, j.AutomaticIndexes = true, true
}

// showStoredOrder turns automatic indexes off on a small state, where one would hide the order of the rows from a shuffle.
func (j *Judge) showStoredOrder() error {
	if !j.Small || !j.AutomaticIndexes {
		return nil
	}
	j.AutomaticIndexes = false
	return j.conn.Exec("PRAGMA automatic_index = OFF")
}

// overlap is the search for an answer that two statements have in common, on a state where the reference has several.
type overlap struct {
	*Judge
	reference, candidate *answers
	// unsure is set once two answers could neither be matched nor told apart.
	unsure bool
}

// weighOpen rules on two results that differ, where the reference has other answers too.
func (j *Judge) weighOpen(ruling *Ruling, reference, candidate *choice.Query) (Outcome, error) {
	if candidate.Opaque {
		_, err := candidate.Other(true, 0, nil)
		return Unfinished, err
	}
	o := &overlap{Judge: j, reference: newAnswers(reference, ruling.Reference), candidate: newAnswers(candidate, ruling.Candidate)}
	stray, err := o.differsWhereSteady()
	if err != nil {
		return Unfinished, j.blame(err)
	}
	// On a large state a survey costs much, and most cases end without one.
	if !j.Small {
		if agree, err := o.extremesAgree(); agree || err != nil {
			return ruling.settle(stray, Match, err)
		}
	}
	given := o.candidate.layouts[0]
	if found, err := j.survey(o.reference, func(l layout) bool { return o.meet(o.reference, l, given) }); found || err != nil {
		return Match, j.blame(err)
	}
	if j.Small && !o.unsure && reference.ListsAll() && (o.reference.listed || !reference.Inner) {
		stray = true
	}
	outcome, err := o.find()
	return ruling.settle(stray, outcome, err)
}

// settle takes the outcome of the search for a common answer. Stray says that the answer which SQLite gave for the
// candidate is none of the reference's. That is a difference, whatever else the candidate leaves open.
func (r *Ruling) settle(stray bool, outcome Outcome, err error) (Outcome, error) {
	if !stray || outcome == Different || err != nil && sandbox.AsFailure(err) == nil {
		return outcome, err
	}
	r.Overlaps = true
	return Different, nil
}

// differsWhereSteady reports whether the candidate, as SQLite ran it, differs in what no choice of the reference moves.
func (o *overlap) differsWhereSteady() (bool, error) {
	if !o.reference.query.Inner || !o.candidate.query.Inner {
		return false, nil // The other ways to rule take the same view.
	}
	open := *o.reference
	open.sampled = true
	steady, err := o.steadyParts(&open, o.candidate)
	return steady != nil && steady.differ(), err
}

// find decides whether the two disagree however their choices fall.
func (o *overlap) find() (Outcome, error) {
	a, b := o.reference, o.candidate
	if o.Small {
		if agree, err := o.extremesAgree(); agree || err != nil {
			return Match, err
		}
	}
	if found, err := o.survey(b, func(l layout) bool { return o.allows(a, l) }); found || err != nil {
		return Match, err
	}
	if a.whole() && b.whole() && !o.unsure && (a.listed || b.listed || !a.query.Inner && !b.query.Inner) {
		return Different, nil
	}
	if outcome, err := o.steer(); outcome != Unfinished || err != nil {
		return outcome, err
	}
	if found, err := o.draw(); found || err != nil {
		return Match, err
	}
	switch {
	case o.unsure:
		return Unfinished, o.tooManyAnswers()
	case a.complete(o.Small) && b.complete(o.Small):
		return Different, nil
	}
	return o.weighSteadyParts()
}

// extremesAgree reports whether the ties give the same answer when both statements break them the same way.
func (o *overlap) extremesAgree() (bool, error) {
	for _, way := range []choice.Way{choice.Up, choice.Down} {
		how := choice.Resolution{Inner: way, Outer: way, Strict: true}
		x, err := o.reference.query.Run(how)
		if err != nil {
			return false, o.blame(err)
		}
		y, err := o.candidate.query.Run(how)
		if err != nil {
			return false, err
		}
		if equal, err := o.Equal(x, y); equal || err != nil {
			return equal, err
		}
	}
	return false, nil
}

// sides returns each statement's answers beside the other's.
func (o *overlap) sides() [2][2]*answers {
	return [2][2]*answers{{o.reference, o.candidate}, {o.candidate, o.reference}}
}

// meet reports whether a layout of one side and a layout of the other allow a common answer.
func (o *overlap) meet(side *answers, own, other layout) bool {
	if side == o.candidate {
		own, other = other, own
	}
	outcome := o.Equality.meet(own, other)
	o.unsure = o.unsure || outcome == Unfinished
	return outcome == Match
}

// allows reports whether one of a side's known answers is also one of a layout of the other side.
func (o *overlap) allows(side *answers, other layout) bool {
	return slices.ContainsFunc(side.layouts, func(own layout) bool { return o.meet(side, own, other) })
}

// steer makes the choices of each query follow the other's. It returns Unfinished if that settles nothing.
func (o *overlap) steer() (Outcome, error) {
	for _, sides := range o.sides() {
		follower, leader := sides[0], sides[1]
		if !follower.sampled && !follower.layouts[0].endless() {
			continue
		}
		wanted := leader.layouts[0]
		result, stuck, err := follower.query.Toward(wanted.rows)
		if effect := leader.results[0].Effect; effect != nil && result == nil && err == nil {
			result, err = follower.query.TowardEffect(effect)
		}
		switch {
		case err != nil:
			return Unfinished, err
		case result != nil && o.meet(follower, fixedLayout(result), wanted):
			return Match, nil
		case stuck && !leader.sampled && !wanted.endless():
			return Different, nil
		}
		if met, err := o.borrow(follower, leader); met || err != nil {
			return Match, err
		}
	}
	return Unfinished, nil
}

// borrow reports whether the follower, with the leader's tie-breakers, gives one of the leader's answers.
func (o *overlap) borrow(follower, leader *answers) (bool, error) {
	// Ties that the leader leaves too fall Up in both.
	leaderUp := sync.OnceValues(func() (*value.Result, error) {
		return leader.query.Run(choice.Resolution{Inner: choice.Up, Outer: choice.Up, Strict: true})
	})
	for result, err := range follower.query.Borrowing(leader.query) {
		if err != nil || o.meet(follower, fixedLayout(result), leader.layouts[0]) {
			return err == nil, err
		}
		if up, err := leaderUp(); err != nil || o.meet(follower, fixedLayout(result), fixedLayout(up)) {
			return err == nil, err
		}
	}
	return false, nil
}

// draw takes more answers of those sides that are not whole, and reports whether the other side can give one of them.
func (o *overlap) draw() (bool, error) {
	draws := smallDraws
	if !o.Small {
		rows := len(o.reference.results[0].Rows) + len(o.candidate.results[0].Rows)
		draws = min(largeDraws, 2+maxDrawnRows/(1+rows))
	}
	for i := range draws {
		way := min(choice.Up+choice.Way(i), choice.Random)
		for _, sides := range o.sides() {
			a, other := sides[0], sides[1]
			if a.whole() {
				continue
			}
			result, err := a.query.Run(choice.Resolution{Inner: way, Outer: way, Strict: true})
			if err != nil {
				return false, err
			}
			if a.add(o.Judge, result) && o.allows(other, fixedLayout(result)) {
				return true, nil
			}
		}
	}
	return false, nil
}
