package mistake_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the files under testdata and the table in docs/mistakes.md")

// shop is the database of package fixture.
type shop struct {
	testing.TB
	conn   *sandbox.Conn
	schema *schema.Schema
}

func withShop(t testing.TB, test func(shop)) {
	t.Helper()
	fixture.With(t, func(conn *sandbox.Conn, s *schema.Schema) { test(shop{t, conn, s}) })
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// parse returns nil for no SQL.
func (s shop) parse(sql string) *syntax.Query {
	if sql == "" {
		return nil
	}
	q, err := syntax.Parse(sql, s.schema)
	if err != nil {
		s.Errorf("%s: %v", sql, err)
	}
	return q
}

// run returns what a statement gives or does, with the example's values for its parameters and NULL for the rest.
func (s shop) run(sql string, given value.Parameters) string {
	j := judge.New(s.conn, s.schema, snapshot.Rules{Writes: true})
	for _, parameter := range syntax.Placeholders(sql) {
		given[parameter.Name] = value.Argument{Value: given[parameter.Name].Value}
	}
	j.Begin(given)
	statement, err := j.Statement(sql)
	if err != nil {
		s.Errorf("%s: %v", sql, err)
		return ""
	}
	result, err := statement.Observe()
	if err != nil {
		s.Errorf("%s: %v", sql, err)
		return ""
	}
	effect, _ := json.Marshal(result.Effect)
	return result.Summary(false).Digest + string(effect)
}

// example is the input of one paragraph of a test data file. Given is JSON.
type example struct{ query, other, given string }

func (e example) parameters(t testing.TB) (given value.Parameters) {
	if err := json.Unmarshal([]byte(cmp.Or(e.given, "{}")), &given); err != nil {
		t.Error(err)
	}
	return given
}

func examples(t testing.TB, name string) []example {
	var list []example
	for line := range strings.SplitSeq(read(t, filepath.Join("testdata", name+".txt")), "\n") {
		if sql, ok := strings.CutPrefix(line, "query: "); ok {
			list = append(list, example{query: sql})
		} else if sql, ok := strings.CutPrefix(line, "other: "); ok {
			list[len(list)-1].other = sql
		} else if values, ok := strings.CutPrefix(line, "given: "); ok {
			list[len(list)-1].given = values
		}
	}
	return list
}

// paragraph runs the rewrites of one mistake and writes down what came of them.
func (s shop) paragraph(name string, e example) string {
	text := "query: " + e.query + "\n"
	if e.other != "" {
		text += "other: " + e.other + "\n"
	}
	if e.given != "" {
		text += "given: " + e.given + "\n"
	}
	for _, r := range mistake.Rewrites(s.parse(e.query), s.parse(e.other)) {
		if r.Mistake != name {
			continue
		}
		agrees := s.run(r.SQL, e.parameters(s)) == s.run(e.query, e.parameters(s))
		text += fmt.Sprintf("  %s: %s\n", map[bool]string{true: "agrees", false: "differs"}[agrees], r.SQL)
		if question, yes := r.Choice(); question != "" {
			text += fmt.Sprintf("    if %s: %s\n", map[bool]string{true: "yes", false: "no"}[yes], question)
		} else if e.other != "" {
			s.Errorf("%s can be named by a diagnosis, but has no plain question", r.SQL)
		}
		if r.Reading == nil {
			continue
		}
		text += "    audited\n"
		if e.other == "" && r.Reading.Question == "" {
			s.Errorf("an audit raises %s, but has no question for it", r.SQL)
		}
		if a := r.Reading.Assumption; a != nil {
			rules, err := assume.Resolve(s.schema, []assume.Assumption{*a})
			if err != nil {
				s.Errorf("%s: %v", e.query, err)
				continue
			}
			// An assumption settles the question, so it cannot hold where the readings part.
			if holds, err := rules[0].Holds(s.conn, ""); err != nil || holds && !agrees {
				s.Errorf("%s differs although %s holds (%v)", r.SQL, rules[0], err)
			}
			text += "    unless: " + rules[0].String() + "\n"
		}
	}
	return text
}

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Error(err)
		}
	} else if got != read(t, path) {
		t.Errorf("%s is out of date; run go test -update and review the change. Got:\n%s", path, got)
	}
}

func TestEntries(t *testing.T) {
	// Every other hazard shows in a statement's text, so that its lesson is found without a database.
	needsData := []string{"time_format", "text_as_number", "missing_join_key", "letter_case"}
	for _, info := range mistake.All() {
		t.Run(info.Name, func(t *testing.T) {
			var paragraphs []string
			suspected := false
			withShop(t, func(s shop) {
				for _, e := range examples(t, info.Name) {
					paragraphs = append(paragraphs, s.paragraph(info.Name, e))
					suspected = suspected || slices.Contains(mistake.Hazards(e.query), info.Name)
				}
			})
			text := strings.Join(paragraphs, "\n")
			golden(t, filepath.Join("testdata", info.Name+".txt"), text)
			if !strings.Contains(text, "\n  differs: ") {
				t.Error("no rewrite changes a result")
			}
			if asks := strings.Contains(text, "\n    audited"); asks != info.Hazard || suspected != (info.Hazard && !slices.Contains(needsData, info.Name)) {
				t.Errorf("Hazard is %v, but asks is %v and suspected is %v", info.Hazard, asks, suspected)
			}
		})
	}
}

