package mistake

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

var wrongTableEntry = entry{generic: true, rewrite: wrongTable, Info: Info{
	Name:    "wrong_table",
	Summary: "The rows come from another table.",
	Title:   "Read the table that holds what the question asks about",
	Rule: "When two tables give the same answer today, check what one row of each stands for. Read the one whose rows the " +
		"question is about.",
}}

const lookAt = "Should it look at %s, rather than at %s?"

func wrongTable(p *pass) {
	for c := range p.blocks() {
		for _, s := range c.From {
			if !p.spares(s) {
				continue
			}
			uses := analysis.Uses(p.Query, s)
			for _, t := range p.Schema.Tables {
				if p.lacks(t) && !slices.ContainsFunc(uses, func(e *syntax.Expr) bool { return t.Column(e.Name) == nil }) {
					alias := ""
					if slices.ContainsFunc(uses, func(e *syntax.Expr) bool { return e.Qualifier != "" }) {
						alias = " AS " + syntax.Name(s.Name)
					}
					p.offer(s.Replace(syntax.Name(t.Name)+alias)).ifYes(lookAt, many{t}, option{many{s}, many{t}})
				}
			}
		}
	}
}
