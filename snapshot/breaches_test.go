package snapshot

import (
	"strings"
	"testing"
)

func TestMistypedFindsWhatContradictsAType(t *testing.T) {
	const other = "CREATE TABLE u (id INTEGER PRIMARY KEY, n INTEGER UNIQUE, r REAL, s TEXT UNIQUE)\n"
	trigger := func(step string) string {
		return "CREATE TABLE t (a INTEGER)\nCREATE TRIGGER x AFTER INSERT ON u BEGIN " + step + "; END"
	}
	for script, want := range map[string]string{
		"CREATE TABLE t (a INTEGER DEFAULT CURRENT_TIMESTAMP)":                "'2001-02-03 04:05:06'",
		"CREATE TABLE t (a INTEGER DEFAULT (julianday()))":                    "1.5",
		"CREATE TABLE t (a INTEGER DEFAULT (unixepoch('subsec')))":            "1.5",
		"CREATE TABLE t (a INTEGER DEFAULT (unixepoch() * 1000))":             "",
		"CREATE TABLE t (a INTEGER DEFAULT (strftime('%s', 'now')))":          "",
		"CREATE TABLE t (a INTEGER DEFAULT (strftime('%Y-%m', 'now')))":       "'1-1'",
		"CREATE TABLE t (a INTEGER DEFAULT '0')":                              "",
		"CREATE TABLE t (a INTEGER DEFAULT FALSE)":                            "",
		"CREATE TABLE t (a INTEGER DEFAULT unknown)":                          "'unknown'",
		"CREATE TABLE t (a REAL DEFAULT '')":                                  "''",
		"CREATE TABLE t (a REAL DEFAULT 0)":                                   "",
		"CREATE TABLE t (a TEXT DEFAULT (randomblob(16)))":                    "X'61'",
		"CREATE TABLE t (a TEXT DEFAULT (hex(randomblob(16))))":               "",
		"CREATE TABLE t (a INTEGER DEFAULT 0.5) STRICT":                       "",
		"CREATE TABLE t (a INT CHECK (a IN (0, 0.5, 1)))":                     "0.5",
		"CREATE TABLE t (a INT CHECK (a BETWEEN 0.5 AND 5.0))":                "0.5",
		"CREATE TABLE t (a INT, CHECK (a > 0 OR a = 'none'))":                 "'none'",
		"CREATE TABLE t (a INT CHECK (typeof(a) IN ('integer', 'real')))":     "1.5",
		"CREATE TABLE t (a INT CHECK (a GLOB '[0-9][0-9]-??'))":               "'11-11'",
		"CREATE TABLE t (a INT CHECK (a IS date(a)))":                         "'2001-02-03 04:05:06'",
		"CREATE TABLE t (a INT CHECK (a <> '' AND NOT a IN (0.5)))":           "",
		"CREATE TABLE t (a INT, b REAL, CHECK (a <= b))":                      "",
		"CREATE TABLE t (a INT REFERENCES u (s) ON UPDATE CASCADE)":           "'n/a'",
		"CREATE TABLE t (a INT)\nINSERT INTO t VALUES (1), (7.25), ('ready')": "1.5 'n/a'",

		trigger("UPDATE t SET a = datetime()"):                                  "'2001-02-03 04:05:06'",
		trigger("UPDATE t SET a = a + new.n / 2"):                               "",
		trigger("UPDATE t SET a = a + new.n / 2.0"):                             "1.5",
		trigger("UPDATE t SET a = round(a * 1.1)"):                              "",
		trigger("UPDATE t SET a = (SELECT avg(n) FROM u)"):                      "1.5",
		trigger("UPDATE t SET a = (SELECT sum(n) FROM u)"):                      "",
		trigger("UPDATE t SET a = CASE WHEN new.r > 0.5 THEN 1 ELSE 'low' END"): "'low'",
		trigger("INSERT INTO t VALUES (1), (new.r)"):                            "1.5",
		trigger("INSERT INTO t SELECT coalesce(n, s) FROM u"):                   "'n/a'",
		trigger("INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET a = 2.5"):   "2.5",

		"INSERT INTO u (n) VALUES (2.5)\n" + trigger("INSERT INTO t VALUES (new.n)"): "1.5",
	} {
		db := applicationDatabase(t, other+script)
		values, err := db.Mistyped(t.Context(), db.Schema.Table("t").Column("a"))
		var texts []string
		for _, v := range values {
			texts = append(texts, v.SQL())
		}
		if got := strings.Join(texts, " "); !strings.EqualFold(got, want) || err != nil {
			t.Errorf("%s:\nthe mistyped values are %q, with error %v; want %q", script, got, err, want)
		}
	}
}

func TestKeysAreBrokenOnlyWhereTodaysRowsBreakThem(t *testing.T) {
	db := applicationDatabase(t, `CREATE TABLE p (k TEXT PRIMARY KEY)
		CREATE TABLE c (k TEXT PRIMARY KEY, kept INT REFERENCES p, lost INT REFERENCES p)
		INSERT INTO p VALUES ('1'), (NULL)
		INSERT INTO c VALUES ('a', 1, 2), ('b', NULL, 1)`)
	for _, key := range db.Schema.Table("c").ForeignKeys {
		name := key.Columns[0].Name
		if got, err := db.HasOrphans(t.Context(), key); got != (name == "lost") || err != nil {
			t.Errorf("c.%s has orphans: %t, with error %v; want them only in c.lost", name, got, err)
		}
	}
	for table, want := range map[string]bool{"p": true, "c": false} {
		if got, err := db.HasNullKey(t.Context(), db.Schema.Table(table).Column("k")); got != want || err != nil {
			t.Errorf("%s.k has a NULL: %t, with error %v; want %t", table, got, err, want)
		}
	}
}
