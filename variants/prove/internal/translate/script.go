package translate

import (
	"regexp"
	"slices"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
)

// Script is one or more parsed statements.
type Script struct {
	sql        string
	statements []ast.Stmt
	// layout has a letter for each statement as written: B for BEGIN, C for COMMIT and S for any other.
	layout string
}

// Parse parses SQL whose parameters all have names.
func Parse(sql string) *Script {
	all, err := parser.ParseString(sql)
	s := &Script{sql: sql}
	for _, statement := range all {
		switch statement.(type) {
		case *ast.BeginStmt:
			s.layout += "B"
		case *ast.CommitStmt:
			s.layout += "C"
		default:
			s.layout += "S"
			s.statements = append(s.statements, statement)
		}
	}
	if err != nil || len(s.statements) == 0 {
		algebra.Refuse("the statement does not parse")
	}
	return s
}

// fails finds OR FAIL, ON CONFLICT FAIL and RAISE(FAIL), after which an error leaves earlier rows written.
var fails = regexp.MustCompile(`(?i)\bfail\b`)

// Transactions says where the script begins and commits, and so what an error leaves behind. Two scripts can
// match only if this is equal. BEGIN and COMMIT add nothing to one statement that an error undoes whole.
func (s *Script) Transactions(in *schema.Schema) string {
	if s.layout == "BSC" && !fails.MatchString(s.sql) && !slices.ContainsFunc(in.Definitions, fails.MatchString) {
		return "S"
	}
	return s.layout
}
