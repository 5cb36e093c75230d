package index

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"math/bits"
	"slices"

	"github.com/counterfactual-agent/cf/memory/internal/words"
)

const (
	// A search reads the best rows of each term: maxWindow of them, or fewer if that would make
	// more than rowBudget in all. It is exact unless a term has more lessons than that.
	rowBudget = 8000
	maxWindow = 1000
	minWindow = 64
	// spare candidates are scored beyond those wanted, because a window may hide some of a lesson's terms.
	spare = 64

	// A word weighs from commonWeight, if it fills its window, up to 52, if only one lesson has it.
	commonWeight  = 4
	headingWeight = 2
	tagWeight     = 32
)

// Query says which active lessons to find.
type Query struct {
	// Tags, if there are any, leave only the lessons that share one.
	Tags []string
	// Words, if it has any, leaves only the lessons that have one of them or one of the Mistakes.
	Words string
	// Mistakes brings the best lessons of each.
	Mistakes []string
	// OnlyMistakes leaves out all others.
	OnlyMistakes bool
	// Limit is how many lessons are wanted for the tags and words, and for each mistake.
	Limit int
}

// Hit is a lesson that was found.
type Hit struct {
	Sequence int64
	Mistake  string
	// Match grows with the tags and words that the lesson shares with the query.
	Match int

	standing standing
}

// Search returns at least the best q.Limit lessons: by match, then confirmations, then newest first.
func Search(ctx context.Context, tx *sql.Tx, q Query) ([]Hit, error) {
	s := search{tx: tx, tags: tagTerms(q.Tags), words: words.Telling(q.Words), limit: q.Limit, weights: map[string]int{}}
	for _, tag := range s.tags {
		s.weights[tag] = tagWeight
	}
	if !q.OnlyMistakes {
		if err := s.byTerms(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range q.Mistakes {
		ofMistake := quote(mistakePrefix + name).and(anyOf(s.tags))
		for _, match := range slices.Compact([]expression{ofMistake, ofMistake.and(anyOf(s.words))}) {
			if _, err := s.shortlist(ctx, match, s.limit); err != nil {
				return nil, err
			}
		}
	}
	var hits []Hit
	err := read(ctx, tx, s.candidates, func(lesson standing, terms termList) {
		hit := Hit{Sequence: lesson.sequence(), Mistake: terms.mistake(), standing: lesson}
		for term, weight := range s.weights {
			if terms.has(term) {
				hit.Match += weight
			}
		}
		hits = append(hits, hit)
	})
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Match, a.Match), cmp.Compare(a.standing, b.standing))
	})
	return hits, err
}

// search gathers candidates cheaply; they are then scored on all their terms.
type search struct {
	tx          *sql.Tx
	tags, words []string
	limit       int
	weights     map[string]int
	candidates  []standing
}

// shortlist makes candidates of the best lessons that match, and reports whether there were n.
func (s *search) shortlist(ctx context.Context, match expression, n int) (bool, error) {
	found, err := first(ctx, s.tx, match, firstInactive, n)
	s.candidates = append(s.candidates, found...)
	return len(found) == n, err
}

func (s *search) byTerms(ctx context.Context) error {
	if len(s.words) == 0 && len(s.tags) <= 1 {
		_, err := s.shortlist(ctx, anyOf(s.tags), s.limit)
		return err
	}
	terms, filter := s.tags, expression("")
	window := min(maxWindow, rowBudget/(len(s.tags)+2*len(s.words)))
	if len(s.words) > 0 {
		terms, filter = s.words, anyOf(s.tags)
	}
	if filter != "" {
		window /= 4 // Many rows are passed over for each that has the tag.
	}
	window = max(window, minWindow)

	seen, windows := tally{}, map[string][]standing{}
	for _, term := range terms {
		found, err := first(ctx, s.tx, quote(term).and(filter), firstInactive, window)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			continue
		}
		windows[term] = found
		if len(s.words) > 0 {
			s.weights[term], s.weights[headingPrefix+term] = rarity(len(found), window), headingWeight
			inHeading, err := first(ctx, s.tx, quote(headingPrefix+term).and(filter), firstInactive, window)
			if err != nil {
				return err
			}
			seen.add(inHeading, headingWeight)
		}
		seen.add(found, s.weights[term])
	}
	s.candidates = seen.best(s.limit + spare)
	return s.beyondWindows(ctx, windows, window, filter)
}

// beyondWindows finds the lessons that stand too low to be in the window of a common term, and
// would still win by having the two rarest terms or, if many have those, all of them.
func (s *search) beyondWindows(ctx context.Context, windows map[string][]standing, size int, filter expression) error {
	// Of two full windows, the one that reaches further down is that of the rarer term.
	terms := slices.SortedFunc(maps.Keys(windows), func(a, b string) int {
		x, y := windows[a], windows[b]
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(y[len(y)-1], x[len(x)-1]), cmp.Compare(a, b))
	})
	if len(terms) < 2 || len(windows[terms[len(terms)-1]]) < size {
		return nil
	}
	many, err := s.shortlist(ctx, allOf(terms[:2]).and(filter), s.limit+spare)
	if err == nil && many && len(terms) > 2 {
		_, err = s.shortlist(ctx, allOf(terms).and(filter), s.limit)
	}
	return err
}

// rarity is the weight of a word that count lessons have, in steps that halve.
func rarity(count, window int) int {
	if count >= window {
		return commonWeight
	}
	return commonWeight * bits.Len(uint(4096/count))
}