func TestManualListsTheCatalogue(t *testing.T) {
	const path, header = "../../docs/mistakes.md", "| Mistake | Audit | What goes wrong |\n|---|---|---|\n"
	if _, err := os.Stat(path); err != nil {
		t.Skip("the module is used outside its repository")
	}
	before, rest, _ := strings.Cut(read(t, path), header)
	_, after, _ := strings.Cut("\n"+rest, "\n\n")
	table := header
	for _, info := range mistake.All() {
		summary := strings.NewReplacer("*", `\*`, "<", `\<`, "_", `\_`).Replace(info.Summary)
		table += fmt.Sprintf("| `%s` | %s | %s |\n", info.Name, map[bool]string{true: "yes", false: "no"}[info.Hazard], summary)
	}
	golden(t, path, before+table+"\n"+after)
}

var readsAsSQL = regexp.MustCompile(`%!|\b[A-Z]{3,}\b|\w\(|[<>=]`)

// TestEveryEntryOnEveryExample shows that an entry also copes with the queries written for the others.
func TestEveryEntryOnEveryExample(t *testing.T) {
	withShop(t, func(s shop) {
		for _, info := range mistake.All() {
			for _, e := range examples(t, info.Name) {
				rewrites := mistake.Rewrites(s.parse(e.query), s.parse(e.other))
				for _, r := range rewrites {
					s.run(r.SQL, e.parameters(t))
					if question, _ := r.Choice(); readsAsSQL.MatchString(question) {
						t.Errorf("%s asks %q, want a question without SQL", r.Mistake, question)
					}
					if _, known := mistake.Lookup(r.Introduces); !known {
						t.Errorf("%s introduces the unknown mistake %q", r.Mistake, r.Introduces)
					}
				}
				first, _ := json.Marshal(rewrites)
				if again, _ := json.Marshal(mistake.Rewrites(s.parse(e.query), s.parse(e.other))); string(again) != string(first) {
					t.Errorf("the rewrites of %s do not repeat", e.query)
				}
			}
		}
	})
}

func TestHazards(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT room, count(v.doctor) FROM visits v GROUP BY room":               "count_nullable",
		"SELECT name FROM a WHERE id NOT IN (SELECT a_id FROM b)":                "not_in_null",
		"SELECT sum(a.x) FROM a JOIN b ON b.a_id = a.id":                         "join_fanout extra_join empty_aggregate",
		"SELECT a.name, count(*) FROM a JOIN b ON b.a_id = a.id GROUP BY a.name": "group_by_name extra_join inner_vs_left_join",
		"SELECT name FROM a ORDER BY age LIMIT 1":                                "limit_ties null_in_ranking",
		"SELECT count(*), count(id) FROM a WHERE kind = 'x'":                     "",
		"SELECT FROM": "",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i FROM n) SELECT i FROM n ": "",
	} {
		if got := strings.Join(mistake.Hazards(sql), " "); got != want {
			t.Errorf("Hazards(%s) = %q, want %q", sql, got, want)
		}
	}
}

func TestHugeQueryHasBoundedRewrites(t *testing.T) {
	withShop(t, func(s shop) {
		sql := "SELECT id FROM orders WHERE " + strings.Repeat("tip > 1 AND status <> 'a' AND ", 200) + "amount IN (" + strings.Repeat("1, ", 5000) + "2)"
		if n := len(mistake.Rewrites(s.parse(sql), nil)); n == 0 || n > 32*len(mistake.All()) {
			t.Errorf("got %d rewrites", n)
		}
	})
}

func TestLongChainOfCTEsEnds(t *testing.T) {
	withShop(t, func(s shop) {
		sql := "WITH c0 AS (SELECT order_id AS k, quantity AS x FROM items)"
		for i := range 60 {
			sql += fmt.Sprintf(", c%d AS (SELECT a.k, a.x + b.x AS x FROM c%[2]d a JOIN c%[2]d b ON b.k = a.k JOIN orders o ON o.id = a.k)", i+1, i)
		}
		rewrites := mistake.Rewrites(s.parse(sql+" SELECT COUNT(x) / 2 FROM c60"), nil)
		if !slices.ContainsFunc(rewrites, func(r mistake.Rewrite) bool { return r.Mistake == "integer_division" }) {
			t.Error("the division was not rewritten")
		}
	})
}

// FuzzRewrites checks that no pair of queries makes an entry panic or return the query unchanged.
func FuzzRewrites(f *testing.F) {
	var tables *schema.Schema
	withShop(f, func(s shop) { tables = s.schema })
	for _, info := range mistake.All() {
		for _, e := range examples(f, info.Name) {
			f.Add(e.query, e.other)
		}
	}
	f.Fuzz(func(t *testing.T, sql, otherSQL string) {
		mistake.Hazards(sql)
		q, err := syntax.Parse(sql, tables)
		if err != nil {
			return
		}
		other, _ := syntax.Parse(otherSQL, tables)
		mistake.OutlineOf(q)
		if other != nil {
			mistake.Contrasts(q, other)
		}
		for _, r := range mistake.Rewrites(q, other) {
			if r.Choice(); r.SQL == sql {
				t.Errorf("%s changes nothing", r.Mistake)
			}
		}
	})
}
