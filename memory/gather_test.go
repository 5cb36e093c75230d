package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
)

func TestALessonBelongsToItsDatabase(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Paid", allAmounts, paidAmounts).saying("Paid", "Free orders never count.", "money"))
	ok(0, os.Mkdir(filepath.Join(s.data, "test"), 0o700))
	s.database("test/shop.db", shop)
	s.applying("test/shop.db", allAmounts)
	if l := s.finds(RetrieveRequest{DatabasePath: "test/shop.db", SQL: allAmounts, Tags: []string{"money"}}, "Paid").Lessons[0]; l.Applies != nil {
		t.Errorf("on another database the lesson has applies %v, want none, since it was not tested", *l.Applies)
	}
	s.applying("test/../shop.db", allAmounts, "Paid")
	s.applying(filepath.Join(s.data, "shop.db"), allAmounts, "Paid")

	ok(0, os.Remove(filepath.Join(s.data, "shop.db")))
	s.database("shop.db", shop+"ALTER TABLE orders ADD COLUMN note TEXT;")
	s.applying("shop.db", allAmounts, "Paid")

	// A server of another project shares the state root, and then takes the place of the first.
	other := t.TempDir()
	ok(0, os.CopyFS(other, os.DirFS(s.data)))
	s.at(other).applying("shop.db", allAmounts)
	ok(0, os.RemoveAll(s.data))
	s.at(other).applying("shop.db", allAmounts, "Paid")
}

func TestAnotherProcessSeesEachChange(t *testing.T) {
	s := newSite(t)
	other := s.at(s.data)
	other.applying("shop.db", allAmounts)
	id := s.learn(pair("Paid", allAmounts, paidAmounts))
	other.applying("shop.db", allAmounts, "Paid")
	ok(s.Retire(s.ctx, RetireRequest{LessonID: id}))
	other.applying("shop.db", allAmounts)
}

func TestAStaleLessonIsListedAndNeverTested(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Paid", allAmounts, paidAmounts))
	s.learn(answer("Known", hasCustomer))
	stale := func(want string) {
		t.Helper()
		var got []string
		for _, l := range ok(s.List(s.ctx, ListRequest{})).Lessons {
			if l.Stale {
				got = append(got, l.Title+": "+l.StaleReason)
			}
		}
		if all := strings.Join(got, "; "); all != want {
			t.Errorf("stale are %q, want %q", all, want)
		}
	}
	stale("")
	s.database("shop.db", "ALTER TABLE orders RENAME amount TO total")
	stale("Paid: there is no column amount")
	l := s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: "SELECT sum(total) FROM orders"}, "Paid", "Known").Lessons[0]
	if !l.Stale || l.Applies != nil {
		t.Errorf("the lesson is %+v, want it stale, with no applies", l)
	}
	if l := s.finds(RetrieveRequest{Query: "paid"}, "Paid").Lessons[0]; !l.Stale {
		t.Errorf("found by its words the lesson is %+v, want it stale", l)
	}
	s.database("shop.db", "ALTER TABLE orders RENAME total TO amount; INSERT INTO orders VALUES (3, NULL, 1)")
	stale("Known: today's data breaks not_null on orders(customer)")
	s.applying("shop.db", allAmounts, "Paid")
	s.database("shop.db", "ALTER TABLE orders RENAME TO sales")
	if l := s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: "SELECT sum(amount) FROM sales"}, "Paid").Lessons[0]; !l.Stale || l.Applies != nil {
		t.Errorf("after its table was renamed the lesson is %+v, want it stale, with no applies", l)
	}
	ok(0, os.Remove(filepath.Join(s.data, "shop.db")))
	stale("Known: its database is gone; Paid: its database is gone")
}

