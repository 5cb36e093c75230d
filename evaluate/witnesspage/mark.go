package witnesspage

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// side is one of the two results.
type side struct {
	name, sign string
	columns    []string
	rows       [][]page.Cell
	marks      []string // the sign, for each row that the other side lacks
	agreeing   []bool   // columns in which even the marked rows agree
}

func newSide(name, sign string, columns []string, result [][]value.Value) *side {
	s := &side{name: name, sign: sign, columns: columns, marks: make([]string, len(result)), agreeing: make([]bool, len(columns))}
	for _, values := range result {
		row := make([]page.Cell, len(columns))
		for i := range min(len(row), len(values)) {
			row[i] = page.Value(values[i])
		}
		s.rows = append(s.rows, row)
	}
	return s
}

// mark marks the plainest difference that there is, and returns a legend for the marks.
// It goes from rows that one side lacks, to repeats, to order, so what it marks is a difference
// under whichever comparison found the witness. Rounding is marked only if nothing else differs.
func mark(left, right *side) string {
	if len(left.columns) != len(right.columns) {
		return fmt.Sprintf("The %s has %s and the %s has %d.",
			left.name, page.Count(len(left.columns), "column"), right.name, len(right.columns))
	}
	const rounded, exact = 9, -1
	for _, digits := range []int{rounded, exact} {
		a, b := left.keys(digits), right.keys(digits)
		for _, rule := range []struct {
			differs func(own, other []string, i int) bool
			legend  string
		}{
			{absent, "- only in %s   + only in %s"},
			{surplus, "- more often in %s   + more often in %s"},
			{misplaced, "The same rows in another order:   - in %s   + in %s"},
		} {
			if left.flag(a, b, rule.differs)+right.flag(b, a, rule.differs) > 0 {
				for column := range left.columns {
					same := slices.Equal(left.marked(column, digits), right.marked(column, digits))
					left.agreeing[column], right.agreeing[column] = same, same
				}
				return fmt.Sprintf(rule.legend, left.title(), right.title())
			}
		}
	}
	return ""
}

// telling reports whether a column shows the difference: the other side lacks it, or has as many marked rows with other values in it.
func (s *side) telling(other *side, column int) bool {
	if len(s.columns) != len(other.columns) {
		return !slices.Contains(other.columns, s.columns[column])
	}
	return !s.agreeing[column] && count(s.marks, s.sign) == count(other.marks, other.sign)
}

func absent(own, other []string, i int) bool { return !slices.Contains(other, own[i]) }

func surplus(own, other []string, i int) bool { return count(own[:i+1], own[i]) > count(other, own[i]) }

func misplaced(own, other []string, i int) bool { return own[i] != other[i] }

func count(keys []string, key string) (n int) {
	for _, k := range keys {
		if k == key {
			n++
		}
	}
	return n
}

func (s *side) flag(own, other []string, differs func(own, other []string, i int) bool) (n int) {
	for i := range own {
		if differs(own, other, i) {
			s.marks[i] = s.sign
			n++
		}
	}
	return n
}

func (s *side) keys(digits int) []string {
	keys := make([]string, len(s.rows))
	for i, row := range s.rows {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = key(cell, digits)
		}
		keys[i] = strings.Join(cells, ",")
	}
	return keys
}

func (s *side) marked(column, digits int) (keys []string) {
	for i, row := range s.rows {
		if s.marks[i] != "" {
			keys = append(keys, key(row[column], digits))
		}
	}
	return keys
}

// key is the same for 1 and 1.0, and keeps all 64 bits of an integer when it does not round.
func key(cell page.Cell, digits int) string {
	if !cell.Number {
		return cell.Text
	}
	number, _, err := big.ParseFloat(cell.Text, 10, 64, big.ToNearestEven)
	if err != nil {
		return cell.Text
	}
	if number.Sign() == 0 {
		return "0"
	}
	return number.Text('g', digits)
}

// title is the side's name within a sentence: the reference, but draft 2.
func (s *side) title() string {
	if strings.ContainsAny(s.name, "0123456789") {
		return s.name
	}
	return "the " + s.name
}
