package prove

import (
	"fmt"
	"hash/fnv"
	"strings"
)

// writer invents schemas and statements. Each choice depends only on the seed and on its path, so
// changing one choice gives a statement that differs in one place, often just in its spelling.
// Every table and subquery has the columns a, b and c.
type writer struct {
	*choices
	path string
}

type choices struct {
	seed    uint64
	changed map[string]int
	// made lists the paths of the choices that were made, and options how many each had.
	made    []string
	options map[string]int
}

func newWriter(seed uint64, changed map[string]int) writer {
	return writer{choices: &choices{seed: seed, changed: changed, options: map[string]int{}}}
}

func (w writer) at(step string) writer { return writer{w.choices, w.path + "/" + step} }

func (w writer) pick(step string, n int) int {
	path := w.at(step).path
	if w.options[path] == 0 {
		w.made, w.options[path] = append(w.made, path), n
	}
	h := fnv.New64a()
	fmt.Fprint(h, path, w.seed, path)
	return (int(h.Sum64()>>33) + w.changed[path]) % n
}

// one picks one of the options, which are separated by bars.
func (w writer) one(step, options string) string {
	list := strings.Split(options, "|")
	return strings.ReplaceAll(list[w.pick(step, len(list))], "¦", "|")
}

// form picks a template and fills each {name} in it, once, however often it occurs.
func (w writer) form(options string, parts map[string]func(writer) string) string {
	text := w.one("form", options)
	for strings.Contains(text, "{") {
		before, rest, _ := strings.Cut(text, "{")
		name, after, _ := strings.Cut(rest, "}")
		text = before + parts[strings.TrimRight(name, "0123456789")](w.at(name)) + after
	}
	return text
}

func (w writer) schema() (ddl string) {
	const types = "INT|INT|INT|INT|TEXT|TEXT|REAL|NUMERIC||TEXT COLLATE NOCASE|TEXT COLLATE RTRIM"
	for _, table := range []string{"t", "u", "v"} {
		w := w.at(table)
		key := " PRIMARY KEY| PRIMARY KEY| UNIQUE| NOT NULL UNIQUE|"
		ddl += fmt.Sprintf("CREATE TABLE %s (a %s%s, b %s%s%s, c %s%s%s);\n", table,
			w.one("a", "INTEGER|INTEGER|"+types), w.one("key", key),
			w.one("b", types), w.one("null", "| NOT NULL"), w.one("parent", "| REFERENCES t (a)| REFERENCES t (a)| REFERENCES t (a) ON DELETE CASCADE"),
			w.one("c", types), w.one("rule", "|| NOT NULL| UNIQUE| CHECK (c > 0)| CHECK (c IN (1, 2))"), w.one("pair", "||||, UNIQUE (b, c)|, UNIQUE (c COLLATE BINARY)|, UNIQUE (b COLLATE NOCASE)"))
	}
	return ddl + "CREATE VIEW w AS SELECT a, b, c FROM u WHERE c IS NOT NULL;\n"
}

func fixed(options string) func(writer) string {
	return func(w writer) string { return w.one("option", options) }
}

// names holds the aliases that an expression can read.
type names []string

func (n names) column(w writer) string {
	return n[w.pick("of", len(n))] + "." + w.one("column", "a|b|c")
}

func (n names) parts(depth int) map[string]func(writer) string {
	return map[string]func(writer) string{
		"col":   n.column,
		"const": fixed("1|1|2|0|1.0|1.5|'1'|'a'|'A'|NULL|:p"),
		"op":    fixed("=|=|<>|<|<=|>|>=|IS|IS NOT"),
		"val":   func(w writer) string { return n.value(w, depth-1) },
		"cond":  func(w writer) string { return n.condition(w, depth-1) },
		"agg":   fixed("count(|count(|count(DISTINCT |sum(|sum(DISTINCT |min(|max(|avg(|total(|group_concat("),
		"table": fixed("t|u|v"),
	}
}

