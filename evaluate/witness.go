package evaluate

import (
	"context"
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// A witness of a few rows can still have a long result, through a recursion or a cross join.
const maxResultRows, maxResultBytes = 100, 16 << 10

func possibleNote(r judge.Roles) string {
	return fmt.Sprintf("SQLite happened to agree here, but SQL leaves a choice open in %[2]s and not in %[1]s; "+
		"%[2]s's result is another that it may give, after an index is added or rows are stored in another order", r.Reference(), r.Candidate())
}

func witnessOf(s search.Setting, found *search.Found) *Witness {
	ruling := found.Ruling
	// The replay has already looked at each key that the witness breaks, and the database remembers.
	script := operation.Script(s.DB.Schema, found.Operations, operation.BrokenIn(context.Background(), s.DB))
	w := &Witness{
		Base: operation.Empty, Operations: found.Operations, Parameters: found.Parameters, SQL: script,
		Environment:      found.Environment,
		ReferenceColumns: ruling.Reference.Columns, CandidateColumns: ruling.Candidate.Columns, Novelties: []Novelty{},
	}
	w.ReferenceEffect, w.CandidateEffect = ruling.Reference.Effect, ruling.Candidate.Effect
	var omitted [2]int
	w.ReferenceResult, omitted[0] = shownRows(ruling.Reference.Rows, ruling.Candidate.Rows)
	w.CandidateResult, omitted[1] = shownRows(ruling.Candidate.Rows, ruling.Reference.Rows)
	w.RowsOmitted = omitted[0] + omitted[1]
	for _, n := range found.Novelties {
		w.Novelties = append(w.Novelties, Novelty(n))
	}
	switch {
	case ruling.OtherPlan:
		w.Note = "an automatic index hides the order of a subquery here; these are the results with PRAGMA automatic_index = OFF, " +
			"as another version of SQLite or other statistics may give them"
	case ruling.Possible:
		w.Note = possibleNote(s.Roles)
	case ruling.Overlaps:
		w.Note = fmt.Sprintf("SQL leaves choices open in both here, but %s can never give the result that %s gave",
			s.Roles.Reference(), s.Roles.Candidate())
	case ruling.Open:
		w.Note = "SQL leaves a choice open here, so a result shown is one of several"
	}
	return w
}

// shownRows unpacks a result. Of a long one, it first drops the rows that both results begin with.
func shownRows(rows, other []value.Row) (shown [][]value.Value, omitted int) {
	shown = [][]value.Value{}
	start := 0
	if max(len(rows), len(other)) > maxResultRows {
		for start < min(len(rows), len(other))-1 && rows[start] == other[start] {
			start++
		}
	}
	size := 0
	for _, row := range rows[start:] {
		if size += len(row); len(shown) == maxResultRows || size > maxResultBytes {
			break
		}
		shown = append(shown, row.Values())
	}
	return shown, len(rows) - len(shown)
}
