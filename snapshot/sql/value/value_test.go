package value_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var samples = []value.Value{
	{}, value.Integer(0), value.Integer(math.MinInt64), value.Real(1), value.Real(0.1), value.Real(math.Inf(1)),
	value.Text(""), value.Text("1"), value.Text("it's\x00é"), value.Text("\xff"), value.Blob(nil), value.Blob([]byte("1")),
}

func TestValuesOutliveJSONAndPacking(t *testing.T) {
	text, err := json.Marshal(samples)
	var read []value.Value
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil || !slices.Equal(read, samples) {
		t.Errorf("%s reads as %v, %v", text, read, err)
	}
	if unpacked := value.NewRow(samples...).Values(); !slices.Equal(unpacked, samples) {
		t.Errorf("got %v", unpacked)
	}
}

func TestASummaryHeedsOrderOnlyIfAsked(t *testing.T) {
	a, b := value.NewRow(value.Integer(1)), value.NewRow(value.Text("1"))
	first, second, twice := &value.Result{Rows: []value.Row{a, b}}, &value.Result{Rows: []value.Row{b, a}}, &value.Result{Rows: []value.Row{a, a}}
	if first.Summary(false) != second.Summary(false) || first.Summary(true) == second.Summary(true) || first.Summary(false) == twice.Summary(false) {
		t.Error(first.Summary(false), second.Summary(false), twice.Summary(false))
	}
}

func TestASliceFillsItsSlots(t *testing.T) {
	slots := value.Parameters{"some": {List: []value.Value{value.Integer(1), value.Integer(2)}}, "none": {List: []value.Value{}}}.Slots()
	last := func(slice string) value.Value { return slots[value.SlotName(slice, value.MaxSlice-1)] }
	if len(slots) != 2*value.MaxSlice || slots[value.SlotName("some", 0)] != value.Integer(1) || last("some") != value.Integer(2) || !last("none").IsNull() {
		t.Errorf("got %v", slots)
	}
}
