package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var missingJoinEntry = entry{opposite: "extra_join", rewrite: missingJoin, Info: Info{
	Name:    "missing_join",
	Summary: "Without a join, rows with no partner stay in, and rows with several count once.",
	Title:   "A join is also a filter",
	Rule: "When a question is about things that have a partner in another table, check that the query requires one. Join " +
		"that table, or test for it with EXISTS.",
}}

func missingJoin(p *pass) {
	for c := range p.blocks() {
		for _, s := range c.From {
			if p.other == nil && s.Table != nil {
				joinNeighbours(p, s)
			}
		}
		for _, l := range p.lookups(c) {
			_, edits := edit.Joined(p.Query, l.near, l.column, l.far.Column)
			p.offer(edits...).keeps(false, l.near, l.far.Source)
		}
	}
}

// joinNeighbours joins one parent that a row may lack, and one child table.
func joinNeighbours(p *pass, s *syntax.Source) {
	absent := func(t *schema.Table) bool {
		return !slices.ContainsFunc(s.Block.From, func(x *syntax.Source) bool { return x.Table == t })
	}
	for _, key := range s.Table.ForeignKeys {
		if len(key.Columns) == 1 && key.Sound && !key.Columns[0].NotNull && absent(key.Parent) {
			_, edits := edit.Joined(p.Query, s, key.Columns[0].Name, key.ParentColumns[0])
			p.offer(edits...)
			break
		}
	}
	for _, key := range s.Table.Children {
		if len(key.Columns) == 1 && key.Sound && absent(key.Child) {
			_, edits := edit.Joined(p.Query, s, key.ParentColumns[0].Name, key.Columns[0])
			p.offer(edits...)
			break
		}
	}
}

// lookup is a link of the other query that leads from a source of this one to a further table.
type lookup struct {
	near   *syntax.Source
	column string
	// far is the other query's column at the far end.
	far *syntax.Expr
}

func (p *pass) lookups(c *syntax.Block) []lookup {
	if c.Write != nil {
		return nil
	}
	var found []lookup
	for _, part := range analysis.With(p.gap.Missing, analysis.Joining) {
		for i, near := range part.Ends {
			far := part.Ends[1-i].Origin()
			for _, s := range c.From {
				// A column that is looked for among its own values leads to no further table.
				column := near.Origin().Column
				if column != nil && column.Table == s.Table && far.Column != nil && far.Column != column && p.lacks(far.Column.Table) {
					found = append(found, lookup{s, column.Name, far})
				}
			}
		}
	}
	return found
}

// lacks reports whether the other query reads a table more often than this one.
func (p *pass) lacks(t *schema.Table) bool {
	return analysis.Has(p.gap.Missing, analysis.TableKey(t.Name))
}
