package study

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Counts up to usualCount get states of their size in any search, and larger ones only when aimed at.
const usualCount = 1200

// usualDepths are those that any recursion gets.
var usualDepths = []int{2, 3, 6}

// readCounts finds the numbers of rows, and the depths, that a statement cares about.
func (s *Study) readCounts(q *syntax.Query) {
	for _, e := range q.Exprs {
		if facts.IsPredicate(e) {
			s.readThreshold(e)
		} else if e.Window != nil {
			s.readWindow(q, e)
		}
	}
	for _, selected := range q.Selects {
		if selected.Limit != nil {
			s.readLimit(q, selected.Limit)
		}
	}
	if s.model.Recursive {
		s.model.Depths = lists.Add(s.model.Depths, usualDepths...)
		s.readDepths(q)
	}
}

// readDepths takes each constant for a depth, since a recursion can count its levels in many ways. A text may be an indent.
func (s *Study) readDepths(q *syntax.Query) {
	for _, e := range lists.Thin(q.Exprs) {
		if e.Kind == syntax.Literal && e.Value.IsNumber() {
			s.addDepth(e.Value.Int())
		} else if e.Kind == syntax.Literal && e.Parent != nil && e.Parent.Is(function.Slices) {
			s.addDepth(int64(e.Value.Size()))
		}
	}
}

func (s *Study) addDepth(n int64) {
	if n > 1 && n <= model.Deepest {
		s.model.Depths = lists.Add(s.model.Depths, int(n))
	}
}

func (s *Study) addCount(e *syntax.Expr, n int64) {
	if n > 1 && n <= usualCount {
		s.model.Counts = lists.Add(s.model.Counts, int(n))
		if e.Clause != syntax.InLimit {
			s.model.Runs = lists.Add(s.model.Runs, int(n))
		}
	}
	if n > 0 && n <= model.MaxCount {
		s.model.CountIn[e] = int(n)
	}
}

// readThreshold finds conditions that span rows, such as count(*) > 50 and sum(amount) > 5000.
func (s *Study) readThreshold(e *syntax.Expr) {
	var thresholds []float64
	for _, arg := range lists.Thin(e.Args) {
		if n, ok := domain.NumberOf(arg.Value); ok {
			thresholds = append(thresholds, n.Float())
		}
	}
	if len(thresholds) == 0 {
		return
	}
	// What a recursion computes from no column at all is its depth.
	isDepth := s.model.Recursive && len(s.model.ColumnsIn(e)) == 0
	isCount := isDepth || model.FlowsFrom(e, model.CountsRows)
	isPercentile := model.FlowsFrom(e, func(x *syntax.Expr) bool { return x.Is(function.Window) && x.Function().Result == function.Real })
	for _, n := range thresholds {
		if isCount {
			s.addCount(e, int64(n))
		} else if isPercentile {
			s.addCount(e, int64(model.Denominator(n, usualCount)))
		}
	}
	s.model.ComparesSum = s.model.ComparesSum || model.FlowsFrom(e, func(x *syntax.Expr) bool {
		return x.SpansRows() && len(x.Args) > 0 && !model.CountsRows(x) && !x.Is(function.Extreme)
	})
}

// readWindow finds the distances in lag(x, 3), ntile(10) and ROWS 6 PRECEDING.
func (s *Study) readWindow(q *syntax.Query, e *syntax.Expr) {
	_, distances := syntax.Words(q.Text(e.Window.FrameSpan))
	if e.Window.Frame == "RANGE" && len(distances) > 0 {
		s.readRange(e, distances)
	}
	for _, arg := range e.Args {
		distances = append(distances, arg.Value)
	}
	for _, n := range distances {
		s.addCount(e, n.Int()+1)
	}
}

// readRange notes how far a frame reaches in the values by which it sorts.
func (s *Study) readRange(call *syntax.Expr, distances []value.Value) {
	for w := call.Window; w != nil; w = w.Base {
		for _, key := range w.OrderBy {
			for _, c := range s.model.ColumnsIn(key.Expr) {
				for _, distance := range distances {
					c.Hints.Distances = lists.Add(c.Hints.Distances, distance.Float())
				}
			}
		}
	}
}

func (s *Study) readLimit(q *syntax.Query, limit *syntax.Limit) {
	var n int64
	for _, e := range []*syntax.Expr{limit.Count, limit.Offset} {
		if e != nil {
			v, _ := s.constant(q, e)
			n += v.Int()
		}
	}
	s.addCount(limit.Count, n)
	for _, e := range []*syntax.Expr{limit.Count, limit.Offset} {
		if e.Is(function.Compares) || e != nil && e.Kind == syntax.Subquery { // As in min(:n, 100), or (SELECT count(*) / 10 ...).
			model.FlowsFrom(e, func(x *syntax.Expr) bool {
				s.addCount(limit.Count, x.Value.Int())
				return false
			})
		}
	}
}
