package script

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// settingsNames are those of the file in which a project keeps its options.
var settingsNames = []string{"cf-eval.yaml", "cf-eval.yml", "cf-eval.json"}

// Options say what a folder of migrations does not show by itself.
type Options struct {
	// Tool is the one that runs the migrations. By default it is told from the files.
	Tool string `json:"migration_tool,omitempty" yaml:"migration_tool"`
	// Harmless names the migrations that cannot be run here, and leave the schema as it is.
	Harmless []string `json:"harmless_migrations,omitempty" yaml:"harmless_migrations"`
}

// Or fills in the options from others, which count less.
func (o Options) Or(others Options) Options {
	return Options{Tool: cmp.Or(o.Tool, others.Tool), Harmless: slices.Concat(o.Harmless, others.Harmless)}
}

// Check refuses a tool that is not known.
func (o Options) Check() error {
	if o.Tool != "" && toolNamed(o.Tool) == nil {
		return verb.Errorf(verb.InvalidInput, "the migration tool must be one of %s", strings.Join(ToolNames(), ", ")).
			WithHint(verb.Suggest(o.Tool, ToolNames()))
	}
	return nil
}

// isHarmless takes a file by its name alone, or by a path that starts anywhere above it.
func (o Options) isHarmless(e entry) bool {
	return slices.ContainsFunc(o.Harmless, func(listed string) bool {
		listed = strings.TrimPrefix(strings.ReplaceAll(listed, `\`, "/"), "./")
		return strings.HasSuffix(filepath.ToSlash(e.path), "/"+listed)
	})
}

// optionsAbove reads the options in the settings nearest to a folder.
func (r *reader) optionsAbove(folder string) (o Options, err error) {
	for _, above := range r.ancestors(folder) {
		for _, name := range settingsNames {
			text, found := r.projectFile(filepath.Join(above, name))
			if !found {
				continue
			}
			if err := yaml.Unmarshal([]byte(text), &o); err != nil {
				return o, verb.Errorf(verb.InvalidInput, "%s: %.300s", name, err.Error())
			}
			return o, nil
		}
	}
	return o, nil
}
