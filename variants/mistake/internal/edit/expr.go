// Package edit makes the text edits that the catalogue's entries are built from.
package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Ref spells a column of a source.
func Ref(s *syntax.Source, column string) string {
	if s.Name == "" {
		return syntax.Name(column)
	}
	return syntax.Name(s.Name) + "." + syntax.Name(column)
}

// Refs spells several columns of a source as a list.
func Refs(s *syntax.Source, columns []string) string {
	refs := make([]string, len(columns))
	for i, column := range columns {
		refs[i] = Ref(s, column)
	}
	return strings.Join(refs, ", ")
}

// Spelled returns the text of e after the edits, for use in another clause of its block:
// aliases and positions are replaced by what they stand for.
func Spelled(q *syntax.Query, e *syntax.Expr, edits ...syntax.Edit) string {
	if e = e.Unaliased(); e.End == 0 && e.Kind == syntax.Column {
		return Ref(e.Source, e.Name)
	} else if e.End == 0 {
		return Spelled(q, e.Args[0]) + " = " + Spelled(q, e.Args[1])
	}
	var all []syntax.Edit
	for _, x := range analysis.Columns(e) {
		if x.Source == nil && x.Target != nil {
			all = append(all, x.Replace(Operand(x.Unaliased(), Spelled(q, x, edits...))))
		}
	}
	return q.Edited(e.Span, append(all, edits...)...)
}

// Operand puts the text of e in parentheses unless it binds more tightly than any operator.
func Operand(e *syntax.Expr, text string) string {
	if e = e.Unaliased(); e.Kind == syntax.Binary || e.Kind == syntax.Unary || facts.IsBoolean(e) && e.Kind != syntax.Exists {
		return "(" + text + ")"
	}
	return text
}

// Conjunct puts the text of e in parentheses if AND would otherwise take it apart.
func Conjunct(e *syntax.Expr, text string) string {
	if analysis.IsBinary(e, "OR") {
		return "(" + text + ")"
	}
	return text
}

// Between replaces what stands between two expressions, such as an operator.
func Between(x, y *syntax.Expr, text string) syntax.Edit {
	return syntax.Span{Pos: x.Outer.End, End: y.Outer.Pos}.Replace(" " + text + " ")
}

// Operator replaces the operator of a binary expression.
func Operator(e *syntax.Expr, op string) syntax.Edit { return Between(e.Args[0], e.Args[1], op) }

// Call replaces the name and the arguments of a call, and keeps its filter and window.
func Call(e *syntax.Expr, name, args string) syntax.Edit {
	return syntax.Span{Pos: e.Pos, End: e.Close}.Replace(name + "(" + args)
}

// Rename gives a call another function.
func Rename(q *syntax.Query, e *syntax.Expr, name string) syntax.Edit {
	return syntax.Span{Pos: e.Pos, End: e.Pos + strings.IndexByte(q.Text(e.Span), '(')}.Replace(name)
}

// Unwrap replaces e with its first operand.
func Unwrap(q *syntax.Query, e *syntax.Expr) syntax.Edit {
	if e.Parent == nil || e.Parent.Kind == syntax.Call {
		return e.Replace(q.Text(e.Args[0].Span))
	}
	return e.Replace(Operand(e.Args[0], q.Text(e.Args[0].Span)))
}

// Qualify names the source of every column of a block, so that another source can join it.
func Qualify(q *syntax.Query, c *syntax.Block) []syntax.Edit {
	var edits []syntax.Edit
	for _, e := range analysis.Uses(q, c.From...) {
		if e.Qualifier == "" {
			edits = append(edits, e.Replace(Ref(e.Source, e.Name)))
		}
	}
	for _, r := range c.Results {
		if r.Expr.Kind == syntax.Star && r.Expr.Qualifier == "" {
			stars := make([]string, len(c.From))
			for i, s := range c.From {
				stars[i] = syntax.Name(s.Name) + ".*"
			}
			edits = append(edits, r.Replace(strings.Join(stars, ", ")))
		}
	}
	return edits
}

// Fresh returns a name like the given one that no source of the query has.
func Fresh(q *syntax.Query, name string) string {
	taken := func(name string) bool {
		return slices.ContainsFunc(q.Blocks, func(c *syntax.Block) bool {
			return slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return schema.Fold(s.Name) == schema.Fold(name) })
		})
	}
	fresh := name
	for n := 2; taken(fresh); n++ {
		fresh = name + "_" + strconv.Itoa(n)
	}
	return fresh
}

// List spells expressions as a list, for use in another clause of their block.
func List(q *syntax.Query, list []*syntax.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = Spelled(q, e)
	}
	return strings.Join(texts, ", ")
}

// Moved spells an expression over one source for another source of the same table.
func Moved(q *syntax.Query, e *syntax.Expr, to *syntax.Source) string {
	var edits []syntax.Edit
	for _, x := range analysis.Columns(e) {
		edits = append(edits, x.Replace(Ref(to, x.Name)))
	}
	return q.Edited(e.Span, edits...)
}

// NewParameter spells a parameter that the query does not have yet, in the style of its others.
func NewParameter(q *syntax.Query, name string) string {
	highest, named := 0, false
	for _, taken := range syntax.Placeholders(q.SQL) {
		highest, named = max(highest, taken.Number), named || taken.Name != strconv.Itoa(taken.Number)
		if taken.Name == name {
			name += "_2"
		}
	}
	if !named {
		return "?" + strconv.Itoa(highest+1)
	}
	return ":" + notInName.ReplaceAllString(name, "_")
}
