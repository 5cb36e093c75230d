package differential_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/examples/internal/harness"
)

var (
	pairCount = flag.Int("pairs", 150, "how many pairs to draw")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first pair; each further pair has the next")
)

const (
	statesPerPass = 100
	// fewTosses look for another answer, and manyTosses for all of them.
	fewTosses, manyTosses = 3, 500
)

// verdict is what the test reads of a reply.
type verdict struct {
	Status  string
	Proved  bool
	Witness *struct {
		SQL         string
		Parameters  map[string]json.RawMessage
		ForeignKeys *bool `json:"foreign_keys"`
	}
}

func TestVerdictsHoldOnPlainSQLite(t *testing.T) {
	pairs := drawPairs(t)
	tally := map[string]int{}
	for i, reply := range check(t, pairs) {
		var v verdict
		reply.Into(&v)
		p := pairs[i]
		if v.Proved {
			tally["proved"]++
		}
		tally[v.Status]++
		about := fmt.Sprintf("-seed %d -pairs 1\n%s\n%s\n%s", p.seed, p.schema, p.reference.plain, p.candidate.plain)
		if err := object(t, p, v); err != nil {
			t.Errorf("%s\n%v\nthe reply: %.400s", about, err, reply)
		} else if v.Status == "inconclusive" {
			t.Logf("%s\ninconclusive: %s", about, reply.Each("checks", "message"))
		}
	}
	t.Logf("verdicts: %v", tally)
	if n := len(pairs); n >= 100 && (tally["inconclusive"] > n/10 || min(tally["fail"], tally["proved"], tally["pass"]-tally["proved"]) < n/20) {
		t.Errorf("got the verdicts %v, want at most a tenth inconclusive, and a twentieth each of fails, proofs and searched passes", tally)
	}
}

func drawPairs(t *testing.T) []pair {
	text, err := os.ReadFile(filepath.Join("testdata", "grammar.txt"))
	if err != nil {
		t.Fatal(err)
	}
	g, pairs := parseGrammar(string(text)), make([]pair, *pairCount)
	for i := range pairs {
		pairs[i] = g.pair(*firstSeed + uint64(i))
	}
	return pairs
}

// check asks for a verdict on each pair.
func check(t *testing.T, pairs []pair) []harness.Reply {
	site := harness.New(t)
	var requests []any
	for _, p := range pairs {
		path := filepath.Join(site.Data, fmt.Sprint(p.seed, ".sql"))
		if err := os.WriteFile(path, []byte(p.schema), 0o600); err != nil {
			t.Fatal(err)
		}
		rules := harness.Args{}
		for _, name := range p.nullable() {
			rules[name] = harness.Args{"nullable": true}
		}
		requests = append(requests, harness.Args{
			"database_path": path, "reference_sql": p.reference.plain, "candidate_sql": p.candidate.plain, "writes": true, "parameters": rules,
		})
	}
	outcome := site.Pipe("cf-eval", "check", requests...)
	replies := outcome.Replies()
	if len(replies) != len(pairs) {
		t.Fatalf("got %d replies, want %d\n%s", len(replies), len(pairs), outcome.Stderr)
	}
	return replies
}

// object returns what plain SQLite has against a verdict.
func object(t *testing.T, p pair, v verdict) error {
	d, err := open(t.Context(), p)
	if err != nil {
		return err
	}
	defer d.db.Close()
	switch v.Status {
	case "pass":
		return d.refutePass()
	case "fail":
		return d.replayWitness(v)
	case "inconclusive":
		return nil
	}
	return errors.New("want a verdict")
}

func (d *database) refutePass() error {
	random := rand.New(rand.NewPCG(d.seed, 3))
	for range statesPerPass {
		s := randomState(random, d.nullable())
		if err := d.load(s); err != nil {
			return err
		}
		reference, err := d.answers(d.reference, 0)
		if err != nil {
			continue // The reference gives no answer to hold the candidate to.
		}
		candidate, err := d.answers(d.candidate, fewTosses)
		if err != nil {
			return fmt.Errorf("a pass, but only the candidate fails (%w) on\n%s", err, s)
		}
		if len(candidate.times) == 1 && candidate.given == reference.given {
			continue
		}
		if reference, err = d.answers(d.reference, manyTosses); err != nil {
			return err
		}
		if stray, found := candidate.strayFrom(reference); found && reference.complete() {
			return fmt.Errorf("a pass, but on\n%s\nthe reference gives %s\nand the candidate   %s", s, reference.given, stray)
		}
	}
	return nil
}

func (d *database) replayWitness(v verdict) error {
	w := v.Witness
	if w == nil {
		return errors.New("a fail with no witness")
	}
	s := state{script: w.SQL, parameters: map[string]any{}, foreignKeys: w.ForeignKeys == nil || *w.ForeignKeys}
	for name, raw := range w.Parameters {
		s.parameters[name] = decode(raw)
	}
	if err := d.load(s); err != nil {
		return fmt.Errorf("the witness is not valid (%w):\n%s", err, s)
	}
	reference, referenceErr := d.answers(d.reference, manyTosses)
	candidate, candidateErr := d.answers(d.candidate, manyTosses)
	if err := errors.Join(referenceErr, candidateErr); err != nil {
		return fmt.Errorf("the witness does not replay (%w):\n%s", err, s)
	}
	if _, found := candidate.strayFrom(reference); !found {
		return fmt.Errorf("a fail, but the reference too can give %s on the witness\n%s", candidate.given, s)
	}
	return nil
}

// decode reads a parameter's value: JSON's own, or a number in an object that names its type.
func decode(raw json.RawMessage) any {
	var tagged struct{ Integer *json.Number }
	if json.Unmarshal(raw, &tagged) == nil && tagged.Integer != nil {
		raw = []byte(*tagged.Integer)
	}
	var whole *int64
	if json.Unmarshal(raw, &whole) == nil && whole != nil && !strings.ContainsAny(string(raw), ".eE") {
		return *whole
	}
	var other any
	_ = json.Unmarshal(raw, &other) // It is part of a reply that was read.
	return other
}

// answers is what a statement was seen to give on a state.
type answers struct {
	// given is its answer as it is written.
	given string
	times map[string]int
}

func (d *database) answers(s statement, tosses int) (answers, error) {
	given, err := d.answer(s, s.plain)
	if s.tossed == s.plain {
		return answers{given, map[string]int{given: manyTosses}}, err
	}
	a := answers{given, map[string]int{given: 1}}
	for i := 0; i < tosses && err == nil; i++ {
		var tossed string
		tossed, err = d.answer(s, s.tossed)
		a.times[tossed]++
	}
	return a, err
}

// complete reports whether each answer came so often that none is likely to be missing.
func (a answers) complete() bool {
	const often = 6
	return slices.Min(slices.Collect(maps.Values(a.times))) >= often
}

// strayFrom returns an answer of the candidate that is a difference: the one that SQLite gave, if the
// reference can never give that, or any other where the reference has only one.
func (a answers) strayFrom(reference answers) (stray string, found bool) {
	if reference.times[a.given] == 0 {
		return a.given, true
	}
	for _, other := range slices.Sorted(maps.Keys(a.times)) {
		if len(reference.times) == 1 && other != reference.given {
			return other, true
		}
	}
	return "", false
}
