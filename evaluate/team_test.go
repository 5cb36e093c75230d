package evaluate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

const (
	allOrders  = "SELECT sum(amount) FROM orders"
	bulkOrders = "SELECT sum(amount) FROM orders WHERE quantity > 1"
	teamText   = `lessons:
  - title: Only bulk orders count
    wrong: ` + allOrders + `
    right: ` + bulkOrders + `
  - title: Mistyped
    wrong: SELECT sum(amount) FROM orders
    right: SELECT sum(amont) FROM orders
  - title: Unfinished
    wrong: SELECT 1
  - title: Untrue
    assumption: {kind: unique, table: orders, columns: [customer]}
  - title: Every order has a customer
    assumption: {kind: not_null, table: orders, columns: [customer]}
`
)

func (d *desk) writeTeamFile(text string) {
	must(0, os.WriteFile(filepath.Join(filepath.Dir(d.path), "cf-eval.yaml"), []byte(text), 0o600))
}

func titlesOf(lessons []evaluate.AppliedLesson) string {
	var titles []string
	for _, l := range lessons {
		if l.Draft != nil {
			l.Title = fmt.Sprint(*l.Draft, ": ", l.Title)
		}
		titles = append(titles, l.Title)
	}
	return strings.Join(titles, ", ")
}

func TestEveryVerbOnAFileUsesTheTeamsLessons(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	d.writeTeamFile(teamText + teamText)
	const title = "Only bulk orders count"

	audit := must(d.Audit(t.Context(), evaluate.AuditRequest{DatabasePath: d.path, SQL: allOrders}))
	if titlesOf(audit.Lessons) != title || audit.Findings[0].Lesson != title {
		t.Errorf("the audit has the lessons %q and the findings %+v, want %q in both", titlesOf(audit.Lessons), audit.Findings, title)
	}
	for _, want := range []string{"cf-eval.yaml:5: this lesson is passed over: right: no such column: amont", "cf-eval.yaml:8:", "cf-eval.yaml:10:"} {
		if got := fmt.Sprint(audit.Warnings); !strings.Contains(got, want) {
			t.Errorf("the audit warns %s, want %q", got, want)
		}
	}

	check := d.check(t, "SELECT sum(o.amount) FROM orders o", allOrders, snapshot.Options{})
	if check.Status != evaluate.Pass || titlesOf(check.Lessons) != title {
		t.Errorf("the check is a %s with the lessons %q, want a pass with %q", check.Status, titlesOf(check.Lessons), title)
	}

	compared := must(d.Compare(t.Context(), evaluate.CompareRequest{DatabasePath: d.path, Drafts: []string{bulkOrders, allOrders, "SELECT nope"}}))
	if got := titlesOf(compared.Lessons); got != "1: "+title || len(compared.Settled) != 1 {
		t.Errorf("the comparison has the lessons %q and settles %+v, want the lesson on draft 1 and one split settled", got, compared.Settled)
	}

	d.writeTeamFile("lessons: [")
	audit = must(d.Audit(t.Context(), evaluate.AuditRequest{DatabasePath: d.path, SQL: allOrders}))
	if len(audit.Lessons) > 0 || !warned(audit.Notes, "bad_lesson") {
		t.Errorf("with a broken file the audit has the lessons %q and warns %v, want none and bad_lesson", titlesOf(audit.Lessons), audit.Warnings)
	}
}

func TestARememberedAssumptionLeavesAFailAFail(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	d.writeTeamFile(teamText)
	for candidate, ruledOut := range map[string]bool{"SELECT count(customer) FROM orders": true, "SELECT count(amount) FROM orders": false} {
		reply := d.check(t, "SELECT count(*) FROM orders", candidate, snapshot.Options{})
		if got := warned(reply.Notes, "ruled_out_by_lesson"); reply.Status != evaluate.Fail || got != ruledOut {
			t.Errorf("%s is a %s, ruled out %v; want a fail, ruled out %v", candidate, reply.Status, got, ruledOut)
		}
	}
}

func TestAProjectUsesTheLessonsAboveItsQueries(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	d.writeTeamFile(strings.ReplaceAll(teamText, "Only bulk", "Beside the database, only bulk"))
	folder := t.TempDir()
	for name, text := range map[string]string{"cf-eval.yaml": teamText, "total.sql": allOrders} {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	files := evaluate.ProjectFiles{Folder: folder, Queries: []string{"total.sql"}, DatabasePaths: []string{d.path}}
	project := must(d.OpenProject(t.Context(), files, evaluate.ProjectRules{}))
	defer project.Close()
	if got := titlesOf(must(project.Audit(t.Context(), 0, evaluate.AuditRequest{})).Lessons); got != "Only bulk orders count" {
		t.Errorf("the statement has the lessons %q, want only that of its own folder", got)
	}
	if got := fmt.Sprint(project.Warnings); strings.Count(got, "passed over") != 3 || !strings.Contains(got, "cf-eval.yaml:5:") {
		t.Errorf("the project warns %s, want three entries with their lines", got)
	}
}

func TestTheLessonsOfAnotherDatabaseGetOneWarning(t *testing.T) {
	d := newDesk(t, "CREATE TABLE visits (id INTEGER PRIMARY KEY)", snapshot.Config{})
	d.writeTeamFile(strings.Replace(teamText, "    wrong: SELECT 1\n", "    wrong: SELECT nope FROM visits\n    right: SELECT id FROM visits\n", 1))
	audit := must(d.Audit(t.Context(), evaluate.AuditRequest{DatabasePath: d.path, SQL: "SELECT id FROM visits"}))
	for i, want := range []string{"cf-eval.yaml:8: this lesson is passed over", "4 lessons name no table of this database"} {
		if len(audit.Warnings) != 2 || !strings.Contains(audit.Warnings[i].Message, want) {
			t.Errorf("the audit warns %v, want two warnings, and %q in one", audit.Warnings, want)
		}
	}
}

func TestALongFileLosesNoLessonAndNoBadEntry(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	text := "lessons:\n"
	add := func(title, wrong, right string) {
		text += fmt.Sprintf("  - {title: %s, wrong: %q, right: %q}\n", title, wrong, right)
	}
	for i := range 100 {
		add("Filter", "SELECT name FROM customers", fmt.Sprint("SELECT name FROM customers WHERE id <> ", i))
	}
	add("Whole", "SELECT id / 2 FROM customers", "SELECT CAST(id AS REAL) / 2 FROM customers")
	add("Sound", "SELECT amount FROM orders WHERE id = 1", "SELECT amount FROM orders WHERE id = 2")
	add("New word", "SELECT name FROM customers", "SELECT surname FROM customers")
	add("Known words", "SELECT id FROM orders", "SELECT id FROM orders WHERE name <> 1")
	add("Same", "SELECT id FROM orders", "select id from orders;")
	d.writeTeamFile(text)
	audit := must(d.Audit(t.Context(), evaluate.AuditRequest{DatabasePath: d.path, SQL: "SELECT quantity / 3 FROM orders"}))
	if got := titlesOf(audit.Lessons); got != "Whole" {
		t.Errorf("the lessons are %q, want the hazard that was taught on another table", got)
	}
	for _, want := range []string{"cf-eval.yaml:104:", "cf-eval.yaml:105:", "cf-eval.yaml:106: this lesson is passed over: wrong and right are the same"} {
		if got := fmt.Sprint(audit.Warnings); !strings.Contains(got, want) {
			t.Errorf("the audit warns %s, want %q", got, want)
		}
	}
}
