package faults

import (
	"archive/zip"
	"database/sql"
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/examples/internal/harness"
)

var fixture = flag.String("fixture", "", "write a state root of today's format to testdata/NAME.zip, which must be new")

// fill gives a state root a bit of everything that TestEveryFormatOpens looks for.
func fill(t *testing.T, site *harness.Site) {
	server := site.Serve()
	rules := []args{{"kind": "check", "table": "orders", "sql": "amount > 0"}}
	learned := readyTask(server, args{"name": "learned", "generate": true, "tags": []string{"counts"}, "assumptions": rules})
	learn(server, learned)
	attempts := server.Call("get_task", args{"task_id": learned}).Each("attempts", "id")
	propose := func(title string) string {
		return server.Call("propose_lesson", args{
			"task_id": learned, "failing_attempt_id": attempts[0], "passing_attempt_id": attempts[1], "title": title, "rule": title + " rule.",
		}).OK().Text("lesson_id")
	}
	server.Call("retire_lesson", args{"lesson_id": propose("Retired"), "reason": "stale"}).OK()
	propose("Proposed")
	open := server.Call("register_task", registration(args{"name": "open", "based_on": learned})).OK().Text("task_id")
	server.Call("add_variant", args{"task_id": open, "name": "odd values", "base": "empty", "operations": []args{
		{"kind": "insert", "table": "customers", "values": args{"id": args{"integer": "9007199254740993"}, "name": args{"blob": "00ff"}}},
	}}).OK()
	if status := server.Close(); status != 0 {
		t.Fatalf("the server exited with %d", status)
	}
}

// To keep a new format: go test ./examples/faults -run TestEveryFormatOpens -fixture state-v4
func TestEveryFormatOpens(t *testing.T) {
	t.Parallel()
	if *fixture != "" {
		site := shopSite(t)
		fill(t, site)
		file, err := os.OpenFile(filepath.Join("testdata", *fixture+".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		must(t, err)
		archive := zip.NewWriter(file)
		must(t, errors.Join(archive.AddFS(os.DirFS(site.State)), archive.Close(), file.Close()))
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.zip"))
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := zip.OpenReader(path)
			must(t, err)
			defer archive.Close()
			site := harness.New(t)
			must(t, os.CopyFS(site.State, archive))
			carryOn(site)
		})
	}
}

// carryOn uses everything that fill stored.
func carryOn(site *harness.Site) {
	server := site.Serve()
	tasks := server.Call("get_task", args{}).Want("tasks.0.name", "open").Want("tasks.1.name", "learned")
	open, learned := tasks.Text("tasks.0.task_id"), tasks.Text("tasks.1.task_id")

	task := server.Call("get_task", args{"task_id": learned}).Want("frozen", "true").Want("tags.0", "counts").Want("assumptions.0.sql", "amount > 0")
	task.Want("schema.0.name", "orders").Want("attempts.0.sql", wrong).Want("attempts.2.partition", "holdout")
	site.Pipe("cf-eval", "show", args{"attempt_id": task.Text("attempts.0.id")}).Reply().Want("attempt.diagnosis.mistake", "count_nullable")
	server.Call("evaluate", candidate(learned, wrong, "practice")).Want("status", "fail")
	server.Call("evaluate", candidate(learned, right, "holdout")).Want("status", "pass").Want("holdout_previously_exposed", "true")

	for _, request := range []args{{"tags": []string{"count"}}, {"query": "star"}, {"sql": "SELECT count(doctor) FROM visits"}} {
		server.Call("retrieve_lessons", request).Want("lessons.0.title", "Count rows with a star").Want("lessons.1", "")
	}
	lesson := func(status string) args {
		return args{"lesson_id": site.Run("", "cf-memory", "list", "--status", status).Reply().Text("lessons.0.lesson_id")}
	}
	server.Call("activate_lesson", lesson("retired")).Refused("retired_lesson")
	server.Call("activate_lesson", lesson("proposed")).Want("status", "active")

	odd := server.Call("get_task", args{"task_id": open}).Want("variant_counts.practice", "2").Text("variants.2.variant_id")
	site.Pipe("cf-variant", "show", args{"task_id": open, "variant_id": odd}).Reply().
		Want("variants.0.operations.0.values.id.integer", "9007199254740993").Want("variants.0.operations.0.values.name.blob", "00ff")
	server.Call("add_variant", variant(open, "holdout", 100)).Refused("duplicate_variant")
	server.Call("add_variant", variant(open, "holdout", 102)).OK()
	learn(server, open)
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	filled := shopSite(t)
	fill(t, filled)
	task := filled.Run("", "cf-snapshot", "list").Reply().Text("tasks.0.task_id")
	for name, use := range map[string]string{"snapshot": "cf-snapshot remove", "variants": "cf-variant show", "evaluate": "cf-eval show", "memory": "cf-memory list"} {
		site := harness.New(t)
		must(t, os.CopyFS(site.State, os.DirFS(filled.State)))
		db, err := sql.Open("sqlite", filepath.Join(site.State, name+".db"))
		must(t, err)
		_, err = db.Exec("PRAGMA user_version = 1000")
		must(t, errors.Join(err, db.Close()))
		site.Run("", "cf-snapshot", "show", "--task-id", task) // Notes the copied snapshot's new stamp.

		before := contents(t, site.State)
		binary, verb, _ := strings.Cut(use, " ")
		site.Run("", binary, verb, "--task-id", task).Reply().Refused("storage_error", name+".db", "1000", "newer")
		if !maps.Equal(before, contents(t, site.State)) {
			t.Errorf("%s changed a state root whose %s.db it refused", use, name)
		}
	}
}

// contents returns every file under a folder.
func contents(t testing.TB, folder string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			files[path] = string(data)
		}
		return err
	}))
	return files
}
