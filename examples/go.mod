module github.com/counterfactual-agent/cf/examples

go 1.26.0

require (
	github.com/counterfactual-agent/cf/evaluate v0.0.0
	github.com/counterfactual-agent/cf/memory v0.0.0
	github.com/counterfactual-agent/cf/snapshot v0.0.0
	github.com/counterfactual-agent/cf/variants v0.0.0
	github.com/gofrs/flock v0.13.2
	github.com/google/jsonschema-go v0.4.4
	github.com/jedib0t/go-pretty/v6 v6.9.2
	github.com/mark3labs/mcp-go v1.6.0
	github.com/spf13/pflag v1.1.0
	modernc.org/sqlite v1.63.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/blevesearch/snowballstem v0.9.0 // indirect
	github.com/dustin/go-humanize v1.1.0 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/mattn/go-colorable v0.1.14 // indirect
	github.com/mattn/go-isatty v0.0.24 // indirect
	github.com/mattn/go-runewidth v0.0.16 // indirect
	github.com/mitchellh/colorstring v0.0.0-20190213212951-d06e56a500db // indirect
	github.com/ncruces/go-strftime v1.1.0 // indirect
	github.com/remyoudompheng/bigfft v0.0.0-20230129092748-24d4a6f8daec // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/rs/zerolog v1.35.1 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.2 // indirect
	github.com/schollz/progressbar/v3 v3.19.1 // indirect
	github.com/spf13/cast v1.7.1 // indirect
	github.com/sqlc-dev/meyer v0.1.2 // indirect
	github.com/yosida95/uritemplate/v3 v3.0.2 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/term v0.49.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	modernc.org/libc v1.80.1 // indirect
	modernc.org/mathutil v1.7.1 // indirect
	modernc.org/memory v1.12.1 // indirect
)

replace github.com/counterfactual-agent/cf/snapshot => ../snapshot

replace github.com/counterfactual-agent/cf/variants => ../variants

replace github.com/counterfactual-agent/cf/evaluate => ../evaluate

replace github.com/counterfactual-agent/cf/memory => ../memory

replace github.com/counterfactual-agent/cf/mcpd => ../mcpd
