package audit

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The codes of the warnings about today's values.
const (
	noSuchValue    = "no_such_value"
	unreadableTime = "unreadable_time"
)

const maxProbes, maxWarnings = 60, 5

// probe is a warning that is due if a query on today's data has a row. It quotes the statement, never the data.
type probe struct {
	verb.Warning
	sql string
}

// probeValues warns where today's values do not fit the statement. No rewrite mends these, since
// it would have to quote the data.
func (a *audit) probeValues(ctx context.Context) error {
	for _, p := range probesOf(a.draft.Inlined()) {
		due, failure, err := onToday(ctx, a, probeShare, func(conn *sandbox.Conn) (bool, error) {
			stmt, err := conn.Compile(p.sql)
			if err != nil {
				return false, err
			}
			defer stmt.Close()
			return stmt.Any()
		})
		if err != nil || len(a.Warnings) == maxWarnings {
			return err
		}
		if due && failure == nil {
			a.Warnings = append(a.Warnings, p.Warning)
		}
	}
	return nil
}

func probesOf(q *syntax.Query) []probe {
	var probes []probe
	for _, e := range q.Exprs {
		for _, p := range slices.Concat(valueProbes(q, e), timeProbes(q, e), rangeProbes(q, e)) {
			if len(probes) < maxProbes && !slices.Contains(probes, p) {
				probes = append(probes, p)
			}
		}
	}
	return probes
}

// valueProbes asks, for each literal that a condition looks for, whether a table with rows has none that matches.
func valueProbes(q *syntax.Query, e *syntax.Expr) (probes []probe) {
	const mostInList = 20
	args, op := e.Args, "="
	switch {
	case e.Kind == syntax.Binary && (e.Op == "=" || e.Op == "<>" || e.Op == "IS"):
		if args[0].Kind == syntax.Literal {
			args = []*syntax.Expr{args[1], args[0]}
		}
	case e.Kind == syntax.Like && len(args) == 2 && (e.Op == "LIKE" || e.Op == "GLOB"):
		op = e.Op
	case e.Kind == syntax.Case && e.Op == "OF":
		args = args[:1:1]
		for i := 1; i+1 < len(e.Args); i += 2 {
			args = append(args, e.Args[i])
		}
	case e.Kind != syntax.In || len(args) > mostInList:
		return nil
	}
	table, x := overOneTable(q, args[0])
	for _, literal := range args[1:] {
		// Nobody misspells '' or 0, and to rule them out is a precaution.
		if text := literal.Value.String(); table == nil || literal.Kind != syntax.Literal || literal.Value.IsNull() || text == "" || text == "0" {
			continue
		}
		name, condition := syntax.Name(table.Name), x+" "+op+" "+literal.Value.SQL()
		probes = append(probes, probe{
			Warning: verb.Warning{Code: noSuchValue, Message: fmt.Sprintf(
				"no row of %s meets %.200s today; check how the column spells that value", table.Name, condition)},
			sql: fmt.Sprintf("SELECT 1 WHERE EXISTS (SELECT 1 FROM %s) AND NOT EXISTS (SELECT 1 FROM %[1]s WHERE (%s) %s %s)", name, x, op, literal.Value.SQL()),
		})
	}
	return probes
}

// timeArguments gives the place of the time among the arguments of each date function.
var timeArguments = map[string]int{"date": 0, "time": 0, "datetime": 0, "julianday": 0, "unixepoch": 0, "strftime": 1}

// timeProbes asks whether a date function meets a stored value that it cannot read.
func timeProbes(q *syntax.Query, e *syntax.Expr) []probe {
	at, reads := timeArguments[e.Name]
	if e.Kind != syntax.Call || !reads || len(e.Args) <= at {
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
		Warning: verb.Warning{Code: unreadableTime, Message: fmt.Sprintf(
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
			x.Kind == syntax.Call && slices.Contains([]string{"date", "datetime", "current_date", "current_timestamp"}, x.Name)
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
		Warning: verb.Warning{Code: unreadableTime, Message: fmt.Sprintf(
			"in some rows of %s, %.200s does not begin with YYYY-MM-DD, so it does not compare with a date in the order of time", table.Name, x)},
		sql: fmt.Sprintf("SELECT 1 FROM %s WHERE %s <> '' AND %[2]s NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'", syntax.Name(table.Name), x),
	}}
}

// overOneTable spells an expression for a query on the one table whose row it depends on.
// The table is nil if there is none, or if the expression may have a value that no such row gives.
func overOneTable(q *syntax.Query, e *syntax.Expr) (*schema.Table, string) {
	var source *syntax.Source
	var edits []syntax.Edit
	e = stored(e)
	foreign := e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return x.Aggregate || x.Window != nil || x.Select != nil || x.Kind == syntax.Parameter || x.Kind == syntax.Case ||
				x.Kind == syntax.IsNull || x.Kind == syntax.Call && slices.Contains([]string{"coalesce", "ifnull", "iif"}, x.Name)
		}
		column := stored(x)
		if column.Column == nil || column.Column.Table.Virtual || source != nil && source != column.Source {
			return true
		}
		source, edits = column.Source, append(edits, x.Replace(syntax.Name(column.Column.Name)))
		return false
	})
	switch {
	case foreign || source == nil:
		return nil, ""
	case e.Kind == syntax.Column:
		return source.Table, edits[0].Text
	}
	return source.Table, q.Edited(e.Span, edits...)
}

// stored follows a column through subqueries, but not into one branch of several.
func stored(e *syntax.Expr) *syntax.Expr {
	for e.Target != nil && len(e.Target.Core.Select.Cores) == 1 {
		e = e.Target
	}
	return e
}
