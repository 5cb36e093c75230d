// Command cf-variant keeps the other states of a task's database that queries are compared on.
package main

import (
	"io"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/variants"
)

func main() {
	cli.Tool[*variants.Store]{
		Help: cli.Help{
			Name:     "cf-variant",
			Summary:  "keep other valid states of a task's database",
			About:    "A variant is a list of inserts, updates and deletes. The snapshot itself is never changed.",
			Examples: []string{add.Examples[0], generate.Examples[1]},
		},
		Open: func(config snapshot.Config) (*variants.Store, []io.Closer) {
			tasks := snapshot.New(config)
			store := variants.New(config.StateRoot, tasks)
			return store, []io.Closer{store, tasks}
		},
		Verbs: []cli.Command[*variants.Store]{add, generate, show, export},
	}.Main()
}
