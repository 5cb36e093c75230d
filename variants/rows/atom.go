package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// atom is a condition on a few columns, at one place in a statement.
// SQLite evaluates it, so any function works; the generator only has to propose values.
type atom struct {
	inputs []input
	*predicate
}

// input is a column of an atom, and the references that lead to it through subqueries.
type input struct {
	column *column
	path   []*syntax.Expr
}

// predicate is what atoms with the same condition on the same columns share.
type predicate struct {
	// written is the condition as its author wrote it.
	written string
	// test returns a row if the condition holds. Without one, it holds for the values in yes.
	test *sandbox.Stmt
	// comparisons are the two sides of each comparison in it that no constant solves, and literals its constants.
	comparisons []string
	gauges      []*sandbox.Stmt
	literals    []sandbox.Value

	solved bool
	// yes and no are values that meet it and that do not; relaxed meet it too, but not their column's usual format.
	yes, no, relaxed [][]sandbox.Value
	// known remembers the outcomes of a predicate with one input.
	known map[sandbox.Value]bool
}

func (p *predicate) holds(values ...sandbox.Value) bool {
	if p.test == nil {
		return slices.ContainsFunc(p.yes, func(option []sandbox.Value) bool { return slices.Equal(option, values) })
	}
	found, known := p.known[values[0]]
	if !known {
		found, _ = p.test.Any(values...) // Values on which it raises an error do not meet it.
		if len(values) == 1 {
			p.known[values[0]] = found
		}
	}
	return found
}

func (a *atom) holdsFor(r row) bool {
	var values [maxInputs]sandbox.Value
	for i, in := range a.inputs {
		values[i] = r.values[in.column.slot]
	}
	return a.holds(values[:len(a.inputs)]...)
}

// requirement is a condition, or its negation, that must not be false.
type requirement struct {
	*syntax.Expr
	want bool
}

// requirements splits a condition into parts that must all come out as they want for it to come out as wanted.
func requirements(e *syntax.Expr, want bool) []requirement {
	switch {
	case e.Kind == syntax.Unary && e.Op == "NOT":
		return requirements(e.Args[0], !want)
	case e.Op == "AND" && want, e.Op == "OR" && !want:
		return append(requirements(e.Args[0], want), requirements(e.Args[1], want)...)
	case e.Op == "AND":
		// A trigger's refusal has a 1 for each part that it lacks.
		parts := slices.DeleteFunc(e.Conjuncts(), func(x *syntax.Expr) bool { return x.Kind == syntax.Literal && x.Value.Int() == 1 })
		if len(parts) == 1 {
			return requirements(parts[0], want)
		}
	}
	return []requirement{{e, want}}
}

// newCheck returns the atom for a part of a CHECK, which also holds when it is NULL.
func (s *solver) newCheck(q *syntax.Query, part requirement) *atom {
	r := s.renderer()
	condition := r.render(q, part.Expr, nil) + " IS NOT " + map[bool]string{true: "FALSE", false: "TRUE"}[part.want]
	r.noteComparisons(q, part.Expr)
	if r.spans {
		return nil
	}
	return r.finish(condition, q.Text(part.Span))
}

// newAtom returns the conjunction of some conditions, or nil if it cannot be evaluated on its own.
func (s *solver) newAtom(q *syntax.Query, parts ...*syntax.Expr) *atom {
	if parts[0].Op == "MATCH" {
		return s.newSearch(parts[0].Args[0], parts[0].Args[1])
	}
	r := s.renderer()
	texts := make([]string, len(parts))
	for i, e := range parts {
		texts[i] = r.render(q, e, nil)
		r.noteComparisons(q, e)
	}
	return r.finish(strings.Join(texts, " AND "), q.Text(parts[0].Span))
}

// newEquality returns the atom that says that two expressions are equal, or nil.
func (s *solver) newEquality(q *syntax.Query, sides [2]*syntax.Expr) *atom {
	r := s.renderer()
	left, right := r.render(q, sides[0], nil), r.render(q, sides[1], nil)
	r.noteComparison(q, sides[0], sides[1])
	return r.finish(left+" = "+right, "")
}

// newMembership returns the atom for x IN (SELECT value FROM json_each(list)), or nil for any other IN.
func (s *solver) newMembership(q *syntax.Query, e *syntax.Expr) *atom {
	c := e.Select.Cores[0]
	if len(e.Select.Cores) > 1 || len(c.From) != 1 || !isJSONSource(c.From[0]) || c.Where != nil {
		return nil
	}
	r := s.renderer()
	member, element := r.render(q, e.Args[0], nil), r.render(q, c.Outputs[0].Expr, nil)
	from := strings.Join(r.from, ", ")
	r.from = nil
	return r.finish(fmt.Sprintf("(%s IN (SELECT %s FROM %s)) = %t", member, element, from, !e.Not), q.Text(e.Span))
}

// newSearch returns the atom for a full-text MATCH, which SQLite evaluates only on a table.
func (s *solver) newSearch(searched, query *syntax.Expr) *atom {
	columns := s.model.columnsIn(searched)
	columns = slices.DeleteFunc(columns, func(c *column) bool { return c.format.kind != textKind })
	if len(columns) == 0 {
		return nil
	}
	c, terms := columns[0], searchWords
	if query.Kind == syntax.Literal {
		terms = searchTerms(query.Value.String())
		if named, _, ok := strings.Cut(query.Value.String(), ":"); ok {
			c = columns[max(0, slices.IndexFunc(columns, func(c *column) bool { return strings.EqualFold(c.Name, strings.TrimSpace(named)) }))]
		}
	}
	p := &predicate{solved: true, no: [][]sandbox.Value{{c.invent(plainValues)}}}
	for _, term := range terms {
		p.yes = append(p.yes, []sandbox.Value{sandbox.Text(term)})
	}
	return &atom{[]input{{c, []*syntax.Expr{searched}}}, p}
}
