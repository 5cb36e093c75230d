package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// report is the function that a probe calls: cf_goal(site, condition, then perhaps for each
// boundary whether its sides are equal, and the two sides). It returns the text 1 or 0, or an empty one for NULL.
const report = "cf_goal"

// site is one call of report, and the goals that its arguments decide. Any may be nil.
type site struct {
	whenTrue, whenFalse *Goal
	boundaries          []*Goal
}

// prober lists the goals of a statement and writes its probe.
type prober struct {
	*syntax.Query
	goals []*Goal
	sites []site
	wraps []wrap
	// columns holds a way to name one column of each source.
	columns map[*syntax.Source]string
}

// wrap puts text around a span. Of two with one span, the earlier is outside.
type wrap struct {
	syntax.Span
	before, after string
}

func newProber(q *syntax.Query) *prober {
	p := &prober{Query: q, columns: map[*syntax.Source]string{}}
	for _, e := range q.Exprs {
		if e.Kind == syntax.Column && e.Source != nil && e.Source.Block == e.Block && e.Qualifier == "" && e.Source.Name == "" {
			p.columns[e.Source] = q.Text(e.Span)
		}
	}
	live := liveSelects(q)
	for _, c := range q.Blocks {
		if live[c.Select] {
			p.probeBlock(c)
		}
	}
	seen := map[syntax.Span]bool{} // A named window is in the tree once for each call that uses it.
	for _, e := range q.Exprs {
		if seen[e.Span] || !live[e.Block.Select] || !isEvaluated(e) {
			continue
		}
		seen[e.Span] = true
		if facts.IsCondition(e) {
			p.probeCondition(e)
		}
		if e.Kind == syntax.Case && e.Op == "OF" {
			p.probeArms(e)
		}
	}
	after := newDownstream(q)
	for _, g := range p.goals {
		if letsRowsThrough(g) {
			g.Downstream = after.of(g.Block)
		}
	}
	return p
}

func (p *prober) goal(g Goal, governed ...syntax.Span) *Goal {
	g.Signature = fmt.Sprint(g.Need, " ", signature(p.Query, append(governed, g.Span)...))
	p.goals = append(p.goals, &g)
	return &g
}

// call opens a call of report for a new site.
func (p *prober) call(s site) string {
	p.sites = append(p.sites, s)
	return fmt.Sprintf("%s(%d, ", report, len(p.sites)-1)
}

// marker is a term that reports a condition and is always true.
func (p *prober) marker(s site, condition string) string {
	return p.call(s) + condition + ") IS NOT NULL"
}

func (p *prober) probeBlock(c *syntax.Block) {
	if c.Select.Limit != nil && len(c.Select.Blocks) == 1 && canCut(p.Query, c) {
		p.probeLimit(c)
	}
	if len(c.GroupBy) > 0 && !groupsByKey(c) {
		keys := syntax.Span{Pos: c.GroupBy[0].Outer.Pos, End: c.GroupBy[len(c.GroupBy)-1].Outer.End}
		g := p.goal(Goal{Need: TwoInGroup, Block: c, Span: keys}, c.Span)
		p.addTerms("HAVING", c, c.Having, c.HavingEnd, p.marker(site{whenTrue: g}, "count(*) > 1"), "1")
	}
	if !filtersRows(c) {
		return
	}
	first, columns := []string{"1"}, []string{"1"}
	for _, s := range c.From {
		if name := p.columnOf(s); name != "" {
			columns = append(columns, name)
		}
		if s.Join > syntax.InnerJoin {
			first = append(first, p.probeJoin(s)...)
		}
	}
	governed := []syntax.Span{{Pos: c.End, End: max(c.End, c.Select.End)}}
	if len(c.Select.Blocks) > 1 {
		governed = nil
	}
	// SQLite tests a correlated subquery last, and only once it has a row of every source that is named.
	g := p.goal(Goal{Need: Row, Block: c, Span: c.Span}, governed...)
	last := "(SELECT " + p.marker(site{whenTrue: g}, strings.Join(columns, ", ")) + ")"
	p.addTerms("WHERE", c, c.Where, c.FromEnd, strings.Join(first, " AND "), last)
}

// addTerms puts terms before and after those of a clause, which it adds at end if there is none.
func (p *prober) addTerms(keyword string, c *syntax.Block, clause *syntax.Expr, end int, first, last string) {
	if clause == nil {
		p.wraps = append(p.wraps, wrap{syntax.Span{Pos: c.Pos, End: end}, "", " " + keyword + " " + first + " AND " + last + " "})
	} else {
		p.wraps = append(p.wraps, wrap{clause.Outer, " " + first + " AND (", ") AND " + last + " "})
	}
}

func (p *prober) columnOf(s *syntax.Source) string {
	if s.Name == "" {
		return p.columns[s]
	}
	names := s.ColumnNames()
	if strings.HasPrefix(schema.Fold(s.TableName), "json") && len(s.Args) > 0 {
		names = []string{"key"}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name != "" }); i >= 0 {
		return schema.Quote(s.Name) + "." + schema.Quote(names[i])
	}
	return ""
}

