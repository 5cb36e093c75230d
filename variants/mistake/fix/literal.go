package fix

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// matchLiteral matches a literal that meets the right column, be that under LIKE or in another letter case.
func (r *replacement) matchLiteral(s *Statement, t *term) (binding, bool) {
	if t.head != literalHead || r.literalEdits(s, t) == nil {
		return binding{}, false
	}
	other := s.opposite(t.written)
	if other == nil {
		return binding{}, false
	}
	if inner := analysis.Only(other.defined.Select); inner != nil && other.defined.Kind == syntax.Subquery {
		other = s.terms[inner.Outputs[0].Expr]
	}
	if b, ok := r.match(r.against, other, binding{}); ok {
		return b, true
	}
	for analysis.IsText(t.defined) && len(other.args) > 0 && (other.defined.Is(function.Carries) || other.defined.Kind == syntax.Collate) {
		other = other.args[0]
	}
	return r.match(r.against, other, binding{})
}

// literalEdits returns the edits at a literal, or nil if the replacement is not about it.
func (r *replacement) literalEdits(s *Statement, t *term) []syntax.Edit {
	e, parent := t.written, t.written.Parent
	if r.to.head == literalHead {
		if text := r.corrected(t); text != "" {
			return []syntax.Edit{e.Replace(text)}
		}
		return nil
	}
	switch {
	case parent == nil || t.value() != r.from.value() || isOutcome(e):
		return nil
	case parent.Kind == syntax.In:
		return []syntax.Edit{e.Replace(r.list())}
	case parent.Op == "OF":
		then := parent.Args[slices.Index(parent.Args, e)+1]
		arm := " THEN " + s.Text(then.Outer) + " WHEN "
		return []syntax.Edit{e.Replace(strings.Join(r.values(), arm))}
	case !analysis.IsBinary(parent, "=", "<>"):
		return nil
	case parent.Args[0] == e:
		return []syntax.Edit{syntax.Span{Pos: parent.Pos, End: parent.Args[1].Outer.Pos}.Replace(""), syntax.Insert(parent.End, r.test(parent))}
	}
	return []syntax.Edit{syntax.Span{Pos: parent.Args[0].Outer.End, End: parent.End}.Replace(r.test(parent))}
}

func (r *replacement) list() string { return strings.Join(r.values(), ", ") }

// values formats those that one value has become.
func (r *replacement) values() (values []string) {
	for _, t := range r.to.all(isLiteral) {
		values = append(values, t.value().SQL())
	}
	return values
}

func (r *replacement) test(comparison *syntax.Expr) string {
	if comparison.Op == "<>" {
		return " NOT IN (" + r.list() + ")"
	}
	return " IN (" + r.list() + ")"
}

// widened returns the column and the literal of x = 'a', if a correction makes that x IN ('a', 'b').
func (p *pair) widened(from, to *term) (column, literal *term) {
	at := slices.IndexFunc(from.args, isLiteral)
	if from.head != "=" || at < 0 || to.defined.Kind != syntax.In || to.defined.Not || len(to.args) < 3 {
		return nil, nil
	}
	column, literal = from.args[1-at], from.args[at]
	if column.column == nil || p.key(column) != p.key(to.args[0]) || len(to.all(isLiteral)) != len(to.args)-1 {
		return nil, nil
	}
	return column, literal
}

// corrected returns the SQL that takes a literal's place, or "" if the edit is not about that literal.
func (r *replacement) corrected(t *term) string {
	from, to, have := r.from.value(), r.to.value(), t.value()
	switch {
	case analysis.IsText(t.defined) && analysis.IsText(r.from.defined) && analysis.IsText(r.to.defined):
		if text := correctedText(t.written, from.String(), to.String()); text != have.String() {
			return value.Text(text).SQL()
		}
	case sameValue(from, have) && to != have:
		return to.SQL()
	case sameValue(from, to) && from.IsNumber() == have.IsNumber() && !have.IsNull():
		return retyped(have, to)
	}
	return ""
}

// correctedText returns a text literal as it is once one spelling has given way to another.
func correctedText(e *syntax.Expr, from, to string) string {
	text := e.Value.String()
	isOld := func(text string) bool {
		return text == from || strings.EqualFold(text, from) && !strings.EqualFold(text, to)
	}
	if fold := foldBeside(e); fold != nil {
		if text == fold(from) {
			return fold(to)
		}
		return text
	}
	switch inner := strings.Trim(text, "%"); {
	case isOld(text):
		return to
	case e.Parent != nil && isPath(e) && strings.TrimPrefix(text, "$.") == strings.TrimPrefix(from, "$."):
		return "$." + strings.TrimPrefix(to, "$.")
	case e.Parent != nil && e.Parent.Kind == syntax.Like && strings.EqualFold(inner, from):
		return strings.Replace(text, inner, to, 1)
	case to == strings.ToLower(from): // A column that has one letter case has it for every value.
		return strings.ToLower(text)
	case to == strings.ToUpper(from):
		return strings.ToUpper(text)
	}
	return text
}

// foldBeside returns the change of letter case that a literal is compared with, or nil.
func foldBeside(e *syntax.Expr) func(string) string {
	switch {
	case e.Parent == nil:
	case slices.ContainsFunc(e.Parent.Args, func(x *syntax.Expr) bool { return analysis.IsCall(x, "lower") }):
		return strings.ToLower
	case slices.ContainsFunc(e.Parent.Args, func(x *syntax.Expr) bool { return analysis.IsCall(x, "upper") }):
		return strings.ToUpper
	}
	return nil
}

// retyped formats a number as text, or the reverse, to be like another value. It returns "" if it is already, or cannot be.
func retyped(v, like value.Value) string {
	switch {
	case v.IsNumber() && !like.IsNumber():
		return value.Text(v.String()).SQL()
	case !v.IsNumber() && like.IsNumber() && asNumber(v).IsNumber():
		return v.String()
	}
	return ""
}

// opposite returns what an expression is compared with or stored in, or nil.
func (s *Statement) opposite(e *syntax.Expr) *term {
	parent := e.Parent
	switch {
	case parent == nil:
		return s.assigned[e]
	case parent.IsComparison():
		return s.termAt(analysis.Sibling(e))
	case parent.Kind == syntax.Vector && parent.Parent != nil && parent.Parent.IsComparison():
		if other := analysis.Sibling(parent); other.Kind == syntax.Vector && len(other.Args) == len(parent.Args) {
			return s.terms[other.Args[slices.Index(parent.Args, e)]]
		}
		return nil
	case len(parent.Args) == 0, parent.Args[0] == e, parent.Filter == e:
		return nil
	case parent.Kind == syntax.In, parent.Kind == syntax.Between, parent.Kind == syntax.Like, analysis.IsCall(parent, "nullif"), isPath(e):
		return s.terms[parent.Args[0]]
	case isOutcome(e):
		return s.assigned[parent]
	case parent.Op == "OF":
		return s.terms[parent.Args[0]]
	}
	return nil
}

// isPath reports whether an operand names a member of a JSON document.
func isPath(e *syntax.Expr) bool {
	return analysis.IsBinary(e.Parent, "->", "->>") || e.Parent.Function().Arg(slices.Index(e.Parent.Args, e)) == function.Path
}
