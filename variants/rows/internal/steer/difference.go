package steer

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
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

const (
	// mostBytes bounds the two sides, written out through their subqueries, and then what is watched in them.
	mostBytes = 16 << 10
	// mostWatched bounds the parts of the two sides whose values guide the search.
	mostWatched = 14
)

// difference is a pairing written as SQL over a few inputs.
type difference struct {
	pairing
	role     role
	solver   *solve.Solver
	renderer *solve.Renderer
	sides    [2]*side
	// guard is true for inputs that get past the conditions that both statements have.
	guard  string
	inputs []model.Input
	// mirrored are the inputs of the mirror, which take the second values of a solution.
	mirrored []model.Input
	// counter is the input that stands for a number of rows, if it is among them.
	counter *model.Column
	// onlyConverts is set if one side keeps stored numbers as they are.
	onlyConverts bool
	// key is the same for differences that ask the same.
	key string

	// search is nil until it is begun.
	search *search
	// spent is what the difference has cost, in small states; targets is the part of that for states, and turn their number.
	spent, targets, turn int
}

// side is a term as SQL.
type side struct {
	term
	// sql has one value, or each key that groups or sorts.
	sql []string
	// sources holds those whose rows give the inputs, and counted is the block whose rows are counted, or nil.
	sources []*syntax.Source
	counted *syntax.Block
}

func newCounter() *model.Column {
	c := model.NewColumn(&model.Table{Role: model.Scalars}, &schema.Column{Name: "rows", Affinity: schema.Blob, NotNull: true})
	c.SetFormat(domain.Format{Kind: domain.Integer})
	return c
}

// newDifference returns nil if the terms cannot be evaluated, or only compare columns with constants, which any search covers.
func newDifference(s *solve.Solver, counter *model.Column, p pairing) *difference {
	d := &difference{pairing: p, role: p.own.role, solver: s, counter: counter, renderer: s.NewRenderer(nil, mostBytes)}
	d.sides = [2]*side{{term: p.own}, {term: p.partner}}
	for _, one := range d.sides {
		d.write(one)
	}
	r := d.renderer
	d.inputs = r.Inputs
	if !r.OK() {
		return nil
	}
	if p.mirror != nil {
		apart := s.NewRenderer(func(known, in model.Input) bool { return baseSource(known) == baseSource(in) }, mostBytes)
		apart.Render(p.own.query, p.mirror)
		d.mirrored = apart.Inputs
		if !apart.OK() || len(d.mirrored) != len(d.inputs) {
			return nil
		}
	}
	d.writeGuard()
	if !r.Computes() && !slices.ContainsFunc(d.inputs, func(in model.Input) bool { return in.Column.Format().Untyped }) {
		return nil
	}
	texts := []string{d.canonical(d.sides[0]), d.canonical(d.sides[1])}
	if texts[0] == texts[1] {
		return nil
	}
	slices.Sort(texts)
	d.onlyConverts = onlyConverts(p.own, p.partner) || onlyConverts(p.partner, p.own)
	d.key = fmt.Sprint(d.role, texts)
	return d
}

// canonical returns a side's SQL with the columns in place of the numbers of its inputs.
func (d *difference) canonical(s *side) string {
	var names []string
	for i, in := range slices.Backward(d.inputs) {
		names = append(names, fmt.Sprint("?", i+1), fmt.Sprintf("%p.%d", in.Column, ordinalOf(baseSource(in))))
	}
	return strings.NewReplacer(names...).Replace(fmt.Sprint(s.sql, s.descending))
}

// rank puts short differences first, and those between the statements before the effects of single calls.
func (d *difference) rank() int {
	if d.isEffect {
		return len(d.key) + 200
	}
	return len(d.key)
}

// baseSource returns the source whose table has an input, or nil for a parameter.
func baseSource(in model.Input) *syntax.Source {
	for _, e := range in.Path {
		if e.Source != nil && e.Source.Table != nil && e.Target == nil {
			return e.Source
		}
	}
	return nil
}

// ordinalOf tells the two sources of a self-join apart, in a way that holds across statements.
func ordinalOf(source *syntax.Source) int {
	if source == nil {
		return 0
	}
	n := 0
	for _, other := range source.Block.From[:max(0, slices.Index(source.Block.From, source))] {
		if other.Table == source.Table {
			n++
		}
	}
	return n
}

// sourceOf returns the side's own source for an input, or nil if it does not read that table.
func (s *side) sourceOf(in model.Input) *syntax.Source {
	base := baseSource(in)
	for _, source := range s.sources {
		if base != nil && source.Table == base.Table && ordinalOf(source) == ordinalOf(base) {
			return source
		}
	}
	return nil
}

// focus makes the renderer write for one side.
func (d *difference) focus(s *side) {
	d.renderer.Same = func(known, in model.Input) bool {
		s.addSource(in)
		return ordinalOf(baseSource(known)) == ordinalOf(baseSource(in))
	}
	d.renderer.StandIn = func(e *syntax.Expr, path []*syntax.Expr) (string, bool) { return d.standIn(s, e, path) }
}

func (s *side) addSource(in model.Input) {
	if source := baseSource(in); source != nil && !slices.Contains(s.sources, source) {
		s.sources = append(s.sources, source)
	}
}

