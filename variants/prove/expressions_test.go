package prove

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// This test looks at the translation alone, and needs no judge: its queries leave nothing open. It writes one
// expression in many ways, and those that get one normal form must give the very same values on awkward rows.

const edgeTable = `CREATE TABLE e (id INTEGER PRIMARY KEY, i INT, r REAL, d NUMERIC, x, s TEXT, n TEXT COLLATE NOCASE, p TEXT COLLATE RTRIM);
CREATE INDEX by_real ON e (r);
CREATE INDEX by_text ON e (s, i);
CREATE INDEX by_name ON e (n);
CREATE VIEW all_e AS SELECT * FROM e;
`

var (
	edgeIntegers = []string{"NULL", "0", "1", "2", "-1", "9007199254740993", "9007199254740992"}
	edgeReals    = []string{"NULL", "0.0", "1.0", "0.5", "2.0", "9007199254740992.0"}
	edgeTexts    = []string{"NULL", "''", "'1'", "'1 '", "'1.0'", "'a'", "'A'", "'a '", "'2a'", "'9007199254740993'"}
	edgeValues   = append(append(append([]string{"x'31'", "x''"}, edgeIntegers...), edgeReals...), edgeTexts...)

	edgeLeaves = strings.Fields("id i r d x s n p i r d x s n p TRUE FALSE NULL 0 1 2 1.0 0.5 '1' 'a' 'A' 9007199254740993")
	// A wrapper nearly keeps the value of @.
	wrappers = strings.Split("(@)|(@)|+@|- -@|@ COLLATE NOCASE|@ COLLATE BINARY|CAST(@ AS TEXT)|CAST(@ AS INT)|CAST(@ AS REAL)|CAST(@ AS NUMERIC)|"+
		"CAST(@ AS BLOB)|(SELECT @)|(SELECT v FROM (SELECT @ AS v))|(SELECT v FROM (SELECT @ AS v LIMIT 1))|(SELECT @ UNION ALL SELECT NULL WHERE 0)|"+
		"(VALUES (@))|(SELECT v FROM (SELECT @ AS v UNION SELECT @))|max(@) OVER (PARTITION BY id)|coalesce(@, NULL)|iif(1, @, 0)|CASE WHEN TRUE THEN @ END|@ + 0|@ * 1|@ * 1.0|NOT NOT @|@ AND 1|@ OR 0|nullif(@, NULL)", "|")
	// Each group holds operators on @ and # that mean nearly the same.
	operators = []string{
		"@ = #|# = @|NOT @ <> #|@ IN (#)|@ IN (#, #)|@ IN (#, #, #)|@ IN (SELECT #)|# IN (SELECT @)|@ IN (VALUES (#))|@ BETWEEN # AND #|(@, 1) = (#, 1)|" +
			"(@, 1) IN (SELECT #, 1)|@ IN (SELECT # UNION SELECT #)|@ <= # AND @ >= #",
		"@ IS #|# IS @|NOT @ IS NOT #|@ IS NOT DISTINCT FROM #|EXISTS (SELECT @ INTERSECT SELECT #)|coalesce(@ = #, @ ISNULL AND # ISNULL)",
		"CASE @ WHEN # THEN 1 ELSE 0 END|iif(@ = #, 1, 0)|iif(# = @, 1, 0)|(@ = #) IS TRUE|EXISTS (SELECT 1 WHERE @ = #)|iif(@ IN (SELECT #), 1, 0)",
		"@ < #|# > @|NOT @ >= #|(@, 0) < (#, 0)|@ NOT BETWEEN # AND x'ff'",
		"nullif(@, #)|iif(@ = #, NULL, @)|iif(# = @, NULL, @)|iif(+@ = +#, NULL, @)|CASE @ WHEN # THEN NULL ELSE @ END",
		"coalesce(@, #)|iif(@ NOT NULL, @, #)|iif(@ ISNULL, #, @)|CASE WHEN @ IS NULL THEN # ELSE @ END",
		"@ + #|# + @|@ - -#", "@ * #|# * @", "@ / #|@ / nullif(#, 0)|iif(# = 0, NULL, @ / #)", "@ % #|@ & #|# & @|@ << #", "@ ¦¦ #|concat(@, #)",
		"@ AND #|# AND @|NOT (NOT @ OR NOT #)", "@ OR #|# OR @", "@ LIKE #|like(#, @)|NOT @ NOT LIKE #|@ GLOB #", "min(@, #)|min(#, @)|max(@, #)",
	}
	// Each group holds places for an expression @, in which SQLite may treat it differently.
	edgePlaces = []string{
		"SELECT @ FROM e ORDER BY id|SELECT v FROM (SELECT id, @ AS v FROM e) ORDER BY id|SELECT @ FROM e GROUP BY id ORDER BY id|" +
			"SELECT v FROM (SELECT DISTINCT id, @ AS v FROM e) ORDER BY id|SELECT max(@) FROM e GROUP BY id ORDER BY id|" +
			"WITH m AS MATERIALIZED (SELECT * FROM e) SELECT @ FROM m ORDER BY id|SELECT v FROM (SELECT id, @ AS v, count(*) OVER () FROM e) ORDER BY id",
		"SELECT id FROM e WHERE @ ORDER BY id|SELECT id FROM (SELECT id, @ AS v FROM e) WHERE v ORDER BY id|SELECT id FROM e GROUP BY id HAVING @ ORDER BY id|" +
			"SELECT id FROM (SELECT DISTINCT * FROM e) WHERE @ ORDER BY id|SELECT id FROM (SELECT id, @ AS v FROM e WHERE v) ORDER BY id",
		"SELECT count(*) OVER (), @ FROM e ORDER BY id|SELECT count(*) OVER (), @ FROM e GROUP BY id ORDER BY id",
		"SELECT id FROM e ORDER BY @, id|SELECT id FROM (SELECT id, @ AS v FROM e) ORDER BY v, id",
		"SELECT count(DISTINCT @) FROM e|SELECT count(*) FROM (SELECT DISTINCT @ AS v FROM e) WHERE v NOT NULL|SELECT count(v) FROM (SELECT @ AS v FROM e GROUP BY 1)",
		"SELECT e.id, f FROM e JOIN (SELECT id AS f, n FROM e WHERE id < 9) USING (n) WHERE @ ORDER BY 1, 2|" +
			"SELECT e.id, f FROM e LEFT JOIN (SELECT id AS f, n AS m FROM e WHERE id < 9) ON n = m WHERE f NOT NULL AND (@) ORDER BY 1, 2|" +
			"SELECT e.id, f FROM (SELECT id AS f, n AS m FROM e WHERE id < 9), e WHERE n = m AND (@) ORDER BY 1, 2",
		"SELECT id FROM e WHERE @ ORDER BY id|SELECT id FROM e NOT INDEXED WHERE @ ORDER BY id|SELECT id FROM all_e WHERE @ ORDER BY id|" +
			"SELECT id FROM (SELECT * FROM e WHERE id < 50 UNION ALL SELECT * FROM e WHERE id >= 50) WHERE @ ORDER BY id|" +
			"SELECT id FROM e o WHERE EXISTS (SELECT 1 FROM e WHERE id = o.id AND (@)) ORDER BY id|SELECT id FROM e WHERE id IN (SELECT id FROM e WHERE @) ORDER BY id",
		"SELECT rank() OVER (ORDER BY @) FROM e ORDER BY id|SELECT rank() OVER (ORDER BY v) FROM (SELECT id, @ AS v FROM e) ORDER BY id",
		"SELECT count(*) OVER (PARTITION BY @) FROM e ORDER BY id|SELECT count(*) OVER (PARTITION BY v) FROM (SELECT id, @ AS v FROM e) ORDER BY id",
	}
)

