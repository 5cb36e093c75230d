package solve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// A condition that is written out through its subqueries may take extraAtomBytes more than twice its statement.
// Columns that each use the last twice double the text at every level.
const extraAtomBytes = 8 << 10

// Terms are what was met while some expressions were rendered.
type Terms struct {
	literals []value.Value
	// constantCalls is the SQL of those such as char(10), and comparisons that of the two sides of each that no constant solves.
	constantCalls, comparisons []string
	computes                   bool
}

// Computes reports whether there is any more than columns and constants, compared.
func (t Terms) Computes() bool { return t.computes }

// Constants returns the constants among some terms.
func (s *Solver) Constants(t Terms) domain.Constants {
	const mostCalls = 4
	var values []value.Value
	for _, sql := range lists.First(t.constantCalls, mostCalls) {
		if v, ok := model.Evaluate(s.Conn, sql); ok {
			values = append(values, v)
		}
	}
	// Of two near copies of an expression, the constants that only one has matter most.
	uses := map[value.Value]int{}
	for _, v := range t.literals {
		uses[v]++
	}
	literals := slices.SortedStableFunc(slices.Values(t.literals), func(a, b value.Value) int { return uses[a] - uses[b] })
	return domain.NewConstants(append(values, literals...), s.Now)
}

// Evaluate returns the value of an expression of constants and parameters in a state, or NULL.
func (s *Solver) Evaluate(q *syntax.Query, e *syntax.Expr, state model.State) value.Value {
	r := s.renderer(q)
	stmt, err := s.Conn.Prepare("SELECT " + r.Render(q, e))
	if err != nil {
		return value.Value{}
	}
	defer stmt.Close()
	parameters := s.Model.ParametersOf(state)
	values := make([]value.Value, len(r.Inputs))
	for i, in := range r.Inputs {
		values[i] = parameters[in.Column.Name].Value
	}
	result, err := stmt.Query(values...)
	if err != nil {
		return value.Value{}
	}
	return result.Rows[0].Values()[0]
}

// Renderer writes expressions with a parameter for each column, and through the subqueries that they read.
// An aggregate stands for its argument, which is what it returns for a group of one row.
type Renderer struct {
	Terms
	Inputs []model.Input
	// Same says whether two references to one column are one input.
	Same func(known, in model.Input) bool
	// StandIn, if not nil, may return what to write for a count, a window or a subquery.
	StandIn func(e *syntax.Expr, path []*syntax.Expr) (string, bool)
	// Budget is how many more bytes may be written.
	Budget int

	solver *Solver
	// sources are the calls of json_each and the like whose columns it names.
	sources           []jsonSource
	failed, spansRows bool
}

type jsonSource struct {
	*syntax.Source
	call string
}

// NewRenderer returns a renderer for which two references are one input if same says so.
func (s *Solver) NewRenderer(same func(known, in model.Input) bool, budget int) *Renderer {
	return &Renderer{solver: s, Same: same, Budget: budget}
}

func (s *Solver) renderer(q *syntax.Query) *Renderer {
	sameSource := func(known, in model.Input) bool { return known.Path[0].Source == in.Path[0].Source }
	return s.NewRenderer(sameSource, extraAtomBytes+2*len(q.SQL))
}

// OK reports whether everything could be written, with a few inputs and at least one.
func (r *Renderer) OK() bool {
	return !r.failed && len(r.Inputs) > 0 && len(r.Inputs) <= model.MaxInputs
}

// From returns the FROM clause that the expressions need, or "".
func (r *Renderer) From() string {
	if len(r.sources) == 0 {
		return ""
	}
	items := make([]string, len(r.sources))
	for i, source := range r.sources {
		items[i] = fmt.Sprintf("%s AS element%d", source.call, i)
	}
	return " FROM " + strings.Join(items, ", ")
}

// Render returns an expression in parentheses.
func (r *Renderer) Render(q *syntax.Query, e *syntax.Expr) string { return r.RenderAt(q, e, nil) }

// RenderOnInputs is Render for an expression that is of use only if it needs no new input. Otherwise it changes nothing.
func (r *Renderer) RenderOnInputs(q *syntax.Query, e *syntax.Expr) (string, bool) {
	before := *r
	sql := r.Render(q, e)
	if r.failed || len(r.Inputs) > len(before.Inputs) || len(r.sources) > len(before.sources) {
		*r = before
		return "", false
	}
	return sql, true
}

