// Package canon prints a query so that queries with one text have one meaning.
//
// The text does not depend on the order of sources, conditions, keys or arms, on which of several
// identical values is named, or on how a condition or a CASE is written.
package canon

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// Printer prints queries.
type Printer struct {
	*diagram.Builder
	facts *premise.Base
	work  *algebra.Work
	// Checks, if set, gives conditions that hold for every row of a table's source.
	Checks func(*algebra.Source) []*algebra.Expr

	bound map[algebra.ID]*binding
	// loose is set where conditions are printed apart from their query.
	loose bool
	// sites lists, in order, the places that make an open choice.
	sites []int
	state
}

// state is what holds where an expression stands.
type state struct {
	// path names the query. A subquery's is longer.
	path string
	// given is True wherever the value of a subquery matters.
	given   *diagram.Node
	aliases []alias
}

// binding is a source or a query, as expressions see it.
type binding struct {
	label string
	// columns holds those of a derived table, or a query's aggregates.
	columns, windows []*diagram.Node
	// text describes the source, and holds is True on each of its rows.
	text  string
	holds *diagram.Node
}

// New returns a printer.
func New(base *premise.Base, work *algebra.Work) *Printer {
	s := &Printer{Builder: diagram.New(work), facts: base, work: work, bound: map[algebra.ID]*binding{}}
	s.given = s.True
	return s
}

// Print returns the text of a whole statement.
func (s *Printer) Print(root *algebra.Query) string {
	s.sites = s.sites[:0]
	root.Queries(func(q *algebra.Query, within *algebra.Expr) {
		if q != root && (q.Bare || q.Limit != nil || within != nil && within.Op == algebra.OpScalar && !q.Single && !q.Keyless()) {
			s.sites = append(s.sites, q.Site)
		}
		for _, call := range slices.Concat(q.Aggregates, q.Windows) {
			if call.Site != 0 {
				s.sites = append(s.sites, call.Site)
			}
		}
	})
	slices.Sort(s.sites)
	s.sites = slices.Compact(s.sites)
	b := s.block(root, "q", true)
	return b.body + " select " + strings.Join(b.names, ",")
}

// Impossible reports whether conditions with no subqueries can never all hold.
func Impossible(work *algebra.Work, conditions []*algebra.Expr) bool {
	s := New(nil, work)
	s.loose = true
	_, all := s.equate(conditions)
	return all == s.False
}

// label names the source or query that a reference reads.
func (s *Printer) label(ref *algebra.Expr) string {
	if s.loose {
		return "#" + strconv.Itoa(int(ref.ID))
	}
	return s.bound[ref.ID].label
}

// site tells apart two open choices that are written alike, since they may fall differently.
func (s *Printer) site(site int) string {
	return " choice " + strconv.Itoa(slices.Index(s.sites, site))
}

// set prints names whose order and repetition mean nothing.
func set(names []string) string {
	slices.Sort(names)
	return "{" + strings.Join(slices.Compact(names), ",") + "}"
}

// bag prints names whose order means nothing.
func bag(names []string) string {
	return "{" + strings.Join(slices.Sorted(slices.Values(names)), ",") + "}"
}