func oneOf(r *rand.Rand, list []string) string { return list[r.IntN(len(list))] }

// spellings invents an expression, and returns a function that writes it in another way at each call.
func spellings(r *rand.Rand, depth int) func() string {
	leaf := oneOf(r, edgeLeaves)
	write := func() string { return leaf }
	if depth > 0 {
		group := strings.Split(oneOf(r, operators), "|")
		left, right := spellings(r, r.IntN(depth)), spellings(r, r.IntN(depth))
		write = func() string {
			return strings.NewReplacer("@", left(), "#", right(), "¦", "|").Replace(oneOf(r, group))
		}
	}
	usual := oneOf(r, wrappers)
	if r.IntN(2) == 0 {
		usual = "(@)"
	}
	return func() string {
		wrapper := usual
		if r.IntN(4) == 0 {
			wrapper = oneOf(r, append(wrappers[:len(wrappers):len(wrappers)], "@", "@", "@", "@"))
		}
		return strings.ReplaceAll(wrapper, "@", write())
	}
}

func (d *database) fillWithEdges(r *rand.Rand) {
	const rows = 120
	for range rows {
		d.exec(fmt.Sprintf("INSERT INTO e VALUES (NULL, %s, %s, %s, %s, %s, %s, %s)", oneOf(r, edgeIntegers), oneOf(r, edgeReals),
			oneOf(r, edgeValues), oneOf(r, edgeValues), oneOf(r, edgeTexts), oneOf(r, edgeTexts), oneOf(r, edgeTexts)))
	}
}

