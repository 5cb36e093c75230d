package evaluate_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

func TestALessonSettlesAnOrderThatTheDraftLeavesOpen(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	const sorted = "SELECT id FROM orders ORDER BY amount"
	for _, c := range []struct{ wrong, right, draft, want string }{
		{sorted, sorted + ", id", "SELECT quantity FROM orders ORDER BY amount LIMIT 3", "SELECT quantity FROM orders ORDER BY amount, id LIMIT 3"},
		{"SELECT id FROM orders", sorted, "SELECT id FROM orders", sorted},
	} {
		lessons := []evaluate.Lesson{{Title: "Order", Wrong: c.wrong, Right: c.right}}
		got := must(d.Recall(t.Context(), evaluate.RecallRequest{DatabasePath: d.path, SQL: c.draft, Lessons: lessons})).Results[0]
		if got.AlternativeSQL != c.want || got.Witness == nil || !strings.Contains(got.Witness.Note, "the draft leaves") {
			t.Errorf("%s: got %+v, want %s and a witness of the open order", c.draft, got, c.want)
		}
	}
}

func TestALessonSeesTheViewsOfADraftByName(t *testing.T) {
	const views = `CREATE VIEW sales AS SELECT id, amount FROM orders; CREATE VIEW bulk_sales AS SELECT id, amount FROM orders WHERE quantity > 1;`
	d := newDesk(t, shopSQL+";"+views, snapshot.Config{})
	lessons := []evaluate.Lesson{{Title: "Bulk", Wrong: "SELECT id FROM sales", Right: "SELECT id FROM bulk_sales"}}
	reply := must(d.Recall(t.Context(), evaluate.RecallRequest{DatabasePath: d.path, SQL: "SELECT max(amount) FROM sales", Lessons: lessons}))
	if got, want := reply.Results[0].AlternativeSQL, "SELECT max(amount) FROM bulk_sales"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAHazardThatOnlyTodaysDataRaisesCountsAsTested(t *testing.T) {
	d := newDesk(t, "CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (a INTEGER REFERENCES a, size INTEGER)", snapshot.Config{})
	lessons := []evaluate.Lesson{{Title: "Keep all", Hazard: "inner_vs_left_join:yes"}}
	const draft = "SELECT a.id, sum(size) FROM a JOIN b ON b.a = a.id WHERE size > 1 GROUP BY a.id"
	got := must(d.Recall(t.Context(), evaluate.RecallRequest{DatabasePath: d.path, SQL: draft, Lessons: lessons})).Results[0]
	if got.Outcome != evaluate.DoesNotApply {
		t.Errorf("got %+v, want that it does not apply", got)
	}
}

func TestALessonThatWouldLeaveADraftNothingDoesNotApply(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	const counts = "SELECT c.name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id"
	lessons := []evaluate.Lesson{{Title: "Buyers", Wrong: counts, Right: strings.Replace(counts, "LEFT ", "", 1)}}
	for having, want := range map[string]evaluate.LessonOutcome{"< 2": evaluate.Applies, "= 0": evaluate.DoesNotApply} {
		request := evaluate.RecallRequest{DatabasePath: d.path, SQL: counts + " HAVING count(o.id) " + having, Lessons: lessons}
		if got := must(d.Recall(t.Context(), request)).Results[0]; got.Outcome != want {
			t.Errorf("with a count %s got %+v, want %v", having, got, want)
		}
	}
}

func TestAPairThatOnlyTradesAKeyMayBeAHazard(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	const counts = "SELECT c.name, count(*) FROM customers c JOIN orders o ON o.customer = c.id GROUP BY "
	lessons := []evaluate.Lesson{{Title: "Namesakes", Wrong: counts + "c.name", Right: counts + "c.id"}}
	got := must(d.Recall(t.Context(), evaluate.RecallRequest{DatabasePath: d.path, SQL: counts + "1", Lessons: lessons})).Results[0]
	if got.Outcome != evaluate.Applies {
		t.Errorf("got %+v, want that it applies", got)
	}
}
