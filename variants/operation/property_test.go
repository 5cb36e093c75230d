package operation_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// TestMain makes the properties repeat; -rapid.seed and -rapid.checks still override it.
func TestMain(m *testing.M) {
	must(0, flag.Set("rapid.seed", "1"))
	must(0, flag.Set("rapid.checks", "500"))
	os.Exit(m.Run())
}

func drawOperations(t *rapid.T, tables, columns []string, values []value.Value) []operation.Operation {
	terms := rapid.MapOfN(rapid.SampledFrom(columns), rapid.SampledFrom(values), 1, len(columns))
	where := rapid.MapOfN(rapid.SampledFrom(columns), rapid.SampledFrom(values), 1, 1)
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) operation.Operation {
		o := operation.Operation{
			Kind:  rapid.SampledFrom([]string{operation.Insert, operation.Update, operation.Delete}).Draw(t, "kind"),
			Table: rapid.SampledFrom(tables).Draw(t, "table"),
		}
		if o.Kind != operation.Delete {
			o.Values = terms.Draw(t, "values")
		}
		if o.Kind != operation.Insert {
			o.Where = where.Draw(t, "where")
		}
		return o
	}), 1, 3).Draw(t, "operations")
}

// statementsOf returns the lines of a script that stand for its operations.
func statementsOf(script string) (lines []string) {
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "PRAGMA") && !strings.HasPrefix(line, "BEGIN") && !strings.HasPrefix(line, "COMMIT") {
			lines = append(lines, line)
		}
	}
	return lines
}

// bySQLite runs statements under SQLite's own foreign keys.
func (db database) bySQLite(statements ...string) (rows string, valid bool) {
	rows = in(db, func(conn *sandbox.Conn) string {
		for _, sql := range append([]string{"PRAGMA foreign_keys = ON"}, statements...) {
			if conn.Exec(sql) != nil {
				return ""
			}
		}
		// It fails for a badly declared key.
		orphans, err := conn.Query("PRAGMA foreign_key_check")
		valid = err != nil || len(orphans.Rows) == 0
		return db.dump(conn)
	})
	return rows, valid
}

// drawFamily draws three generations of tables, with triggers that see and change each other's rows.
func drawFamily(t *rapid.T) (script string) {
	draw := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	rule := func() string { return draw("rule", "NO ACTION", "CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT") }
	kind, key := draw("type", "INT", "TEXT", "TEXT COLLATE NOCASE", "REAL", ""), draw("key", "a", "a, b")
	standard := draw("default", "2", "a", `"a"`, "[A]", "'a'", "true", "(1 + 1)", "x'00'", "-1")
	table := func(name, parent, parentKey string) string {
		return fmt.Sprintf("CREATE TABLE %s (a %s DEFAULT %s, b %[2]s DEFAULT 2, UNIQUE (%[4]s), FOREIGN KEY (%[4]s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s)\n",
			name, kind, standard, key, parent, parentKey, rule(), rule())
	}
	parentKey := draw("parent key", "a", "same") + key[1:]
	script = fmt.Sprintf("CREATE TABLE p (a %s, b %[1]s, same %[1]s AS (a) %s, UNIQUE (%s))\n", kind, draw("storage", "VIRTUAL", "STORED"), parentKey) +
		table("c", "p", parentKey) + table("g", "c", key) + "CREATE TABLE log (seen)\n" +
		"INSERT INTO p VALUES (1, 1), (2, 2), ('a', 1)\nINSERT INTO c VALUES (1, 1), ('a', 1)\nINSERT INTO g VALUES (1, 1)"
	for i := range rapid.IntRange(0, 2).Draw(t, "triggers") {
		script += fmt.Sprintf("\nCREATE TRIGGER t%d %s %s ON %s BEGIN %s; END", i, draw("time", "AFTER", "BEFORE"), draw("event", "DELETE", "UPDATE", "INSERT"),
			draw("table", "p", "c"), draw("body", "INSERT INTO log SELECT (SELECT total(a) FROM c) || (SELECT total(a) FROM g)",
				"SELECT RAISE(ABORT, 'no') FROM g WHERE a = 1", "DELETE FROM g", "INSERT INTO g VALUES (3, 3)"))
	}
	return script
}

func TestForeignKeysAgreeWithSQLite(t *testing.T) {
	values := []value.Value{{}, value.Integer(1), value.Integer(2), value.Integer(3), value.Text("1"), value.Text("a"), value.Text("A")}
	rapid.Check(t, func(t *rapid.T) {
		db := build(drawFamily(t))
		operations := drawOperations(t, []string{"p", "p", "c", "g"}, []string{"a", "b"}, values)
		got, script := db.apply(t, operations), operation.Script(db.schema, operations, nil)
		if got.err != nil && strings.HasPrefix(got.err.Error(), operation.NoEffect) {
			return
		}
		deferred := append([]string{"BEGIN", "PRAGMA defer_foreign_keys = ON"}, statementsOf(script)...)
		if want, valid := db.bySQLite(deferred...); valid != (got.err == nil) || valid && got.rows != want {
			t.Fatalf("%s\n%s\ngave %v and\n%sSQLite says valid is %v and\n%s", strings.Join(db.schema.Definitions, "\n"), script, got.err, got.rows, valid, want)
		}
		if rows, valid := db.bySQLite(strings.Split(script, "\n")...); got.err == nil && (!valid || rows != got.rows) {
			t.Fatalf("%s\n%s\ndoes not run as it is, or gives\n%s", strings.Join(db.schema.Definitions, "\n"), script, rows)
		}
	})
}

