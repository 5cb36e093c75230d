package judge_test

import (
	"fmt"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
)

const (
	rising  = "(SELECT * FROM t ORDER BY id)"
	falling = "(SELECT * FROM t ORDER BY id DESC)"
	// These two have ties.
	byK     = "(SELECT * FROM t ORDER BY k)"
	byKDown = "(SELECT * FROM t ORDER BY k DESC)"
	odd     = "SELECT id FROM t WHERE k = 1"
	even    = "SELECT id FROM t WHERE k = 0"
	// SQLite looks up the rows of the first one's subquery in an automatic index, which has them rising.
	sortedInJoin = "SELECT u.id, group_concat(s.id) FROM t u LEFT JOIN " + falling + " s ON s.k = u.k WHERE u.id < 3 GROUP BY u.id"
	sortedInCall = "SELECT u.id, group_concat(s.id ORDER BY s.id DESC) FROM t u LEFT JOIN t s ON s.k = u.k WHERE u.id < 3 GROUP BY u.id"
)

type namedPair struct {
	name                 string
	comparison           snapshot.Comparison
	reference, candidate string
}

func reversed(name, format string) namedPair {
	return namedPair{name, "multiset", fmt.Sprintf(format, rising), fmt.Sprintf(format, falling)}
}

var reallyDifferent = []namedPair{
	reversed("concatenation", "SELECT group_concat(name) FROM %s"),
	reversed("concatenation by group", "SELECT g, json_group_array(id) FROM %s GROUP BY g ORDER BY g"),
	reversed("concatenation through a lookup", "SELECT group_concat(u.name) FROM %s s JOIN t u ON u.id = s.id"),
	reversed("concatenation of an optional table", "SELECT u.id, group_concat(s.name) FROM t u LEFT JOIN %s s ON s.id > u.id WHERE u.id < 3 GROUP BY u.id"),
	reversed("concatenation of an inner loop", "SELECT group_concat(s.name) FROM t u JOIN %s s ON s.id > u.id WHERE u.id < 3"),
	reversed("concatenation over a full join", "SELECT group_concat(s.name) FROM (SELECT 1 AS k) u FULL JOIN %s s ON s.k = u.k"),
	reversed("limit on an optional table", "SELECT s.name FROM t u LEFT JOIN (SELECT * FROM %s LIMIT 900) s ON s.id > u.id WHERE u.id = 1 LIMIT 1"),
	reversed("concatenation two levels up", "SELECT group_concat(n) FROM (SELECT upper(name) AS n FROM %s WHERE id > 1)"),
	reversed("limit", "SELECT id FROM %s LIMIT 2"),
	{
		"limit on sorted groups in a join", "multiset",
		"SELECT u.name FROM (SELECT g FROM t GROUP BY g ORDER BY g) s JOIN t u ON u.id = s.g + 1 LIMIT 1",
		"SELECT u.name FROM (SELECT g FROM t GROUP BY g ORDER BY g DESC) s JOIN t u ON u.id = s.g + 1 LIMIT 1",
	},
	reversed("limit on a materialized CTE in a join", "WITH s AS MATERIALIZED %s SELECT u.name FROM s LEFT JOIN t u ON u.id = s.id LIMIT 1"),
	reversed("scalar subquery", "SELECT (SELECT id FROM %s)"),
	reversed("row number", "SELECT id, row_number() OVER () FROM %s"),
	reversed("lag in a partition", "SELECT id, lag(id) OVER (PARTITION BY g) FROM %s"),
	reversed("bare column", "SELECT g, id FROM %s GROUP BY g"),
	{"result", "ordered", "SELECT id FROM " + rising, "SELECT id FROM " + falling},
	{"a sort that an automatic index undoes", "multiset", sortedInCall, sortedInJoin},
	{"limit above ties", "multiset", "SELECT id FROM " + byK + " LIMIT 1", "SELECT id FROM " + byKDown + " LIMIT 1"},
	{"concatenation above ties", "multiset", "SELECT group_concat(id) FROM " + byK, "SELECT group_concat(id) FROM " + byKDown},
	{"sort dropped", "multiset", "SELECT group_concat(id) FROM " + rising, "SELECT group_concat(id) FROM t"},
	{"sort in the call, with ties", "multiset", "SELECT group_concat(id ORDER BY k) FROM t", "SELECT group_concat(id ORDER BY k DESC) FROM t"},
	{"arms under a limit", "multiset", odd + " UNION ALL " + even + " LIMIT 1", even + " UNION ALL " + odd + " LIMIT 1"},
	{"arms of a result", "ordered", odd + " UNION ALL " + even, even + " UNION ALL " + odd},
	{"arms of a scalar subquery", "multiset", "SELECT (" + odd + " UNION ALL SELECT 0)", "SELECT (SELECT 0 UNION ALL " + odd + ")"},
	{"arms under a concatenation", "multiset", "SELECT group_concat(id) FROM (" + odd + " UNION ALL " + even + ")", "SELECT group_concat(id) FROM (" + even + " UNION ALL " + odd + ")"},
	{"values", "multiset", "SELECT group_concat(column1) FROM (VALUES (1), (2))", "SELECT group_concat(column1) FROM (VALUES (2), (1))"},
	{"json_each under a limit", "multiset", "SELECT value FROM json_each('[1, 2]') LIMIT 1", "SELECT value FROM json_each('[1, 2]') ORDER BY key DESC LIMIT 1"},
	{
		"json_each in a join", "multiset",
		"SELECT t.id, group_concat(value) FROM t, json_each(json_array(9, t.id)) GROUP BY t.id",
		"SELECT t.id, group_concat(value ORDER BY key DESC) FROM t, json_each(json_array(9, t.id)) GROUP BY t.id",
	},
	{
		"recursion", "multiset",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT group_concat(i) FROM n",
		"WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i - 1 FROM n WHERE i > 1) SELECT group_concat(i) FROM n",
	},
	{"letter case beside a merged column", "multiset", "SELECT word, name FROM t UNION SELECT 'z', 'z'", "SELECT word, upper(name) FROM t UNION SELECT 'z', 'z'"},
	{"a spelling that no arm has", "multiset", "SELECT word FROM t WHERE k UNION SELECT 'z'", "SELECT upper(word) FROM t WHERE k UNION SELECT 'z'"},
	{
		"a sorted union whose last arm groups", "ordered",
		"SELECT 'Z' AS label, 0 UNION SELECT name, sum(k) FROM t GROUP BY id ORDER BY label",
		"SELECT * FROM (SELECT 'Z' AS label, 0 UNION SELECT name, sum(k) FROM t GROUP BY id) ORDER BY label COLLATE NOCASE",
	},
	{"a union sorted by a name of its last arm", "ordered", "SELECT 0, 1 UNION SELECT g, name FROM t GROUP BY g ORDER BY name", "SELECT 0, 2 UNION SELECT g, name FROM t GROUP BY g ORDER BY name"},
	{"a bare column beside a concatenation", "multiset", "SELECT group_concat(id), max(id) FROM t", "SELECT group_concat(id), id FROM t"},
	{
		"lists that are no longer side by side", "multiset",
		"SELECT group_concat(id), group_concat(name) FROM t", "SELECT group_concat(id ORDER BY id), group_concat(name ORDER BY id DESC) FROM t",
	},
	{"members with the same letters", "multiset", "SELECT group_concat(id || 'x') FROM t", "SELECT group_concat('x' || id) FROM t"},
	{"ranks for row numbers", "multiset", "SELECT id, row_number() OVER (ORDER BY (id + 1) / 2) FROM t", "SELECT id, rank() OVER (ORDER BY (id + 1) / 2) FROM t"},
	{"the order of groups beside a bare column", "ordered", "SELECT g, name || '' FROM (SELECT g, name FROM t GROUP BY g) ORDER BY g", "SELECT g, name FROM t GROUP BY g ORDER BY g DESC"},
}

