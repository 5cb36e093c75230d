package domain

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// moment holds dates and times in one layout.
type moment struct {
	Format
	column Column
}

var east, west = time.FixedZone("EET", 2*60*60), time.FixedZone("EST", -5*60*60)

func (d *moment) first() time.Time {
	if d.Start.IsZero() {
		return firstDate
	}
	return d.Start
}

func (d *moment) hasOffset() bool { return strings.Contains(d.Layout, "-07") }

// Ordinary takes steps that pass through other days, months and years.
func (d *moment) Ordinary(k int) value.Value {
	const fewYears, manyYears = 1500, 25000
	h := d.column.Hints
	var days int
	switch {
	case d.Layout == MonthLayout:
		days = 31 * k
	case k < PlainValues:
		days = []int{0, 1, 35, 400}[k%4] + k/4*3
	case slices.Contains(h.Layouts, "2006") || slices.Contains(h.Cuts, len("2006")+1):
		days = -(k * 397 % manyYears) // Its years are told apart.
	default:
		days = -(k * 31 % fewYears) - k/fewYears*fewYears
	}
	clock := time.Duration(9+k%8)*time.Hour + time.Duration(k%4*15+k/8%15)*time.Minute
	return d.Write(d.first().AddDate(0, 0, days).Add(clock))
}

func (d *moment) Fit(v value.Value) (value.Value, bool) {
	if v.Kind() == value.KindBlob {
		return v, false
	}
	if t, ok := d.Read(v); ok {
		return d.Write(t), true
	}
	if p, ok := PeriodOf(v.String()); ok && p.IsDate {
		return d.Write(p.Start), true
	}
	return v, false
}

func (d *moment) Around(h Hints) []value.Value {
	values := d.writeAll(instantsAround(h, d.first()))
	for _, v := range h.Literals {
		if t, ok := d.Read(v); ok {
			values = append(values, v, d.Write(t.Add(-day)), d.Write(t.Add(day)))
		}
	}
	for _, v := range textsAround(h, d.Ordinary(0).String()) {
		if _, ok := d.Read(v); ok {
			values = append(values, v)
		}
	}
	return values
}

func (d *moment) writeAll(instants []time.Time) []value.Value {
	values := make([]value.Value, len(instants))
	for i, t := range instants {
		values[i] = d.Write(t)
	}
	return lists.Distinct(values)
}

// instantsAround returns the moments at the edges of every period that the hints name, and
// the months, days and hours that their small numbers may mean.
func instantsAround(h Hints, first time.Time) []time.Time {
	const few = 6
	texts := slices.Clone(h.Matches)
	for _, v := range h.Literals {
		texts = append(texts, v.String())
	}
	for _, p := range h.Pieces {
		texts = append(texts, p.Text)
	}
	var instants, starts []time.Time
	var parts []int
	for _, text := range texts {
		if p, ok := PeriodOf(text); ok {
			starts = lists.Add(starts, p.Start)
			instants = append(instants, p.edges()...)
		} else if n, err := strconv.Atoi(strings.Trim(text, "-:/ ")); err == nil && n >= 0 && n < 60 {
			parts = lists.Add(parts, n)
		} else if t, err := time.Parse("01-02", strings.Trim(text, "-")); err == nil {
			instants = append(instants, t.AddDate(first.Year(), 0, 0))
		}
	}
	if len(starts) == 0 {
		starts = append(starts, first)
	}
	for _, start := range lists.First(starts, few) {
		instants = append(instants, withParts(start, lists.First(parts, few))...)
	}
	for _, shift := range h.Shifts {
		for _, t := range slices.Concat(lists.Thin(instants), starts[:1]) {
			instants = append(instants, t.Add(-shift), t.Add(-shift-time.Second))
		}
	}
	return instants
}

func (p Period) edges() []time.Time {
	middle := p.Start.Add(p.Next.Sub(p.Start) / 2).Truncate(time.Second)
	last := p.Next.Add(-time.Second)
	return []time.Time{p.Start, p.Start.Add(-time.Second), middle, last, last.Truncate(day), p.Next, p.Next.Add(36 * time.Hour)}
}

