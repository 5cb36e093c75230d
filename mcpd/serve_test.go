package mcpd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// judge is an Evaluate whose Run does what a test wants and whose Audit is out of order.
type judge struct {
	Evaluate
	run func(context.Context)
}

func (j judge) Run(ctx context.Context, _ evaluate.RunRequest) (evaluate.RunReply, error) {
	j.run(ctx)
	return evaluate.RunReply{}, verb.Errorf(verb.NotFound, "no secret task")
}

func (judge) Audit(context.Context, evaluate.AuditRequest) (evaluate.AuditReply, error) {
	return evaluate.AuditReply{}, errors.New("out of order")
}

type registrar struct{ Snapshot }

func (registrar) Register(context.Context, snapshot.RegisterRequest) (snapshot.RegisterReply, error) {
	return snapshot.RegisterReply{TaskID: "t1"}, nil
}

type forgetful struct{ Memory }

func (forgetful) Gather(context.Context, memory.GatherRequest) (memory.GatherReply, error) {
	return memory.GatherReply{}, errors.New("out of order")
}

const evaluation = `"name":"evaluate","arguments":{"task_id":"t","candidate_sql":"SELECT 'secret'"}`

// serve makes one tool call for each of params and returns the output and the log.
func serve(t *testing.T, c Components, params ...string) (output, log string) {
	t.Helper()
	var in, out, logged strings.Builder
	for id, p := range params {
		fmt.Fprintf(&in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{%s}}`+"\n", id, p)
	}
	synctest.Test(t, func(t *testing.T) {
		ctx := zerolog.New(zerolog.SyncWriter(&logged)).WithContext(t.Context())
		if err := Serve(ctx, c, strings.NewReader(in.String()), &out); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute) // Anything that a call left behind gets its chance to write.
	})
	return out.String(), logged.String()
}

func TestAPanicIsOneFailedCall(t *testing.T) {
	c := builtIn(t)
	c.Evaluate = judge{run: func(context.Context) { panic("secret") }}
	output, log := serve(t, c, evaluation, evaluation)
	if strings.Count(output, `"code":"internal_error"`) != 2 || !strings.Contains(log, "serve_test.go") || strings.Contains(output+log, "secret") {
		t.Errorf("output:\n%slog:\n%s", output, log)
	}
}

func TestTheLogHoldsNoArgumentOrMessage(t *testing.T) {
	c := builtIn(t)
	c.Evaluate = judge{run: func(context.Context) {}}
	_, log := serve(t, c, evaluation)
	if want := `{"level":"info","tool":"evaluate","ms":0,"error":"not_found","message":"call"}` + "\n"; log != want {
		t.Errorf("got %s", log)
	}
}

func TestConcurrentProgressGrowsAndEndsWithTheCall(t *testing.T) {
	c := builtIn(t)
	c.Evaluate = judge{run: func(ctx context.Context) {
		for done := range 1000 {
			verb.Progress(ctx, "cases", done, 1000)
		}
		time.Sleep(heartbeat + 2*progressInterval)
		verb.Progress(ctx, "search", 0, 0)
		time.AfterFunc(heartbeat, func() { verb.Progress(ctx, "late", 0, 0) })
	}}
	output, _ := serve(t, c, evaluation+`,"_meta":{"progressToken":"p"}`)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	want := []string{
		`"progressToken":"p","progress":1,"message":"cases: 0 of 1000"`,
		`"progressToken":"p","progress":2,"message":"cases: 999 of 1000"`,
		`"progressToken":"p","progress":3,"message":"search"`,
		`"id":0`,
	}
	for i, part := range want {
		if len(lines) != len(want) || !strings.Contains(lines[i], part) {
			t.Fatalf("want %s on line %d of %d in\n%s", part, i+1, len(want), output)
		}
	}
	if output, _ := serve(t, c, evaluation); strings.Contains(output, "progress") {
		t.Errorf("progress that nobody asked for:\n%s", output)
	}
}

func TestATaskStandsWithoutItsReviewOrLessons(t *testing.T) {
	c := builtIn(t)
	c.Snapshot, c.Evaluate, c.Memory = registrar{}, judge{}, forgetful{}
	const register = `"name":"register_task","arguments":{"name":"n","question":"q","database_path":"d","reference_sql":"SELECT 1","generate":%v}`
	for _, generate := range []bool{true, false} {
		output, _ := serve(t, c, fmt.Sprintf(register, generate))
		if !strings.Contains(output, `{"ok":true,"task_id":"t1"`) || strings.Contains(output, "review_failed") != generate {
			t.Errorf("generate %v: %s", generate, output)
		}
		want(t, output, "lessons_unavailable")
	}
}
