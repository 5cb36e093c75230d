package domain_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
)

var now = time.Date(2026, time.March, 4, 12, 0, 0, 0, time.UTC)

var formats = map[string]domain.Format{
	"integer": {Kind: domain.Integer},
	"real":    {Kind: domain.Real},
	"numeral": {Kind: domain.Numeral},
	"text":    {Kind: domain.Text},
	"code":    {Kind: domain.Text, Mask: "AA-99"},
	"date":    {Kind: domain.Time, Layout: time.DateOnly},
	"compact": {Kind: domain.Time, Layout: domain.CompactNumberLayout},
	"epoch":   {Kind: domain.Time, Layout: domain.UnixLayout},
	"json":    {Kind: domain.JSON},
	"jsonb":   {Kind: domain.JSON, Binary: true},
	"blob":    {Kind: domain.Blob},
	"untyped": {Kind: domain.Integer, Untyped: true},
}

func open(format string, hints *domain.Hints) domain.Domain {
	return domain.New(formats[format], domain.Column{Name: "c", Label: "c", Affinity: schema.Blob, Hints: hints})
}

// fitted returns the SQL of the values that fit.
func fitted(d domain.Domain, values []value.Value) []string {
	var texts []string
	for _, v := range values {
		if v, ok := d.Fit(v); ok {
			texts = append(texts, v.SQL())
		}
	}
	return texts
}

func TestOrdinaryValuesFitAndDiffer(t *testing.T) {
	for name, f := range formats {
		d, seen := open(name, nil), map[value.Value]bool{}
		for k := range 100 {
			v := d.Ordinary(k)
			if own, ok := d.Fit(v); !ok || own != v || v.Kind() != f.Class() || seen[v] {
				t.Errorf("%s: value %d is %s, want a new one that fits as it is", name, k, v.SQL())
			}
			seen[v] = true
		}
	}
}

func TestALineLeadsBackToEachValue(t *testing.T) {
	for _, name := range []string{"integer", "real", "numeral", "date", "compact", "epoch"} {
		d := open(name, nil)
		x, _ := d.Line().Position(d.Ordinary(3))
		if got, _ := d.Line().At(x); got != d.Ordinary(3) {
			t.Errorf("%s: got %s at %v, want %s", name, got.SQL(), x, d.Ordinary(3).SQL())
		}
	}
}

func TestAroundHasBothSidesOfEachBoundary(t *testing.T) {
	literal := func(v value.Value) domain.Hints { return domain.Hints{Literals: []value.Value{v}} }
	for _, c := range []struct {
		format string
		hints  domain.Hints
		want   []string
	}{
		{"integer", literal(value.Real(2.5)), []string{"2", "3"}},
		{"real", literal(value.Integer(10)), []string{"10.0", "9.5", "10.5"}},
		{"text", literal(value.Text("Oslo")), []string{"'Oslo'", "'OSLO'", "'Oslox'"}},
		{"text", domain.Hints{Lengths: []int{2}}, []string{"'a'", "'aa'", "'aaa'"}},
		{"blob", domain.Hints{Lengths: []int{1}}, []string{"X'61'", "X'6162'"}},
		{"date", literal(value.Text("2024-02")), []string{"'2024-01-31'", "'2024-02-01'", "'2024-02-29'", "'2024-03-01'"}},
		{"json", domain.Hints{Paths: []string{"a.b"}, Members: map[string][]any{"a.b": {7}}}, []string{`'{"a":{"b":7}}'`, `'{"a":{"b":null}}'`, "'{}'"}},
		{"json", domain.Hints{Paths: []string{"[].n"}, Lengths: []int{2}}, []string{`'[{"n":1},{"n":2},{"n":3}]'`}},
	} {
		d := open(c.format, &c.hints)
		got := fitted(d, d.Around(c.hints))
		for _, want := range c.want {
			if !slices.ContainsFunc(got, func(own string) bool { return strings.EqualFold(own[:1], want[:1]) && own[1:] == want[1:] }) {
				t.Errorf("%s: got %v, want %s among them", c.format, got, want)
			}
		}
	}
}

func TestUnusualValuesAreMadeFromConstants(t *testing.T) {
	constants := domain.NewConstants([]value.Value{value.Integer(4), value.Text("%05d")}, now)
	for format, wanted := range map[string][]string{
		"integer": {"10000", "100000", "-1"},
		"real":    {"1.00004", "0.5"},
		"numeral": {"'01'"},
		"text":    {"'abcde'", "'c A'''", "'007'"},
		"date":    {"'2001-12-31'", "'2002-01-01'", "'2004-02-29'"},
		"untyped": {"'1'", "1.0", "1.5"},
	} {
		d := open(format, nil)
		got := fitted(d, d.Unusual(d.Ordinary(0), constants))
		for _, want := range wanted {
			if !slices.Contains(got, want) {
				t.Errorf("%s: got %v, want %s among them", format, got, want)
			}
		}
	}
}

func TestNearValuesMayBeTakenForTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for from, want := range map[string]string{"Oslo": "OSLO", "7": "07"} {
		if got, _ := open("text", nil).Near(r, value.Text(from)); got.String() != want {
			t.Errorf("near %s: got %s, want %s", from, got.SQL(), want)
		}
	}
}

func TestFormatOfValues(t *testing.T) {
	column := &schema.Column{Table: &schema.Table{}}
	for sample, want := range map[string]domain.Format{
		"17/02/2023 18/02/2023": {Kind: domain.Time, Layout: "02/01/2006", Seen: true},
		"20230217 20230218":     {Kind: domain.Time, Layout: domain.CompactLayout, Seen: true},
		"12 3.5":                {Kind: domain.Numeral, Fractions: true, Seen: true},
		"[1] [2]":               {Kind: domain.JSON, List: true, Seen: true},
		"AB-12 CD-34 EF-56":     {Mask: "AA-99", Seen: true},
		"AB-12 AB-12 AB-12":     {Seen: true}, // A mask would give the one value away.
	} {
		var values []value.Value
		for text := range strings.FieldsSeq(sample) {
			values = append(values, value.Text(text))
		}
		if got := domain.FormatOf(column, values); got != want {
			t.Errorf("%s: got %+v, want %+v", sample, got, want)
		}
	}
}

func TestComposeMeetsEveryTest(t *testing.T) {
	hints := &domain.Hints{Lengths: []int{18}, Matches: []string{"acc_"}}
	got, ok := domain.Compose(value.KindText, hints, nil, []func(value.Value) bool{
		func(v value.Value) bool { return v.Size() == 18 },
		func(v value.Value) bool { return strings.HasPrefix(v.String(), "acc_") },
	})
	if !ok {
		t.Errorf("got %s, want 18 letters that begin with acc_", got.SQL())
	}
}
