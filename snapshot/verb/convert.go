package verb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/field"
)

func hasField(t reflect.Type, name string) bool {
	return slices.ContainsFunc(field.Of(t), func(f field.Field) bool { return f.Name == name })
}

func decodeStruct(object Arguments, into reflect.Value, path string) error {
	fields := field.Of(into.Type())
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if hasField(into.Type(), name) {
			continue
		}
		hint := Suggest(name, field.Names(fields))
		if hint == "" {
			hint = "The fields are " + strings.Join(field.Names(fields), ", ") + "."
		}
		return Errorf(InvalidInput, "unknown field %q", child(path, name)).WithHint(hint)
	}
	var missing []string
	for _, f := range fields {
		raw, given := object[f.Name]
		if given && f.Type.Kind() != reflect.String {
			raw = unquoted(raw)
		}
		if !given || isNull(raw) {
			if f.Required {
				missing = append(missing, child(path, f.Name))
			}
			continue
		}
		value := into.FieldByIndex(f.Index)
		if err := decodeValue(raw, value, child(path, f.Name)); err != nil {
			return err
		}
		if err := checkEnum(f, reflect.Indirect(value), child(path, f.Name)); err != nil {
			return err
		}
	}
	switch len(missing) {
	case 0:
		return nil
	case 1:
		return Errorf(InvalidInput, "%s is required", missing[0])
	}
	return Errorf(InvalidInput, "%s are required", Series(missing, "and"))
}

func checkEnum(f field.Field, value reflect.Value, path string) error {
	if f.Enum == nil || value.Kind() != reflect.String || slices.Contains(f.Enum, value.String()) {
		return nil
	}
	return Errorf(InvalidInput, "%s must be %s", path, Series(f.Enum, "or")).WithHint(Suggest(value.String(), f.Enum))
}

// decodeValue is given valid JSON with no space around it.
func decodeValue(raw []byte, into reflect.Value, path string) error {
	if custom, ok := into.Addr().Interface().(json.Unmarshaler); ok {
		return named(path, custom.UnmarshalJSON(raw))
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decodeValue(raw, into.Elem(), path)
	case reflect.Struct:
		object, err := members(unquoted(raw), path)
		if err != nil {
			return err
		}
		return decodeStruct(object, into, path)
	case reflect.Map:
		return decodeMap(raw, into, path)
	case reflect.Slice:
		return decodeSlice(raw, into, path)
	case reflect.String:
		if raw[0] != '"' {
			return mismatch(path, "a string", raw)
		}
	case reflect.Bool:
		if string(raw) != "true" && string(raw) != "false" {
			return mismatch(path, "true or false", raw)
		}
	case reflect.Int, reflect.Int64:
		n, ok := integer(string(raw))
		if !ok || into.OverflowInt(n) {
			return Errorf(InvalidInput, "%s must be a whole number that fits 64 bits", path)
		}
		into.SetInt(n)
		return nil
	case reflect.Float64:
		if _, err := strconv.ParseFloat(string(raw), 64); err != nil {
			return Errorf(InvalidInput, "%s must be a finite number", path)
		}
	}
	return named(path, json.Unmarshal(raw, into.Addr().Interface()))
}

func decodeMap(raw []byte, into reflect.Value, path string) error {
	object, err := members(raw, path)
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(object)))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		element := reflect.New(into.Type().Elem()).Elem()
		if err := decodeValue(object[name], element, child(path, name)); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), element)
	}
	return nil
}

func decodeSlice(raw []byte, into reflect.Value, path string) error {
	if raw[0] != '[' {
		return mismatch(path, "an array", raw).WithHint("Put it in square brackets, even if there is only one.")
	}
	// Elements are taken one at a time, so that millions of bad ones cost no more than the first.
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return named(path, err)
	}
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	for i := 0; decoder.More(); i++ {
		var element json.RawMessage
		if err := decoder.Decode(&element); err != nil {
			return named(path, err)
		}
		into.Grow(1)
		into.SetLen(i + 1)
		if err := decodeValue(element, into.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

// integer also takes 5.0, which is how some clients write every number, where that is exact.
func integer(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
}

// unquoted returns the JSON that a string holds, or raw if it is not such a string.
func unquoted(raw []byte) []byte {
	var text string
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil || !json.Valid([]byte(text)) {
		return raw
	}
	return bytes.TrimSpace([]byte(text))
}

func isNull(raw []byte) bool { return string(raw) == "null" }

func named(path string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		return Errorf(refusal.Code, "%s: %s", path, refusal.Message).WithHint(refusal.Hint)
	}
	return Errorf(InvalidInput, "%s: %.200s", path, err.Error())
}

func mismatch(path, want string, raw []byte) *Error {
	got := "a number"
	switch raw[0] {
	case '{':
		got = "an object"
	case '[':
		got = "an array"
	case '"':
		got = "a string"
	case 't', 'f':
		got = "a boolean"
	case 'n':
		got = "null"
	}
	return Errorf(InvalidInput, "%s must be %s, not %s", subject(path), want, got)
}

func subject(path string) string {
	if path == "" {
		return "the request"
	}
	return path
}

// child names a member. The caller chose the name, so it is cut to keep replies small.
func child(path, name string) string {
	if name = fmt.Sprintf("%.100s", name); path == "" {
		return name
	}
	return path + "." + name
}