// probeJoin returns the markers for an outer join. A column that the join equates is NULL only without a partner.
func (p *prober) probeJoin(s *syntax.Source) []string {
	for _, e := range append(s.On.Conjuncts(), s.Implied...) {
		for _, side := range e.Args {
			optional := side.Source == s
			if s.Join == syntax.RightJoin {
				optional = side.Source != nil && side.Source != s && side.Source.Block == s.Block
			}
			if !e.IsComparison() || e.Op == "IS" || side.Kind != syntax.Column || !optional || side.Source.Name == "" {
				continue
			}
			goals := site{whenTrue: p.goal(Goal{Need: Partner, Block: s.Block, Source: side.Source, Span: s.Whole})}
			if !alwaysHasPartner(s) {
				goals.whenFalse = p.goal(Goal{Need: NoPartner, Block: s.Block, Source: side.Source, Span: s.Whole})
			}
			return []string{p.marker(goals, schema.Quote(side.Source.Name)+"."+schema.Quote(side.Name)+" NOT NULL")}
		}
	}
	return nil
}

// probeLimit counts the rows in a last sort term.
func (p *prober) probeLimit(c *syntax.Block) {
	s, lead := c.Select, " ORDER BY "
	sorting := syntax.Span{Pos: c.End, End: c.End}
	if n := len(s.OrderBy); n > 0 {
		lead, sorting.End = ", ", s.OrderBy[n-1].End
	}
	kept := p.Text(s.Limit.Count.Outer)
	if s.Limit.Offset != nil {
		kept = "(" + kept + ") + (" + p.Text(s.Limit.Offset.Outer) + ")"
	}
	g := p.goal(Goal{Need: LimitCuts, Block: c, Span: s.Limit.Span}, sorting)
	counting := p.marker(site{whenTrue: g}, "count(*) OVER () > 0 + ("+kept+")")
	p.wraps = append(p.wraps, wrap{syntax.Span{Pos: s.Pos, End: sorting.End}, "", lead + counting + " "})
}

func (p *prober) probeCondition(e *syntax.Expr) {
	if guidesPlan(e) || isConstant(e) {
		return
	}
	var s site
	if canBe(e, true) {
		s.whenTrue = p.goal(Goal{Need: True, Block: e.Block, Expr: e, Span: e.Span}, armOf(e, 1)...)
	}
	if canBe(e, false) {
		s.whenFalse = p.goal(Goal{Need: False, Block: e.Block, Expr: e, Span: e.Span}, armOf(e, 2)...)
	}
	var more strings.Builder
	for i := 1; i < len(e.Args) && (e.IsComparison() || e.Kind == syntax.Between); i++ {
		var boundary *Goal
		if left, right := e.Args[0], e.Args[i]; hasBoundary(e, left, right) {
			boundary = p.goal(Goal{Need: Boundary, Block: e.Block, Expr: e, Sides: [2]*syntax.Expr{left, right}, Span: e.Span})
		}
		s.boundaries = append(s.boundaries, boundary)
		form := ", (%[1]s) = (%[2]s), (%[1]s), (%[2]s)"
		if isVector(e.Args[0]) {
			form = ", (%[1]s) = (%[2]s), NULL, NULL"
		}
		fmt.Fprintf(&more, form, p.Text(e.Args[0].Span), p.Text(e.Args[i].Span))
	}
	p.wraps = append(p.wraps, wrap{e.Span, " (nullif(" + p.call(s) + "NOT NOT (", ")" + more.String() + "), '') = '1') "})
}

// probeArms reports each arm of CASE x WHEN ... as it is taken.
func (p *prober) probeArms(e *syntax.Expr) {
	for i := 1; i+1 < len(e.Args) && !isConstant(e.Args[0]); i += 2 {
		when, then := e.Args[i], e.Args[i+1]
		arm := syntax.Span{Pos: when.Outer.Pos, End: then.Outer.End}
		g := p.goal(Goal{Need: Arm, Block: e.Block, Expr: e, Sides: [2]*syntax.Expr{e.Args[0], when}, Span: arm}, e.Args[0].Span)
		p.wraps = append(p.wraps, wrap{then.Outer, " CASE WHEN " + p.marker(site{whenTrue: g}, "1") + " THEN ", " END "})
	}
}

// armOf returns the arm that follows a WHEN or the condition of iif() at distance 1, or the ELSE at distance 2.
func armOf(e *syntax.Expr, distance int) []syntax.Span {
	for e.Parent != nil && facts.IsLogic(e.Parent) {
		e = e.Parent
	}
	if e.Parent == nil || !facts.IsBranch(e) {
		return nil
	}
	if i := slices.Index(e.Parent.Args, e) + distance; i < len(e.Parent.Args) && (distance == 1 || i == len(e.Parent.Args)-1) {
		return []syntax.Span{e.Parent.Args[i].Span}
	}
	return nil
}

// sql returns the probe.
func (p *prober) sql() string {
	outsideFirst := slices.Clone(p.wraps)
	slices.SortStableFunc(outsideFirst, func(a, b wrap) int { return cmp.Or(a.Pos-b.Pos, b.End-a.End) })
	var edits []syntax.Edit
	for _, w := range slices.Backward(outsideFirst) {
		edits = append(edits, syntax.Insert(w.End, w.after))
	}
	for _, w := range outsideFirst {
		edits = append(edits, syntax.Insert(w.Pos, w.before))
	}
	return p.Apply(edits...)
}
