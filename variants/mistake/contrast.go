package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Contrast is a question about something that only one of two queries says. No rewrite backs it.
type Contrast struct {
	Question      string
	YesPicksOther bool
	// Vague is set if the two may only be written differently there.
	Vague bool
}

// Contrasts asks about what two queries show, look for, match by and rank by, however each is built.
// It serves where no chain of rewrites leads from one to the other. The plainest question comes first.
func Contrasts(q, other *syntax.Query) []Contrast {
	q, other = q.Inlined(), other.Inlined()
	var contrasts []Contrast
	for _, aspect := range aspects {
		c := aspect.ask(q, other)
		if c == nil {
			continue
		}
		if question := c.question(); question != "" {
			contrasts = append(contrasts, Contrast{question, c.yesPicksRewrite, aspect.vague})
		}
	}
	return contrasts
}

var aspects = []struct {
	ask   func(q, other *syntax.Query) *choice
	vague bool
}{
	{contrastShown, false},
	{contrastTests, false},
	{contrastLinks, false},
	{contrastRanking, false},
	{contrastAlternatives, false},
	{contrastGroups, true},
	{contrastTies, true},
	{contrastTables, true},
	{contrastColumns, true},
}

// gist spells a value so that a reference reads as the key that it refers to, an extreme as the
// value that it picks, and all counts alike. Queries that are built differently then still meet.
func gist(e *syntax.Expr) string {
	e = e.Origin()
	switch {
	case e.Kind == syntax.Subquery:
		return gist(e.Select.Blocks[0].Outputs[0].Expr)
	case analysis.IsCall(e, "count"):
		return "count"
	case e.Is(function.Extreme) && len(e.Args) == 1, e.Is(function.Defaults) && len(e.Args) > 0:
		return gist(e.Args[0])
	case analysis.Parent(e.Column) != nil:
		return strings.ToLower(analysis.Parent(e.Column).String())
	}
	return analysis.Canon(e)
}

func contrastShown(q, other *syntax.Query) *choice {
	if len(q.Writes)+len(other.Writes) > 0 {
		return nil
	}
	return shownAs(analysis.Outputs(q.Root.Blocks[0]), analysis.Outputs(other.Root.Blocks[0]), gist)
}

// testsOf lists the comparisons of a query with constants and parameters, wherever they stand.
func testsOf(q *syntax.Query) []*syntax.Expr {
	isGiven := func(e *syntax.Expr) bool { return e.Kind == syntax.Literal || e.Kind == syntax.Parameter }
	return slices.Collect(places(q.Exprs, func(e *syntax.Expr) bool {
		return facts.IsPredicate(e) && e.End > 0 && slices.ContainsFunc(e.Args, isGiven) && !e.Args[0].Origin().Is(function.Ranks)
	}))
}

// claims spells what a test holds a value against: one claim for each item of an IN list.
func claims(test *syntax.Expr) []string {
	operands := analysis.Operands(test)
	_, operator := analysis.Head(test)
	if test.Kind == syntax.In || test.Op == "<>" {
		operator = "="
	}
	return each(operands[1:], func(x *syntax.Expr) string { return gist(operands[0]) + operator + gist(x) })
}

// ownTests returns the tests of a query that claim something which the other does not.
func ownTests(q, other *syntax.Query) []*syntax.Expr {
	shared := map[string]bool{}
	for _, test := range testsOf(other) {
		for _, claim := range claims(test) {
			shared[claim] = true
		}
	}
	return slices.DeleteFunc(testsOf(q), func(test *syntax.Expr) bool {
		return !slices.ContainsFunc(claims(test), func(claim string) bool { return !shared[claim] })
	})
}

func contrastTests(q, other *syntax.Query) *choice {
	const matters = "Should it matter whether %s?"
	mine, theirs := ownTests(q, other), ownTests(other, q)
	for _, a := range mine {
		for _, b := range theirs {
			x, y := analysis.Operands(a), analysis.Operands(b)
			if gist(x[0]) == gist(y[0]) || strings.EqualFold(gist(x[1]), gist(y[1])) {
				return insteadOf(a, b)
			}
		}
	}
	switch {
	case len(mine) > 0 && len(theirs) > 0:
		return insteadOf(mine[0], theirs[0])
	case len(theirs) > 0:
		return &choice{matters, []any{theirs[0]}, true}
	case len(mine) > 0:
		return &choice{matters, []any{mine[0]}, false}
	}
	return nil
}

// contrastLinks finds a table that the two match to others by different columns.
func contrastLinks(q, other *syntax.Query) *choice {
	gap := analysis.Compare(q, other)
	for _, mine := range analysis.With(gap.Extra, analysis.Joining) {
		for _, theirs := range analysis.With(gap.Missing, analysis.Joining) {
			if joinsTables(mine) && joinsTables(theirs) && shareTable(mine, theirs) {
				return linkedAs(mine.Ends, theirs.Ends)
			}
		}
	}
	return nil
}

func joinsTables(link analysis.Part) bool {
	x, y := link.Ends[0].Origin().Column, link.Ends[1].Origin().Column
	return x != nil && y != nil && x != y
}

func shareTable(a, b analysis.Part) bool {
	return slices.ContainsFunc(a.Ends[:], func(x *syntax.Expr) bool {
		table := x.Origin().Column.Table
		return table == b.Ends[0].Origin().Column.Table || table == b.Ends[1].Origin().Column.Table
	})
}

