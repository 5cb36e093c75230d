package main

import (
	"context"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli/clitest"
	"github.com/counterfactual-agent/cf/variants"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"cf-memory": main}) }

func TestScripts(t *testing.T) { clitest.Run(t, clitest.Commands{"attempt": attempt}) }

// attempt NAME PARTITION SQL evaluates a query on $task and sets $NAME to the attempt's id.
func attempt(ts *testscript.TestScript, _ bool, args []string) {
	root := ts.Getenv("CF_STATE_ROOT")
	tasks := snapshot.New(snapshot.Config{StateRoot: root})
	defer tasks.Close()
	suites := variants.New(root, tasks)
	defer suites.Close()
	service := evaluate.New(root, tasks, suites)
	defer service.Close()
	reply, err := service.Run(context.Background(),
		evaluate.RunRequest{TaskID: ts.Getenv("task"), Partition: variants.Partition(args[1]), CandidateSQL: args[2]})
	ts.Check(err)
	ts.Setenv(args[0], reply.AttemptID)
}
