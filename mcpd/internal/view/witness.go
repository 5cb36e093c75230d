package view

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Witness is a witness of which parts may be left out. Its own fields hide those of the same name in the embedded one.
type Witness struct {
	evaluate.Witness
	OperationsOmitted int    `json:"operations_omitted,omitempty"`
	SQL               string `json:"sql,omitempty"`

	ReferenceColumns []string        `json:"reference_columns,omitzero"`
	ReferenceResult  [][]value.Value `json:"reference_result,omitzero"`
	CandidateColumns []string        `json:"candidate_columns,omitzero"`
	CandidateResult  [][]value.Value `json:"candidate_result,omitzero"`

	DraftColumns       []string        `json:"draft_columns,omitzero"`
	DraftResult        [][]value.Value `json:"draft_result,omitzero"`
	DraftEffect        *value.Effect   `json:"draft_effect,omitempty"`
	AlternativeColumns []string        `json:"alternative_columns,omitzero"`
	AlternativeResult  [][]value.Value `json:"alternative_result,omitzero"`
	AlternativeEffect  *value.Effect   `json:"alternative_effect,omitempty"`
}

// witness returns the witness of the entry at an index of a list, for two statements.
func (c *cutter) witness(index int, whole *evaluate.Witness, statements ...string) *Witness {
	if whole == nil {
		return nil
	} else if index >= c.witnesses {
		c.note("witnesses")
		return nil
	}
	w := &Witness{
		Witness: *whole, SQL: whole.SQL,
		ReferenceColumns: append([]string{}, whole.ReferenceColumns...), ReferenceResult: append([][]value.Value{}, whole.ReferenceResult...),
		CandidateColumns: append([]string{}, whole.CandidateColumns...), CandidateResult: append([][]value.Value{}, whole.CandidateResult...),
	}
	if c.full {
		return w
	}
	w.SQL = ""
	c.note("witness.sql")
	needed := whole.OperationsFor(statements...)
	if !slices.EqualFunc(needed, whole.Operations, func(a, b operation.Operation) bool { return len(a.Values) == len(b.Values) }) {
		c.note("witness columns and parent rows that neither statement names")
	}
	w.Operations, w.OperationsOmitted = first(c, needed, c.operations, "witness rows")
	w.Novelties, _ = first(c, w.Novelties, c.rows, "novelties")
	c.cutResults(w)
	w.ReferenceEffect, w.CandidateEffect = c.effect(w.ReferenceEffect, statements), c.effect(w.CandidateEffect, statements)
	return w
}

// ofDraft names the sides of a witness in which neither is trusted.
func (w *Witness) ofDraft() *Witness {
	if w == nil {
		return nil
	}
	renamed := &Witness{
		Witness: w.Witness, OperationsOmitted: w.OperationsOmitted, SQL: w.SQL,
		DraftColumns: w.ReferenceColumns, DraftResult: w.ReferenceResult, DraftEffect: w.ReferenceEffect,
		AlternativeColumns: w.CandidateColumns, AlternativeResult: w.CandidateResult, AlternativeEffect: w.CandidateEffect,
	}
	renamed.ReferenceEffect, renamed.CandidateEffect = nil, nil
	return renamed
}

// cutResults keeps the rows and columns in which the two results differ before any others.
func (c *cutter) cutResults(w *Witness) {
	a, b := w.ReferenceResult, w.CandidateResult
	cut := func(rows, others [][]value.Value) [][]value.Value {
		occurs := func(row []value.Value, in [][]value.Value) int {
			return len(slices.DeleteFunc(slices.Clone(in), func(r []value.Value) bool { return !slices.Equal(r, row) }))
		}
		kept := c.preferring(len(rows), c.rows, "result rows",
			func(i int) bool { return occurs(rows[i], rows) != occurs(rows[i], others) },
			func(i int) bool { return i >= len(others) || !slices.Equal(rows[i], others[i]) })
		w.RowsOmitted += len(rows) - len(kept)
		return pick(rows, kept)
	}
	w.ReferenceResult, w.CandidateResult = cut(a, b), cut(b, a)
	if width := len(w.ReferenceColumns); width == len(w.CandidateColumns) {
		kept := c.preferring(width, c.columns, "result columns", func(i int) bool {
			return i == 0 || !slices.EqualFunc(a, b, func(x, y []value.Value) bool { return x[i] == y[i] })
		})
		w.ReferenceColumns, w.ReferenceResult = pick(w.ReferenceColumns, kept), pickColumns(w.ReferenceResult, kept)
		w.CandidateColumns, w.CandidateResult = pick(w.CandidateColumns, kept), pickColumns(w.CandidateResult, kept)
	}
}

// effect keeps the columns that a write changes before those that it names, and those before the rest.
func (c *cutter) effect(whole *value.Effect, statements []string) *value.Effect {
	if whole == nil {
		return nil
	}
	var named []string
	for _, sql := range statements {
		names, _ := syntax.Words(sql)
		named = append(named, names...)
	}
	e := &value.Effect{Refusal: whole.Refusal}
	for _, t := range whole.Tables {
		kept := c.preferring(len(t.Columns), c.columns, "columns of changed rows",
			func(i int) bool {
				return i == 0 || slices.ContainsFunc(t.Changed, func(r value.RowChange) bool { return r.Before[i] != r.After[i] })
			},
			func(i int) bool { return slices.Contains(named, schema.Fold(t.Columns[i])) })
		added, _ := first(c, t.Added, c.operations, "changed rows")
		changed, _ := first(c, t.Changed, c.operations, "changed rows")
		removed, _ := first(c, t.Removed, c.operations, "changed rows")
		cut := value.TableEffect{
			Table: t.Table, Columns: pick(t.Columns, kept), Added: pickColumns(added, kept), Removed: pickColumns(removed, kept),
		}
		for _, r := range changed {
			cut.Changed = append(cut.Changed, value.RowChange{Before: pick(r.Before, kept), After: pick(r.After, kept)})
		}
		e.Tables = append(e.Tables, cut)
	}
	return e
}

// preferring returns at most so many of the indexes below n, in order. It takes those that pass an earlier test first.
func (c *cutter) preferring(n, most int, what string, tests ...func(int) bool) []int {
	indexes, ranks := make([]int, n), make([]int, n)
	for i := range indexes {
		indexes[i] = i
		for ranks[i] < len(tests) && !tests[ranks[i]](i) {
			ranks[i]++
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return ranks[a] - ranks[b] })
	indexes, _ = first(c, indexes, most, what)
	slices.Sort(indexes)
	return indexes
}

func pick[T any](list []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = list[index]
	}
	return picked
}

func pickColumns(rows [][]value.Value, indexes []int) [][]value.Value {
	picked := make([][]value.Value, len(rows))
	for i, row := range rows {
		picked[i] = pick(row, indexes)
	}
	return picked
}
