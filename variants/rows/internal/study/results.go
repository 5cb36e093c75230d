package study

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// formatOfResult returns the format of what an expression computes: a year for strftime('%Y', day), whatever day holds.
// It reports false for one that only passes a value on.
func formatOfResult(e *syntax.Expr) (domain.Format, bool) {
	e = e.Origin()
	result := e.Function().Result
	switch {
	case e.Kind == syntax.Subquery:
		return formatOfResult(e.Select.Blocks[0].Outputs[0].Expr)
	case facts.IsBoolean(e):
		return typeFormats["boolean"], true
	case measures(e):
		return typeFormats["integer"], true
	case e.Kind == syntax.Literal && e.Value.IsNumber():
		return domain.Format{Kind: domain.Integer, Fractions: true}, true
	case e.Is(function.Clock):
		return formatOfClock(e), true
	case model.IsArithmetic(e), result.IsNumeric(), e.Kind == syntax.Cast && castsToNumber(e):
		return domain.Format{Kind: domain.Integer, Fractions: true}, true
	case model.Carrier(e) != nil:
		return formatOfResult(model.Carrier(e))
	case e.Op == "||", result == function.Text, result == function.Bytes:
		return domain.Format{Kind: domain.Text}, true
	}
	for _, arm := range model.ArmsOf(e) {
		if f, ok := formatOfResult(arm); ok {
			return f, true
		}
	}
	return domain.Format{}, false
}

var numericClocks = map[string]string{"julianday": domain.JulianLayout, "unixepoch": domain.UnixLayout}

func formatOfClock(call *syntax.Expr) domain.Format {
	if layout := numericClocks[call.Name]; layout != "" {
		return domain.Format{Kind: domain.Time, Layout: layout}
	}
	if layout := layoutOfCall(call); strings.Contains(layout, "2006") || strings.Contains(layout, ":") {
		return domain.Format{Kind: domain.Time, Layout: layout}
	}
	return domain.Format{Kind: domain.Text} // A part of a time, such as the day of the week.
}

// isLike reports whether a column's values can stand for those that are computed from it.
func isLike(stored, computed domain.Format) bool {
	switch computed.Kind {
	case domain.Time:
		return stored.Layout == computed.Layout
	case domain.Text:
		return stored.Kind == domain.Text || stored.Kind == domain.Numeral || stored.Kind == domain.Blob
	}
	return stored.IsNumber()
}
