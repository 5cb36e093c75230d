package search

import (
	"context"

	"github.com/counterfactual-agent/cf/variants/prove"
)

// Prover returns a prover for the states that a search takes for valid, or nil if the rules turn proofs off.
func (s Setting) Prover(ctx context.Context) *prove.Prover {
	if s.Rules.SkipProofs {
		return nil
	}
	return prove.New(ctx, prove.Setting{
		Schema: s.DB.Schema, Assumptions: s.Rules.Assumptions, Comparison: s.Rules.Comparison, Tolerance: s.Rules.Tolerance,
		Breaches: s.DB,
	})
}

// proofTest returns a test for pairs that are proved to agree, which normalises each statement once.
func (s Setting) proofTest(ctx context.Context) func(referenceSQL, candidateSQL string) bool {
	p := s.Prover(ctx)
	if p == nil {
		return func(string, string) bool { return false }
	}
	known := map[string]*prove.Statement{}
	statement := func(sql string) *prove.Statement {
		if known[sql] == nil {
			known[sql] = p.Statement(sql)
		}
		return known[sql]
	}
	return func(referenceSQL, candidateSQL string) bool {
		return statement(referenceSQL).Matches(statement(candidateSQL))
	}
}