// RenderAt is Render for an expression to which some references lead.
func (r *Renderer) RenderAt(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	if e.Kind == syntax.Column || e.Kind == syntax.Parameter || e.Target != nil {
		return r.reference(q, e, path)
	}
	var edits []syntax.Edit
	e.Walk(func(x *syntax.Expr) bool {
		switch {
		case r.failed:
		case x.Kind == syntax.Column, x.Kind == syntax.Parameter:
			edits = append(edits, x.Replace(r.reference(q, x, path)))
		case x.Select != nil && model.ReadsOnlyDocuments(q, x.Select):
			edits = append(edits, r.editsWithin(q, x.Select, path)...)
			return true
		case x.SpansRows(), x.Select != nil:
			edits = append(edits, x.Replace(r.standIn(q, x, path)))
		case x.Kind == syntax.Literal:
			r.literals = append(r.literals, x.Value)
		default:
			r.noteOperation(q, x)
			return true
		}
		return false
	})
	r.Budget -= e.End - e.Pos
	if r.failed || r.Budget < 0 {
		r.failed = true
		return ""
	}
	return "(" + q.Edited(e.Span, edits...) + ")"
}

// editsWithin keeps a subquery that reads no table, with inputs for what it takes from outside.
func (r *Renderer) editsWithin(q *syntax.Query, s *syntax.Select, path []*syntax.Expr) []syntax.Edit {
	r.computes = true
	var edits []syntax.Edit
	for _, e := range q.Exprs {
		switch {
		case e.Pos < s.Pos || e.End > s.End:
		case e.Kind == syntax.Literal:
			r.literals = append(r.literals, e.Value)
		case e.Kind == syntax.Parameter, e.Source != nil && (e.Source.Pos < s.Pos || e.Source.End > s.End):
			edits = append(edits, e.Replace(r.reference(q, e, path)))
		}
	}
	return edits
}

func (r *Renderer) noteOperation(q *syntax.Query, e *syntax.Expr) {
	if facts.IsBoolean(e) && e.Kind != syntax.Like || e.Kind == syntax.Vector {
		return
	}
	r.computes = true
	if model.IsConstant(e) {
		r.constantCalls = lists.Add(r.constantCalls, q.Text(e.Span))
	}
}

func (r *Renderer) standIn(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	if r.StandIn != nil {
		if sql, ok := r.StandIn(e, path); ok {
			return sql
		}
	}
	if e.Aggregate && len(e.Args) > 0 && !e.Is(function.CountsRows) {
		r.spansRows = true
		return r.RenderAt(q, e.Args[0], path)
	}
	r.failed = true
	return ""
}

func (r *Renderer) reference(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	m := r.solver.Model
	here := append(slices.Clip(path), e)
	switch c := m.ColumnOf(e); {
	case e.Target != nil:
		return r.RenderAt(q, e.Target, here)
	case c != nil:
		return r.Input(model.Input{Column: c, Path: here})
	case model.IsJSONSource(e.Source):
		return r.element(q, e, path)
	case e.Column != nil && e.Column.Generated && m.Table(e.Column.Table) != nil:
		t := m.Table(e.Column.Table)
		if formula, err := syntax.Parse("SELECT "+t.Formulas[e.Column]+"\nFROM "+schema.Quote(t.Name), q.Schema); err == nil {
			return r.RenderAt(formula, formula.Root.Blocks[0].Results[0].Expr, here)
		}
	}
	r.failed = true
	return ""
}

// element names a column of json_each, which then stands in the FROM clause.
// Two statements share the elements of the same call.
func (r *Renderer) element(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	var args []string
	for _, arg := range e.Source.Args {
		args = append(args, r.RenderAt(q, arg, path))
	}
	own := jsonSource{e.Source, fmt.Sprintf("%s(%s)", e.Source.TableName, strings.Join(args, ", "))}
	n := slices.IndexFunc(r.sources, func(known jsonSource) bool {
		return known.Source == own.Source || known.call == own.call && known.Block != own.Block
	})
	if n < 0 {
		n = len(r.sources)
		r.sources = append(r.sources, own)
	}
	return fmt.Sprintf("element%d.%s", n, schema.Quote(e.Name))
}

// Input returns the parameter that stands for an input.
func (r *Renderer) Input(in model.Input) string {
	c := in.Column
	n := slices.IndexFunc(r.Inputs, func(known model.Input) bool {
		return known.Column == c && (c.IsParameter() || r.Same(known, in))
	})
	if n < 0 {
		n = len(r.Inputs)
		r.Inputs = append(r.Inputs, in)
	}
	sql := fmt.Sprint("?", n+1)
	if class := castFor(c); class != "" {
		sql = "CAST(" + sql + " AS " + string(class) + ")"
	}
	if c.Declared.Collation != "" {
		sql += " COLLATE " + schema.Quote(c.Declared.Collation)
	}
	return "(" + sql + ")"
}

// castFor returns the type that gives a parameter its column's affinity, or "" if a cast might change the value.
func castFor(c *model.Column) schema.Affinity {
	f := c.Format()
	switch affinity := c.Declared.Affinity; {
	case affinity == schema.Text && f.Class() != value.KindBlob:
		return affinity
	case affinity == schema.Text || affinity == schema.Blob || !f.IsNumber() || f.Mixed || f.Untyped:
		return ""
	case affinity == schema.Real:
		return affinity
	}
	return schema.Numeric
}
