package model

import (
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// This file follows values through expressions.

// Carrier returns the operand whose value an expression passes on, at least for a single row, or nil.
func Carrier(e *syntax.Expr) *syntax.Expr {
	if len(e.Args) > 0 && (e.Kind == syntax.Collate || e.Kind == syntax.Cast || e.Is(function.Carries)) {
		return e.Args[0]
	}
	return nil
}

// Carried follows carriers, subqueries and aliases back to the value that an expression passes on.
func Carried(e *syntax.Expr) *syntax.Expr {
	e = e.Origin()
	for Carrier(e) != nil {
		e = Carrier(e).Origin()
	}
	return e
}

// FlowsFrom reports whether a value that passes a test flows into an expression, through subqueries too.
func FlowsFrom(e *syntax.Expr, test func(*syntax.Expr) bool) bool {
	followed := map[*syntax.Expr]bool{}
	var flows func(x *syntax.Expr) bool
	flows = func(x *syntax.Expr) bool {
		next := x.Target
		if x.Kind == syntax.Subquery {
			next = x.Select.Blocks[0].Outputs[0].Expr
		}
		if next == nil || followed[next] {
			return test(x)
		}
		followed[next] = true
		return next.Has(flows)
	}
	return e.Has(flows)
}

// CountsRows reports whether a call's value is a number of rows.
func CountsRows(e *syntax.Expr) bool {
	if e.Is(function.Sums) && e.Name != "avg" {
		return len(e.Args) > 0 && isTally(e.Args[0])
	}
	return e.Is(function.CountsRows)
}

// WeighsShare reports whether an expression sets a count of rows, or a mean, against a number other than 0 and 1, as
// avg(late) > 0.05 and round(avg(stars), 2) do. It may then take many rows to show what it does.
func WeighsShare(e *syntax.Expr) bool {
	isMean := func(x *syntax.Expr) bool { return x.Name == "avg" }
	isCount := func(x *syntax.Expr) bool { return x.Aggregate && CountsRows(x) }
	isScaledCount := func(x *syntax.Expr) bool { return (x.Op == "/" || x.Op == "*") && FlowsFrom(x, isCount) }
	isFine := func(x *syntax.Expr) bool { return x.Value.Float() != 0 && x.Value.Float() != 1 }
	return (FlowsFrom(e, isMean) || FlowsFrom(e, isScaledCount)) && FlowsFrom(e, isFine)
}

// isTally reports whether an expression is a constant, a truth, or a choice among those.
func isTally(e *syntax.Expr) bool {
	e = e.Origin()
	if arms := ArmsOf(e); arms != nil {
		return isTally(arms[0])
	}
	if e.Kind == syntax.Cast {
		return isTally(e.Args[0])
	}
	return e.Kind == syntax.Literal || facts.IsBoolean(e)
}

// ArmsOf returns the values among which a CASE or iif() chooses, or nil for anything else.
func ArmsOf(e *syntax.Expr) []*syntax.Expr {
	if e.Kind != syntax.Case && !e.Is(function.Branches) {
		return nil
	}
	args := e.Args
	if e.Op == "OF" {
		args = args[1:]
	}
	var arms []*syntax.Expr
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			arms = append(arms, arg)
		}
	}
	return arms
}

// IsArithmetic reports whether an expression is an operator on two numbers.
func IsArithmetic(e *syntax.Expr) bool {
	return e.Kind == syntax.Binary && slices.Contains([]string{"+", "-", "*", "/", "%", "&", "|", "<<", ">>"}, e.Op)
}

// IsConstant reports whether an expression reads no table and no parameter, as date('now', '-1 year') does not.
func IsConstant(e *syntax.Expr) bool {
	return !e.Has(func(x *syntax.Expr) bool {
		return x.Kind == syntax.Column || x.Kind == syntax.Parameter || x.Kind == syntax.Vector || x.Select != nil || x.SpansRows()
	})
}

// IsJSONSource reports whether a source, which may be nil, is json_each or the like.
func IsJSONSource(s *syntax.Source) bool {
	return s != nil && len(s.Args) > 0 && strings.HasPrefix(strings.ToLower(s.TableName), "json")
}

// ReadsOnlyDocuments reports whether the rows of a subquery, and of those within it, all come from json_each or the like.
func ReadsOnlyDocuments(q *syntax.Query, s *syntax.Select) bool {
	if from := s.Blocks[0].From; len(from) == 0 || !IsJSONSource(from[0]) {
		return false
	}
	return lists.All(q.Blocks, func(c *syntax.Block) bool { return c.Pos < s.Pos || c.End > s.End || lists.All(c.From, IsJSONSource) })
}

// SearchedBy returns the hidden column in which a source such as notes('word') looks, or nil for any other source.
func SearchedBy(s *syntax.Source) *syntax.Expr {
	if len(s.Args) == 0 || s.Table == nil || len(s.Table.Columns) == 0 {
		return nil
	}
	return &syntax.Expr{Kind: syntax.Column, Source: s, Column: s.Table.Columns[len(s.Table.Columns)-1]}
}

// Assignments returns every value that a write gives a column, with those of an INSERT's first row.
func Assignments(w *syntax.Write) []*syntax.Assignment {
	all := append(append([]*syntax.Assignment{}, w.Set...), w.Inserted...)
	for _, u := range w.Upserts {
		all = append(all, u.Set...)
	}
	return all
}

// InsertedRows returns the assignments of each row of an INSERT's VALUES, or else the one list that the write has.
func InsertedRows(w *syntax.Write) [][]*syntax.Assignment {
	all := [][]*syntax.Assignment{w.Inserted}
	if w.Input == nil || len(w.Input.Blocks[0].Rows) < 2 {
		return all
	}
	for _, values := range w.Input.Blocks[0].Rows[1:] {
		var row []*syntax.Assignment
		for i := range min(len(values), len(w.Inserted)) {
			row = append(row, &syntax.Assignment{Name: w.Inserted[i].Name, Column: w.Inserted[i].Column, Expr: values[i]})
		}
		all = append(all, row)
	}
	return all
}

// Denominator returns the fewest rows, up to a limit, of which a share is a whole number, or 0.
func Denominator(share float64, most int) int {
	const slack = 1e-9
	for n := 2; n <= most && share > 0 && share < 1; n++ {
		if k := share * float64(n); math.Abs(k-math.Round(k)) < slack {
			return n
		}
	}
	return 0
}
