// Command demo teaches mcpd a correction, as an MCP client, and shows it caught in another query.
// It needs no model and makes its own data.
//
//	go run ./examples/demo [--directory DIR]
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/counterfactual-agent/cf/examples/internal/library"
)

func main() {
	directory := pflag.String("directory", "",
		"keep the database and the state in this new `DIR` (default: a temporary one, removed at the end)")
	server := pflag.String("server", "", "the mcpd `BINARY` to run (default: build it from this clone)")
	pflag.Parse()
	if pflag.NArg() > 0 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, *directory, *server); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, directory, server string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "cf-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	home := directory
	if home == "" {
		home = filepath.Join(scratch, "demo")
	}
	data, state := filepath.Join(home, "data"), filepath.Join(home, "state")
	if err := furnish(ctx, home, data); err != nil {
		return err
	}
	if server == "" {
		if server, err = buildServer(ctx, scratch); err != nil {
			return err
		}
	}
	agent, err := connect(ctx, server, data, state)
	if err != nil {
		return err
	}
	if err := errors.Join((&story{agent: agent, out: out}).tell(ctx), agent.Close()); err != nil {
		return err
	}
	if directory != "" {
		fmt.Fprintf(out, "\nThe database is in %s. To read the lessons:\n\n    cf-memory export --format yaml --state-root %q\n", data, state)
	}
	return nil
}

// furnish makes the shop. It refuses a folder that holds anything, so that it overwrites nothing.
func furnish(ctx context.Context, home, data string) error {
	if entries, _ := os.ReadDir(home); len(entries) > 0 {
		return fmt.Errorf("--directory %s is not empty; give a new folder", home)
	}
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	return library.Create(ctx, filepath.Join(data, database), shop)
}

//go:embed shop.sql
var shop string
