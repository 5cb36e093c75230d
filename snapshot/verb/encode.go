package verb

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/rs/zerolog"
)

// Cancelled is the code of a call that its caller stopped.
const Cancelled = "cancelled"

// AsError returns the refusal that err stands for. Of the other errors, one of the file system is a
// storage_error, the end of the caller's context is cancelled, and the rest are an internal_error.
func AsError(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, context.Canceled):
		return Errorf(Cancelled, "the call was cancelled")
	case errors.Is(err, context.DeadlineExceeded):
		return Errorf(Cancelled, "the call's deadline passed")
	case errors.As(err, new(*fs.PathError)), errors.As(err, new(*os.LinkError)), errors.As(err, new(syscall.Errno)):
		return Errorf(StorageError, "%v", err)
	}
	return Errorf(InternalError, "%v", err)
}

// Panicked logs a recovered panic with its stack, and returns the error for it.
// The value of a panic could quote a row, so only its type is logged.
func Panicked(ctx context.Context, what string, cause any) *Error {
	zerolog.Ctx(ctx).Error().Str("in", what).Type("panic", cause).Bytes("stack", debug.Stack()).Msg("internal error")
	return Errorf(InternalError, "%s failed through a fault of its own; the log has the stack", what)
}

// Encode writes what a verb returned as one JSON object on one line, with no line end:
// the fields of reply after "ok": true, or else the error. Lists are never null.
func Encode(reply any, err error) []byte {
	var body []byte
	if err == nil {
		body, err = Marshal(reply)
	}
	if err == nil && body[0] != '{' {
		err = Errorf(InternalError, "the reply is not an object")
	}
	if err != nil {
		body, _ = Marshal(struct { // Three strings always encode.
			OK    bool   `json:"ok"`
			Error *Error `json:"error"`
		}{Error: AsError(err)})
		return body
	}
	if string(body) == "{}" {
		return []byte(`{"ok":true}`)
	}
	return append([]byte(`{"ok":true,`), body[1:]...)
}

// Marshal writes v as JSON on one line, with nil slices as [] and with < and > left readable.
func Marshal(v any) ([]byte, error) {
	if v != nil {
		v = filled(reflect.ValueOf(v)).Interface()
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(line.Bytes(), []byte("\n")), nil
}

var marshaler = reflect.TypeFor[json.Marshaler]()

// filled returns a copy of v in which no slice is nil, unless its field is omitzero. It never writes to v, parts of which
// may be shared with other goroutines.
func filled(v reflect.Value) reflect.Value {
	if v.Type().Implements(marshaler) || reflect.PointerTo(v.Type()).Implements(marshaler) {
		return v
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			return filled(v.Elem())
		}
	case reflect.Pointer:
		if !v.IsNil() {
			pointer := reflect.New(v.Type().Elem())
			pointer.Elem().Set(filled(v.Elem()))
			return pointer
		}
	case reflect.Slice:
		list := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			list.Index(i).Set(filled(v.Index(i)))
		}
		return list
	case reflect.Struct:
		object := reflect.New(v.Type()).Elem()
		object.Set(v)
		fillFields(object)
		return object
	}
	return v
}

func fillFields(object reflect.Value) {
	for i := range object.NumField() {
		switch f, value := object.Type().Field(i), object.Field(i); {
		case f.Anonymous && value.Kind() == reflect.Struct:
			fillFields(value)
		case value.IsZero() && strings.HasSuffix(f.Tag.Get("json"), ",omitzero"):
		case value.CanSet() && f.Tag.Get("json") != "-":
			value.Set(filled(value))
		}
	}
}
