package choice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const shelf = `CREATE TABLE t (id INTEGER PRIMARY KEY, k INT NOT NULL, v TEXT, word TEXT COLLATE NOCASE, pos INT UNIQUE);
CREATE TABLE one (id INTEGER PRIMARY KEY, v TEXT);
CREATE INDEX by_k ON t (k);
CREATE VIEW size AS SELECT count(*) AS n FROM t;
CREATE VIEW lowest AS WITH c AS (SELECT * FROM t) SELECT v FROM c ORDER BY k LIMIT 1;
INSERT INTO t VALUES (1, 1, 'a', 'x', 1), (2, 1, 'b', 'X', 2), (3, 1, 'c', 'x', 3), (4, 2, 'a', 'y', 5), (5, 2, 'b', 'y', 7);
INSERT INTO one VALUES (1, NULL)`

// with compiles a statement, in which :n is 1, and hands it to test.
func with[T any](tb testing.TB, setUp, sql string, test func(*choice.Query) (T, error)) (T, error) {
	tb.Helper()
	return withBound(tb, setUp, sql, value.Parameters{"n": {Value: value.Integer(1)}, "1": {Value: value.Integer(1)}}, test)
}

func withBound[T any](tb testing.TB, setUp, sql string, parameters value.Parameters, test func(*choice.Query) (T, error)) (T, error) {
	tb.Helper()
	return sandbox.Run(tb.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (zero T, err error) {
		for statement := range strings.SplitSeq(setUp, ";\n") {
			if err := c.Exec(statement); err != nil {
				return zero, err
			}
		}
		s, err := sandbox.ReadSchema(c)
		if err != nil {
			return zero, err
		}
		c.Bind(parameters)
		q, err := choice.Compile(c, sql, s, choice.Options{Writes: true})
		if err != nil {
			return zero, err
		}
		return test(q)
	})
}

// distinct writes out each different answer, with its rows sorted.
func distinct(answers []*value.Result) string {
	var texts []string
	for _, answer := range answers {
		var rows []string
		for _, row := range answer.Rows {
			rows = append(rows, strings.Trim(fmt.Sprint(row.Values()), "[]"))
		}
		if answer.Effect != nil && answer.Effect.Refusal != "" {
			rows = []string{"refused"}
		}
		slices.Sort(rows)
		texts = append(texts, strings.Join(rows, ","))
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), " | ")
}

func TestAnswersAreListed(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT v FROM t ORDER BY k LIMIT 1":                                     "a | b | c",
		"SELECT v FROM t ORDER BY k LIMIT ? OFFSET 3":                            "a | b",
		"SELECT * FROM (SELECT v FROM t ORDER BY k LIMIT :n + 1)":                "a,b | a,c | b,c",
		"SELECT (SELECT id FROM t ORDER BY word)":                                "1 | 2 | 3",
		"SELECT * FROM lowest":                                                   "a | b | c",
		"SELECT k, v FROM t WHERE v < 'c' GROUP BY k":                            "1 a,2 a | 1 a,2 b | 1 b,2 a | 1 b,2 b",
		"SELECT max(k), id FROM t":                                               "2 4 | 2 5",
		"SELECT group_concat(v, '') FROM t WHERE id IN (1, 2, 4)":                "aab | aba | baa",
		"SELECT id, row_number() OVER (ORDER BY k) FROM t WHERE id > 2":          "3 1,4 2,5 3 | 3 1,4 3,5 2",
		"UPDATE one SET v = t.v FROM t WHERE k = :n RETURNING v":                 "a | b | c",
		"UPDATE t SET pos = pos + 1 WHERE k = 1 RETURNING pos":                   "2,3,4 | refused",
		"UPDATE OR IGNORE t SET pos = 0 WHERE k = 2 RETURNING id":                "4 | 5",
		"UPDATE OR IGNORE t SET pos = (SELECT 0) WHERE k = 2 RETURNING id":       "4 | 5",
		"INSERT OR IGNORE INTO one SELECT k, v FROM t WHERE k = 2 RETURNING v":   "a | b",
		"DELETE FROM one; SELECT v FROM t ORDER BY k DESC LIMIT 1":               "a | b",
		"SELECT group_concat(a.v) FROM t a, t b":                                 "",
		"SELECT k, v FROM t UNION SELECT 0, word FROM t ORDER BY 1 DESC LIMIT 1": "",
	} {
		answers, err := with(t, shelf, sql, func(q *choice.Query) (answers []*value.Result, err error) {
			all, err := q.Answers(200, func(answer *value.Result) bool {
				answers = append(answers, answer)
				return true
			})
			if !all {
				return nil, err
			}
			return answers, nil
		})
		if got := distinct(answers); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", sql, got, err, want)
		}
	}
}

