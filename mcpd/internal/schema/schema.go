// Package schema derives the JSON Schemas of the tools from their request and reply types.
//
// It keeps to what strict clients accept: every object has properties, every array has
// items, and there is no $ref, no boolean schema and no union at the top.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/counterfactual-agent/cf/snapshot/kit/field"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// direction says which way a value travels. Only a tool's own arguments are described in words: a
// model reads input schemas on every turn, and output schemas are for validators.
type direction bool

const (
	argument direction = true
	result   direction = false
)

// Input returns the schema of a request struct. An opaque argument is any object, or any list of them.
func Input(request reflect.Type, opaque ...string) *jsonschema.Schema {
	s := argument.of(request)
	for _, f := range field.Of(request) {
		switch property := s.Properties[f.Name]; {
		case slices.Contains(opaque, f.Name) && property.Items != nil:
			property.Items = object()
		case slices.Contains(opaque, f.Name):
			s.Properties[f.Name] = object()
		}
		describe(s.Properties[f.Name], f)
	}
	return s
}

// Output returns one schema that admits a refusal and each of the reply structs.
func Output(replies ...reflect.Type) *jsonschema.Schema {
	s := result.of(reflect.TypeFor[struct {
		OK    bool        `json:"ok"`
		Error *verb.Error `json:"error,omitempty"`
	}]())
	for _, reply := range replies {
		form := result.of(reply)
		for _, name := range form.PropertyOrder {
			switch known, property := s.Properties[name], form.Properties[name]; {
			case known == nil:
				s.Properties[name], s.PropertyOrder = property, append(s.PropertyOrder, name)
			case known.Type != property.Type:
				s.Properties[name] = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{known, property}}
			}
		}
	}
	// A witness is most of a schema, so it is spelled out once.
	for _, list := range s.Properties {
		if s.Properties["witness"] != nil && list.Items != nil && list.Items.Properties["witness"] != nil {
			list.Items.Properties["witness"] = object()
		}
	}
	s.Required = []string{"ok"}
	return s
}

func (d direction) of(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[value.Value]():
		return d.value()
	case reflect.TypeFor[value.Argument]():
		one := d.value()
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{one, {Type: "array", Items: d.value()}}}
	case reflect.TypeFor[time.Time]():
		return typed("string")
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return d.of(t.Elem())
	case t.Kind() == reflect.String:
		return typed("string")
	case t.Kind() == reflect.Bool:
		return typed("boolean")
	case zero.CanInt():
		return typed("integer")
	case zero.CanFloat():
		return typed("number")
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.of(t.Elem())}
	case t.Kind() == reflect.Map:
		s := object()
		s.AdditionalProperties = d.of(t.Elem())
		return s
	case t.Kind() == reflect.Struct:
		s := object()
		d.addFields(s, t)
		return s
	}
	panic(fmt.Sprintf("no JSON Schema for %v", t))
}

func (d direction) addFields(s *jsonschema.Schema, t reflect.Type) {
	for _, f := range field.Of(t) {
		if s.Properties[f.Name] != nil {
			continue
		}
		property := d.of(f.Type)
		for _, option := range f.Enum {
			property.Enum = append(property.Enum, option)
		}
		alwaysWritten := d == result && !f.Omitted
		if alwaysWritten && f.Pointer {
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
		if f.Required || alwaysWritten {
			s.Required = append(s.Required, f.Name)
		}
		s.Properties[f.Name] = property
		s.PropertyOrder = append(s.PropertyOrder, f.Name)
	}
}

func describe(property *jsonschema.Schema, f field.Field) {
	property.Description = f.Doc
	switch {
	case f.Default == "" || f.Default == "false":
	case property.Type == "string":
		property.Default = json.RawMessage(strconv.Quote(f.Default))
	default:
		property.Default = json.RawMessage(f.Default)
	}
}

// value is the schema of a SQL value. Some model APIs refuse a list of types in an argument.
func (d direction) value() *jsonschema.Schema {
	if d == result {
		return &jsonschema.Schema{Types: []string{"string", "number", "null", "object"}, Properties: object().Properties}
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{typed("string"), typed("number"), typed("boolean"), typed("null"), object()}}
}

func typed(name string) *jsonschema.Schema { return &jsonschema.Schema{Type: name} }

func object() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
}

// Check reports how a reply departs from its own output schema, which it can do only in
// a field that has an enum or is a map.
func Check(reply any) error {
	resolved, err := Output(reflect.TypeOf(reply)).Resolve(nil)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(verb.Encode(reply, nil), &value); err != nil {
		return err
	}
	return resolved.Validate(value)
}
