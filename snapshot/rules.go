package snapshot

import (
	"math"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Comparison says whether the order and the multiplicity of rows are part of an answer.
type Comparison string

// The comparisons.
const (
	Multiset Comparison = "multiset"
	Ordered  Comparison = "ordered"
	Set      Comparison = "set"
)

const (
	defaultTolerance = 1e-9
	defaultSeed      = 1
)

// Options are the arguments that say how two queries are compared, as a caller gives them.
type Options struct {
	Ordered     bool                `json:"ordered,omitempty" default:"false" doc:"Row order is part of the answer; the same as comparison=ordered."`
	Comparison  Comparison          `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"multiset (the default) ignores row order, ordered does not, set also ignores duplicates."`
	Tolerance   *float64            `json:"tolerance,omitempty" default:"1e-9" doc:"Relative tolerance for reals."`
	Assumptions []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules, beyond the schema, that every case must keep."`
	Generate    *bool               `json:"generate,omitempty" default:"true" doc:"Build cases and search for witnesses. If false, only the caller's variants count."`
	Seed        *int64              `json:"seed,omitempty" default:"1" doc:"Seed for generation."`
	Parameters  assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched for each parameter, by name or number."`
	Writes      bool                `json:"writes,omitempty" default:"false" doc:"Allow INSERT, UPDATE, DELETE and REPLACE, compared by their effect on a copy."`
	Strict      bool                `json:"strict,omitempty" default:"false" doc:"Make a pass with weak_search or empty_reference inconclusive."`
	Prove       *bool               `json:"prove,omitempty" default:"true" doc:"Try to prove the two equivalent before searching."`
}

// Rules are Options with every default filled in.
type Rules struct {
	Comparison  Comparison          `json:"comparison" enum:"multiset,ordered,set"`
	Tolerance   float64             `json:"tolerance"`
	Assumptions []assume.Assumption `json:"assumptions"`
	Generate    bool                `json:"generate"`
	Seed        int64               `json:"seed"`
	Parameters  assume.Parameters   `json:"parameters,omitempty"`
	Writes      bool                `json:"writes,omitempty"`
	Strict      bool                `json:"strict,omitempty"`
	// SkipProofs is set if the caller turned prove off.
	SkipProofs bool `json:"skip_proofs,omitempty"`
}

// Rules checks the options and fills in their defaults. Assumptions are checked
// against a database later, by [Database.CheckAssumptions].
func (o Options) Rules() (Rules, error) {
	r := Rules{Comparison: o.Comparison, Tolerance: defaultTolerance, Generate: true, Seed: defaultSeed}
	r.Assumptions = append([]assume.Assumption{}, o.Assumptions...)
	r.Writes, r.Strict, r.SkipProofs = o.Writes, o.Strict, o.Prove != nil && !*o.Prove
	var err error
	if r.Parameters, err = o.Parameters.Checked(); err != nil {
		return r, err
	}
	switch {
	case o.Comparison == "" && o.Ordered:
		r.Comparison = Ordered
	case o.Comparison == "":
		r.Comparison = Multiset
	case o.Comparison != Multiset && o.Comparison != Ordered && o.Comparison != Set:
		return r, verb.Errorf(verb.InvalidInput, "comparison must be multiset, ordered or set").
			WithHint(verb.Suggest(string(o.Comparison), []string{"multiset", "ordered", "set"}))
	case o.Ordered && o.Comparison != Ordered:
		return r, verb.Errorf(verb.InvalidInput, "ordered is true but comparison is %s", o.Comparison).
			WithHint("Give only one of the two.")
	}
	if o.Tolerance != nil {
		r.Tolerance = *o.Tolerance
	}
	if r.Tolerance < 0 || r.Tolerance >= 1 || math.IsNaN(r.Tolerance) {
		return r, verb.Errorf(verb.InvalidInput, "tolerance must be at least 0 and less than 1")
	}
	if o.Generate != nil {
		r.Generate = *o.Generate
	}
	if o.Seed != nil {
		r.Seed = *o.Seed
	}
	return r, nil
}
