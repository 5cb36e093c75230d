package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var groupByNameEntry = entry{suspect: groupsJoinByName, rewrite: groupByName, Info: Info{
	Name:    "group_by_name",
	Hazard:  true,
	Summary: "Grouping by a name merges different rows that share it, and grouping by the key keeps them apart.",
	Title:   "Group by the key, not the name",
	Rule: "When grouping to get one row for each thing, check whether the grouped columns are unique. If two things can " +
		"share them, group by the key too; group by the name alone only to merge namesakes.",
}}

func groupByName(p *pass) {
	for c := range p.blocks() {
		if len(c.GroupBy) == 0 {
			for _, e := range c.Where.Conjuncts() {
				groupTestByName(p, e)
			}
			continue
		}
		fixed := analysis.Fix(c, c.GroupBy)
		for _, s := range c.From {
			key, names := analysis.Key(s), analysis.ColumnsOf(s, c.GroupBy)
			switch {
			case len(key) == 0:
			case fixed.Sources[s]:
				groupByShown(p, s)
			case len(names) > 0 && !analysis.Fix(c, c.GroupBy, s).All(c.From):
				r := p.offer(edit.AlsoGroupBy(c, edit.Refs(s, key))).ifNo(namesakesMeet, many{s}, names)
				if !slices.ContainsFunc(names, func(c *schema.Column) bool { return analysis.Parent(c) != nil }) {
					askNamesake(r, names)
				}
			}
		}
	}
}

// groupByShown groups by the columns of s that the result shows, in place of its key.
func groupByShown(p *pass, s *syntax.Source) {
	c := s.Block
	shown := analysis.ColumnsOf(s, analysis.Outputs(c))
	if len(shown) == 0 || s.Table.IsKey(shown...) {
		return
	}
	keys, own := edit.Refs(s, schema.Names(shown)), analysis.Fix(c, nil, s)
	for _, e := range c.GroupBy {
		if !own.Has(e) {
			keys += ", " + p.text(e)
		}
	}
	r := p.offer(edit.GroupBy(c, keys)).ifYes(namesakesMeet, many{s}, shown)
	showsKey := slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return slices.ContainsFunc(c.GroupBy, r.Expr.Same) })
	// Showing a row's name and its totals is the usual idiom. Showing only its city suggests a report by city.
	switch {
	case len(c.Aggregates) == 0:
	case slices.ContainsFunc(shown, analysis.IsLabel):
		askBareNames(r, c)
	case !showsKey:
		r.ask(unique(shown))
	}
}

// groupTestByName groups by the names shown, where a block keeps the rows whose key is among some groups.
func groupTestByName(p *pass, e *syntax.Expr) {
	c, inner := e.Block, analysis.Only(e.Select)
	if e.Kind != syntax.In || e.Not || inner == nil || inner.Having == nil ||
		len(inner.GroupBy) != 1 || e.Select.Limit != nil || e.Select.Correlated {
		return
	}
	x, key := e.Args[0], inner.GroupBy[0]
	s, shown := analysis.OfOneTable(analysis.Outputs(c))
	if s == nil || len(c.From) > 1 || x.Source != s || !s.Table.IsKey(x.Column) ||
		s.Table.IsKey(shown...) || !key.Same(inner.Outputs[0].Expr) {
		return
	}
	rows := edit.RowsOf(p.Query, c, edit.Qualify(p.Query, c)...)
	joined, renames, _ := edit.CopyOf(p.Query, inner)
	if rows == nil || joined == nil {
		return
	}
	rows.Drop(func(condition *syntax.Expr) bool { return condition == e })
	rows.Items, rows.Where = append(rows.Items, joined.Items...), append(rows.Where, joined.Where...)
	rows.And(edit.Spelled(p.Query, key, renames...) + " = " + edit.Ref(s, x.Name))
	grouping := " GROUP BY " + edit.Refs(s, schema.Names(shown)) + " HAVING " + edit.Spelled(p.Query, inner.Having, renames...)
	askBareNames(p.offer(rows.Edits(syntax.Insert(c.End, grouping))...).ifYes(namesakesMeet, many{s}, shown), c)
}

// groupsJoinByName also suspects a key that is grouped by and not shown: namesakes then give rows that look alike.
func groupsJoinByName(c *syntax.Block) bool {
	isKey := func(e *syntax.Expr) bool { return e.Kind == syntax.Column && analysis.IsKeyName(e.Name) }
	isName := func(e *syntax.Expr) bool { return e.Kind == syntax.Column && !analysis.IsKeyName(e.Name) }
	return len(c.From) > 1 && len(c.GroupBy) > 0 && !slices.ContainsFunc(analysis.Outputs(c), isKey) &&
		slices.ContainsFunc(analysis.Outputs(c), isName)
}
