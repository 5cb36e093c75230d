package search

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/rows"
)

// Inspector finds faults in states. Equal faults are the same one, whichever state shows it.
// It must leave the connection as it finds it.
type Inspector[F comparable] interface {
	// Faults lists those that the loaded state shows.
	Faults(conn *sandbox.Conn) ([]F, error)
	// Shows reports whether the loaded state shows one of them.
	Shows(conn *sandbox.Conn, fault F) (bool, error)
}

// Example is a smallest state that shows a fault. It has been replayed from scratch.
type Example[F comparable] struct {
	Fault F
	Trial
	Novelties []Novelty
	relaxed   bool
}

// Sought is the outcome of [Seek].
type Sought[F comparable] struct {
	Examples []Example[F]
	// Failure is set if the search cannot vouch for what it did not find.
	Failure *sandbox.Failure
	// Unmet is the first of the needs that no state met, and that is not shown to be beyond every state. It is "" if there is none.
	Unmet string
	// Trials counts the valid states that were inspected.
	Trials int
}

// Plan says which states to draw. Its statements have no parameters, and those that do not compile are passed over.
type Plan struct {
	// Aims are the statements that the states are built to exercise.
	Aims []string
	// Needs are queries of which some state should give a row. More states are drawn for those that have had none.
	Needs  []string
	States int
	// lifted is set if the setting has lost its rules already.
	lifted bool
}

// Seek searches for states in which an inspector finds a fault, where [Run] has the judge compare statements.
// It trusts no format that today's rows do not confirm.
func Seek[F comparable](ctx context.Context, s Setting, plan Plan, inspector Inspector[F]) (Sought[F], error) {
	s.Rules.Writes, s.distrustsFormats = true, true
	// With no aim at all, the one state is the empty one.
	aims := append(slices.Clone(plan.Aims), "SELECT 1", "SELECT 1")[:max(2, len(plan.Aims))]
	statements := slices.Concat(aims, plan.Needs)
	pairs := make([]Pair, len(statements))
	for i := range statements {
		pairs[i] = Pair{i, i}
	}
	return rows.OnEmpty(ctx, s.DB, s.Environment(), func(conn *sandbox.Conn) (Sought[F], error) {
		searcher, err := newSearcher(ctx, conn, s, statements, pairs, Options{onlyPairs: true})
		if err != nil {
			return Sought[F]{}, err
		}
		k := &seeker[F]{searcher: searcher, inspector: inspector, finds: map[F]int{}, lifted: plan.lifted}
		for _, need := range k.pairs[len(aims):] {
			if i := slices.Index(k.open, need); i >= 0 {
				k.open, k.unmet = slices.Delete(k.open, i, i+1), append(k.unmet, need)
			}
		}
		err = k.seek(plan.States)
		return k.Sought, err
	})
}

// seeker is one call of Seek.
type seeker[F comparable] struct {
	*searcher
	Sought[F]
	inspector Inspector[F]
	// finds counts how often each fault was followed up.
	finds map[F]int
	// unmet holds the needs that have had no row.
	unmet []*pairSearch
	// lifted is that of the plan.
	lifted bool
}

// Every so many states are built for all aims together, so that the steps of a script meet each other's rows.
const togetherEvery = 3

// polishedExamples is how many examples are given plain values; the rest are only shrunk.
const polishedExamples = 12

func (k *seeker[F]) seek(states int) error {
	if len(k.open) == 0 {
		k.Failure = k.pairs[0].Failure
		return nil
	}
	if err := k.inspect(rows.State{}, nil); err != nil {
		return err
	}
	if err := k.drawWhile(func() bool { return k.drawn < states }); err != nil {
		return err
	}
	k.open = nil // Only the tables that have had no row are left to aim at.
	if err := k.drawWhile(func() bool { return len(k.tables.Empty()) > 0 && k.drawn < states+tableWork }); err != nil {
		return err
	}
	if err := k.meetNeeds(); err != nil {
		return err
	}
	if k.late() {
		k.Failure = errOutOfTime
		return nil
	}
	k.Failure = k.unexercised(k.subjects...)
	for fault := range k.finds {
		if k.Failure == nil && k.exampleOf(fault) == nil {
			k.Failure = notExercised("a state that shows a fault could not be made valid")
		}
	}
	return nil
}

func (k *seeker[F]) drawWhile(more func() bool) error {
	for more() && !k.late() {
		k.drawn++
		aim, target := k.nextAim()
		if target == nil && aim.Goal == nil && k.drawn%togetherEvery == 0 {
			aim = rows.Aim{}
		}
		if err := k.inspect(k.generator.NextFor(aim), target); err != nil {
			return err
		}
		if target != nil {
			target.spent++
		}
	}
	return nil
}

func (k *seeker[F]) exampleOf(fault F) *Example[F] {
	if i := slices.IndexFunc(k.Examples, func(e Example[F]) bool { return e.Fault == fault }); i >= 0 {
		return &k.Examples[i]
	}
	return nil
}

// inspect makes one trial, and follows up each fault that is new, or whose example is less believable than this state.
func (k *seeker[F]) inspect(state rows.State, target *target) error {
	var faults []F
	valid, err := k.generator.Try(state, k.fresh(func() (_ bool, err error) {
		if faults, err = k.inspector.Faults(k.conn); err != nil {
			return false, err
		}
		if err := k.noteNeedsMet(); err != nil {
			return false, err
		}
		return true, k.measure(state, target)
	}))
	if valid {
		k.Trials++
	}
	for i := 0; err == nil && i < len(faults); i++ {
		known := k.exampleOf(faults[i])
		if k.finds[faults[i]] < maxFinds && (known == nil || known.relaxed && !state.Relaxed()) {
			k.finds[faults[i]]++
			err = k.exemplify(faults[i], state)
		}
	}
	return err
}

// exemplify shrinks a state, and keeps it if a replay bears it out.
func (k *seeker[F]) exemplify(fault F, state rows.State) (err error) {
	example := Example[F]{Fault: fault}
	test := func() (bool, error) {
		if k.late() {
			return false, nil // The find stays as large as it is.
		}
		return k.inspector.Shows(k.conn, fault)
	}
	if len(k.Examples) < polishedExamples {
		state, example.Novelties, err = k.generator.Polish(state, test)
	} else {
		state, err = k.generator.Shrink(state, test)
	}
	if err != nil {
		return err
	}
	example.relaxed = state.Relaxed()
	if example.Operations, err = k.generator.Operations(state, false); err != nil {
		return err
	}
	shown, err := OnState(k.ctx, k.setting, example.Trial, func(conn *sandbox.Conn) (bool, error) { return k.inspector.Shows(conn, fault) })
	switch known := k.exampleOf(fault); {
	case !shown:
	case known != nil:
		*known = example
	default:
		k.Examples = append(k.Examples, example)
	}
	return unlessRefusal(err)
}

// OnState is [OnWitness] for work that needs the connection, and no judge.
func OnState[T any](ctx context.Context, s Setting, t Trial, work func(*sandbox.Conn) (T, error)) (T, error) {
	return replay(ctx, s, t, func(conn *sandbox.Conn, _ *judge.Judge) (T, error) { return work(conn) })
}
