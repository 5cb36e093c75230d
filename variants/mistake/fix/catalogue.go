package fix

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxCatalogued is how many of the catalogue's rewrites are tried as the explanation of a pair.
const maxCatalogued = 3

// catalogued is one of the catalogue's rewrites, held to the question that it answers and to selects like the one that it was made in.
type catalogued struct {
	taught mistake.Rewrite
	decision
	// site is the select of wrong that it was made in, and among are its tables.
	wrong *Statement
	site  *syntax.Select
	among []*schema.Table
	// lifts is set if it takes a filter out of WHERE.
	lifts bool
	// lender is the corrected statement, if the rewrite borrows from it.
	lender *syntax.Query
}

// decision is a question of the catalogue, and the way in which a rewrite answers it.
type decision struct{ topic, direction string }

func decisionOf(r mistake.Rewrite) decision {
	direction, _ := r.Direction()
	return decision{r.Topic(), direction}
}

func byDecision(rewrites []mistake.Rewrite) map[decision][]mistake.Rewrite {
	sorted := map[decision][]mistake.Rewrite{}
	for _, r := range rewrites {
		d := decisionOf(r)
		sorted[d] = append(sorted[d], r)
	}
	return sorted
}

// cataloguedOf lists the rewrites that bring a statement nearest to the corrected one.
func cataloguedOf(s, right *Statement) []*catalogued {
	var list []*catalogued
	// A borrowed table, or what a generic rewrite borrows, such as the columns to show, is what one question asked for.
	var borrowed []mistake.Rewrite
	if !slices.ContainsFunc(right.tables, func(source *syntax.Source) bool { return !s.reads(source.Table) }) {
		borrowed = slices.DeleteFunc(mistake.Rewrites(s.Query, right.Query), func(r mistake.Rewrite) bool { return r.Generic })
	}
	for _, r := range nearer(s, right, slices.Concat(s.rewrites(), borrowed)) {
		e := &catalogued{taught: r, decision: decisionOf(r), wrong: s, site: siteOf(s, r.SQL)}
		e.among = tablesAt(s, e.site)
		known := slices.ContainsFunc(list, func(o *catalogued) bool { return o.decision == e.decision })
		if e.topic == "" || known || len(list) == maxCatalogued {
			continue
		}
		e.lifts = liftsFilter(s, r)
		if e.first(s) == "" {
			e.lender = right.Query
		}
		if e.first(right) == "" {
			list = append(list, e)
		}
	}
	return list
}

// nearer returns the rewrites of a statement that are no further from another than it is, nearest first.
func nearer(s, other *Statement, rewrites []mistake.Rewrite) []mistake.Rewrite {
	goal, distances := mistake.OutlineOf(other.Query), map[string]int{}
	for _, r := range rewrites {
		if q, err := syntax.Parse(r.SQL, s.Schema); err == nil {
			distances[r.SQL] = mistake.OutlineOf(q).Distance(goal) + 1
		}
	}
	own := mistake.OutlineOf(s.Query).Distance(goal) + 1
	rewrites = slices.DeleteFunc(slices.Clone(rewrites), func(r mistake.Rewrite) bool {
		// A reading may do what the other statement does in quite another spelling.
		return distances[r.SQL] == 0 || distances[r.SQL] > own && r.Reading == nil || distances[r.SQL] == own && own > 1 && r.Reading == nil
	})
	slices.SortStableFunc(rewrites, func(a, b mistake.Rewrite) int { return distances[a.SQL] - distances[b.SQL] })
	return rewrites
}

// siteOf returns the select in which a rewrite starts.
func siteOf(s *Statement, rewritten string) *syntax.Select {
	at := 0
	for at < min(len(s.SQL), len(rewritten))-1 && s.SQL[at] == rewritten[at] {
		at++
	}
	inner := s.Root
	for _, candidate := range s.Selects {
		if candidate.Pos < at && at <= candidate.End && candidate.End-candidate.Pos < inner.End-inner.Pos {
			inner = candidate
		}
	}
	return inner
}

// tablesAt lists the tables of a select or, if it reads only CTEs, of the whole statement.
func tablesAt(s *Statement, site *syntax.Select) []*schema.Table {
	sources := s.tablesIn(site)
	if len(sources) == 0 {
		sources = s.tables
	}
	tables := make([]*schema.Table, len(sources))
	for i, source := range sources {
		tables[i] = source.Table
	}
	return tables
}

func (e *catalogued) apply(s *Statement) *Statement {
	var last *Statement
	for range maxHazardRounds {
		sql := e.first(s)
		if sql == "" {
			break
		}
		if s = s.parse(sql); s == nil {
			return nil
		}
		last = s
	}
	return last
}

// first returns the statement with the rewrite at its first place, or "".
func (e *catalogued) first(s *Statement) string {
	if !slices.ContainsFunc(e.among, s.opened().reads) && !slices.ContainsFunc(e.among, s.reads) {
		return ""
	}
	rewrites := s.decisions()
	if e.lender != nil {
		rewrites = byDecision(mistake.RewritesOf(e.taught.Mistake, s.Query, e.lender))
	}
	for _, r := range rewrites[e.decision] {
		if e.fits(s, r) {
			return r.SQL
		}
	}
	return ""
}

