package align

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// project returns a statement that gives the same rows in the same order, but only the kept columns, or "".
func project(q *syntax.Query, v Version, kept []int) string {
	results := outputs(q, len(v.Columns))
	switch {
	case len(kept) == len(v.Columns) && slices.IsSorted(kept):
		return v.SQL
	case q == nil:
		return ""
	}
	last := lastOf(q)
	switch w := last.Blocks[0].Write; {
	case w != nil && results == nil:
		return ""
	case w != nil && len(kept) == 0:
		return q.Apply(w.ReturningSpan.Replace(""))
	case w != nil:
		return relist(q, w.Returning, results, kept)
	case len(kept) == 0 && len(q.Writes) > 0:
		return q.Apply(last.Replace(""))
	case len(kept) == 0:
		return ""
	case results != nil && onlyShown(q, results, kept):
		return relist(q, last.Blocks[0].Results, results, kept)
	}
	return wrap(q, v.Columns, kept)
}

// lastOf returns the statement of a script that gives its result.
func lastOf(q *syntax.Query) *syntax.Select { return q.Statements[len(q.Statements)-1] }

// onlyShown reports whether the list of results can be edited without a say in which rows come, or in what order.
func onlyShown(q *syntax.Query, results []*syntax.Result, kept []int) bool {
	c := lastOf(q).Blocks[0]
	if len(lastOf(q).Blocks) > 1 || c.Distinct || c.Values {
		return false
	}
	for i, r := range results {
		dropped := !slices.Contains(kept, i)
		// An aggregate can be what groups the rows, and a min or a max picks the row of a bare column.
		decides := func(e *syntax.Expr) bool {
			return e.Aggregate && (len(c.GroupBy) == 0 || e.Is(function.Extreme))
		}
		refers := func(e *syntax.Expr) bool { return e.Target == r.Expr && (dropped || e.Kind == syntax.Literal) }
		nameless := r.Pos == r.End && (r.Expr.Name == "" || r.Expr.Qualifier == "" && len(c.From) > 1)
		if dropped && r.Expr.Has(decides) || !dropped && nameless || slices.ContainsFunc(q.Exprs, refers) {
			return false
		}
	}
	// A star over USING can stand for either side's column.
	return !slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return len(s.Implied) > 0 && s.Join >= syntax.RightJoin })
}

// relist writes a list of results anew, on as many lines, so that what follows keeps its line.
func relist(q *syntax.Query, written, results []*syntax.Result, kept []int) string {
	var texts []string
	for _, i := range kept {
		r := results[i]
		text := q.Text(r.Span)
		if text == "" { // It comes from a star.
			if text = syntax.Name(r.Expr.Name); lastOf(q).Blocks[0].Write == nil && r.Expr.Qualifier != "" {
				text = syntax.Name(r.Expr.Qualifier) + "." + text
			}
		}
		texts = append(texts, text)
	}
	span, list := syntax.Span{Pos: written[0].Pos, End: written[len(written)-1].End}, strings.Join(texts, ", ")
	breaks := max(0, strings.Count(q.Text(span), "\n")-strings.Count(list, "\n"))
	return q.Apply(span.Replace(" " + list + " " + strings.Repeat("\n", breaks)))
}

// wrap selects from the whole query, and sorts again by what the query sorts by.
func wrap(q *syntax.Query, names []string, kept []int) string {
	last := lastOf(q)
	c := last.Blocks[0]
	width := len(names)
	var edits []syntax.Edit
	var terms, shown, all []string
	for _, term := range last.OrderBy {
		key := term.Expr
		for key.Kind == syntax.Collate {
			key = key.Args[0]
		}
		i := sortedOutput(last, key)
		switch {
		case i >= 0 && outputs(q, len(names)) != nil:
		case len(last.Blocks) > 1 || c.Distinct || key.Has(func(e *syntax.Expr) bool { return e.Source == nil && e.Target != nil }):
			return ""
		default:
			edits = append(edits, syntax.Insert(c.Results[len(c.Results)-1].End, ", "+q.Text(key.Outer)))
			i, width = width, width+1
		}
		terms = append(terms, q.Edited(term.Span, key.Replace(fmt.Sprintf("cf_all.c%d", i+1))))
	}
	for i := range width {
		all = append(all, fmt.Sprintf("c%d", i+1))
	}
	for _, i := range kept {
		shown = append(shown, all[i]+" AS "+schema.Quote(names[i]))
	}
	sql := fmt.Sprintf("WITH cf_all(%s) AS (%s) SELECT %s FROM cf_all",
		strings.Join(all, ", "), q.Edited(last.Span, edits...), strings.Join(shown, ", "))
	if len(terms) > 0 {
		sql += " ORDER BY " + strings.Join(terms, ", ")
	}
	return q.Apply(last.Replace(sql))
}

// sortedOutput returns the place of the result column that a sort key stands for, or -1.
func sortedOutput(s *syntax.Select, key *syntax.Expr) int {
	for _, c := range s.Blocks {
		if i := slices.IndexFunc(c.Outputs, func(r *syntax.Result) bool { return r.Expr.Same(key) }); i >= 0 {
			return i
		}
	}
	if len(s.Blocks) == 1 || key.Kind != syntax.Column {
		return -1
	}
	return slices.IndexFunc(s.Blocks[0].Outputs, func(r *syntax.Result) bool { return schema.Fold(r.Name()) == schema.Fold(key.Name) })
}
