// Package audit finds the hidden bets of one statement: other readings of it, taken from the
// mistake catalogue, that part from it on a valid state.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/lesson"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/search"
)

// The budgets are counts and not times, so that an audit repeats on a busy machine. Effort multiplies them.
const (
	maxReadings = 64
	// todaySteps is how many of SQLite's steps all runs on today's data may take together.
	todaySteps = 800_000_000
	// A reading that today's data triggers is known to have a witness, so it deserves a longer search.
	triggeredEffort            = 8
	settleEffort, polishEffort = 0.5, 0.2
	// A search stops by itself at this share of its time, and so keeps what it has found.
	searchShare = 0.9
	// todayShare of the time limit is for today's data, so that some is left for the findings that are shown.
	todayShare = 0.75
)

const notSearched = "the time budget ran out"

// Options bound an audit.
type Options struct {
	// Mistakes are those to look for.
	Mistakes []string
	// Lessons add bets of their own, and answer others. It may be nil.
	Lessons *lesson.Book
	// Quick leaves out today's data, and leaves witnesses as they were found.
	Quick bool
	// Limit is how many of the catalogue's bets to report.
	Limit int
	// Effort multiplies the work. The search, whose cost does not depend on the data, never gets less than its usual share.
	Effort float64
	// TimeLimit is a backstop. An audit that reaches it does not repeat.
	TimeLimit time.Duration
}

// Bet is a reading and what is known about it.
type Bet struct {
	mistake.Rewrite
	// Lessons are those that make this rewrite. A bet of the catalogue has none.
	Lessons []int
	Found   *search.Found
	// LeftOpen is set if the witness shows a choice that the draft leaves open and the rewrite does not.
	LeftOpen bool
	// Doubt says why the lack of a witness shows nothing.
	Doubt string
	// Triggered is set if the two readings differ on today's data, and Untested if a budget kept that from being known.
	Triggered, Untested bool
	// Broken is set if today's data is known to break the reading's assumption.
	Broken bool
	// SettledBy is an assumption that today's data is not known to break, and under which
	// a search found the two readings to agree. It is nil if there is none.
	SettledBy *assume.Assumption

	proved, checked bool
}

// Report is the outcome of an audit.
type Report struct {
	// Bets all have a witness. The most pressing comes first.
	Bets    []*Bet
	Omitted int
	// Offers has an entry for each lesson, and Taught the bets that they make, whether or not those are shown.
	Offers []lesson.Offer
	Taught []*Bet
	// Corrected is the statement with the edits of every lesson that applies, if several do.
	Corrected lesson.Combination
	Settled   []Settled
	// Unshown are triggered today, but no witness was found for them.
	Unshown []*Bet
	// Tried names the mistakes that had a reading.
	Tried []string
	// Warnings say where today's values do not fit the statement.
	Warnings []verb.Warning
	CutShort bool
	// HasRows is false for a schema alone, where no bet is triggered, broken or untested.
	HasRows bool
	// Failure says why the statement did not finish on today's data.
	Failure *sandbox.Failure
	// Unexercised is set if a table of the statement never got a row, so that a lack of bets says nothing.
	Unexercised *sandbox.Failure
	// Weakness, if not empty, is another reason why the search says nothing of the readings.
	Weakness string
}

// audit is the state of one call of Run.
type audit struct {
	Report
	setting search.Setting
	draft   *fix.Statement
	book    *lesson.Book
	// bets are all the readings that are tried.
	bets   []*Bet
	effort float64
	// steps is what is left of the work on today's data.
	steps int64
	// acts is set if the draft returns or changes a row on today's data.
	acts bool
}

// Run audits a statement. Witnesses come first, because their cost does not depend on the data.
// Then today's data ranks the bets, and only those that are shown get their assumptions and a polished witness.
func Run(ctx context.Context, setting search.Setting, draft *syntax.Query, options Options) (Report, error) {
	a := &audit{
		setting: setting, draft: fix.NewStatement(draft), book: cmp.Or(options.Lessons, new(lesson.Book)),
		effort: max(options.Effort, 1), steps: int64(todaySteps * options.Effort),
	}
	deadline := time.Now().Add(options.TimeLimit)
	var err error
	if a.HasRows, err = setting.DB.HasRows(ctx); err != nil {
		return Report{}, err
	}
	if err := a.gatherLessons(ctx); err != nil {
		return Report{}, err
	}
	if len(options.Mistakes) == 0 && len(a.bets) == 0 {
		return a.Report, nil
	}
	if err := a.gather(ctx, options.Mistakes); err != nil {
		return Report{}, err
	}
	stages := []stage{
		{1, a.seekWitnesses}, {1, a.dropEmptying}, {todayShare, a.testToday}, {1, a.seekTriggered},
		{1, a.assume}, {1, a.seekOpen}, {1, a.answer},
	}
	if options.Quick {
		stages = []stage{{1, a.seekWitnesses}, {1, a.dropEmptying}, {1, a.assume}, {1, a.seekOpen}}
	}
	for _, stage := range stages {
		if err := a.within(ctx, time.Duration(stage.share*float64(time.Until(deadline))), stage.work); err != nil {
			return Report{}, err
		}
	}
	a.choose(options.Limit)
	if options.Quick {
		return a.Report, nil
	}
	if err := a.combine(ctx); err != nil {
		return Report{}, err
	}
	err = a.within(ctx, time.Until(deadline), a.finish)
	return a.Report, err
}

// stage is a part of the work, with its share of the time that is left.
type stage struct {
	share float64
	work  func(context.Context) error
}

// gather lists the readings to try. If there are too many, the repeats of a mistake are left out first.
func (a *audit) gather(ctx context.Context, mistakes []string) error {
	for _, r := range a.draft.Readings() {
		if !slices.Contains(mistakes, r.Mistake) {
			continue
		}
		if !slices.Contains(a.Tried, r.Mistake) {
			a.Tried = append(a.Tried, r.Mistake)
		}
		meant, err := a.deliberate(ctx, r.Reading)
		if err != nil {
			return err
		}
		if !meant {
			a.bets = append(a.bets, &Bet{Rewrite: r, Untested: a.HasRows, Doubt: notSearched})
		}
	}
	if most := int(maxReadings * a.effort); len(a.bets) > most {
		repeats := repeatsOf(a.bets)
		slices.SortStableFunc(a.bets, func(x, y *Bet) int { return repeats[x] - repeats[y] })
		a.bets, a.CutShort = a.bets[:most], true
	}
	return nil
}

// within runs work for a limited time. Running out of it is no error, but cuts the audit short.
func (a *audit) within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	a.setting.Deadline = time.Now().Add(time.Duration(searchShare * float64(limit)))
	err := work(limited)
	a.CutShort = a.CutShort || time.Now().After(a.setting.Deadline)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil
	}
	return err
}

func (a *audit) finish(ctx context.Context) error {
	for _, b := range a.Bets {
		if err := a.settle(ctx, b); err != nil {
			return err
		}
		if err := a.polish(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// those returns the bets that pass a test.
func those(bets []*Bet, test func(*Bet) bool) []*Bet {
	return slices.DeleteFunc(slices.Clone(bets), func(b *Bet) bool { return !test(b) })
}
