package judge

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// steadyParts is what no inner choice can move in the answers of two queries.
type steadyParts struct {
	Equality
	layouts [2]layout
	// columns holds the greater variability of each column.
	columns []choice.Variability
	// unordered is set if order counts, but a choice may decide it.
	unordered bool
}

// steadyParts returns nil for writes, and if a choice may decide which rows there are.
func (o *overlap) steadyParts(a, b *answers) (*steadyParts, error) {
	if isWrite(a.results[0], b.results[0]) {
		return nil, nil
	}
	s := &steadyParts{Equality: o.Equality, columns: make([]choice.Variability, len(a.results[0].Columns))}
	for i, side := range []*answers{a, b} {
		s.layouts[i] = side.layouts[0]
		if !side.sampled {
			continue
		}
		own := side.query.Variabilities()
		if own == nil {
			return nil, nil
		}
		for n, v := range own {
			if v.Degree > s.columns[n].Degree || v.Degree == s.columns[n].Degree && v.Members != nil {
				s.columns[n] = v
			}
		}
		var err error
		if s.layouts[i], err = o.layoutOf(side.query, side.results[0]); err != nil {
			return nil, err
		}
		if o.Comparison == snapshot.Ordered && side.query.SortsByChoice() {
			s.Comparison, s.unordered = snapshot.Multiset, true
		}
	}
	return s, nil
}

// differ reports whether the two disagree whatever stands in the loose columns, and however the others are permuted.
func (s *steadyParts) differ() bool {
	return s.compare(func(row []value.Value, column int) string {
		bytes := []byte(row[column].String())
		slices.Sort(bytes)
		return string(bytes)
	}) == Different
}

// match reports whether the two disagree in nothing but the order of members that may come in every order.
func (s *steadyParts) match() bool {
	unknown := func(v choice.Variability) bool { return v.Degree != choice.Still && v.Members == nil }
	if s.unordered || slices.ContainsFunc(s.columns, unknown) {
		return false
	}
	return s.compare(s.sortedMembers) == Match
}

// sortedMembers returns the members of a concatenation in sorted order, each with those that stand beside it in other lists.
func (s *steadyParts) sortedMembers(row []value.Value, column int) string {
	own := s.columns[column]
	members := own.Members(row[column].String())
	for i, other := range s.columns {
		if i == column || other.Leader != own.Leader {
			continue
		}
		// A list that skips a NULL is shorter, and no longer lines up.
		if beside := other.Members(row[i].String()); len(beside) == len(members) {
			for n := range members {
				members[n] += "\x01" + beside[n]
			}
		}
	}
	slices.Sort(members)
	return strings.Join(members, "\x00")
}

// compare meets the two layouts with their loose columns blank, and their permuted ones in a canonical form.
func (s *steadyParts) compare(canonical func(row []value.Value, column int) string) Outcome {
	var steady [2]layout
	for i, l := range s.layouts {
		steady[i] = layout{rows: make([]value.Row, len(l.rows)), ties: l.ties}
		for n, row := range l.rows {
			given := row.Values()
			values := slices.Clone(given)
			for column, v := range s.columns {
				switch {
				case v.Degree == choice.Loose:
					values[column] = value.Value{}
				case v.Degree == choice.Permuted && given[column].Kind() == value.KindText:
					values[column] = value.Text(canonical(given, column))
				case v.Degree == choice.Permuted && given[column].Kind() == value.KindBlob:
					values[column] = value.Blob([]byte(canonical(given, column)))
				}
			}
			steady[i].rows[n] = value.NewRow(values...)
		}
	}
	return s.meet(steady[0], steady[1])
}

// weighSteadyParts rules when the answers are too many to list.
func (o *overlap) weighSteadyParts() (Outcome, error) {
	steady, err := o.steadyParts(o.reference, o.candidate)
	switch {
	case err != nil:
		return Unfinished, err
	case steady != nil && steady.differ():
		return Different, nil
	case steady != nil && steady.match():
		return Match, nil
	case isWrite(o.reference.results[0], o.candidate.results[0]):
		return Unfinished, o.tooManyAnswers()
	}
	for _, sides := range o.sides() {
		if found, err := o.combines(sides[0], sides[1].results); found || err != nil {
			return Match, err
		}
	}
	return Unfinished, o.tooManyAnswers()
}

// combines reports whether one of the wanted results is made of rows that a side was seen to give, each in
// its place and no more often. The choices of different groups are independent, so the side can give it too.
func (o *overlap) combines(side *answers, wanted []*value.Result) (bool, error) {
	if !side.sampled {
		return false, nil
	}
	places, err := o.placesOf(side)
	if err != nil {
		return false, err
	}
	var lists [][]value.Row
	for _, result := range slices.Concat(side.results, wanted) {
		lists = append(lists, result.Rows)
	}
	classes := o.classify(lists...)
	type placedRow struct{ place, class int32 }
	count := func(result *value.Result) map[placedRow]int {
		counts := map[placedRow]int{}
		for i, class := range classes.ofAll(result.Rows) {
			counts[placedRow{places(i), class}]++
		}
		return counts
	}
	most := map[placedRow]int{}
	for _, result := range side.results {
		for row, n := range count(result) {
			most[row] = max(most[row], n)
		}
	}
	keepsColumns := o.constantColumns(side.results)
	return slices.ContainsFunc(wanted, func(result *value.Result) bool {
		for row, n := range count(result) {
			if n > most[row] && (most[row] == 0 || o.Comparison != snapshot.Set) {
				return false
			}
		}
		sameSize := func(seen *value.Result) bool { return len(seen.Rows) == len(result.Rows) }
		return slices.ContainsFunc(side.results, sameSize) && keepsColumns(result)
	}), nil
}

// placesOf returns a function that numbers the positions of a result, so that rows may move among those with one number.
func (o *overlap) placesOf(side *answers) (func(position int) int32, error) {
	if o.Comparison != snapshot.Ordered {
		return func(int) int32 { return 0 }, nil
	}
	l, err := o.layoutOf(side.query, side.results[0])
	var places []int32
	for i, t := range l.ties {
		places = append(places, slices.Repeat([]int32{int32(i)}, t.take)...)
	}
	return func(position int) int32 {
		if position < len(places) {
			return places[position]
		}
		return int32(position)
	}, err
}

// constantColumns returns a test of whether a result has the same values in each column that has the same in all
// of some answers. Rows whose choices depend on each other, as under row_number, fail it when they are combined.
func (o *overlap) constantColumns(seen []*value.Result) func(*value.Result) bool {
	rules := o.Equality
	if rules.Comparison == snapshot.Ordered {
		rules.Comparison = snapshot.Multiset
	}
	constant := columnsOf(seen[0])
	dropChanged := func(result *value.Result, drop bool) (changed bool) {
		for i, column := range columnsOf(result) {
			if constant[i] != nil && !rules.alike(constant[i], column) {
				changed = true
				if drop {
					constant[i] = nil
				}
			}
		}
		return changed
	}
	for _, result := range seen[1:] {
		dropChanged(result, true)
	}
	return func(result *value.Result) bool { return !dropChanged(result, false) }
}
