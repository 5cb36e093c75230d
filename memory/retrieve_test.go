package memory

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func TestRetrieveByTagsAndWords(t *testing.T) {
	s := newSite(t)
	base := s.proven(s.task(), wrong, right)
	s.learn(base.saying("Anti", "Prefer NOT EXISTS to NOT IN.", "anti-join", "null"))
	s.learn(base.saying("Twice", "A join can inflate a sum.", "nulls"))
	s.learn(base.saying("Risk", "Group by risk-classification before the sum.", "NULL"))
	s.learn(base.saying("Пустые значения", "При подсчёте заказов пропускаются пустые строки.", "соединения"))
	s.learn(base.saying("计数", "计数会跳过空值的行。"))
	s.learn(s.proven(s.task(), wrong, right).saying("Twice", "A join can inflate a sum."))
	ok(s.Propose(s.ctx, base.saying("Only proposed", "A sum.", "null")))

	s.finds(RetrieveRequest{Limit: new(3)}, "Twice", "计数", "Пустые значения")
	s.finds(RetrieveRequest{Tags: []string{"Null"}}, "Twice", "Risk", "Anti")
	s.finds(RetrieveRequest{Tags: []string{"Anti_Joins", "nulls"}}, "Anti", "Twice", "Risk")
	s.finds(RetrieveRequest{Tags: []string{"joins"}})
	s.finds(RetrieveRequest{Tags: []string{"соединение"}}, "Пустые значения")
	s.finds(RetrieveRequest{Query: "sums"}, "Twice", "Risk")
	s.finds(RetrieveRequest{Query: "how do I sum by classification?"}, "Risk", "Twice")
	s.finds(RetrieveRequest{Query: "join"}, "Anti", "Twice")
	s.finds(RetrieveRequest{Query: "join", Tags: []string{"anti join"}}, "Anti")
	s.finds(RetrieveRequest{Query: "подсчет заказа"}, "Пустые значения")
	s.finds(RetrieveRequest{Query: "空值"}, "计数")
	for _, syntax := range []string{`"classification`, "classification*", "terms:classification", "NEAR(classification", "-classification ^", "classification AND"} {
		s.finds(RetrieveRequest{Query: syntax}, "Risk")
	}
	if reply := s.finds(RetrieveRequest{Query: `"*"`}); !warned(reply.Notes, "no_words") {
		t.Errorf("a query of signs gave %+v", reply)
	}
}

func TestRetrieveRefusesBadRequests(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		request      RetrieveRequest
		code, naming string
	}{
		{RetrieveRequest{Limit: new(0)}, verb.InvalidInput, "limit"},
		{RetrieveRequest{Limit: new(51)}, verb.InvalidInput, "limit"},
		{RetrieveRequest{Query: strings.Repeat("a ", maxQuery)}, verb.InvalidInput, "query"},
		{RetrieveRequest{SQL: wrong, TaskID: "task_0"}, verb.NotFound, "task"},
		{RetrieveRequest{SQL: wrong, DatabasePath: "../shop.db"}, "path_not_allowed", ""},
		{RetrieveRequest{SQL: wrong, DatabasePath: "shop.db", TaskID: "task_0"}, verb.InvalidInput, "not both"},
	} {
		s.refused(errOf(s.Retrieve(s.ctx, c.request)), c.code, c.naming)
	}
}

