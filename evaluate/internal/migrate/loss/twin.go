package loss

import (
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Each twin costs a run of the migration. The first usualValues of a column are tried, and after those only
// the suspect ones, up to mostValues: those that become NULL, or what another has become.
const (
	usualValues, mostValues = 10, 60
	// So many constants, and so many values of other rows, are tried in a value's place.
	constantsTried, othersTried = 6, 3
	// mostTies is how many twins are made of the values of a column that are found in another table.
	mostTies = 30
)

// conversion is what is known of the values of a column that a step converts.
type conversion struct {
	// tried holds the values, each with its outcome, whose twins were looked for, and among how few rows.
	// Another row may have stood in a twin's way, so a value is tried again among fewer.
	tried map[[2]value.Value]int
	// first gives the first value that had each outcome.
	first map[value.Value]value.Value
	// twins are the values that have shown a loss, and constants those of the steps and of the column's table.
	twins, constants []value.Value
	// ties counts the twins that isUntied has made.
	ties int
}

func (j *Judge) conversionOf(column *trace.Column) *conversion {
	if j.tried[column] == nil {
		_, constants := syntax.Words(column.Old.Table.SQL)
		for _, home := range column.Homes {
			if home.Step != trace.Never {
				_, more := syntax.Words(j.script.Steps[home.Step].SQL)
				constants = append(constants, more...)
			}
		}
		j.tried[column] = &conversion{tried: map[[2]value.Value]int{}, first: map[value.Value]value.Value{}, constants: constants}
	}
	return j.tried[column]
}

// hasTwin reports whether another value in the place of a row's gives the same migrated state.
func (c *comparison) hasTwin(r row, column *trace.Column) bool {
	known, v := c.conversionOf(column), r.before[column.Old.Index]
	outcome, _ := r.outcome(column)
	earlier, met := known.first[outcome]
	if !met {
		known.first[outcome] = v
	}
	if c.Only == nil {
		suspect := outcome.IsNull() || met && earlier != v
		key, rows := [2]value.Value{v, outcome}, len(c.Before[r.table.Old])
		among, tried := known.tried[key]
		if tried && rows >= among || !tried && (len(known.tried) >= mostValues || len(known.tried) >= usualValues && !suspect) {
			return false
		}
		known.tried[key] = rows
	}
	var done []value.Value
	for _, other := range c.candidates(r, column, earlier) {
		if c.err != nil || equivalent(v, other) || slices.Contains(done, other) {
			continue
		}
		done = append(done, other)
		var twin bool
		if twin, c.err = c.Twin(column.Old, r.before, other); twin {
			c.twins[cell{column.Old, r.position}] = other
			if !slices.Contains(known.twins, other) {
				known.twins = append(known.twins, other)
			}
			return true
		}
	}
	return false
}

// isUntied reports whether a value that is found in another table no longer belongs to its row. What is found may be there
// for another row with the same value. It is, if this row may as well have had the value of a third.
func (c *comparison) isUntied(r row, column *trace.Column) bool {
	known, v := c.conversionOf(column), r.before[column.Old.Index]
	holders, other := 0, v
	for _, row := range c.Before[r.table.Old] {
		if own := row.Values()[column.Old.Index]; own == v {
			holders++
		} else if !own.IsNull() && !equivalent(v, own) {
			other = own
		}
	}
	if holders == 1 || other == v || c.err != nil || c.Only == nil && known.ties >= mostTies {
		return false
	}
	known.ties++
	var twin bool
	twin, c.err = c.Twin(column.Old, r.before, other)
	return twin
}

// candidates lists values that a conversion might confuse with a row's own, the likeliest first. They are of its class.
func (c *comparison) candidates(r row, column *trace.Column, earlier value.Value) []value.Value {
	known, v := c.conversionOf(column), r.before[column.Old.Index]
	ofClass := func(values []value.Value, most int) []value.Value {
		values = slices.DeleteFunc(slices.Clone(values), func(other value.Value) bool {
			return other == v || other.Kind() != v.Kind() && (v.Kind() != value.KindReal || !other.IsNumber())
		})
		values = slices.Compact(values)
		return values[:min(len(values), most)]
	}
	outcome, placed := r.outcome(column)
	likely := []value.Value{outcome, earlier}
	if v.Kind() == value.KindText && outcome.IsNumber() {
		likely[0] = value.Text(canonical(outcome).String())
	} else if v.IsNumber() {
		likely[0] = asNumber(outcome)
	}
	var others []value.Value
	for _, row := range c.Before[r.table.Old] {
		others = append(others, row.Values()[column.Old.Index])
	}
	list := slices.Concat(ofClass(likely, len(likely)), neighbours(v), ofClass(known.twins, len(known.twins)),
		ofClass(known.constants, constantsTried), ofClass(others, othersTried))
	list = slices.DeleteFunc(list, func(other value.Value) bool { return isOdder(column.Old, other, v) })
	// That NULL and a value come to the same is no loss where the NULL is filled.
	if placed && outcome.IsNull() {
		list = append(list, value.Value{})
	}
	return list
}

// isOdder reports whether a number lies outside what a column usually holds, where a row's own does not.
// Such a twin would put the blame on a value that is migrated well. The search tries the odd one by itself if it is valid.
func isOdder(c *schema.Column, other, own value.Value) bool {
	if !other.IsNumber() || !own.IsNumber() {
		return false
	}
	isFlag := strings.Contains(schema.Fold(c.Type), "bool")
	return other.Float() < 0 && own.Float() >= 0 || isFlag && other.Float() > 1 && own.Float() <= 1
}

// neighbours returns values that differ from one by little: rounding, cutting short and folding case confuse those.
func neighbours(v value.Value) []value.Value {
	switch v.Kind() {
	case value.KindInteger:
		return []value.Value{value.Integer(v.Int() + 1), value.Integer(v.Int() - 1)}
	case value.KindReal:
		near := func(step float64) value.Value { return value.Real(math.Round((v.Float()+step)*1e6) / 1e6) }
		return []value.Value{near(-0.01), near(0.01), near(0.001)}
	case value.KindBlob:
		return []value.Value{value.Blob([]byte(v.String() + "\x01"))}
	}
	text := v.String()
	last := strings.LastIndexAny(text, "0123456789")
	if last < 0 {
		return []value.Value{value.Text(text + "x"), value.Text(strings.ToUpper(text))}
	}
	// The last digit changes, so that a date or a document stays one.
	return []value.Value{value.Text(text[:last] + string(text[last]^1) + text[last+1:])}
}
