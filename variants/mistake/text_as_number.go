package mistake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var textAsNumberEntry = entry{rewrite: textAsNumber, Info: Info{
	Name:    "text_as_number",
	Hazard:  true,
	Summary: "Numbers stored as text compare and sort letter by letter, so '9' is greater than '10'.",
	Title:   "Numbers stored as text sort as text",
	Rule: "When comparing or sorting a column as a number, check whether it is declared as text. If it is, CAST it to a " +
		"number first.",
}}

const numeric = "Should %s be read as a number, so that 10 comes after 9 rather than before it?"

func textAsNumber(p *pass) {
	converts := func(e *syntax.Expr) bool {
		return (e.Kind == syntax.Cast || analysis.IsBinary(e, "+", "-", "*", "/") ||
			analysis.IsCall(e, "length", "abs", "round")) && e.Has(isText)
	}
	if p.other == nil || slices.ContainsFunc(p.other.Exprs, converts) {
		readAsNumbers(p)
	}
	for e := range p.exprs(syntax.Cast) {
		if isText(e.Args[0]) {
			p.offer(edit.Unwrap(p.Query, e)).ifNo(numeric, e.Args[0])
		}
	}
	for _, m := range p.gap.Mismatches {
		if isText(m.Mine) && (m.Theirs.Kind == syntax.Cast || analysis.IsBinary(m.Theirs, "+", "*")) &&
			analysis.Canon(m.Theirs.Args[0]) == analysis.Canon(m.Mine) {
			p.borrow(m)
		}
	}
}

// readAsNumbers casts the text whose order decides the result.
func readAsNumbers(p *pass) {
	cast := func(e *syntax.Expr) *Rewrite {
		return p.replace(e, "CAST("+p.Text(e.Span)+" AS REAL)").ifYes(numeric, e)
	}
	for e := range p.exprs(syntax.Binary, syntax.Between) {
		x, op, literal := analysis.AgainstLiteral(e)
		if e.Kind == syntax.Between {
			x, op, literal = e.Args[0], "<", e.Args[1]
		}
		if x != nil && op != analysis.Mirror(op) && isText(x) && literal.Value.IsNumber() && !facts.NamedLikeTime(x.Name, x.Column) {
			var settledBy *assume.Assumption
			if e.Kind == syntax.Binary {
				settledBy = check(x.Origin().Column, "(%[1]s %[2]s %[3]s) = (CAST(%[1]s AS REAL) %[2]s %[3]s)", op, literal.Value.SQL())
			}
			// Years all have four digits, and so sort alike either way.
			cast(x).ask(settledBy).OnlyIfTriggered = strings.Contains(schema.Fold(x.Name), "year")
		}
	}
	for _, uses := range orderedText(p) {
		edits := make([]syntax.Edit, len(uses))
		for i, e := range uses {
			edits[i] = asNumber(p, e)
		}
		x := uses[0].Origin().Column
		if r := p.offer(edits...).ifYes(numeric, uses[0]).ask(nil); !quantities.MatchString(schema.Fold(x.Name)) {
			r.IfNumbers.Table, r.IfNumbers.Column = x.Table.Name, x.Name
		}
	}
}

func isText(e *syntax.Expr) bool {
	return e.Origin().Column != nil && e.Origin().Column.Affinity == schema.Text
}

var quantities = regexp.MustCompile(`(^|_)(amount|price|cost|total|salary|balance|quantity|qty|score|weight|age)$`)

// orderedText lists, column by column, the places where the order of a text column decides the result:
// a sort, an extreme, and a comparison with a number in quotes, a parameter or another such column.
func orderedText(p *pass) (byColumn [][]*syntax.Expr) {
	add := func(e *syntax.Expr) {
		c := e.Origin().Column
		if !isText(e) || facts.NamedLikeTime(c.Name, c) || analysis.IsLabel(c) || len(e.Block.Select.Blocks) > 1 && e.Clause == syntax.InOrderBy {
			return
		}
		at := slices.IndexFunc(byColumn, func(uses []*syntax.Expr) bool { return uses[0].Origin().Column == c })
		if at < 0 {
			at, byColumn = len(byColumn), append(byColumn, nil)
		}
		byColumn[at] = append(byColumn[at], e)
	}
	for _, term := range sortTerms(p.Query) {
		add(term.Expr)
	}
	for e := range p.calls("min", "max") {
		if len(e.Args) == 1 {
			add(e.Args[0])
		}
	}
	for e := range p.exprs(syntax.Binary, syntax.Between) {
		if e.Kind == syntax.Between || analysis.IsBinary(e, "<", "<=", ">", ">=") {
			bound := e.Args[1]
			if _, err := strconv.ParseFloat(bound.Value.String(), 64); err == nil && analysis.IsText(bound) ||
				bound.Kind == syntax.Parameter || isText(bound) {
				add(e.Args[0])
			}
		}
	}
	return byColumn
}

// asNumber casts a use of a text column. An extreme is cast back, so that only its choice changes.
func asNumber(p *pass, e *syntax.Expr) syntax.Edit {
	number := "CAST(" + edit.Spelled(p.Query, e) + " AS NUMERIC)"
	if call := e.Parent; analysis.IsCall(call, "min", "max") {
		return call.Replace("CAST(" + p.Edited(call.Span, e.Replace(number)) + " AS TEXT)")
	}
	return e.Replace(number)
}
