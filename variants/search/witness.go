package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// follow turns a difference into a witness, and a candidate that did not finish into a failure.
func (s *searcher) follow(l suspect, state rows.State) error {
	switch {
	case l.Found != nil && s.options.Depth != Polished:
		return nil // Another pair's witness has settled it meanwhile.
	case l.ruling.CannotTell():
		return s.settleDoubt(l, state)
	case l.ruling.Outcome == judge.Unfinished:
		return s.confirmFailure(l.pairSearch, state)
	}
	found, err := s.reduce(l.pairSearch, state, s.differs(l.pairSearch, l.quick, l.ruling))
	if found == nil && err == nil && l.quick && l.missed < maxMissedChoices && !s.options.Firm {
		l.missed++ // The quick test missed an open choice.
		careful := s.differs(l.pairSearch, false, judge.Ruling{Open: true, Overlaps: true})
		var holds bool
		if holds, err = s.generator.Try(state, careful); holds {
			found, err = s.reduce(l.pairSearch, state, careful)
		}
	}
	if found == nil || err != nil {
		return err
	}
	s.keep(l.pairSearch, found)
	return s.share(found)
}

// settleDoubt shrinks a state on which the judge could not tell. That ends in a witness, or else the pair is no pass.
func (s *searcher) settleDoubt(l suspect, state rows.State) error {
	found, err := s.reduce(l.pairSearch, state, s.fresh(func() (bool, error) {
		if s.late() {
			return false, nil
		}
		ruling, err := s.compare(l.pairSearch, false)
		return ruling.Outcome == judge.Different || ruling.CannotTell(), err
	}))
	if found == nil || err != nil {
		doubt := l.ruling.Failure
		l.Failure = cmp.Or(l.Failure, &sandbox.Failure{Reason: doubt.Reason, Message: "on a generated state, " + doubt.Message})
		return err
	}
	s.keep(l.pairSearch, found)
	return s.share(found)
}

// differs returns the test that keeps a find while it shrinks. It must not come to rest on open choices more than its first ruling did.
func (s *searcher) differs(c *pairSearch, quick bool, first judge.Ruling) rows.Test {
	return s.fresh(func() (bool, error) {
		if s.late() {
			return false, nil // The find stays as large as it is.
		}
		s.judge.SkipOthers = !first.Open
		defer func() { s.judge.SkipOthers = false }()
		ruling, err := s.compare(c, quick)
		return ruling.Outcome == judge.Different && (first.Open || !ruling.Open) && (first.Overlaps || !ruling.Overlaps), err
	})
}

// mayYieldTo reports whether another difference could make a better witness.
func (f *Found) mayYieldTo(other judge.Ruling, state rows.State) bool {
	if state.Relaxed() && !f.relaxed {
		return false
	}
	return !other.Open || f.Ruling.Overlaps && !other.Overlaps
}

// reduce shrinks a find and replays it. It returns nil if the replay does not bear it out.
func (s *searcher) reduce(c *pairSearch, state rows.State, test rows.Test) (_ *Found, err error) {
	novelties := []Novelty{}
	if s.options.Depth != Polished {
		state, err = s.generator.Shrink(state, test)
	} else {
		state, novelties, err = s.generator.Polish(state, test)
	}
	if err != nil {
		return nil, err
	}
	if allowed, err := s.generator.Allows(s.generator.Parameters(state)); !allowed {
		return nil, err
	}
	for _, fillUnread := range slices.Compact([]bool{s.options.Depth == Polished, false}) {
		t, err := s.trial(state, fillUnread)
		if err != nil {
			return nil, err
		}
		found, err := Confirm(s.ctx, s.setting, t, c.reference.sql, c.candidate.sql)
		if found != nil {
			found.Novelties, found.relaxed = novelties, state.Relaxed()
			return found, nil
		}
		refusal, refused := errors.AsType[*verb.Error](err)
		if err != nil && !refused {
			return nil, err
		}
		if refused && !fillUnread {
			c.refusal = refusal
		}
	}
	return nil, nil
}

// flaws ranks witnesses: the fewer, the more a person will believe one.
func (f *Found) flaws() []int {
	count := func(flaw bool) int {
		if flaw {
			return 1
		}
		return 0
	}
	return []int{
		count(f.relaxed), count(f.Ruling.Overlaps), count(f.Ruling.Possible), count(f.Ruling.Open), count(f.updates()),
		f.nullParameters(), len(f.Novelties), count(f.isBare()), len(f.Operations),
	}
}

