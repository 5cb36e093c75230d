package study

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// readHints notes what a statement, or a condition of the schema, says about the values of columns.
func (s *Study) readHints(q *syntax.Query) {
	for _, e := range q.Exprs {
		s.readExpr(q, e)
	}
	for _, c := range q.Blocks {
		for _, source := range c.From {
			s.readSource(q, source)
		}
	}
	for _, selected := range q.Selects {
		s.readCompound(selected)
	}
	for _, w := range q.Writes {
		s.readWrite(q, w)
	}
}

func (s *Study) readExpr(q *syntax.Query, e *syntax.Expr) {
	switch {
	case facts.IsPredicate(e):
		s.readPredicate(q, e, e.Args)
	case e.Kind == syntax.Case && e.Op == "OF":
		operands := e.Args[:1:1]
		for i := 1; i+1 < len(e.Args); i += 2 {
			operands = append(operands, e.Args[i])
		}
		s.readPredicate(q, e, operands)
	case e.Kind == syntax.Call && len(e.Args) > 0:
		s.readCall(q, e)
	case isArrow(e):
		s.readPath(e.Args[0], e.Args[1], "")
	case model.IsArithmetic(e):
		s.readArithmetic(e)
	case e.Kind == syntax.Cast && castsToNumber(e):
		s.use(e.Args[0], domain.As(function.Number))
	}
	if c := s.model.ColumnOf(e); c != nil && c.IsParameter() {
		s.readPlace(e, c)
	}
}

func castsToNumber(e *syntax.Expr) bool {
	affinity := schema.AffinityOf(e.Name)
	return affinity == schema.Integer || affinity == schema.Real || strings.Contains(e.Name, "num") || strings.Contains(e.Name, "dec")
}

func (s *Study) readArithmetic(e *syntax.Expr) {
	for _, operand := range e.Args {
		uses := domain.As(function.Number)
		switch e.Op {
		case "+", "-":
		case "*", "/":
			s.use(model.Carried(operand), domain.AsFraction)
		default:
			uses = domain.As(function.Integer)
		}
		s.use(operand, uses)
	}
}

func (s *Study) readSource(q *syntax.Query, source *syntax.Source) {
	for _, e := range source.Implied {
		s.readPredicate(q, e, e.Args)
	}
	if model.IsJSONSource(source) {
		s.readPath(source.Args[0], argument(source.Args, 1), domain.AnyElement)
	} else if searched := model.SearchedBy(source); searched != nil {
		s.readSearch(q, searched, source.Args[0])
	}
}

// argument returns nil where a call has too few.
func argument(args []*syntax.Expr, place int) *syntax.Expr {
	if place < 0 || place >= len(args) {
		return nil
	}
	return args[place]
}

// readCompound notes that the columns of a compound's branches stand in each other's place.
func (s *Study) readCompound(selected *syntax.Select) {
	first := selected.Blocks[0].Outputs
	for _, block := range selected.Blocks[1:] {
		for i, result := range lists.First(block.Outputs, len(first)) {
			a, b := s.model.ColumnOf(first[i].Expr), s.model.ColumnOf(result.Expr)
			if a != nil && b != nil {
				s.meet(a, b, true)
			}
		}
	}
}

// readWrite treats each value that a write stores as compared with its column.
func (s *Study) readWrite(q *syntax.Query, w *syntax.Write) {
	for _, a := range slices.Concat(model.Assignments(w), slices.Concat(model.InsertedRows(w)[1:]...)) {
		c := s.model.Assigned(a)
		if c == nil || a.Expr == nil {
			continue
		}
		if v, ok := s.constant(q, a.Expr); ok && !v.IsNull() && len(c.Hints.Guesses) < lists.Long {
			c.Hints.Guesses = lists.Add(c.Hints.Guesses, v)
		}
		for _, other := range s.valuesOf(a.Expr) {
			s.meet(c, other, s.isWhole(a.Expr))
			s.required[other] = s.required[other] || !c.Nullable
		}
	}
}

// use notes where the column that an expression names stands, if it names one.
func (s *Study) use(e *syntax.Expr, uses domain.Uses) {
	if c := s.model.ColumnOf(e); c != nil {
		c.Hints.Uses |= uses
	}
}

// useParameters is use for every parameter that flows into an expression.
func (s *Study) useParameters(e *syntax.Expr, uses domain.Uses) {
	if len(s.model.Parameters) == 0 {
		return
	}
	for _, c := range s.model.ColumnsIn(e) {
		if c.IsParameter() {
			c.Hints.Uses |= uses
		}
	}
}
