package assume

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Parameter narrows the values that a parameter may take. For a slice it speaks of each element.
type Parameter struct {
	Values   []value.Argument `json:"values,omitempty" doc:"The only values to try."`
	Type     string           `json:"type,omitempty" enum:"integer,real,text,blob,boolean,date,timestamp,json"`
	Nullable *bool            `json:"nullable,omitempty"`
	Check    string           `json:"check,omitempty" doc:"A condition, such as n BETWEEN 1 AND 100."`
}

// Parameters holds the rules for parameters, by name without the prefix or by number.
type Parameters map[string]Parameter

const maxParameterValues = 1000

var parameterKinds = map[string][]value.Kind{
	"integer": {value.KindInteger}, "real": {value.KindReal, value.KindInteger}, "text": {value.KindText}, "blob": {value.KindBlob},
	"boolean": {value.KindInteger}, "date": {value.KindText}, "timestamp": {value.KindText}, "json": {value.KindText},
}

// ParameterName returns a name as it was typed, without a prefix such as the colon.
func ParameterName(typed string) string { return strings.TrimLeft(strings.TrimSpace(typed), "?:@$") }

// Checked returns the rules under plain names, or invalid_input for one that contradicts itself.
func (p Parameters) Checked() (Parameters, error) {
	if len(p) == 0 {
		return nil, nil
	}
	checked := Parameters{}
	for _, typed := range slices.Sorted(maps.Keys(p)) {
		name, rule := ParameterName(typed), p[typed]
		_, twice := checked[name]
		switch {
		case twice:
			return nil, verb.Errorf(verb.InvalidInput, "parameters names %.80q twice", name)
		case rule.Type != "" && parameterKinds[rule.Type] == nil:
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s.type must be one of %s",
				name, strings.Join(slices.Sorted(maps.Keys(parameterKinds)), ", "))
		case rule.Values != nil && len(rule.Values) == 0, len(rule.Values) > maxParameterValues:
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s.values must list from 1 to %d values", name, maxParameterValues)
		case slices.ContainsFunc(rule.Values, func(a value.Argument) bool { return !rule.typed(a) }):
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s.values has a value that its type or nullable rules out", name)
		}
		checked[name] = rule
	}
	return checked, nil
}

// For returns the rules under the names that some statements use, where a number may stand for a
// named parameter of the first. The error is invalid_input for a rule that none of them has a use for.
func (p Parameters) For(statements ...string) (Parameters, error) {
	if len(p) == 0 {
		return nil, nil
	}
	resolved := Parameters{}
	for _, typed := range slices.Sorted(maps.Keys(p)) {
		found, err := FindParameter(typed, statements...)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(p[typed].Values, func(a value.Argument) bool { return a.List != nil }) && !found.Slice {
			return nil, verb.Errorf(verb.InvalidInput, "parameters.%.80s.values holds a list, but the parameter is no slice", typed)
		}
		resolved[found.Name] = p[typed]
	}
	return resolved, nil
}

// FindParameter returns the parameter that a name or a number stands for, or invalid_input.
func FindParameter(typed string, statements ...string) (syntax.Placeholder, error) {
	var all []syntax.Placeholder
	var names []string
	for _, sql := range statements {
		for _, found := range syntax.Placeholders(sql) {
			if !slices.Contains(names, found.Name) {
				all, names = append(all, found), append(names, found.Name)
			}
		}
	}
	name := ParameterName(typed)
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(all, func(found syntax.Placeholder) bool { return strconv.Itoa(found.Number) == name })
	}
	if i >= 0 {
		return all[i], nil
	}
	hint := verb.Suggest(name, names)
	if hint == "" && len(names) > 0 {
		hint = fmt.Sprintf("The parameters are %.300s.", strings.Join(names, ", "))
	}
	return syntax.Placeholder{}, verb.Errorf(verb.InvalidInput, "parameters: the SQL has no parameter %.80q", name).WithHint(hint)
}

func elements(a value.Argument) []value.Value {
	if a.List == nil {
		return []value.Value{a.Value}
	}
	return a.List
}

// typed reports whether a value has the rule's type, and is NULL only where that is allowed.
func (p Parameter) typed(a value.Argument) bool {
	return !slices.ContainsFunc(elements(a), func(v value.Value) bool {
		if v.IsNull() {
			return p.Nullable != nil && !*p.Nullable
		}
		return p.Type != "" && !slices.Contains(parameterKinds[p.Type], v.Kind()) || p.Type == "boolean" && v.Int()&^1 != 0
	})
}

// listed reports whether a value is among the rule's own, or a list made of them.
func (p Parameter) listed(a value.Argument) bool {
	among := func(wanted value.Argument) bool {
		return slices.ContainsFunc(p.Values, func(own value.Argument) bool {
			return (own.List == nil) == (wanted.List == nil) && slices.Equal(elements(own), elements(wanted))
		})
	}
	single := slices.ContainsFunc(p.Values, func(own value.Argument) bool { return own.List == nil })
	return p.Values == nil || among(a) ||
		single && !slices.ContainsFunc(elements(a), func(v value.Value) bool { return !among(value.Argument{Value: v}) })
}

// Condition returns the rule's check with each parameter written as a column of that name.
func (p Parameter) Condition() string {
	return syntax.AsColumns(strings.TrimRight(p.Check, "; \t\r\n"))
}

// Broken returns the name of a parameter whose value breaks its rule, or "". As in a schema, NULL
// passes a check, and a parameter without a value counts as NULL in another's check.
// The error is invalid_input for a check that SQLite refuses. It leaves other values bound to the connection.
func (p Parameters) Broken(conn *sandbox.Conn, values value.Parameters) (string, error) {
	names := slices.Sorted(maps.Keys(values))
	for _, name := range names {
		rule := p[name]
		if !rule.typed(values[name]) || !rule.listed(values[name]) {
			return name, nil
		}
		if rule.Check == "" {
			continue
		}
		for _, element := range elements(values[name]) {
			single := maps.Clone(values)
			single[name] = value.Argument{Value: element}
			if holds, err := p.holds(conn, name, single); !holds || err != nil {
				return name, err
			}
		}
	}
	return "", nil
}

func (p Parameters) holds(conn *sandbox.Conn, name string, values value.Parameters) (bool, error) {
	for other := range p {
		values[other] = value.Argument{Value: values[other].Value}
	}
	var columns []string
	bound := value.Parameters{}
	for i, other := range slices.Sorted(maps.Keys(values)) {
		bound[strconv.Itoa(i+1)] = value.Argument{Value: values[other].Value}
		columns = append(columns, fmt.Sprintf(":%d AS %s", i+1, schema.Quote(other)))
	}
	conn.Bind(bound)
	sql := "SELECT 1 FROM (SELECT " + strings.Join(columns, ", ") + ") WHERE NOT (" + p[name].Condition() + "\n)"
	violation, err := conn.Compile(sql, sandbox.Allow{Parameters: true})
	found := false
	if err == nil {
		defer violation.Close()
		found, err = violation.Any()
	}
	if failure := sandbox.AsFailure(err); failure != nil && failure.Compile {
		return false, verb.Errorf(verb.InvalidInput, "parameters.%.80s.check: %s", name, failure.Message).
			WithHint("Write a condition on the parameter by its name, such as n > 0, or ?1 > 0 for a numbered one.")
	} else if failure != nil {
		return false, nil
	}
	return !found, err
}
