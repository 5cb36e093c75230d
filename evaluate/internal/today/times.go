package today

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// probe is a warning that is due if a query has a row.
type probe struct {
	verb.Warning
	sql string
}

// unreadableTimes warns of stored times that a statement reads or compares in a format that they do not have.
func (d *Data) unreadableTimes(q *syntax.Query) (warnings []verb.Warning) {
	var probes []probe
	for _, e := range q.Exprs {
		probes = append(probes, timeProbes(q, e)...)
		probes = append(probes, rangeProbes(q, e)...)
	}
	for _, p := range probes[:min(len(probes), maxProbes)] {
		if d.rows(p.sql) == some {
			warnings = append(warnings, p.Warning)
		}
	}
	return warnings
}

// timeProbes asks whether a date function meets a stored value that it cannot read.
func timeProbes(q *syntax.Query, e *syntax.Expr) []probe {
	at := e.Function().Place(function.Time)
	if at < 0 || len(e.Args) <= at {
		return nil
	}
	table, x := overOneTable(q, e.Args[at])
	if table == nil {
		return nil
	}
	read := x
	if len(e.Args) > at+1 && slices.Contains([]string{"unixepoch", "auto"}, schema.Fold(e.Args[at+1].Value.String())) {
		read += ", " + e.Args[at+1].Value.SQL()
	}
	return []probe{{
		Warning: verb.Warning{Code: UnreadableTime, Message: fmt.Sprintf(
			"in some rows of %s, %.200s is a value that %s() cannot read and turns into NULL; it reads YYYY-MM-DD HH:MM:SS, "+
				"and seconds since 1970 only with 'unixepoch'", table.Name, x, e.Name)},
		sql: fmt.Sprintf("SELECT 1 FROM %s WHERE (%s) <> '' AND julianday(%s) IS NULL", syntax.Name(table.Name), x, read),
	}}
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// rangeProbes asks whether a column that is ordered against a date holds times that are written in another way.
func rangeProbes(q *syntax.Query, e *syntax.Expr) []probe {
	isDate := func(x *syntax.Expr) bool {
		return x.Kind == syntax.Literal && isoDate.MatchString(x.Value.String()) ||
			x.Function().Result == function.Time && x.Name != "time" && x.Name != "current_time"
	}
	orders := e.Kind == syntax.Between || e.Kind == syntax.Binary && slices.Contains([]string{"<", "<=", ">", ">="}, e.Op)
	at := slices.IndexFunc(e.Args, func(x *syntax.Expr) bool { return stored(x).Column != nil })
	if !orders || at < 0 || !slices.ContainsFunc(e.Args, isDate) {
		return nil
	}
	table, x := overOneTable(q, e.Args[at])
	if table == nil {
		return nil
	}
	return []probe{{
		Warning: verb.Warning{Code: UnreadableTime, Message: fmt.Sprintf(
			"in some rows of %s, %.200s does not begin with YYYY-MM-DD, so it does not compare with a date in the order of time", table.Name, x)},
		sql: fmt.Sprintf("SELECT 1 FROM %s WHERE %s <> '' AND %[2]s NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'",
			syntax.Name(table.Name), x),
	}}
}
