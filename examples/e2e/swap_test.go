//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/examples/internal/harness"
)

func TestTheBinariesStandInForTheLibraries(t *testing.T) {
	l := open(t)
	dir := t.TempDir()
	var flags []string
	for name, binary := range map[string]string{"snapshot": "cf-snapshot", "variants": "cf-variant", "evaluate": "cf-eval", "memory": "cf-memory"} {
		script := fmt.Sprintf("echo %s.$1 >> '%s/verbs'; exec '%s' \"$@\"", name, dir, harness.Binary(t, binary))
		flags = append(flags, "--swap", fmt.Sprintf("%s=sh '%s'", name, write(t, filepath.Join(dir, "my "+name), script)))
	}
	l.start(append(flags, "--max-rows", "1000")...)

	l.learn(l.task(right), args{"title": "Of another task"})
	task := l.task(right, generate)
	lesson := l.learn(task)
	l.Call("retrieve_lessons", args{"sql": wrong, "task_id": task}).Want("lessons.0.lesson_id", lesson).Want("lessons.0.applies", "true")
	l.Call("retire_lesson", args{"lesson_id": lesson}).OK()
	l.register(right, args{"database_path": l.Database("../elsewhere.db", schema)}).Refused("path_not_allowed")
	l.evaluate(task, strings.Replace(endless, "count(*)", "i", 1)).Want("checks.0.reason", "row_limit")
	swapped := l.Call("get_task", args{"task_id": task}).OK().String() + l.Call("get_task", nil).OK().String()

	verbs := strings.Fields(read(t, filepath.Join(dir, "verbs")))
	slices.Sort(verbs)
	equal(t, "verbs run", strings.Join(slices.Compact(verbs), " "), "evaluate.audit evaluate.run evaluate.show "+
		"memory.activate memory.gather memory.list memory.propose memory.retire memory.retrieve snapshot.databases snapshot.list snapshot.register snapshot.show variants.add variants.show")
	l.start()
	equal(t, "get_task", swapped, l.Call("get_task", args{"task_id": task}).String()+l.Call("get_task", nil).String())
}

func TestTheServerOutlivesAFaultyReplacement(t *testing.T) {
	script := write(t, filepath.Join(t.TempDir(), "forgetful"), `case $1 in retrieve) sleep 3600;; retire) kill -KILL $$;; *) echo hush;; esac`)
	l := open(t, "--swap", "memory=sh '"+script+"'", "--swap-timeout", "2s")
	hanging := l.Start("retrieve_lessons", nil)
	l.Call("retire_lesson", args{"lesson_id": "any"}).Refused("swap_failed", "memory", "forgetful")
	l.Call("activate_lesson", args{"lesson_id": "any"}).Refused("swap_failed", "memory", "forgetful")
	l.Call("get_task", args{"task_id": l.task(right)}).OK().Warned("lessons_unavailable")
	l.Await(hanging).Get("result.structuredContent").Refused("swap_failed", "forgetful", "--swap-timeout")
}

func TestFolderMemory(t *testing.T) {
	folder := t.TempDir()
	l := open(t, "--swap", fmt.Sprintf("memory='%s' -folder '%s' -cf-eval '%s'", harness.Build(t, "examples/folder-memory"), folder, harness.Binary(t, "cf-eval")))
	task := l.task(right)
	early, failing, passing := l.evaluate(task, right), l.evaluate(task, wrong), l.evaluate(task, right)
	l.propose(task, failing, early).Refused("invalid_evidence")
	l.propose(task, early, passing).Refused("invalid_evidence")
	lesson := args{"lesson_id": l.propose(task, failing, passing).OK().Text("lesson_id")}
	l.Call("activate_lesson", lesson).Refused("holdout_required")
	equal(t, "before activation", l.recall(nil), "")

	id := l.learn(task)
	equal(t, "by tag", l.recall(args{"tags": []string{"Counting"}}), id)
	equal(t, "by word", l.recall(args{"query": "nulls"}), id)
	equal(t, "by another word", l.recall(args{"query": "dates"}), "")
	l.Call("get_task", args{"task_id": task}).Want("lessons.0.status", "active")
	equal(t, "the file", harness.Parse(t, []byte(read(t, filepath.Join(folder, id+".json")))).Text("passing_sql"), right)
	l.Run("", "cf-memory", "list").Reply().Want("lessons", "[]")

	l.Call("retire_lesson", lesson).Want("status", "retired")
	l.propose(task, failing, passing).Want("status", "retired")
	l.Call("activate_lesson", lesson).Refused("retired_lesson")
	l.Call("activate_lesson", args{"lesson_id": "../" + filepath.Base(folder) + "/" + id}).Refused("not_found")
	equal(t, "after retirement", l.recall(nil), "")

	pair := args{"database_path": l.path, "title": "Star", "rule": "Count every loan.", "failing_sql": wrong, "passing_sql": right}
	l.Call("propose_lesson", with(pair, args{"failing_sql": right})).Refused("invalid_evidence")
	broken := args{"kind": "check", "table": "loans", "sql": "0"}
	l.Call("propose_lesson", args{"database_path": l.path, "title": "No", "rule": "No loans.", "assumption": broken}).Refused("assumption_violation")
	id = l.Call("propose_lesson", pair).OK().Text("lesson_id")
	l.Call("activate_lesson", args{"lesson_id": id}).Want("status", "active")
	l.Call("evaluate", args{"database_path": l.path, "candidate_sql": wrong}).Want("lessons.0.lesson_id", id)
}
