package syntax

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/internal/schema"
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

// A chain of CTEs that each read the last one twice has exponentially many paths.
const maxSubqueriesFollowed = 200

// Fixed is what has one value among those rows of a core that agree on some expressions.
type Fixed struct {
	// Sources are those of which one row is fixed.
	Sources map[*Source]bool

	mode    Inference
	core    *Core
	known   ExprSet
	columns map[*Source][]*Expr
	// fuel is how many more subqueries may be followed.
	fuel *int
}

// Fix follows keys and equalities outwards from the given expressions and the rows of the given sources.
func (mode Inference) Fix(c *Core, known []*Expr, sources ...*Source) Fixed {
	return mode.fix(c, known, sources, new(maxSubqueriesFollowed))
}

func (mode Inference) fix(c *Core, known []*Expr, sources []*Source, fuel *int) Fixed {
	f := Fixed{Sources: map[*Source]bool{}, mode: mode, core: c, known: NewExprSet(), columns: map[*Source][]*Expr{}, fuel: fuel}
	for _, e := range known {
		if e = e.Unaliased(); mode == Lenient || e.Column != nil && neverNull(e.Column) && e.Column.Collation == "" {
			f.learn(e)
		}
	}
	for _, s := range sources {
		f.Sources[s] = true
	}
	equalities := slices.DeleteFunc(c.Conditions(), func(e *Expr) bool { return e.Kind != Binary || e.Op != "=" })
	if mode == Sound && slices.ContainsFunc(c.From, func(s *Source) bool { return s.Join > InnerJoin }) {
		equalities = nil
	}
	for grew := true; grew; {
		grew = false
		for _, e := range equalities {
			for i, x := range e.Args {
				if y := e.Args[1-i]; x.Kind == Column && (mode == Lenient || equalsOne(x, y)) && !f.Has(x) && f.Has(y) {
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

func (f Fixed) learn(e *Expr) {
	if f.known.Add(e) && e.Source != nil {
		f.columns[e.Source] = append(f.columns[e.Source], e)
	}
}

// neverNull doubts most primary keys: SQLite lets them be NULL, and today's data may use that.
func neverNull(c *schema.Column) bool {
	if t := c.Table; c.PrimaryKey {
		return t.WithoutRowID || t.Strict || len(t.PrimaryKey) == 1 && schema.Fold(c.Type) == "integer"
	}
	return c.NotNull
}

// equalsOne reports whether only one value of the column x can equal a value of y.
// Across affinities or collations, several can.
func equalsOne(x, y *Expr) bool {
	return x.Column != nil && !x.Collated() && !y.Collated() &&
		(y.Kind == Literal || y.Kind == Parameter || y.Column != nil && x.Column.Affinity == y.Column.Affinity)
}

// Has reports whether e is fixed.
func (f Fixed) Has(e *Expr) bool {
	switch e = e.Unaliased(); {
	case f.known.Has(e):
		return true
	case e.Kind == Column:
		return e.Source != nil && (f.Sources[e.Source] || e.Source.Core != f.core)
	case e.Select != nil && e.Select.Correlated, e.Aggregate, e.Window != nil, e.Kind == Star:
		return false
	}
	return f.hasAll(e.Args)
}

func (f Fixed) hasAll(list []*Expr) bool {
	return !slices.ContainsFunc(list, func(e *Expr) bool { return !f.Has(e) })
}

// All reports whether one row of each source is fixed.
func (f Fixed) All(sources []*Source) bool {
	return !slices.ContainsFunc(sources, func(s *Source) bool { return !f.Sources[s] })
}

// Identifies reports whether one row of the core's result is fixed.
func (f Fixed) Identifies() bool {
	c := f.core
	return c.Distinct && !slices.ContainsFunc(c.Outputs, func(r *Result) bool { return !f.Has(r.Expr) }) ||
		c.Grouped() && f.hasAll(c.GroupBy) || f.All(c.From)
}

func (f Fixed) keyed(s *Source) bool {
	var columns []*schema.Column
	var targets []*Expr
	for _, e := range f.columns[s] {
		switch name := schema.Fold(e.Name); {
		case e.Column != nil && e.Column.Recollated && f.mode == Sound: // Its key may tell apart what it takes for equal.
		case e.Column != nil:
			columns = append(columns, e.Column)
		case e.Target != nil:
			targets = append(targets, e.Target)
		case isRowID(name) || name == "id" && s.Table == nil && s.Select == nil:
			return true
		}
	}
	if s.Table != nil {
		return s.Table.IsKey(columns...)
	}
	inner := s.Select
	if f.mode == Sound || inner == nil || len(inner.Cores) != 1 || len(inner.Cores[0].From) == 0 ||
		inner.Recursive || inner == f.core.Select || inner.Cores[0].Pos > s.End {
		return false
	}
	if inner.Limit != nil && inner.Limit.Count.Value.Float() == 1 {
		return true
	}
	*f.fuel--
	return *f.fuel >= 0 && f.mode.fix(inner.Cores[0], targets, nil, f.fuel).Identifies()
}