// isBare reports whether a witness has neither rows nor parameters, and so gives a reader nothing to go by.
func (f *Found) isBare() bool { return len(f.Operations) == 0 && f.Parameters == nil }

func (f *Found) updates() bool {
	return slices.ContainsFunc(f.Operations, func(o operation.Operation) bool { return o.Kind == operation.Update })
}

func (f *Found) nullParameters() int {
	n := 0
	for _, a := range f.Parameters {
		if a.List == nil && a.Value.IsNull() {
			n++
		}
	}
	return n
}

// keep takes the better of two witnesses and decides how much longer to look.
func (s *searcher) keep(c *pairSearch, found *Found) {
	if c.Found == nil {
		c.until = s.budget
	}
	if c.Found == nil || slices.Compare(found.flaws(), c.Found.flaws()) < 0 {
		c.Found = found
	}
	best := c.Found
	c.finds++
	switch {
	case s.options.Depth != Polished, c.finds == maxFinds, len(best.Operations) > manyRows:
		c.until = 0
	case best.Ruling.Overlaps: // The whole budget is left to find one on which no choice makes them agree.
	case best.relaxed || best.Ruling.Open || best.updates():
		c.until = min(c.until, s.generator.Work()+firmerWork)
	case best.nullParameters() > 0 || len(best.Novelties) > 0 || len(best.Operations) > plainRows || best.isBare():
		s.generator.Avoid(found.Novelties)
		c.until = min(c.until, s.generator.Work()+betterWork)
	default:
		c.until = 0
	}
}

// share gives a witness to every other pair that it parts.
func (s *searcher) share(found *Found) error {
	waiting := slices.DeleteFunc(slices.Clone(s.open), func(c *pairSearch) bool { return c.Found != nil })
	if !s.options.Share || len(waiting) == 0 {
		return nil
	}
	rulings, err := OnWitness(s.ctx, s.setting, found.Trial, func(j *judge.Judge) (rulings []replayed, err error) {
		rulings = make([]replayed, len(waiting))
		for i := 0; i < len(waiting) && err == nil; i++ {
			rulings[i].Ruling, err = j.Compare(waiting[i].reference.sql, waiting[i].candidate.sql)
			rulings[i].needs = needsOf(j.Conn(), found.Environment.Or(s.setting.Environment()), rulings[i].Ruling)
		}
		return rulings, err
	})
	for i, ruling := range rulings {
		if ruling.Outcome == judge.Different {
			t := found.Trial
			t.Environment = ruling.needs
			s.keep(waiting[i], &Found{Trial: t, Ruling: ruling.Ruling, Novelties: []Novelty{}, Shared: true, relaxed: found.relaxed})
		}
	}
	if sandbox.AsFailure(err) != nil {
		return nil // The others are left to find their own.
	}
	return err
}

// confirmFailure keeps a valid state on which the reference finishes and the candidate does not.
func (s *searcher) confirmFailure(c *pairSearch, state rows.State) error {
	t, err := s.trial(state, false)
	if err != nil {
		return err
	}
	if allowed, err := s.generator.Allows(t.Parameters); !allowed {
		return err
	}
	// Where the reference needs many steps too, the state is too large for both.
	own, err := OnWitness(s.ctx, s.setting, t, func(j *judge.Judge) (judge.Ruling, error) {
		return j.Compare(c.reference.sql, c.reference.sql)
	})
	if err != nil || own.Failure != nil {
		return unlessRefusal(err)
	}
	ruling, err := Replay(s.ctx, s.setting, t, c.candidate.sql, c.candidate.sql)
	if err == nil && ruling.Candidate == nil {
		message := fmt.Sprintf("on a valid state that %s handles: %s", s.setting.Roles.Reference(), ruling.Failure.Message)
		c.Failure = &sandbox.Failure{Reason: ruling.Failure.Reason, Message: message}
	}
	return unlessRefusal(err)
}

// unlessRefusal drops an error that only says that a state was not valid.
func unlessRefusal(err error) error {
	if _, refused := errors.AsType[*verb.Error](err); refused {
		return nil
	}
	return err
}
