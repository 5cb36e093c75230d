package main

import (
	"context"
	"io"

	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
)

var export = cli.Verb[*memory.Store, memory.ExportRequest, struct{}]{
	Help: cli.Help{
		Name:    "export",
		Summary: "write lessons in full, as Markdown or JSON Lines",
		About:   "Choose with --format markdown or --format jsonl. Errors go to standard error.",
		Examples: []string{
			"cf-memory export --format markdown > lessons.md",
			"cf-memory export --status active | jq -r .rule",
		},
	},
	NoInput: true,
	Write: func(store *memory.Store, ctx context.Context, request memory.ExportRequest, text bool, out io.Writer) error {
		if text && request.Format == "" {
			request.Format = memory.Markdown
		}
		return store.Export(ctx, request, out)
	},
}
