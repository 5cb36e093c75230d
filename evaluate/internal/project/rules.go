package project

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

var rulesNames = []string{"cf-eval.yaml", "cf-eval.yml", "cf-eval.json"}

// Rules are what a project knows beyond its schema.
type Rules struct {
	Assumptions []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules, beyond the schema, that every state keeps."`
	Parameters  assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched, in each statement that has such a parameter."`
	Comparison  snapshot.Comparison `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"How results are compared; by default in order where the old statement sorts."`
}

// RulesFile has rules for the statements in its folder and below, and further ones for some by name.
type RulesFile struct {
	Rules
	Statements map[string]Rules `json:"statements"`
	Path       string           `json:"-"`
}

// NearestRules returns the path of the rules nearest above a file, or "".
func (t Tree) NearestRules(ctx context.Context, file string) (string, error) {
	for _, folder := range ancestors(path.Dir(file)) {
		if name, err := t.first(ctx, folder, rulesNames); name != "" || err != nil {
			return name, err
		}
	}
	return "", nil
}

// ReadRules reads a file of rules.
func (t Tree) ReadRules(name string) (*RulesFile, error) {
	content, err := t.readJSON(name)
	if err != nil {
		return nil, err
	}
	file := &RulesFile{Path: name}
	err = verb.Decode(content, file)
	for _, rules := range append(slices.Collect(maps.Values(file.Statements)), file.Rules) {
		_, wrong := rules.Parameters.Checked()
		err = cmp.Or(err, wrong)
	}
	if err != nil {
		cause := verb.AsError(err)
		return nil, verb.Errorf(cause.Code, "%s: %s", name, cause.Message).WithHint(cause.Hint)
	}
	return file, nil
}

// With returns r with further rules, which win where both speak of one thing.
func (r Rules) With(more Rules) Rules {
	merged := Rules{Assumptions: slices.Concat(r.Assumptions, more.Assumptions), Comparison: cmp.Or(more.Comparison, r.Comparison)}
	merged.Parameters = assume.Parameters{}
	for _, rules := range []assume.Parameters{r.Parameters, more.Parameters} {
		for typed, rule := range rules {
			merged.Parameters[assume.ParameterName(typed)] = rule
		}
	}
	return merged
}

// Applying gives each parameter of some statements the name of its rule, if it has one.
// A parameter without a name also goes by the column that it meets, as it does in sqlc's code.
func (r Rules) Applying(statements ...string) map[string]string {
	if len(r.Parameters) == 0 {
		return nil
	}
	applying := map[string]string{}
	for _, sql := range statements {
		meetings := align.Meetings(sql, nil)
		for _, p := range syntax.Placeholders(sql) {
			column := meetings[p.Name].Column
			if _, ruled := r.Parameters[p.Name]; ruled {
				applying[p.Name] = p.Name
			} else if _, ruled := r.Parameters[column]; ruled && align.Numbered(p.Name) && applying[p.Name] == "" {
				applying[p.Name] = column
			}
		}
	}
	return applying
}

// ParametersOf returns the rules for the parameters that some statements have, under their own names.
func (r Rules) ParametersOf(statements ...string) assume.Parameters {
	applying, parameters := r.Applying(statements...), assume.Parameters{}
	for name, typed := range applying {
		rule := r.Parameters[typed]
		rule.Check = respelled(rule.Check, name, applying)
		parameters[name] = rule
	}
	return parameters
}

// respelled writes the names of rules in the check of one parameter as the parameters that they stand for.
func respelled(check, parameter string, applying map[string]string) string {
	var edits []syntax.Edit
	for _, t := range syntax.Code(check) {
		for _, name := range append([]string{parameter}, slices.Sorted(maps.Keys(applying))...) {
			if typed := applying[name]; !align.Numbered(typed) && strings.EqualFold(assume.ParameterName(t.Text), typed) {
				edits = append(edits, t.Replace("$"+name))
				break
			}
		}
	}
	return syntax.Apply(check, edits...)
}
