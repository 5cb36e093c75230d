package analysis

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Period is a unit of the calendar, as some expression spells it.
type Period struct {
	Name string
	// number is the SQL that counts periods, with # for the expression.
	number string
}

// Number spells the running number of the period that an expression holds, which grows by 1 from each to the next.
func (p Period) Number(text string) string { return strings.ReplaceAll(p.number, "#", text) }

var (
	day   = Period{"day", "julianday(#)"}
	week  = Period{"week", "CAST(julianday(#) / 7 AS INTEGER)"}
	month = Period{"month", "(substr(#, 1, 4) * 12 + substr(#, 6, 2))"}
	year  = Period{"year", "CAST(# AS INTEGER)"}

	periodsByFormat = map[string]Period{
		"%Y-%m-%d": day, "%F": day, "%Y-%m": month, "%Y-%m-01": month, "%Y": year,
		"%Y%m":  {"month", "(substr(#, 1, 4) * 12 + substr(#, 5, 2))"},
		"%Y-%W": {"week", "(CAST(julianday(substr(#, 1, 4) || '-01-01', 'weekday 1') / 7 AS INTEGER) + substr(#, -2))"},
	}
	periodsByLength = map[int64]Period{4: year, 7: month, 10: day}
	periodsByName   = map[string]Period{"day": day, "date": day, "week": week, "month": month, "year": year}
	periodName      = regexp.MustCompile(`(?:^|_)(day|date|week|month|year)(?:_start)?$`)
)

// PeriodOf tells whether e holds a day, a week, a month or a year, by how it is made or else by its name.
func PeriodOf(e *syntax.Expr) (Period, bool) {
	e = e.Origin()
	switch {
	case e.Kind == syntax.Cast:
		return PeriodOf(e.Args[0])
	case IsCall(e, "strftime") && len(e.Args) > 1:
		period, ok := periodsByFormat[e.Args[0].Value.String()]
		return period, ok
	case e.Function().Name == "substr" && len(e.Args) == 3 && IsNumber(e.Args[1], 1):
		period, ok := periodsByLength[e.Args[2].Value.Int()]
		return period, ok && facts.NamedLikeTime(e.Args[0].Name, e.Args[0].Origin().Column)
	case IsCall(e, "date") && len(e.Args) > 0:
		return periodOfDate(e.Args[1:]), true
	case e.Kind == syntax.Column:
		return periodOfColumn(e)
	}
	return Period{}, false
}

func periodOfDate(modifiers []*syntax.Expr) Period {
	for _, modifier := range modifiers {
		switch text := schema.Fold(modifier.Value.String()); {
		case text == "start of month":
			return month
		case text == "start of year":
			return year
		case strings.HasPrefix(text, "weekday"):
			return week
		}
	}
	return day
}

func periodOfColumn(e *syntax.Expr) (Period, bool) {
	match := periodName.FindStringSubmatch(schema.Fold(e.Name))
	switch {
	case match == nil:
		return day, e.Column != nil && schema.Fold(e.Column.Type) == "date"
	case e.Column != nil && e.Column.Affinity == schema.Integer:
		return Period{periodsByName[match[1]].Name, "#"}, true
	}
	return periodsByName[match[1]], true
}
