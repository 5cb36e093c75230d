package search_test

import (
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
)

func setting(t *testing.T, script string) search.Setting {
	t.Helper()
	return search.Setting{DB: fixture.Open(t, script), Rules: fixture.Rules(t, snapshot.Options{}), Now: fixture.Now}
}

func find(t *testing.T, s search.Setting, reference, candidate string) search.Finding {
	t.Helper()
	finding, err := search.Find(t.Context(), s, reference, candidate, search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return finding
}

func TestAWitnessHasItsParametersAndReplays(t *testing.T) {
	const reference, candidate = "SELECT id FROM sale WHERE cents > :least", "SELECT id FROM sale WHERE cents >= :least"
	s := setting(t, fixture.Shop)
	found := find(t, s, reference, candidate).Found
	if found == nil || len(found.Operations) != 1 || found.Operations[0].Values["cents"] != found.Parameters["least"].Value {
		t.Fatalf("got %+v", found)
	}
	if ruling, err := search.Replay(t.Context(), s, found.Trial, reference, candidate); err != nil || ruling.Outcome != judge.Different {
		t.Errorf("got %+v, %v", ruling, err)
	}
}

func TestOneSearchSettlesEachPairInItsOwnWay(t *testing.T) {
	statements := []string{
		"SELECT count(*) FROM sale", "SELECT count(customer) FROM sale", "SELECT count(cents) FROM sale",
		"SELECT count(*) FROM sale WHERE length(day || 'x') > 0", "SELECT count(*) FROM sael",
	}
	pairs := []search.Pair{{Candidate: 1}, {Candidate: 2}, {Candidate: 3}, {Candidate: 4}}
	result, err := search.Run(t.Context(), setting(t, fixture.Shop), statements, pairs, search.Options{Depth: search.Thorough, Share: true})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Findings
	if f[0].Found == nil || !f[1].Proved || f[1].Trials > 0 || f[2].Coverage == nil || f[2].Trials == 0 || f[3].Failure == nil {
		t.Errorf("got %+v", f)
	}
}

func TestCoveragePutsThePlaceThatDiffersFirst(t *testing.T) {
	const both = "SELECT id FROM sale WHERE (cents * cents = 3 OR cents > 4)"
	c := find(t, setting(t, fixture.Shop), both, both+"\nOR cents * cents = 2").Coverage
	if c.Reached >= c.Goals || c.Unreached[0] != (search.Unreached{
		InCandidate: true, Differs: true, Line: 2, Column: 4, SQL: "cents * cents = 2", Need: "a row on which this is true",
	}) {
		t.Errorf("got %+v", c)
	}
}

func TestWhatWasNotTestedIsAFailure(t *testing.T) {
	const reference, candidate = "SELECT count(*) FROM sale", "SELECT count(*) FROM sale WHERE cents * cents <> 2"
	shut := setting(t, fixture.Shop+"CREATE TRIGGER shut BEFORE INSERT ON sale BEGIN SELECT RAISE(ABORT, 'closed'); END")
	if f := find(t, shut, reference, candidate).Failure; f == nil || f.Reason != search.NotExercised || !strings.Contains(f.Message, "closed") {
		t.Errorf("with no rows: %+v", f)
	}
	late := setting(t, fixture.Shop)
	late.Deadline = time.Now()
	if f := find(t, late, reference, candidate).Failure; f == nil || f.Reason != sandbox.ExecutionLimit {
		t.Errorf("with no time: %+v", f)
	}
}

func TestOnlyAnUntypedCallerSendsAnUnexpectedNull(t *testing.T) {
	const reference, candidate = "SELECT id FROM sale WHERE id <> :p", "SELECT id FROM sale WHERE (id = :p) IS NOT TRUE"
	s := setting(t, fixture.Shop)
	if found := find(t, s, reference, candidate).Found; found == nil || !found.Parameters["p"].Value.IsNull() {
		t.Errorf("got %+v, want a witness with a NULL parameter", found)
	}
	reviewed, ruled := s, s
	reviewed.Roles = judge.Versions
	ruled.Rules.Parameters = assume.Parameters{"p": {Type: "integer"}}
	for name, typed := range map[string]search.Setting{"in a review": reviewed, "under a rule": ruled} {
		if found := find(t, typed, reference, candidate).Found; found != nil {
			t.Errorf("%s: got a witness with %v, want none", name, found.Parameters)
		}
	}
}
