package prove

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestProvedPairsAgree")
	seeds     = flag.Uint64("seeds", 40, "how many seeds it tries")
)

const (
	mutants        = 120
	statesEachSeed = 25
)

// pitAgainstJudge invents a schema and a statement, and changes the statement in one place at a time,
// going on from the changes that are proved harmless. SQLite must never tell a proved pair apart.
// It returns how many pairs were proved.
func pitAgainstJudge(t *testing.T, seed uint64) (count int) {
	t.Helper()
	r, ddl := rand.New(rand.NewPCG(seed, 1)), newWriter(seed, nil).schema()
	comparison := []snapshot.Comparison{snapshot.Multiset, snapshot.Multiset, snapshot.Set, snapshot.Ordered}[r.IntN(4)]
	withDatabase(t, ddl, func(d *database) {
		d.untyped = r.IntN(4) == 0
		prover, j, w := New(t.Context(), d.setting(comparison)), d.judge(comparison), newWriter(seed, map[string]int{})
		compiles := func(sql string) bool {
			_, err := j.Statement(sql)
			return err == nil
		}
		reference := w.statement()
		if !compiles(reference) {
			return
		}
		base, seen := prover.Statement(reference), map[string]bool{reference: true}
		var pairs []*pair
		for range mutants {
			// The short paths are the choices that shape the whole statement.
			slices.SortStableFunc(w.made, func(a, b string) int { return len(a) - len(b) })
			changed, path := maps.Clone(w.changed), w.made[min(r.IntN(len(w.made)), r.IntN(len(w.made)))]
			changed[path] += 1 + r.IntN(w.options[path])
			next := newWriter(seed, changed)
			sql := next.statement()
			if seen[sql] || !compiles(sql) {
				continue
			}
			seen[sql] = true
			candidate := prover.Statement(sql)
			for _, form := range candidate.forms {
				if form().refusal == internalError {
					t.Errorf("-seed %d: the prover panics; want a form or a refusal\n%s%s", seed, ddl, sql)
				}
			}
			switch {
			case base.Matches(candidate) || base.withoutDoubts().forms[deep]().matches(candidate.withoutDoubts().forms[deep]()):
				pairs = append(pairs, &pair{reference: reference, candidate: sql, comparison: comparison}, &pair{reference: sql, candidate: reference, comparison: comparison})
				w = next
			case r.IntN(mutants) < 4 && candidate.forms[basic]().text != "":
				reference, base, w = sql, candidate, next
			}
		}
		d.search(seed, statesEachSeed, pairs)
		if i := slices.IndexFunc(pairs, func(p *pair) bool { return p.witness != "" }); i >= 0 {
			t.Errorf("SQLite tells a proved pair apart; want no proof. Replay it with -seed %d -seeds 1\n%s%v", seed, ddl, pairs[i])
		}
		count = len(pairs) / 2
	})
	return count
}

func TestProvedPairsAgree(t *testing.T) {
	count := 0
	for seed := range *seeds {
		count += pitAgainstJudge(t, *firstSeed+seed)
	}
	if t.Logf("%d pairs proved", count); *seeds > 1 && count < int(*seeds) {
		t.Errorf("only %d pairs were proved, so the test shows little; want %d", count, *seeds)
	}
}

func FuzzProvedPairsAgree(f *testing.F) {
	f.Add(uint64(1000))
	f.Fuzz(func(t *testing.T, seed uint64) { pitAgainstJudge(t, seed) })
}
