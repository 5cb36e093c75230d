package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxFollowed is the size of the largest term that a name is followed into. A chain of CTEs can double it at each step.
const maxFollowed = 64

// term is an expression without its spelling. Its columns are those of stored tables, whatever aliases and
// subqueries lie between. NOT is moved inside, > is turned into <, and chains of AND, OR, + and * are flat.
type term struct {
	head string
	args []*term
	// ordered is how many of the first args have a fixed place. The others may come in any order.
	ordered int
	size    int

	// written is the expression in the text, and defined the one that gives its value. They differ for a name
	// that stands for another expression. For x IN (SELECT y ...), read as x = y, both are the IN.
	written, defined *syntax.Expr

	// column and row are set for a column of a table.
	column *schema.Column
	row    row
	// follows is set for a link that is written nowhere, but follows from others.
	follows bool
}

// row is one use of a table. Via is the source through which a place sees it: the table itself, or a subquery around it.
type row struct{ base, via *syntax.Source }

// is reports whether two rows are one. Two readers of one CTE have different rows.
func (r row) is(o row) bool {
	return r.base == o.base && (r.via == o.via || r.via.Block != o.via.Block)
}

// The heads that are more than a label.
const (
	columnHead    = "column"
	literalHead   = "literal"
	parameterHead = "parameter"
	subqueryHead  = "subquery"
	opaqueHead    = "opaque"
	countAllHead  = "count(*)"
	isNullHead    = "is null"
	inHead        = "in"
)

var negations = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

func (s *Statement) termOf(e *syntax.Expr) *term {
	if s.terms[e] == nil {
		t := s.build(e)
		t.written, t.size = e, 1
		for _, arg := range t.args {
			t.size += arg.size
		}
		s.terms[e] = t
		if e.Target != nil {
			s.readers[e.Target] = append(s.readers[e.Target], e)
		}
	}
	return s.terms[e]
}

func (s *Statement) build(e *syntax.Expr) *term {
	switch {
	case e.Target != nil:
		return s.follow(e)
	case e.Kind == syntax.Column && e.Column != nil:
		return &term{head: columnHead, defined: e, column: e.Column, row: row{e.Source, e.Source}}
	case e.Kind == syntax.Literal:
		return &term{head: literalHead, defined: e}
	case e.Kind == syntax.Parameter:
		return &term{head: parameterHead, defined: e}
	case e.Kind == syntax.Column, e.Kind == syntax.Star, e.Kind == syntax.Other:
		return &term{head: opaqueHead, defined: e}
	case e.Kind == syntax.Unary && e.Op == "NOT" && isTest(e.Args[0]):
		t := s.operation(e.Args[0], true)
		t.defined = e
		return t
	}
	return s.operation(e, false)
}

func isTest(e *syntax.Expr) bool { return facts.IsBoolean(e) && !facts.IsLogic(e) }

// follow gives a name the term that it stands for, unless that differs between the arms of a union.
func (s *Statement) follow(e *syntax.Expr) *term {
	if e.IsExcluded() || e.Source != nil && !isSameInAllArms(e.Target) || s.termOf(e.Target).size > maxFollowed {
		return &term{head: opaqueHead, defined: e}
	}
	t := *s.termOf(e.Target)
	if t.column != nil && e.Source != nil {
		t.row.via = e.Source
	}
	return &t
}

// isSameInAllArms reports whether a result column is of the only block of its select, or is one stored column in all of them.
func isSameInAllArms(result *syntax.Expr) bool {
	at := slices.Index(analysis.Outputs(result.Block), result)
	return !slices.ContainsFunc(result.Block.Select.Blocks, func(arm *syntax.Block) bool {
		return arm != result.Block && (result.Column == nil || at < 0 || at >= len(arm.Outputs) || arm.Outputs[at].Expr.Column != result.Column)
	})
}

// isFromUnion reports whether e names a column of a subquery with several arms.
func isFromUnion(e *syntax.Expr) bool {
	for ; e.Target != nil; e = e.Target {
		if e.Source != nil && len(e.Target.Block.Select.Blocks) > 1 {
			return true
		}
	}
	return false
}

func (s *Statement) operation(e *syntax.Expr, negated bool) *term {
	t := &term{head: strconv.Itoa(int(e.Kind)) + e.Op + schema.Fold(e.Name), defined: e}
	operands := e.Args
	switch {
	case e.Kind == syntax.Binary && negations[e.Op] != "":
		t.head, operands = comparison(e, negated)
		negated = false
	case e.Kind == syntax.IsNull:
		t.head = isNullHead
	case e.Kind == syntax.In && e.Select == nil:
		t.head = inHead
	case isChain(e):
		t.head, operands = e.Op, chainOf(e)
	case e.Kind == syntax.Call:
		t.head, operands = s.call(e)
	case e.Select != nil:
		t.head = subqueryHead + t.head
	}
	if negated != e.Not {
		t.head = "not " + t.head
	}
	for _, x := range operands {
		t.args = append(t.args, s.termOf(x))
	}
	switch {
	case isChain(e), t.head == "=", t.head == "<>", e.Op == "IS":
	case e.Kind == syntax.In:
		t.ordered = 1
	default:
		t.ordered = len(t.args)
	}
	return t
}

