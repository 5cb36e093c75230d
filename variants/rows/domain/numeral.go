package domain

import (
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// numeral holds numbers that are stored as text.
type numeral struct{ number }

func newNumeral(f Format, c Column) *numeral {
	d := &numeral{number{Format: f, column: c}}
	d.fit = d.Fit
	return d
}

func (d *numeral) Ordinary(k int) value.Value { return value.Text(strconv.FormatInt(d.serial(k), 10)) }

func (d *numeral) Fit(v value.Value) (value.Value, bool) {
	n, ok := d.read(v)
	switch {
	case !ok || v.Kind() == value.KindText:
		return v, ok
	case isWhole(n):
		return value.Text(strconv.FormatInt(n.Int(), 10)), true
	}
	return value.Text(n.String()), d.Fractions || !d.Seen
}

// Relaxed has words where the column holds some already, or where only the statements suggest numbers.
func (d *numeral) Relaxed(h Hints) []value.Value {
	if !d.Mixed && (d.Seen || d.column.Linked) {
		return nil
	}
	const fewNumbers = 6
	texts := words(h, d.column)
	for _, v := range lists.First(numbersAround(h.Literals, false), fewNumbers) { // These are read as the number that they begin with.
		texts = append(texts, value.Text(v.String()+"Ab"))
	}
	return texts
}

// Unusual also has the spellings that a conversion to a number loses. A foreign key is spelled as its parent's is.
func (d *numeral) Unusual(v value.Value, c Constants) []value.Value {
	if d.column.Linked {
		return d.number.Unusual(v, c)
	}
	spellings := []string{"0" + v.String(), "007"}
	if d.Fractions || !d.Seen {
		spellings = append(spellings, "1.5", v.String()+".0", "1.50")
	}
	if !d.Seen {
		spellings = append(spellings, " "+v.String(), v.String()+" ")
	}
	return interleave(d.number.Unusual(v, c), textValues(spellings))
}
