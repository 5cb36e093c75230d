package prove

import (
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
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
		for _, c := range []struct {
			reference, candidate string
			want                 []string
		}{
			{"SELECT name FROM player WHERE age > 1", "SELECT p.name FROM player p WHERE 1 < age", nil},
			{"SELECT name FROM player WHERE age > 1", "SELECT name FROM player WHERE age >= 2", []string{"player.age holds only integers"}},
			{"SELECT id FROM player WHERE age >= 0", "SELECT id FROM player WHERE age NOT NULL", []string{"player keeps CHECK (age >= 0)"}},
			{
				"SELECT age FROM player", "SELECT age FROM player p JOIN team t ON t.id = p.team",
				[]string{"player(team) references team(id)", "player.team is NOT NULL", "team(id) is unique"},
			},
			{"SELECT n FROM heap", "SELECT DISTINCT n FROM heap", []string{"heap(n) is unique (assumed)", "heap.n is NOT NULL (assumed)"}},
			{"SELECT b FROM heap WHERE r > 0", "SELECT b FROM heap WHERE r NOT NULL", []string{"heap keeps CHECK (r > 0) (assumed)"}},
			{
				"SELECT b FROM heap WHERE n NOT NULL", "SELECT b FROM heap JOIN team ON id = n",
				[]string{"heap(n) references team(id) (assumed)", "team(id) is unique"},
			},
			{"SELECT sum(age * score) FROM player", "SELECT sum(p.score * p.age) FROM player p", nil},
			{"SELECT sum(budget) FROM team", "SELECT sum(budget) FROM (SELECT * FROM team)", nil},
			{"SELECT sum(age) * 1.0 / count(age) FROM player", "SELECT avg(age) FROM player", []string{"sum(player.age) does not overflow"}},
			{
				"SELECT sum(age * score) FROM player GROUP BY name HAVING name > ''", "SELECT sum(age * score) FROM player WHERE name > '' GROUP BY name",
				[]string{"sum(player.age * player.score) does not overflow"},
			},
		} {
			proof, proved := equivalent(t.Context(), s, c.reference, c.candidate)
			if !proved || !slices.Equal(proof.ReliesOn, c.want) {
				t.Errorf("%s: proved is %t, given %q; want a proof given %q", c.candidate, proved, proof.ReliesOn, c.want)
			}
		}
	})
}

func TestATypeIsDoubtedOnlyWhenItIsNeeded(t *testing.T) {
	withDatabase(t, read(t, "testdata/club.sql"), func(d *database) {
		s, asked := d.setting(snapshot.Multiset), 0
		s.Breaches = &breaches{mistyped: func(c *schema.Column) bool {
			asked++
			return c.Name == "n"
		}}
		_, proved := equivalent(t.Context(), s, "SELECT n FROM heap WHERE n > 1", "SELECT n FROM heap WHERE 1 < n")
		if !proved || asked > 0 {
			t.Errorf("proved is %t, after %d questions; want a proof and no question", proved, asked)
		}
		for column, want := range map[string]bool{"n": false, "m": true} {
			p := New(t.Context(), s)
			where := func(condition string) *Statement {
				return p.Statement("SELECT 1 FROM heap WHERE " + strings.ReplaceAll(condition, "@", column))
			}
			if got := where("@ > 1").Matches(where("@ >= 2")); got != want {
				t.Errorf("%[1]s > 1 matches %[1]s >= 2: %t; want %t", column, got, want)
			}
			if got := where("@ > 1 AND @ < 2").Empty(); got != want {
				t.Errorf("no %s lies between 1 and 2: %t; want %t", column, got, want)
			}
		}
	})
}

func TestABrokenDeclarationCarriesNoProof(t *testing.T) {
	const tables = `CREATE TABLE p (id INTEGER PRIMARY KEY);
		CREATE TABLE c (k TEXT PRIMARY KEY, p INTEGER NOT NULL REFERENCES p, n INTEGER CHECK (n > 0));
		INSERT INTO p VALUES (1);`
	const whole, integers = "SELECT n FROM c", "SELECT CAST(n AS INTEGER) FROM c"
	for _, c := range []struct{ breach, reference, candidate string }{
		{"INSERT INTO c VALUES ('a', 9, 1)", whole, "SELECT n FROM c JOIN p ON id = c.p"},
		{"INSERT INTO c VALUES (NULL, 1, 1)", "SELECT count(*) FROM c", "SELECT count(k) FROM c"},
		{"INSERT INTO c VALUES (NULL, 1, 1)", "SELECT k FROM c", "SELECT DISTINCT k FROM c"},
		{"INSERT INTO c VALUES ('a', 1, 1.5)", whole, integers},
		{"CREATE TRIGGER halve AFTER DELETE ON p BEGIN UPDATE c SET n = n / 2.0; END", whole, integers},
		{"PRAGMA ignore_check_constraints = ON; INSERT INTO c VALUES ('a', 1, 0)", "SELECT k FROM c WHERE n > 0", "SELECT k FROM c WHERE n NOT NULL"},
	} {
		for script, want := range map[string]bool{tables: true, tables + c.breach: false} {
			db := fixture.Open(t, script)
			s := Setting{Schema: db.Schema, Comparison: snapshot.Multiset, Breaches: db}
			if _, got := equivalent(t.Context(), s, c.reference, c.candidate); got != want {
				t.Errorf("%s\n%s: proved is %t; want %t", script, c.candidate, got, want)
			}
		}
	}
}

func TestTheLogSaysWhyThereIsNoProof(t *testing.T) {
	withDatabase(t, read(t, "testdata/club.sql"), func(d *database) {
		var log strings.Builder
		equivalent(zerolog.New(&log).WithContext(t.Context()), d.setting(snapshot.Multiset), "SELECT 1", "SELECT json('1')")
		if want := "the candidate: the function json"; !strings.Contains(log.String(), want) {
			t.Errorf("the log is %q; want it to say %q", log.String(), want)
		}
	})
}
