// Command mcpd serves the learning loop to an MCP client on standard input and output.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/counterfactual-agent/cf/mcpd"
	"github.com/counterfactual-agent/cf/mcpd/internal/swap"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const usage = `mcpd serves Counterfactual Agent to an MCP client on standard input and output.
The client starts it. Logs go to standard error.

Usage:
  mcpd --data-root DIR [--state-root DIR] [flags]

Tools:
  register_task, add_variant, evaluate, get_task,
  propose_lesson, activate_lesson, retrieve_lessons, retire_lesson

Flags:
%s
Examples:
  claude mcp add counterfactual -- mcpd --data-root ~/databases
  mcpd --data-root ~/databases --swap memory=folder-memory
`

func main() {
	cli.TuneCollector()
	if err := run(os.Args[1:]); err != nil {
		failure := verb.AsError(err)
		fmt.Fprintln(os.Stderr, "mcpd:", failure.Message)
		if failure.Hint != "" {
			fmt.Fprintln(os.Stderr, failure.Hint)
		}
		os.Exit(int(cli.ExitError))
	}
}

func run(args []string) error {
	flags := pflag.NewFlagSet("mcpd", pflag.ContinueOnError)
	flags.SortFlags = false
	settings := cli.NewSettings(flags)
	flags.Lookup("data-root").Usage = "Where the databases are; the client can name no file outside it. Required, unless $CF_DATA_ROOT is set."
	swaps := flags.StringArray("swap", nil,
		"Serve snapshot, variants, evaluate or memory by running COMMAND VERB, given as `NAME=COMMAND`. Repeatable.")
	swapTimeout := flags.Duration("swap-timeout", swap.DefaultTimeout, "How long one run of a --swap command may take.")
	version := flags.Bool("version", false, "Print the version.")
	help := flags.BoolP("help", "h", false, "Print this help.")
	switch err := cli.Parse(flags, args); {
	case err != nil:
		return err
	case *help:
		fmt.Printf(usage, strings.ReplaceAll(flags.FlagUsagesWrapped(80), "[=true|false]", "             "))
		return nil
	case *version:
		fmt.Println("mcpd", cli.Version())
		return nil
	case flags.NArg() > 0:
		return verb.Errorf(verb.InvalidInput, "unexpected argument %q", flags.Arg(0)).WithHint("mcpd takes only flags; see mcpd --help.")
	case *swapTimeout <= 0:
		return errors.New("--swap-timeout must be more than zero")
	}
	config, err := settings.Config()
	if err != nil {
		return err
	}
	if err := checkDataRoot(config.DataRoot); err != nil {
		return err
	}

	logged, flush := logOutput()
	defer flush()
	log := settings.Logger(logged)
	components, closeAll := mcpd.Open(config)
	commands, err := replace(&components, *swaps)
	if err != nil {
		return errors.Join(err, closeAll())
	}
	for name, command := range commands {
		command.Env, command.Stderr, command.Timeout = settings.Environ(), logged, *swapTimeout
		if err := command.Find(); err != nil {
			log.Warn().Str("component", name).Err(err).Msg("the replacement cannot be run")
		}
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		log.Warn().Msg("waiting for an MCP client on standard input; Ctrl-C quits, and mcpd --help says more")
	}

	// A closed pipe must be an error, not death, so that running commands are still stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(log.WithContext(context.Background()), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	log.Info().Str("version", cli.Version()).Str("data_root", config.DataRoot).Str("state_root", config.StateRoot).Msg("serving")
	return errors.Join(mcpd.Serve(ctx, components, os.Stdin, os.Stdout), closeAll())
}

func checkDataRoot(dir string) error {
	const hint = "Give --data-root the folder that holds your SQLite files."
	if dir == "" {
		return verb.Errorf(verb.InvalidInput, "--data-root is required").WithHint(hint)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return verb.Errorf(verb.InvalidInput, "--data-root %q is not a folder", dir).WithHint(hint)
	}
	return nil
}
