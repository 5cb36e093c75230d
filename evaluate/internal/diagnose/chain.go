package diagnose

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

// side is one of the two queries. A tree takes a hundred times the room of its text, and few
// rewrites are rewritten again, so a side keeps only the text until it is opened.
type side struct {
	SQL    string
	schema *schema.Schema

	query   *syntax.Query
	outline mistake.Outline
	// tokens leave out comments and a final semicolon.
	tokens []syntax.Token
}

func sideOf(q *syntax.Query) *side {
	tokens := slices.DeleteFunc(syntax.Code(q.SQL), func(t syntax.Token) bool { return t.Text == ";" })
	return &side{SQL: q.SQL, schema: q.Schema, query: q, outline: mistake.OutlineOf(q), tokens: tokens}
}

func (s *side) opened() *side {
	if s.query == nil {
		q, _ := syntax.Parse(s.SQL, s.schema) // It has parsed before.
		*s = *sideOf(q)
	}
	return s
}

// visited holds the pairs of queries that a diagnosis has made.
type visited struct {
	pairs map[[2]string]bool
	// bytes counts the text of the rewrites that were parsed.
	bytes int
}

// chain is the two queries after some rewrites.
type chain struct {
	reference, candidate *side
	distance             int
	// before is the chain without its last step, which mended the named mistake.
	before  *chain
	mistake string
	// rewrite is the last step, and ofReference says which query it changed.
	rewrite             mistake.Rewrite
	ofReference         bool
	steps, genericSteps int
	// rank is the place of the last step among the rewrites of its query, which come likeliest first.
	rank int
	// referenceChanged is set after any step on the reference, and referenceEdited after a generic one.
	referenceChanged, referenceEdited bool
	// mendsWitness is set once the queries were seen to agree on the first witness.
	mendsWitness bool
}

func newChain(reference, candidate *syntax.Query) *chain {
	c := &chain{reference: sideOf(reference), candidate: sideOf(candidate)}
	c.distance = c.reference.outline.Distance(c.candidate.outline)
	return c
}

// identical reports whether the two queries are now written alike, so that they need no run.
func (c *chain) identical() bool {
	return c.distance == 0 && slices.EqualFunc(c.reference.opened().tokens, c.candidate.opened().tokens, sameToken)
}

// rewritten returns the query that the last step made.
func (c *chain) rewritten() *side {
	if c.ofReference {
		return c.reference
	}
	return c.candidate
}

func (c *chain) key() [2]string { return [2]string{c.reference.SQL, c.candidate.SQL} }

// pairs lists the comparisons that must match. A reference that SQL leaves open matches almost
// anything, so one that was rewritten is also judged as a candidate.
func (c *chain) pairs() [][2]string {
	if c.referenceChanged {
		return [][2]string{c.key(), {c.candidate.SQL, c.reference.SQL}}
	}
	return [][2]string{c.key()}
}

// extend adds one step to the most promising of the chains, and returns the results in the order to test them.
func extend(chains []*chain, seen *visited) []*chain {
	slices.SortStableFunc(chains, func(a, b *chain) int { return a.promise() - b.promise() })
	chosen := chains[:min(beam, len(chains))]
	// Copying from the other query closes the distance fastest, but must not crowd out a real explanation.
	for _, deserves := range []func(*chain) bool{
		func(c *chain) bool { return c.genericSteps == 0 && !c.referenceChanged },
		func(c *chain) bool { return c.genericSteps == 0 && c.mendsWitness },
	} {
		if at := slices.IndexFunc(chains, deserves); at >= 0 && !slices.Contains(chosen, chains[at]) {
			chosen = append(slices.Clip(chosen), chains[at])
		}
	}
	var longer []*chain
	for _, c := range chosen {
		if c.steps == maxSteps || seen.bytes > maxRewrittenBytes {
			break
		}
		longer = c.extendTo(longer, seen)
	}
	// A mistake whose rewrite, of either query, leaves nothing between them is the one that they show.
	closes := map[string]bool{}
	for _, c := range longer {
		closes[c.mistake] = closes[c.mistake] || c.distance == 0 && c.before.distance > 0
	}
	slices.SortStableFunc(longer, func(a, b *chain) int {
		return cmp.Or(a.genericSteps-b.genericSteps, count(closes[b.mistake])-count(closes[a.mistake]),
			count(a.referenceChanged)-count(b.referenceChanged), a.distance-b.distance, a.rank-b.rank)
	})
	return longer
}

