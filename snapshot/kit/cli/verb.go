package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Exit is the exit status of a tool.
type Exit int

// The exit statuses that replies lead to.
const (
	ExitOK           Exit = 0
	ExitFail         Exit = 1
	ExitError        Exit = 2
	ExitInconclusive Exit = 3
)

// What a shell would report had SIGINT or SIGPIPE killed the tool, which first cleans up.
const (
	exitInterrupted Exit = 130
	exitClosedPipe  Exit = 141
)

var severity = map[Exit]int{ExitInconclusive: 1, ExitFail: 2, ExitError: 3}

func (e Exit) worst(other Exit) Exit {
	if severity[other] > severity[e] {
		return other
	}
	return e
}

// Command is a [Verb] of a tool whose service has type S.
type Command[S any] interface {
	help() Help
	run(ctx context.Context, tool Tool[S], s *session, args []string) Exit
}

// Help is what a verb says about itself.
type Help struct {
	Name string
	// Summary is one line, for the list of verbs.
	Summary string
	About   string
	// Examples are shell commands.
	Examples []string
}

func (h Help) help() Help { return h }

// Verb is one subcommand. Each field of Request that has a doc tag is also a flag.
// It needs Help, and either Call and Text or else Write; the rest is optional.
type Verb[S, Request, Reply any] struct {
	Help
	// Call is the library's verb, as a method expression.
	Call func(S, context.Context, Request) (Reply, error)
	// Text lays a reply out for people. Its warnings are added afterwards.
	Text func(*page.Page, Request, Reply)
	// Write takes the place of Call for a verb whose output is a document, not a reply.
	// The format is json, text or yaml.
	Write func(service S, ctx context.Context, request Request, format string, out io.Writer) error
	// Lines replaces a reply, in JSON, with any number of objects.
	Lines func(Reply) []any
	// Formats are further values of --format, each of which writes a reply as a document of its own.
	// An error then goes to standard error.
	Formats map[string]func(Request, Reply) (string, error)
	// Exit gives the exit status that a reply leads to.
	Exit func(Reply) Exit

	// Whole says that a reply covers the whole run, so that it is summed up alone and needs no command to repeat it.
	Whole bool
	// NoInput keeps standard input unread unless the last argument is "-".
	NoInput bool
	// Forms lists the sets of arguments that each complete a request, if that is not
	// simply the required ones.
	Forms [][]string
	// Parallel serves requests on all cores. The replies keep their order.
	Parallel bool

	// Flags defines further flags, for Source to read.
	Flags func(*pflag.FlagSet)
	// Source returns requests to serve in place of standard input, or nil. It is given the arguments that flags gave.
	Source func(context.Context, snapshot.Config, verb.Arguments) ([]verb.Arguments, error)
	// Tally sums up a batch.
	Tally Tally[Reply]
}

// Tally sums up the replies to a stream of requests. It is logged as a sentence and in JSON,
// or laid out for people.
type Tally[Reply any] interface {
	// Add is called for each request, in order. The reply means nothing if err is not nil.
	Add(reply Reply, err error)
	Text(*page.Page)
	fmt.Stringer
}
