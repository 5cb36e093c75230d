package value

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// MaxSQLBytes is the length of the longest statement that a user may give.
const MaxSQLBytes = 256 << 10

// MaxSlice is the length of the longest list that a slice parameter takes.
const MaxSlice = 16

// Parameters gives parameters their values, by name without the prefix or by number.
type Parameters map[string]Argument

// Argument is the value of one parameter: a single value, or a list for a slice.
type Argument struct {
	Value Value
	// List is nil unless the parameter is a slice.
	List []Value
}

// SlotName names the place that the ith element of a slice has in the SQL that SQLite is given.
func SlotName(slice string, i int) string { return slice + "$" + strconv.Itoa(i) }

// Slots returns the value of each place that the parameters have in SQL. A slice has MaxSlice
// places within an IN list. Its last element fills those that are left, and NULL does if it
// is empty, which is what sqlc's generated code sends.
func (p Parameters) Slots() map[string]Value {
	slots := make(map[string]Value, len(p))
	for name, a := range p {
		if a.List == nil {
			slots[name] = a.Value
			continue
		}
		var v Value
		for i := range MaxSlice {
			if i < len(a.List) {
				v = a.List[i]
			}
			slots[SlotName(name, i)] = v
		}
	}
	return slots
}

// SQL returns the value as a literal, or the list as literals separated by commas.
func (a Argument) SQL() string {
	if len(a.List) == 0 {
		return a.Value.SQL()
	}
	literals := make([]string, len(a.List))
	for i, v := range a.List {
		literals[i] = v.SQL()
	}
	return strings.Join(literals, ", ")
}

// MarshalJSON writes a value, or an array of them.
func (a Argument) MarshalJSON() ([]byte, error) {
	if a.List == nil {
		return a.Value.MarshalJSON()
	}
	elements := make([][]byte, len(a.List))
	for i, v := range a.List {
		var err error
		if elements[i], err = v.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return []byte("[" + string(bytes.Join(elements, []byte(","))) + "]"), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (a *Argument) UnmarshalJSON(raw []byte) error {
	if *a = (Argument{}); !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("[")) {
		return a.Value.UnmarshalJSON(raw)
	}
	err := json.Unmarshal(raw, &a.List)
	if err == nil && len(a.List) > MaxSlice {
		err = fmt.Errorf("a slice has more than the limit of %d values", MaxSlice)
	}
	return err
}
