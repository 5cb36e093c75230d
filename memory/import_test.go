package memory

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func (s *site) exportYAML(path string) string {
	var text strings.Builder
	ok(0, s.Export(s.ctx, ExportRequest{Format: YAML, DatabasePath: path}, &text))
	return text.String()
}

func TestLessonsTravelThroughATeamsFile(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Paid", allAmounts, paidAmounts).saying("Paid", "Note: samples are free.", "money"))
	s.learn(answer("Known", hasCustomer))
	ok(s.Propose(s.ctx, pair("Only proposed", wrong, right)))
	ok(s.Retire(s.ctx, RetireRequest{LessonID: s.learn(pair("Retired", wrong, right))}))
	const want = `lessons:
  - title: Paid
    rule: 'Note: samples are free.'
    wrong: ` + allAmounts + `
    right: ` + paidAmounts + `
    tags: [money]
  - title: Known
    rule: Known.
    assumption:
      kind: not_null
      table: orders
      columns: [customer]
`
	if got := s.exportYAML(""); got != want {
		t.Fatalf("the export is\n%swant\n%s", got, want)
	}
	s.database("other.db", shop)
	if got := s.exportYAML("other.db"); got != "lessons:\n" {
		t.Errorf("the export of another database is\n%swant no lesson", got)
	}
	s.writeTeamFile(want)
	s.applying("shop.db", allAmounts, "Paid")

	colleague := newSite(t)
	colleague.refused(errOf(colleague.Import(s.ctx, ImportRequest{DatabasePath: "shop.db"})), verb.NotFound, "cf-eval.yaml")
	colleague.writeTeamFile(want + "  - {title: Alike, wrong: SELECT 1, right: SELECT 0 + 1}\n  - {title: Half, wrong: SELECT 1}\n")
	hit := colleague.applying("shop.db", allAmounts, "Paid").Lessons[0]
	if _, err := os.Stat(colleague.root); err == nil || hit.LessonID != "cf-eval.yaml:2" {
		t.Errorf("the lesson is %s and the state root gives %v, want cf-eval.yaml:2 and no state", hit.LessonID, err)
	}
	colleague.finds(RetrieveRequest{DatabasePath: "shop.db", Tags: []string{"Money"}}, "Paid")
	colleague.finds(RetrieveRequest{DatabasePath: "shop.db", Query: "sample"}, "Paid")
	colleague.refused(errOf(colleague.Retire(s.ctx, RetireRequest{LessonID: hit.LessonID})), verb.NotFound, "a line of a file")

	for range 2 {
		reply := ok(colleague.Import(s.ctx, ImportRequest{DatabasePath: "shop.db"}))
		if len(reply.Lessons) != 2 || reply.Refused != 2 {
			t.Errorf("the import gave %+v, want two lessons and two refusals", reply)
		}
		for _, line := range []string{"cf-eval.yaml:13: this lesson is refused: invalid_evidence", "cf-eval.yaml:14:"} {
			if got := fmt.Sprint(reply.Warnings); !strings.Contains(got, line) {
				t.Errorf("the import warns %s, want %q", got, line)
			}
		}
	}
	if got := colleague.exportYAML("shop.db"); got != want {
		t.Errorf("after the import the export is\n%swant\n%s", got, want)
	}
}

func TestLessonsFollowAMovedDatabase(t *testing.T) {
	s := newSite(t)
	s.learn(pair("Paid", allAmounts, paidAmounts))
	ok(0, os.Rename(filepath.Join(s.data, "shop.db"), filepath.Join(s.data, "store.db")))
	s.applying("store.db", allAmounts)
	s.refused(s.Export(s.ctx, ExportRequest{DatabasePath: "shp.db"}, io.Discard), verb.NotFound, "shp.db")
	file := evaluate.ParseTeamFile("moved.yaml", s.exportYAML("shop.db"))
	ok(s.Import(s.ctx, ImportRequest{DatabasePath: "store.db", File: &file}))
	s.applying("store.db", allAmounts, "Paid")
}

func TestRetiringALessonNamesItsCopyInTheTeamsFile(t *testing.T) {
	s := newSite(t)
	id := s.learn(pair("Paid", allAmounts, paidAmounts))
	s.writeTeamFile(s.exportYAML(""))
	if got := fmt.Sprint(ok(s.Retire(s.ctx, RetireRequest{LessonID: id})).Warnings); !strings.Contains(got, "cf-eval.yaml:2") {
		t.Errorf("retiring warns %s, want the entry cf-eval.yaml:2 named", got)
	}
}
