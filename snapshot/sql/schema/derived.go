package schema

import "reflect"

// Derived returns what derive makes of a table, and keeps it with the table under its type, so that
// a definition is parsed once however many ask. The result is shared, and must not be changed.
func Derived[T any](t *Table, derive func(*Table) T) T {
	key := reflect.TypeFor[T]()
	known, ok := t.derived.Load(key)
	if !ok {
		known, _ = t.derived.LoadOrStore(key, derive(t))
	}
	return known.(T)
}
