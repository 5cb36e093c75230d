package domain

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// The layouts of times that are stored as numbers, and three that package time does not name.
const (
	UnixLayout          = "unix"
	MilliLayout         = "unix milliseconds"
	JulianLayout        = "julian"
	CompactNumberLayout = "yyyymmdd"

	CompactLayout  = "20060102"
	MonthLayout    = "2006-01"
	FractionLayout = "2006-01-02 15:04:05.000"
)

// TextLayouts are those that are recognised in a text.
var TextLayouts = []string{
	time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z", "2006-01-02 15:04", "2006-01-02T15:04",
	"2006-01-02 15:04:05.0", FractionLayout, "2006-01-02 15:04:05.000000", "2006-01-02T15:04:05.000",
	"2006-01-02T15:04:05.000Z", "2006-01-02T15:04:05.000000", "2006-01-02T15:04:05.000000Z",
	"2006-01-02T15:04:05-07:00", "2006-01-02 15:04:05-07:00", "2006-01-02T15:04:05.000-07:00", "2006-01-02 15:04:05 -0700 MST",
	MonthLayout, "2006/01/02", "2006/01/02 15:04:05", "2006/1/2",
	"01/02/2006", "02/01/2006", "1/2/2006", "2/1/2006", "01/02/2006 15:04", "1/2/2006 15:04", "01/02/2006 15:04:05",
	"02/01/2006 15:04:05", "02.01.2006", "02.01.2006 15:04", "02.01.2006 15:04:05", "02-01-2006", "02-Jan-2006",
	"2 January 2006", "January 2, 2006", "Jan 2, 2006", "2 Jan 2006", time.TimeOnly, "15:04",
}

const (
	day           = 24 * time.Hour
	secondsPerDay = 24 * 60 * 60
	unixEpochDay  = 2440587.5
	// yearsBlurred is how roughly invented dates follow the years of the user's own.
	yearsBlurred = 5
)

var firstDate = time.Date(2001, time.February, 3, 0, 0, 0, 0, time.UTC)

// Write returns a time in the format's layout.
func (f Format) Write(t time.Time) value.Value {
	switch f.Layout {
	case UnixLayout:
		return value.Integer(t.Unix())
	case MilliLayout:
		return value.Integer(t.UnixMilli())
	case JulianLayout:
		return value.Real(float64(t.Unix())/secondsPerDay + unixEpochDay)
	case CompactNumberLayout:
		n, _ := strconv.ParseInt(t.Format(CompactLayout), 10, 64) // It is digits alone.
		return value.Integer(n)
	}
	return value.Text(t.Format(f.Layout))
}

// Read is the inverse of Write.
func (f Format) Read(v value.Value) (time.Time, bool) {
	layout := f.Layout
	switch layout {
	case UnixLayout:
		return time.Unix(v.Int(), 0).UTC(), v.IsNumber()
	case MilliLayout:
		return time.UnixMilli(v.Int()).UTC(), v.IsNumber()
	case JulianLayout:
		return time.Unix(int64(math.Round((v.Float()-unixEpochDay)*secondsPerDay)), 0).UTC(), v.IsNumber()
	case CompactNumberLayout:
		layout = CompactLayout
	}
	t, err := time.ParseInLocation(layout, v.String(), time.UTC)
	return t, err == nil && t.Format(layout) == v.String()
}

func isCompactDate(v value.Value) bool {
	t, ok := Format{Layout: CompactLayout}.Read(v)
	return ok && t.Year() >= 1900 && t.Year() <= 2100
}

// LayoutOf returns the layout of at least half of some texts, or "".
func LayoutOf(texts ...string) string {
	mayBeTime := func(text string) bool {
		return len(text) >= len("15:04") && strings.ContainsAny(text, "012") && strings.ContainsAny(text, "-/:. ")
	}
	if !most(texts, mayBeTime) {
		return ""
	}
	best, bestCount := "", 0
	for _, layout := range TextLayouts {
		count := 0
		for i, text := range texts {
			if _, ok := (Format{Layout: layout}).Read(value.Text(text)); ok {
				count++
			} else if i-count > len(texts)/2 {
				break
			}
		}
		if count > bestCount && 2*count >= len(texts) {
			best, bestCount = layout, count
		}
		if count == len(texts) {
			break
		}
	}
	return best
}

// EpochOf returns the numeric layout that some numbers would suit, if they are times at all, or "".
func EpochOf(values ...value.Value) string {
	ranges := []struct {
		layout    string
		low, high float64
	}{{UnixLayout, 1e8, 5e9}, {MilliLayout, 1e11, 5e12}, {JulianLayout, 2.3e6, 2.6e6}}
	for _, r := range ranges {
		if lists.All(values, func(v value.Value) bool { return v.Float() >= r.low && v.Float() <= r.high }) {
			return r.layout
		}
	}
	return ""
}

// StartAmong returns the first ordinary date for a column of the user's values, or zero if they are no times.
// It is near the middle one, and tells only in which stretch of a few years that lies.
func StartAmong(layout string, values []value.Value) time.Time {
	if layout == "" {
		return time.Time{}
	}
	var years []int
	for _, v := range values {
		if t, ok := (Format{Layout: layout}).Read(v); ok && t.Year() >= yearsBlurred {
			years = append(years, t.Year())
		}
	}
	if len(years) == 0 {
		return time.Time{}
	}
	slices.Sort(years)
	return StartIn(years[len(years)/2] / yearsBlurred * yearsBlurred)
}

// StartIn returns the first ordinary date in a year.
func StartIn(year int) time.Time { return firstDate.AddDate(year-firstDate.Year(), 0, 0) }

// Period is the stretch of time that a literal names: a year, a month, a day or an instant.
type Period struct {
	Start, Next time.Time
	// IsDate is set for a day or an instant. Digits alone may be no time at all, so they never are one.
	IsDate bool
}

var periodForms = []struct {
	layout              string
	years, months, days int
	isDate              bool
}{
	{"2006", 1, 0, 0, false}, {"2006-1", 0, 1, 0, false}, {"200601", 0, 1, 0, false},
	{"2006-1-2", 0, 0, 1, true}, {CompactLayout, 0, 0, 1, false},
	{"2006-1-2 15:04:05", 0, 0, 0, true}, {"2006-1-2 15:04", 0, 0, 0, true}, {"2006-1-2 15", 0, 0, 0, true},
}

var plainSeparators = strings.NewReplacer("T", " ", "/", "-")

// PeriodOf reads a literal, or the start of a pattern, as a period.
func PeriodOf(text string) (Period, bool) {
	if len(text) < len("2006") || text[0] != '1' && text[0] != '2' {
		return Period{}, false
	}
	text = strings.TrimRight(plainSeparators.Replace(text), "Z-% ")
	for _, form := range periodForms {
		start, err := time.Parse(form.layout, text)
		if err != nil {
			continue
		}
		next := start.AddDate(form.years, form.months, form.days)
		if next.Equal(start) {
			next = start.Add(time.Second)
		}
		return Period{start, next, form.isDate}, true
	}
	return Period{}, false
}
