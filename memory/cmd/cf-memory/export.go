package main

import (
	"cmp"
	"context"
	"io"

	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
)

var exportFormats = map[string]memory.Format{"json": memory.JSONLines, "text": memory.Markdown, "yaml": memory.YAML}

var export = cli.Verb[*memory.Store, memory.ExportRequest, struct{}]{
	Help: cli.Help{
		Name:    "export",
		Summary: "write lessons for cf-eval.yaml, or in full as Markdown or JSON Lines",
		About:   "Choose with --format yaml, markdown or jsonl. YAML has only the lessons that act. Errors go to standard error.",
		Examples: []string{
			"cf-memory export --format yaml --database-path shop.db >> cf-eval.yaml",
			"cf-memory export --format markdown > lessons.md",
			"cf-memory export --status active | jq -r .rule",
		},
	},
	NoInput: true,
	Write: func(store *memory.Store, ctx context.Context, request memory.ExportRequest, format string, out io.Writer) error {
		request.Format = cmp.Or(request.Format, exportFormats[format])
		return store.Export(ctx, request, out)
	},
}
