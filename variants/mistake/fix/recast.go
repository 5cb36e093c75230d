package fix

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// recastings put a correction into the form that says most about the value of one row, which then reaches the other uses
// of that value. Each returns the edits at one expression of the corrected statement, or nil.
var recastings = []func(wrong, right *Statement, e *syntax.Expr) []syntax.Edit{mergeSums, nullifyPlaceholders}

// recast returns the corrected statement in the form that edits are derived from.
func recast(wrong, right *Statement) *Statement {
	return cmp.Or(repeat(right, len(right.Exprs), func(s *Statement) []syntax.Edit {
		for _, e := range s.Exprs {
			for _, recasting := range recastings {
				if edits := recasting(wrong, s, e); edits != nil {
					return edits
				}
			}
		}
		return nil
	}), right)
}

// mergeSums writes SUM(a) - SUM(b) as SUM(a - b), where no NULL tells the two apart.
func mergeSums(wrong, s *Statement, e *syntax.Expr) []syntax.Edit {
	if !addsSums(e) || slices.ContainsFunc(wrong.Exprs, addsSums) {
		return nil
	}
	operand := func(sum *syntax.Expr) string { return edit.Operand(sum.Args[0], s.Text(sum.Args[0].Span)) }
	return []syntax.Edit{e.Replace(e.Args[0].Name + "(" + operand(e.Args[0]) + " " + e.Op + " " + operand(e.Args[1]) + ")")}
}

func addsSums(e *syntax.Expr) bool {
	return analysis.IsBinary(e, "+", "-") && isPlainSum(e.Args[0]) && isPlainSum(e.Args[1]) && e.Args[0].Name == e.Args[1].Name
}

func isPlainSum(e *syntax.Expr) bool {
	return e.Is(function.Sums) && !e.Distinct && e.Filter == nil && e.Window == nil && !facts.Nullable(e.Args[0])
}

// nullifyPlaceholders writes x IS NULL OR x = 0 as NULLIF(x, 0) IS NULL, and the opposite likewise,
// if the failing statement tests that column for NULL alone.
func nullifyPlaceholders(wrong, s *Statement, e *syntax.Expr) []syntax.Edit {
	other := placeholderTest(s, e)
	if other == nil {
		return nil
	}
	column := e.Args[0]
	testsAlone := func(x *syntax.Expr) bool {
		return x.Kind == syntax.IsNull && wrong.terms[x.Args[0]].column == s.terms[column].column && placeholderTest(wrong, x) == nil
	}
	if !slices.ContainsFunc(wrong.Exprs, testsAlone) {
		return nil
	}
	text := s.Text(column.Span)
	for _, literal := range other.all(isLiteral) {
		text = "NULLIF(" + text + ", " + literal.value().SQL() + ")"
	}
	return []syntax.Edit{column.Replace(text), edit.Drop(other.written)}
}

// placeholderTest returns the test, beside a test of a column for NULL, that treats some literals as NULL too. It is nil if there is none.
func placeholderTest(s *Statement, e *syntax.Expr) *term {
	connective, heads := "OR", []string{"=", inHead}
	if e.Not {
		connective, heads = "AND", []string{"<>", "not " + inHead}
	}
	if e.Kind != syntax.IsNull || s.terms[e.Args[0]].column == nil || !analysis.IsBinary(e.Parent, connective) {
		return nil
	}
	for _, t := range s.termAt(e.Parent).args {
		if slices.Contains(heads, t.head) && len(t.all(isLiteral)) == len(t.args)-1 &&
			slices.ContainsFunc(t.args, s.terms[e.Args[0]].isSameColumn) {
			return t
		}
	}
	return nil
}
