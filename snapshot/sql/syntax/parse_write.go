package syntax

import (
	"errors"
	"slices"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// script converts one SELECT, or several statements of which at least one is a write.
func (b *builder) script(statements []ast.Stmt) error {
	for _, statement := range statements {
		var s *Select
		switch n := statement.(type) {
		case *ast.SelectStmt:
			s = b.selectStatement(n, RoleRoot, nil)
		case *ast.InsertStmt:
			s = b.write(InsertRows, n, n.With, func(w *Write) { b.insert(w, n) })
		case *ast.UpdateStmt:
			s = b.write(UpdateRows, n, n.With, func(w *Write) { b.update(w, n) })
		case *ast.DeleteStmt:
			s = b.write(DeleteRows, n, n.With, func(w *Write) { b.delete(w, n) })
		case *ast.BeginStmt, *ast.CommitStmt:
			continue
		default:
			return errors.New("parse query: not a SELECT, INSERT, UPDATE or DELETE")
		}
		b.q.Statements = append(b.q.Statements, s)
	}
	if len(b.q.Writes) == 0 && (len(statements) != 1 || len(b.q.Statements) != 1) {
		return errors.New("parse query: not one SELECT")
	}
	b.q.Root = b.q.Statements[0]
	return nil
}

// write sets up what every write has, and lets fill do the rest.
func (b *builder) write(kind WriteKind, n ast.Node, with *ast.With, fill func(*Write)) *Select {
	saved := *b
	defer func() { *b = saved }()
	last := b.tokenAt(n.End()) - 1
	for b.tokens[last].Kind == token.SEMI {
		last--
	}
	w := &Write{Span: Span{n.Pos(), b.tokens[last].End}, Kind: kind, values: map[string]*Expr{}}
	w.Select = b.standIn(w, w.Span, RoleRoot)
	b.q.Writes = append(b.q.Writes, w)
	c := w.Block()
	if with != nil {
		b.with(w.Select, with)
		c.Pos = b.tokens[b.tokenAt(with.End())].Pos
	}
	verb := b.tokenAt(c.Pos)
	w.Verb = (Span{c.Pos, b.tokens[verb].End})
	if b.tokens[verb+1].Kind == token.OR {
		w.Verb.End = b.tokens[verb+2].End
	}
	b.block = c
	fill(w)
	return w.Select
}

// standIn opens a select that is not written as one.
func (b *builder) standIn(w *Write, span Span, role Role) *Select {
	s := &Select{Span: span, Role: role}
	s.Blocks = []*Block{{Span: span, Select: s, Write: w}}
	b.q.Selects = append(b.q.Selects, s)
	b.q.Blocks = append(b.q.Blocks, s.Blocks[0])
	b.open = append(b.open, s)
	return s
}

// target makes the written table the first source of the current block. No CTE can hide it.
func (b *builder) target(name *ast.QualifiedName, alias *ast.Ident) *Source {
	s := &Source{Block: b.block, Span: spanOf(name), NameSpan: spanOf(name), Name: name.Name.Name, TableName: name.Name.Name}
	if alias != nil {
		s.Name, s.Aliased, s.End = alias.Name, true, alias.End()
	}
	s.Indexed = b.indexed(s.End)
	s.Table, s.Whole = b.q.Schema.Table(s.TableName), Span{s.Pos, s.Indexed.End}
	b.block.From = slices.Insert(b.block.From, 0, s)
	return s
}

func (b *builder) delete(w *Write, n *ast.DeleteStmt) {
	w.Target = b.target(n.Table, n.Alias)
	b.where(w.Target.Whole.End, n.Where)
	b.returning(w, n.Returning)
}

func (b *builder) update(w *Write, n *ast.UpdateStmt) {
	c, end := b.block, n.Set[len(n.Set)-1].End()
	w.Conflict, b.clause = conflicts[n.OrConflict], InFrom
	conditions := b.from(c, n.From, false)
	if len(n.From) > 0 {
		keyword, first := b.tokens[b.tokenAt(end)], c.From[0]
		first.Join = InnerJoin
		first.JoinSpan = Span{keyword.Pos, keyword.End}
		first.Whole.Pos = keyword.Pos
		end = n.From[len(n.From)-1].End()
	}
	w.Target = b.target(n.Table, n.Alias)
	for _, on := range conditions {
		on.source.On = b.expr(on.expr)
	}
	w.Set = b.assignments(w.Target, n.Set)
	b.where(end, n.Where)
	b.returning(w, n.Returning)
}

var conflicts = map[ast.ConflictAction]string{
	ast.ConflictRollback: "ROLLBACK", ast.ConflictAbort: "ABORT", ast.ConflictFail: "FAIL",
	ast.ConflictIgnore: "IGNORE", ast.ConflictReplace: "REPLACE",
}

func (b *builder) where(fromEnd int, n ast.Expr) {
	c := b.block
	c.FromEnd, c.HavingEnd = fromEnd, fromEnd
	b.clause = InWhere
	if n != nil {
		c.Where, c.HavingEnd = b.expr(n), n.End()
	}
}

func (b *builder) assignments(target *Source, pairs []*ast.SetPair) []*Assignment {
	var set []*Assignment
	c := b.block
	b.clause = InResult
	for _, pair := range pairs {
		values := []*Expr{b.expr(pair.Value)}
		if values[0].Kind == Vector && len(values[0].Args) == len(pair.Columns) {
			values = values[0].Args
		}
		for i, name := range pair.Columns {
			set = append(set, target.assignment(spanOf(pair), name.Name, values[min(i, len(values)-1)]))
		}
		for _, e := range values {
			r := &Result{Span: e.Outer, Expr: e}
			c.Results = append(c.Results, r)
			c.Outputs = append(c.Outputs, r)
		}
	}
	return set
}

func (s *Source) assignment(span Span, name string, e *Expr) *Assignment {
	a := &Assignment{Span: span, Name: name, Expr: e}
	if s.Table != nil {
		a.Column = s.Table.Column(name)
	}
	return a
}

func (b *builder) returning(w *Write, columns []*ast.ResultColumn) {
	w.ReturningSpan = (Span{w.End, w.End})
	if len(columns) == 0 {
		return
	}
	w.ReturningSpan.Pos = b.tokens[b.tokenAt(columns[0].Pos())-1].Pos
	// RETURNING sees the target alone, and under the table's own name.
	c, from, name := b.block, b.block.From, w.Target.Name
	c.From, w.Target.Name, b.clause = from[:1], w.Target.TableName, InResult
	results, outputs := b.results(columns)
	c.From, w.Target.Name = from, name
	w.Returning = results
	c.Results = append(c.Results, results...)
	c.Outputs = append(c.Outputs, outputs...)
}

func (b *builder) insert(w *Write, n *ast.InsertStmt) {
	c := b.block
	w.Conflict = conflicts[n.OrConflict]
	if n.Replace {
		w.Conflict = "REPLACE"
	}
	w.Target = b.target(n.Table, n.Alias)
	if n.Select != nil {
		b.block = nil // The inserted rows cannot see the target.
		w.Input = b.selectStatement(n.Select, RoleInserted, nil)
		b.block, w.Inserted = c, inserted(w, n.Columns)
	}
	for _, upsert := range n.Upserts {
		w.Upserts = append(w.Upserts, b.upsert(w, upsert))
	}
	b.returning(w, n.Returning)
	b.where(b.tokens[b.tokenAt(w.ReturningSpan.Pos)-1].End, nil)
}

func inserted(w *Write, listed []*ast.Ident) []*Assignment {
	var list []*Assignment
	for _, name := range listed {
		list = append(list, w.Target.assignment(spanOf(name), name.Name, nil))
	}
	if t := w.Target.Table; t != nil && len(listed) == 0 {
		for _, c := range t.Columns {
			if !c.Generated && !c.Hidden {
				list = append(list, &Assignment{Name: c.Name, Column: c})
			}
		}
	}
	if outputs := w.Input.Blocks[0].Outputs; len(outputs) == len(list) {
		for i, r := range outputs {
			list[i].Expr, w.values[schema.Fold(list[i].Name)] = r.Expr, r.Expr
		}
	}
	return list
}

func (b *builder) upsert(w *Write, n *ast.Upsert) *Upsert {
	saved := *b
	defer func() { *b = saved }()
	u := &Upsert{Span: spanOf(n)}
	u.Select = b.standIn(w, u.Span, RoleUpsert)
	c, target := u.Select.Blocks[0], *w.Target
	target.Block, c.From = c, []*Source{&target}
	b.block, b.clause, b.upserting = c, InFrom, w

	// The conflict target names an index and is not evaluated, so it is not among the query's expressions.
	listed := len(b.q.Exprs)
	for _, term := range n.Target {
		u.Key = append(u.Key, b.expr(term.Expr))
	}
	u.KeyWhere = b.expr(n.TargetWhere)
	b.q.Exprs = b.q.Exprs[:listed]
	for _, name := range conflictColumns(w, u) {
		if x := b.columnOf(&target, name); x != nil && w.ValueOf(name) != nil {
			excluded := &Expr{Kind: Column, Name: name, Qualifier: "excluded", Target: w.ValueOf(name), Block: c, Clause: InFrom}
			b.implyEqual(&target, x, excluded)
		}
	}

	do, end := b.tokenAt(u.End)-2, u.End // DO NOTHING
	if !n.DoNothing {
		do, end = b.tokenAt(n.Set[0].Pos())-3, n.Set[len(n.Set)-1].End() // DO UPDATE SET
	}
	u.Action, u.Set = Span{b.tokens[do].Pos, u.End}, b.assignments(&target, n.Set)
	b.where(end, n.Where)
	return u
}

// conflictColumns names the columns of an upsert's key or, if it names none, of the first key that the INSERT fills.
func conflictColumns(w *Write, u *Upsert) []string {
	var names []string
	for _, key := range u.Key {
		key.Walk(func(e *Expr) bool {
			if e.Kind == Column {
				names = append(names, e.Name)
			}
			return true
		})
	}
	if t := w.Target.Table; t != nil && len(u.Key) == 0 {
		for _, key := range t.Keys {
			if !slices.ContainsFunc(key, func(c *schema.Column) bool { return w.ValueOf(c.Name) == nil }) {
				return schema.Names(key)
			}
		}
	}
	return names
}
