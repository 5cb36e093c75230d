package rows

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// period is the stretch of time that a literal names: a year, a month, a day or an instant.
type period struct {
	start, next time.Time
	days        int
}

func periodOf(text string) (period, bool) {
	text = strings.TrimRight(strings.NewReplacer("T", " ", "/", "-").Replace(text), "Z-% ")
	if len(text) < 4 || text[0] != '1' && text[0] != '2' {
		return period{}, false
	}
	for _, form := range []struct {
		layout              string
		years, months, days int
	}{
		{"2006", 1, 0, 0}, {"2006-1", 0, 1, 0}, {"200601", 0, 1, 0}, {"2006-1-2", 0, 0, 1}, {"20060102", 0, 0, 1},
		{"2006-1-2 15:04:05", 0, 0, 0}, {"2006-1-2 15:04", 0, 0, 0}, {"2006-1-2 15", 0, 0, 0},
	} {
		if start, err := time.Parse(form.layout, text); err == nil {
			p := period{start, start.AddDate(form.years, form.months, form.days), 365*form.years + 30*form.months + form.days}
			if p.days == 0 {
				p.next = start.Add(time.Second)
			} else if p.days == 1 && !strings.Contains(text, "-") {
				p.days = 2 // Digits alone may be no date at all, so they never stand for one exactly.
			}
			return p, true
		}
	}
	return period{}, false
}

// instantsFor returns the moments at the edges of every period that the hints name, and
// the months, days and hours that their small numbers may mean.
func instantsFor(h hints, first time.Time) []time.Time {
	texts := slices.Clone(h.patterns)
	for _, v := range h.literals {
		texts = append(texts, v.String())
	}
	for _, p := range h.pieces {
		texts = append(texts, p.text)
	}
	var instants, anchors []time.Time
	var parts []int
	for _, text := range texts {
		if p, ok := periodOf(text); ok {
			last := p.next.Add(-time.Second)
			anchors = appendNew(anchors, p.start)
			instants = append(instants, p.start, p.start.Add(-time.Second), p.start.Add(p.next.Sub(p.start)/2).Truncate(time.Second),
				last, last.Truncate(24*time.Hour), p.next, p.next.Add(36*time.Hour))
		} else if n, err := strconv.Atoi(strings.Trim(text, "-:/ ")); err == nil && n >= 0 && n < 60 {
			parts = appendNew(parts, n)
		} else if t, err := time.Parse("01-02", strings.Trim(text, "-")); err == nil {
			instants = append(instants, t.AddDate(first.Year(), 0, 0))
		}
	}
	const few = 6
	parts = parts[:min(len(parts), few)]
	if len(anchors) == 0 {
		anchors = append(anchors, first)
	}
	for _, a := range anchors[:min(len(anchors), few)] {
		for _, n := range parts {
			for _, near := range []int{n, n - 1, n + 1} {
				instants = append(instants,
					time.Date(a.Year(), time.Month(near), 15, 12, 0, 0, 0, time.UTC), a.AddDate(0, 0, near-a.Day()),
					a.Add(time.Duration(near)*time.Hour), a.AddDate(0, 0, near-int(a.Weekday())+7))
			}
			for _, day := range parts {
				weekday := a.AddDate(0, 0, n-int(a.Weekday())+7)
				instants = append(instants, time.Date(a.Year(), time.Month(n), day, 12, 0, 0, 0, time.UTC),
					weekday.Add(time.Duration(day)*time.Hour), weekday.Add(time.Duration(day+1)*time.Hour))
			}
		}
	}
	for _, shift := range h.shifts {
		for _, t := range slices.Concat(thin(instants), anchors[:1]) {
			instants = append(instants, t.Add(-shift), t.Add(-shift-time.Second))
		}
	}
	if h.monthly {
		instants = append(instants, monthEnds(anchors[0].Year())...)
	}
	return distinct(instants)
}

