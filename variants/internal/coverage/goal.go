// Package coverage lists the goals of a statement, and measures on SQLite which of them a trial reaches.
//
// A goal is something that a state can show of a statement, such as a condition that is false on a
// row. It is measured by running a probe: the statement with a reporting call around each place.
package coverage

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Need is the kind of a goal.
type Need int

// The needs, with the fields of Goal that each uses.
const (
	// TableRow is a row in Table.
	TableRow Need = iota
	// Row is a row that gets through the FROM and WHERE clauses of Block.
	Row
	// True and False are outcomes of the condition Expr.
	True
	False
	// Boundary is a row on which the Sides of the comparison Expr are equal.
	Boundary
	// Arm is a row that takes the arm Expr of a CASE, because its Sides are equal.
	Arm
	// Partner and NoPartner are rows of an outer join with and without a row of Source.
	Partner
	NoPartner
	// TwoInGroup is a group of Block with more than one row.
	TwoInGroup
	// LimitCuts is more rows of Block than its LIMIT keeps.
	LimitCuts
	// Shows is a state on which an edit in Block shows in the outcome: Mutant does something else there.
	// The edit is of Expr or, without one, of a sort key or of what a write does about a conflict.
	Shows
	// ManyRows is more rows than any trial has. It is never measured.
	ManyRows
)

// Goal is something that a state can show of a statement.
type Goal struct {
	Need Need
	// Span is the piece of the statement that the goal is about.
	syntax.Span
	// Block is nil for TableRow.
	Block  *syntax.Block
	Table  *schema.Table
	Expr   *syntax.Expr
	Sides  [2]*syntax.Expr
	Source *syntax.Source
	// Signature is equal for goals of two statements that are written alike, aliases aside,
	// together with all that they govern, such as the arm behind a WHEN.
	Signature string
	// Downstream is equal where the rows that the goal lets through are then combined alike. A condition that two statements
	// share still matters to an edit of max() into min(), which shows only on the rows that it lets through.
	Downstream uint64
	// Mutant is the statement with something else in the place of the edit.
	Mutant  string
	Reached bool
}

// Words says what a state would have to show.
func (g *Goal) Words() string {
	switch g.Need {
	case TableRow:
		return "a row in this table"
	case Row:
		return "a row that meets all of its conditions"
	case True:
		return "a row on which this is true"
	case False:
		return "a row on which this is false"
	case Boundary:
		return "a row on which the two sides are equal"
	case Arm:
		return "a row that takes this arm"
	case Partner:
		return "a row with a partner in this join"
	case NoPartner:
		return "a row with no partner in this join"
	case Shows:
		return "an outcome that depends on this"
	case ManyRows:
		return "enough rows for this to matter"
	case TwoInGroup:
		return "a group of two rows"
	}
	return "more rows than the LIMIT keeps"
}

// signature spells some pieces of a statement without their layout and the qualifiers of their columns.
func signature(q *syntax.Query, spans ...syntax.Span) string {
	var kept []string
	for _, span := range spans {
		for word := range strings.SplitSeq(syntax.Normal(q.Text(span)), " ") {
			if word == "." && len(kept) > 0 {
				kept = kept[:len(kept)-1]
			} else {
				kept = append(kept, word)
			}
		}
	}
	return strings.Join(kept, " ")
}
