package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/judge"
)

// In t, g has three values and k two, so both tie; only the row with id 5 has rare = 1.
const table = `CREATE TABLE t (id INTEGER PRIMARY KEY, g INTEGER, k INTEGER, name TEXT, rare INTEGER, word TEXT COLLATE NOCASE);
CREATE VIEW first AS SELECT id FROM t ORDER BY k LIMIT 1;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
INSERT INTO t SELECT i, i %% 3, i %% 2, 'name ' || i, i = 5, iif(i %% 2, 'a', 'A') FROM n`

const (
	match     = judge.Match
	different = judge.Different
)

var openCases = []struct {
	comparison           snapshot.Comparison
	reference, candidate string
	want                 judge.Outcome
}{
	// The reference is open, and the candidate gives one of its answers.
	{"ordered", "SELECT id, k FROM t ORDER BY k", "SELECT id, k FROM t ORDER BY k, g, id DESC", match},
	{"ordered", "SELECT id FROM t", "SELECT id FROM t ORDER BY g", match},
	{"multiset", "SELECT id FROM t ORDER BY k LIMIT 1", "SELECT 4", match},
	{"multiset", "SELECT id FROM t LIMIT 2", "SELECT 3 UNION SELECT 5", match},
	{"multiset", "SELECT id FROM t ORDER BY k LIMIT 1 OFFSET 1", "SELECT 6", match},
	{"multiset", "SELECT id FROM t ORDER BY k LIMIT (SELECT 1)", "SELECT 4", match},
	{"multiset", "SELECT id FROM t ORDER BY word LIMIT 1", "SELECT 3", match},
	{"multiset", "SELECT id, k FROM t UNION SELECT 0, 0 ORDER BY 2 LIMIT 1", "SELECT 4, 0", match},
	{"multiset", "SELECT * FROM (SELECT id % 7 FROM t UNION SELECT 9 LIMIT 1)", "SELECT 3", match},
	{"multiset", "SELECT n FROM (SELECT id % 7 AS n, 0 AS z FROM t UNION SELECT 9, 1 ORDER BY z LIMIT 1)", "SELECT 3", match},
	{"set", "SELECT g FROM t ORDER BY k LIMIT 2", "SELECT 1 UNION SELECT 2", match},
	{"multiset", "SELECT g, rare FROM t GROUP BY g", "SELECT g, max(rare) FROM t GROUP BY g", match},
	{"multiset", "SELECT g, max(k), id FROM t GROUP BY g", "SELECT g, 1, max(id) FROM t WHERE k = 1 GROUP BY g", match},
	{"multiset", "SELECT min(-k * 1.5), rare FROM (SELECT * FROM t WHERE NOT rare UNION ALL SELECT * FROM t WHERE rare)", "SELECT -1.5, 1", match},
	{"multiset", "SELECT g, name, count(*) FROM t GROUP BY g", "SELECT g, 'name ' || (g + 3), count(*) FROM t GROUP BY g", match},
	{"multiset", "SELECT max(nullif(k, k)), rare FROM t", "SELECT NULL, 1", match},
	{"multiset", "SELECT group_concat(name) FROM t", "SELECT group_concat(name ORDER BY g) FROM t", match},
	{"multiset", "SELECT (SELECT rare FROM t)", "SELECT 1", match},
	{"multiset", "SELECT * FROM first", "SELECT max(id) FROM t WHERE k = 0", match},
	{"multiset", "SELECT id FROM (SELECT id, row_number() OVER w AS n FROM t WINDOW w AS (ORDER BY k)) WHERE n = 1", "SELECT max(id) FROM t WHERE k = 0", match},
	{"multiset", "SELECT id, row_number() OVER (ORDER BY k) FROM t", "SELECT id, row_number() OVER (ORDER BY k, g DESC, name) FROM t", match},
	{"multiset", "SELECT name FROM t WHERE id = (SELECT id FROM t u ORDER BY k LIMIT 1)", "SELECT name FROM t ORDER BY k, g DESC, id LIMIT 1", match},
	{"multiset", "SELECT DISTINCT word FROM t", "SELECT 'A'", match},
	{"multiset", "SELECT word FROM t WHERE k UNION SELECT word FROM t WHERE NOT k", "SELECT word FROM t WHERE NOT k UNION SELECT word FROM t WHERE k", match},

	// The reference is open, and the candidate gives none of its answers.
	{"multiset", "SELECT id FROM t ORDER BY k LIMIT 1", "SELECT 3", different},
	{"multiset", "SELECT id FROM t ORDER BY k LIMIT 1", "SELECT id FROM t ORDER BY k DESC LIMIT 1", different},
	{"multiset", "SELECT id FROM t LIMIT 2", "SELECT 3 UNION ALL SELECT 3", different},
	{"ordered", "SELECT id FROM t ORDER BY k", "SELECT id FROM t ORDER BY k DESC", different},
	{"multiset", "SELECT g, name, count(*) FROM t GROUP BY g", "SELECT g, name, count(*) + 1 FROM t GROUP BY g", different},
	{"multiset", "SELECT group_concat(name) FROM t", "SELECT group_concat(name) FROM t WHERE id > 1", different},
	{"multiset", "SELECT g, name FROM t GROUP BY g", "SELECT g, max(name) || '!' FROM t GROUP BY g", different},
	{"multiset", "SELECT (SELECT rare FROM t)", "SELECT 1 UNION ALL SELECT 1", different},

	// The reference has one answer, and the candidate can give another.
	{"multiset", "SELECT min(id) FROM t WHERE k = 0", "SELECT id FROM t ORDER BY k LIMIT 1", different},
	{"ordered", "SELECT id FROM t ORDER BY id", "SELECT id FROM t", different},
	{"multiset", "SELECT g, 0 FROM t GROUP BY g", "SELECT g, rare FROM t GROUP BY g", different},
	{"multiset", "SELECT group_concat(id ORDER BY id) FROM t", "SELECT group_concat(id) FROM t", different},

	// Sort keys that differ only in the last bit are tied; others are not.
	{"ordered", "SELECT id FROM t WHERE id < 3 ORDER BY iif(id = 1, 0.1 + 0.2, 0.3), id", "SELECT id FROM t WHERE id < 3 ORDER BY id", match},
	{"multiset", "SELECT id, iif(id = 2, 0.1 + 0.2, 0.3) AS v FROM t ORDER BY v DESC LIMIT 1", "SELECT 1, 0.3", match},
	{"ordered", "SELECT id FROM t WHERE id < 3 ORDER BY iif(id = 1, 0.1 + 0.2001, 0.3), id", "SELECT id FROM t WHERE id < 3 ORDER BY id", different},
	{"ordered", "SELECT id FROM t ORDER BY k * 0.1, id", "SELECT id FROM t ORDER BY k * 0.1, id DESC", different},

	// What only looks open.
	{"multiset", "SELECT 'name 1', 1", "SELECT min(name), id FROM t", match},
	{"multiset", "SELECT -5, 5", "SELECT min(iif(rare, -5, id * 0.5 - 3)), id FROM t", match},
	{"ordered", "SELECT id FROM t ORDER BY id DESC", "SELECT * FROM (SELECT id FROM t ORDER BY id DESC)", match},
	{"multiset", "SELECT group_concat(id ORDER BY id DESC) FROM t", "SELECT group_concat(id) FROM (SELECT id FROM t ORDER BY id DESC)", match},
	{"multiset", "SELECT name FROM t ORDER BY id DESC LIMIT 1", "SELECT name FROM (SELECT name, max(id) FROM t)", match},
	{"ordered", "VALUES (1), (2)", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n LIMIT 2", match},
}

func rule(t *testing.T, script string, comparison snapshot.Comparison, reference, candidate string) (judge.Ruling, error) {
	t.Helper()
	return sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(conn *sandbox.Conn) (judge.Ruling, error) {
		for sql := range strings.SplitSeq(script, ";\n") {
			if err := conn.Exec(sql); err != nil {
				return judge.Ruling{}, err
			}
		}
		s, err := sandbox.ReadSchema(conn)
		if err != nil {
			return judge.Ruling{}, err
		}
		return judge.New(conn, s, snapshot.Rules{Comparison: comparison, Tolerance: 1e-9, Writes: true}).Compare(reference, candidate)
	})
}

