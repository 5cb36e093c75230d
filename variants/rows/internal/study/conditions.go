package study

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// meeting is a column that a parameter is compared with or stored in.
type meeting struct {
	*model.Column
	// whole is false if either is only one input of its side, as a document is of its member.
	whole bool
}

// readPredicate hands the constants of a comparison to the columns that they are compared with.
func (s *Study) readPredicate(q *syntax.Query, e *syntax.Expr, operands []*syntax.Expr) {
	if e.Op == "MATCH" {
		s.readSearch(q, operands[0], operands[1])
		return
	}
	var constants []value.Value
	var sides []*syntax.Expr
	for _, operand := range operands {
		if v, ok := s.constant(q, operand); ok {
			constants = append(constants, v)
		} else {
			sides = append(sides, operand)
		}
	}
	if e.Select != nil {
		for _, block := range e.Select.Blocks {
			sides = append(sides, block.Outputs[0].Expr)
		}
	}
	s.relateSides(e, sides)
	if e.Kind == syntax.Like && len(operands) > 1 {
		constants = s.readPattern(q, e)
	}
	for _, side := range sides {
		s.readSide(side, constants, e.Kind == syntax.Like)
		if e.Op == "=" || e.Op == "<>" || e.Kind == syntax.In || e.Name == "nullif" {
			s.readPlaceholders(side, constants)
		}
	}
}

func (s *Study) readPlaceholders(side *syntax.Expr, constants []value.Value) {
	c := s.model.ColumnOf(side)
	for _, v := range lists.Thin(constants) {
		if c != nil && v.Kind() == value.KindText && !strings.ContainsAny(v.String(), "123456789") {
			c.Hints.Placeholders = lists.Add(c.Hints.Placeholders, v.String())
		}
	}
}

// readPattern returns texts that match the pattern of a LIKE, GLOB or REGEXP, or just miss it.
func (s *Study) readPattern(q *syntax.Query, e *syntax.Expr) []value.Value {
	s.useParameters(e.Args[1], domain.As(function.Pattern))
	v, ok := s.constant(q, e.Args[1])
	if !ok || v.IsNull() {
		return nil
	}
	escape := ""
	if len(e.Args) > 2 {
		escape = e.Args[2].Value.String()
	}
	var texts []value.Value
	for _, p := range domain.ParsePatterns(e.Op, v.String(), escape) {
		for _, c := range s.model.ColumnsIn(e.Args[0]) {
			c.Hints.Patterns = append(c.Hints.Patterns, p)
		}
		for _, text := range p.Examples() {
			texts = append(texts, value.Text(text))
		}
	}
	return texts
}

// readSearch gives the words of a full-text query to the columns that it looks in.
func (s *Study) readSearch(q *syntax.Query, searched, query *syntax.Expr) {
	v, known := s.constant(q, query)
	s.useParameters(query, domain.InSearch)
	for _, c := range s.model.ColumnsIn(searched) {
		if known {
			c.Hints.Matches = lists.Add(c.Hints.Matches, domain.SearchTerms(v.String())...)
		} else {
			c.Hints.Uses |= domain.InSearch
		}
	}
}

// relateSides notes which columns and parameters a condition sets against each other.
func (s *Study) relateSides(e *syntax.Expr, sides []*syntax.Expr) {
	if len(sides) < 2 {
		return
	}
	first := sides[0]
	for _, side := range sides[1:] {
		if first.Kind != syntax.Vector {
			s.relatePair(e, first, side)
			s.readBeside(first, side.Origin(), e.Op == "=")
			s.readBeside(side, first.Origin(), e.Op == "=")
			continue
		}
		for i := range min(len(first.Args), len(side.Args)) {
			s.relateSides(e, []*syntax.Expr{first.Args[i], side.Args[i]})
		}
	}
}

func (s *Study) relatePair(e, left, right *syntax.Expr) {
	first, second := s.valuesOf(left), s.valuesOf(right)
	single := len(first) == 1 && len(second) == 1
	whole := s.isWhole(left) && s.isWhole(right)
	for _, a := range first {
		for _, b := range second {
			stored := !a.IsParameter() && !b.IsParameter()
			if single || !stored {
				s.meet(a, b, whole)
			}
			if single && stored && (e.Op == "=" || e.Kind == syntax.In) {
				s.model.AddJoin(a, b)
				s.model.AddJoin(b, a)
			}
		}
	}
}

func (s *Study) isWhole(e *syntax.Expr) bool { return s.model.ColumnOf(model.Carried(e)) != nil }

// readBeside notes what the other side of a comparison says about one side.
func (s *Study) readBeside(e, other *syntax.Expr, equated bool) {
	f, isComputed := formatOfResult(other)
	if c := s.model.ColumnOf(model.Carried(e)); isComputed && c != nil && c.IsParameter() && !s.periods[c] {
		s.computed[c] = f
		s.periods[c] = equated && f.Kind == domain.Time
	}
	switch {
	case f == typeFormats["integer"]:
		s.useParameters(e, domain.As(function.Integer))
	case isJSONKey(other):
		s.useParameters(e, domain.As(function.Path))
	case other.Is(function.Clock):
		s.readTimeBeside(e, other)
	}
	if computesReal(other) {
		s.use(model.Carried(e), domain.AsFraction)
	}
}

