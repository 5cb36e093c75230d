package variants

import (
	"context"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/rows"
	"github.com/counterfactual-agent/cf/variants/search"
)

// checkParameters returns a variant's values under the reference's own names for its parameters.
// It refuses a name that the reference lacks, and a value that the task's rules do not allow.
func checkParameters(ctx context.Context, s search.Setting, referenceSQL string, given value.Parameters) (value.Parameters, error) {
	if len(given) == 0 {
		return nil, nil
	}
	values := value.Parameters{}
	for _, typed := range slices.Sorted(maps.Keys(given)) {
		found, err := assume.FindParameter(typed, referenceSQL)
		if err != nil {
			return nil, err
		}
		argument := given[typed]
		switch _, twice := values[found.Name]; {
		case twice:
			return nil, verb.Errorf(verb.InvalidInput, "parameters gives %.80q two values", found.Name)
		case argument.List != nil && !found.Slice:
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s is a list, but the parameter is no slice", typed)
		case len(argument.List) > value.MaxSlice:
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s has more than the limit of %d values", typed, value.MaxSlice)
		case argument.List == nil && found.Slice:
			argument = value.Argument{List: []value.Value{argument.Value}}
		}
		values[found.Name] = argument
	}
	rules, err := s.Rules.Parameters.For(referenceSQL)
	if err != nil || len(rules) == 0 {
		return values, err
	}
	broken, err := rows.OnEmpty(ctx, s.DB, s.Environment(), func(conn *sandbox.Conn) (string, error) { return rules.Broken(conn, values) })
	if err != nil || broken == "" {
		return values, err
	}
	rule, err := verb.Marshal(rules[broken])
	if err != nil {
		return nil, err
	}
	return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s: %.200s breaks the task's rule %.300s", broken, values[broken].SQL(), rule).
		WithHint("Give a value that the rule allows, or register the task with a wider rule.")
}