// Small states are sampled and large ones are not, so each case runs on both.
func TestOpenChoices(t *testing.T) {
	for _, rows := range []int{6, 3000} {
		for _, c := range openCases {
			ruling, err := rule(t, fmt.Sprintf(table, rows), c.comparison, c.reference, c.candidate)
			if err != nil || ruling.Outcome != c.want {
				t.Errorf("%d rows, %s\n  %s\n  %s\ngot %v (%v, %v), want %v", rows, c.comparison, c.reference, c.candidate, ruling.Outcome, ruling.Failure, err, c.want)
			}
		}
	}
}

// SQLite does not report a table as read if only USING names its columns. Here that table is
// large, so a few draws cannot show that the reference never gives its rare answer.
func TestALargeTableBehindUsingIsNotTakenForSmall(t *testing.T) {
	script := fmt.Sprintf(table, 3000) + ";\nCREATE TABLE s (rare INTEGER, w INTEGER);\nINSERT INTO s VALUES (0, 1), (1, 2), (0, 3)"
	ruling, err := rule(t, script, "multiset", "SELECT (SELECT w FROM s JOIN t USING (rare))", "SELECT 2")
	if err != nil || ruling.Outcome == different {
		t.Errorf("got %v, %v", ruling.Outcome, err)
	}
}

// Each table is small, but only one of the 530 joined rows gives the candidate's answer.
func TestARareAnswerOfASmallStateIsDrawn(t *testing.T) {
	script := fmt.Sprintf(table, 24) + ";\nCREATE TABLE s AS SELECT rare, iif(rare, 2, 1 + 2 * k) AS w FROM t"
	for _, reference := range []string{
		"SELECT (SELECT w FROM s JOIN t USING (rare))",
		"SELECT w FROM (SELECT w, count(*) FROM s JOIN t USING (rare))",
	} {
		if ruling, err := rule(t, script, "multiset", reference, "SELECT 2"); err != nil || ruling.Outcome != match {
			t.Errorf("%s: got %v, %v", reference, ruling.Outcome, err)
		}
	}
}
