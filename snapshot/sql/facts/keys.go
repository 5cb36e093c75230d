package facts

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Inference says how much is taken on trust when keys are followed.
type Inference int

const (
	// Sound concludes only what holds on every state.
	Sound Inference = iota
	// Lenient reads a query as its author does: NULLs, collations, affinities and outer joins spoil no
	// key, a subquery has the keys that it seems to have, and without a schema a column called id is one.
	Lenient
)

// Fixed is what has one value among those rows of a block that agree on some expressions.
type Fixed struct {
	// Sources are those of which one row is fixed.
	Sources map[*syntax.Source]bool

	mode    Inference
	block   *syntax.Block
	known   syntax.ExprSet
	columns map[*syntax.Source][]*syntax.Expr
	budget  *Budget
}

// Fix follows keys and equalities outwards from the given expressions and the rows of the given sources.
func (mode Inference) Fix(c *syntax.Block, known []*syntax.Expr, sources ...*syntax.Source) Fixed {
	return mode.fix(c, known, sources, NewBudget())
}

func (mode Inference) fix(c *syntax.Block, known []*syntax.Expr, sources []*syntax.Source, budget *Budget) Fixed {
	f := Fixed{
		Sources: map[*syntax.Source]bool{}, mode: mode, block: c, budget: budget,
		known: syntax.NewExprSet(), columns: map[*syntax.Source][]*syntax.Expr{},
	}
	for _, e := range known {
		e = e.Unaliased()
		if mode == Lenient || e.Column != nil && neverNull(e.Column) && e.Column.Collation == "" {
			f.learn(e)
		}
	}
	for _, s := range sources {
		f.Sources[s] = true
	}
	equalities := slices.DeleteFunc(c.Conditions(), func(e *syntax.Expr) bool { return e.Kind != syntax.Binary || e.Op != "=" })
	if mode == Sound && slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return s.Join > syntax.InnerJoin }) {
		equalities = nil
	}
	for grew := true; grew; {
		grew = false
		for _, e := range equalities {
			for i, x := range e.Args {
				if y := e.Args[1-i]; x.Kind == syntax.Column && (mode == Lenient || equalsOne(x, y)) && !f.Has(x) && f.Has(y) {
					f.learn(x)
					grew = true
				}
			}
		}
		for _, s := range c.From {
			if !f.Sources[s] && f.keyed(s) {
				f.Sources[s], grew = true, true
			}
		}
	}
	return f
}

func (f Fixed) learn(e *syntax.Expr) {
	if f.known.Add(e) && e.Source != nil {
		f.columns[e.Source] = append(f.columns[e.Source], e)
	}
}

// neverNull doubts most primary keys: SQLite lets them be NULL, and today's data may use that.
func neverNull(c *schema.Column) bool {
	if t := c.Table; c.PrimaryKey {
		return t.WithoutRowID || t.Strict || c == t.RowID
	}
	return c.NotNull
}

// equalsOne reports whether only one value of the column x can equal a value of y.
// Across affinities or collations, several can.
func equalsOne(x, y *syntax.Expr) bool {
	return x.Column != nil && !x.Collated() && !y.Collated() &&
		(y.Kind == syntax.Literal || y.Kind == syntax.Parameter || y.Column != nil && x.Column.Affinity == y.Column.Affinity)
}

// Has reports whether e is fixed.
func (f Fixed) Has(e *syntax.Expr) bool {
	e = e.Unaliased()
	switch {
	case f.known.Has(e):
		return true
	case e.Kind == syntax.Column:
		return e.Source != nil && (f.Sources[e.Source] || e.Source.Block != f.block)
	case e.Select != nil && e.Select.Correlated, e.Aggregate, e.Window != nil, e.Kind == syntax.Star:
		return false
	}
	return f.hasAll(e.Args)
}

func (f Fixed) hasAll(list []*syntax.Expr) bool {
	return !slices.ContainsFunc(list, func(e *syntax.Expr) bool { return !f.Has(e) })
}

// All reports whether one row of each source is fixed.
func (f Fixed) All(sources []*syntax.Source) bool {
	return !slices.ContainsFunc(sources, func(s *syntax.Source) bool { return !f.Sources[s] })
}

// Identifies reports whether one row of the block's result is fixed.
func (f Fixed) Identifies() bool {
	c := f.block
	return c.Distinct && !slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return !f.Has(r.Expr) }) ||
		c.Grouped() && f.hasAll(c.GroupBy) || f.All(c.From)
}

func (f Fixed) keyed(s *syntax.Source) bool {
	var columns []*schema.Column
	var targets []*syntax.Expr
	for _, e := range f.columns[s] {
		switch name := schema.Fold(e.Name); {
		case e.Column != nil && e.Column.Recollated && f.mode == Sound: // Its key may tell apart what it takes for equal.
		case e.Column != nil:
			columns = append(columns, e.Column)
		case e.Target != nil:
			targets = append(targets, e.Target)
		case schema.IsRowIDName(name) || name == "id" && s.Table == nil && s.Select == nil:
			return true
		}
	}
	if s.Table != nil {
		return s.Table.IsKey(columns...)
	}
	inner := s.Select
	if f.mode == Sound || inner == nil || len(inner.Blocks) != 1 || len(inner.Blocks[0].From) == 0 ||
		inner.Recursive || inner == f.block.Select || inner.Blocks[0].Pos > s.End {
		return false
	}
	if inner.Limit != nil && inner.Limit.Count.Value.Float() == 1 {
		return true
	}
	return !f.budget.Spent() && f.mode.fix(inner.Blocks[0], targets, nil, f.budget).Identifies()
}
