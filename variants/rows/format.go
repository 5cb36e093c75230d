package rows

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// kind is what a column's values are.
type kind int

const (
	textKind kind = iota
	integerKind
	realKind
	// numeralKind is a number stored as text.
	numeralKind
	dateKind
	jsonKind
	blobKind
)

// format is how a column's values look.
type format struct {
	kind kind
	// layout is a date's layout for package time, or one of the numeric layouts.
	layout string
	// mask is the shape that all of a text column's values share: 9 for a digit, A for a capital.
	mask string
	// flag is set for a column of zeros and ones, and fractions for numerals that have a point.
	flag, fractions bool
	// start is the first of a date's ordinary values; if it is zero, that is firstDate.
	start time.Time
	// seen is set if the format was taken from today's rows or from the schema, and mixed if those hold text among numbers.
	seen, mixed bool
}

// Dates that are stored as numbers.
const (
	unixLayout   = "unix"
	milliLayout  = "unix milliseconds"
	julianLayout = "julian"
)

func (f format) isNumber() bool {
	return f.kind == integerKind || f.kind == realKind || f.kind == dateKind && slices.Contains([]string{unixLayout, milliLayout, julianLayout}, f.layout)
}

const monthLayout = "2006-01"

const (
	day           = 24 * time.Hour
	unixEpochDay  = 2440587.5
	secondsPerDay = 24 * 60 * 60
)

var firstDate = time.Date(2001, time.February, 3, 0, 0, 0, 0, time.UTC)

// invent returns the kth ordinary value of the column. Different k give different values where the format has enough.
func (c *column) invent(k int) sandbox.Value {
	if c.template != nil && k >= len(c.only) {
		if v, ok := c.accept(c.template.value(k)); ok {
			return v
		}
	}
	if len(c.only) > 0 {
		return c.only[k%len(c.only)]
	}
	if c.meets != nil && !c.hints.limit {
		return c.meets.invent(k)
	}
	for len(c.plain) <= min(k, 4*plainValues) {
		c.plain = append(c.plain, c.makeUp(len(c.plain)))
	}
	if k < len(c.plain) {
		return c.plain[k]
	}
	return c.makeUp(k)
}

func (c *column) makeUp(k int) sandbox.Value {
	f, name := c.format, strings.ToLower(c.Name)
	n := int64(k + 1)
	if strings.Contains(name, "year") && !c.inKey && !c.linked && !strings.Contains(name, "years") {
		n += 2000
	}
	switch {
	case f.flag:
		v, _ := c.fit(sandbox.Integer(n % 2))
		return v
	case f.kind == integerKind:
		return sandbox.Integer(n)
	case f.kind == realKind && (n > 2000 || c.inKey || c.linked):
		return sandbox.Real(float64(n))
	case f.kind == realKind:
		// Halves and quarters add up exactly in any order.
		return sandbox.Real(float64(n) + []float64{0, 0.5, 0, 0.25}[k%4])
	case f.kind == numeralKind:
		return sandbox.Text(strconv.FormatInt(n, 10))
	case f.kind == dateKind:
		// The steps pass through other days, months and years.
		days := []int{0, 1, 35, 400}[k%4] + k/4*3
		switch {
		case f.layout == monthLayout:
			days = 31 * k
		case k >= plainValues && (slices.Contains(c.hints.layouts, "2006") || slices.Contains(c.hints.cuts, len("2006")+1)):
			days = -(k * 397 % 25000) // Its years are told apart.
		case k >= plainValues:
			const fewYears = 1500
			days = -(k * 31 % fewYears) - k/fewYears*fewYears
		}
		return f.date(f.first().AddDate(0, 0, days).Add(time.Duration(9+k%8)*time.Hour + time.Duration(k%4*15+k/8%15)*time.Minute))
	case f.kind == jsonKind:
		return c.ordinaryDocument(k)
	case f.kind == blobKind:
		return sandbox.Blob([]byte{byte(n >> 8), byte(n)})
	case c.hints.searched && k < len(searchWords):
		return sandbox.Text(searchWords[k])
	case f.mask != "":
		return sandbox.Text(fillMask(f.mask, k))
	case strings.Contains(name, "mail"):
		return sandbox.Text(letters(k) + "@example.com")
	case strings.Contains(name, "url"), strings.Contains(name, "website"), strings.Contains(name, "homepage"):
		return sandbox.Text("https://example.com/" + letters(k))
	case strings.Contains(name, "phone"), name == "fax":
		return sandbox.Text(fmt.Sprintf("555-%04d", 100+k))
	}
	root, tag := c.root(), strings.ToUpper(letters(k))
	// SQLite ignores a declared length, but a reader does not.
	var length int
	if _, size, sized := strings.Cut(root.Type, "("); sized {
		length, _ = strconv.Atoi(strings.Trim(size, " )"))
	}
	if length > 0 && length < len(root.Name)+1+len(tag) {
		return sandbox.Text(tag)
	}
	return sandbox.Text(root.Name + " " + tag)
}