// fits reports whether a rewrite that answers the same question is made in a select like the lesson's.
func (e *catalogued) fits(s *Statement, r mistake.Rewrite) bool {
	site := siteOf(s, r.SQL)
	tables, block, taught := tablesAt(s, site), site.Blocks[0], e.site.Blocks[0]
	has := func(t *schema.Table) bool { return slices.Contains(tables, t) }
	lacks := func(t *schema.Table) bool { return !has(t) }
	switch {
	case e.taught.Reading != nil && r.Reading == nil && !isSameKind(block, taught):
		return false // The catalogue thinks it unlikely here, and the select is of another kind.
	case s.asksForUnmatched(block) && !e.wrong.asksForUnmatched(taught):
		return false
	case !e.lifts && !block.Grouped() && liftsFilter(s, r):
		return false // A list that is filtered by a partner is not meant to have rows without one.
	case r.ChoiceNames():
		return slices.ContainsFunc(e.among, has)
	}
	// The question is the same for any query, so the tables must say what it is about.
	foreign := func(t *schema.Table) bool { return !slices.Contains(shownTables(taught), t) }
	return !slices.ContainsFunc(e.among, lacks) && (len(site.Blocks) > 1 || !slices.ContainsFunc(shownTables(block), foreign))
}

// liftsFilter reports whether a rewrite leaves fewer filters in WHERE.
func liftsFilter(s *Statement, r mistake.Rewrite) bool {
	count := func(s *Statement) int {
		return len(slices.DeleteFunc(slices.Clone(s.conditions), func(c *term) bool {
			return c.isLink() || c.written.Clause != syntax.InWhere
		}))
	}
	rewritten := s.parse(r.SQL)
	return rewritten != nil && count(rewritten) < count(s)
}

// isSameKind reports whether a select is a join that starts from the table that a taught one does, and is not grouped by another of its tables.
func isSameKind(block, taught *syntax.Block) bool {
	isPartner := func(t *schema.Table) bool {
		return !slices.Contains(tablesUnder(taught.GroupBy), t) && len(visibleRows(taught, t, false)) > 0
	}
	return block.Grouped() == taught.Grouped() && firstTable(block) == firstTable(taught) && len(block.From) > 1 &&
		(len(taught.GroupBy) == 0 || !slices.ContainsFunc(tablesUnder(block.GroupBy), isPartner))
}

// asksForUnmatched reports whether a select tests for the rows for which an outer join found no partner.
func (s *Statement) asksForUnmatched(c *syntax.Block) bool {
	return slices.ContainsFunc(s.Exprs, func(e *syntax.Expr) bool {
		return e.Block == c && e.Kind == syntax.IsNull && !e.Not && e.Clause != syntax.InFrom && facts.IsOptional(e.Args[0].Source)
	})
}

func firstTable(c *syntax.Block) *schema.Table {
	if len(c.From) == 0 {
		return nil
	}
	return c.From[0].Table
}

// findsUnmatched reports whether a condition keeps only the rows for which an outer join found no partner.
func findsUnmatched(e *syntax.Expr) bool {
	return e.Kind == syntax.IsNull && !e.Not && e.Clause == syntax.InWhere && facts.IsOptional(e.Args[0].Source)
}

func shownTables(c *syntax.Block) []*schema.Table { return tablesUnder(analysis.Outputs(c)) }

func tablesUnder(exprs []*syntax.Expr) []*schema.Table {
	var tables []*schema.Table
	for _, e := range exprs {
		for _, x := range analysis.Columns(e.Unaliased()) {
			if column := x.Origin().Column; column != nil {
				tables = append(tables, column.Table)
			}
		}
	}
	return tables
}

func (e *catalogued) describe() Description {
	return Description{Mistake: e.taught.Mistake, Words: answerOf(e.taught, true)}
}

// answerOf words a rewrite as its question and the answer that takes it, or leaves it.
func answerOf(r mistake.Rewrite, taken bool) string {
	switch question, yes := r.Choice(); {
	case question == "":
		return ""
	case yes == taken:
		return question + " Yes."
	default:
		return question + " No."
	}
}

func (e *catalogued) tables() []*schema.Table { return e.among }

// rewriteHazard takes every reading of a direction. The first is taken as it is, for the audit to weigh;
// any others only if they are raised whatever today's data holds.
func rewriteHazard(s *Statement, direction string, plain bool) *mistake.Rewrite {
	var first *mistake.Rewrite
	for round := 0; round < maxHazardRounds && s != nil; round++ {
		at := slices.IndexFunc(s.Readings(), func(r mistake.Rewrite) bool {
			own, _ := r.Direction()
			return own == direction && isPlain(r.Reading)
		})
		if at < 0 && first == nil && !plain {
			return readingOf(s, direction)
		}
		if at < 0 {
			break
		}
		r := s.Readings()[at]
		if first == nil {
			first = &r
		}
		first.SQL, s = r.SQL, s.parse(r.SQL)
	}
	return first
}

func readingOf(s *Statement, direction string) *mistake.Rewrite {
	for _, r := range s.Readings() {
		if own, _ := r.Direction(); own == direction && !r.Reading.Minor {
			return &r
		}
	}
	return nil
}

func isPlain(r *mistake.Reading) bool {
	return !r.OnlyIfTriggered && !r.OnlyIfAlike && !r.Minor && r.MinDistinct == 0 && r.IfNumbers.Column == ""
}
