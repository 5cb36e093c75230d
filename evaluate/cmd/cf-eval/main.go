// Command cf-eval compares a candidate query with a reference on other valid states of a database.
package main

import (
	"io"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/variants"
)

func main() {
	r, projects := &reporter{}, &projectService{}
	files := &projectFiles{projects: projects}
	diff, check, audit, run, show := newDiff(projects), newCheck(r), newAudit(r, files), newRun(r), newShow(r)
	cli.Tool[*evaluate.Service]{
		Help: cli.Help{
			Name:     "cf-eval",
			Summary:  "find the smallest database on which two queries differ",
			About:    "Unless it says that it is proved, a pass means only that no difference was found.",
			Examples: []string{diff.Examples[0], check.Examples[0], audit.Examples[0], run.Examples[0]},
		},
		Open: func(config snapshot.Config) (*evaluate.Service, []io.Closer) {
			tasks := snapshot.New(config)
			suites := variants.New(config.StateRoot, tasks)
			service := evaluate.New(config.StateRoot, tasks, suites)
			r.tasks = tasks
			projects.start(config, tasks)
			return service, []io.Closer{files, projects, service, suites, tasks}
		},
		Verbs: []cli.Command[*evaluate.Service]{diff, check, audit, newCompare(), newMigration(r), run, show},
	}.Main()
}
