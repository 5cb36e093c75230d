package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var unguardedDecrementEntry = entry{rewrite: unguardedDecrement, Info: Info{
	Name:    "unguarded_decrement",
	Hazard:  true,
	Summary: "An update with no test for enough stock or balance goes below zero, or is refused.",
	Title:   "Check that there is enough before taking it",
	Rule: "When subtracting from a stock, a balance or a quota, check whether it can be too small. If it can, add AND " +
		"column >= amount and look at how many rows changed.",
}}

var stocks = regexp.MustCompile(`(?i)(^|_)(qty|quantity|stock|balance|credits?|remaining|available|left|quota|seats|on_hand)($|_)`)

func unguardedDecrement(p *pass) {
	for _, w := range p.Writes {
		for _, a := range w.Set {
			if !analysis.IsBinary(a.Expr, "-") || a.Expr.Args[0].Source != w.Target ||
				!strings.EqualFold(a.Expr.Args[0].Name, a.Name) || w.Block().Where.Has(a.Expr.Args[0].Same) {
				continue
			}
			stock, amount := a.Expr.Args[0], a.Expr.Args[1]
			r := p.offer(edit.Where(p.Query, w.Block(), p.text(stock)+" >= "+edit.Operand(amount, p.Text(amount.Span))))
			if r.ifYes("When %s is less than %s, should the %s be left as it is?",
				stock, amount, aside{rowName{w.Target}}); stocks.MatchString(a.Name) {
				r.ask(nil)
			}
		}
	}
}
