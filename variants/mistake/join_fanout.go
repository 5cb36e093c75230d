package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var joinFanoutEntry = entry{suspect: addsAcrossJoin, rewrite: joinFanout, Info: Info{
	Name:    "join_fanout",
	Hazard:  true,
	Summary: "A join repeats a row for each match, in a sum, a count or a list; IN and EXISTS keep it once.",
	Title:   "A join to many rows multiplies sums and counts",
	Rule: "When aggregating over a join, check whether a row can match several rows of another table. If it can, test for " +
		"them with EXISTS or IN, or aggregate that table before joining it.",
}}

const onlyOnce = "Should %s count only once, however many %s it has?"

func joinFanout(p *pass) {
	for c := range p.blocks() {
		asked := map[*syntax.Expr]bool{}
		for _, link := range analysis.Links(c) {
			semiJoin(p, link, asked)
		}
		for _, e := range c.Aggregates {
			if s, link := inflated(e); link != nil && !asked[e] {
				oncePerRow(p, e, s).ifYes(onlyOnce, s, many{link.Far.Source}).ask(unique(link.FarColumns()))
			}
			inflatedWithin(p, e)
		}
		for _, e := range c.Where.Conjuncts() {
			joinSubquery(p, e)
		}
	}
	for e := range p.callsThat(function.Sums) {
		if w := e.Window; w != nil && len(w.OrderBy) == 0 && w.Frame == "" && !e.Block.Grouped() && e.Clause == syntax.InResult {
			if s, link := inflated(e); link != nil {
				oncePerRow(p, e, s).ifYes(onlyOnce, s, many{link.Far.Source}).ask(unique(link.FarColumns()))
			}
		}
	}
}

// inflated returns the source whose rows an aggregate takes, and a link that repeats them, or nil.
func inflated(e *syntax.Expr) (*syntax.Source, *analysis.Link) {
	if e.Distinct || len(e.Args) > 1 || !analysis.IsCall(e, "sum", "total", "avg", "count") {
		return nil, nil
	}
	c := e.Block
	if len(e.Args) == 0 {
		return namedRows(e)
	}
	var sources []*syntax.Source
	measured := false
	e.Args[0].Walk(func(x *syntax.Expr) bool {
		if x.Source != nil && x.Source.Block == c {
			sources = append(sources, x.Source)
			measured = measured || x.Parent == nil || !facts.IsBoolean(x.Parent)
		}
		return true
	})
	// Counting a column of a looked-up table, or of the group itself, is a way to count the matches.
	if !measured || e.Name == "count" && (analysis.Subjects(c).Has(e.Args[0]) || !countsOwnRows(sources[0])) {
		return nil, nil
	}
	for _, s := range sources {
		if fixed := analysis.Subjects(c, s); fixed.All(sources) {
			return s, multiplier(c, fixed)
		}
	}
	return nil, nil
}

// namedRows is inflated for a COUNT(*), which only its alias ties to a table.
func namedRows(e *syntax.Expr) (source *syntax.Source, link *analysis.Link) {
	c := e.Block
	for _, s := range c.From {
		if s.Table == nil || !namedAfter(e, s.Table) || analysis.Subjects(c).Sources[s] {
			continue
		}
		if source, link = s, multiplier(c, analysis.Subjects(c, s)); link == nil {
			break
		}
	}
	return source, link
}

// countsOwnRows reports whether a source is the subject of its block, or one of several children of it.
func countsOwnRows(s *syntax.Source) bool {
	return s == s.Block.From[0] || !analysis.Fix(s.Block, nil, s.Block.From[0]).Sources[s]
}

// semiJoin tests for the far side of a link with EXISTS, if nothing else needs it.
func semiJoin(p *pass, link analysis.Link, asked map[*syntax.Expr]bool) {
	c, branch := link.Near.Source.Block, link.Branch()
	if c.Select.Recursive || !analysis.Known(link.Far.Source) || link.ToOne() ||
		analysis.Shown(p.Query, branch...) || slices.ContainsFunc(branch, facts.IsOptional) {
		return
	}
	rows := edit.RowsOf(p.Query, c)
	if rows == nil {
		return
	}
	tested := rows.Split(branch...)
	if tested == nil {
		return
	}
	rows.And("EXISTS (SELECT 1 FROM " + tested.String() + ")")
	r := p.offer(rows.Edits()...).ifYes(onlyOnce, link.Near.Source, many{link.Far.Source})
	for _, e := range c.Aggregates {
		_, by := inflated(e)
		// A table that gives nothing but its rows to COUNT(*) was joined to be counted.
		counted := analysis.IsCall(e, "count") && len(e.Args) == 0 && analysis.Total(c) &&
			link.Near.Source == c.From[0] && len(analysis.Filters(p.Query, branch...)) > 0 &&
			!pickedByName(link.Near.Source)
		if counted || by != nil && by.Far.Source == link.Far.Source {
			if asked[e] = true; r.Reading == nil {
				r.ask(unique(link.FarColumns()))
			}
		}
	}
}

