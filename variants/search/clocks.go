package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
)

// The clock is searched from the start of the present day on, and at the moments that the statements name.

const day = 24 * time.Hour

// edgeClocks are the moments at which calendars go wrong. They are tried whatever the statements say,
// since a difference may lie in how a row meets the clock.
func edgeClocks(start time.Time) []time.Time {
	today := start.Truncate(day)
	next := func(test func(time.Time) bool) time.Time {
		d := today
		for !test(d) {
			d = d.Add(day)
		}
		return d
	}
	date := func(month time.Month, dayOfMonth int) time.Time {
		return next(func(d time.Time) bool { return d.Month() == month && d.Day() == dayOfMonth })
	}
	sunday := next(func(d time.Time) bool { return d.Weekday() == time.Sunday })
	return []time.Time{
		today, today.Add(day - time.Second/2), today.Add(6*time.Hour + 37*time.Minute + 41*time.Second),
		sunday.Add(day / 2), sunday.Add(day + time.Hour),
		date(time.December, 31).Add(23 * time.Hour), date(time.January, 1).Add(time.Hour), date(time.January, 31).Add(day / 2),
		date(time.February, 29).Add(day / 2), date(time.March, 1).Add(day / 2), date(time.March, 31).Add(day / 2),
	}
}

// tellingClocks steers by the statements. It takes their expressions that depend on nothing but the clock and the zone,
// evaluates them at many moments, and keeps each moment at which they stand to each other in a new way.
// So date('now') beside date('now', '-5 hours') gives one early in the morning.
func tellingClocks(conn *sandbox.Conn, statements []*judge.Statement, start time.Time, zones []string) ([]value.Environment, error) {
	terms, named := clockTerms(statements)
	if len(terms) == 0 {
		return nil, nil
	}
	probe, err := conn.Prepare("SELECT " + strings.Join(terms, ", "))
	if err != nil {
		return nil, sandbox.UnlessFailure(err)
	}
	defer probe.Close()
	// A moment that shows one new relation comes before those that only combine known ones.
	var novel, combined []value.Environment
	seenRelations, seenWholes := map[relation]bool{}, map[string]bool{}
	for _, e := range candidateClocks(start, zones, named) {
		if err := conn.SetEnvironment(e); err != nil {
			return nil, err
		}
		result, err := probe.Query()
		if sandbox.AsFailure(err) != nil {
			continue
		} else if err != nil {
			return nil, err
		}
		orders := ordersOf(result.Rows[0].Values())
		if seenWholes[string(orders)] {
			continue
		}
		seenWholes[string(orders)] = true
		known := len(seenRelations)
		for place, order := range orders {
			seenRelations[relation{place, order}] = true
		}
		if len(seenRelations) > known {
			novel = append(novel, e)
		} else {
			combined = append(combined, e)
		}
	}
	telling := slices.Concat(novel, combined)
	return telling[:min(len(telling), maxTellingClocks)], nil
}

// relation is one entry of what ordersOf returns.
type relation struct {
	place int
	order byte
}

// ordersOf says how each value stands to zero, and to each value before it: <, = or >, and ? beside a NULL.
func ordersOf(values []value.Value) []byte {
	var orders []byte
	values = append([]value.Value{value.Integer(0)}, values...)
	for i, a := range values {
		for _, b := range values[:i] {
			x, aIsNumber := numberIn(a)
			y, bIsNumber := numberIn(b)
			switch {
			case a.IsNull() || b.IsNull():
				orders = append(orders, '?')
			case aIsNumber && bIsNumber:
				orders = append(orders, "<=>"[1+cmp.Compare(x, y)])
			default:
				orders = append(orders, "<=>"[1+cmp.Compare(a.String(), b.String())])
			}
		}
	}
	return orders
}

func numberIn(v value.Value) (float64, bool) {
	if v.IsNumber() {
		return v.Float(), true
	}
	n, err := strconv.ParseFloat(v.String(), 64)
	return n, err == nil
}

// clockTerms returns the SQL of the expressions that call a date function and read no row, and of the constants
// that those are compared with. It also returns the texts of the constants, which may name a moment.
func clockTerms(statements []*judge.Statement) (terms, named []string) {
	add := func(sql string) {
		if len(terms) < maxClockTerms && !slices.Contains(terms, sql) {
			terms = append(terms, sql)
		}
	}
	for _, statement := range statements {
		q := statement.Syntax()
		if q == nil {
			continue
		}
		own := len(terms)
		for _, e := range q.Exprs {
			sql, closed := closedSQL(q, e, maxAliasDepth)
			if !closed || !callsClock(e) || len(terms)-own >= maxClockTerms/2 {
				continue
			}
			add(sql)
			for _, constant := range constantsBeside(e) {
				add(constant.SQL())
				named = append(named, constant.String())
			}
		}
	}
	return terms, named
}

