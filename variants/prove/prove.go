// Package prove shows that two statements agree on every valid state, without running them.
//
// Each statement is translated to a typed algebra, rewritten towards a normal form, and spelled in a way
// that ignores names and order. Equal spellings are a proof. Whatever is not modelled is not proved,
// so "no" says nothing about the statements. docs/proofs.md says what a proof covers.
package prove

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/variants/prove/internal/translate"
)

// Setting says which states are valid, and when two results agree.
type Setting struct {
	Schema      *schema.Schema
	Assumptions []assume.Assumption
	Comparison  snapshot.Comparison
	Tolerance   float64
	// Untyped, if set, reports that a valid state may hold values of another type in a column: text or
	// fractions in an INTEGER column, text in a REAL one, blobs in a TEXT one. No proof then relies on its type.
	// It is asked only once a proof needs some type, so it may be slow.
	Untyped func(*schema.Column) bool
}

// Proof says that two statements agree on every valid state and every value of their parameters.
type Proof struct {
	// ReliesOn lists, sorted, the keys, constraints, column types and assumptions that it uses.
	ReliesOn []string
}

// Equivalent tries to prove that the candidate agrees with the reference. Both must compile on SQLite.
func Equivalent(s Setting, referenceSQL, candidateSQL string) (Proof, bool) {
	p := New(s)
	return p.Statement(referenceSQL).Prove(p.Statement(candidateSQL))
}

// Prover prepares statements for one setting. It is safe for concurrent use, as are its statements.
type Prover struct {
	setting     Setting
	rules       []assume.Rule
	definitions translate.Definitions
}

// New returns a prover. Assumptions that do not fit the schema are not used.
func New(s Setting) *Prover {
	p := &Prover{setting: s}
	if rules, err := assume.Resolve(s.Schema, s.Assumptions); err == nil {
		p.rules = rules
	}
	return p
}