// extendTo appends to list the chains that one more rewrite makes of c, where the two queries differ.
func (c *chain) extendTo(list []*chain, seen *visited) []*chain {
	mine, theirs := c.candidate.opened(), c.reference.opened()
	here, there := placeOf(mine, theirs), placeOf(theirs, mine)
	ofCandidate, ofReference := mistake.Rewrites(mine.query, theirs.query), mistake.Rewrites(theirs.query, mine.query)
	start := len(list)
	for _, strict := range []bool{true, false} {
		for rank, r := range ofCandidate {
			if here.reaches(r.SQL, strict) {
				list = c.step(list, r, rank, false, seen)
			}
		}
		for rank, r := range ofReference {
			if there.reaches(r.SQL, strict) {
				list = c.step(list, r, rank, true, seen)
			}
		}
		// Where rewrites are many, one that closes the whole gap at the place itself is not held against the wider ones.
		if len(ofCandidate) > manyRewrites && slices.ContainsFunc(list[start:], func(next *chain) bool {
			return next.distance == 0 && c.distance > 0
		}) {
			break
		}
	}
	return list
}

// promise is lower for a chain that is likelier to lead to an explanation.
func (c *chain) promise() int {
	const perGenericStep, forReference, forWitness = 2, 1, 3
	return c.distance + perGenericStep*c.genericSteps + forReference*count(c.referenceChanged) - forWitness*count(c.mendsWitness)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// wearsDownBoth reports whether the last step does to one query what an earlier one did to the other, without each
// bringing them closer. What both queries have is no difference between them, and to remove it may only hide one.
func (c *chain) wearsDownBoth() bool {
	closer := func(c *chain) bool { return c.distance < c.before.distance }
	for earlier := c.before; earlier.before != nil; earlier = earlier.before {
		if earlier.ofReference != c.ofReference && earlier.rewrite.Mistake == c.rewrite.Mistake && (!closer(earlier) || !closer(c)) {
			return true
		}
	}
	return false
}

// turnsBack reports whether the last step is the opposite of one before it that brought the queries no closer.
// The two together are a detour, and neither names a mistake.
func (c *chain) turnsBack() bool {
	for earlier := c.before; earlier.before != nil; earlier = earlier.before {
		isOpposite := earlier.rewrite.Introduces == c.rewrite.Mistake && earlier.rewrite.Mistake != c.rewrite.Mistake
		if isOpposite && earlier.ofReference == c.ofReference && earlier.distance >= earlier.before.distance {
			return true
		}
	}
	return false
}

// step appends to list the chain that a rewrite makes of c, if it is worth a test.
func (c *chain) step(list []*chain, r mistake.Rewrite, rank int, ofReference bool, seen *visited) []*chain {
	next := *c
	next.before, next.mistake, next.steps, next.mendsWitness = c, r.Mistake, c.steps+1, false
	next.rewrite, next.rank, next.ofReference = r, rank, ofReference
	key := [2]string{c.reference.SQL, r.SQL}
	changed, kept := &next.candidate, c.reference
	if ofReference {
		key = [2]string{r.SQL, c.candidate.SQL}
		changed, kept = &next.reference, c.candidate
		next.mistake, next.referenceChanged = r.Introduces, true
	}
	if r.Generic {
		next.genericSteps++
	}
	// Edits made freely on both sides could wear any two queries down to the same.
	if r.Generic && ofReference {
		next.referenceEdited = true
	}
	if seen.pairs[key] || seen.bytes > maxRewrittenBytes ||
		next.referenceEdited && next.genericSteps > 1 || next.genericSteps > maxGenericSteps {
		return list
	}
	seen.pairs[key] = true
	seen.bytes += len(r.SQL)
	q, err := syntax.Parse(r.SQL, kept.schema)
	if err != nil {
		return list
	}
	*changed = &side{SQL: q.SQL, schema: q.Schema}
	next.distance = kept.outline.Distance(mistake.OutlineOf(q))
	if next.wearsDownBoth() || next.turnsBack() {
		return list
	}
	// A hazard's own reading is tried however it is spelled. Anything else must bring the queries closer.
	if next.distance < c.distance || !r.Generic && (c.steps == 0 || r.Reading != nil && c.mendsWitness || next.distance == c.distance) {
		return append(list, &next)
	}
	return list
}
