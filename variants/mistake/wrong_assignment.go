package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var wrongAssignmentEntry = entry{generic: true, rewrite: wrongAssignment, Info: Info{
	Name:    "wrong_assignment",
	Summary: "An update sets a column that the other leaves alone.",
	Title:   "Set exactly the columns that should change",
	Rule: "When writing SET, check it against the columns that should change and those that should not. Add the missing " +
		"ones and remove the others.",
}}

func wrongAssignment(p *pass) {
	if p.other == nil {
		for _, set := range setClauses(p.Query) {
			for _, a := range set {
				dropAssignments(p, set, func(x *syntax.Assignment) bool { return x == a })
			}
		}
		return
	}
	// One that is missing here is dropped from the other query.
	theirs := slices.Concat(setClauses(p.other)...)
	for _, set := range setClauses(p.Query) {
		dropAssignments(p, set, func(a *syntax.Assignment) bool {
			return len(theirs) > 0 && !slices.ContainsFunc(theirs, func(x *syntax.Assignment) bool { return x.Column == a.Column })
		})
	}
}

func dropAssignments(p *pass, set []*syntax.Assignment, drop func(*syntax.Assignment) bool) {
	var kept []string
	var dropped []*schema.Column
	for i, a := range set {
		switch {
		case a.Column == nil || i > 0 && a.Span == set[i-1].Span:
			return // A row value sets its columns together.
		case drop(a):
			dropped = append(dropped, a.Column)
		default:
			kept = append(kept, p.Text(a.Span))
		}
	}
	if len(kept) > 0 && len(dropped) > 0 {
		p.offer(syntax.Span{Pos: set[0].Pos, End: set[len(set)-1].End}.Replace(strings.Join(kept, ", "))).
			ifNo("Should the %s of the %s be changed too?", dropped, aside{rowName{dropped[0].Table}})
	}
}

// setClauses lists the assignments of each UPDATE and DO UPDATE of a query.
func setClauses(q *syntax.Query) (clauses [][]*syntax.Assignment) {
	for _, w := range q.Writes {
		clauses = append(clauses, w.Set)
		for _, u := range w.Upserts {
			clauses = append(clauses, u.Set)
		}
	}
	return clauses
}