// root follows foreign keys up to the column whose values this one takes.
func (c *column) root() *column {
	for range 8 {
		for _, k := range c.table.parents {
			if i := slices.Index(k.from, c); i >= 0 {
				c = k.to[i]
				break
			}
		}
	}
	return c
}

func letters(k int) string {
	if k < 26 {
		return string(rune('a' + k))
	}
	return letters(k/26-1) + letters(k%26)
}

func fillMask(mask string, k int) string {
	text := []byte(mask)
	for i, b := range slices.Backward(text) {
		switch b {
		case '9':
			text[i], k = byte('0'+(k+1)%10), k/10
		case 'A':
			text[i], k = byte('A'+(k+23)%26), k/26
		}
	}
	return string(text)
}

func (f format) date(t time.Time) sandbox.Value {
	switch f.layout {
	case unixLayout:
		return sandbox.Integer(t.Unix())
	case milliLayout:
		return sandbox.Integer(t.UnixMilli())
	case julianLayout:
		return sandbox.Real(float64(t.Unix())/secondsPerDay + unixEpochDay)
	}
	return sandbox.Text(t.Format(f.layout))
}

// instant is the inverse of date.
func (f format) instant(v sandbox.Value) (time.Time, bool) {
	switch f.layout {
	case unixLayout:
		return time.Unix(v.Int(), 0).UTC(), v.IsNumber()
	case milliLayout:
		return time.UnixMilli(v.Int()).UTC(), v.IsNumber()
	case julianLayout:
		return time.Unix(int64(math.Round((v.Float()-unixEpochDay)*secondsPerDay)), 0).UTC(), v.IsNumber()
	}
	t, err := time.ParseInLocation(f.layout, v.String(), time.UTC)
	return t, err == nil && f.date(t) == sandbox.Text(v.String())
}

// fit returns v as the column would store it, and whether it has the column's type and format.
func (c *column) fit(v sandbox.Value) (sandbox.Value, bool) {
	f := c.format
	if v.IsNull() {
		return v, c.nullable
	}
	if c.table.role != stored && (c.listed != nil || f.kind == dateKind) && (slices.Contains(c.listed, v) || slices.Contains(c.pool, v)) {
		return v, true // A parameter is not stored, so it stays as its caller spells it.
	}
	if v.Kind() == sandbox.KindBlob || f.kind == blobKind {
		return v, v.Kind() == sandbox.KindBlob && f.kind == blobKind
	}
	switch f.kind {
	case textKind:
		_, numeric := numberOf(v)
		return sandbox.Text(v.String()), !numeric || c.Affinity == schema.Text || c.Affinity == schema.Blob
	case jsonKind:
		return v, v.Kind() == sandbox.KindText && json.Valid([]byte(v.String()))
	case dateKind:
		if t, ok := f.instant(v); ok {
			return f.date(t), true
		}
		if p, ok := periodOf(v.String()); ok && p.days <= 1 {
			return f.date(p.start), true
		}
		return v, false
	}
	n, ok := numberOf(v)
	whole := n.Kind() == sandbox.KindInteger || n.Float() == math.Trunc(n.Float()) && math.Abs(n.Float()) < 1<<62
	switch {
	case !ok, f.flag && n.Float() != 0 && n.Float() != 1:
		return v, false
	case f.kind == numeralKind && v.Kind() == sandbox.KindText:
		return v, true
	case f.kind == numeralKind && whole:
		return sandbox.Text(sandbox.Integer(n.Int()).String()), true
	case f.kind == numeralKind:
		return sandbox.Text(n.String()), f.fractions || !f.seen
	case f.kind == realKind && (c.Affinity == schema.Real || c.Affinity == schema.Blob || !whole):
		return sandbox.Real(n.Float()), true
	}
	return sandbox.Integer(n.Int()), whole
}

// accept returns v as the column would store it, and whether it has the column's format and keeps its checks.
func (c *column) accept(v sandbox.Value) (sandbox.Value, bool) {
	v, ok := c.fit(v)
	return v, ok && c.allows(v)
}

// numberOf reads a number, or a text that spells one.
func numberOf(v sandbox.Value) (sandbox.Value, bool) {
	if v.Kind() != sandbox.KindText {
		return v, v.IsNumber() && !math.IsInf(v.Float(), 0)
	}
	text := strings.TrimSpace(v.String())
	if text == "" || strings.Trim(text, "0123456789+-.eE") != "" {
		return v, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return sandbox.Integer(n), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return sandbox.Real(f), err == nil
}

func add(n sandbox.Value, step float64) sandbox.Value {
	if n.Kind() == sandbox.KindInteger && step == math.Trunc(step) {
		return sandbox.Integer(n.Int() + int64(step))
	}
	return tidy(n.Float() + step)
}

// tidy rounds away the noise of arithmetic, so that 0.1 + 0.2 reads as 0.3.
func tidy(f float64) sandbox.Value {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 12, 64), 64)
	return sandbox.Real(rounded)
}