var onlyTied = []namedPair{
	{"limit above ties", "multiset", "SELECT id FROM " + byK + " LIMIT 1", "SELECT id FROM t ORDER BY k, id DESC LIMIT 1"},
	{"result above ties", "ordered", "SELECT name FROM " + byK, "SELECT name FROM t ORDER BY k, id DESC"},
	{"concatenation above ties", "multiset", "SELECT group_concat(id) FROM " + byK, "SELECT group_concat(id ORDER BY k, name DESC) FROM t"},
	{"bare column above ties", "multiset", "SELECT g, id FROM " + byK + " GROUP BY g", "SELECT g, max(id) FROM t WHERE k = 0 GROUP BY g"},
	{"within an arm", "multiset", odd + " UNION ALL " + even + " LIMIT 1", "SELECT id FROM t ORDER BY k DESC, id DESC LIMIT 1"},
	{"within a union before an arm", "multiset", odd + " UNION " + even + " UNION ALL SELECT 0 LIMIT 1", "SELECT max(id) FROM t"},
	{"arms that a sort ties", "multiset", "SELECT 0, 1 UNION ALL SELECT 0, 2 ORDER BY 1 LIMIT 1", "SELECT 0, 2"},
	{
		"arms that a window ties", "multiset",
		"SELECT b, row_number() OVER (ORDER BY a) FROM (SELECT 0 AS a, 1 AS b UNION ALL SELECT 0, 2)",
		"SELECT b, row_number() OVER (ORDER BY a) FROM (SELECT 0 AS a, 2 AS b UNION ALL SELECT 0, 1)",
	},
	{
		"the rows before an optional table", "multiset",
		"SELECT group_concat(s.id) FROM t u LEFT JOIN " + falling + " s ON s.k + 1 = u.id AND s.id < 5 WHERE u.id < 3", "SELECT '3,1,4,2'",
	},
	{
		"ties of a sort that only a scan keeps", "multiset",
		"SELECT u.id, group_concat(s.id) FROM t u LEFT JOIN " + byK + " s ON s.g = u.g WHERE u.id < 3 GROUP BY u.id",
		"SELECT u.id, group_concat(s.id ORDER BY s.k, s.name DESC) FROM t u LEFT JOIN t s ON s.g = u.g WHERE u.id < 3 GROUP BY u.id",
	},
	{"a sort that only a scan keeps", "multiset", sortedInJoin, sortedInCall},
	{"a sort that SQLite drops", "multiset", "SELECT s.id FROM " + falling + " s JOIN t u ON u.id = s.id LIMIT 1", "SELECT 2"},
	{
		"the rows around json_each", "multiset",
		"SELECT group_concat(value) FROM t, json_each(json_array(9, t.id)) WHERE t.id < 3", "SELECT '9,2,9,1'",
	},
	{"either spelling of a union", "multiset", "SELECT word FROM t WHERE k UNION SELECT word FROM t WHERE NOT k ORDER BY word", "SELECT 'a'"},
	{"either spelling of an intersection", "multiset", "SELECT word FROM t WHERE k INTERSECT SELECT word FROM t WHERE NOT k", "SELECT 'A'"},
	{"members in another order", "multiset", "SELECT json_group_array(json_array(id, name)) FROM t", "SELECT json_group_array(json_array(id, name) ORDER BY id % 5, -id) FROM t"},
	{
		"lists side by side and a bare column, in another order", "multiset",
		"SELECT group_concat(id), group_concat(name), word || id FROM t", "SELECT group_concat(id), group_concat(name), word || id FROM " + falling,
	},
	{"a sorted subquery for a sorted call", "multiset", "SELECT g, max(id) FROM t GROUP BY g", "SELECT g, id FROM " + falling + " GROUP BY g"},
}

// On a large state the answers may be too many to rule on, but then it is no match either.
func TestNoOpenChoiceExcusesARealDifference(t *testing.T) {
	for _, c := range reallyDifferent {
		t.Run(c.name, func(t *testing.T) {
			for _, rows := range []int{4, 600} {
				ruling, err := rule(t, fmt.Sprintf(table, rows), c.comparison, c.reference, c.candidate)
				if err != nil || ruling.Outcome != different && (rows < 100 || !ruling.CannotTell()) {
					t.Errorf("%d rows: got outcome %v (%v, %v), want a difference", rows, ruling.Outcome, ruling.Failure, err)
				}
			}
		})
	}
}

func TestTiesWithinAKeptOrderAreOpen(t *testing.T) {
	for _, c := range onlyTied {
		t.Run(c.name, func(t *testing.T) {
			for _, rows := range []int{6, 600} {
				ruling, err := rule(t, fmt.Sprintf(table, rows), c.comparison, c.reference, c.candidate)
				if err != nil || ruling.Outcome != match {
					t.Errorf("%d rows: got outcome %v (%v, %v), want a match", rows, ruling.Outcome, ruling.Failure, err)
				}
			}
		})
	}
}
