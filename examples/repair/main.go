// Command repair measures what one correction does for later drafts. Each rule is taught by one pair of statements,
// through the real gate, to an empty memory. Then other drafts on that database are offered: some break the rule, and
// some keep it or are exceptions to it. No model reads a lesson here.
//
//	go run ./examples/repair [--cases DIR] [--rules REGEXP]
//
// The folder holds NAME.sql, a schema, and NAME.txt, its rules, in blocks like this:
//
//	rule: Test patients are never counted.
//	teach: SELECT COUNT(*) FROM patients{{ => WHERE is_test = 0}}
//	break: SELECT name FROM patients WHERE town = ?{{ => AND is_test = 0}}
//	keep: SELECT is_test, COUNT(*) FROM patients GROUP BY 1
//
// In {{old => new}}, the first text is in the wrong statement and the second in the right one.
package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"regexp"
	"slices"

	"github.com/spf13/pflag"
)

//go:embed cases
var ownCases embed.FS

func main() {
	folder := pflag.String("cases", "", "a `DIR` of schemas and rules, in place of the built-in ones")
	titles := pflag.String("rules", "", "measure only the rules whose words match this `REGEXP`")
	pflag.Parse()
	if pflag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "repair: give a folder with --cases")
		os.Exit(2)
	}
	only, err := regexp.Compile(*titles)
	if err != nil {
		fmt.Fprintln(os.Stderr, "repair: --rules:", err)
		os.Exit(2)
	}
	if err := run(os.Stdout, *folder, only); err != nil {
		fmt.Fprintln(os.Stderr, "repair:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, folder string, only *regexp.Regexp) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	cases, err := fs.Sub(ownCases, "cases")
	if err != nil {
		return err
	}
	if folder != "" {
		cases = os.DirFS(folder)
	}
	rules, err := readConfig(cases)
	if err != nil {
		return err
	}
	rules = slices.DeleteFunc(rules, func(r *rule) bool { return !only.MatchString(r.title) })
	var total score
	for _, r := range rules {
		if err := total.measure(ctx, r, out); err != nil {
			return fmt.Errorf("%s: %w", r.title, err)
		}
	}
	fmt.Fprintf(out, "Rules: %d. Of %d drafts that break one, lessons repair %d and misrepair %d; an audit without them repairs %d.\n",
		len(rules), total.breaking, total.repaired, total.misrepaired, total.audited)
	fmt.Fprintf(out, "Of %d other drafts, lessons flag %d.\n", total.keeping, total.flagged)
	return nil
}