// Where a child's type is not its parent's, PRAGMA foreign_key_check defines an orphan.
func TestMixedTypesAgreeWithForeignKeyCheck(t *testing.T) {
	types := rapid.SampledFrom([]string{"INT", "TEXT", "TEXT COLLATE NOCASE", "REAL", "NUMERIC", ""})
	values := []value.Value{value.Integer(1), value.Real(1), value.Text("1"), value.Text("01"), value.Text("1.0"), value.Text("a"), value.Text("A"), value.Blob([]byte("1"))}
	rapid.Check(t, func(t *rapid.T) {
		db := build(fmt.Sprintf("CREATE TABLE p (a %s UNIQUE)\nCREATE TABLE c (a %s REFERENCES p (a))", types.Draw(t, "parent"), types.Draw(t, "child")))
		value := func(label string) map[string]value.Value {
			return map[string]value.Value{"a": rapid.SampledFrom(values).Draw(t, label)}
		}
		fill := []operation.Operation{{Kind: operation.Insert, Table: "p", Values: value("p")}, {Kind: operation.Insert, Table: "c", Values: value("c")}}
		script := strings.Join(db.schema.Definitions, "\n") + "\n" + operation.Script(db.schema, fill, nil)
		filled := build(script)
		linked := in(filled, func(conn *sandbox.Conn) bool { return len(must(conn.Query("PRAGMA foreign_key_check")).Rows) == 0 })
		if err := db.apply(t, fill).err; (err == nil) != linked {
			t.Fatalf("%s\nlinked is %v, but inserting gave %v", script, linked, err)
		}
		if err := filled.apply(t, parse(`delete p {"rowid": 1}`)).err; (err != nil) != linked {
			t.Fatalf("%s\nlinked is %v, but deleting the parent gave %v", script, linked, err)
		}
	})
}

// Checking a rule only where rows changed must say what checking it everywhere does.
func TestAssumptionsAgreeWithAFullCheck(t *testing.T) {
	assumptions := []assume.Assumption{
		{Kind: assume.NotNull, Table: "c", Columns: []string{"b"}},
		{Kind: assume.NotNull, Table: "v", Columns: []string{"b"}},
		{Kind: assume.Unique, Table: "c", Columns: []string{"b"}},
		{Kind: assume.Unique, Table: "c", Columns: []string{"twice", "b"}},
		{Kind: assume.Check, Table: "c", SQL: "twice < 6 -- small"},
		{Kind: assume.Check, Table: "c", SQL: "b <= (SELECT max(b) FROM p)"},
		{Kind: assume.References, Table: "c", Columns: []string{"b"}, Parent: "p", ParentColumns: []string{"b"}},
		{Kind: assume.NoRows, SQL: "SELECT 1 FROM p JOIN c USING (a) WHERE p.b <> c.b"},
		{Kind: assume.NoRows, SQL: "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM p)"},
	}
	values := []value.Value{{}, value.Integer(1), value.Integer(2), value.Integer(3)}
	var databases []database
	for _, key := range []string{")", ", PRIMARY KEY (a)) WITHOUT ROWID", ", rowid, _rowid_, oid)"} {
		empty := "CREATE TABLE p (a, b)\nCREATE TABLE c (a, twice AS (2 * b), b" + key + "\nCREATE VIEW v AS SELECT b FROM c\n"
		databases = append(databases, build(empty+"INSERT INTO p VALUES (1, 1), (2, 2)\nINSERT INTO c (a, b) VALUES (1, 1), (2, 2)"), build(empty))
	}
	rapid.Check(t, func(t *rapid.T) {
		db := databases[rapid.IntRange(0, len(databases)-1).Draw(t, "database")]
		rule := []assume.Assumption{rapid.SampledFrom(assumptions).Draw(t, "rule")}
		operations := drawOperations(t, []string{"p", "c"}, []string{"a", "b"}, values)
		if operations = operations[:min(2, len(operations))]; db.apply(t, operations).err != nil {
			return
		}
		holds := in(db, func(conn *sandbox.Conn) bool {
			must(operation.Apply(conn, db.schema, operations, nil, nil))
			return must(must(assume.Resolve(db.schema, rule))[0].Holds(conn, ""))
		})
		if err := db.apply(t, operations, rule...).err; holds != (err == nil) || !holds && !strings.Contains(err.Error(), "break assumptions[0]") {
			t.Fatalf("%s\nholds is %v, but Apply gave %v", operation.Script(db.schema, operations, nil), holds, err)
		}
	})
}
