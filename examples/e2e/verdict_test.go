package e2e

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	l := open(t)
	ordered, set := args{"ordered": true}, args{"comparison": "set"}
	for _, c := range []struct {
		want, reference, candidate string
		options                    args
	}{
		{"pass", "SELECT id FROM loans", "SELECT id FROM loans ORDER BY id DESC", nil},
		{"fail", "SELECT id FROM loans ORDER BY id", "SELECT id FROM loans ORDER BY id DESC", ordered},
		{"fail", "SELECT DISTINCT member FROM loans", "SELECT member FROM loans", nil},
		{"pass", "SELECT DISTINCT member FROM loans", "SELECT member FROM loans", set},
		{"pass", "SELECT fee * 0.1 * 3 FROM loans", "SELECT fee * 0.3 FROM loans", nil},
		{"pass", "SELECT id FROM loans ORDER BY member", "SELECT id FROM loans ORDER BY member, id DESC", ordered},
		{"pass", "SELECT id FROM loans ORDER BY member LIMIT 1", "SELECT id FROM loans ORDER BY member, -id LIMIT 1", nil},
		{"pass", "SELECT due FROM loans", "SELECT substr(due, 1) FROM loans", nil},
		{"pass", "SELECT unixepoch('now', 'subsec')", "SELECT 0 + unixepoch('now', 'subsec')", args{"tolerance": 0}},
		{"pass", "SELECT max(value) FROM json_each('[4,2]')", "/* four */ SELECT 4.0;\r\n", nil},
		{"fail", "SELECT 9223372036854775807", "SELECT 9223372036854775806", nil},
		{"fail", "SELECT 7", "SELECT '7'", nil},
		{"fail", "SELECT ''", "SELECT NULL", nil},
		{"fail", "SELECT CAST(x'c0' AS TEXT)", "SELECT CAST(x'c1' AS TEXT)", nil},
		{"fail", "SELECT 1e999", "SELECT -1e999", generate},
		{"fail", "SELECT id FROM 'loans' WHERE 0", "SELECT id, fee FROM loans WHERE 0", nil},
		{"fail", "SELECT name FROM members", `SELECT "home branch" FROM members`, generate},
		{"inconclusive", "SELECT name FROM members", "SELECT json_extract('[]', name) FROM members", nil},
		{"inconclusive", right, "SELECT abs(random()) % 1 + count(*) FROM loans", nil},
	} {
		reply := l.evaluate(l.task(c.reference, c.options), c.candidate)
		if reply.Text("status") != c.want {
			t.Errorf("%s against %s: want %s, got %s", c.candidate, c.reference, c.want, reply)
		}
	}
}

func TestAQueryCanOnlyRead(t *testing.T) {
	l := open(t)
	task, target := l.task(right), filepath.Join(l.Data, "written.db")
	for _, statement := range []string{
		"UPDATE loans SET fee = 0 RETURNING id",
		"WITH gone AS (SELECT 1) DELETE FROM renewals",
		right + "; DROP TABLE renewals",
		right + "\x00; DROP TABLE renewals",
		"PRAGMA journal_mode = WAL",
		"BEGIN",
		"ATTACH '" + target + "' AS other",
		"VACUUM INTO '" + target + "'",
		"SELECT file FROM pragma_database_list",
		"SELECT count(*) FROM sqlite_dbpage",
	} {
		l.evaluate(task, statement).Want("status", "inconclusive")
		l.register(statement).Refused("invalid_reference")
	}
	l.evaluate(task, right).Want("status", "pass")
	if _, err := os.Stat(target); err == nil {
		t.Error("a query wrote a file")
	}
}

func TestTheDataRootConfines(t *testing.T) {
	l := open(t)
	outside := l.Database("../elsewhere.db", schema)
	l.register(right, args{"database_path": l.path}).OK()
	paths := []string{outside, "../elsewhere.db", "../absent.db"}
	if os.Symlink(outside, filepath.Join(l.Data, "shortcut.db")) == nil {
		paths = append(paths, "shortcut.db")
	}
	for _, path := range paths {
		l.register(right, args{"database_path": path}).Refused("path_not_allowed")
		l.Call("retrieve_lessons", args{"sql": wrong, "database_path": path}).Refused("path_not_allowed")
	}
}

func TestRefusalsAndWarningsNameTheirCause(t *testing.T) {
	l := open(t)
	write(t, filepath.Join(l.Data, "export.csv"), strings.Repeat("id,hush\n", 300))
	l.register(right, args{"database_path": "export.csv"}).Refused("not_a_database")
	l.register(right, args{"database_path": "libary.db"}).Refused("not_found", "library.db")
	l.register("SELECT fees FROM loans").Refused("invalid_reference", "fees", `"fee"`)
	l.register(`SELECT count("home brnach") FROM members`).Warned("double_quoted_string")
	l.register("SELECT * FROM 書架").Warned("empty_reference")
	l.register(`SELECT id FROM members ORDER BY "home branch" LIMIT 1`).Warned("ambiguous_reference")
	l.Call("get_task", args{"task_id": "nothing"}).Refused("not_found")
	if reply := l.evaluate(l.task(right), "SELECT count(*) FROM lones"); !strings.Contains(reply.String(), "lones") {
		t.Errorf("the missing table is not named: %s", reply)
	}
}

func TestALiveDatabaseWithOddNamesAndABrokenKey(t *testing.T) {
	l := open(t)
	db, err := sql.Open("sqlite", filepath.Join(l.Data, "живая база #2.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// The open connection keeps these rows in the write-ahead log.
	if _, err := db.Exec("PRAGMA page_size = 512; PRAGMA journal_mode = WAL;" + schema + rows + "INSERT INTO renewals VALUES (8, 800)"); err != nil {
		t.Fatal(err)
	}
	task := l.register("SELECT max(番号), (SELECT count(*) FROM renewals) FROM 書架", args{"database_path": "живая база #2.db"}).OK().Text("task_id")
	l.add(task, []args{
		insert("書架", args{"番号": int64(1<<62 + 1), "場所": "二階"}),
		insert("Members", args{"name": args{"blob": "00ff"}, "HOME BRANCH": true}),
	}).OK()
	l.evaluate(task, "SELECT (SELECT 番号 FROM 書架 WHERE 番号 = 4611686018427387905), 4").Want("status", "pass")
}

func TestAnAlteredSnapshotNeverPasses(t *testing.T) {
	l := open(t)
	task := l.task(right)
	l.evaluate(task, right).Want("status", "pass")
	var copies []string
	err := filepath.WalkDir(l.State, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(read(t, path), marker) {
			copies = append(copies, path)
		}
		return err
	})
	if err != nil || len(copies) != 1 || os.Chmod(copies[0], 0o600) != nil {
		t.Fatalf("want the rows in the snapshot alone, got %v, %v", copies, err)
	}
	write(t, copies[0], strings.Replace(read(t, copies[0]), "hush-oak", "hush-yew", 1))
	l.evaluate(task, right).Want("status", "inconclusive").Want("checks.0.reason", "snapshot_changed")
}
