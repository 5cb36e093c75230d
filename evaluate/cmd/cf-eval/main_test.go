package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/counterfactual-agent/cf/snapshot/kit/cli/clitest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"cf-eval": main}) }

func TestScripts(t *testing.T) { clitest.Run(t, nil) }
