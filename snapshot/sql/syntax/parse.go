package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/parser"
	"github.com/sqlc-dev/meyer/token"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// SQLite refuses deeper expressions too.
const maxDepth = 1000

// Parse parses one SELECT, or a script that holds a write.
// With a nil schema, a column is tied to a source only where the text leaves no doubt.
// In the query's text each bare ? has its number, so that an edit may move or repeat it.
func Parse(sql string, s *schema.Schema) (q *Query, err error) {
	// The parser is young, and a query that it mishandles must still get its verdict from SQLite.
	defer func() {
		if cause := recover(); cause != nil {
			q, err = nil, fmt.Errorf("parse query: %v", cause)
		}
	}()
	if len(sql) > 4*value.MaxSQLBytes {
		return nil, errors.New("parse query: too long")
	}
	numbering := numberingOf(sql)
	b := builder{q: &Query{SQL: apply(sql, numbering), Schema: s, written: sql, edits: [][]Edit{numbering}}}
	statements, err := b.statements()
	if err != nil {
		return nil, err
	}
	if err := b.script(statements); err != nil {
		return nil, err
	}
	return b.q, nil
}

// builder turns the parser's tree into a Query, resolving names on the way.
type builder struct {
	q       *Query
	tokens  []token.Token
	marks   map[int]mark
	ctes    []*CTE
	open    []*Select
	block   *Block
	clause  Clause
	windows map[string]*ast.WindowDef
	// upserting is the INSERT whose upsert clause is being read.
	upserting *Write
}

func (b *builder) statements() ([]ast.Stmt, error) {
	var masked string
	masked, b.marks = mask(b.q.SQL)
	b.tokens = lexer.Lex(masked)
	depth := 0
	for _, t := range b.tokens {
		switch t.Kind {
		case token.LP:
			depth++
		case token.RP:
			depth--
		}
		if depth > maxDepth {
			return nil, errors.New("parse query: nested too deeply")
		}
	}
	statements, err := parser.ParseString(masked)
	if err != nil {
		return nil, fmt.Errorf("parse query: %w", err)
	}
	return statements, nil
}

func spanOf(n ast.Node) Span { return Span{n.Pos(), n.End()} }

func (b *builder) selectStatement(n *ast.SelectStmt, role Role, cte *CTE) *Select {
	s := &Select{Span: Span{n.Pos(), n.Cores[len(n.Cores)-1].End()}, Role: role, Outer: b.block}
	if cte != nil {
		cte.Select = s
	}
	b.q.Selects = append(b.q.Selects, s)
	saved := *b
	defer func() { *b = saved }()
	b.open = append(b.open, s)
	if n.With != nil {
		b.with(s, n.With)
	}
	for i, block := range n.Cores {
		if i > 0 {
			op := SetOp{spanOf(&n.Ops[i-1]), strings.ToUpper(n.Ops[i-1].Op)}
			if n.Ops[i-1].All {
				op.Op += " ALL"
			}
			s.Ops = append(s.Ops, op)
		}
		c := &Block{Span: spanOf(block), Select: s}
		s.Blocks = append(s.Blocks, c)
		b.q.Blocks = append(b.q.Blocks, c)
		b.block, b.clause = c, InResult
		switch block := block.(type) {
		case *ast.SelectQuery:
			b.selectBlock(c, block)
			b.orderAndLimit(s, block)
		case *ast.ValuesClause:
			b.values(c, block)
		}
	}
	return s
}

func (b *builder) with(s *Select, n *ast.With) {
	for _, def := range n.CTEs {
		cte := &CTE{Span: spanOf(def), Name: def.Name.Name, Materialized: def.Materialized == ast.MaterializedYes}
		for _, column := range def.Columns {
			cte.Columns = append(cte.Columns, column.Name)
		}
		s.With = append(s.With, cte)
		b.ctes = append(b.ctes, cte)
	}
	for i, def := range n.CTEs {
		b.selectStatement(def.Select, RoleCTE, s.With[i])
	}
}

func (b *builder) values(c *Block, n *ast.ValuesClause) {
	c.Values, c.FromEnd, c.HavingEnd = true, c.End, c.End
	for _, row := range n.Rows {
		c.Rows = append(c.Rows, b.exprs(row...))
	}
	for i, e := range c.Rows[0] {
		c.Results = append(c.Results, &Result{Span: e.Outer, Expr: e, Alias: fmt.Sprint("column", i+1)})
	}
	c.Outputs = c.Results
}

func (b *builder) selectBlock(c *Block, n *ast.SelectQuery) {
	c.Distinct = n.Distinct == ast.DistinctDistinct
	b.windows = map[string]*ast.WindowDef{}
	for _, w := range n.Windows {
		b.windows[schema.Fold(w.Name.Name)] = w
	}
	b.clause = InFrom
	conditions := b.from(c, n.From, false)

	b.clause = InResult
	c.Results, c.Outputs = b.results(n.Columns)
	c.End = c.Results[len(c.Results)-1].End

	b.clause = InFrom
	for _, on := range conditions {
		on.source.On = b.expr(on.expr)
	}
	if len(n.From) > 0 {
		c.End = n.From[len(n.From)-1].End()
	}
	c.FromEnd = c.End
	b.clause = InWhere
	if n.Where != nil {
		c.Where, c.End = b.expr(n.Where), n.Where.End()
	}
	b.clause = InGroupBy
	for _, key := range n.GroupBy {
		c.GroupBy = append(c.GroupBy, b.positional(b.expr(key)))
		c.End = key.End()
	}
	b.clause = InHaving
	if n.Having != nil {
		c.Having, c.End = b.expr(n.Having), n.Having.End()
	}
	c.HavingEnd = c.End
	if len(n.Windows) > 0 {
		c.End = b.windowInside(n.Windows[len(n.Windows)-1]).End + 1
	}
}

// results returns result columns as written, and with stars expanded.
func (b *builder) results(columns []*ast.ResultColumn) (results, outputs []*Result) {
	for _, column := range columns {
		r := &Result{Span: spanOf(column), Expr: b.expr(column.Expr)}
		if column.Alias != nil {
			r.Alias = column.Alias.Name
		}
		results = append(results, r)
		outputs = append(outputs, b.expand(r)...)
	}
	return results, outputs
}

func (b *builder) orderAndLimit(s *Select, n *ast.SelectQuery) {
	b.clause = InOrderBy
	s.OrderBy = b.terms(n.OrderBy)
	for _, term := range s.OrderBy {
		b.sortKey(term.Expr)
	}
	b.clause = InLimit
	if n.Limit != nil {
		s.Limit = &Limit{Span: spanOf(n.Limit), Count: b.expr(n.Limit.Count), Offset: b.expr(n.Limit.Offset)}
	}
}

var nullsOrders = map[ast.NullsOrder]string{ast.NullsFirst: "FIRST", ast.NullsLast: "LAST"}

func (b *builder) terms(list []*ast.OrderingTerm) []*Term {
	var terms []*Term
	for _, n := range list {
		terms = append(terms, &Term{Span: spanOf(n), Expr: b.expr(n.Expr), Desc: n.Order == ast.SortDesc, Nulls: nullsOrders[n.Nulls]})
	}
	return terms
}