// write renders a side. One with no expressions lets every row through, keeps every row, or tells all inputs apart.
func (d *difference) write(s *side) {
	r := d.renderer
	d.focus(s)
	if d.role == limiting {
		s.counted = s.block // A subquery in the LIMIT may count them too.
	}
	before := len(r.Inputs)
	for _, e := range s.exprs {
		s.sql = append(s.sql, r.Render(s.query, e))
	}
	for _, in := range r.Inputs[before:] {
		s.addSource(in)
	}
	switch d.role {
	case filtering:
		s.sql = []string{"(" + strings.Join(append(s.sql, "1"), " AND ") + ") IS TRUE"}
	case limiting:
		s.sql = []string{keptRows(d.count(s, s.block), s.sql)}
	case grouping, sorting:
		for i := 0; s.exprs == nil && i < len(r.Inputs); i++ {
			s.sql = append(s.sql, r.Input(r.Inputs[i]))
			s.descending = append(s.descending, false)
		}
	}
}

// writeGuard renders those of the shared conditions that are about the inputs alone.
func (d *difference) writeGuard() {
	d.focus(d.sides[0])
	guards := []string{"1"}
	for _, e := range d.guards {
		if sql, ok := d.renderer.RenderOnInputs(d.own.query, e); ok {
			guards = append(guards, sql)
		}
	}
	d.guard = "(" + strings.Join(guards, " AND ") + ") IS TRUE"
}

// keptRows writes which of n rows a count and an offset keep, as the text "first last". Keeping none is all alike.
func keptRows(n string, limit []string) string {
	const kept = "CASE WHEN %[3]s >= %[1]s OR %[2]s = 0 THEN '' ELSE max(0, %[3]s) || ' ' || iif(%[2]s < 0, %[1]s, min(%[1]s, max(0, %[3]s) + %[2]s)) END"
	limit = append(slices.Clip(limit), []string{"-1", "0"}[len(limit):]...)
	return fmt.Sprintf(kept, n, limit[0], limit[1])
}

// count returns the input for the number of a block's rows.
func (d *difference) count(s *side, c *syntax.Block) string {
	if s.counted == nil {
		s.counted = c
	}
	return d.renderer.Input(model.Input{Column: d.counter})
}

// standIn writes a call that spans rows, or a subquery, as it comes out on a number of rows that are all alike.
func (d *difference) standIn(s *side, e *syntax.Expr, path []*syntax.Expr) (string, bool) {
	operands := operandsOf(e)
	switch {
	case e.Is(function.CountsRows):
		return d.count(s, e.Block), true
	case len(operands) == 0 || e.Select != nil && e.Kind != syntax.Subquery:
		return "", false
	case e.Is(function.Sums) && e.Name != "avg" && !e.Distinct:
		sum := d.renderer.RenderAt(s.query, operands[0], path) + " * " + d.count(s, e.Block)
		if e.Function().Result == function.Real {
			sum += " * 1.0"
		}
		return "(" + sum + ")", true
	}
	return d.renderer.RenderAt(s.query, operands[0], path), true
}

// countIn returns the number of rows that some inputs stand for.
func (d *difference) countIn(inputs []value.Value) int {
	for i, in := range d.inputs {
		if in.Column == d.counter {
			return int(inputs[i].Int())
		}
	}
	return 1
}

// probe returns the query that evaluates a difference: the two sides, then the guard, and then so many watched parts.
func (d *difference) probe() (sql string, watched int) {
	r := d.renderer
	r.Budget = mostBytes
	w := &watcher{renderer: r, seen: map[*syntax.Expr]bool{}}
	for i, s := range d.sides {
		d.focus(s)
		w.query, w.most = s.query, mostWatched*(i+1)/len(d.sides)
		for _, e := range s.exprs {
			w.visit(e)
		}
	}
	results := slices.Concat(d.sides[0].sql, d.sides[1].sql, []string{d.guard}, w.sql)
	return fmt.Sprintf("SELECT %s, ?%d%s LIMIT 8", strings.Join(results, ", "), len(d.inputs), r.From()), len(w.sql)
}

// watcher chooses the parts whose values show how far an input gets: conditions, what they compare, and calls.
type watcher struct {
	renderer *solve.Renderer
	query    *syntax.Query
	most     int
	seen     map[*syntax.Expr]bool
	sql      []string
}

func (w *watcher) visit(e *syntax.Expr) {
	e = e.Origin()
	if w.seen[e] || len(w.sql) >= w.most || model.IsConstant(e) {
		return
	}
	w.seen[e] = true
	if facts.IsBoolean(e) && !facts.IsLogic(e) || e.Kind == syntax.Call && e.Parent != nil && !e.SpansRows() {
		w.watch(e)
	}
	if facts.IsPredicate(e) && len(e.Args) > 1 {
		w.watch(e.Args[0])
		w.watch(e.Args[1])
	}
	for _, operand := range operandsOf(e) {
		w.visit(operand)
	}
}

// watch adds an expression to the watched, unless there is nothing to see in it.
func (w *watcher) watch(e *syntax.Expr) {
	if len(e.Origin().Args) == 0 || e.Origin().Kind == syntax.Vector {
		return
	}
	if sql, ok := w.renderer.RenderOnInputs(w.query, e); ok {
		w.sql = lists.Add(w.sql, sql)
	}
}
