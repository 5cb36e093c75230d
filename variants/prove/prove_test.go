package prove

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

func TestAProofListsWhatItNeedsAndNoMore(t *testing.T) {
	withDatabase(t, read(t, "testdata/club.sql"), func(d *database) {
		s := d.setting(snapshot.Multiset)
		s.Assumptions = []assume.Assumption{
			{Kind: assume.NotNull, Table: "heap", Columns: []string{"n"}},
			{Kind: assume.Unique, Table: "heap", Columns: []string{"n"}},
			{Kind: assume.References, Table: "heap", Columns: []string{"n"}, Parent: "team"},
			{Kind: assume.Check, Table: "heap", SQL: "r > 0"},
		}
		for _, c := range [][]string{
			{"SELECT name FROM player WHERE age > 1", "SELECT p.name FROM player p WHERE 1 < age"},
			{"SELECT name FROM player WHERE age > 1", "SELECT name FROM player WHERE age >= 2", "player.age holds only integers"},
			{"SELECT id FROM player WHERE age >= 0", "SELECT id FROM player WHERE age NOT NULL", "player keeps CHECK (age >= 0)"},
			{
				"SELECT age FROM player", "SELECT age FROM player p JOIN team t ON t.id = p.team",
				"player(team) references team(id)", "player.team is NOT NULL", "team(id) is unique",
			},
			{"SELECT n FROM heap", "SELECT DISTINCT n FROM heap", "heap(n) is unique (assumed)", "heap.n is NOT NULL (assumed)"},
			{"SELECT b FROM heap WHERE r > 0", "SELECT b FROM heap WHERE r NOT NULL", "heap keeps CHECK (r > 0) (assumed)"},
			{
				"SELECT b FROM heap WHERE n NOT NULL", "SELECT b FROM heap JOIN team ON id = n",
				"heap(n) references team(id) (assumed)", "team(id) is unique",
			},
		} {
			if proof, ok := Equivalent(s, c[0], c[1]); !ok || !slices.Equal(proof.ReliesOn, c[2:]) {
				t.Errorf("%s: proved is %t, given %q", c[1], ok, proof.ReliesOn)
			}
		}
	})
}

func TestATypeIsDoubtedOnlyWhenItIsNeeded(t *testing.T) {
	withDatabase(t, read(t, "testdata/club.sql"), func(d *database) {
		s, asked := d.setting(snapshot.Multiset), 0
		s.Untyped = func(c *schema.Column) bool {
			asked++
			return c.Name == "n"
		}
		if _, ok := Equivalent(s, "SELECT n FROM heap WHERE n > 1", "SELECT n FROM heap WHERE 1 < n"); !ok || asked > 0 {
			t.Errorf("proved is %t, after %d questions", ok, asked)
		}
		for column, want := range map[string]bool{"n": false, "m": true} {
			p := New(s)
			matches := p.Statement("SELECT 1 FROM heap WHERE " + column + " > 1").Matches(p.Statement("SELECT 1 FROM heap WHERE " + column + " >= 2"))
			if empty := p.Statement("SELECT 1 FROM heap WHERE " + column + " > 1 AND " + column + " < 2").Empty(); matches != want || empty != want {
				t.Errorf("%s: matches is %t and empty %t", column, matches, empty)
			}
		}
	})
}
