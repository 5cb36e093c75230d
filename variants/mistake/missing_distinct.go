package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var missingDistinctEntry = entry{opposite: "extra_distinct", suspect: listsAcrossJoin, rewrite: missingDistinct, Info: Info{
	Name:    "missing_distinct",
	Hazard:  true,
	Summary: "Without DISTINCT, a value that occurs in several rows is listed or counted several times.",
	Title:   "Repeated values need DISTINCT",
	Rule: "When a question asks which or how many different things there are, check whether a join or the table itself can " +
		"repeat one. If so, use DISTINCT or COUNT(DISTINCT key).",
}}

func missingDistinct(p *pass) {
	for c := range p.blocks() {
		if c.Distinct || !keepsDuplicates(c) || p.other == nil && analysis.Identify(c, analysis.Outputs(c)) {
			continue
		}
		r := p.offer(edit.Distinct(c, true)).merges(true, c)
		var shown []*syntax.Source
		for _, s := range c.From {
			if slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return analysis.Mentions(p.Query, r.Expr, s) }) {
				shown = append(shown, s)
			}
		}
		if link := multiplier(c, analysis.Fix(c, nil, shown...)); link != nil && c.Select == p.Root && !c.Grouped() && c.Select.Limit == nil {
			// DISTINCT would merge namesakes as well, which is another question.
			if keys := keysOf(shown); p.other == nil && keys != "" && !analysis.Fix(c, analysis.Outputs(c)).All(shown) {
				r = p.offer(edit.GroupBy(c, keys))
			}
			r.ifYes("Should %s be listed only once, however many %s it has?", aside{link.Near.Source}, aside{many{link.Far.Source}})
			r.ask(unique(link.FarColumns())).OnlyIfTriggered = repeatsRarely(*link, shown)
		}
	}
	for e := range p.calls("count", "sum", "avg", "group_concat") {
		if e.Aggregate && !e.Distinct {
			distinctValues(p, e)
		}
	}
}

// repeatsRarely reports whether the rows that could repeat a listing are ones that nobody expects twice:
// a row that ties two of the tables shown together, or one that is looked up by its name.
func repeatsRarely(link analysis.Link, shown []*syntax.Source) bool {
	far, c := link.Far.Source, link.Far.Source.Block
	ties := slices.ContainsFunc(analysis.Links(c), func(l analysis.Link) bool {
		return l.Near.Source == far && l.Far.Source != link.Near.Source && slices.Contains(shown, l.Far.Source)
	})
	return ties || pickedByName(far)
}

// pickedByName reports whether a condition asks for the row of a source that has some name.
func pickedByName(s *syntax.Source) bool {
	return slices.ContainsFunc(s.Block.Conditions(), func(e *syntax.Expr) bool {
		x, op, _ := analysis.AgainstLiteral(e)
		return op == "=" && x.Source == s && x.Column != nil && analysis.IsLabel(x.Column)
	})
}

// keysOf spells the keys of sources as a list, or returns "" if one has none.
func keysOf(sources []*syntax.Source) string {
	keys := make([]string, len(sources))
	for i, s := range sources {
		if keys[i] = edit.Refs(s, analysis.Key(s)); keys[i] == "" {
			return ""
		}
	}
	return strings.Join(keys, ", ")
}

func distinctValues(p *pass, e *syntax.Expr) {
	if len(e.Args) == 1 && (e.Name == "count" || p.other != nil) {
		x := e.Args[0]
		r := p.offer(syntax.Insert(x.Outer.Pos, "DISTINCT ")).ifYes(countedOnce, aside{many{x}}, noun{x})
		parent := analysis.Parent(x.Column)
		if e.Name == "count" && parent != nil && namedAfter(e, parent.Table) &&
			matchColumn(x.Source) == nil && !analysis.Fix(e.Block, e.Block.GroupBy).Has(x) {
			r.ask(unique([]*schema.Column{x.Column}))
		}
	}
	for theirs := range callsIn(p.other, "count") {
		if e.Name == "count" && theirs.Distinct && len(theirs.Args) == 1 {
			for _, column := range edit.Borrow(p.other, theirs.Args[0], e.Block.From) {
				p.offer(edit.Call(e, "COUNT", "DISTINCT "+column)).ifYes(countedOnce, aside{many{theirs.Args[0]}}, noun{theirs.Args[0]})
			}
		}
	}
}

// namedAfter reports whether e is a result column whose alias names a table.
// Every foreign key repeats, so only a count called "customers" is suspect for counting orders.
func namedAfter(e *syntax.Expr, t *schema.Table) bool {
	return slices.ContainsFunc(e.Block.Results, func(r *syntax.Result) bool {
		return r.Expr == e && strings.Contains(schema.Fold(r.Alias), strings.TrimSuffix(schema.Fold(t.Name), "s"))
	})
}

// keepsDuplicates reports whether anything around a block could tell that it repeats a row.
func keepsDuplicates(c *syntax.Block) bool {
	s := c.Select
	return analysis.Lists(s) && !s.Recursive && !analysis.Total(c) &&
		!slices.ContainsFunc(s.Ops, func(op syntax.SetOp) bool { return op.Op != "UNION ALL" })
}

// multiplier returns a link that leads from a fixed source to several rows, or nil.
func multiplier(c *syntax.Block, fixed facts.Fixed) *analysis.Link {
	for _, link := range analysis.Links(c) {
		if fixed.Sources[link.Near.Source] && !fixed.Sources[link.Far.Source] && analysis.Known(link.Far.Source) {
			return &link
		}
	}
	return nil
}

func listsAcrossJoin(c *syntax.Block) bool {
	return len(c.From) > 1 && !c.Distinct && !c.Grouped() && keepsDuplicates(c) && c.Select.Limit == nil
}
