package edit

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Borrow spells an expression of another query in terms of the given sources. It gives one
// spelling, two if a table stands among the sources twice, or none if a column has no place there.
func Borrow(other *syntax.Query, e *syntax.Expr, sources []*syntax.Source) []string {
	var spellings []string
	reversed := slices.Clone(sources)
	slices.Reverse(reversed)
	for _, order := range [][]*syntax.Source{sources, reversed} {
		if text, ok := borrow(other, e.Unaliased(), order); ok && !slices.Contains(spellings, text) {
			spellings = append(spellings, text)
		}
	}
	return spellings
}

func borrow(other *syntax.Query, e *syntax.Expr, sources []*syntax.Source) (string, bool) {
	if e.Kind == syntax.Column {
		return column(e, sources)
	}
	if e.End == 0 {
		x, okX := column(e.Args[0], sources)
		y, okY := column(e.Args[1], sources)
		return x + " = " + y, okX && okY
	}
	var edits []syntax.Edit
	for _, x := range other.Exprs {
		switch {
		case !analysis.Within(x, e.Span):
		case analysis.IsText(x):
			edits = append(edits, x.Replace(x.Value.SQL()))
		case x.Kind != syntax.Column, x.Block != e.Block && (x.Source == nil || x.Source.Pos > e.Pos && x.Source.End <= e.End):
		default:
			text, ok := borrow(other, x.Unaliased(), sources)
			if !ok {
				return "", false
			}
			edits = append(edits, x.Replace(Operand(x, text)))
		}
	}
	return other.Edited(e.Span, edits...), true
}

// column finds a place for a column, or else for one that its query's joins make equal to it.
func column(e *syntax.Expr, sources []*syntax.Source) (string, bool) {
	equal := []*syntax.Expr{e}
	for _, link := range analysis.Links(e.Block) {
		if link.Near.Same(e) {
			equal = append(equal, link.Far)
		}
	}
	for _, x := range equal {
		for _, s := range sources {
			if name, ok := nameIn(s, x); ok {
				return Ref(s, name), true
			}
		}
	}
	return "", false
}

func nameIn(s *syntax.Source, e *syntax.Expr) (string, bool) {
	stored := e.Origin().Column
	if stored != nil && s.Table == stored.Table {
		return stored.Name, true
	}
	if s.Select == nil || len(s.Select.Blocks) == 0 {
		return "", false
	}
	names, outputs := s.ColumnNames(), s.Select.Blocks[0].Outputs
	for i, name := range names[:min(len(names), len(outputs))] {
		if name != "" && (analysis.Canon(outputs[i].Expr) == analysis.Canon(e.Origin()) ||
			stored == nil && schema.Fold(name) == schema.Fold(e.Name)) {
			return name, true
		}
	}
	return "", false
}

// Joined adds a table to a block, joined on one column. It returns the new source, which only
// serves to spell its columns, and the edits. Further conditions may be inserted at the block's FromEnd.
func Joined(q *syntax.Query, near *syntax.Source, nearColumn string, far *schema.Column) (*syntax.Source, []syntax.Edit) {
	s := &syntax.Source{Name: Fresh(q, far.Table.Name), Table: far.Table}
	text := " JOIN " + syntax.Name(far.Table.Name)
	if s.Name != far.Table.Name {
		text += " AS " + syntax.Name(s.Name)
	}
	text += " ON " + Ref(s, far.Name) + " = " + Ref(near, nearColumn)
	return s, append([]syntax.Edit{syntax.Insert(near.Block.FromEnd, text)}, Qualify(q, near.Block)...)
}