// A rewrite that changed the meaning would add an answer here, or fail to compile.
func TestRewritesKeepTheMeaning(t *testing.T) {
	const whole = "SELECT total(id) OVER (ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE "
	for sql, want := range map[string]string{
		whole + "GROUP) FROM t":       "6.0,6.0,9.0,9.0,9.0",
		whole + "TIES) FROM t":        "10.0,10.0,11.0,11.0,12.0",
		whole + "CURRENT ROW) FROM t": "10.0,11.0,12.0,13.0,14.0",
		"SELECT count(*) OVER w FROM t WINDOW w AS (ORDER BY k ROWS UNBOUNDED PRECEDING EXCLUDE GROUP)": "0,0,0,3,3",
		"WITH t AS (SELECT 1 AS k) SELECT n FROM t, size ORDER BY k LIMIT :n":                           "5",
		"WITH c AS (SELECT 0), t AS (SELECT 0) SELECT v FROM lowest":                                    "a | b | c",
		"SELECT DISTINCT word FROM t INDEXED BY by_k WHERE k = 1":                                       "X | x",
		"SELECT DISTINCT word FROM main.t AS u NOT INDEXED WHERE u.k = 1":                               "X | x",
		"SELECT DISTINCT main.t.word FROM t WHERE k = 2":                                                "y",
		"WITH t AS (SELECT * FROM main.t WHERE k = 1) SELECT DISTINCT word FROM t":                      "X | x",
		"DELETE FROM one; INSERT INTO one (v) SELECT DISTINCT word FROM t WHERE k = 1 RETURNING v":      "X | x",
	} {
		answers, err := with(t, shelf, sql, func(q *choice.Query) (answers []*value.Result, err error) {
			for _, way := range append([]choice.Way{choice.Natural, choice.Up, choice.Down}, slices.Repeat([]choice.Way{choice.Random}, 30)...) {
				answer, err := q.Run(choice.Resolution{Inner: way, Outer: way, Strict: true})
				if err != nil {
					return nil, err
				}
				answers = append(answers, answer)
			}
			return answers, nil
		})
		if got := distinct(answers); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", sql, got, err, want)
		}
	}
}

func TestKeysCloseAChoice(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT v FROM t ORDER BY k, id LIMIT 1":                         false,
		"SELECT v FROM t ORDER BY pos LIMIT 1":                           true, // NULLs tie.
		"SELECT v FROM t WHERE pos = :n LIMIT 1":                         false,
		"SELECT (SELECT v FROM one WHERE one.id = t.k) FROM t":           false,
		"SELECT (SELECT v FROM t WHERE t.k = one.id) FROM one":           true,
		"SELECT t.id, one.v FROM t JOIN one ON one.id = k GROUP BY t.id": false,
		"UPDATE t SET v = one.v FROM one WHERE one.id = k":               false,
		"UPDATE t SET pos = pos + 1 WHERE id = ?":                        false,
		"INSERT INTO one (v) SELECT v FROM t":                            false,
		"DELETE FROM t":                                                  false,
	} {
		if got, err := with(t, shelf, sql, func(q *choice.Query) (bool, error) { return q.Inner || q.Outer, nil }); err != nil || got != want {
			t.Errorf("%s: open is %v (%v), want %v", sql, got, err, want)
		}
	}
}

func TestCutTakesParameters(t *testing.T) {
	got, err := with(t, shelf, "SELECT v FROM t LIMIT :n + 2 OFFSET :n", func(q *choice.Query) ([2]int, error) {
		offset, count, err := q.Cut()
		return [2]int{offset, count}, err
	})
	if err != nil || got != [2]int{1, 3} {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRandomMayNotChooseRows(t *testing.T) {
	for _, sql := range []string{
		"DELETE FROM t WHERE random() > 0",
		"DELETE FROM t WHERE id = (SELECT id FROM t ORDER BY random() LIMIT 1)",
		"DELETE FROM t WHERE id <= (SELECT abs(random()) % 5)",
	} {
		_, err := with(t, shelf, sql, func(q *choice.Query) (*value.Result, error) { return q.Run(choice.Resolution{}) })
		if failure := sandbox.AsFailure(err); failure == nil || failure.Reason != sandbox.Nondeterministic {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func numbered(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

// Each statement is compiled, analysed and rewritten at two sizes, ten times apart.
func BenchmarkAnalysis(b *testing.B) {
	for _, n := range []int{190, 1900} {
		columns := numbered("c%d", ", ", n)
		setUp := "CREATE TABLE wide (" + columns + ");\n" + numbered("CREATE TABLE t%d (x)", ";\n", n/10)
		for name, sql := range map[string]string{
			"star":    "SELECT * FROM (SELECT * FROM wide) ORDER BY c0 LIMIT 1",
			"columns": "SELECT " + columns + " FROM (SELECT * FROM wide) GROUP BY " + numbered("c%d", ", ", n/2),
			"list":    "SELECT c0 FROM wide WHERE c1 IN (" + numbered("%d", ",", 15*n) + ") LIMIT 1",
			"update":  "UPDATE wide SET " + numbered("c%[1]d = c%[1]d + 1", ", ", n),
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				_, err := sandbox.Run(b.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (bool, error) {
					for statement := range strings.SplitSeq(setUp, ";\n") {
						if err := c.Exec(statement); err != nil {
							return false, err
						}
					}
					s, err := sandbox.ReadSchema(c)
					for err == nil && b.Loop() {
						var q *choice.Query
						if q, err = choice.Compile(c, sql, s, choice.Options{Writes: true}); err == nil {
							_, err = q.Run(choice.Resolution{Inner: choice.Up, Outer: choice.Up})
							q.Stmt.Close()
						}
					}
					return true, err
				})
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}
