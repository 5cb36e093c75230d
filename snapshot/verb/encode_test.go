package verb_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

type lists struct {
	Names []string `json:"names"`
}

type reply struct {
	lists
	SQL    string   `json:"sql"`
	Rows   [][]int  `json:"rows"`
	Nested *lists   `json:"nested"`
	Real   *float64 `json:"real,omitempty"`
	verb.Notes
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		reply any
		err   error
		want  string
	}{
		{struct{}{}, nil, `{"ok":true}`},
		{reply{SQL: "a <> b\n"}, nil, `{"ok":true,"names":[],"sql":"a <> b\n","rows":[],"nested":null}`},
		{&reply{Rows: [][]int{nil}, Nested: &lists{}}, nil, `{"ok":true,"names":[],"sql":"","rows":[[]],"nested":{"names":[]}}`},
		{nil, fmt.Errorf("open: %w", verb.Errorf(verb.NotFound, "no task")), `{"ok":false,"error":{"code":"not_found","message":"no task"}}`},
		{nil, errors.New("what?"), `{"ok":false,"error":{"code":"internal_error","message":"what?"}}`},
		{nil, &fs.PathError{Op: "open", Path: "a", Err: fs.ErrPermission}, `{"ok":false,"error":{"code":"storage_error","message":"open a: permission denied"}}`},
		{nil, context.Canceled, `{"ok":false,"error":{"code":"cancelled","message":"the call was cancelled"}}`},
		{reply{Real: new(math.Inf(1))}, nil, `{"ok":false,"error":{"code":"internal_error","message":"json: unsupported value: +Inf"}}`},
	} {
		if got := verb.Encode(c.reply, c.err); string(got) != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestEncodeLeavesTheReplyAlone(t *testing.T) {
	shared := &lists{}
	verb.Encode(reply{Nested: shared}, nil)
	if shared.Names != nil {
		t.Error("the reply was changed")
	}
}

func TestAnOmitzeroListIsLeftOutOnlyIfNil(t *testing.T) {
	type lists struct {
		Absent []int `json:"absent,omitzero"`
		Empty  []int `json:"empty,omitzero"`
	}
	if got := string(verb.Encode(lists{Empty: []int{}}, nil)); got != `{"ok":true,"empty":[]}` {
		t.Errorf("got %s", got)
	}
}
