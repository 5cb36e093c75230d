package judge

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

var errUndecided = &sandbox.Failure{
	Reason: sandbox.Nondeterministic,
	Message: "the results differ, but SQL allows the reference too many answers here to tell whether the candidate's is " +
		"one of them; give the reference's subqueries and windows a full ORDER BY, and aggregate its bare columns",
}

// weighSteadyPart compares what no choice can move, when the answers are too many to list.
func (j *Judge) weighSteadyPart(a, b *answers) (Outcome, error) {
	if isWrite(a.results[0], b.results[0]) {
		return Unfinished, errUndecided
	}
	degrees := make([]choice.Variability, len(a.results[0].Columns))
	for _, side := range []*answers{a, b} {
		if !side.sampled {
			continue
		}
		own := side.query.Variabilities()
		if own == nil {
			return j.weighRowByRow(a, b)
		}
		for i := range own {
			degrees[i] = max(degrees[i], own[i])
		}
	}
	var steady [2]layout
	for i, side := range []*answers{a, b} {
		l := side.layouts[0]
		if side.sampled && side.query.Outer {
			var err error
			if l, err = j.layoutOf(side.query, side.results[0]); err != nil {
				return Unfinished, err
			}
		}
		steady[i] = layout{rows: steadyRows(l.rows, degrees), ties: l.ties}
	}
	rules := j.Rules
	if rules.Comparison == snapshot.Ordered && (a.sampled && a.query.SortsByChoice() || b.sampled && b.query.SortsByChoice()) {
		rules.Comparison = snapshot.Multiset
	}
	switch {
	case !rules.meet(steady[0], steady[1]):
		return Different, nil
	case !slices.Contains(degrees, choice.Loose):
		return Match, nil
	}
	return j.weighRowByRow(a, b)
}

func steadyRows(rows []sandbox.Row, degrees []choice.Variability) []sandbox.Row {
	steady := make([]sandbox.Row, len(rows))
	for i, row := range rows {
		values := row.Values()
		for column, degree := range degrees {
			switch {
			case degree == choice.Loose:
				values[column] = sandbox.Value{}
			case degree == choice.Permuted && values[column].Kind() == sandbox.KindText:
				bytes := []byte(values[column].String())
				slices.Sort(bytes)
				values[column] = sandbox.Blob(bytes)
			}
		}
		steady[i] = sandbox.NewRow(values...)
	}
	return steady
}

// folded erases what the built-in collations ignore: ASCII letter case and trailing spaces.
func folded(result *sandbox.Result) *sandbox.Result {
	plain := &sandbox.Result{Columns: result.Columns, Rows: make([]sandbox.Row, len(result.Rows))}
	for i, row := range result.Rows {
		plain.Rows[i] = sandbox.NewRow(foldedValues(row.Values())...)
	}
	if result.Effect == nil {
		return plain
	}
	plain.Effect = new(*result.Effect)
	plain.Effect.Histories, plain.Effect.Fixed = nil, nil
	for _, h := range result.Effect.Histories {
		h.Rows = slices.Clone(h.Rows)
		for i, row := range h.Rows {
			h.Rows[i].Before, h.Rows[i].After = foldedValues(row.Before), foldedValues(row.After)
		}
		plain.Effect.Histories = append(plain.Effect.Histories, h)
	}
	return plain
}

func foldedValues(values []sandbox.Value) []sandbox.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if v.Kind() == sandbox.KindText {
			values[i] = sandbox.Text(schema.Fold(strings.TrimRight(v.String(), " ")))
		}
	}
	return values
}

// weighRowByRow accepts an answer each of whose rows the other query was seen to give:
// the choices of different groups are made independently.
func (j *Judge) weighRowByRow(a, b *answers) (Outcome, error) {
	for _, sides := range [][2]*answers{{a, b}, {b, a}} {
		var seen []sandbox.Row
		for _, l := range sides[0].layouts {
			seen = append(seen, l.rows...)
		}
		for _, result := range sides[1].results {
			sameSize := func(r *sandbox.Result) bool { return len(r.Rows) == len(result.Rows) }
			if !sides[0].sampled || !slices.ContainsFunc(sides[0].results, sameSize) {
				continue
			}
			c := j.classify(seen, result.Rows)
			c.ofAll(seen)
			known := len(c.ids)
			if c.ofAll(result.Rows); len(c.ids) == known {
				return Match, nil
			}
		}
	}
	return Unfinished, errUndecided
}