func (n names) value(w writer, depth int) string {
	if depth <= 0 || w.pick("plain", 3) > 0 {
		return w.form("{col}|{col}|{col}|{col}|{const}", n.parts(0))
	}
	return w.form("+{val}|-({val})|({val} + {val2})|({val2} + {val})|({val} * 1.0)|({val} * 1)|({val} / {val2})|({val} / 2)|({val} + 0)|({val} ¦¦ '')|"+
		"CAST({val} AS REAL)|CAST({val} AS INT)|CAST({val} AS TEXT)|CAST({val} AS NUMERIC)|({val} COLLATE NOCASE)|lower({val})|typeof({val})|"+
		"coalesce({val}, {val2})|CASE WHEN {val} IS NULL THEN {val2} ELSE {val} END|nullif({val}, {val2})|CASE WHEN {val} = {val2} THEN NULL ELSE {val} END|"+
		"CASE {val} WHEN {val2} THEN NULL ELSE {val} END|iif({cond}, {val}, {val2})|CASE WHEN NOT ({cond}) THEN {val2} ELSE {val} END|"+
		"CASE WHEN {cond} THEN {val} END|CASE WHEN {cond} THEN 1 ELSE 0 END|CASE WHEN {cond} THEN 1 END|({cond})|(SELECT {val})|"+
		"(SELECT {agg}s.b) FROM {table} s WHERE s.c = {col})|(SELECT s.b FROM {table} s WHERE s.a = {col})", n.parts(depth))
}

func (n names) condition(w writer, depth int) string {
	if depth <= 0 || w.pick("plain", 2) > 0 {
		return w.form("{col} {op} {const}|{const} {op} {col}|{col} {op} {col2}|{col2} {op} {col}|{col} IS NULL|{col} NOT NULL|{col} IN ({const})|{col} IN (sqlc.slice(s))|1|{col}", n.parts(0))
	}
	parts, inner := n.parts(depth), fmt.Sprint("s", len(w.path))
	parts["from"] = func(w writer) string { return w.source(depth-1) + " " + inner }
	parts["own"] = names{inner}.column
	parts["filter"] = func(w writer) string { return append(names{inner, inner}, n...).condition(w, depth-1) }
	if w.pick("nested", 2) > 0 {
		return w.form("{val} IN (SELECT {own} FROM {from} WHERE {filter})|{val} NOT IN (SELECT {own} FROM {from} WHERE {filter})|"+
			"{val} IN (SELECT DISTINCT {own} FROM {from} WHERE {filter})|{val} = (SELECT {own} FROM {from} WHERE {filter})|"+
			"EXISTS (SELECT 1 FROM {from} WHERE {val} = {own} AND {filter})|EXISTS (SELECT 1 FROM {from} WHERE {own} = {val} AND {filter})|"+
			"NOT EXISTS (SELECT 1 FROM {from} WHERE {val} = {own} AND {filter})|(SELECT count(*) FROM {from} WHERE {val} = {own} AND {filter}) {op} 0|"+
			"{val} {op} (SELECT min({own}) FROM {from} WHERE {filter})|{val} {op} (SELECT max({own}) FROM {from} WHERE {filter})|"+
			"({val} IN (SELECT {own} FROM {from} WHERE {filter}) AND {val} NOT IN (SELECT {own} FROM {from} WHERE {filter2}))|"+
			"({val} IN (SELECT {own} FROM {from}) AND {val} NOT IN (SELECT {own} FROM {from} WHERE {filter2}))|"+
			"({val} IN (SELECT {own} FROM {from} WHERE {filter}) AND {val} IN (SELECT {own} FROM {from} WHERE {filter2}))|"+
			"({val} NOT IN (SELECT {own} FROM {from} WHERE {filter}) AND {val} NOT IN (SELECT {own} FROM {from} WHERE {filter2}))|"+
			"{val} NOT IN (SELECT {own} FROM {from} WHERE {filter} OR {filter2})|"+
			"EXISTS (SELECT 1 FROM {from} WHERE {val} {op} {own} AND {filter})|NOT EXISTS (SELECT 1 FROM {from} WHERE {val} < {own} AND {filter})", parts)
	}
	return w.form("({cond} AND {cond2})|({cond2} AND {cond})|({cond} OR {cond2})|NOT ({cond})|NOT (NOT ({cond}) OR NOT ({cond2}))|({cond}) IS NOT TRUE|({cond}) IS FALSE|"+
		"({cond})|({cond} AND ({cond2} OR NOT ({cond2})))|{val} {op} {val2}|{val2} {op} {val}|{val} BETWEEN {val2} AND {val3}|({val} >= {val2} AND {val} <= {val3})|"+
		"({val}, {val2}) > ({val3}, 1)|({val} > {val3} OR {val} = {val3} AND {val2} > 1)|"+
		"{val} IN ({val2}, {val3})|({val} = {val2} OR {val} = {val3})|{val} NOT IN ({val2}, {val3})|({val} <> {val2} AND {val} <> {val3})|{val} LIKE 'a%'|{val} LIKE 'A%'", parts)
}

