package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/internal/frame"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// input is where the requests of one run come from.
type input struct {
	stdin     *os.File
	arguments arguments
	forms     [][]string
	unread    bool // standard input is read only if forced
	forced    bool
	listed    []verb.Arguments
	overrides verb.Arguments
	tookInput bool // a flag has read standard input

	// Set by choose.
	missing  []string
	streamed bool
}

// item is one request as it came, or the reason that it could not be read.
type item struct {
	id        json.RawMessage
	arguments verb.Arguments
	raw       []byte
	err       error
}

// choose decides between the listed requests, the flags alone and standard input.
func (in *input) choose() error {
	in.missing = in.arguments.missing(in.overrides, in.forms)
	terminal := screen{in.stdin}.terminal()
	switch {
	case in.forced && (in.tookInput || in.listed != nil):
		return verb.Errorf(verb.InvalidInput, "standard input cannot give the requests as well").WithHint("Leave out the final -.")
	case in.forced && terminal:
		return ErrTerminal
	case in.forced:
		in.streamed = true
	case in.listed != nil:
	case len(in.missing) > 0 && (in.unread || in.tookInput || terminal):
		return in.incomplete()
	default:
		in.streamed = !in.unread && !terminal && (len(in.overrides) == 0 || len(in.missing) > 0)
	}
	return nil
}

func (in *input) incomplete() error {
	refusal := verb.Errorf(verb.InvalidInput, "the request needs %s", strings.Join(in.missing, ", "))
	if in.unread {
		return refusal
	}
	return refusal.WithHint("Give the flags, or pipe JSON requests in. See --help.")
}

// items yields the requests. It may block on standard input.
func (in *input) items(yield func(item) bool) {
	for _, arguments := range in.listed {
		if !yield(newItem(arguments)) {
			return
		}
	}
	if in.listed != nil {
		return
	}
	if !in.streamed {
		yield(item{})
		return
	}
	empty := true
	for f, err := range frame.Split(decoded(in.stdin), verb.MaxRequestBytes) {
		if empty = false; !yield(parseItem(f, err)) {
			return
		}
	}
	// With no request at all, flags that fall short must not pass for success.
	switch {
	case !empty:
	case len(in.missing) > 0 && len(in.overrides) > 0 && !in.forced:
		yield(item{err: in.incomplete()})
	case len(in.missing) == 0 && len(in.overrides) == 0:
		yield(item{})
	}
}

func newItem(arguments verb.Arguments) item {
	id := arguments["id"]
	delete(arguments, "id")
	return item{id: id, arguments: arguments}
}

func parseItem(f frame.Frame, readErr error) item {
	if readErr != nil {
		return item{err: verb.Errorf(verb.InvalidInput, "%v", readErr)}
	}
	arguments, err := verb.Parse(f.Text)
	if err == nil && !bytes.HasPrefix(f.Text, []byte("{")) {
		err = verb.Errorf(verb.InvalidInput, "the request must be an object")
	}
	if err != nil {
		if bytes.HasPrefix(f.Text, []byte("[")) {
			err = verb.AsError(err).WithHint("Requests follow one another with no array around them; jq -c '.[]' takes one off.")
		}
		return item{id: f.ID(), err: refusedAt(fmt.Sprintf("line %d", f.Line), err)}
	}
	it := newItem(arguments)
	if failure := arguments.Failure(); failure != nil {
		it.err = failure
		if arguments["error"] != nil {
			it.raw = f.Text
		}
	}
	return it
}

// count returns the number of requests, or 0 if it cannot be known ahead.
func (in *input) count() int {
	if !in.streamed {
		return len(in.listed)
	}
	info, err := in.stdin.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	n := 0
	for _, err := range frame.Split(decoded(io.NewSectionReader(in.stdin, 0, info.Size())), verb.MaxRequestBytes) {
		if err != nil {
			return 0
		}
		n++
	}
	return n
}

// decode lays the flags over a request. The two ways to ask for order count as one argument.
func (in *input) decode(it item, request any) error {
	if it.err != nil {
		return it.err
	}
	if in.overrides["comparison"] != nil {
		delete(it.arguments, "ordered")
	}
	ordered := string(in.overrides["ordered"])
	if ordered == "true" || ordered == "false" && string(it.arguments["comparison"]) == `"ordered"` {
		delete(it.arguments, "comparison")
	}
	return it.arguments.Decode(request, in.overrides)
}
