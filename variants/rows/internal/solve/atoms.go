package solve

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Atom returns the conjunction of some conditions, or nil if it cannot be evaluated on its own.
func (s *Solver) Atom(q *syntax.Query, parts ...*syntax.Expr) *model.Atom {
	if parts[0].Op == "MATCH" {
		return s.Search(parts[0].Args[0], parts[0].Args[1])
	}
	r := s.renderer(q)
	texts := make([]string, len(parts))
	for i, e := range parts {
		texts[i] = r.Render(q, e)
		r.noteComparisons(q, e)
	}
	return r.atom(strings.Join(texts, " AND "), q.Text(parts[0].Span))
}

// Equality returns the atom that says that two expressions are equal, or nil. A date counts as equal to its midnight.
func (s *Solver) Equality(q *syntax.Query, sides [2]*syntax.Expr) *model.Atom {
	r := s.renderer(q)
	left, right := r.Render(q, sides[0]), r.Render(q, sides[1])
	condition := left + " = " + right
	if slices.ContainsFunc(r.Inputs, func(in model.Input) bool { return strings.HasPrefix(in.Column.Format().Layout, time.DateOnly) }) {
		condition += fmt.Sprintf(" OR typeof(%[1]s) = 'text' AND julianday(%[1]s) = julianday(%[2]s)", left, right)
	}
	r.noteComparison(q, sides[0], sides[1])
	return r.atom(condition, "")
}

// Within returns the atom that puts an expression into a condition at its %s, or nil.
func (s *Solver) Within(condition string, q *syntax.Query, e *syntax.Expr) *model.Atom {
	r := s.renderer(q)
	return r.atom(strings.Replace(condition, "%s", r.Render(q, e), 1), q.Text(e.Span))
}

// Search returns the atom for a full-text MATCH, or nil. SQLite evaluates that only on a table, so its values are listed.
func (s *Solver) Search(searched, query *syntax.Expr) *model.Atom {
	columns := lists.Filter(s.Model.ColumnsIn(searched), func(c *model.Column) bool { return c.Format().Kind == domain.Text })
	if len(columns) == 0 {
		return nil
	}
	c, texts := columns[0], domain.SearchWords
	if query.Kind == syntax.Literal {
		texts = domain.SearchTerms(query.Value.String())
		named, _, _ := strings.Cut(query.Value.String(), ":")
		isNamed := func(c *model.Column) bool { return strings.EqualFold(c.Name, strings.TrimSpace(named)) }
		c = columns[max(0, slices.IndexFunc(columns, isNamed))]
	}
	a := &model.Atom{Inputs: []model.Input{{Column: c, Path: []*syntax.Expr{searched}}}, Predicate: &model.Predicate{}}
	other := c.Ordinary(domain.PlainValues)
	words := lists.Filter(s.Model.ColumnsIn(query), (*model.Column).IsParameter)
	if len(words) != 1 || words[0].Listed == nil {
		a.No = [][]value.Value{{other}}
		for _, text := range texts {
			a.Yes = append(a.Yes, []value.Value{value.Text(text)})
		}
		return a
	}
	a.Inputs = append(a.Inputs, model.Input{Column: words[0]})
	for _, word := range words[0].Only {
		a.No = append(a.No, []value.Value{other, word})
		term := domain.SearchTerms(word.String())[0]
		for _, text := range []string{term, term + " pie", term + " " + term} {
			a.Yes = append(a.Yes, []value.Value{value.Text(text), word})
		}
	}
	return a
}

// Checks splits a guard at its ANDs, and returns an atom for each part that can be evaluated on one row.
// As in a CHECK, it also holds when it is NULL.
func (s *Solver) Checks(guard model.Guard) []*model.Atom {
	var atoms []*model.Atom
	for _, part := range requirements(guard.Root.Blocks[0].Where, true) {
		r := s.renderer(guard.Query)
		condition := r.Render(guard.Query, part.Expr) + " IS NOT FALSE"
		if !part.want {
			condition = strings.TrimSuffix(condition, "FALSE") + "TRUE"
		}
		r.noteComparisons(guard.Query, part.Expr)
		if a := r.atom(condition, guard.Text(part.Span)); a != nil && !r.spansRows {
			atoms = append(atoms, a)
		}
	}
	return atoms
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

// atom returns the atom of a rendered condition, or nil.
func (r *Renderer) atom(condition, written string) *model.Atom {
	if !r.OK() {
		return nil
	}
	if len(r.sources) > 0 {
		r.comparisons = nil // Their sides have a value for each element.
	}
	sql := "SELECT 1" + r.From() + " WHERE " + condition
	key := sql
	for _, in := range r.Inputs {
		key += fmt.Sprintf(" %p", in.Column)
	}
	s := r.solver
	p, known := s.predicates[key]
	if !known {
		if test, err := s.Conn.Prepare(sql); err == nil {
			p = &model.Predicate{Written: written, Test: test}
			s.problems[p] = &problem{Terms: r.Terms}
		}
		s.predicates[key] = p
	}
	if p == nil {
		return nil
	}
	return &model.Atom{Inputs: r.Inputs, Predicate: p}
}

func (r *Renderer) noteComparisons(q *syntax.Query, e *syntax.Expr) {
	if e.IsComparison() || e.Kind == syntax.Between || e.Kind == syntax.Like {
		r.noteComparison(q, e.Args[0], e.Args[1])
	}
	if e.Kind == syntax.Between {
		r.noteComparison(q, e.Args[0], e.Args[2])
	}
}

// noteComparison keeps the two sides of a comparison, unless its constant solves it.
func (r *Renderer) noteComparison(q *syntax.Query, left, right *syntax.Expr) {
	isPlain := func(x, constant *syntax.Expr) bool {
		return r.solver.Model.ColumnOf(x) != nil && constant.Kind == syntax.Literal
	}
	if !isPlain(left, right) && !isPlain(right, left) && left.Kind != syntax.Vector {
		r.comparisons = append(r.comparisons, r.Render(q, left)+", "+r.Render(q, right))
	}
}
