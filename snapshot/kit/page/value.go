package page

import (
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Value returns a cell in which no two values look the same. Text is quoted, with everything
// invisible spelled out, so NULL, "NULL", "" and " " all differ.
func Value(v value.Value) Cell {
	switch {
	case v.IsNull():
		return Cell{Text: "NULL", Tone: Caution}
	case v.IsNumber():
		return Cell{Text: v.String(), Number: true}
	case v.Kind() == value.KindText:
		return Cell{Text: strconv.Quote(v.String())}
	}
	return Cell{Text: v.SQL()}
}

// Number returns a cell that holds a count.
func Number(n int) Cell { return Cell{Text: strconv.Itoa(n), Number: true} }
