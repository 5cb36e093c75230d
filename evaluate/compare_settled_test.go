package evaluate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

var (
	bulk  = evaluate.Lesson{ID: "bulk", Title: "Bulk", Wrong: allOrders, Right: bulkOrders}
	paid  = evaluate.Lesson{ID: "paid", Title: "Paid", Wrong: allOrders, Right: allOrders + " WHERE amount > 0"}
	known = evaluate.Lesson{ID: "known", Title: "Known", Assumption: &assume.Assumption{Kind: assume.NotNull, Table: "orders", Columns: []string{"customer"}}}
	every = evaluate.Lesson{ID: "every", Title: "Every", Wrong: bulkOrders, Right: allOrders}
)

func TestLessonsAnswerASplitTogether(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	const count = "SELECT count(*) FROM orders"
	subjects := map[string]string{"bulk": "quantity", "paid": "amount", "known": "customer"}
	for _, c := range []struct {
		name          string
		lessons       []evaluate.Lesson
		first, second string
		want          string
	}{
		{"two fixes", []evaluate.Lesson{bulk, paid}, count, count + " WHERE amount > 0 AND quantity > 1", "bulk picks 1"},
		{"one fix more", []evaluate.Lesson{bulk, paid}, count + " WHERE quantity > 1", count, "bulk picks 0"},
		{"a fix each", []evaluate.Lesson{bulk, paid}, count + " WHERE quantity > 1", count + " WHERE amount > 0", "paid"},
		{"a fix and an assumption", []evaluate.Lesson{known, bulk}, count, "SELECT count(customer) FROM orders WHERE quantity > 1", "bulk picks 1"},
		{"an assumption beside a shared fix", []evaluate.Lesson{bulk, known}, count, "SELECT count(customer) FROM orders", "known"},
		{"lessons that contradict each other", []evaluate.Lesson{bulk, every}, count, count + " WHERE quantity > 1", ""},
	} {
		reply := must(d.Compare(t.Context(), evaluate.CompareRequest{DatabasePath: d.path, Drafts: []string{c.first, c.second}, Lessons: c.lessons}))
		got := ""
		for _, s := range reply.Settled {
			if column := subjects[s.LessonID]; !strings.Contains(s.Question, column) {
				t.Errorf("%s: %s answers %q, want a question about the %s", c.name, s.LessonID, s.Question, column)
			}
			got = s.LessonID
			if s.Picks != nil {
				got += fmt.Sprint(" picks ", *s.Picks)
			}
		}
		if got != c.want || len(reply.Settled)+len(reply.Splits) != 1 {
			t.Errorf("%s: settled by %q with %d open splits, want %q and the split listed once", c.name, got, len(reply.Splits), c.want)
		}
	}
}

func TestASplitAsksOnlyWhatLessonsLeaveOpen(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	drafts := []string{"SELECT count(*) FROM orders", "SELECT count(customer) FROM orders WHERE quantity > 1"}
	split := must(d.Compare(t.Context(), evaluate.CompareRequest{DatabasePath: d.path, Drafts: drafts, Lessons: []evaluate.Lesson{bulk}})).Splits[0]
	if !strings.Contains(split.Question, "customer") || strings.Contains(split.Question, "quantity") {
		t.Errorf("the question is %q, want one about the customer alone", split.Question)
	}
	if !split.Corrected || split.DiffersToday {
		t.Errorf("the split has corrected %v and differs_today %v, want true and false", split.Corrected, split.DiffersToday)
	}
}

func TestALessonThatAnotherWouldUndoSaysSo(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	request := evaluate.AuditRequest{DatabasePath: d.path, SQL: "SELECT max(day) FROM orders", Lessons: []evaluate.Lesson{every, bulk}}
	reply := must(d.Audit(t.Context(), request))
	if got := fmt.Sprint(titlesOf(reply.Lessons), reply.Lessons[0].ConflictsWith); got != "Bulk[every]" {
		t.Errorf("the lessons and their conflicts are %s, want Bulk[every]", got)
	}
	if !strings.Contains(reply.Next, "conflicts_with") {
		t.Errorf("the advice is %q, want it to mention conflicts_with", reply.Next)
	}
}

func TestManyLessonsOfOneFixDoNotHideAnother(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	var lessons []evaluate.Lesson
	for i := range 100 {
		filter := fmt.Sprint(" FROM orders WHERE id > ", i)
		lessons = append(lessons, evaluate.Lesson{Title: fmt.Sprint("Star ", i), Wrong: "SELECT count(customer)" + filter, Right: "SELECT count(*)" + filter})
	}
	request := evaluate.AuditRequest{DatabasePath: d.path, SQL: "SELECT count(customer) FROM orders", Lessons: append(lessons, bulk)}
	reply := must(d.Audit(t.Context(), request))
	if got := titlesOf(reply.Lessons); len(reply.Lessons) > 10 || !strings.Contains(got, "Bulk") {
		t.Errorf("the lessons are %s, want a few on the star, and Bulk", got)
	}
	if warned(reply.Notes, "lessons_untested") {
		t.Errorf("the audit warns %v, want no word of the repeats", reply.Warnings)
	}
}

func TestAnAnswerThatKeepsTheDraftIsNotAskedForAgain(t *testing.T) {
	d := newDesk(t, shopSQL, snapshot.Config{})
	const top = " FROM orders ORDER BY amount DESC LIMIT 1"
	audit := func(sql string, lessons ...evaluate.Lesson) evaluate.AuditReply {
		request := evaluate.AuditRequest{DatabasePath: d.path, SQL: sql, Lessons: lessons, Mistakes: []string{"limit_ties"}}
		return must(d.Audit(t.Context(), request))
	}
	one := evaluate.Lesson{ID: "one", Title: "One is enough", Wrong: audit("SELECT id" + top).Findings[0].AlternativeSQL, Right: "SELECT id" + top}
	edits := must(d.Derive(t.Context(), evaluate.DeriveRequest{DatabasePath: d.path, Lesson: one})).Fix.Edits
	if len(edits) != 1 || !strings.HasSuffix(edits[0].Description, "rather than just one? No.") {
		t.Errorf("the fix is %+v, want the question and its answer", edits)
	}
	if reply := audit("SELECT day"+top, one); len(reply.Findings) != 0 || len(reply.Settled) != 1 {
		t.Errorf("the same question has the findings %+v, want it settled", reply.Findings)
	}
	if reply := audit("SELECT id FROM orders ORDER BY quantity LIMIT 1", one); len(reply.Findings) != 1 {
		t.Errorf("a tie on another column has the findings %+v, want it asked", reply.Findings)
	}
	drafts := []string{audit("SELECT day" + top).Findings[0].AlternativeSQL, "SELECT day" + top}
	reply := must(d.Compare(t.Context(), evaluate.CompareRequest{DatabasePath: d.path, Drafts: drafts, Lessons: []evaluate.Lesson{one}}))
	if len(reply.Settled) != 1 || *reply.Settled[0].Picks != 1 {
		t.Errorf("the comparison has the splits %+v, want the second draft picked", reply.Splits)
	}
}
