package evaluate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Each line lists spellings that mean the same, NULLs included.
var (
	sources = [][]string{
		{"orders o JOIN customers c ON c.id = o.customer", "customers c INNER JOIN orders o ON o.customer = c.id",
			"(SELECT * FROM orders WHERE customer NOT NULL) o LEFT JOIN customers c ON o.customer = c.id"},
		{"orders o LEFT JOIN customers c ON c.id = o.customer", "customers c RIGHT JOIN orders o ON c.id = o.customer"},
	}
	conditions = [][]string{
		{"1"},
		{"amount > 5", "5 < amount", "NOT amount <= 5"},
		{"quantity BETWEEN 2 AND 4", "quantity IN (2, 3, 4)", "quantity > 1 AND quantity < 5"},
		{"city = 'Oslo' OR city IS NULL", "coalesce(city, 'Oslo') = 'Oslo'"},
		{"day LIKE '2024-03%'", "strftime('%Y-%m', day) = '2024-03'", "day >= '2024-03-01' AND day < '2024-04-01'"},
		{"o.id IN (SELECT max(id) FROM orders GROUP BY customer)", "NOT EXISTS (SELECT 1 FROM orders p WHERE p.customer IS o.customer AND p.id > o.id)"},
		{"quantity = (SELECT max(quantity) FROM orders)", "quantity = (SELECT quantity FROM orders ORDER BY 1 DESC LIMIT 1)"},
	}
	queries = [][]string{
		{"SELECT name, amount FROM %s", "SELECT * FROM (SELECT name, amount * 1 FROM %s)"},
		{"SELECT DISTINCT city, quantity FROM %s", "SELECT city, quantity FROM %s GROUP BY 2, 1"},
		{"SELECT avg(amount), count(*) FROM %s", "SELECT sum(amount) / count(amount), total(1) FROM %s"},
		{"SELECT sum(amount * 1.1) FROM %s GROUP BY city", "SELECT 1.1 * sum(amount) FROM %s GROUP BY city"},
		{"SELECT name FROM %s ORDER BY amount DESC LIMIT 2", "SELECT name FROM %s ORDER BY -amount NULLS LAST LIMIT 0, 2"},
		{"SELECT city, count(*) AS n FROM %s GROUP BY city ORDER BY n DESC LIMIT 1", "SELECT city, sum(1) FROM %s GROUP BY 1 ORDER BY -count(*) LIMIT 1"},
		{"SELECT city, name, sum(quantity) FROM %s GROUP BY city", "SELECT city, name, total(quantity) FROM %s GROUP BY 1"},
		{"SELECT name, max(quantity) FROM %s GROUP BY city", "SELECT name, max(+quantity) FROM %s GROUP BY +city"},
		{"SELECT city, group_concat(quantity) FROM %s GROUP BY city", "SELECT city, string_agg(quantity, ',') FROM %s GROUP BY city"},
		{"SELECT name, row_number() OVER (ORDER BY quantity) FROM %s", "SELECT name, count(*) OVER (ORDER BY quantity ROWS UNBOUNDED PRECEDING) FROM %s"},
		{"SELECT (SELECT name FROM %s ORDER BY day)", "SELECT max(name) FROM (SELECT name FROM %s ORDER BY day LIMIT 1)"},
	}
)

func TestMeaningPreservingRewritesNeverFail(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		line := func(lines [][]string) []string { return rapid.SampledFrom(lines).Draw(t, "line") }
		parts := [][]string{line(queries), line(sources), line(conditions), line(conditions)}
		spell := func() string {
			var words [4]string
			for i, spellings := range parts {
				words[i] = rapid.SampledFrom(spellings).Draw(t, "spelling")
			}
			return fmt.Sprintf(words[0], fmt.Sprintf("%s WHERE (%s) AND (%s)", words[1], words[2], words[3]))
		}
		request := evaluate.CheckRequest{DatabasePath: d.path, ReferenceSQL: spell(), CandidateSQL: spell(), Effort: new(0.3)}
		request.Comparison = rapid.SampledFrom([]snapshot.Comparison{snapshot.Multiset, snapshot.Ordered, snapshot.Set}).Draw(t, "comparison")
		request.Strict = new(false)
		request.Seed = new(rapid.Int64().Draw(t, "seed"))
		if reply, err := d.Check(ctx, request); err != nil || reply.Status != evaluate.Pass {
			t.Fatalf("%s\n%s\n%v %s", request.ReferenceSQL, request.CandidateSQL, err, must(json.Marshal(reply)))
		}
	})
}

// FuzzCheck sends any text through parsing, respelling, row generation and rewriting.
func FuzzCheck(f *testing.F) {
	d := newDesk(f, testdata("company.sql"), snapshot.Config{Limits: sandbox.Limits{Steps: 100_000}})
	for _, pair := range pairsIn("alike.sql") {
		f.Add(pair[0])
	}
	for _, pair := range pairsIn("different.sql")[2:14] {
		f.Add(pair[0])
	}
	f.Fuzz(func(t *testing.T, sql string) {
		// The outer query changes no row, so this is the same query in other words.
		same := "SELECT * FROM (" + sql + "\n)"
		reply, err := d.Check(t.Context(), evaluate.CheckRequest{DatabasePath: d.path, ReferenceSQL: sql, CandidateSQL: same, Effort: new(0.03)})
		if refusal := new(verb.Error); err != nil && !errors.As(err, &refusal) || reply.Status == evaluate.Fail {
			t.Errorf("%v %s", err, must(json.Marshal(reply)))
		}
		if text := string(must(json.Marshal(reply))); strings.Contains(text, "private-") && !strings.Contains(sql, "private") {
			t.Errorf("the reply quotes a row: %s", text)
		}
	})
}
