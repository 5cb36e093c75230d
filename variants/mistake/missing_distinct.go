package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
)

func init() {
	register(entry{rank: 42, opposite: "extra_distinct", suspect: listsAcrossJoin, rewrite: missingDistinct, Info: Info{
		Name:    "missing_distinct",
		Hazard:  true,
		Summary: "DISTINCT is missing, so a value that occurs in several rows is listed or counted several times.",
		Title:   "Repeated values need DISTINCT",
		Rule: "When a question asks which or how many different things there are, check whether a join or the table itself can " +
			"repeat one. If so, use DISTINCT or COUNT(DISTINCT key).",
	}})
}

func missingDistinct(p *pass) {
	for c := range p.cores() {
		if c.Distinct || !keepsDuplicates(c) || p.other == nil && shape.Identify(c, shape.Outputs(c)) {
			continue
		}
		r := p.offer(edit.Distinct(c, true)).ifYes(listedOnce)
		var shown []*syntax.Source
		for _, s := range c.From {
			if slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return shape.Mentions(p.Query, r.Expr, s) }) {
				shown = append(shown, s)
			}
		}
		if link := multiplier(c, shape.Fix(c, nil, shown...)); link != nil && c.Select == p.Root && !c.Grouped() && c.Select.Limit == nil {
			// DISTINCT would merge namesakes as well, which is another question.
			if keys := keysOf(shown); p.other == nil && keys != "" && !shape.Fix(c, shape.Outputs(c)).All(shown) {
				r = p.offer(edit.GroupBy(c, keys))
			}
			r.ask(unique(link.FarColumns()), "Can a row of %s match several rows of %s, and should it then be listed only once?",
				tableOf(link.Near.Source), tableOf(link.Far.Source)).OnlyIfTriggered = repeatsRarely(*link, shown)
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
func repeatsRarely(link shape.Link, shown []*syntax.Source) bool {
	far, c := link.Far.Source, link.Far.Source.Core
	ties := slices.ContainsFunc(shape.Links(c), func(l shape.Link) bool {
		return l.Near.Source == far && l.Far.Source != link.Near.Source && slices.Contains(shown, l.Far.Source)
	})
	return ties || pickedByName(far)
}

// pickedByName reports whether a condition asks for the row of a source that has some name.
func pickedByName(s *syntax.Source) bool {
	return slices.ContainsFunc(s.Core.Conditions(), func(e *syntax.Expr) bool {
		x, op, _ := shape.AgainstLiteral(e)
		return op == "=" && x.Source == s && x.Column != nil && shape.IsLabel(x.Column)
	})
}

// keysOf spells the keys of sources as a list, or returns "" if one has none.
func keysOf(sources []*syntax.Source) string {
	keys := make([]string, len(sources))
	for i, s := range sources {
		if keys[i] = edit.Refs(s, shape.Key(s)); keys[i] == "" {
			return ""
		}
	}
	return strings.Join(keys, ", ")
}

func distinctValues(p *pass, e *syntax.Expr) {
	if len(e.Args) == 1 && (e.Name == "count" || p.other != nil) {
		x := e.Args[0]
		r := p.offer(syntax.Insert(x.Outer.Pos, "DISTINCT ")).ifYes(countedOnce, noun{x})
		if parent := shape.Parent(x.Column); e.Name == "count" && parent != nil && namedAfter(e, parent.Table) && matchColumn(x.Source) == nil && !shape.Fix(e.Core, e.Core.GroupBy).Has(x) {
			r.ask(unique([]*schema.Column{x.Column}), "Can several rows of %s have the same %s, and should it then be counted only once?",
				x.Column.Table.Name, x.Column.Name)
		}
	}
	for theirs := range callsIn(p.other, "count") {
		if e.Name == "count" && theirs.Distinct && len(theirs.Args) == 1 {
			for _, column := range edit.Borrow(p.other, theirs.Args[0], e.Core.From) {
				p.offer(edit.Call(e, "COUNT", "DISTINCT "+column)).ifYes(countedOnce, noun{theirs.Args[0]})
			}
		}
	}
}

// namedAfter reports whether e is a result column whose alias names a table.
// Every foreign key repeats, so only a count called "customers" is suspect for counting orders.
func namedAfter(e *syntax.Expr, t *schema.Table) bool {
	return slices.ContainsFunc(e.Core.Results, func(r *syntax.Result) bool {
		return r.Expr == e && strings.Contains(schema.Fold(r.Alias), strings.TrimSuffix(schema.Fold(t.Name), "s"))
	})
}

// keepsDuplicates reports whether anything around a core could tell that it repeats a row.
func keepsDuplicates(c *syntax.Core) bool {
	s := c.Select
	return shape.Lists(s) && !s.Recursive && !shape.Total(c) && !slices.ContainsFunc(s.Ops, func(op syntax.SetOp) bool { return op.Op != "UNION ALL" })
}

// multiplier returns a link that leads from a fixed source to several rows, or nil.
func multiplier(c *syntax.Core, fixed syntax.Fixed) *shape.Link {
	for _, link := range shape.Links(c) {
		if fixed.Sources[link.Near.Source] && !fixed.Sources[link.Far.Source] && shape.Known(link.Far.Source) {
			return &link
		}
	}
	return nil
}

func listsAcrossJoin(c *syntax.Core) bool {
	return len(c.From) > 1 && !c.Distinct && !c.Grouped() && keepsDuplicates(c) && c.Select.Limit == nil
}
