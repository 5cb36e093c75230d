package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func shop(t testing.TB) *schema.Schema {
	t.Helper()
	s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
		for _, sql := range []string{
			"CREATE TABLE a (id INTEGER PRIMARY KEY, x CHECK (x > 0), y AS (x + 1), CHECK (x < 9))",
			"CREATE TABLE b (id, z)",
			"CREATE VIEW v (k) AS SELECT x FROM a",
		} {
			if err := c.Exec(sql); err != nil {
				return nil, err
			}
		}
		return sandbox.ReadSchema(c)
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t *testing.T, sql string) *syntax.Query {
	t.Helper()
	q, err := syntax.Parse(sql, shop(t))
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestSpans(t *testing.T) {
	q := parse(t, `SELECT sum(x) OVER w, rank() OVER (ORDER BY z DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) r
		FROM a AS p LEFT JOIN (SELECT * FROM b) q ON (p.id = q.id), json_each('[]') WHERE (z IS NOT NULL)
		WINDOW w AS (PARTITION BY y) UNION ALL SELECT 1, 2 ORDER BY 1 DESC LIMIT 3, 4; -- end`)
	c := q.Root.Blocks[0]
	for want, span := range map[string]syntax.Span{
		"a AS p":              c.From[0].Span,
		"(SELECT * FROM b) q": c.From[1].Span,
		"LEFT JOIN":           c.From[1].JoinSpan,
		"LEFT JOIN (SELECT * FROM b) q ON (p.id = q.id)": c.From[1].Whole,
		"json_each('[]')": c.From[2].Span,
		"(z IS NOT NULL)": c.Where.Outer,
		"PARTITION BY y":  c.Results[0].Expr.Window.Inside,
		"ROWS BETWEEN 1 PRECEDING AND CURRENT ROW": c.Results[1].Expr.Window.FrameSpan,
		"UNION ALL":   q.Root.Ops[0].Span,
		"SELECT 1, 2": q.Root.Blocks[1].Span,
		"1 DESC":      q.Root.OrderBy[0].Span,
		"LIMIT 3, 4":  q.Root.Limit.Span,
		"4":           q.Root.Limit.Count.Span,
	} {
		if got := q.Text(span); got != want {
			t.Errorf("span is %q, want %q", got, want)
		}
	}
	for span, want := range map[syntax.Span]string{c.Span: "BY y)", q.Root.Span: "3, 4"} {
		if got := q.Text(span); !strings.HasSuffix(got, want) {
			t.Errorf("span is %q, want it to end in %q", got, want)
		}
	}
	wantEqual(t, "the operator", q.Root.Ops[0].Op, "UNION ALL")
}

func TestNamesResolve(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT X, "z", "other" FROM a, b`:                         "a.x b.z 'other'",
		`SELECT * FROM a JOIN b USING (id)`:                        "a.id a.x a.y b.z",
		`WITH c (n) AS (SELECT z FROM b) SELECT n, -1 FROM c`:      "b.z -1",
		`SELECT k FROM v`:                                          "a.x",
		`SELECT rowid, true FROM a`:                                "a.id 1",
		`SELECT m FROM (SELECT x AS m FROM a UNION SELECT 1) AS s`: "a.x",
	} {
		var got []string
		for _, r := range parse(t, sql).Inlined().Root.Blocks[0].Outputs {
			if e := r.Expr.Origin(); e.Column != nil {
				got = append(got, e.Column.String())
			} else {
				got = append(got, e.Value.SQL())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", sql, got, want)
		}
	}
}

func TestCorrelationAndRecursion(t *testing.T) {
	q := parse(t, `WITH n AS (SELECT 1 AS i UNION SELECT i + 1 FROM n) SELECT (SELECT z FROM b), (SELECT 1 FROM b WHERE z = x) FROM a`)
	var got []string
	for _, s := range q.Selects {
		got = append(got, fmt.Sprint(s.Recursive, s.Correlated))
	}
	if want := []string{"false false", "true false", "false false", "false true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConstraints(t *testing.T) {
	a := shop(t).Table("a")
	checks, generated := syntax.Constraints(a)
	wantEqual(t, "the CHECKs", strings.Join(checks, "; "), "x > 0; x < 9")
	wantEqual(t, "the expression of y", generated[a.Column("y")], "x + 1")
	if first, second := syntax.CreatedOf(a), syntax.CreatedOf(a); first != second {
		t.Error("the definition was parsed again; want one tree for the table")
	}
}

func TestModuleOptions(t *testing.T) {
	m := syntax.ParseModule(`CREATE VIRTUAL TABLE "a(b" USING FTS5 (body, tokenize = "porter separators ','", Content="my docs", columnsize=0)`)
	wantEqual(t, "full text", m.IsFullText(), true)
	wantEqual(t, "content", m.Options["content"], "my docs")
	wantEqual(t, "columnsize", m.Options["columnsize"], "0")
}

func TestNormal(t *testing.T) {
	wantEqual(t, "the normal form", syntax.Normal("SELECT  A,/* c */'B' , \"C\"\r\nFROM t; -- end"), `select a , 'B' , "C" from t`)
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