func (w writer) source(depth int) string {
	table := w.one("table", "t|t|u|u|v|w")
	if depth <= 0 || w.pick("plain", 2) > 0 {
		return table
	}
	parts := names{"z"}.parts(depth)
	parts["query"] = func(w writer) string { return w.query(depth - 1) }
	parts["way"] = fixed("|DESC")
	return strings.ReplaceAll(w.form("@|(SELECT * FROM @)|(SELECT DISTINCT * FROM @)|(SELECT * FROM @ z WHERE {cond})|(SELECT a, b, {val} AS c FROM @ z)|"+
		"(SELECT DISTINCT b AS a, b, c FROM @)|(SELECT b AS a, b, {agg}c) AS c FROM @ GROUP BY b)|(SELECT * FROM @ ORDER BY a LIMIT 2)|"+
		"(SELECT * FROM @ ORDER BY a {way}, b, c)|(SELECT * FROM {table} UNION ALL SELECT * FROM @ UNION ALL SELECT * FROM {table2})|"+
		"(SELECT * FROM @ UNION ALL SELECT * FROM {table})|(SELECT * FROM @ UNION SELECT * FROM {table})|({query})|({query})", parts), "@", table)
}

func (w writer) query(depth int) string {
	one, both := names{"x"}, names{"x", "y"}
	parts := both.parts(depth + 1)
	parts["src"] = func(w writer) string { return w.source(depth) }
	parts["xval"] = func(w writer) string { return one.value(w, depth) }
	parts["xcond"] = func(w writer) string { return one.condition(w, depth+1) }
	parts["ycond"] = func(w writer) string { return names{"y"}.condition(w, depth) }
	parts["name"], parts["key"], parts["link"] = fixed("a|b|c"), fixed("a|a|b|c"), fixed("b|b|a|c")
	parts["all"], parts["join"] = fixed("|DISTINCT"), fixed("JOIN|JOIN|LEFT JOIN|LEFT JOIN|RIGHT JOIN|FULL JOIN")
	parts["set"], parts["way"] = fixed("UNION|UNION ALL|INTERSECT|EXCEPT"), fixed("|DESC|NULLS LAST")
	parts["end"] = func(w writer) string {
		return w.form("||||ORDER BY 1 {way}|ORDER BY 1 {way}, 2|ORDER BY 1 {way} LIMIT 1|ORDER BY 1 {way}, 2, 3 LIMIT 2|LIMIT 1", parts)
	}
	parts["out"] = func(w writer) string { return w.form("SELECT {all} x.{name} AS a, {xval} AS b, {xval2} AS c", parts) }
	parts["on"] = func(writer) string {
		return w.at("on").form("x.{key} = y.{link}|y.{link} = x.{key}|x.{key} IS y.{link}", parts)
	}
	key, link := "x."+w.at("on").at("key").one("option", "a|a|b|c"), "y."+w.at("on").at("link").one("option", "b|b|a|c")
	family := []string{
		// Filters by another table.
		"{out} FROM {src} x WHERE {xcond}|{out} FROM {src} x {join} {src2} y ON {on} WHERE {xcond}|{out} FROM {src} x {join} {src2} y ON {on} AND {ycond} WHERE {xcond}|" +
			"{out} FROM {src} x {join} {src2} y ON {on} WHERE {xcond} AND {ycond}|{out} FROM {src2} y {join} {src} x ON {on} AND {xcond} WHERE {ycond}|" +
			"{out} FROM {src} x WHERE {xcond} AND KEY IN (SELECT LINK FROM {src2} y WHERE {ycond})|{out} FROM {src} x WHERE {xcond} AND KEY NOT NULL|" +
			"{out} FROM {src} x WHERE {xcond} AND KEY NOT IN (SELECT LINK FROM {src2} y WHERE {ycond})|" +
			"{out} FROM {src} x WHERE {xcond} AND NOT EXISTS (SELECT 1 FROM {src2} y WHERE {on} AND {ycond})|" +
			"{out} FROM {src} x LEFT JOIN {src2} y ON {on} AND {ycond} WHERE {xcond} AND y.{name} IS NULL|" +
			"{out} FROM {src} x {join} (SELECT DISTINCT LINK FROM {src2} y WHERE {ycond}) y ON {on} WHERE {xcond}",
		// Joins of three.
		"SELECT {all} {val} AS a, {val2} AS b, z.{name} AS c FROM {src} x {join} {src2} y ON {on} {join2} {src3} z ON z.{key} = {col} WHERE {cond}|" +
			"SELECT {all} {val} AS a, {val2} AS b, z.{name} AS c FROM {src} x {join} ({src2} y {join2} {src3} z ON z.{key} = y.{link}) ON {on} WHERE {cond}|" +
			"SELECT {all} {val} AS a, {val2} AS b, (SELECT z.{name} FROM {src3} z WHERE z.{key} = {col}) AS c FROM {src} x {join} {src2} y ON {on} WHERE {cond}|" +
			"SELECT {all} {val} AS a, {val2} AS b, {col} AS c FROM {src} x {join} {src2} y USING ({key}) WHERE {cond}",
		// Aggregates by another table.
		"SELECT {all} KEY AS a, x.{name} AS b, {agg}y.{name2}) AS c FROM {src} x {join} {src2} y ON {on} WHERE {xcond} GROUP BY KEY|" +
			"SELECT {all} KEY AS a, x.{name} AS b, {agg}y.{name2}) AS c FROM {src} x {join} {src2} y ON {on} GROUP BY LINK HAVING {xcond}|" +
			"SELECT {all} KEY AS a, x.{name} AS b, {agg}y.{name2}) AS c FROM {src} x {join} {src2} y ON {on} WHERE {xcond} GROUP BY 1, 2|" +
			"SELECT {all} KEY AS a, x.{name} AS b, (SELECT {agg}y.{name2}) FROM {src2} y WHERE {on}) AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {all} KEY AS a, x.{name} AS b, y.m AS c FROM {src} x {join} (SELECT LINK, {agg}y.{name2}) AS m FROM {src2} y GROUP BY 1) y ON {on} WHERE {xcond}|" +
			"SELECT {all} KEY AS a, x.{name} AS b, coalesce(y.m, 0) AS c FROM {src} x {join} (SELECT LINK, {agg}y.{name2}) AS m FROM {src2} y GROUP BY 1) y ON {on} WHERE {xcond}",
		"SELECT x.{name} AS a, sum(y.n) AS b, {agg}y.m) AS c FROM {src} x {join} (SELECT LINK, count(*) AS n, {agg}y.{name2}) AS m FROM {src2} y GROUP BY 1) y ON {on} GROUP BY 1|" +
			"SELECT x.{name} AS a, count(*) AS b, {agg}y.{name2}) AS c FROM {src} x {join} {src2} y ON {on} GROUP BY 1",
		// Lookups.
		"SELECT {all} x.a, x.b, (SELECT y.{name} FROM {src2} y WHERE y.a = x.{link}) AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {all} x.a, x.b, y.{name} AS c FROM {src} x {join} {src2} y ON y.a = x.{link} WHERE {xcond}|" +
			"SELECT {all} x.* FROM {src} x WHERE (SELECT y.{name} FROM {src2} y WHERE y.a = x.{link}) {op} {xval}|" +
			"SELECT {all} x.* FROM {src} x {join} {src2} y ON y.a = x.{link} WHERE y.{name} {op} {xval}",
		// Aggregates and windows of one table.
		"SELECT {all} KEY AS a, {agg}{xval}) AS b, count(*) AS c FROM {src} x WHERE {xcond} GROUP BY KEY|SELECT {all} KEY AS a, {agg}{xval}) AS b, count(*) AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {all} KEY AS a, {agg}{xval}) AS b, count(*) AS c FROM {src} x GROUP BY KEY HAVING {xcond}|SELECT {all} KEY AS a, {xval} AS b, 1 AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {all} KEY AS a, {agg}{xval}) AS b, count(*) AS c FROM {src} x WHERE {xcond} GROUP BY KEY, x.{name} HAVING {agg2}x.{name2}) {op} 0|" +
			"SELECT {all} KEY AS a, {agg}{xval}) OVER (PARTITION BY KEY) AS b, count(*) OVER (PARTITION BY KEY) AS c FROM {src} x WHERE {xcond}|" +
			"SELECT k AS a, {agg}m) AS b, sum(n) AS c FROM (SELECT KEY AS k, {agg}{xval}) AS m, count(*) AS n FROM {src} x WHERE {xcond} GROUP BY KEY, x.{name}) GROUP BY k",
		"SELECT {agg}{xval}) AS a, {agg2}{xval2}) / count(*) AS b, 1 AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {agg}CASE WHEN {xcond} THEN {xval} END) AS a, {agg2}{xval2}) FILTER (WHERE {xcond}) / sum({xcond}) AS b, 1 AS c FROM {src} x|" +
			"SELECT (SELECT {agg}{xval}) FROM {src} x WHERE {xcond}) AS a, {agg2}{xval2}) / count(*) AS b, 1 AS c FROM {src} x WHERE {xcond}|" +
			"SELECT {agg}{xval}) AS a, {agg2}{xval2}) / count(*) AS b, 1 AS c FROM {src} x {join} {src2} y ON {on} WHERE {xcond}",
		// The first of each group.
		"SELECT a, b, c FROM (SELECT x.*, {rank}() OVER (PARTITION BY KEY ORDER BY x.{name} {way}) AS n FROM {src} x) WHERE n = 1|" +
			"SELECT a, b, c FROM {src} x WHERE x.{name} = (SELECT {extreme}(y.{name}) FROM {src} y WHERE y.{same} = KEY)|" +
			"SELECT a, b, c FROM {src} x WHERE (KEY, x.{name}) IN (SELECT KEY, {extreme}(x.{name}) FROM {src} x GROUP BY 1)|" +
			"SELECT a, b, c FROM {src} x WHERE NOT EXISTS (SELECT 1 FROM {src} y WHERE y.{same} = KEY AND y.{name} < x.{name})",
		// Filters beside a window.
		"SELECT * FROM (SELECT x.a, x.b, {agg}x.c) OVER (PARTITION BY KEY ORDER BY x.{name}) AS c FROM {src} x) x WHERE {xcond}|" +
			"SELECT x.a, x.b, {agg}x.c) OVER (PARTITION BY KEY ORDER BY x.{name}) AS c FROM {src} x WHERE {xcond}",
		// Alternatives.
		"{out} FROM {src} x WHERE {xcond} {set} {out} FROM {src} x WHERE {xcond2}|{out} FROM {src} x WHERE {xcond} OR {xcond2}|" +
			"{out} FROM {src} x WHERE {xcond} UNION ALL {out} FROM {src} x WHERE {xcond2} AND ({xcond}) IS NOT TRUE",
		"SELECT KEY AS a, count(*) AS b, count(x.{name}) AS c FROM (SELECT * FROM {src} x WHERE {xcond} UNION ALL SELECT * FROM {src} x WHERE {xcond2}) x GROUP BY 1|" +
			"SELECT KEY AS a, sum(TIMES) AS b, sum(iif(x.{name} NOT NULL, TIMES, 0)) AS c FROM {src} x WHERE {xcond} OR {xcond2} GROUP BY 1|" +
			"SELECT KEY AS a, sum(TIMES) AS b, sum(iif(x.{name} NOT NULL, TIMES, 0)) AS c FROM {src} x GROUP BY 1 HAVING sum(TIMES) {op} 0",
		// Compounds.
		"{out} FROM {src} x WHERE {xcond} {set} {out} FROM {src2} x WHERE {xcond}|{out} FROM {src2} x WHERE {xcond} {set} {out} FROM {src} x WHERE {xcond}|" +
			"{out} FROM (SELECT * FROM {src} {set} SELECT * FROM {src2}) x WHERE {xcond}|WITH k AS (SELECT * FROM {src} {set} SELECT * FROM {src2}) {out} FROM k x WHERE {xcond}",
	}
	parts["rank"], parts["extreme"] = fixed("rank|row_number|dense_rank"), fixed("min|max")
	parts["same"] = func(writer) string { return key[2:] }
	forms := strings.ReplaceAll(family[w.pick("family", len(family))], "TIMES", "iif({xcond}, 1, 0) + iif({xcond2}, 1, 0)")
	return strings.NewReplacer("KEY", key, "LINK", link).Replace(w.form(forms, parts)) + " " + parts["end"](w.at("end"))
}

