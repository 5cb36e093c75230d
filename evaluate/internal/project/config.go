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

// ConfigNames are what a file of rules may be called, the usual name first.
var ConfigNames = []string{"cf-eval.yaml", "cf-eval.yml", "cf-eval.json"}

// Config is what a project knows beyond its schema.
type Config struct {
	Assumptions []assume.Assumption `json:"assumptions,omitempty" doc:"Business rules, beyond the schema, that every state keeps."`
	Parameters  assume.Parameters   `json:"parameters,omitempty" doc:"Narrows the values searched, in each statement that has such a parameter."`
	Ordered     *bool               `json:"ordered,omitempty" doc:"Whether row order counts; by default it does where the old statement sorts."`
	Comparison  snapshot.Comparison `json:"comparison,omitempty" enum:"multiset,ordered,set" doc:"multiset ignores row order, ordered does not, set also ignores duplicates."`
	Tolerance   *float64            `json:"tolerance,omitempty" default:"1e-13" doc:"Relative tolerance for reals."`
	Strict      *bool               `json:"strict,omitempty" default:"true" doc:"A search that never reached the edit, or saw no row, is inconclusive."`
	Now         string              `json:"now,omitempty" doc:"Pins the clock (RFC 3339); else it is searched."`
	TimeZone    string              `json:"time_zone,omitempty" doc:"Pins the zone (a value for TZ); else it is searched."`
	ForeignKeys *bool               `json:"foreign_keys,omitempty" doc:"Whether writes enforce foreign keys; else both are tried."`
}

// Options returns the rules as the options of a check of some statements, which may write.
func (r Config) Options(statements ...string) snapshot.Options {
	return snapshot.Options{
		Assumptions: r.Assumptions, Parameters: r.ParametersOf(statements...), Writes: true,
		Ordered: r.Ordered, Comparison: r.Comparison, Tolerance: r.Tolerance, Strict: r.Strict,
		Now: r.Now, TimeZone: r.TimeZone, ForeignKeys: r.ForeignKeys,
	}
}

// Validate refuses rules that no check would take.
func (r Config) Validate() error {
	options := r.Options()
	options.Parameters = r.Parameters
	_, err := options.Rules()
	return err
}

// ConfigFile has rules for the statements in its folder and below, and further ones for some by name.
type ConfigFile struct {
	Config
	Statements map[string]Config `json:"statements"`
	// Migrations name the project's, from the folder of this file, where its statements are given another schema.
	Migrations Paths `json:"migrations"`
	// Skip names statements that are not for this schema, or their files and folders, from the folder of this file.
	Skip Paths `json:"skip"`
	snapshot.MigrationOptions
	Path    string   `json:"-"`
	Lessons []Lesson `json:"-"`
	// BadLessons name each entry of lessons that could not be read, with its line.
	BadLessons []verb.Warning `json:"-"`
}

// NearestConfig returns the path of the rules nearest above a file, or "".
func (t Tree) NearestConfig(ctx context.Context, file string) (string, error) {
	for _, folder := range ancestors(path.Dir(file)) {
		if name, err := t.first(ctx, folder, ConfigNames); name != "" || err != nil {
			return name, err
		}
	}
	return "", nil
}

// ReadConfig reads a file of rules.
func (t Tree) ReadConfig(name string) (*ConfigFile, error) {
	text, err := t.Read(name)
	if err != nil {
		return nil, err
	}
	file := &ConfigFile{Path: name}
	content, err := file.takeLessons(text)
	if err != nil {
		return nil, err
	}
	err = verb.Decode(content, file)
	err = cmp.Or(err, file.Check())
	for i, entry := range file.Migrations {
		file.Migrations[i] = path.Join(path.Dir(name), strings.ReplaceAll(entry, `\`, "/"))
	}
	for _, rules := range append(slices.Collect(maps.Values(file.Statements)), file.Config) {
		err = cmp.Or(err, rules.Validate())
	}
	if err != nil {
		cause := verb.AsError(err)
		return nil, verb.Errorf(cause.Code, "%s: %s", name, cause.Message).WithHint(cause.Hint)
	}
	return file, nil
}

// Skips reports whether the file leaves a statement out of reviews and audits.
func (f *ConfigFile) Skips(s Statement) bool {
	return slices.ContainsFunc(f.Skip, func(entry string) bool {
		return entry == s.Name || inSchema(s.File, []string{path.Join(path.Dir(f.Path), entry)})
	})
}

// With returns r with further rules, which win where both speak of one thing.
func (r Config) With(more Config) Config {
	merged := Config{
		Assumptions: slices.Concat(r.Assumptions, more.Assumptions), Parameters: assume.Parameters{},
		Ordered: r.Ordered, Comparison: r.Comparison,
		Tolerance: cmp.Or(more.Tolerance, r.Tolerance), Strict: cmp.Or(more.Strict, r.Strict),
		Now: cmp.Or(more.Now, r.Now), TimeZone: cmp.Or(more.TimeZone, r.TimeZone), ForeignKeys: cmp.Or(more.ForeignKeys, r.ForeignKeys),
	}
	// These two speak of one thing.
	if more.Ordered != nil || more.Comparison != "" {
		merged.Ordered, merged.Comparison = more.Ordered, more.Comparison
	}
	for _, rules := range []assume.Parameters{r.Parameters, more.Parameters} {
		for typed, rule := range rules {
			merged.Parameters[assume.ParameterName(typed)] = rule
		}
	}
	return merged
}

// Applying gives each parameter of some statements the name of its rule, if it has one.
// A parameter without a name also goes by the column that it meets, as it does in sqlc's code.
func (r Config) Applying(statements ...string) map[string]string {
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
func (r Config) ParametersOf(statements ...string) assume.Parameters {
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
