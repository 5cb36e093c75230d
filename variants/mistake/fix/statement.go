package fix

import (
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Statement is a query that is prepared for any number of fixes. It may be shared.
type Statement struct {
	*syntax.Query
	// Readings returns the audit's readings of the statement.
	Readings func() []mistake.Rewrite

	normal func() string
	// rewrites returns the readings and the near misses, and decisions the same by what they decide.
	rewrites  func() []mistake.Rewrite
	decisions func() map[decision][]mistake.Rewrite
	// opened returns the statement with the body of each view in the place of its name.
	opened func() *Statement
	// versions holds what edits have made of it, by their SQL. Many lessons make the same.
	versions sync.Map

	terms map[*syntax.Expr]*term
	// places are the terms that an edit may replace, outer ones first.
	places []*term
	// conditions are the AND-ed parts of every ON, WHERE and HAVING, and the equalities that USING and IN (SELECT ...) imply.
	conditions []*term
	// following are the links that follow from the conditions.
	following []*term
	// tables are the sources that are tables or views.
	tables []*syntax.Source
	// readers lists the names that stand for a result column, those of a star included.
	readers map[*syntax.Expr][]*syntax.Expr
	// assigned gives the column that a write stores an expression in.
	assigned map[*syntax.Expr]*term
}

// NewStatement prepares a query, which must have been parsed with a schema.
func NewStatement(q *syntax.Query) *Statement {
	s := &Statement{Query: q, terms: map[*syntax.Expr]*term{}, assigned: map[*syntax.Expr]*term{}}
	s.readers = map[*syntax.Expr][]*syntax.Expr{}
	s.normal = sync.OnceValue(func() string { return syntax.Normal(q.SQL) })
	s.Readings = sync.OnceValue(func() []mistake.Rewrite { return mistake.Readings(q) })
	s.rewrites = sync.OnceValue(func() []mistake.Rewrite { return slices.Concat(s.Readings(), mistake.Rewrites(q, nil)) })
	s.decisions = sync.OnceValue(func() map[decision][]mistake.Rewrite { return byDecision(s.rewrites()) })
	s.opened = sync.OnceValue(func() *Statement {
		if inlined := q.Inlined(); inlined != q {
			return NewStatement(inlined)
		}
		return s
	})
	for _, e := range q.Exprs {
		s.addPlace(e)
	}
	for _, c := range q.Blocks {
		s.addBlock(c)
	}
	for _, w := range q.Writes {
		s.addWrite(w)
	}
	return s
}

func (s *Statement) addPlace(e *syntax.Expr) {
	if isChain(e) && analysis.IsBinary(e.Parent, e.Op) {
		return
	}
	if t := s.termOf(e); !t.isName() || t.column != nil && e.Source != nil {
		s.places = append(s.places, t)
	}
	inner := analysis.Only(e.Select)
	if inner == nil || len(inner.Outputs) != 1 {
		return
	}
	// The subquery of x IN (SELECT y ...), or of x = (SELECT y ...), is joined by x = y.
	whole, x := e, (*syntax.Expr)(nil)
	if e.Kind == syntax.In {
		x = e.Args[0]
	} else if e.Kind == syntax.Subquery && analysis.IsBinary(e.Parent, "=") {
		x = analysis.Sibling(e)
	}
	if x == nil {
		return
	}
	link := &term{head: "=", args: []*term{s.termOf(x), s.termOf(inner.Outputs[0].Expr)}, size: 3, written: whole, defined: whole}
	if link.isLink() {
		s.places, s.conditions = append(s.places, link), append(s.conditions, link)
	}
}

func (s *Statement) addBlock(c *syntax.Block) {
	first := len(s.conditions)
	for _, e := range slices.Concat(c.Conditions(), c.Having.Conjuncts()) {
		t := s.termOf(e)
		s.conditions = append(s.conditions, t)
		if isImplied(t) {
			s.places = append(s.places, t)
		}
	}
	s.following = append(s.following, followingFrom(s.conditions[first:])...)
	for _, r := range c.Outputs {
		s.termOf(r.Expr)
	}
	for _, source := range c.From {
		if source.Table != nil {
			s.tables = append(s.tables, source)
		}
	}
}

func (s *Statement) addWrite(w *syntax.Write) {
	assign := func(target *syntax.Source, column *schema.Column, e *syntax.Expr) {
		if column != nil && e != nil {
			s.assigned[e] = &term{head: columnHead, size: 1, written: e, defined: e, column: column, row: row{target, target}}
		}
	}
	for _, a := range w.Set {
		assign(w.Target, a.Column, a.Expr)
	}
	for _, u := range w.Upserts {
		for _, a := range u.Set {
			assign(u.Select.Blocks[0].From[0], a.Column, a.Expr)
		}
	}
	if w.Input == nil {
		return
	}
	for _, c := range w.Input.Blocks {
		for _, values := range append(slices.Clip(c.Rows), analysis.Outputs(c)) {
			for i := range min(len(values), len(w.Inserted)) {
				assign(w.Target, w.Inserted[i].Column, values[i])
			}
		}
	}
}

// isImplied reports whether a term is an equality of USING, which is written nowhere.
func isImplied(t *term) bool { return t.written.End == 0 }

// isMembership reports whether a term is the equality that a subquery after IN or = stands for.
func isMembership(t *term) bool { return t.head == "=" && t.written.Select != nil }

// edited returns the statement after some edits, or nil if that does not parse.
func (s *Statement) edited(edits []syntax.Edit) *Statement { return s.parse(applied(s.Query, edits)) }

func (s *Statement) parse(sql string) *Statement {
	if known, ok := s.versions.Load(sql); ok {
		return known.(*Statement)
	}
	q, err := syntax.Parse(sql, s.Schema)
	if err != nil {
		return nil
	}
	version := NewStatement(q)
	s.versions.Store(sql, version)
	return version
}

// resembles reports whether two statements seem to differ in nothing but spelling. It is no proof.
func (s *Statement) resembles(o *Statement) bool {
	return s.normal() == o.normal() || distance(s, o) == 0 && newPair(s, o).isSettled()
}

func distance(a, b *Statement) int {
	return mistake.OutlineOf(a.Query).Distance(mistake.OutlineOf(b.Query))
}

// reads reports whether the statement names a table.
func (s *Statement) reads(t *schema.Table) bool {
	return slices.ContainsFunc(s.tables, func(source *syntax.Source) bool { return source.Table == t })
}

// uses lists where the statement uses a column of a row, other than to hand it on or in a result that nothing reads.
func (s *Statement) uses(r row, column *schema.Column) []*syntax.Expr {
	var uses []*syntax.Expr
	for _, e := range s.Exprs {
		if t := s.terms[e]; t != nil && t.column == column && t.row.is(r) && !handsOn(e) && s.isRead(topOf(e), 0) {
			uses = append(uses, e)
		}
	}
	return uses
}

// isRead is false for a result of a subquery that has no part in the statement's own.
func (s *Statement) isRead(e *syntax.Expr, depth int) bool {
	if !feedsReader(e) || e.Block.Distinct || depth == maxNesting {
		return true
	}
	return slices.ContainsFunc(s.readers[e], func(name *syntax.Expr) bool { return s.isRead(topOf(name), depth+1) })
}

// assigns reports whether an UPDATE sets a column of a row, or an INSERT fills it.
func (s *Statement) assigns(r row, column *schema.Column) bool {
	for _, t := range s.assigned {
		if t.column == column && t.row.is(r) {
			return true
		}
	}
	return false
}

// isResult reports whether e is a whole result column.
func isResult(e *syntax.Expr) bool {
	return e.Clause == syntax.InResult && slices.ContainsFunc(e.Block.Outputs, func(r *syntax.Result) bool { return r.Expr == e })
}

// feedsReader reports whether e is a result column that other selects read by name, and see through.
func feedsReader(e *syntax.Expr) bool {
	s := e.Block.Select
	return isResult(e) && len(s.Blocks) == 1 && (s.Role == syntax.RoleFrom || s.Role == syntax.RoleCTE)
}

// handsOn reports whether e is a bare column that a subquery only passes to its readers.
func handsOn(e *syntax.Expr) bool { return e.Kind == syntax.Column && feedsReader(e) }

// topOf returns the whole result, key or condition that e is a part of.
func topOf(e *syntax.Expr) *syntax.Expr {
	for e.Parent != nil && !isConjunct(e) {
		e = e.Parent
	}
	return e
}

// isConjunct reports whether every row of e's block must meet e.
func isConjunct(e *syntax.Expr) bool {
	for analysis.IsBinary(e.Parent, "AND") {
		e = e.Parent
	}
	return e.Parent == nil && (e.Clause == syntax.InWhere || e.Clause == syntax.InFrom || e.Clause == syntax.InHaving)
}

// inLink reports whether e is one side of an equality that joins two rows.
func (s *Statement) inLink(e *syntax.Expr) bool {
	return slices.ContainsFunc(s.conditions, func(c *term) bool {
		return c.isLink() && (c.args[0].written == e || c.args[1].written == e)
	})
}

// termAt returns the term of any expression. A part of a chain has that of the whole chain.
func (s *Statement) termAt(e *syntax.Expr) *term {
	for s.terms[e] == nil {
		e = e.Parent
	}
	return s.terms[e]
}

// tablesIn lists the tables that a subquery reads.
func (s *Statement) tablesIn(inner *syntax.Select) []*syntax.Source {
	return slices.DeleteFunc(slices.Clone(s.tables), func(source *syntax.Source) bool { return !within(source.Span, inner.Span) })
}

// looksUp reports whether a subquery after EXISTS or IN only requires one row of one table, found by its key, to meet some tests.
func (s *Statement) looksUp(inner *syntax.Select) bool {
	block, owner := analysis.Only(inner), inner.Owner
	if block == nil || inner.Role == syntax.RoleScalar || owner.Not || !isConjunct(owner) || block.Grouped() || inner.Limit != nil {
		return false
	}
	if tables := s.tablesIn(inner); len(tables) != 1 || len(block.From) != 1 || tables[0] != block.From[0] {
		return false
	}
	var linked []*schema.Column
	for _, link := range s.conditions {
		for _, side := range link.args {
			if link.isLink() && side.row.base == block.From[0] {
				linked = append(linked, side.column)
			}
		}
	}
	return block.From[0].Table.IsKey(linked...)
}

// outerColumns lists the columns that a subquery takes from outside.
func (s *Statement) outerColumns(inner *syntax.Select) []*term {
	var columns []*term
	for _, e := range s.Exprs {
		if e.Source != nil && within(e.Span, inner.Span) && !within(e.Source.Span, inner.Span) && s.terms[e].column != nil {
			columns = append(columns, s.terms[e])
		}
	}
	return columns
}

// isGroupedBy reports whether a column has a part in a key of GROUP BY.
func (s *Statement) isGroupedBy(column *term) bool {
	is := func(t *term) bool { return t.column == column.column && t.row.base == column.row.base }
	return slices.ContainsFunc(s.Blocks, func(c *syntax.Block) bool {
		return slices.ContainsFunc(s.groupKeys(c), func(key *term) bool { return key.has(is) })
	})
}

// groupKeys lists the keys of a block.
func (s *Statement) groupKeys(c *syntax.Block) []*term {
	keys := make([]*term, len(c.GroupBy))
	for i, e := range c.GroupBy {
		keys[i] = s.terms[e]
	}
	return keys
}
