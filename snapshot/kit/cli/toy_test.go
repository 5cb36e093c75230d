package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// toy is a service that hands requests back, so that a script sees what the harness made of them.
type toy struct {
	config snapshot.Config
	gate   chan struct{}
}

type request struct {
	Name        string              `json:"name" required:"true" doc:"What to do."`
	SQL         string              `json:"sql,omitempty" doc:"A query."`
	Tags        []string            `json:"tags,omitempty" doc:"Topics."`
	Drafts      []string            `json:"drafts,omitempty" items:"sql" doc:"Queries."`
	Partition   string              `json:"partition,omitempty" piped:"never" enum:"practice,holdout" doc:"A half."`
	Seed        *int64              `json:"seed,omitempty" doc:"A seed."`
	Generate    *bool               `json:"generate,omitempty" default:"true" doc:"A switch."`
	Assumptions []assume.Assumption `json:"assumptions,omitempty" doc:"Rules."`
}

type reply struct {
	request
	verb.Notes
}

func (t *toy) echo(ctx context.Context, r request) (reply, error) {
	switch r.Name {
	case "error":
		return reply{}, verb.Errorf(verb.NotFound, "no such thing").WithHint("Look again.")
	case "panic":
		panic("a private value")
	case "config":
		r.SQL = fmt.Sprintf("%+v", t.config)
	case "open":
		close(t.gate)
	case "wait":
		fmt.Fprintln(os.Stderr, "waiting")
		select {
		case <-t.gate:
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
	return reply{request: r}, nil
}

// Close leaves a trace, to show that a tool cleans up however it ends.
func (t *toy) Close() error { return os.WriteFile("closed", nil, 0o600) }

func toyMain() {
	echo := cli.Verb[*toy, request, reply]{
		Help: cli.Help{Name: "echo", Summary: "hand a request back", Examples: []string{"toy echo --name a"}},
		Call: (*toy).echo,
		Exit: func(r reply) cli.Exit {
			return map[string]cli.Exit{"fail": cli.ExitFail, "inconclusive": cli.ExitInconclusive}[r.Name]
		},
		Text: func(p *page.Page, _ request, r reply) { p.Lead(page.Good, "ECHO", "%s", r.Name) },
	}
	echo.Formats = map[string]func(request, reply) (string, error){
		"loud": func(_ request, r reply) (string, error) { return r.Name + "!\n", nil },
	}
	list, fast := echo, echo
	list.Name, list.NoInput = "list", true
	fast.Name, fast.Parallel = "fast", true
	cli.Tool[*toy]{
		Help: cli.Help{Name: "toy", Summary: "a tool for tests", Examples: echo.Examples},
		Open: func(config snapshot.Config) (*toy, []io.Closer) {
			t := &toy{config, make(chan struct{})}
			return t, []io.Closer{t}
		},
		Verbs: []cli.Command[*toy]{echo, list, fast},
	}.Main()
}

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"toy": toyMain}) }

func TestScripts(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }
