// Package today asks the user's rows how a statement fits them: which of its constants match no row,
// and what leaves it with no result. It learns only whether a query has a row, so it can quote none.
package today

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The codes of the warnings.
const (
	NoSuchValue    = "no_such_value"
	UnreadableTime = "unreadable_time"
	EmptyResult    = "empty_today"
)

const maxProbes, maxWarnings = 60, 5

// Data asks questions of one connection, within a number of SQLite's steps for them all.
type Data struct {
	conn *sandbox.Conn
	// end is the connection's count of steps at which the budget is spent.
	end   int64
	known map[string]answer
}

// answer says whether a query has a row.
type answer int

const (
	unknown answer = iota
	some
	none
)

// On returns the data of a connection, whose step limit it changes.
func On(conn *sandbox.Conn, steps int64) *Data {
	return &Data{conn: conn, end: conn.Steps() + steps, known: map[string]answer{}}
}

// rows runs a query up to its first row. One that fails, or takes over half of the steps that are left, is unknown.
func (d *Data) rows(sql string) answer {
	if a, asked := d.known[sql]; asked {
		return a
	}
	d.known[sql] = d.run(sql)
	return d.known[sql]
}

func (d *Data) run(sql string) answer {
	steps := (d.end - d.conn.Steps()) / 2
	if steps <= 0 {
		return unknown
	}
	d.conn.LimitSteps(steps)
	stmt, err := d.conn.Compile(sql, sandbox.Allow{})
	if err != nil {
		return unknown
	}
	defer stmt.Close()
	switch found, err := stmt.Any(); {
	case err != nil:
		return unknown
	case found:
		return some
	}
	return none
}

// Fit is how a statement fits today's data.
type Fit struct {
	// Values are the constants that it looks for.
	Values []Value
	// Warnings say which values do not fit. No rewrite mends these, since it would have to quote the data.
	Warnings []verb.Warning
	// Empty ends a sentence about a query that gives nothing, as in "returns no rows today: ...". It is "" for any other.
	Empty string
}

// Fit tries a statement on the data.
func (d *Data) Fit(q *syntax.Query) Fit {
	q = q.Inlined()
	fit := Fit{Values: d.values(q), Empty: d.emptiness(q)}
	var warnings []verb.Warning
	for _, v := range fit.Values {
		if v.Unmatched {
			warnings = append(warnings, v.warning())
		}
	}
	for _, w := range append(warnings, d.unreadableTimes(q)...) {
		if len(fit.Warnings) < maxWarnings && !slices.Contains(fit.Warnings, w) {
			fit.Warnings = append(fit.Warnings, w)
		}
	}
	return fit
}

// AllWarnings returns those about values, and then the one about an empty result, if there is one.
func (f Fit) AllWarnings() []verb.Warning {
	if f.Empty == "" {
		return f.Warnings
	}
	return append(slices.Clip(f.Warnings), verb.Warning{Code: EmptyResult, Message: "the query " + f.Empty})
}
