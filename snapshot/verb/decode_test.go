package verb_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

type step struct {
	Kind   string                     `json:"kind" required:"true" enum:"insert,delete"`
	Values map[string]json.RawMessage `json:"values,omitempty"`
}

type options struct {
	Seed      *int64   `json:"seed,omitempty"`
	Generate  *bool    `json:"generate,omitempty"`
	Tolerance *float64 `json:"tolerance,omitempty"`
}

type request struct {
	TaskID       string   `json:"task_id" required:"true"`
	DatabasePath string   `json:"database_path,omitempty"`
	Partition    string   `json:"partition,omitempty" piped:"never" enum:"practice,holdout"`
	Tags         []string `json:"tags,omitempty"`
	Steps        []step   `json:"steps,omitempty"`
	options
}

var accepted = []struct{ name, in, want string }{
	{"plain", `{"task_id":"t","partition":"holdout"}`, `{"task_id":"t","partition":"holdout"}`},
	{"64 bits", `{"task_id":"t","seed":9007199254740993}`, `{"task_id":"t","seed":9007199254740993}`},
	{"whole real", `{"task_id":"t","seed":5.0}`, `{"task_id":"t","seed":5}`},
	{"null is absent", `{"task_id":"t","seed":null,"tags":null,"partition":null}`, `{"task_id":"t"}`},
	{"stringified", `{"task_id":"7","tags":"[\"1\"]","seed":"3","generate":"false","tolerance":" 0.5"}`,
		`{"task_id":"7","tags":["1"],"seed":3,"generate":false,"tolerance":0.5}`},
	{"stringified element", `{"task_id":"t","steps":["{\"kind\":\"insert\",\"values\":\"{\\\"a\\\":\\\"1\\\"}\"}"]}`,
		`{"task_id":"t","steps":[{"kind":"insert","values":{"a":"1"}}]}`},
	{"null value", `{"task_id":"t","steps":[{"kind":"insert","values":{"a":null}}]}`,
		`{"task_id":"t","steps":[{"kind":"insert","values":{"a":null}}]}`},
	{"reply", `{"ok":true,"task_id":"t","partition":"holdout","status":"fail","database_path":"old.db"}`, `{"task_id":"t"}`},
}

func TestDecodeAccepts(t *testing.T) {
	for _, c := range accepted {
		var got request
		if err := verb.Decode([]byte(c.in), &got); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if line, _ := json.Marshal(got); string(line) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, line, c.want)
		}
	}
}

var refused = []struct{ in, want string }{
	{``, "task_id is required"},
	{`{"task_id":null}`, "task_id is required"},
	{`[]`, "the request must be an object, not an array"},
	{`{"task_id":"t",}`, "not valid JSON"},
	{"{\"task_id\":\"caf\xe9\"}", "not valid UTF-8"},
	{`{"taskid":"t"}`, `unknown field "taskid" Did you mean "task_id"?`},
	{`{"task_id":"t","id":1}`, `unknown field "id"`},
	{`{"task_id":"t","task_id":"u"}`, `"task_id" is given twice`},
	{`{"task_id":7}`, "task_id must be a string, not a number"},
	{`{"task_id":"t","partition":"holdot"}`, `partition must be practice or holdout Did you mean "holdout"?`},
	{`{"task_id":"t","tags":"joins"}`, "tags must be an array, not a string"},
	{`{"task_id":"t","tags":[null]}`, "tags[0] must be a string, not null"},
	{`{"task_id":"t","seed":1.5}`, "seed must be a whole number"},
	{`{"task_id":"t","seed":9223372036854775808}`, "seed must be a whole number"},
	{`{"task_id":"t","tolerance":1e999}`, "tolerance must be a finite number"},
	{`{"task_id":"t","generate":1}`, "generate must be true or false"},
	{`{"task_id":"t","steps":[{"kind":"insert"},{}]}`, "steps[1].kind is required"},
	{`{"task_id":"t","steps":[{"kind":"insert","value":{}}]}`, `unknown field "steps[0].value" Did you mean "values"?`},
	{`{"ok":"yes","task_id":"t"}`, "ok must be true or false"},
	{`{"ok":false,"task_id":"t"}`, "ok: false but no error"},
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range refused {
		refusal, ok := errors.AsType[*verb.Error](verb.Decode([]byte(c.in), new(request)))
		if !ok || refusal.Code != verb.InvalidInput || !strings.Contains(refusal.Message+" "+refusal.Hint, c.want) {
			t.Errorf("%s: got %#v, want %q", c.in, refusal, c.want)
		}
	}
}

func TestDecodeRefusesALargeRequest(t *testing.T) {
	large := `{"task_id":"` + strings.Repeat("x", verb.MaxRequestBytes) + `"}`
	if err := verb.Decode([]byte(large), new(request)); !errors.Is(err, verb.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedReplyYieldsItsError(t *testing.T) {
	want := verb.Errorf("suite_frozen", "too late").WithHint("Register again.")
	if got := verb.Decode(verb.Encode(nil, want), new(request)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOverridesMayChooseAPartitionForAReply(t *testing.T) {
	arguments, err := verb.Parse([]byte(`{"ok":true,"task_id":"t","partition":"practice"}`))
	if err != nil {
		t.Fatal(err)
	}
	var got request
	if err := arguments.Decode(&got, verb.Arguments{"partition": []byte(`"holdout"`)}); err != nil || got.Partition != "holdout" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// FuzzDecode checks that any input is either refused in a valid reply, or read as a
// request that survives being written and read again.
func FuzzDecode(f *testing.F) {
	for _, c := range accepted {
		f.Add([]byte(c.in))
	}
	for _, c := range refused {
		f.Add([]byte(c.in))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var first, second request
		if err := verb.Decode(raw, &first); err != nil {
			if _, ok := errors.AsType[*verb.Error](err); !ok || !json.Valid(verb.Encode(nil, err)) {
				t.Fatalf("not a refusal: %v", err)
			}
			return
		}
		line, _ := verb.Marshal(first)
		if err := verb.Decode(line, &second); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if again, _ := verb.Marshal(second); string(again) != string(line) {
			t.Fatalf("%s became %s", line, again)
		}
	})
}
