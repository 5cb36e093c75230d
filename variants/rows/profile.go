package rows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// This is the only file that looks at the user's values, and only a format leaves it. That of
// a date includes, roughly, the year in the middle of the sample.

// profile is what a sample of today's rows says about a column.
type profile struct {
	format format
	// full is set if the table has rows and the sample holds no NULL, and more if the table may go on beyond it.
	full, more bool
	// epoch is the numeric date layout that the values would suit, if they are dates at all.
	epoch string
}

// profile looks at the first rows of the column's table and, if told to and they hold only NULLs there, further on.
func (t *today) profile(c *schema.Column, further bool) (profile, error) {
	if c == rowID {
		return profile{}, nil
	}
	profiles, err := snapshot.Fact(t.ctx, t.db, c.Table, func(conn *sandbox.Conn) ([]profile, error) {
		return sample(conn, c.Table.Columns, "")
	})
	if err != nil {
		return profile{}, err
	}
	if p := profiles[c.Index]; p.format.seen || !p.more || !further {
		return p, nil
	}
	return snapshot.Fact(t.ctx, t.db, c, func(conn *sandbox.Conn) (profile, error) {
		later, err := sample(conn, []*schema.Column{c}, "WHERE "+schema.Quote(c.Name)+" <> ''")
		later[0].full = false
		return later[0], err
	})
}

func sample(conn *sandbox.Conn, columns []*schema.Column, where string) ([]profile, error) {
	profiles, heads := make([]profile, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		heads[i] = fmt.Sprintf("CASE typeof(%[1]s) WHEN 'text' THEN substr(%[1]s, 1, 64) WHEN 'blob' THEN x'' ELSE %[1]s END", schema.Quote(c.Name))
		if c.Hidden || c.Generated {
			heads[i] = "NULL"
		}
	}
	result, err := conn.Query(fmt.Sprintf("SELECT %s FROM %s %s LIMIT %d", strings.Join(heads, ", "), schema.Quote(columns[0].Table.Name), where, sampleRows))
	if err != nil {
		return profiles, unlessFailure(err)
	}
	byColumn := make([][]sandbox.Value, len(columns))
	for _, row := range result.Rows {
		for i, v := range row.Values() {
			byColumn[i] = append(byColumn[i], v)
		}
	}
	for i, values := range byColumn {
		p := &profiles[i]
		p.full, p.more = len(values) > 0 && !slices.ContainsFunc(values, sandbox.Value.IsNull), len(values) == sampleRows
		if values = slices.DeleteFunc(values, func(v sandbox.Value) bool { return v.IsNull() || v == sandbox.Text("") }); len(values) > 0 {
			p.format, p.epoch = formatOf(columns[i], values), epochOf(values)
			p.format.start = format{layout: cmp.Or(p.format.layout, p.epoch)}.startAmong(values)
		}
	}
	return profiles, nil
}

func formatOf(c *schema.Column, values []sandbox.Value) format {
	var texts []string
	counts := map[sandbox.Kind]int{}
	for _, v := range values {
		if counts[v.Kind()]++; v.Kind() == sandbox.KindText {
			texts = append(texts, v.String())
		}
	}
	numbers := counts[sandbox.KindInteger] + counts[sandbox.KindReal]
	switch {
	case counts[sandbox.KindBlob] > len(values)/2:
		return format{kind: blobKind, seen: true}
	case len(texts) > numbers:
		return textFormat(texts)
	}
	f := format{kind: integerKind, seen: true, mixed: len(texts) > 0}
	if counts[sandbox.KindReal] > 0 || c.Affinity == schema.Numeric && declares(c, "dec", "num", "money") && strings.Contains(c.Type, ",") && !strings.HasSuffix(c.Type, ",0)") {
		f.kind = realKind
	}
	f.flag = declares(c, "bool", "bit") && !slices.ContainsFunc(values, func(v sandbox.Value) bool { return v != sandbox.Integer(0) && v != sandbox.Integer(1) })
	return f
}

// most allows for the stray "n/a" that real columns hold.
func most(texts []string, test func(string) bool) bool {
	n := 0
	for _, text := range texts {
		if test(text) {
			n++
		}
	}
	return n*10 >= len(texts)*8
}