func (w writer) write() string {
	parts := names{"x"}.parts(3)
	parts["name"], parts["or"] = fixed("a|b|c"), fixed("|||OR IGNORE|OR REPLACE")
	parts["query"] = func(w writer) string { return w.query(0) }
	upsert := names{"x", "excluded"}.parts(2)
	parts["new"], parts["test"] = upsert["val"], upsert["cond"]
	return w.form("DELETE FROM {table} AS x WHERE {cond}|DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} x WHERE {cond})|"+
		"UPDATE {or} {table} AS x SET {name} = {val} WHERE {cond}|UPDATE {or} {table} AS x SET {name} = y.c FROM {table2} y WHERE y.a = x.b AND {cond}|"+
		"UPDATE {or} {table} AS x SET {name} = (SELECT y.c FROM {table2} y WHERE y.a = x.b) WHERE x.b IN (SELECT a FROM {table2}) AND {cond}|"+
		"INSERT {or} INTO {table} {query}|INSERT {or} INTO {table} (b, c, a) {query}|"+
		"INSERT INTO {table} AS x VALUES (1, :p, :q) ON CONFLICT DO UPDATE SET {name} = {new} WHERE {test}|"+
		"DELETE FROM {table} WHERE a IN (SELECT a FROM {table} x WHERE {cond} ORDER BY {name}, a LIMIT 1)|"+
		"UPDATE {table2} AS x SET {name} = {val}; DELETE FROM {table} AS x WHERE {cond}", parts)
}

func (w writer) statement() string {
	if w.seed%8 == 0 {
		return w.write()
	}
	return w.query(int(w.seed % 3))
}