func TestRetrieveByDraft(t *testing.T) {
	s := newSite(t)
	const absent = "SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id)"
	counting := s.proven(s.register(right, snapshot.Options{}), wrong, right)
	s.learn(counting.saying("Star", "Count rows with a star.", "counts"))
	s.learn(s.proven(s.register(absent, snapshot.Options{}), "SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM orders)", absent).
		saying("Absent", "Prefer NOT EXISTS.", "anti-join"))
	s.database("clinic.db", `CREATE TABLE visits (id INTEGER PRIMARY KEY, doctor TEXT, room TEXT NOT NULL); CREATE TABLE rooms (name TEXT NOT NULL)`)

	if l := s.finds(RetrieveRequest{SQL: "\ufeffSELECT count(doctor)\r\nFROM anything;"}, "Star").Lessons[0]; l.Applies != nil {
		t.Errorf("an untested lesson has applies: %+v", l)
	}
	s.finds(RetrieveRequest{SQL: "SELECT id FROM visits"})
	s.finds(RetrieveRequest{SQL: "SELECT count(doctor) FROM visits", Tags: []string{"anti-join"}}, "Absent")
	s.finds(RetrieveRequest{SQL: "SELECT count(doctor) FROM visits", Query: "exists"}, "Star", "Absent")

	// Both shapes are in each draft; only the schema says which can go wrong.
	for draft, order := range map[string][]string{
		"SELECT count(doctor) FROM visits WHERE room NOT IN (SELECT name FROM rooms)": {"Star", "Absent"},
		"SELECT count(name) FROM rooms WHERE name NOT IN (SELECT doctor FROM visits)": {"Absent", "Star"},
	} {
		found := s.finds(RetrieveRequest{SQL: draft, DatabasePath: "clinic.db"}, order...).Lessons
		if !*found[0].Applies || found[0].Witness == nil || found[0].AlternativeSQL == "" || *found[1].Applies || found[1].Witness != nil {
			t.Errorf("%s gave %+v", draft, found)
		}
	}

	settled := s.register(right, snapshot.Options{Assumptions: []assume.Assumption{{Kind: "not_null", Table: "orders", Columns: []string{"customer"}}}})
	for task, want := range map[string]bool{counting.TaskID: true, settled: false} {
		if l := s.finds(RetrieveRequest{SQL: wrong, TaskID: task}, "Star", "Absent").Lessons[0]; *l.Applies != want {
			t.Errorf("applies is %v, want %v", *l.Applies, want)
		}
	}

	if reply := s.finds(RetrieveRequest{SQL: "SELECT count(doktor) FROM visits", DatabasePath: "clinic.db"}, "Star"); !warned(reply.Notes, "draft_not_tested") {
		t.Errorf("a draft that does not compile gave %+v", reply)
	}
	if reply := s.finds(RetrieveRequest{SQL: "SELECT count( FROM"}); !warned(reply.Notes, "draft_not_understood") {
		t.Errorf("a draft that does not parse gave %+v", reply)
	}

	s.learn(counting.saying("Star again", "Mind the NULLs."))
	both := "SELECT count(doctor) FROM visits WHERE room NOT IN (SELECT doctor FROM visits)"
	if found := ok(s.Retrieve(s.ctx, RetrieveRequest{SQL: both, Limit: new(2)})).Lessons; len(found) != 2 || found[0].Mistake == found[1].Mistake {
		t.Errorf("one mistake crowds out the other: %+v", found)
	}
}

func TestSeveralLessonsCorrectOneDraft(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Paid", allAmounts, paidAmounts))
	s.learn(pair("Ranked", "SELECT name FROM customers", "SELECT name FROM customers WHERE tier IS NOT NULL"))
	const draft = "SELECT c.name, max(o.amount) FROM customers c, orders o WHERE c.id = o.customer GROUP BY c.id"
	corrected := s.applying("shop.db", draft, "Ranked", "Paid").CorrectedSQL
	if !strings.Contains(corrected, "o.amount > 0") || !strings.Contains(corrected, "c.tier IS NOT NULL") {
		t.Errorf("the corrected draft is %q, want both filters", corrected)
	}
	for _, l := range s.applying("shop.db", corrected).Lessons {
		if l.Applies == nil {
			t.Errorf("%s has no applies on the corrected draft, want false", l.Title)
		}
	}
	for _, sql := range []string{draft, ""} {
		if reply := s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: sql, Limit: new(1)}, "Ranked"); reply.Next == "" {
			t.Errorf("with the draft %q the reply does not say that there are more lessons", sql)
		}
	}
	for _, l := range s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: "SELECT nope FROM orders"}, "Paid").Lessons {
		if l.Applies != nil {
			t.Errorf("%s has applies %v on a draft that does not compile, want none", l.Title, *l.Applies)
		}
	}
}
