// Package diagnose names the mistakes that make a candidate differ from a reference.
//
// It looks for a short chain of catalogue rewrites after which the two queries agree on the
// witness and a short search finds no other difference. Each further difference that the
// search does find becomes one more state that later chains must agree on.
package diagnose

import (
	"context"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

// The budgets are counts and not times, so that a diagnosis repeats exactly.
const (
	maxSteps = 4
	// With more generic steps, a chain would only be copying the reference piece by piece.
	maxGenericSteps = 2
	// beam is how many chains of one length are extended.
	beam         = 3
	maxTests     = 80
	maxSearches  = 6
	manyRewrites = 24
	// maxRewrittenBytes bounds the text of all the rewrites that are looked at.
	maxRewrittenBytes = 4 << 20
	// Queries that say the same things need less convincing than those that only behave alike so far.
	effortAlike, effortUnlike = 0.04, 0.2
)

// Explanation is empty if no chain of rewrites removed the difference.
type Explanation struct {
	// Mistakes starts with the one that the witness shows.
	Mistakes []string
	// RewrittenSQL is the candidate after the rewrites, or "" if it took a rewrite of the reference.
	RewrittenSQL string
	// Question asks in plain words which side of the weightiest mistake is meant. It is answered by yes or no.
	Question string
	// YesPicksReference is set if a yes means the reference, and else it means the candidate.
	YesPicksReference bool
	// NamesEdit is set if every mistake says why the two differ, and the rewrite of the first makes their texts more alike.
	// Any other rewrite only makes up for the difference, or copies it.
	NamesEdit bool

	// specific is set if the first mistake says why the two differ, and not only where.
	specific bool
}

// Explain names the mistakes of a candidate that differs from the reference on a found witness.
func Explain(ctx context.Context, setting search.Setting, referenceSQL, candidateSQL string, found *search.Found) (Explanation, error) {
	reference, err := syntax.Parse(referenceSQL, setting.DB.Schema)
	if err != nil {
		return Explanation{}, nil
	}
	candidate, err := syntax.Parse(candidateSQL, setting.DB.Schema)
	if err != nil {
		return Explanation{}, nil
	}
	written, err := explain(ctx, setting, newChain(reference, candidate), found.Trial)
	if err != nil || written.specific {
		return written, err
	}
	// One query may spell out what the other has in a view, a CTE or a subquery.
	flatReference, flatCandidate := reference.Inlined(), candidate.Inlined()
	if len(flatReference.Selects) != len(flatCandidate.Selects) {
		flatReference, flatCandidate = mistake.Flat(flatReference), mistake.Flat(flatCandidate)
	}
	if flatReference == reference && flatCandidate == candidate ||
		written.Mistakes != nil && slices.Equal(tablesOf(reference), tablesOf(candidate)) {
		return written, nil
	}
	opened, err := explain(ctx, setting, newChain(flatReference, flatCandidate), found.Trial)
	if written.Mistakes != nil && !opened.specific {
		return written, err
	}
	opened.RewrittenSQL = mistake.ViewNames(candidate).Replace(opened.RewrittenSQL)
	return opened, err
}

// tablesOf lists the tables and views that a query names, in order of name.
func tablesOf(q *syntax.Query) (names []string) {
	for _, c := range q.Blocks {
		for _, s := range c.From {
			if s.Table != nil {
				names = append(names, s.Table.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func explain(ctx context.Context, setting search.Setting, start *chain, witness search.Trial) (Explanation, error) {
	d := &diagnosis{ctx: ctx, setting: setting, parameters: witness.Parameters, tried: []*chain{start}}
	d.seen.pairs = map[[2]string]bool{start.key(): true}
	explanation, err := d.watch(witness)
	if sandbox.AsFailure(err) != nil {
		return Explanation{}, nil
	}
	return explanation, err
}

// diagnosis is the state of one call of Explain.
type diagnosis struct {
	ctx     context.Context
	setting search.Setting
	// parameters are the witness's, which has a value for those of both queries.
	parameters value.Parameters
	// judges hold the states on which the queries are known to differ, the witness first.
	judges []*judge.Judge
	// waiting and tried are the chains of the current length.
	waiting, tried  []*chain
	seen            visited
	tests, searches int
}

// watch adds a state to those that a chain must agree on, and goes on while it is open.
func (d *diagnosis) watch(state search.Trial) (Explanation, error) {
	// A state that was found for rewrites lacks the parameters that those had dropped.
	parameters := value.Parameters{}
	maps.Copy(parameters, d.parameters)
	maps.Copy(parameters, state.Parameters)
	state.Parameters = parameters
	return search.OnWitness(d.ctx, d.setting, state, func(j *judge.Judge) (Explanation, error) {
		d.judges = append(d.judges, j)
		return d.proceed()
	})
}

func (d *diagnosis) proceed() (Explanation, error) {
	for d.searches < maxSearches && d.tests < maxTests {
		if len(d.waiting) == 0 {
			if d.waiting, d.tried = extend(d.tried, &d.seen), nil; len(d.waiting) == 0 {
				break
			}
		}
		c := d.waiting[0]
		if d.waiting = d.waiting[1:]; c.identical() {
			c.mendsWitness = true
			return d.explain(c)
		}
		outcome, err := d.test(c)
		if err != nil {
			return Explanation{}, err
		}
		for _, j := range d.judges {
			j.Forget(c.rewritten().SQL)
		}
		if outcome == judge.Unfinished {
			continue
		}
		if d.tried = append(d.tried, c); outcome == judge.Different {
			continue
		}
		switch report, err := d.search(c); {
		case err != nil:
			return Explanation{}, err
		case report.Found != nil:
			return d.watch(report.Found.Trial)
		case report.Failure == nil:
			return d.explain(c)
		}
	}
	return Explanation{}, nil
}

// test runs a chain on the known states until its queries part.
func (d *diagnosis) test(c *chain) (judge.Outcome, error) {
	d.tests++
	for _, j := range d.judges {
		for _, pair := range c.pairs() {
			if outcome, err := rule(j, pair[0], pair[1]); err != nil || outcome != judge.Match {
				return outcome, err
			}
		}
		c.mendsWitness = true
	}
	return judge.Match, nil
}

// rule fails for a query that ran out of time. The sandbox may by then have given up on this
// goroutine, and the connections of the earlier judges may be closed.
func rule(j *judge.Judge, referenceSQL, candidateSQL string) (judge.Outcome, error) {
	// Most rewrites plainly differ. Only an ambiguous reference needs the costly ruling.
	j.SkipAmbiguous = true
	ruling, err := j.Compare(referenceSQL, candidateSQL)
	if j.SkipAmbiguous = false; ruling.Undecided && err == nil {
		ruling, err = j.Compare(referenceSQL, candidateSQL)
	}
	if f := ruling.Failure; f != nil && f.Reason == sandbox.ExecutionLimit {
		return ruling.Outcome, f
	}
	return ruling.Outcome, err
}

func (d *diagnosis) search(c *chain) (report search.Finding, err error) {
	d.searches++
	effort := effortUnlike
	if c.distance == 0 {
		effort = effortAlike
	}
	for _, pair := range c.pairs() {
		report, err = search.Find(d.ctx, d.setting, pair[0], pair[1], search.Options{Effort: effort, Depth: search.Quick})
		if err != nil || report.Found != nil || report.Failure != nil {
			break
		}
	}
	return report, err
}

// explain names the steps of a chain that removed the difference. The step from which on the
// witness is mended comes first, and a step that changed no result is left out.
func (d *diagnosis) explain(last *chain) (Explanation, error) {
	shown := last
	for shown.before.mendsWitness {
		shown = shown.before
	}
	asked := shown
	var others []string
	for c := last; c.before != nil; c = c.before {
		if c.mistake == shown.mistake || slices.Contains(others, c.mistake) {
			continue
		}
		matters, err := d.matters(c)
		if err != nil {
			return Explanation{}, err
		}
		if !matters {
			continue
		}
		others = append(others, c.mistake)
		if question, _ := c.rewrite.Choice(); question != "" && mistake.AskingOrder(c.rewrite, asked.rewrite) < 0 {
			asked = c
		}
	}
	slices.Reverse(others)
	e := Explanation{Mistakes: append([]string{shown.mistake}, others...), specific: !shown.rewrite.Generic}
	e.NamesEdit = last.genericSteps == 0 && (shown.distance < shown.before.distance || shown.distance == 0)
	// A rewrite of the candidate makes it more like the reference, and the other way round.
	question, yesPicksRewrite := asked.rewrite.Choice()
	e.Question, e.YesPicksReference = question, question != "" && yesPicksRewrite != asked.ofReference
	if !last.referenceChanged {
		e.RewrittenSQL = last.candidate.SQL
	}
	return e, nil
}

// matters reports whether the last step of a chain changes a result on some state.
func (d *diagnosis) matters(c *chain) (bool, error) {
	before, after := c.before.candidate.SQL, c.candidate.SQL
	if before == after {
		before, after = c.before.reference.SQL, c.reference.SQL
	}
	for _, j := range d.judges {
		if outcome, err := rule(j, after, before); err != nil || outcome == judge.Different {
			return true, err
		}
	}
	report, err := search.Find(d.ctx, d.setting, after, before, search.Options{Effort: effortUnlike, Depth: search.Quick})
	return report.Found != nil, err
}
