// Package translate turns SQL into the prover's algebra. It resolves names as SQLite does, makes explicit
// every affinity and collation, and refuses whatever the algebra does not model.
// It is the only part of the prover that sees the parser.
package translate

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
)

// Part is a query whose answer is part of a script's effect.
type Part struct {
	// Role says what is done with the rows. Two parts can match only if their roles are equal.
	Role  string
	Query *algebra.Query
	// Facts is what may be used on it.
	Facts *premise.Base
	// Answer is set if the rows go to the judge, and not into a table.
	Answer bool
	// Ordered is set if the order of the rows counts.
	Ordered bool
	// OneRow is set if nothing is proved unless there is at most one row, and OnceEach unless
	// no two rows have the same first column.
	OneRow, OnceEach bool
	// Overflows describes the calls that raise an error if an integer overflows.
	Overflows []string
	// Rounds is set if it adds up reals.
	Rounds bool
	// Checks gives the conditions that hold on every row of a table's source.
	Checks func(*algebra.Source) []*algebra.Expr
}

// Translate returns one part for each statement.
func (s *Script) Translate(base *premise.Base, assumed AssumedChecks, work *algebra.Work) (parts []Part) {
	for _, statement := range s.statements {
		t := &translator{facts: base, assumed: assumed, work: work, sql: s.sql, sites: map[ast.Node]int{}}
		var part Part
		if query, ok := statement.(*ast.SelectStmt); ok && len(s.statements) == 1 {
			part = Part{Role: "select", Query: t.selectStatement(query, nil).query, Answer: true}
		} else {
			part = t.write(statement)
		}
		part.Role = t.role(part.Role)
		part.Facts, part.Checks = base, t.checks
		part.Overflows, part.Rounds = t.overflows(part.Query), t.rounds
		parts = append(parts, part)
		base = base.AfterWrite()
	}
	return parts
}

type translator struct {
	facts   *premise.Base
	assumed AssumedChecks
	work    *algebra.Work
	// sql is the text of the statement, or of the view that is being read.
	sql    string
	inView bool
	// depth counts the subqueries around the current one.
	depth int
	ctes  *cteFrame
	// sites numbers the places that may make an open choice. Every use of a CTE shares its numbers.
	sites    map[ast.Node]int
	lastSite int
	// collates counts the COLLATE operators met in the current expression.
	collates int
	// calls counts the aggregate and window calls met in the current query. picks is set once one is a min or max.
	calls int
	picks bool
	// outerSubqueryReads counts the names that were found among the subqueries in an outer query's FROM.
	outerSubqueryReads int
	// limits holds the parameters, and the expressions of them, that must be integers.
	limits []string
	// tables lists the tables that were read.
	tables []*schema.Table
	// risky lists the calls that may overflow, and rounds is Part's.
	risky  []riskyCall
	rounds bool
}

func (t *translator) site(n ast.Node) int {
	if t.sites[n] == 0 {
		t.lastSite++
		t.sites[n] = t.lastSite
	}
	return t.sites[n]
}

// role adds what can make a statement fail even where the rules find no use for it.
func (t *translator) role(verb string) string {
	slices.Sort(t.limits)
	for _, name := range slices.Compact(t.limits) {
		verb += " limit " + name
	}
	return verb
}