// withParts reads each number as a month, a day, an hour and a weekday near a date, and each pair as two of those.
func withParts(date time.Time, parts []int) []time.Time {
	noon := func(month, day int) time.Time {
		return time.Date(date.Year(), time.Month(month), day, 12, 0, 0, 0, time.UTC)
	}
	weekday := func(n int) time.Time { return date.AddDate(0, 0, n-int(date.Weekday())+7) }
	hours := func(n int) time.Duration { return time.Duration(n) * time.Hour }
	var instants []time.Time
	for _, n := range parts {
		for _, near := range []int{n, n - 1, n + 1} {
			instants = append(instants, noon(near, 15), date.AddDate(0, 0, near-date.Day()), date.Add(hours(near)), weekday(near))
		}
		for _, m := range parts {
			instants = append(instants, noon(n, m), weekday(n).Add(hours(m)), weekday(n).Add(hours(m+1)))
		}
	}
	return instants
}

// Relaxed has the placeholders that the statements expect. It also writes times in the other
// way that a column with no rows might use, unless its type settles the layout.
func (d *moment) Relaxed(h Hints) []value.Value {
	if d.IsNumber() {
		return nil
	}
	others := slices.Clone(d.column.Hints.Placeholders)
	if d.Seen || d.column.Affinity == schema.Integer || d.column.DateOnly {
		return textValues(others)
	}
	for _, v := range append(d.Around(h), d.Ordinary(0), d.Ordinary(1)) {
		t, _ := d.Read(v)
		switch d.Layout {
		case time.DateOnly:
			others = append(others, t.Add(12*time.Hour).Format(time.DateTime))
		case time.DateTime:
			others = append(others, t.Format(time.DateOnly))
		case time.TimeOnly:
			others = append(others, strings.TrimPrefix(t.Format(time.TimeOnly), "0"))
		}
	}
	return textValues(others)
}

// Edge is the same day at another hour, the turn of a year, the same day in another year, the end of
// a month, or today. Where the layout has an offset, some fall on another day than they do in UTC.
func (d *moment) Edge(r *rand.Rand, _ value.Value, now time.Time) value.Value {
	first, today := d.first(), now.UTC().Truncate(day)
	year := newYear(first.Year() + 1)
	instants := []time.Time{
		first, first.Add(20 * time.Hour), year, year.Add(-time.Second), first.AddDate(1, 0, 0), first.AddDate(-40, 9, 0),
		today, today.Add(time.Hour), year.AddDate(0, -11, -1), year.AddDate(0, -9, -1),
	}
	if d.hasOffset() {
		instants = append(instants, first.Add(-time.Hour).In(east), first.Add(26*time.Hour).
			In(west), first.Add(8*time.Hour).In(east), year.In(west))
	}
	return d.Write(dice.Pick(r, instants))
}

func newYear(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }

var nearDistances = []time.Duration{
	time.Second, time.Minute, 20 * time.Minute, time.Hour, 5 * time.Hour, day, day, 7 * day, 30 * day, 31 * day,
}

// Near is a moment or some days away, or the same moment in another zone.
func (d *moment) Near(r *rand.Rand, v value.Value) (value.Value, bool) {
	const chanceOtherZone = 0.3
	t, ok := d.Read(v)
	if d.hasOffset() && dice.Chance(r, chanceOtherZone) {
		return d.Write(t.In(dice.Pick(r, []*time.Location{east, west}))), ok
	}
	return d.Write(t.Add(time.Duration(sign(r)) * dice.Pick(r, nearDistances))), ok
}

// Unusual goes through the week, the clock and the calendar, and as far as each constant may mean in any unit.
func (d *moment) Unusual(v value.Value, c Constants) []value.Value {
	t, ok := d.Read(v)
	if !ok {
		t = d.first()
	}
	instants := interleave(slices.Concat(aroundZoneChange(c), atTimesOfDay(t, c), throughWeek(t), throughDay(t), distancesFrom(t, c)), throughYears(t))
	instants = append(instants, distancesFrom(c.Now.UTC(), c)...)
	if d.hasOffset() {
		instants = append(instants, t.In(east), t.In(west), t.Truncate(day).In(west), t.Truncate(day).Add(-time.Second).In(east))
	}
	// A time of day has the year 0. Other years stay within those that every layout can write.
	isSane := func(u time.Time) bool { return u.Year() == t.Year() || u.Year() >= 1900 && u.Year() <= 2200 }
	return d.writeAll(lists.Filter(instants, isSane))
}