// answer returns a query's rows with the class of each value. It is false if SQLite refuses the query.
func (d *database) answer(sql string) (rows []string, ok bool) {
	stmt, err := d.conn.Compile(sql, sandbox.Allow{})
	if err != nil {
		return nil, false
	}
	stmt.Close()
	result, err := d.conn.Query(sql)
	if err != nil {
		return nil, false
	}
	for _, row := range result.Rows {
		var cells []string
		for _, v := range row.Values() {
			cells = append(cells, strings.Replace(v.SQL(), "-0.0", "0.0", 1))
		}
		rows = append(rows, strings.Join(cells, ", "))
	}
	return rows, true
}

func TestExpressionsWithOneFormHaveOneValue(t *testing.T) {
	const ways = 60
	matched := 0
	withDatabase(t, edgeTable, func(d *database) {
		d.fillWithEdges(rand.New(rand.NewPCG(1, 2)))
		prover := New(t.Context(), d.setting(snapshot.Ordered))
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			r := rand.New(rand.NewPCG(seed, 2))
			write, places := spellings(r, 1+r.IntN(2)), strings.Split(oneOf(r, edgePlaces), "|")
			byForm := map[string][]string{}
			for range ways {
				sql := strings.ReplaceAll(oneOf(r, places), "@", write())
				if text := prover.Statement(sql).forms[basic]().text; text != "" {
					byForm[text] = append(byForm[text], sql)
				}
			}
			for _, queries := range byForm {
				matched += d.mustAgree(seed, queries)
			}
		}
	})
	if matched < int(*seeds) {
		t.Errorf("%d pairs had one form; want at least %d, or the test shows little", matched, *seeds)
	}
}

// mustAgree runs queries that have one form, and returns how many it compared with the first.
func (d *database) mustAgree(seed uint64, queries []string) (compared int) {
	var first string
	var want []string
	for i := 0; len(queries) > 1 && i < len(queries); i++ {
		got, ok := d.answer(queries[i])
		switch {
		case !ok:
		case first == "":
			first, want = queries[i], got
		case strings.Join(got, "\n") != strings.Join(want, "\n"):
			d.Errorf("-seed %d: these have one form, and differ on SQLite; want two forms\n%s\n%s", seed, first, queries[i])
			return compared
		default:
			compared++
		}
	}
	return compared
}
