package mistake

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var rankKindEntry = entry{rewrite: rankKind, Info: Info{
	Name:    "rank_kind",
	Hazard:  true,
	Summary: "On a tie ROW_NUMBER picks any order, RANK repeats a place and skips the next, and DENSE_RANK skips none.",
	Title:   "ROW_NUMBER, RANK and DENSE_RANK differ on ties",
	Rule: "When ranking rows, check whether they can tie. Use ROW_NUMBER with a tie-breaker for exactly N rows, RANK to " +
		"keep all that tie, and DENSE_RANK for the N best values.",
}}

const nextPlace = "After two %s tie for first place, should the next be second, rather than third?"

func rankKind(p *pass) {
	// The first alternative is the reading.
	alternatives := map[string][]string{
		"row_number": {"RANK", "DENSE_RANK"}, "rank": {"DENSE_RANK", "ROW_NUMBER"}, "dense_rank": {"RANK", "ROW_NUMBER"},
	}
	positions := analysis.Positions(p.Query)
	for e := range p.callsThat(function.Ranks) {
		if e.Window == nil || len(e.Window.OrderBy) == 0 || analysis.Identify(e.Block, windowKeys(e.Window)) {
			continue
		}
		if r := rankBy(p, e, alternatives[e.Name][0]); !positions[e] {
			r.ask(noPeers(p, e))
		}
		rankBy(p, e, alternatives[e.Name][1])
	}
}

func rankBy(p *pass, e *syntax.Expr, function string) *Rewrite {
	r := p.offer(edit.Rename(p.Query, e, function))
	if e.Name == "row_number" || function == "ROW_NUMBER" {
		return r.given(e.Name == "row_number", "Should %s that tie on %s share a place?", aside{many{e.Block}}, e.Window.OrderBy[0].Expr)
	}
	return r.given(e.Name == "rank", nextPlace, aside{many{e.Block}})
}
