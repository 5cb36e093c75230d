package fix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// probe works out a statement's expressions for one value of one column, with everything else unknown.
// It reads what an author meant, and is no judge: it ignores collations and most of affinity.
type probe struct {
	*Statement
	// columns are that column, and then any that are equal to it.
	columns []*term
	value   value.Value
}

// truth is the outcome of a condition. They are ordered so that AND takes the lower of two, and OR the higher.
type truth int

const (
	no truth = iota
	null
	maybe
	yes
)

func (t truth) mayHold() bool { return t >= maybe }

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (t truth) not() truth {
	if t == yes || t == no {
		return yes - t
	}
	return t
}

func (p probe) test(e *syntax.Expr) truth {
	switch {
	case analysis.IsBinary(e, "AND"):
		return min(p.test(e.Args[0]), p.test(e.Args[1]))
	case analysis.IsBinary(e, "OR"):
		return max(p.test(e.Args[0]), p.test(e.Args[1]))
	case e.Kind == syntax.Unary && e.Op == "NOT":
		return p.test(e.Args[0]).not()
	case isTest(e) && e.Not:
		return p.predicate(e).not()
	case isTest(e):
		return p.predicate(e)
	}
	switch v, known := p.eval(e); {
	case !known:
		return maybe
	case v.IsNull():
		return null
	default:
		return truthOf(asNumber(v).IsNumber() && asNumber(v).Float() != 0)
	}
}

// predicate leaves out the NOT that one may hold.
func (p probe) predicate(e *syntax.Expr) truth {
	switch {
	case e.Kind == syntax.IsNull:
		if v, known := p.eval(e.Args[0]); known {
			return truthOf(v.IsNull())
		}
	case e.IsComparison():
		return p.compare(e.Args[0], e.Op, e.Args[1])
	case e.Kind == syntax.Between:
		return min(p.compare(e.Args[0], ">=", e.Args[1]), p.compare(e.Args[0], "<=", e.Args[2]))
	case e.Kind == syntax.Like:
		return p.compare(e.Args[0], e.Op, e.Args[1])
	case e.Kind == syntax.In && e.Select == nil:
		result := no
		for _, member := range e.Args[1:] {
			result = max(result, p.compare(e.Args[0], "=", member))
		}
		return result
	case e.Kind == syntax.In:
		if v, known := p.eval(e.Args[0]); known && v.IsNull() {
			return null
		}
	}
	return maybe
}

func (p probe) compare(left *syntax.Expr, op string, right *syntax.Expr) truth {
	x, knowsX := p.eval(left)
	y, knowsY := p.eval(right)
	hasNull := knowsX && x.IsNull() || knowsY && y.IsNull()
	switch {
	case hasNull && op != "IS":
		return null
	case !knowsX || !knowsY:
		return maybe
	case hasNull:
		return truthOf(x.IsNull() && y.IsNull())
	}
	switch order := compareValues(x, y); op {
	case "=", "IS":
		return truthOf(order == 0)
	case "<>":
		return truthOf(order != 0)
	case "<", ">=":
		return truthOf((order < 0) == (op == "<"))
	case ">", "<=":
		return truthOf((order > 0) == (op == ">"))
	case "LIKE":
		return truthOf(isLike(strings.ToLower(x.String()), strings.ToLower(y.String())))
	}
	return maybe
}

func (p probe) eval(e *syntax.Expr) (v value.Value, known bool) {
	switch t := p.terms[e]; {
	case t != nil && t.column != nil:
		return p.value, slices.ContainsFunc(p.columns, t.isSameColumn)
	case t != nil && t.isName():
		return p.eval(t.defined)
	case e.Kind == syntax.Literal:
		return e.Value, true
	case isTest(e):
		result := p.test(e)
		if result == null {
			return value.Value{}, true
		}
		return value.Integer(int64(result / yes)), result != maybe
	case e.Kind == syntax.Case, e.Is(function.Branches):
		return p.branch(e)
	case e.Kind == syntax.Cast, e.Kind == syntax.Collate:
		return p.eval(e.Args[0])
	case len(e.Args) == 0 || e.SpansRows():
		return v, false
	}
	return p.call(e)
}

func (p probe) call(e *syntax.Expr) (v value.Value, known bool) {
	v, known = p.eval(e.Args[0])
	switch {
	case !known:
		return v, false
	case e.Is(function.Defaults):
		for _, arg := range e.Args[1:] {
			if known && v.IsNull() {
				v, known = p.eval(arg)
			}
		}
		return v, known
	case v.IsNull():
		return v, true
	case analysis.IsCall(e, "nullif"):
		if equal := p.compare(e.Args[0], "=", e.Args[1]); equal != no {
			return value.Value{}, equal == yes
		}
		return v, true
	case analysis.IsCall(e, "lower"):
		return value.Text(strings.ToLower(v.String())), true
	case analysis.IsCall(e, "upper"):
		return value.Text(strings.ToUpper(v.String())), true
	case analysis.IsCall(e, "length"):
		return value.Integer(int64(len(v.String()))), true
	}
	return v, e.Is(function.Carries) && len(e.Args) == 1
}

// branch takes the first arm of a CASE whose condition holds.
func (p probe) branch(e *syntax.Expr) (v value.Value, known bool) {
	arms := e.Args
	if e.Op == "OF" {
		arms = arms[1:]
	}
	for ; len(arms) > 1; arms = arms[2:] {
		taken := p.test(arms[0])
		if e.Op == "OF" {
			taken = p.compare(e.Args[0], "=", arms[0])
		}
		switch taken {
		case yes:
			return p.eval(arms[1])
		case maybe:
			return v, false
		}
	}
	if len(arms) == 0 {
		return v, true
	}
	return p.eval(arms[0])
}

func compareValues(x, y value.Value) int {
	if x.IsNumber() || y.IsNumber() {
		x, y = asNumber(x), asNumber(y)
	}
	if x.IsNumber() && y.IsNumber() {
		return cmp.Compare(x.Float(), y.Float())
	}
	return cmp.Compare(x.String(), y.String())
}

// asNumber reads a text as a number if it is one.
func asNumber(v value.Value) value.Value {
	if n, err := strconv.ParseFloat(v.String(), 64); err == nil && !v.IsNumber() {
		return value.Real(n)
	}
	return v
}

// isLike matches a text with a pattern of LIKE, in time that grows with the product of their lengths.
func isLike(text, pattern string) bool {
	// matched[i] says whether the pattern so far matches the first i bytes.
	matched := make([]bool, len(text)+1)
	matched[0] = true
	for _, c := range []byte(pattern) {
		if first := slices.Index(matched, true); c == '%' {
			for i := first; i >= 0 && i < len(matched); i++ {
				matched[i] = true
			}
			continue
		}
		for i := len(text); i > 0; i-- {
			matched[i] = matched[i-1] && (c == '_' || c == text[i-1])
		}
		matched[0] = false
	}
	return matched[len(text)]
}
