// Package prove shows that two statements agree on every valid state, without running them.
//
// Each statement is translated to a typed algebra, rewritten towards a normal form, and printed in a way
// that ignores names and order. Equal texts are a proof. Whatever is not modelled is not proved,
// so "no" says nothing about the statements. docs/proofs.md says what a proof covers.
package prove

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/prove/internal/premise"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

// Setting says which states are valid, and when two results agree.
type Setting struct {
	Schema      *schema.Schema
	Assumptions []assume.Assumption
	Comparison  snapshot.Comparison
	Tolerance   float64
	// Breaches is asked about a declaration only once a proof needs it, so it may be slow.
	Breaches Breaches
}

// Breaches tells which declarations of a schema are already broken, as *snapshot.Database does.
// No proof relies on one that is, or on one for which there is an error.
type Breaches interface {
	HasOrphans(context.Context, *schema.ForeignKey) (bool, error)
	HasNullKey(context.Context, *schema.Column) (bool, error)
	BreaksCheck(ctx context.Context, t *schema.Table, condition string) (bool, error)
	Mistyped(context.Context, *schema.Column) ([]value.Value, error)
}

// Proof says that two statements agree on every valid state and every value of their parameters.
type Proof struct {
	// ReliesOn lists, sorted, the keys, constraints, column types and assumptions that it uses,
	// and the sums that it needs not to overflow.
	ReliesOn []string
}

// Prover prepares statements for one setting. It is safe for concurrent use, as are its statements.
type Prover struct {
	ctx     context.Context
	setting Setting
	rules   []assume.Rule
	checks  translate.AssumedChecks
}

// New returns a prover, which tells the context's log why it gives up on a statement.
// Assumptions that do not fit the schema are not used.
func New(ctx context.Context, s Setting) *Prover {
	p := &Prover{ctx: ctx, setting: s}
	if rules, err := assume.Resolve(s.Schema, s.Assumptions); err == nil {
		p.rules = rules
	}
	p.checks = translate.ParseChecks(p.rules)
	return p
}

// doubts reports whether a fact is a declaration that is already broken. SQLite keeps every unique key whole,
// and today's rows are checked against assumptions before any proof.
func (p *Prover) doubts(f premise.Fact) bool {
	var broken bool
	var err error
	switch breaches := p.setting.Breaches; {
	case f.Assumed:
	case f.Kind == premise.Typed:
		var mistyped []value.Value
		mistyped, err = breaches.Mistyped(p.ctx, f.Column)
		broken = len(mistyped) > 0
	case f.Kind == premise.Checked:
		broken, err = breaches.BreaksCheck(p.ctx, f.Table, f.Text)
	case f.Kind == premise.References:
		broken, err = breaches.HasOrphans(p.ctx, f.Key)
	case f.Kind == premise.NotNull:
		broken, err = breaches.HasNullKey(p.ctx, f.Column)
	}
	return broken || err != nil
}