// oncePerRow aggregates each row of s once within its group or partition, while the join stays for the other columns.
func oncePerRow(p *pass, e *syntax.Expr, s *syntax.Source) *Rewrite {
	key := analysis.RowKey(s)
	if e.Name == "count" && len(key) == 1 && (len(e.Args) == 0 || e.Args[0].Column != nil && e.Args[0].Column.NotNull) {
		return p.offer(edit.Call(e, "COUNT", "DISTINCT "+edit.Ref(s, key[0])))
	}
	rows, renames, twin := edit.CopyOf(p.Query, e.Block)
	if rows == nil || len(key) == 0 || len(e.Args) == 0 {
		return &Rewrite{}
	}
	if e.Filter != nil {
		rows.And(edit.Conjunct(e.Filter, edit.Spelled(p.Query, e.Filter, renames...)))
	}
	groups := e.Block.GroupBy
	if e.Window != nil {
		groups = e.Window.Partition
	}
	for _, group := range groups {
		rows.And(edit.Operand(group, edit.Spelled(p.Query, group, renames...)) + " IS " +
			edit.Operand(group, edit.Spelled(p.Query, group, edit.Qualify(p.Query, e.Block)...)))
	}
	once := fmt.Sprintf("(SELECT %s(once) FROM (SELECT DISTINCT %s, %s AS once FROM %s))",
		strings.ToUpper(e.Name), edit.Refs(twin[s], key), edit.Spelled(p.Query, e.Args[0], renames...), rows)
	if len(e.Block.GroupBy) == 0 && len(e.Block.Aggregates) == 1 {
		// Without an aggregate of its own the block would no longer return one row.
		return p.offer(e.Replace(once), syntax.Span{Pos: edit.Results(e.Block).End, End: e.Block.End}.Replace(""))
	}
	return p.replace(e, once)
}

// inflatedWithin finds a sum whose rows are repeated by a join inside a subquery that cannot be flattened.
// The subquery then numbers the repeats of each row, and only the first is taken.
func inflatedWithin(p *pass, e *syntax.Expr) {
	if e.Distinct || len(e.Args) != 1 || !e.Is(function.Sums) || len(analysis.Columns(e.Args[0])) == 0 {
		return
	}
	through := analysis.Columns(e.Args[0])[0].Source
	if through == nil || through.Block != e.Block || !analysis.OnlyOf(e.Args[0], through) || !edit.TakesColumn(p.Query, through) {
		return
	}
	// The repeats of a row must agree on all that the block adds up or filters by. They may fall into several groups.
	var alike, groups []*syntax.Expr
	for _, use := range analysis.Uses(p.Query, through) {
		switch isKey := func(key *syntax.Expr) bool { return key.Unaliased().Has(use.Same) }; {
		case use.Target == nil:
			return
		case analysis.Within(use, e.Span) || analysis.Within(use, analysis.RowsSpan(e.Block)):
			alike = append(alike, use.Target)
		case slices.ContainsFunc(e.Block.GroupBy, isKey) && !slices.Contains(groups, use.Target):
			groups = append(groups, use.Target)
		}
	}
	inner := through.Select.Blocks[0]
	if inner.Grouped() || slices.ContainsFunc(groups, func(x *syntax.Expr) bool { return x.Has(analysis.IsWindowed) }) {
		return
	}
	for _, s := range inner.From {
		fixed := analysis.Fix(inner, groups, s)
		measures := func(x *syntax.Expr) bool { return analysis.Mentions(p.Query, x.Target, s) }
		if !slices.ContainsFunc(analysis.Columns(e.Args[0]), measures) ||
			slices.ContainsFunc(alike, func(x *syntax.Expr) bool { return !fixed.Has(x) }) || len(analysis.RowKey(s)) == 0 {
			continue
		}
		if link := multiplier(inner, fixed); link != nil {
			row := strings.TrimSuffix(edit.Refs(s, analysis.RowKey(s))+", "+edit.List(p.Query, groups), ", ")
			r := p.offer(syntax.Insert(edit.Results(inner).End, ", ROW_NUMBER() OVER (PARTITION BY "+row+") AS repeat_number"),
				e.Args[0].Replace("CASE WHEN "+edit.Ref(through, "repeat_number")+" = 1 THEN "+p.Text(e.Args[0].Span)+" END"))
			r.ifYes(onlyOnce, s, many{link.Far.Source}).ask(unique(link.FarColumns()))
		}
		return
	}
}

// joinSubquery is the reverse of semiJoin: it joins the subquery of an IN or an EXISTS.
func joinSubquery(p *pass, e *syntax.Expr) {
	c := analysis.Only(e.Select)
	if c == nil || e.Not || analysis.HasStar(c) && e.Kind == syntax.In || e.Kind == syntax.Subquery {
		return
	}
	var x *syntax.Expr
	var body string
	if e.Kind == syntax.Exists {
		x, _, body = uncorrelated(p, e.Select, " AS match_key")
	} else if len(c.Outputs) == 1 && !e.Select.Correlated && !analysis.Identify(c, analysis.Outputs(c)) {
		x, body = e.Args[0], p.Edited(e.Select.Span, c.Results[0].Replace(p.text(c.Outputs[0].Expr)+" AS match_key"))
	}
	if x != nil {
		name := edit.Fresh(p.Query, "matches")
		join := syntax.Insert(e.Block.FromEnd, " JOIN ("+body+") AS "+name+" ON "+name+".match_key = "+p.text(x))
		stars := slices.DeleteFunc(edit.Qualify(p.Query, e.Block), func(q syntax.Edit) bool { return !strings.HasSuffix(q.Text, "*") })
		p.offer(append(stars, join, edit.Drop(e))...).ifNo(onlyOnce, aRow{x}, many{c.From[0]})
	}
}

func addsAcrossJoin(c *syntax.Block) bool {
	return len(c.From) > 1 && slices.ContainsFunc(c.Aggregates, func(e *syntax.Expr) bool {
		return !e.Distinct && (e.Is(function.Sums) || e.Name == "count" && analysis.Total(c))
	})
}
