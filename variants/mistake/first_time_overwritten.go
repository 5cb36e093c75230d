package mistake

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/shape"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/words"
)

func init() {
	register(entry{rank: 29, rewrite: firstTimeOverwritten, Info: Info{
		Name:    "first_time_overwritten",
		Hazard:  true,
		Summary: "An update stamps the time of a one-off event on rows that have it already, so the first time is lost.",
		Title:   "Stamp an event only once",
		Rule: "When setting a column such as deleted_at or read_at, check whether the statement can meet a row twice. If the " +
			"first time matters, add AND column IS NULL.",
	}})
}

var oneOffEvents = regexp.MustCompile(`(?i)^(first_\w+|deleted|removed|archived|revoked|cancell?ed|closed|completed|finished|resolved|read|used|verified|confirmed|accepted|published|paid)_?(at|on|time|date)$`)

func firstTimeOverwritten(p *pass) {
	for _, w := range p.Writes {
		for _, a := range w.Set {
			isColumn := func(e *syntax.Expr) bool { return e.Kind == syntax.Column && strings.EqualFold(e.Name, a.Name) }
			stamps := shape.IsParameter(a.Expr) && !shape.Nullable(a.Expr) || a.Expr.Has(shape.IsClock)
			if a.Column != nil && a.Column.NotNull || !stamps || !shape.IsTime(a.Name, a.Column) || a.Expr.Has(isColumn) || w.Core().Where.Has(isColumn) {
				continue
			}
			const keepsFirst = "When %s already has its %s time, should that one be kept?"
			event, stored := strings.TrimSuffix(words.Name(a.Name), " at"), edit.Ref(w.Target, a.Name)
			unstamped := p.offer(edit.Where(p.Query, w.Core(), stored+" IS NULL")).ifYes(keepsFirst, w.Target, event)
			if p.other != nil {
				p.replace(a.Expr, "COALESCE("+stored+", "+p.Text(a.Expr.Span)+")").ifYes(keepsFirst, w.Target, event)
			} else if oneOffEvents.MatchString(a.Name) {
				unstamped.ask(nil, "Can a row of %s have its %s already, and should that first time then be kept?", tableOf(w.Target), a.Name)
			}
		}
	}
}
