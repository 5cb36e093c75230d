package analysis

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Link is an equality between columns of two sources, seen from one of them.
type Link struct {
	Condition *syntax.Expr
	Near, Far *syntax.Expr
}

// IsLink reports whether a condition equates columns of two sources.
func IsLink(e *syntax.Expr) bool {
	if !IsBinary(e, "=") {
		return false
	}
	x, y := e.Args[0].Source, e.Args[1].Source
	return x != nil && y != nil && x != y
}

// Links lists the links between the sources of a block, each from both sides.
func Links(c *syntax.Block) []Link {
	var links []Link
	for _, e := range c.Conditions() {
		if IsLink(e) && e.Args[0].Source.Block == c && e.Args[1].Source.Block == c {
			links = append(links, Link{e, e.Args[0], e.Args[1]}, Link{e, e.Args[1], e.Args[0]})
		}
	}
	return links
}

// Branch lists the sources that hang on the far side of a link, nearest first.
func (l Link) Branch() []*syntax.Source {
	branch, links := []*syntax.Source{l.Far.Source}, Links(l.Far.Source.Block)
	for i := 0; i < len(branch); i++ {
		for _, next := range links {
			if s := next.Far.Source; next.Near.Source == branch[i] && s != l.Near.Source && !slices.Contains(branch, s) {
				branch = append(branch, s)
			}
		}
	}
	return branch
}

// ToOne reports whether a row on the near side has at most one partner.
func (l Link) ToOne() bool {
	return Fix(l.Near.Source.Block, nil, l.Near.Source).Sources[l.Far.Source]
}

// FarColumns lists the table columns by which the far source is linked to the near one.
func (l Link) FarColumns() []*schema.Column {
	var columns []*schema.Column
	for _, x := range Links(l.Near.Source.Block) {
		if c := x.Far.Column; x.Near.Source == l.Near.Source && x.Far.Source == l.Far.Source && c != nil && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// Parent returns the column that c, which may be nil, is declared to refer to, or nil.
func Parent(c *schema.Column) *schema.Column {
	if c == nil {
		return nil
	}
	for _, key := range c.Table.ForeignKeys {
		if i := slices.Index(key.Columns, c); i >= 0 && i < len(key.ParentColumns) {
			return key.ParentColumns[i]
		}
	}
	return nil
}

// Uses lists the written references to the columns of sources.
func Uses(q *syntax.Query, sources ...*syntax.Source) []*syntax.Expr {
	var uses []*syntax.Expr
	for _, e := range q.Exprs {
		if e.Source != nil && slices.Contains(sources, e.Source) {
			uses = append(uses, e)
		}
	}
	return uses
}

// Mentions reports whether e or a subquery in it names a column of one of the sources.
func Mentions(q *syntax.Query, e *syntax.Expr, sources ...*syntax.Source) bool {
	return e.Has(func(x *syntax.Expr) bool {
		if x.Select != nil && x.Select.Correlated {
			return slices.ContainsFunc(Uses(q, sources...), func(use *syntax.Expr) bool { return Within(use, x.Span) })
		}
		if x.Source == nil && x.Target != nil {
			return Mentions(q, x.Target, sources...)
		}
		return x.Source != nil && slices.Contains(sources, x.Source)
	})
}

// Shown reports whether sources of a block serve for more than its ON and WHERE.
func Shown(q *syntax.Query, sources ...*syntax.Source) bool {
	c := sources[0].Block
	rows := RowsSpan(c)
	return slices.ContainsFunc(Uses(q, sources...), func(e *syntax.Expr) bool { return !Within(e, rows) }) ||
		slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return slices.Contains(sources, r.Expr.Source) })
}

// Filters lists the conditions of a block that mention the sources and are no links.
func Filters(q *syntax.Query, sources ...*syntax.Source) []*syntax.Expr {
	return slices.DeleteFunc(sources[0].Block.Conditions(), func(e *syntax.Expr) bool { return IsLink(e) || !Mentions(q, e, sources...) })
}

// RowsSpan runs from the first source of a block to the end of its WHERE clause.
func RowsSpan(c *syntax.Block) syntax.Span {
	span := syntax.Span{Pos: c.From[0].Pos, End: c.FromEnd}
	if c.Where != nil {
		span.End = c.Where.Outer.End
	}
	return span
}

// OnlyOf reports whether e is written, has no subquery, and names columns of the source and of no other.
func OnlyOf(e *syntax.Expr, s *syntax.Source) bool {
	columns := Columns(e)
	isForeign := func(x *syntax.Expr) bool { return x.Source != s }
	return e.End > 0 && len(columns) > 0 && !HasSubquery(e) && !slices.ContainsFunc(columns, isForeign)
}