func callsClock(e *syntax.Expr) bool {
	return e.Has(func(x *syntax.Expr) bool {
		return x.Is(function.Clock) || x.Target != nil && callsClock(x.Target)
	})
}

func constantsBeside(e *syntax.Expr) (constants []value.Value) {
	p := e.Parent
	if p == nil || !p.IsComparison() && p.Kind != syntax.Between && p.Kind != syntax.In && p.Op != "OF" {
		return nil
	}
	for _, other := range p.Args {
		if other.Kind == syntax.Literal {
			constants = append(constants, other.Value)
		}
	}
	return constants
}

// closedSQL writes an expression so that it can stand alone, with what each alias stands for in its place.
// It reports false for one that depends on a row or a parameter.
func closedSQL(q *syntax.Query, e *syntax.Expr, depth int) (string, bool) {
	if e.Target != nil && depth > 0 {
		return closedSQL(q, e.Target, depth-1)
	}
	var edits []syntax.Edit
	open := e.Has(func(x *syntax.Expr) bool {
		if x.Target != nil && depth > 0 {
			sql, closed := closedSQL(q, x.Target, depth-1)
			edits = append(edits, x.Replace(sql))
			return !closed
		}
		return x.Kind == syntax.Column || x.Kind == syntax.Parameter || x.Kind == syntax.Other || x.Kind == syntax.Star ||
			x.Select != nil || x.SpansRows() || x.Is(function.Unsteady)
	})
	if open || e.Kind == syntax.Vector || e.Pos == e.End {
		return "", false
	}
	return fmt.Sprintf("(%s\n)", q.Edited(e.Span, edits...)), true
}

// candidateClocks lists the moments to choose from, the plainest first. Of the texts, some may name one.
func candidateClocks(start time.Time, zones, named []string) []value.Environment {
	today := start.Truncate(day)
	near := append([]time.Time{start}, edgeClocks(start)...)
	for hour := range 24 {
		near = append(near, today.Add(time.Duration(hour)*time.Hour))
	}
	var candidates []value.Environment
	for _, zone := range zones {
		for _, now := range near {
			candidates = append(candidates, value.Environment{Now: now, TimeZone: zone})
		}
	}
	// A day that is added across a change of the clocks is an hour too long or too short.
	for _, e := range inZones(zones, start) {
		for hour := -24; hour <= 24 && !e.Now.Equal(start); hour++ {
			candidates = append(candidates, value.Environment{Now: e.Now.Add(time.Duration(hour) * time.Hour), TimeZone: e.TimeZone})
		}
	}
	var far []time.Time
	// Each date of two years, and each hour of each weekday, with every minute and second.
	for i := range 2 * 366 {
		timeOfDay := time.Duration(i%24)*time.Hour + time.Duration(i%60)*time.Minute + time.Duration(i%61%60)*time.Second
		far = append(far, today.AddDate(0, 0, i).Add(timeOfDay))
	}
	// The weeks of a year are numbered from its first weekday, so each of those is needed.
	for _, years := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 30, 100} {
		newYear := time.Date(today.Year()+years, time.January, 1, 12, 0, 0, 0, time.UTC)
		far = append(far, newYear.Add(-day), newYear)
	}
	for _, text := range named {
		far = append(far, momentsNamedBy(text, today)...)
	}
	for i, now := range far {
		candidates = append(candidates, value.Environment{Now: now, TimeZone: zones[0]})
		if len(zones) > 1 {
			candidates = append(candidates, value.Environment{Now: now, TimeZone: zones[1+i%(len(zones)-1)]})
		}
	}
	return candidates
}

// momentsNamedBy returns the moment that a text names, if any, and its neighbours.
func momentsNamedBy(text string, today time.Time) []time.Time {
	const firstYear, lastYear = 1970, 9000
	moment := momentIn(text, today)
	if moment.Year() < firstYear || moment.Year() > lastYear {
		return nil
	}
	return []time.Time{moment, moment.Add(-time.Second), moment.Add(time.Second), moment.Add(day), moment.AddDate(1, 0, 0)}
}

var momentLayouts = []string{
	time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly, "2006-01", "2006", "20060102", time.TimeOnly, "15:04",
}

// momentIn reads a date, a time of day, which is today's, or a Unix time. It returns zero for any other text.
func momentIn(text string, today time.Time) time.Time {
	const firstUnixTime = 100_000_000 // A smaller number is more likely a duration.
	for _, layout := range momentLayouts {
		moment, err := time.Parse(layout, text)
		if err == nil && moment.Year() == 0 {
			return today.Add(moment.Sub(moment.Truncate(day)))
		} else if err == nil {
			return moment
		}
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds >= firstUnixTime {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Time{}
}
