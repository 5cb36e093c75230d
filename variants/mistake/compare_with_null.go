package mistake

import "github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"

var compareWithNullEntry = entry{rewrite: compareWithNull, Info: Info{
	Name:    "compare_with_null",
	Hazard:  true,
	Summary: "= NULL and <> NULL are never true, whatever the row holds.",
	Title:   "Test for NULL with IS",
	Rule:    "When a condition names NULL, check its operator. Write IS NULL or IS NOT NULL.",
}}

func compareWithNull(p *pass) {
	for e := range p.binaries("=", "<>") {
		x, op, literal := analysis.AgainstLiteral(e)
		if x == nil || !literal.Value.IsNull() {
			continue
		}
		test := map[string]string{"=": " IS NULL", "<>": " IS NOT NULL"}[op]
		p.replace(e, p.text(x)+test).ifYes("Should it find the %s whose %s is %s, rather than none at all?",
			aside{many{x}}, noun{x}, map[string]string{"=": "missing", "<>": "filled in"}[op]).ask(nil)
	}
}
