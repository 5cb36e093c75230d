package translate_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

func TestAComparisonSpellsItsConversions(t *testing.T) {
	base := fixture.Facts(t)
	for condition, want := range map[string][2]string{
		"age = x":     {"", algebra.AsNumber},
		"+age = x":    {"", ""},
		"code = +x":   {"", algebra.AsText},
		"code = city": {"", ""},
		"city = code": {algebra.Collate + "nocase", algebra.Collate + "nocase"},
	} {
		args := fixture.Query(base, fixture.Work(), "SELECT "+condition+" FROM team, player").Out[0].Args
		if got := [2]string{args[0].Name, args[1].Name}; got != want {
			t.Errorf("%s: got %q, want %q", condition, got, want)
		}
	}
}

func TestWhatIsNotModelledIsRefused(t *testing.T) {
	base := fixture.Facts(t)
	for sql, want := range map[string]string{
		"SELECT random()":                                            "the function random",
		"SELECT x ->> 'a' FROM player":                               "the function ->>",
		"SELECT * FROM json_each('[]')":                              "a table function",
		"SELECT name FROM sqlite_schema":                             "no ordinary table",
		"SELECT * FROM team FULL JOIN player USING (id)":             "USING",
		"SELECT city FROM team UNION SELECT city FROM team":          "under a collation",
		"WITH r AS (SELECT 1 UNION SELECT * FROM r) SELECT * FROM r": "recursive",
		"DELETE FROM team; SELECT 1":                                 "a statement of type",
	} {
		if got := algebra.Try(func() { fixture.Query(base, fixture.Work(), sql) }); !strings.Contains(string(got), want) {
			t.Errorf("%s: the refusal is %q; want it to say %q", sql, got, want)
		}
	}
}

func TestAWriteSaysWhenTheOrderOfItsRowsMayMatter(t *testing.T) {
	const script = "BEGIN; UPDATE player SET age = 1; UPDATE team SET code = 'a'; UPDATE player SET age = (SELECT max(age) FROM player); COMMIT"
	parts := translate.Parse(script).Translate(fixture.Facts(t), nil, fixture.Work())
	if len(parts) != 3 {
		t.Fatalf("the script has %d parts; want 3", len(parts))
	}
	for i, want := range []bool{false, true, true} {
		if parts[i].OneRow != want {
			t.Errorf("write %d needs one row: %t; want %t", i+1, parts[i].OneRow, want)
		}
	}
	if parts[0].Role != parts[2].Role || parts[0].Role == parts[1].Role {
		t.Errorf("the roles are %q, %q and %q; want the first and the last alone to be equal", parts[0].Role, parts[1].Role, parts[2].Role)
	}
}
