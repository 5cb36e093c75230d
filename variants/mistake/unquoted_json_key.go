package mistake

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var unquotedJSONKeyEntry = entry{rewrite: unquotedJSONKey, Info: Info{
	Name:    "unquoted_json_key",
	Hazard:  true,
	Summary: "A key that is put into a JSON path as it is has its dots and brackets read as further steps.",
	Title:   "Quote a key in a JSON path",
	Rule: "When a JSON path is built from a parameter or a column, check whether the key can hold a dot, a bracket or a " +
		"quote. If it can, pass it through json_quote(), or compare with json_each's key.",
}}

func unquotedJSONKey(p *pass) {
	for e := range p.binaries("||") {
		start, key := e.Args[0], e.Args[1]
		if !analysis.IsText(start) || !analysis.IsParameter(key) && key.Kind != syntax.Column {
			continue
		}
		if path := start.Value.String(); strings.HasPrefix(path, "$") && strings.HasSuffix(path, ".") {
			const oneKey = "Should %s be taken as one key, even if it has a dot in it?"
			p.replace(key, "json_quote("+p.Text(key.Span)+" || '')").ifYes(oneKey, key).ask(nil)
		}
	}
}
