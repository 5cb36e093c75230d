package trace

import (
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// maxFeeds bounds a table that is filled from itself again and again.
const maxFeeds = 64

// flow follows the values of one data step.
type flow struct {
	*model
	step int
	// copied are the references to columns that are stored as they are.
	copied map[*syntax.Expr]bool
}

// write follows a statement that changes no definition.
func (m *model) write(step int, sql string) {
	q, err := syntax.Parse(sql, m.schema())
	if err != nil || len(q.Writes) == 0 {
		return
	}
	q = q.Inlined()
	w := q.Writes[0]
	target := m.find(w.Target.TableName)
	if target == nil || target.shape.View {
		return
	}
	m.restate(q, target)
	for _, sql := range m.picks(q, target) {
		m.Picks = append(m.Picks, Pick{step, sql})
	}
	f := flow{model: m, step: step, copied: map[*syntax.Expr]bool{}}
	switch w.Kind {
	case syntax.InsertRows:
		f.insert(q, target)
		target.written = step
	case syntax.UpdateRows:
		f.update(w.Set, target)
		target.written = step
	case syntax.DeleteRows:
		for _, fed := range target.feeds {
			if !slices.Contains(fed.from.Deletes, step) {
				fed.from.Deletes = append(fed.from.Deletes, step)
			}
		}
	}
	f.noteConsulted(q)
}

func (f flow) insert(q *syntax.Query, target *table) {
	w := q.Writes[0]
	target.filled = true
	if w.Input == nil {
		return
	}
	skips := w.Conflict == "IGNORE" || w.Conflict == "REPLACE" || len(w.Upserts) > 0
	var feeds []*feed
	for _, block := range w.Input.Blocks {
		target.filtered = target.filtered || block.Where != nil || len(block.From) > 1
		// The old columns that each of the target's holds unchanged, by the table that they are read from.
		direct := map[*syntax.Source]map[*column]*column{}
		for i := 0; i < len(block.Outputs) && len(block.Outputs) == len(w.Inserted); i++ {
			into, e := target.column(w.Inserted[i].Column), block.Outputs[i].Expr
			if into == nil {
				continue
			}
			if e.Kind == syntax.Literal && q.SQL[e.Pos] == '"' && len(block.From) > 0 {
				f.Quoted = append(f.Quoted, Quoted{f.step, e.Value.String()})
			}
			f.assign(into, e, w.Inserted[i].Span == syntax.Span{} || e.Span == syntax.Span{})
			for _, leaf := range plainLeaves(e, 0) {
				if direct[leaf.Source] == nil {
					direct[leaf.Source] = map[*column]*column{}
				}
				direct[leaf.Source][into] = f.columnOf(leaf)
			}
		}
		eachTable(block, false, 0, func(s *syntax.Source, joined bool) {
			if from := f.find(s.TableName); from != nil {
				feeds = append(feeds, from.passOn(feed{step: f.step, skips: skips || joined, filters: block.Where != nil}, direct[s])...)
			}
		})
	}
	target.feeds = append(target.feeds, feeds[:max(0, min(len(feeds), maxFeeds-len(target.feeds)))]...)
	target.noteName()
	for _, upsert := range w.Upserts {
		f.update(upsert.Set, target)
	}
}

// passOn returns the feeds of a table that takes t's rows, and the values of some of its columns.
func (t *table) passOn(by feed, taken map[*column]*column) (feeds []*feed) {
	for _, own := range t.feeds {
		next := &feed{from: own.from, step: by.step, skips: by.skips ||
			own.skips, filters: by.filters || own.filters, pairs: map[*column]*Column{}}
		for into, from := range taken {
			if old := own.pairs[from]; old != nil {
				next.pairs[into] = old
			}
		}
		feeds = append(feeds, next)
	}
	return feeds
}

func (f flow) update(assignments []*syntax.Assignment, target *table) {
	// Every expression sees the row as it was, so no column may change before all are read.
	added := make([]column, len(assignments))
	for i := range assignments {
		f.assign(&added[i], assigned(assignments, i), false)
	}
	for i, a := range assignments {
		into := target.column(a.Column)
		if into == nil {
			continue
		}
		clears := a.Expr.Has(func(e *syntax.Expr) bool {
			return e.Kind == syntax.Literal && e.Value.IsNull() || e.Kind == syntax.Call && e.Name == "nullif"
		})
		for _, s := range into.sources {
			s.old.Updates = append(s.old.Updates, Update{Step: f.step, Clears: clears})
		}
		into.add(added[i].sources...)
		for _, fed := range target.feeds {
			maps.DeleteFunc(fed.pairs, func(c *column, _ *Column) bool { return c == into })
		}
	}
}

// assigned returns the expression that one of some assignments takes. In SET (a, b) = (SELECT x, y) that is one result of the subquery.
func assigned(assignments []*syntax.Assignment, i int) *syntax.Expr {
	e := assignments[i].Expr
	if e.Kind != syntax.Subquery || len(e.Select.Blocks) > 1 {
		return e
	}
	place := i - slices.IndexFunc(assignments, func(a *syntax.Assignment) bool { return a.Expr == e })
	if outputs := e.Select.Blocks[0].Outputs; len(outputs) > 1 && place < len(outputs) {
		return outputs[place].Expr
	}
	return e
}

// assign notes that a column takes the values of an expression.
func (f flow) assign(into *column, e *syntax.Expr, positional bool) {
	plain := plainLeaves(e, 0)
	for _, leaf := range leaves(e, map[*syntax.Expr]bool{}) {
		verbatim := slices.Contains(plain, leaf)
		f.copied[leaf] = f.copied[leaf] || verbatim
		if from := f.columnOf(leaf); from != nil {
			for _, s := range slices.Clone(from.sources) {
				into.add(source{old: s.old, step: f.step, verbatim: verbatim && s.verbatim, positional: positional && verbatim || s.positional})
			}
		}
	}
}

// add keeps the latest source of each kind.
func (c *column) add(sources ...source) {
	for _, s := range sources {
		c.sources = slices.DeleteFunc(c.sources, func(known source) bool { return known.old == s.old && known.verbatim == s.verbatim })
		c.sources = append(c.sources, s)
	}
}

// noteConsulted marks the old columns that the step does more with than copy them.
func (f flow) noteConsulted(q *syntax.Query) {
	used := slices.DeleteFunc(slices.Clone(q.Exprs), func(e *syntax.Expr) bool { return e.Kind != syntax.Column })
	for _, block := range q.Blocks {
		for _, s := range block.From {
			for _, equality := range s.Implied {
				used = append(used, equality.Args...)
			}
		}
	}
	for _, e := range used {
		// A result of a subquery is used where the outer query names it.
		if e.Parent == nil && e.Clause == syntax.InResult && (e.Block.Select.Role == syntax.RoleFrom || e.Block.Select.Role == syntax.RoleCTE) {
			continue
		}
		for _, leaf := range leaves(e, map[*syntax.Expr]bool{}) {
			if c := f.columnOf(leaf); c != nil && (!f.copied[leaf] || e.Parent != nil || e.Clause != syntax.InResult) {
				for _, s := range c.sources {
					s.old.Consulted = true
				}
			}
		}
	}
}

// columnOf returns the live column that a reference to a table's column names, or nil.
func (m *model) columnOf(e *syntax.Expr) *column {
	if t := m.find(e.Source.TableName); t != nil {
		return t.column(e.Column)
	}
	return nil
}
