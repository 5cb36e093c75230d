package main

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/benchmark"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// benchmarkFiles makes the requests of check from the files of Spider or BIRD.
type benchmarkFiles struct {
	benchmark.Files
	flags *pflag.FlagSet
	tally *checkTally
	// unknown is set if neither the files nor the flags say how results are compared.
	unknown bool
}

var scoring = map[benchmark.Name]string{
	benchmark.BIRD:   "sets, by BIRD's rule",
	benchmark.Spider: "multisets, or in order where the gold query sorts, by Spider's rule",
	"": "multisets, or in order where the gold query sorts, by Spider's rule, since the files do not show their benchmark; " +
		"for BIRD's rule, which compares sets, give --benchmark bird",
}

func (b *benchmarkFiles) define(flags *pflag.FlagSet) {
	b.flags = flags
	flags.StringVar(&b.Gold, "gold", "", "A benchmark's gold `file`: lines of SQL, a tab and a database id, or its dev.json.")
	flags.StringVar(&b.Predictions, "predictions", "", "The `file` of predictions for --gold: a query on each line, or BIRD's JSON.")
	flags.StringVar(&b.Databases, "databases", "", "The `folder` that holds <id>/<id>.sqlite, for --gold.")
	flags.StringVar((*string)(&b.Name), "benchmark", "", "Whose rules to compare by, `spider|bird`, where the files do not show it.")
	flags.StringVar((*string)(&b.Keys), "prediction-keys", "", "What the keys of the predictions are, `place|id`, where both fit.")
}

func (b *benchmarkFiles) requests(_ context.Context, config snapshot.Config, _ verb.Arguments) ([]verb.Arguments, error) {
	if b.Files == (benchmark.Files{}) {
		return nil, nil
	}
	if b.Gold == "" || b.Predictions == "" || b.Databases == "" {
		return nil, verb.Errorf(verb.InvalidInput, "--gold, --predictions and --databases go together")
	}
	if !slices.Contains([]benchmark.Name{"", benchmark.Spider, benchmark.BIRD}, b.Name) {
		return nil, verb.Errorf(verb.InvalidInput, "--benchmark must be spider or bird")
	}
	if !slices.Contains([]benchmark.Keys{"", benchmark.ByPlace, benchmark.ByID}, b.Keys) {
		return nil, verb.Errorf(verb.InvalidInput, "--prediction-keys must be place or id")
	}
	for _, name := range []string{"database-path", "reference-sql", "reference-sql-file", "candidate-sql", "candidate-sql-file"} {
		if b.flags.Changed(name) {
			return nil, verb.Errorf(verb.InvalidInput, "--%s cannot be used with --gold", name)
		}
	}
	if config.DataRoot != "" && !filepath.IsAbs(b.Databases) {
		b.Databases = filepath.Join(config.DataRoot, b.Databases)
	}
	pairs, name, err := b.Read()
	if err != nil {
		return nil, err
	}
	if !b.flags.Changed("comparison") && !b.flags.Changed("ordered") {
		b.tally.ComparedAs, b.unknown = scoring[name], name == ""
	}
	requests := make([]verb.Arguments, len(pairs))
	for i, pair := range pairs {
		line, err := verb.Marshal(pair)
		if err == nil {
			requests[i], err = verb.Parse(line)
		}
		if err != nil {
			return nil, err
		}
		b.tally.levels = append(b.tally.levels, pair.Difficulty)
	}
	return requests, nil
}
