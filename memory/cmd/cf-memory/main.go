// Command cf-memory keeps corrections as lessons, and holds later drafts to them.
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
			Summary: "keep corrections as lessons, and hold later drafts to them",
			About: "A lesson holds a failing and a corrected statement, or a rule that the data keeps. " +
				"It is proposed, and acts once it is activated.",
			Examples: []string{propose.Examples[0], retrieve.Examples[0], export.Examples[0]},
		},
		Open: func(config snapshot.Config) (*memory.Store, []io.Closer) {
			tasks := snapshot.New(config)
			suites := variants.New(config.StateRoot, tasks)
			attempts := evaluate.New(config.StateRoot, tasks, suites)
			store := memory.New(config.StateRoot, tasks, attempts)
			return store, []io.Closer{store, attempts, suites, tasks}
		},
		Verbs: []cli.Command[*memory.Store]{propose, activate, retrieve, gather, retire, list, show, export, importLessons},
	}.Main()
}