// monthEnds are the days on which a month is not thirty days, or has no day of the same number before or after it.
func monthEnds(year int) []time.Time {
	at := func(month time.Month, day int) time.Time { return time.Date(year, month, day, 12, 0, 0, 0, time.UTC) }
	leap := time.Date(year-year%4, time.February, 29, 12, 0, 0, 0, time.UTC)
	return []time.Time{at(time.January, 31), at(time.March, 0), at(time.March, 1), at(time.March, 31), at(time.April, 30), at(time.December, 31), leap}
}

func (f format) first() time.Time {
	if f.start.IsZero() {
		return firstDate
	}
	return f.start
}

// startAmong returns the first ordinary date for a column of the user's values, or zero if they are no dates.
// It is near the middle one, and tells only in which stretch of yearsBlurred years that lies.
func (f format) startAmong(values []sandbox.Value) time.Time {
	var years []int
	for i := 0; i < len(values) && f.layout != ""; i++ {
		if t, ok := f.instant(values[i]); ok && t.Year() >= yearsBlurred {
			years = append(years, t.Year())
		}
	}
	if len(years) == 0 {
		return time.Time{}
	}
	slices.Sort(years)
	return startIn(years[len(years)/2] / yearsBlurred * yearsBlurred)
}

func startIn(year int) time.Time { return firstDate.AddDate(year-firstDate.Year(), 0, 0) }

var east, west = time.FixedZone("EET", 2*60*60), time.FixedZone("EST", -5*60*60)

func (f format) hasOffset() bool { return strings.Contains(f.layout, "-07") }

// edgeInstants are the same day at another hour, the turn of a year, the same day in other years, the ends of
// months, and today. Where the layout has an offset, some fall on another day than they do in UTC.
func (f format) edgeInstants(now time.Time) []time.Time {
	first := f.first()
	year, today := time.Date(first.Year()+1, time.January, 1, 0, 0, 0, 0, time.UTC), now.UTC().Truncate(day)
	instants := []time.Time{
		first, first.Add(20 * time.Hour), year, year.Add(-time.Second), first.AddDate(1, 0, 0), first.AddDate(-40, 9, 0),
		today, today.Add(time.Hour), year.AddDate(0, -11, -1), year.AddDate(0, -9, -1),
	}
	if f.hasOffset() {
		instants = append(instants, first.Add(-time.Hour).In(east), first.Add(26*time.Hour).In(west), first.Add(8*time.Hour).In(east), year.In(west))
	}
	return instants
}

var strftimeLayout = strings.NewReplacer("%Y", "2006", "%m", "01", "%d", "02", "%H", "15", "%M", "04", "%S", "05", "%f", "05.000",
	"%F", time.DateOnly, "%T", time.TimeOnly, "%R", "15:04")

// layoutOfCall returns the layout of what a date function returns, or "".
func layoutOfCall(e *syntax.Expr) string {
	if e.Name == "strftime" {
		if layout := strftimeLayout.Replace(e.Args[0].Value.String()); !strings.Contains(layout, "%") {
			return layout
		}
	}
	return map[string]string{"date": time.DateOnly, "datetime": time.DateTime, "time": time.TimeOnly}[e.Name]
}

// otherLayouts writes dates in the other ways that a column with no rows might use.
func otherLayouts(f format, dates []sandbox.Value) []sandbox.Value {
	var others []sandbox.Value
	for _, v := range dates {
		t, _ := f.instant(v)
		switch f.layout {
		case time.DateOnly:
			others = appendNew(others, sandbox.Text(t.Add(12*time.Hour).Format(time.DateTime)))
		case time.DateTime:
			others = appendNew(others, sandbox.Text(t.Format(time.DateOnly)))
		case time.TimeOnly:
			others = appendNew(others, sandbox.Text(strings.TrimPrefix(t.Format(time.TimeOnly), "0")))
		}
	}
	return others
}
