package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

func (t *translator) window(s *scope, n *ast.FuncCall) *algebra.Expr {
	spec := s.windowOf(n.Over)
	f := functionOf(n)
	call, kinds := &algebra.Call{Name: nameOf(n)}, algebra.Anything
	switch {
	case f.Is(function.Aggregate):
		call, kinds = t.aggregateCall(s, n)
		if call.Name != "count" && (spec.Frame != ast.FrameNone || len(spec.OrderBy) > 0 && call.Name == "group_concat") {
			kinds |= algebra.Null
		}
	case !f.Is(function.Window):
		algebra.Refuse("the window function %s", call.Name)
	case f.Is(function.Ranks):
		kinds = algebra.Int
	case f.Result == function.Real:
		kinds = algebra.Real
	default:
		for _, arg := range n.Args {
			call.Args = append(call.Args, t.value(s, arg))
		}
		if f.Is(function.Fails) {
			mustCount(call.Args[len(call.Args)-1], 1) // The last argument of ntile or nth_value.
		}
	}
	for _, key := range spec.Partition {
		call.Partition = append(call.Partition, t.expr(s, key).key())
	}
	call.Order = t.sorts(s, spec.OrderBy)
	if f.Is(function.Aggregate | function.PicksFromFrame) {
		call.Detail += t.frame(s, spec)
	}
	if f.Is(function.OrderSensitive) || f.Is(function.Aggregate) && spec.Frame == ast.FrameRows {
		call.Site = t.site(n)
	}
	t.calls++
	s.query.Windows = append(s.query.Windows, call)
	return algebra.Ref(algebra.OpWindow, s.query.ID, len(s.query.Windows)-1, kinds)
}

// mustCount refuses an argument on which SQLite may raise an error.
func mustCount(e *algebra.Expr, least int64) {
	if e.Value.Class != algebra.Int || e.Value.Int < least {
		algebra.Refuse("a count that is not a constant")
	}
}

// windowOf returns a window with what it inherits.
func (s *scope) windowOf(w *ast.WindowDef) ast.WindowDef {
	spec := *w
	base := w.Base
	if w.NameOnly {
		base = cmp.Or(base, w.Name)
	}
	if base == nil {
		return spec
	}
	named := slices.DeleteFunc(slices.Clone(s.windows), func(d *ast.WindowDef) bool { return !sameName(d.Name.Name, base.Name) })
	if len(named) != 1 || named[0].Base != nil {
		algebra.Refuse("a chain of windows")
	}
	if w.NameOnly {
		return *named[0]
	}
	spec.Partition = named[0].Partition
	if len(spec.OrderBy) == 0 {
		spec.OrderBy = named[0].OrderBy
	}
	return spec
}

// frame writes a window's frame, and gives "" for the default.
func (t *translator) frame(s *scope, w ast.WindowDef) string {
	if w.Frame == ast.FrameNone {
		return ""
	}
	start := w.StartBound
	end := cmp.Or(w.EndBound, &ast.FrameBound{Type: ast.BoundCurrentRow})
	// EXCLUDE NO OTHERS is not the default. With it, SQLite adds each frame up afresh, and without it takes the rows
	// that leave off a running sum, which then stays a real.
	upToHere := start.Type == ast.BoundUnboundedPreceding && end.Type == ast.BoundCurrentRow
	if w.Frame != ast.FrameRows && upToHere && w.Exclude == ast.ExcludeNone {
		return ""
	}
	text := fmt.Sprint(" frame ", w.Frame, w.Exclude)
	for _, bound := range []*ast.FrameBound{start, end} {
		text += fmt.Sprint(" ", bound.Type)
		if bound.Expr != nil {
			distance := t.value(s, bound.Expr)
			mustCount(distance, 0)
			text += "@" + distance.Value.String()
		}
	}
	return text
}