// computesReal reports whether a call or some arithmetic gives a real, even of integers.
func computesReal(e *syntax.Expr) bool {
	if !model.IsArithmetic(e) {
		return e.Function().Result == function.Real
	}
	return slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return x.Value.Kind() == value.KindReal || computesReal(x) })
}

// measures reports whether a call gives a whole number, whatever its argument is.
func measures(e *syntax.Expr) bool { return e.Is(function.Measures | function.CountsRows) }

// valuesOf is ColumnsIn without the parameters that only choose an arm, say how much to add to a date, or which key to read.
func (s *Study) valuesOf(e *syntax.Expr) []*model.Column {
	if len(s.model.Parameters) == 0 {
		return s.model.ColumnsIn(e)
	}
	e = e.Origin()
	if measures(e) || isJSONKey(e) {
		return nil
	}
	if arms := model.ArmsOf(e); arms != nil {
		var columns []*model.Column
		for _, arm := range arms {
			columns = lists.Add(columns, s.valuesOf(arm)...)
		}
		return columns
	}
	var aside []*model.Column
	e.Walk(func(x *syntax.Expr) bool {
		for i, arg := range x.Args {
			if isSetting(x, i) {
				aside = append(aside, s.model.ColumnsIn(arg)...)
			}
		}
		return true
	})
	return slices.DeleteFunc(s.model.ColumnsIn(e), func(c *model.Column) bool { return c.IsParameter() && slices.Contains(aside, c) })
}

// isSetting reports whether an operand says how an expression treats its value, and is no such value itself.
func isSetting(e *syntax.Expr, place int) bool {
	kind := e.Function().Arg(place)
	return place > 0 && (isArrow(e) || kind == function.Modifier || kind == function.Path || kind == function.Integer)
}

// meet notes that the values of two columns are compared, or stand in each other's place.
func (s *Study) meet(a, b *model.Column, whole bool) {
	model.Relate(a, b)
	if a != b && a.IsParameter() {
		s.met[a] = lists.Add(s.met[a], meeting{b, whole})
	}
	if a != b && b.IsParameter() {
		s.met[b] = lists.Add(s.met[b], meeting{a, whole})
	}
}

// readSide gives the constants that one side is compared with to its columns: as values, lengths, pieces or matches.
func (s *Study) readSide(side *syntax.Expr, constants []value.Value, arePatterns bool) {
	side = side.Origin()
	for side.Kind == syntax.Cast || side.Kind == syntax.Collate {
		side = side.Args[0].Origin()
	}
	s.readMembers(side, constants)
	carried := s.carriedBy(side)
	for _, c := range s.model.ColumnsIn(side) {
		if isJSONKey(side) {
			c.Hints.AddPath(domain.AnyKey)
		}
		for _, v := range constants {
			if v.IsNumber() && !slices.Contains(carried, c) && !side.Is(function.Measures|function.Classifies) {
				c.Hints.Guesses = append(c.Hints.Guesses, v)
			} else {
				addConstant(&c.Hints, side, v, arePatterns)
			}
		}
	}
}

// carriedBy is ColumnsIn without those that are only tested, measured, or sorted by in a window.
// That row_number() OVER (ORDER BY name) is compared with 1 does not make numbers of the names.
func (s *Study) carriedBy(e *syntax.Expr) []*model.Column {
	var columns []*model.Column
	seen := map[*syntax.Expr]bool{}
	var visit func(*syntax.Expr)
	visit = func(x *syntax.Expr) {
		x = x.Origin()
		if seen[x] || facts.IsBoolean(x) || measures(x) || x.Is(function.Classifies) {
			return
		}
		seen[x] = true
		operands := x.Args
		if arms := model.ArmsOf(x); arms != nil {
			operands = arms
		} else if x.Kind == syntax.Subquery {
			operands = []*syntax.Expr{x.Select.Blocks[0].Outputs[0].Expr}
		} else if len(operands) == 0 && x.Window == nil {
			columns = append(columns, s.model.ColumnsIn(x)...)
		}
		for _, operand := range operands {
			visit(operand)
		}
	}
	visit(e)
	return columns
}

func addConstant(h *domain.Hints, side *syntax.Expr, v value.Value, isMatch bool) {
	switch {
	case side.Is(function.Measures) && !side.Is(function.Searches):
		h.Lengths = lists.Add(h.Lengths, int(v.Int()))
	case side.Name == "json_type" && len(side.Args) == 1 && v.String() == "array":
		h.Uses |= domain.AsList
	case side.Is(function.Measures | function.Classifies):
	case side.Is(function.Slices) && len(side.Args) > 1 && side.Args[1].Value.IsNumber():
		h.Pieces = append(h.Pieces, domain.Piece{At: int(side.Args[1].Value.Int()), Text: v.String()})
	case isMatch:
		h.Matches = append(h.Matches, v.String())
	case side.Kind == syntax.Binary && side.Op == "||":
		for _, word := range strings.FieldsFunc(v.String(), func(r rune) bool { return strings.ContainsRune(" ,-/:", r) }) {
			h.Literals = append(h.Literals, value.Text(word))
		}
		h.Literals = append(h.Literals, v)
	default:
		h.Literals = append(h.Literals, v)
	}
}
