package search

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/internal/coverage"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// target is a goal of one of a pair's statements.
type target struct {
	*coverage.Goal
	pair    *pairSearch
	subject *subject
	// differs is set if the other statement has no goal that is written alike. bearsOnEdit is also set
	// if it has, but combines the rows that the goal lets through in another way.
	differs, bearsOnEdit bool
	// spent is the work that went into trials aimed at it, and share how much may before it is given up.
	spent, share int
}

// owed reports whether the goal is unreached and has not had its share of the work.
func (t *target) owed() bool { return !t.Reached && t.spent < t.share }

// isRevisited reports whether more trials are aimed at a differing goal once it is reached.
func (t *target) isRevisited() bool { return t.Need != coverage.TableRow && t.Need != coverage.Shows }

// claim is the weight of a target when trials are shared out.
func (t *target) claim() int {
	if t.Reached {
		return t.share
	}
	return unreachedClaim * t.share
}

// owesWork reports whether some place where the statements differ has not had its share.
func (c *pairSearch) owesWork() bool {
	return slices.ContainsFunc(c.targets, func(t *target) bool {
		return t.bearsOnEdit && t.owed() || t.differs && t.spent == 0 && t.isRevisited()
	})
}

func (s *searcher) meterOf(one *subject) *coverage.Meter {
	if one.meter == nil {
		one.meter = coverage.NewMeter(s.conn, one.Query, s.tables)
	}
	return one.meter
}

// targetsOf lists the goals of a pair, when first asked.
func (s *searcher) targetsOf(c *pairSearch) []*target {
	if c.targets != nil {
		return c.targets
	}
	c.targets = append([]*target{}, s.targetsIn(c, c.reference, c.candidate)...)
	if c.candidate != c.reference {
		c.targets = append(c.targets, s.targetsIn(c, c.candidate, c.reference)...)
	}
	return c.targets
}

// targetsIn lists the goals of one statement of a pair.
func (s *searcher) targetsIn(c *pairSearch, one, other *subject) (targets []*target) {
	type inContext struct {
		signature  string
		downstream uint64
	}
	// These count how many more such goals the one has than the other.
	surplus, surplusInContext := map[string]int{}, map[inContext]int{}
	count := func(goals []*coverage.Goal, sign int) {
		for _, g := range goals {
			surplus[g.Signature] += sign
			surplusInContext[inContext{g.Signature, g.Downstream}] += sign
		}
	}
	count(s.meterOf(one).Goals, 1)
	count(s.meterOf(other).Goals, -1)
	for _, g := range slices.Concat(one.meter.Goals, s.editsOf(c, one, other)) {
		t := &target{Goal: g, pair: c, subject: one, share: goalWork}
		t.differs = surplus[g.Signature] > 0 || g.Need == coverage.Shows
		t.bearsOnEdit = t.differs || surplusInContext[inContext{g.Signature, g.Downstream}] > 0
		if t.bearsOnEdit || g.Need == coverage.TableRow {
			t.share = int(differingShare * goalWork * s.generator.Demand()) // Larger states cost more each.
		}
		targets = append(targets, t)
	}
	return targets
}

// nextAim chooses whose rows the next trial has and, at times, a goal for it. The open pairs take turns.
func (s *searcher) nextAim() (rows.Aim, *target) {
	var c *pairSearch
	switch {
	case len(s.open) > 0:
		c = s.open[s.drawn/revisitEvery%len(s.open)]
	case s.drawn%aimEvery == 0 && len(s.tables.Empty()) > 0:
		table := s.tables.Empty()[s.drawn/aimEvery%len(s.tables.Empty())]
		return rows.Aim{Statements: []int{0}, Goal: &coverage.Goal{Need: coverage.TableRow, Table: table}}, nil
	default:
		return rows.Aim{Statements: []int{0}}, nil
	}
	aim := rows.Aim{Statements: []int{c.reference.position, c.candidate.position}}
	if s.drawn < aimAfter || s.drawn%aimEvery != 0 {
		return aim, nil
	}
	targets := s.targetsOf(c)
	t := neediest(targets, func(t *target) bool { return t.owed() && c.Found == nil })
	if s.drawn%revisitEvery == 0 && (t == nil || !t.bearsOnEdit) {
		// To reach a place is not yet to show a difference there.
		if again := neediest(targets, func(t *target) bool { return t.differs && t.isRevisited() }); again != nil {
			t = again
		}
	}
	if t == nil {
		return aim, nil
	}
	aim.Goal = t.Aim()
	if t.subject == c.candidate {
		slices.Reverse(aim.Statements)
	}
	aim.Gaps = func() ([]float64, error) {
		s.judge.Begin(s.generator.Parameters(s.generator.Loaded()))
		return t.subject.meter.Gaps(t.Goal)
	}
	return aim, t
}

// neediest returns the target that has had least of its share, among those that pass a test, or nil.
func neediest(targets []*target, test func(*target) bool) (best *target) {
	for _, t := range targets {
		if test(t) && (best == nil || (t.spent+1)*best.claim() < (best.spent+1)*t.claim()) {
			best = t
		}
	}
	return best
}

// measure finds out which goals the loaded state reaches, and keeps it if any is new.
func (s *searcher) measure(state rows.State, aimed *target) error {
	if err := s.tables.Measure(); err != nil {
		return err
	}
	var subjects []*subject
	var measured *pairSearch
	switch {
	case aimed != nil && aimed.pair.Found == nil && !aimed.Reached:
		measured = aimed.pair
		subjects = []*subject{aimed.subject, aimed.pair.reference, aimed.pair.candidate}
	case s.drawn%measureEvery == 1 && len(s.open) == 1 && s.open[0].Found == nil && s.open[0].targets != nil:
		measured = s.open[0]
		subjects = []*subject{s.open[0].reference, s.open[0].candidate}
	default:
		return nil
	}
	if gained, err := s.measureEdits(measured); err != nil {
		return err
	} else if gained {
		s.generator.Keep(state)
	}
	for i, one := range subjects {
		if slices.Index(subjects, one) < i {
			continue
		}
		gained, err := one.meter.Measure()
		if err != nil {
			return err
		}
		if gained {
			s.generator.Keep(state)
		} else if aimed != nil {
			break // A trial that misses its own goal is unlikely to reach another.
		}
	}
	return nil
}