// aroundZoneChange returns times near the clock, if the zone matters. A search sets that to the moments at which an offset changes.
// In UTC those lie just around it, and in local time some hours away.
func aroundZoneChange(c Constants) []time.Time {
	isZone := func(text string) bool { return strings.EqualFold(text, "localtime") || strings.EqualFold(text, "utc") }
	if !slices.ContainsFunc(c.Texts, isZone) {
		return nil
	}
	now := c.Now.UTC()
	instants := []time.Time{now.Add(-time.Minute), now}
	for hours := range 6 {
		distance := time.Duration(hours)*time.Hour + time.Hour/2
		instants = append(instants, now.Add(distance), now.Add(-distance))
	}
	return instants
}

// atTimesOfDay returns the day of t at each time that a constant names, and a second to either side.
func atTimesOfDay(t time.Time, c Constants) []time.Time {
	var instants []time.Time
	for _, text := range c.Texts {
		for _, layout := range []string{time.TimeOnly, "15:04"} {
			if named, err := time.Parse(layout, text); err == nil {
				at := t.Truncate(day).Add(named.Sub(named.Truncate(day)))
				instants = append(instants, at, at.Add(time.Second), at.Add(-time.Second))
			}
		}
	}
	return instants
}

func throughWeek(t time.Time) []time.Time {
	var instants []time.Time
	for _, days := range []int{1, -1, 2, 3, 4, 5, 6, 7} {
		instants = append(instants, t.AddDate(0, 0, days))
	}
	return instants
}

func throughDay(t time.Time) []time.Time {
	midnight := t.Truncate(day)
	return []time.Time{
		midnight, midnight.Add(day - time.Second), midnight.Add(12 * time.Hour), midnight.Add(13*time.Hour + 45*time.Minute),
		t.Add(time.Second), t.Add(31 * time.Second), t.Add(-time.Second), t.Add(31 * time.Minute), t.Add(time.Hour),
		t.Add(600 * time.Millisecond), midnight.Add(day - time.Millisecond),
	}
}

// throughYears has the end of each month, a leap day, and both sides of New Years that fall on each day of the week.
func throughYears(t time.Time) []time.Time {
	clock := t.Sub(t.Truncate(day))
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Add(clock)
	}
	year := t.Year()
	instants := []time.Time{on(year, time.December, 31), on(year+1, time.January, 1), on(year+4-year%4, time.February, 29)}
	for month := time.January; month <= time.December; month++ {
		instants = append(instants, on(year, month+1, 0), on(year, month, 1))
	}
	for later := 1; later <= 6; later++ {
		instants = append(instants, on(year+later, time.December, 31), on(year+later+1, time.January, 1))
	}
	instants = append(instants, on(year, time.December, 29), on(year+1, time.January, 3), on(year, time.January, 30))
	instants = append(instants, on(year, time.January, 11), on(1965, time.March, 4)) // Without zeros, 1-11 reads as 11-1 does.
	instants = append(instants, on(2100, time.January, 1))                           // That is no leap year.
	return append(instants, t.AddDate(0, 1, 0), t.AddDate(1, 0, 0),
		t.AddDate(1, 0, -1), t.AddDate(-1, 0, 0), t.AddDate(-30, 0, 0), t.AddDate(100, 0, 0))
}

func distancesFrom(t time.Time, c Constants) []time.Time {
	const mostSeconds, mostDays, mostMonths = 1 << 30, 40_000, 120
	instants := []time.Time{t}
	for _, size := range c.sizes(mostSeconds) {
		for _, n := range []int{size, -size, size + 1, -size - 1} {
			instants = append(instants, t.Add(time.Duration(n)*time.Second))
			if size < mostDays {
				instants = append(instants, t.AddDate(0, 0, n), t.Add(time.Duration(n)*time.Hour), t.Add(time.Duration(n)*time.Minute))
			}
			if size <= mostMonths {
				instants = append(instants, t.AddDate(0, n, 0), t.AddDate(n, 0, 0))
			}
		}
	}
	return instants
}

func (d *moment) Line() Line { return d }

func (d *moment) At(x float64) (value.Value, bool) {
	const mostDays = 300_000
	if math.IsNaN(x) || math.Abs(x) >= mostDays {
		return value.Value{}, false
	}
	return d.Write(time.Unix(d.first().Unix()+int64(math.Round(x*secondsPerDay)), 0).UTC()), true
}

func (d *moment) Position(v value.Value) (float64, bool) {
	t, ok := d.Read(v)
	return float64(t.Unix()-d.first().Unix()) / secondsPerDay, ok
}

func (d *moment) Step() float64 {
	if d.Write(firstDate) == d.Write(firstDate.Add(time.Second)) {
		return 1
	}
	return 1.0 / secondsPerDay
}
