package verb

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/kit/field"
)

// MaxRequestBytes is the size of the largest request.
const MaxRequestBytes = 16 << 20

// ErrTooLarge refuses a request of more than MaxRequestBytes.
var ErrTooLarge = Errorf(InvalidInput, "the request is larger than the limit of %d MiB", MaxRequestBytes>>20)

// Decode reads a JSON object into the request struct that into points to. See [Arguments.Decode]
// for the rules. No input at all, or null, is an object with no arguments.
func Decode(raw []byte, into any) error {
	arguments, err := Parse(raw)
	if err != nil {
		return err
	}
	return arguments.Decode(into, nil)
}

// Arguments are the members of a request, each still in JSON.
type Arguments map[string]json.RawMessage

// Parse splits a JSON object into its members. Every error is an [*Error].
func Parse(raw []byte) (Arguments, error) {
	if len(raw) > MaxRequestBytes {
		return nil, ErrTooLarge
	}
	// encoding/json would replace the bad bytes, and so change a literal in a query.
	if !utf8.Valid(raw) {
		return nil, Errorf(InvalidInput, "the request is not valid UTF-8").WithHint("Save the file as UTF-8.")
	}
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || isNull(raw) {
		return Arguments{}, nil
	}
	if !json.Valid(raw) {
		return nil, Errorf(InvalidInput, "the request is not valid JSON: %v", json.Unmarshal(raw, new(struct{})))
	}
	return members(raw, "")
}

// isReply reports whether the object is a reply of some verb, which it is if it has "ok".
func (a Arguments) isReply() bool {
	_, ok := a["ok"]
	return ok
}

// Failure returns the error of a reply whose "ok" is false, and nil for any other object.
func (a Arguments) Failure() *Error {
	if string(a["ok"]) != "false" {
		return nil
	}
	var failure Error
	if json.Unmarshal(a["error"], &failure) != nil || failure.Code == "" {
		return Errorf(InvalidInput, "the request has ok: false but no error")
	}
	return &failure
}

// Decode fills the request struct that into points to, with overrides taking the place of
// arguments of the same name. Every error is an [*Error] that names the argument at fault.
//
// An unknown argument is an error, and null is the same as leaving an argument out. Arrays,
// objects, numbers and booleans may also come as strings that hold their JSON, as some MCP
// clients send them.
//
// A reply serves as a request: its unknown fields are ignored, and one that failed yields its
// error. A field tagged piped:"never" is not taken from it, and its task
// stands in for the database file that the task was once copied from.
func (a Arguments) Decode(into any, overrides Arguments) error {
	if failure := a.Failure(); failure != nil {
		return failure
	}
	request := reflect.ValueOf(into).Elem()
	merged := make(Arguments, len(a)+len(overrides))
	maps.Copy(merged, a)
	if a.isReply() {
		if string(a["ok"]) != "true" {
			return Errorf(InvalidInput, "ok must be true or false")
		}
		maps.DeleteFunc(merged, func(name string, _ json.RawMessage) bool {
			return !slices.ContainsFunc(field.Of(request.Type()), func(f field.Field) bool { return f.Name == name && !f.Unpiped })
		})
		if _, ok := overrides["database_path"]; ok {
			delete(merged, "task_id")
		} else if _, ok := merged["task_id"]; ok {
			delete(merged, "database_path")
		}
	}
	maps.Copy(merged, overrides)
	return decodeStruct(merged, request, "")
}

// members splits valid JSON that should be an object. A repeated name is refused because
// either reading of it could be the wrong one.
func members(raw []byte, path string) (Arguments, error) {
	if raw[0] != '{' {
		return nil, mismatch(path, "an object", raw)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	_, err := decoder.Token()
	object := Arguments{}
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		name, _ := key.(string)
		if _, repeated := object[name]; repeated {
			return nil, Errorf(InvalidInput, "%q is given twice", child(path, name))
		}
		var value json.RawMessage
		err = decoder.Decode(&value)
		object[name] = value
	}
	if err != nil {
		return nil, Errorf(InvalidInput, "%s is not valid JSON: %v", subject(path), err)
	}
	return object, nil
}
