package loss

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

func same(a, b value.Value) bool { return canonical(a) == canonical(b) }

// equivalent reports whether a new value says all that an old one did, if in another spelling:
// the same number, the same moment, or a document that has only gained members.
func equivalent(old, now value.Value) bool {
	switch {
	case now.IsNull():
		return false
	case same(old, now), old.String() == now.String(), old.String() == canonical(now).String():
		return true
	case old.Kind() != value.KindText || now.Kind() != value.KindText:
		return false
	}
	if a, ok := momentOf(old.String()); ok {
		b, ok := momentOf(now.String())
		return ok && a.Equal(b)
	}
	a, ok := documentOf(old.String())
	b, also := documentOf(now.String())
	return ok && also && holds(b, a)
}

func momentOf(text string) (time.Time, bool) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{time.DateTime, time.DateTime + "Z07:00", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func documentOf(text string) (document any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ok = json.Valid([]byte(text)) && decoder.Decode(&document) == nil
	return document, ok
}

// holds reports whether a document has every member of another.
func holds(whole, part any) bool {
	wanted, isObject := part.(map[string]any)
	members, also := whole.(map[string]any)
	if !isObject || !also {
		return reflect.DeepEqual(whole, part)
	}
	for name, member := range wanted {
		if own, has := members[name]; !has || !holds(own, member) {
			return false
		}
	}
	return true
}
