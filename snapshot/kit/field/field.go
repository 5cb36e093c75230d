// Package field reads the struct tags that describe the fields of a request or a reply.
package field

import (
	"reflect"
	"strings"
	"sync"
)

// Field is one member of a JSON object.
type Field struct {
	Name     string // as in JSON
	Doc      string
	Default  string
	Enum     []string
	Required bool
	// Items is "sql" or "paths" for a list of those, which a flag does not split at commas.
	Items string
	// FileOf names another field. If a flag reads that from a file, this one gets the file's path.
	FileOf string
	// Unpiped says that the field is never taken from a reply that serves as a request.
	Unpiped bool
	// Omitted says that an empty value is left out, and Pointer that it is null otherwise.
	Omitted, Pointer bool
	Index            []int
	Type             reflect.Type // without its pointer, if it has one
}

var cache sync.Map // reflect.Type to []Field

// Of lists the fields of a struct type in order, with those of embedded structs in place.
// The caller must not change the result.
func Of(t reflect.Type) []Field {
	if fields, ok := cache.Load(t); ok {
		return fields.([]Field)
	}
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.IsExported() || name == "" || name == "-" {
			continue
		}
		field := Field{
			Name: name, Doc: f.Tag.Get("doc"), Default: f.Tag.Get("default"),
			Required: f.Tag.Get("required") == "true", Index: f.Index, Type: f.Type,
			Items: f.Tag.Get("items"), FileOf: f.Tag.Get("fileof"), Unpiped: f.Tag.Get("piped") == "never",
			Omitted: options != "", Pointer: f.Type.Kind() == reflect.Pointer,
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, ",")
		}
		if field.Pointer {
			field.Type = f.Type.Elem()
		}
		fields = append(fields, field)
	}
	cache.Store(t, fields)
	return fields
}

// Names returns the name of each field.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}
