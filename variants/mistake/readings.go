package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// Readings returns the rewrites that the author of q may well have meant, likeliest first.
//
// It sees through views, CTEs and subqueries: the flat form of q decides which readings there are.
// A reading that q also has as it is written keeps that spelling. If some mistakes are named, there are only theirs.
func Readings(q *syntax.Query, only ...string) []Rewrite {
	opened := q.Inlined()
	readings := readingsOf(opened, only)
	if flat := Flat(opened); flat != opened {
		written := map[string][]Rewrite{}
		for _, r := range readings {
			written[r.bet()] = append(written[r.bet()], r)
		}
		readings = readingsOf(flat, only)
		for i, r := range readings {
			if same := written[r.bet()]; len(same) > 0 {
				readings[i], written[r.bet()] = same[0], same[1:]
			}
		}
	}
	named := ViewNames(q)
	for i := range readings {
		readings[i].SQL = named.Replace(readings[i].SQL)
	}
	return readings
}

func readingsOf(q *syntax.Query, only []string) []Rewrite {
	p := newPass(q, nil)
	for _, e := range catalogue {
		if e.Hazard && (only == nil || slices.Contains(only, e.Name)) {
			p.run(e)
		}
	}
	for _, r := range p.found {
		if r.Reading != nil && doubtsOwnKey(q.Schema, r.Reading.Assumption) {
			r.Reading.OnlyIfTriggered = true
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(p.rewrites(), func(r Rewrite) bool {
		drop := r.Reading == nil || seen[r.SQL]
		seen[r.SQL] = seen[r.SQL] || !drop
		return drop
	})
}

// doubtsOwnKey reports whether an assumption, which may be nil, only says that customers.customer_id is the key of
// a table that declares none. Imported tables seldom do, and every query on them makes that bet.
func doubtsOwnKey(s *schema.Schema, a *assume.Assumption) bool {
	if a == nil || s == nil || a.Kind != assume.Unique && (a.Kind != assume.NotNull || len(a.Columns) > 1) {
		return false
	}
	t := s.Table(a.Table)
	return t != nil && len(t.PrimaryKey) == 0 && slices.ContainsFunc(a.Columns, func(column string) bool {
		thing, isID := strings.CutSuffix(" "+english.Name(column), " id")
		return isID && strings.HasSuffix(" "+english.Table(t.Name).One, thing) && analysis.Parent(t.Column(column)) == nil
	})
}

// bet is the same for readings that ask the same of two spellings of a query.
func (r Rewrite) bet() string { return r.Mistake + r.Topic() }

// Flat returns q with each CTE and subquery that only picks and joins rows merged into the
// SELECT that reads it, where the entries can see its joins. It returns q itself if there is none.
func Flat(q *syntax.Query) *syntax.Query { return edit.Flat(q) }

// ViewNames undoes [syntax.Query.Inlined] in a rewrite of q, for the views that the rewrite left alone.
func ViewNames(q *syntax.Query) *strings.Replacer {
	const prefix, alias = "SELECT * FROM ", " AS v"
	var pairs []string
	for _, c := range q.Blocks {
		for _, s := range c.From {
			if s.Table == nil || !s.Table.View {
				continue
			}
			name := q.Text(s.NameSpan)
			if whole, err := syntax.Parse(prefix+name, q.Schema); err == nil {
				pairs = append(pairs, strings.TrimPrefix(whole.Inlined().SQL, prefix), name)
			}
			if aliased, err := syntax.Parse(prefix+name+alias, q.Schema); err == nil {
				pairs = append(pairs, strings.TrimSuffix(strings.TrimPrefix(aliased.Inlined().SQL, prefix), alias), name)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}