// measuresOf lists what a query sorts by first, or takes an extreme of.
func measuresOf(q *syntax.Query) (measures []*syntax.Expr) {
	for _, s := range q.Selects {
		if len(s.OrderBy) > 0 {
			measures = append(measures, s.OrderBy[0].Expr)
		}
	}
	for _, e := range q.Exprs {
		if e.Aggregate && e.Is(function.Extreme) {
			measures = append(measures, e.Args[0])
		}
	}
	return measures
}

func contrastRanking(q, other *syntax.Query) *choice {
	mine, theirs := without(measuresOf(q), measuresOf(other), gist), without(measuresOf(other), measuresOf(q), gist)
	if len(mine) == 0 || len(theirs) == 0 {
		return nil
	}
	return &choice{"Should the ranking go by %s, rather than by %s?", []any{theirs[0], option{mine[0], theirs[0]}}, true}
}

// contrastAlternatives finds two tests that one query joins by OR, UNION or an IN list, and the other by INTERSECT or AND.
func contrastAlternatives(q, other *syntax.Query) *choice {
	if offersAlternatives(q) == offersAlternatives(other) || len(ownTests(q, other))+len(ownTests(other, q)) > 0 {
		return nil
	}
	strict := q
	if offersAlternatives(q) {
		strict = other
	}
	tests := testsOf(strict)
	if len(tests) != 2 {
		return nil
	}
	return &choice{bothHold, []any{tests[0], tests[1]}, strict == other}
}

func offersAlternatives(q *syntax.Query) bool {
	unites := func(s *syntax.Select) bool {
		return slices.ContainsFunc(s.Ops, func(op syntax.SetOp) bool { return strings.HasPrefix(op.Op, "UNION") })
	}
	return slices.ContainsFunc(q.Selects, unites) || slices.ContainsFunc(q.Exprs, func(e *syntax.Expr) bool {
		return analysis.IsBinary(e, "OR") || e.Kind == syntax.In && !e.Not && len(e.Args) > 2
	})
}

// contrastGroups finds other keys in the first GROUP BY of each. Where one has a row's key and the other its name, it asks about namesakes.
func contrastGroups(q, other *syntax.Query) *choice {
	mine, theirs := firstGrouped(q), firstGrouped(other)
	if mine == nil || theirs == nil || len(without(mine.GroupBy, theirs.GroupBy, gist))+len(without(theirs.GroupBy, mine.GroupBy, gist)) == 0 {
		return nil
	}
	for _, pair := range [][2]*syntax.Block{{mine, theirs}, {theirs, mine}} {
		source, names := analysis.OfOneTable(pair[0].GroupBy)
		isKey := func(e *syntax.Expr) bool {
			key := cmp.Or(analysis.Parent(e.Origin().Column), e.Origin().Column)
			return key != nil && key.Table == source.Table && key.Table.IsKey(key)
		}
		if source != nil && !source.Table.IsKey(names...) && slices.ContainsFunc(pair[1].GroupBy, isKey) {
			return &choice{namesakesMeet, []any{many{source}, names}, pair[0] == theirs}
		}
	}
	return groupedAs(mine, theirs)
}

func firstGrouped(q *syntax.Query) *syntax.Block {
	for c := range places(q.Blocks, func(c *syntax.Block) bool { return len(c.GroupBy) > 0 }) {
		return c
	}
	return nil
}

// contrastTies finds a top row that one query cuts off with LIMIT, and the other finds by a comparison with the extreme.
func contrastTies(q, other *syntax.Query) *choice {
	const question = "When several %s tie on %s, should all of them be taken, rather than just one?"
	limited := func(s *syntax.Select) bool { return s.Limit != nil }
	if slices.ContainsFunc(q.Selects, limited) == slices.ContainsFunc(other.Selects, limited) {
		return nil
	}
	all := q
	if slices.ContainsFunc(q.Selects, limited) {
		all = other
	}
	for _, e := range all.Exprs {
		if x, _ := analysis.Extreme(e); x != nil {
			return &choice{question, []any{many{x}, x}, all == other}
		}
	}
	return nil
}

// ownSource returns a table or view that a query reads and the other does not, or nil.
func ownSource(q, other *syntax.Query) *syntax.Source {
	for _, c := range q.Blocks {
		for _, s := range c.From {
			reads := func(c *syntax.Block) bool {
				return slices.ContainsFunc(c.From, func(x *syntax.Source) bool { return x.Table == s.Table })
			}
			if s.Table != nil && !slices.ContainsFunc(other.Blocks, reads) {
				return s
			}
		}
	}
	return nil
}

func contrastTables(q, other *syntax.Query) *choice {
	const depends = "Should the answer depend on which %s there are?"
	mine, theirs := ownSource(q, other), ownSource(other, q)
	switch {
	case mine != nil && theirs != nil:
		return &choice{lookAt, []any{many{theirs.Table}, option{many{mine.Table}, many{theirs.Table}}}, true}
	case theirs != nil:
		return &choice{depends, []any{many{theirs.Table}}, true}
	case mine != nil:
		return &choice{depends, []any{many{mine.Table}}, false}
	}
	return nil
}

// contrastColumns finds a column that only one query reads.
func contrastColumns(q, other *syntax.Query) *choice {
	for _, pair := range [][2]*syntax.Query{{other, q}, {q, other}} {
		for _, e := range pair[0].Exprs {
			reads := func(x *syntax.Expr) bool { return x.Column == e.Column }
			if e.Column != nil && !e.Column.Table.IsKey(e.Column) && !slices.ContainsFunc(pair[1].Exprs, reads) {
				return &choice{"Should %s be taken into account?", []any{e}, pair[0] == other}
			}
		}
	}
	return nil
}
