package memory

import (
	"archive/zip"
	"os"
	"testing"
)

// The archive is a state root that the first release wrote for shop.db. The task of Absent has been removed, and Waiting was never activated.
func TestLessonsOfFormat1GainTheirFix(t *testing.T) {
	s := newSite(t)
	archive := ok(zip.OpenReader("testdata/format-1.zip"))
	defer archive.Close()
	ok(0, os.CopyFS(s.root, archive))
	s.database("copy.db", shop)
	s.database("clinic.db", "CREATE TABLE visits (id INTEGER PRIMARY KEY, doctor TEXT, room INT); CREATE TABLE rooms (id INTEGER PRIMARY KEY)")

	s.applying("shop.db", allAmounts, "Paid")
	s.applying("shop.db", paidAmounts)
	s.applying("copy.db", allAmounts)
	s.applying("clinic.db", "SELECT count(doctor) FROM visits", "Star")
	s.applying("clinic.db", "SELECT count(*) FROM visits")
	s.applying("clinic.db", "SELECT id FROM rooms WHERE id NOT IN (SELECT room FROM visits)", "Absent")

	const names = "SELECT name FROM customers"
	s.applying("shop.db", names)
	ok(s.Activate(s.ctx, LessonRequest{ok(s.List(s.ctx, ListRequest{Status: Proposed})).Lessons[0].LessonID}))
	s.applying("shop.db", names, "Waiting")

	for query, want := range map[string]Backing{"paid": ByAttempts, "star": ByChoice} {
		if got := ok(s.Retrieve(s.ctx, RetrieveRequest{Query: query})).Lessons[0].BackedBy; got != want {
			t.Errorf("%s is backed by %s, want %s", query, got, want)
		}
	}
}
