// Command cf-memory keeps lessons that real attempts back, and finds them again.
package main

import (
	"io"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/variants"
)

func main() {
	cli.Tool[*memory.Store]{
		Help: cli.Help{
			Name:    "cf-memory",
			Summary: "keep lessons that real attempts back, and find them again",
			About: "A lesson is proposed with a failing and a passing attempt, and becomes active once the fix " +
				"has passed the holdout. Only active lessons are retrieved.",
			Examples: []string{propose.Examples[1], retrieve.Examples[1], export.Examples[0]},
		},
		Open: func(config snapshot.Config) (*memory.Store, []io.Closer) {
			tasks := snapshot.New(config)
			suites := variants.New(config.StateRoot, tasks)
			attempts := evaluate.New(config.StateRoot, tasks, suites)
			store := memory.New(config.StateRoot, tasks, attempts)
			return store, []io.Closer{store, attempts, suites, tasks}
		},
		Verbs: []cli.Command[*memory.Store]{propose, activate, retrieve, retire, list, show, export},
	}.Main()
}
