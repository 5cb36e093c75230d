// Package lesson holds drafts to lessons: it finds the few that can matter to a statement,
// derives their fixes, and tells which lesson answers a question.
package lesson

import (
	"context"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/fix"
	"github.com/counterfactual-agent/cf/variants/search"
)

// verifyEffort is the search that tells whether two versions of a lesson's own statement agree.
const verifyEffort = 0.25

// Lesson has a pair, a hazard, both, or an assumption.
type Lesson struct {
	Wrong, Right string
	Hazard       string
	// Examined is set if the pair has been examined for a hazard, so that it has none but that one.
	Examined   bool
	Assumption *assume.Assumption
}

// Book is the lessons of one request, which are named by their positions.
type Book struct {
	setting search.Setting
	lessons []Lesson
	// pairs go with the lessons.
	pairs []*pair
	// examined says which of the pairs are examined for a hazard.
	examined func() []bool
}

// pair is what is known of a lesson's two statements on one database. Each part is worked out when it is first needed.
type pair struct {
	cues cues

	mu      sync.Mutex
	stale   string
	derived *fix.Fix
	// hazards holds what a pair that comes without one may be, by the mistakes that were asked about.
	hazards map[string][]string
	// words describe the derived edits.
	words    func() string
	verified *fix.Fix
}

// Open returns a book. What it derives is kept for as long as the database is open.
func Open(ctx context.Context, setting search.Setting, lessons []Lesson) (*Book, error) {
	b := &Book{setting: setting, lessons: lessons}
	b.examined = sync.OnceValue(b.toExamine)
	if len(lessons) == 0 {
		return b, nil
	}
	type pairsKey struct{}
	known, err := snapshot.Fact(ctx, setting.DB, pairsKey{}, func(*sandbox.Conn) (*sync.Map, error) { return new(sync.Map), nil })
	if err != nil {
		return nil, err
	}
	for _, l := range lessons {
		key := [2]string{l.Wrong, l.Right}
		p, ok := known.Load(key)
		if !ok {
			p, _ = known.LoadOrStore(key, &pair{cues: cuesOf(l.Wrong, l.Right, setting.DB.Schema), hazards: map[string][]string{}})
		}
		b.pairs = append(b.pairs, p.(*pair))
	}
	return b, nil
}

// Len is the number of lessons.
func (b *Book) Len() int { return len(b.lessons) }

// derived returns the fix of a pair before it is verified, or else why the pair is stale.
func (b *Book) derived(i int) (f *fix.Fix, stale string) {
	l, p := b.lessons[i], b.pairs[i]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.derived != nil || p.stale != "" {
		return p.derived, p.stale
	}
	var wrong, right *syntax.Query
	if wrong, p.stale = resolve(l.Wrong, b.setting.DB.Schema); p.stale != "" {
		return nil, p.stale
	}
	if right, p.stale = resolve(syntax.Paired(l.Wrong, l.Right), b.setting.DB.Schema); p.stale != "" {
		return nil, p.stale
	}
	p.derived = fix.Derive(wrong, right)
	p.words = sync.OnceValue(func() (words string) {
		for _, edit := range p.derived.Describe() {
			words += edit.Words
		}
		return words
	})
	return p.derived, ""
}

// suspectedHazard returns a direction of a draft's readings that verifying a pair may show to be its hazard, or "".
func (b *Book) suspectedHazard(i int, draft *fix.Statement) string {
	l, p := b.lessons[i], b.pairs[i]
	p.mu.Lock()
	defer p.mu.Unlock()
	wrong := sync.OnceValue(func() *syntax.Query {
		q, _ := resolve(l.Wrong, b.setting.DB.Schema)
		return q
	})
	for _, r := range draft.Readings() {
		if _, asked := p.hazards[r.Mistake]; !asked && wrong() != nil {
			p.hazards[r.Mistake] = nil
			for _, own := range readingsAt(wrong(), l.Right, r.Mistake) {
				direction, _ := own.Direction()
				p.hazards[r.Mistake] = append(p.hazards[r.Mistake], direction)
			}
		}
		if direction, _ := r.Direction(); !r.Reading.Minor && slices.Contains(p.hazards[r.Mistake], direction) {
			return direction
		}
	}
	return ""
}

// readingsAt lists those of a mistake's readings that edit a statement where another differs from it.
func readingsAt(q *syntax.Query, other, name string) []mistake.Rewrite {
	start, rest := sharedEnds(q.SQL, other)
	return slices.DeleteFunc(mistake.Readings(q, name), func(r mistake.Rewrite) bool {
		ownStart, ownRest := sharedEnds(q.SQL, r.SQL)
		return max(start, ownStart)+max(rest, ownRest) > len(q.SQL)
	})
}

// Fix returns the verified fix of a lesson. It is nil for an assumption, and for a stale pair with no hazard.
func (b *Book) Fix(ctx context.Context, i int) (*fix.Fix, error) {
	var derived *fix.Fix
	if b.lessons[i].Wrong != "" {
		derived, _ = b.derived(i)
	}
	if derived == nil {
		return b.hazardFix(i), nil
	}
	p := b.pairs[i]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.verified != nil {
		return p.verified, nil
	}
	// The result is shared between requests, so it must not depend on the rules or the deadline of this one.
	rules, err := snapshot.Options{Writes: true}.Rules()
	if err != nil {
		return nil, err
	}
	setting := search.Setting{DB: b.setting.DB, Now: b.setting.Now, Rules: rules.For(b.setting.DB.Schema, b.lessons[i].Right)}
	verified, err := derived.Verified(agreeIn(ctx, setting))
	if err == nil {
		p.verified = verified
	}
	return p.verified, err
}

func (b *Book) hazardFix(i int) *fix.Fix {
	if b.lessons[i].Hazard == "" {
		return nil
	}
	return fix.OfHazard(b.lessons[i].Hazard)
}

func agreeIn(ctx context.Context, setting search.Setting) fix.Agree {
	return func(a, b string) (agree, known bool, err error) {
		finding, err := search.Find(ctx, setting, a, b, search.Options{Effort: verifyEffort, Depth: search.Quick})
		known = err == nil && finding.Failure == nil
		return known && finding.Found == nil, known, err
	}
}
