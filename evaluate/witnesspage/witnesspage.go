// Package witnesspage lays out a witness for people: its rows and parameters, and two results or
// effects side by side with their difference marked.
package witnesspage

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/casepage"
)

const maxRows = 20

// Query is one side of a witness. Its SQL, if known, says which columns of a wide table matter.
type Query struct{ Name, SQL string }

// Witness adds w to the page, unless it is nil.
func Witness(p *page.Page, w *evaluate.Witness, reference, candidate Query) {
	if w == nil {
		return
	}
	if len(w.Operations) == 0 {
		p.Section("Witness: a database with no rows")
	} else {
		p.Section("Witness: a valid database of %s", page.Count(len(w.Operations), "invented row"))
	}
	left := newSide(reference.Name, "-", w.ReferenceColumns, w.ReferenceResult)
	right := newSide(candidate.Name, "+", w.CandidateColumns, w.CandidateResult)
	legend := mark(left, right)
	changes := changesOf(w.ReferenceEffect, w.CandidateEffect)

	needed := needsOf(reference.SQL, candidate.SQL)
	needed.require(left.columns, func(column int) bool { return left.telling(right, column) })
	needed.require(right.columns, func(column int) bool { return right.telling(left, column) })
	needed.requireRefused(w.ReferenceEffect)
	needed.requireRefused(w.CandidateEffect)
	for _, c := range changes {
		needed.require(c.columns(), c.telling)
	}
	results := func(title string) {
		p.Section("%s", title)
		p.Tables(left.table(page.Good, needed), right.table(page.Bad, needed))
		if legend != "" {
			p.Line("%s", legend)
		}
	}

	switch {
	case len(w.Operations) == 0:
	case reference.SQL == "" || candidate.SQL == "":
		casepage.Operations(p, w.Operations, nil)
	default:
		casepage.Operations(p, w.Operations, needed.of)
	}
	parameters(p, w.Parameters, reference.SQL, candidate.SQL)
	environment(p, w.Environment)
	if w.ReferenceEffect == nil && w.CandidateEffect == nil {
		results("Results on it")
	} else {
		p.Section("What each does to it")
		outcome(p, reference.Name, w.ReferenceEffect)
		outcome(p, candidate.Name, w.CandidateEffect)
		for _, c := range changes {
			p.Tables(c.tables(reference.Name, candidate.Name, needed)...)
		}
		if !reflect.DeepEqual(w.ReferenceResult, w.CandidateResult) || len(w.ReferenceColumns) != len(w.CandidateColumns) {
			results("What each returns")
		}
	}
	p.Omitted(w.RowsOmitted, "more result row")
	if w.Note != "" {
		p.Line("%s", w.Note)
	}

	if len(w.Novelties) > 0 {
		p.Section("Not in today's data; if it cannot happen, add the assumption")
	}
	for _, novelty := range w.Novelties {
		p.Line("%s", novelty.Description)
		p.JSON(novelty.Assumption)
	}
}

// environment names the parts that the witness depends on.
func environment(p *page.Page, e value.Environment) {
	if !e.Now.IsZero() {
		p.Field("Clock", e.Now.Format(time.RFC3339Nano))
	}
	if e.TimeZone != "" {
		p.Field("Time zone", "TZ="+e.TimeZone)
	}
	if !e.EnforcesKeys() {
		p.Field("Enforcement", "PRAGMA foreign_keys = OFF")
	}
}

func (s *side) table(tone page.Tone, needed needs) page.Table {
	t := page.Table{Header: append([]string{""}, s.columns...), Keys: 1, Needs: needed.afterMark(s.columns)}
	t.Title = fmt.Sprintf("%s: %s", s.name, page.Count(len(s.rows), "row"))
	shown := make([]int, len(s.rows))
	for i := range shown {
		shown[i] = i
	}
	if len(shown) > maxRows {
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(s.marks[b], s.marks[a]) })
		shown = shown[:maxRows]
		slices.Sort(shown)
		t.Title += fmt.Sprintf(", %d shown", maxRows)
	}
	for _, i := range shown {
		cells := append([]page.Cell{{Text: s.marks[i], Tone: tone}}, s.rows[i]...)
		for column := range s.columns {
			if s.marks[i] != "" && !s.agreeing[column] {
				cells[column+1].Tone = tone
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
