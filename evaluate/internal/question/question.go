// Package question turns a difference between two statements into one question, to be answered
// yes or no by a person who reads no SQL.
package question

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Question picks one of two statements by a yes, and the other by a no.
type Question struct {
	Text              string
	YesPicksReference bool
}

// Example is an invented state, and the two answers that differ on it.
type Example struct {
	Rules                judge.Equality
	Rows                 []operation.Operation
	Parameters           value.Parameters
	Environment          value.Environment
	Reference, Candidate Answer
}

// Answer is what a statement did. Effect is nil unless it is a write.
type Answer struct {
	Columns []string
	Rows    [][]value.Value
	Effect  *value.Effect
}

func (a Answer) result() *value.Result {
	result := &value.Result{Columns: a.Columns}
	for _, r := range a.Rows {
		result.Rows = append(result.Rows, value.NewRow(r...))
	}
	return result
}

// On asks which answer is wanted on an example.
func On(e Example) Question {
	a, b := e.Reference.Columns, e.Candidate.Columns
	q, found := e.aboutEffects()
	switch {
	case found:
	case len(a) != len(b):
		return Question{fmt.Sprintf("Should the answer show %s, rather than %s?", columns(a), columns(b)), true}
	case e.Rules.Describe(e.Reference.result(), e.Candidate.result()) == judge.Columns && columns(a) != columns(b):
		return Question{fmt.Sprintf("Should the columns be %s in that order, rather than %s?", columns(a), columns(b)), true}
	default:
		q = e.aboutRows()
	}
	q.Text = suppose(e.Rows, e.Parameters) + " " + circumstances(e.Environment) + q.Text
	return q
}

// Today asks about a difference that only the user's own rows show. Of those it may give counts, and no more.
func Today(reference int, referenceRows, candidateRows *int) Question {
	if referenceRows != nil && candidateRows != nil && *referenceRows != *candidateRows {
		return Question{
			fmt.Sprintf("On today's data, should the answer have %s, rather than %d?", page.Count(*referenceRows, "row"), *candidateRows), true,
		}
	}
	return Question{
		fmt.Sprintf("When the two drafts are run on today's data, is the outcome of draft %d the one that you expect?", reference), true,
	}
}

func (e Example) aboutRows() Question {
	a, b := e.Reference.Rows, e.Candidate.Rows
	missing, extra := e.lacking(a, b), e.lacking(b, a)
	switch {
	case missing != nil && extra != nil && len(a) == 1 && len(b) == 1 && len(missing) == 1:
		return Question{fmt.Sprintf("Should the answer be %s, rather than %s?", text(missing[0]), text(extra[0])), true}
	case missing != nil && extra != nil:
		x, y := e.contrast(missing, extra)
		return Question{fmt.Sprintf("Should the answer include %s, rather than %s?", x, y), true}
	case missing != nil:
		return Question{fmt.Sprintf("Should the answer include %s?", row(e.Reference.Columns, missing)), true}
	case extra != nil:
		return Question{fmt.Sprintf("Should the answer include %s?", row(e.Candidate.Columns, extra)), false}
	}
	for _, r := range a {
		if n, m := e.count(r, a), e.count(r, b); n != m && e.Rules.Comparison != snapshot.Set {
			return Question{fmt.Sprintf("Should the answer list %s %s, rather than %s?", row(e.Reference.Columns, r), times(n), times(m)), true}
		}
	}
	for i := range min(len(a), len(b)) {
		if !e.same(a[i], b[i]) && e.Rules.Comparison == snapshot.Ordered {
			x, y := e.contrast(a[i], b[i])
			return Question{fmt.Sprintf("Should row %d of the answer be %s, rather than %s?", i+1, x, y), true}
		}
	}
	return Question{"Is the reference's result, as the example shows it, the one that you expect?", true} // The difference is past the rows shown.
}

// contrast words two rows by their first column and those in which they differ.
func (e Example) contrast(a, b []value.Value) (string, string) {
	var names [2][]string
	var values [2][]value.Value
	for i := range a {
		if i == 0 || !e.same(a[i:i+1], b[i:i+1]) {
			names[0], values[0] = append(names[0], e.Reference.Columns[i]), append(values[0], a[i])
			names[1], values[1] = append(names[1], e.Candidate.Columns[i]), append(values[1], b[i])
		}
	}
	if len(a) > 1 {
		return "a row with " + fields(headings(names[0]), values[0]), "one with " + fields(headings(names[1]), values[1])
	}
	return row(names[0], a), row(names[1], b)
}

// lacking returns the first of some rows that others do not have, or nil.
func (e Example) lacking(rows, others [][]value.Value) []value.Value {
	if i := slices.IndexFunc(rows, func(r []value.Value) bool { return e.count(r, others) == 0 }); i >= 0 {
		return rows[i]
	}
	return nil
}

func (e Example) count(r []value.Value, rows [][]value.Value) (n int) {
	for _, other := range rows {
		if e.same(r, other) {
			n++
		}
	}
	return n
}

func (e Example) same(a, b []value.Value) bool {
	one := func(r []value.Value) *value.Result {
		return Answer{Columns: make([]string, len(r)), Rows: [][]value.Value{r}}.result()
	}
	equal, err := e.Rules.Equal(one(a), one(b))
	return equal && err == nil
}

// circumstances words the environment of an example, with a space after each sentence.
func circumstances(e value.Environment) (text string) {
	if !e.Now.IsZero() {
		text += "It is " + e.Now.Format("Monday, 2 January 2006, 15:04:05") + " UTC. "
	}
	if e.TimeZone != "" {
		text += "The local time zone is " + e.TimeZone + ". "
	}
	if !e.EnforcesKeys() {
		text += "The database does not enforce its foreign keys. "
	}
	return text
}
