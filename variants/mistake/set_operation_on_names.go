package mistake

import (
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var setOperationOnNamesEntry = entry{suspect: combinesNames, rewrite: setOperationOnNames, Info: Info{
	Name:    "set_operation_on_names",
	Hazard:  true,
	Summary: "EXCEPT, INTERSECT and UNION compare only the columns shown, so namesakes count as one; a key keeps them apart.",
	Title:   "Set operations on names mix up namesakes",
	Rule: "When applying EXCEPT, INTERSECT, UNION or IN to names, check whether two rows can share one. If they can, do the " +
		"operation on the key and look the names up afterwards.",
}}

func setOperationOnNames(p *pass) {
	for s := range p.selects() {
		if len(s.Blocks) > 1 && !slices.ContainsFunc(s.Ops, func(op syntax.SetOp) bool { return op.Op == "UNION ALL" }) {
			combineByKey(p, s)
		}
	}
	for e := range p.exprs(syntax.In) {
		c, x := analysis.Only(e.Select), e.Args[0]
		if c == nil || x.Column == nil || len(c.Results) != 1 ||
			c.Outputs[0].Expr.Column != x.Column || c.Grouped() || x.Column.Table.IsKey(x.Column) {
			continue
		}
		if key := analysis.Key(x.Source); len(key) == 1 && analysis.Parent(x.Column) == nil {
			r := p.offer(x.Replace(edit.Ref(x.Source, key[0])), c.Results[0].Replace(edit.Ref(c.Outputs[0].Expr.Source, key[0]))).
				ifNo(namesakesMeet, many{x.Source}, x.Column)
			askNamesake(r, []*schema.Column{x.Column})
		}
	}
	if c := analysis.Only(p.Root); c != nil && len(p.Root.OrderBy) == 0 && p.Root.Limit == nil && !c.Grouped() {
		combineByName(p, c)
	}
}

func combineByKey(p *pass, s *syntax.Select) {
	var edits []syntax.Edit
	var first []*schema.Column
	var names string
	for i, c := range s.Blocks {
		source, columns := analysis.OfOneTable(analysis.Outputs(c))
		if source == nil || len(analysis.Key(source)) == 0 || source.Table.IsKey(columns...) || i > 0 && !slices.Equal(columns, first) {
			return
		}
		results, shown := edit.Wrapped(p.Query, c)
		for n, key := range analysis.Key(source) {
			results += ", " + edit.Ref(source, key) + " AS row_key" + strconv.Itoa(n+1)
		}
		if edits = append(edits, edit.Results(c).Replace(results)); i == 0 {
			first, names = columns, shown
		}
	}
	whole := syntax.Span{Pos: s.Blocks[0].Pos, End: edit.Tail(s).Pos}
	r := p.offer(whole.Replace("SELECT "+names+" FROM ("+p.Edited(whole, edits...)+")")).ifNo(namesakesMeet, many{first[0].Table}, first)
	if analysis.Parent(first[0]) == nil {
		askNamesake(r, first)
	}
}

// combineByName turns a test by key into a set operation on what the result shows.
func combineByName(p *pass, c *syntax.Block) {
	source, columns := analysis.OfOneTable(analysis.Outputs(c))
	if source == nil || source.Table.IsKey(columns...) {
		return
	}
	byName := func(sql string) {
		askBareNames(p.offer(c.Replace(sql)).ifYes(namesakesMeet, many{source}, columns), c)
	}
	with := func(edits ...syntax.Edit) string { return p.Edited(c.Span, edits...) }
	var tests []*syntax.Expr
	for _, e := range c.Where.Conjuncts() {
		x, _ := analysis.Head(e)
		switch _, not := analysis.Negation(x); {
		case x.Kind == syntax.IsNull && !not && facts.IsOptional(x.Args[0].Source):
			byName(with() + " EXCEPT " + with(negate(p, x)))
		case x.Select == nil || x.Kind == syntax.Subquery:
		case not && x.Kind == syntax.In && facts.Nullable(x.Select.Blocks[0].Outputs[0].Expr): // A NULL there is not_in_null.
			byName(with() + " EXCEPT " + with(negate(p, x)))
		case not:
			byName(with(edit.Drop(e)) + " EXCEPT " + with(negate(p, x)))
		case len(x.Select.Ops) == 1 && x.Select.Ops[0].Op == "INTERSECT":
			first, second := x.Select.Blocks[0], x.Select.Blocks[1]
			both := syntax.Span{Pos: first.Pos, End: second.End}
			byName(with(both.Replace(p.Text(first.Span))) + " INTERSECT " + with(both.Replace(p.Text(second.Span))))
		default:
			tests = append(tests, e)
		}
	}
	if len(tests) == 2 {
		byName(with(edit.Drop(tests[1])) + " INTERSECT " + with(edit.Drop(tests[0])))
	}
}

func combinesNames(c *syntax.Block) bool {
	return !c.Select.Recursive && slices.ContainsFunc(c.Select.Ops, func(op syntax.SetOp) bool { return op.Op != "UNION ALL" }) &&
		!slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return r.Expr.Kind != syntax.Column || analysis.IsKeyName(r.Expr.Name) })
}