func TestLaterReferencesLowerALessonAndThenSuspendIt(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Absent", "SELECT id FROM customers WHERE id NOT IN (SELECT customer FROM orders)",
		"SELECT id FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id)"))
	star := s.learn(pair("Star", wrong, right))
	trust := func(reference string) GatherReply {
		return ok(s.Gather(s.ctx, GatherRequest{TaskID: s.register(reference, snapshot.Options{})}))
	}
	order := func(want ...string) {
		t.Helper()
		var got []string
		for _, l := range ok(s.Gather(s.ctx, GatherRequest{DatabasePath: "shop.db"})).Lessons {
			got = append(got, l.Title)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the lessons act in the order %q, want %q", got, want)
		}
	}
	trust(right)
	order("Star", "Absent")
	if reply := trust(wrong); !warned(reply.Notes, "lesson_opposed") {
		t.Errorf("the first reference against it gave %v, want lesson_opposed", reply.Warnings)
	}
	trust(strings.ToLower(wrong))
	trust(wrong + " WHERE amount > 1")
	order("Absent", "Star")
	s.finds(RetrieveRequest{}, "Absent", "Star")

	if reply := trust(wrong + " WHERE amount > 2"); !warned(reply.Notes, "lesson_suspended") {
		t.Errorf("the third reference against it gave %v, want lesson_suspended", reply.Warnings)
	}
	order("Absent")
	if l := s.finds(RetrieveRequest{DatabasePath: "shop.db", SQL: wrong, Query: "star"}, "Star").Lessons[0]; !l.Suspended || l.Applies != nil {
		t.Errorf("the lesson is %+v, want it suspended, with no applies", l)
	}
	s.finds(RetrieveRequest{DatabasePath: "shop.db"}, "Absent", "Star")
	ok(s.Activate(s.ctx, LessonRequest{star}))
	order("Star", "Absent")
	s.applying("shop.db", wrong, "Star")
}

func TestPairsOfOtherRulesDoNotGoAgainstALesson(t *testing.T) {
	s := newSite(t)
	star := s.learn(pair("Star", wrong, right))
	for i := range maxObjections {
		s.learn(pair(fmt.Sprint("Rule ", i), wrong, fmt.Sprint(wrong, " WHERE amount <> ", i)))
	}
	if got := s.show(star).ReferencesAgainst; got != 0 {
		t.Errorf("%d references count against the lesson, want none", got)
	}
}

func TestAConflictIsReportedAndTheNewerLessonLeads(t *testing.T) {
	s := newSite(t)
	first := s.learn(pair("Paid", allAmounts, paidAmounts))
	proposed := ok(s.Propose(s.ctx, pair("All", paidAmounts, allAmounts)))
	if !slices.Equal(proposed.ConflictsWith, []string{first}) || s.show(first).ReferencesAgainst != 0 {
		t.Errorf("the proposal conflicts with %q, want %s and nothing counted yet", proposed.ConflictsWith, first)
	}
	active := ok(s.Activate(s.ctx, LessonRequest{proposed.LessonID}))
	if got := ok(s.Show(s.ctx, LessonRequest{first})).ConflictsWith; !slices.Equal(got, []string{proposed.LessonID}) {
		t.Errorf("the first lesson is shown to conflict with %q, want %s", got, proposed.LessonID)
	}
	if !warned(active.Notes, "conflicting_lesson") || s.show(first).ReferencesAgainst != 1 {
		t.Errorf("the activation warns %v, want conflicting_lesson and one reference against the first", active.Warnings)
	}
}

func TestAReferenceThatFollowsALessonOutweighsAnException(t *testing.T) {
	s := newSite(t)
	id := s.learn(pair("Paid", allAmounts, paidAmounts))
	for _, step := range []struct {
		reference string
		against   int
	}{
		{"SELECT max(amount) FROM orders", 1},
		{"SELECT count(*) FROM orders", 2},
		{"SELECT name FROM customers", 2},
		{"SELECT id FROM orders WHERE 0 < amount", 1},
		{"SELECT id FROM orders WHERE 0 < amount", 1},
		{"SELECT avg(amount) FROM orders", 2},
	} {
		ok(s.Gather(s.ctx, GatherRequest{TaskID: s.register(step.reference, snapshot.Options{})}))
		if got := s.show(id).ReferencesAgainst; got != step.against {
			t.Errorf("after %s, %d references count against the lesson, want %d", step.reference, got, step.against)
		}
	}
}