func comparison(e *syntax.Expr, negated bool) (op string, operands []*syntax.Expr) {
	op = e.Op
	if negated {
		op = negations[op]
	}
	if op == ">" || op == ">=" {
		return analysis.Mirror(op), []*syntax.Expr{e.Args[1], e.Args[0]}
	}
	return op, e.Args
}

func (s *Statement) call(e *syntax.Expr) (head string, operands []*syntax.Expr) {
	head, operands = e.Name, slices.Clone(e.Args)
	if name := e.Function().Name; name != "" {
		head = name
	}
	if e.Name == "count" && !e.Distinct && (len(e.Args) == 0 || e.Args[0].Kind == syntax.Literal && !e.Args[0].Value.IsNull()) {
		head, operands = countAllHead, nil
	}
	if e.Distinct {
		head += " distinct"
	}
	if e.Filter != nil {
		head, operands = head+" filter", append(operands, e.Filter)
	}
	terms := e.OrderBy
	if w := e.Window; w != nil {
		head += " over " + syntax.Normal(s.Text(w.FrameSpan))
		operands, terms = append(operands, w.Partition...), slices.Concat(terms, w.OrderBy)
	}
	for _, key := range terms {
		head, operands = head+" by "+strconv.FormatBool(key.Desc), append(operands, key.Expr)
	}
	return head, operands
}

func isChain(e *syntax.Expr) bool { return analysis.IsBinary(e, "AND", "OR", "+", "*") }

func chainOf(e *syntax.Expr) []*syntax.Expr {
	var operands []*syntax.Expr
	var add func(x *syntax.Expr)
	add = func(x *syntax.Expr) {
		if !analysis.IsBinary(x, e.Op) {
			operands = append(operands, x)
			return
		}
		add(x.Args[0])
		add(x.Args[1])
	}
	add(e)
	return operands
}

// isName reports whether the term is written as a name for an expression that stands elsewhere.
func (t *term) isName() bool { return t.written != t.defined }

// isLink reports whether the term equates columns of two rows.
func (t *term) isLink() bool {
	return t.head == "=" && t.args[0].column != nil && t.args[1].column != nil && !t.args[0].row.is(t.args[1].row)
}

// isConstant reports whether the term has one value for the whole statement.
func (t *term) isConstant() bool {
	return !t.has(func(x *term) bool {
		return x.column != nil || x.head == opaqueHead || selectOf(x) != nil || x.defined.SpansRows()
	})
}

func (t *term) value() value.Value { return t.defined.Value }

func (t *term) has(test func(*term) bool) bool {
	return test(t) || slices.ContainsFunc(t.args, func(x *term) bool { return x.has(test) })
}

// all lists the parts of a term that pass a test, itself included.
func (t *term) all(test func(*term) bool) []*term {
	var found []*term
	t.has(func(x *term) bool {
		if test(x) {
			found = append(found, x)
		}
		return false
	})
	return found
}

func isColumn(t *term) bool    { return t.column != nil }
func isAggregate(t *term) bool { return t.defined.Aggregate }
func isWindowed(t *term) bool  { return t.defined.Window != nil }
func isLiteral(t *term) bool   { return t.head == literalHead }

// isUnreadable reports whether the term has a part that could not be matched in another statement.
func isUnreadable(t *term) bool {
	return t.head == opaqueHead || selectOf(t) != nil && !isMembership(t)
}

// selectOf returns the subquery at the top of a term, or nil.
func selectOf(t *term) *syntax.Select {
	if e := t.defined; e.Kind == syntax.Unary && strings.Contains(t.head, subqueryHead) {
		return e.Args[0].Select
	}
	return t.defined.Select
}

// sameValue holds a number and its text alike, since a column's affinity usually does.
func sameValue(a, b value.Value) bool {
	return a == b || !a.IsNull() && !b.IsNull() && (a.String() == b.String() || a.IsNumber() && b.IsNumber() && a.Float() == b.Float())
}

func isBound(t *term) bool { return t.head == "<" || t.head == "<=" }

// negated returns the opposite of a test, or nil for any other term.
func (t *term) negated() *term {
	opposite := *t
	switch head, not := strings.CutPrefix(t.head, "not "); {
	case t.head == "=", t.head == "<>":
		opposite.head = negations[t.head]
	case isBound(t):
		opposite.head, opposite.args = analysis.Mirror(negations[t.head]), []*term{t.args[1], t.args[0]}
	case t.head == columnHead, !isTest(t.defined):
		return nil
	case not:
		opposite.head = head
	default:
		opposite.head = "not " + head
	}
	return &opposite
}
