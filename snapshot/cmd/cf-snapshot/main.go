// Command cf-snapshot registers tasks and keeps the snapshots that they are asked of.
package main

import (
	"io"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
)

func main() {
	cli.Tool[*snapshot.Store]{
		Help: cli.Help{
			Name:     "cf-snapshot",
			Summary:  "register tasks and keep their snapshots",
			About:    "A task is a question, a trusted reference query and a private copy of a SQLite database,\nor of the one that a schema script or a folder of migrations builds.",
			Examples: []string{register.Examples[0], "cf-snapshot list"},
		},
		Open: func(config snapshot.Config) (*snapshot.Store, []io.Closer) {
			store := snapshot.New(config)
			return store, []io.Closer{store}
		},
		Verbs: []cli.Command[*snapshot.Store]{register, show, list, remove, databases, schema},
	}.Main()
}
