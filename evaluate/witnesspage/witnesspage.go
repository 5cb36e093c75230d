// Package witnesspage lays out a witness for people: its rows and parameters, and two results or
// effects side by side with their difference marked.
package witnesspage

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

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
	if reference.SQL == "" || candidate.SQL == "" {
		casepage.Operations(p, w.Operations)
	} else {
		casepage.Operations(p, w.Operations, reference.SQL, candidate.SQL)
	}
	parameters(p, w.Parameters, reference.SQL, candidate.SQL)
	if w.ReferenceEffect == nil && w.CandidateEffect == nil {
		results(p, "Results on it", w, reference, candidate)
	} else {
		effects(p, [2]string{reference.Name, candidate.Name}, [2]*value.Effect{w.ReferenceEffect, w.CandidateEffect})
		if !reflect.DeepEqual(w.ReferenceResult, w.CandidateResult) || len(w.ReferenceColumns) != len(w.CandidateColumns) {
			results(p, "What each returns", w, reference, candidate)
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

func results(p *page.Page, title string, w *evaluate.Witness, reference, candidate Query) {
	left := newSide(reference.Name, "-", w.ReferenceColumns, w.ReferenceResult)
	right := newSide(candidate.Name, "+", w.CandidateColumns, w.CandidateResult)
	legend := mark(left, right)
	p.Section("%s", title)
	p.Tables(left.table(page.Good), right.table(page.Bad))
	if legend != "" {
		p.Line("%s", legend)
	}
}

func (s *side) table(tone page.Tone) page.Table {
	t := page.Table{Header: append([]string{""}, s.columns...), Keys: 1}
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
