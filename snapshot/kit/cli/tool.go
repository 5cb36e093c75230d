package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Tool is a program made of the verbs of one service.
type Tool[S any] struct {
	Help
	// Open returns the service and what to close, in order, when the tool is done.
	Open  func(snapshot.Config) (S, []io.Closer)
	Verbs []Command[S]
}

// Main runs the tool on the arguments and streams of the process, and exits.
func (t Tool[S]) Main() {
	TuneCollector()
	// A write to a closed pipe then fails instead of killing the process with its files still open.
	signal.Ignore(syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGTERM}
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if !signal.Ignored(sig) { // Listening would undo nohup.
			signals = append(signals, sig)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop) // A second signal kills at once.
	os.Exit(int(t.run(ctx, newSession(t.Name), os.Args[1:])))
}

func (t Tool[S]) run(ctx context.Context, s *session, args []string) Exit {
	leading := pflag.NewFlagSet(t.Name, pflag.ContinueOnError)
	leading.AddFlagSet(s.flags)
	leading.SetInterspersed(false)
	if err := Parse(leading, args); err != nil {
		return s.refuse(err)
	}
	if args = leading.Args(); len(args) > 0 && args[0] == "help" {
		args, s.help = args[1:], true
	}
	switch {
	case s.version:
		return s.printVersion()
	case len(args) == 0 && s.help:
		return s.print(t.usage())
	case len(args) == 0:
		_, _ = io.WriteString(s.stderr.file, t.usage())
		return ExitError
	}
	var names []string
	for _, v := range t.Verbs {
		if v.help().Name == args[0] {
			s.words = append(s.words, args[0])
			return v.run(ctx, t, s, args[1:])
		}
		names = append(names, v.help().Name)
	}
	hint := verb.Suggest(args[0], names)
	if hint == "" {
		hint = "The verbs are " + strings.Join(names, ", ") + "."
	}
	return s.refuse(verb.Errorf(verb.InvalidInput, "unknown verb %q", args[0]).WithHint(hint))
}
