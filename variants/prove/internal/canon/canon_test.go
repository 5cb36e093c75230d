package canon_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/prove/internal/canon"
	"github.com/counterfactual-agent/cf/variants/prove/internal/fixture"
)

func TestEqualMeaningsHaveOneText(t *testing.T) {
	base := fixture.Facts(t)
	textOf := func(sql string) string {
		work := fixture.Work()
		return canon.New(base, work).Print(fixture.Query(base, work, sql))
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"SELECT t.id FROM team t, player p WHERE t.id = p.team", "SELECT team FROM player, team x WHERE team = x.id", true},
		{"SELECT a.id FROM player a, player b WHERE a.age < b.age", "SELECT b.id FROM player a, player b WHERE a.age > b.age", true},
		{"SELECT a.id FROM player a, player b WHERE a.age < b.age", "SELECT b.id FROM player a, player b WHERE a.age < b.age", false},
		{"SELECT count(*) FROM player GROUP BY team, age", "SELECT sum(1) FROM player GROUP BY age, team", true},
		{"SELECT id, age FROM player", "SELECT age, id FROM player", false},
		{"SELECT age FROM player WHERE age = x", "SELECT x FROM player WHERE age = x", false},
	} {
		if a, b := textOf(c.a), textOf(c.b); a == b != c.same {
			t.Errorf("%s\nis %s\n%s\nis %s\nwant one text: %t", c.a, a, c.b, b, c.same)
		}
	}
}

func TestImpossible(t *testing.T) {
	base := fixture.Facts(t)
	for condition, want := range map[string]bool{
		"age > 1 AND age < 2":             true,
		"x > 1 AND x < 2":                 false,
		"age = id AND id = 1 AND age > 1": true,
		"age IS NULL AND NOT age > 1":     true,
	} {
		if work := fixture.Work(); canon.Impossible(work, fixture.Query(base, work, "SELECT 1 FROM player WHERE "+condition).Where) != want {
			t.Errorf("%s: impossible is %t; want %t", condition, !want, want)
		}
	}
}
