package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var firstTimeOverwrittenEntry = entry{rewrite: firstTimeOverwritten, Info: Info{
	Name:    "first_time_overwritten",
	Hazard:  true,
	Summary: "An update stamps the time of a one-off event on rows that have it already, so the first time is lost.",
	Title:   "Stamp an event only once",
	Rule: "When setting a column such as deleted_at or read_at, check whether the statement can meet a row twice. If the " +
		"first time matters, add AND column IS NULL.",
}}

var oneOffEvents = regexp.MustCompile(`(?i)^(first_\w+|deleted|removed|archived|revoked|cancell?ed|closed|completed|finished|resolved|read|used|verified|confirmed|accepted|published|paid)_?(at|on|time|date)$`)

func firstTimeOverwritten(p *pass) {
	for _, w := range p.Writes {
		for _, a := range w.Set {
			isColumn := func(e *syntax.Expr) bool { return e.Kind == syntax.Column && strings.EqualFold(e.Name, a.Name) }
			stamps := analysis.IsParameter(a.Expr) && !facts.Nullable(a.Expr) || a.Expr.Has(analysis.IsClock)
			if a.Column != nil && a.Column.NotNull || !stamps ||
				!facts.NamedLikeTime(a.Name, a.Column) || a.Expr.Has(isColumn) || w.Block().Where.Has(isColumn) {
				continue
			}
			const keepsFirst = "When %s already has its %s, should that one be kept, rather than overwritten?"
			event, stored := english.Column(a.Name), edit.Ref(w.Target, a.Name)
			unstamped := p.offer(edit.Where(p.Query, w.Block(), stored+" IS NULL")).ifYes(keepsFirst, w.Target, event)
			if p.other != nil {
				p.replace(a.Expr, "COALESCE("+stored+", "+p.Text(a.Expr.Span)+")").ifYes(keepsFirst, w.Target, event)
			} else if oneOffEvents.MatchString(a.Name) {
				unstamped.ask(nil)
			}
		}
	}
}