var dateLayouts = []string{
	time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z", "2006-01-02 15:04", "2006-01-02T15:04",
	"2006-01-02 15:04:05.0", "2006-01-02 15:04:05.000", "2006-01-02 15:04:05.000000", "2006-01-02T15:04:05.000",
	"2006-01-02T15:04:05.000Z", "2006-01-02T15:04:05.000000", "2006-01-02T15:04:05.000000Z",
	"2006-01-02T15:04:05-07:00", "2006-01-02 15:04:05-07:00", "2006-01-02T15:04:05.000-07:00", "2006-01-02 15:04:05 -0700 MST",
	"2006-01", "2006/01/02", "2006/01/02 15:04:05", "2006/1/2",
	"01/02/2006", "02/01/2006", "1/2/2006", "2/1/2006", "01/02/2006 15:04", "1/2/2006 15:04", "01/02/2006 15:04:05",
	"02/01/2006 15:04:05", "02.01.2006", "02.01.2006 15:04", "02.01.2006 15:04:05", "02-01-2006", "02-Jan-2006",
	"2 January 2006", "January 2, 2006", "Jan 2, 2006", "2 Jan 2006", time.TimeOnly, "15:04",
}

func layoutOf(texts []string) string {
	if !most(texts, func(text string) bool {
		return len(text) >= 5 && strings.ContainsAny(text, "012") && strings.ContainsAny(text, "-/:. ")
	}) {
		return ""
	}
	best, bestCount := "", 0
	for _, layout := range dateLayouts {
		count := 0
		for i, text := range texts {
			if t, err := time.Parse(layout, text); err == nil && t.Format(layout) == text {
				count++
			} else if i-count > len(texts)/2 {
				break
			}
		}
		if count > bestCount && 2*count >= len(texts) {
			best, bestCount = layout, count
		}
	}
	return best
}

func textFormat(texts []string) format {
	f := format{seen: true}
	if f.layout = layoutOf(texts); f.layout != "" {
		f.kind = dateKind
		return f
	}
	if most(texts, func(text string) bool { return text[0] == '{' || text[0] == '[' }) &&
		most(texts, func(text string) bool { return len(text) > 1 && strings.ContainsAny(text[1:2], "\"{[]} \n-0123456789") }) {
		if f.kind = jsonKind; texts[0][0] == '[' {
			f.mask = listMask
		}
		return f
	}
	numeral := func(text string) bool { _, ok := numberOf(sandbox.Text(text)); return ok }
	if most(texts, numeral) {
		f.mixed = slices.ContainsFunc(texts, func(text string) bool { return !numeral(text) })
		f.kind, f.fractions = numeralKind, slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, ".") })
		return f
	}
	// A shape says nothing about any one value only if several different values share it.
	const longestMask, fewestValues = 24, 3
	mask := maskOf(texts[0])
	if len(mask) <= longestMask && strings.Trim(mask, "9A-_:./() +#") == "" && strings.ContainsAny(mask, "9A") &&
		len(slices.Compact(slices.Sorted(slices.Values(texts)))) >= fewestValues &&
		!slices.ContainsFunc(texts, func(text string) bool { return maskOf(text) != mask }) {
		f.mask = mask
	}
	return f
}

func maskOf(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= '0' && r <= '9':
			return '9'
		case r >= 'A' && r <= 'Z':
			return 'A'
		}
		return r
	}, text)
}

func epochOf(values []sandbox.Value) string {
	for _, candidate := range []struct {
		layout    string
		low, high float64
	}{{unixLayout, 1e8, 5e9}, {milliLayout, 1e11, 5e12}, {julianLayout, 2.3e6, 2.6e6}} {
		if !slices.ContainsFunc(values, func(v sandbox.Value) bool { return v.Float() < candidate.low || v.Float() > candidate.high }) {
			return candidate.layout
		}
	}
	return ""
}

// Untyped returns a test for the columns in which today's rows, or invented ones, hold values of
// another type than the declared one. A column that cannot be looked at counts as one.
func Untyped(ctx context.Context, db *snapshot.Database) func(*schema.Column) bool {
	t := &today{ctx: ctx, db: db}
	return func(c *schema.Column) bool {
		p, err := t.profile(c, true)
		if err != nil || p.format.breaks(c.Affinity) {
			return true
		}
		types := map[schema.Affinity]string{schema.Integer: "'integer'", schema.Text: "'text'"}
		stray := fmt.Sprintf("SELECT 1 FROM %s WHERE typeof(%s) NOT IN ('null', %s) LIMIT 1",
			schema.Quote(c.Table.Name), schema.Quote(c.Name), cmp.Or(types[c.Affinity], "'integer', 'real'"))
		found, err := snapshot.Fact(ctx, db, stray, func(conn *sandbox.Conn) (bool, error) {
			result, err := conn.Query(stray)
			return err != nil || len(result.Rows) > 0, unlessFailure(err)
		})
		return found || err != nil
	}
}

// breaks reports whether values of the format may have another type than an affinity's own.
func (f format) breaks(affinity schema.Affinity) bool {
	if affinity == schema.Text {
		return f.kind == blobKind
	}
	return f.mixed || f.seen && f.kind != integerKind && (f.kind != realKind || affinity == schema.Integer)
}
