package choice

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// sharedKeys gives several calls one sort key for each row. SQLite feeds a row to all
// the aggregates of its group before the next, so a call that asks a second time has a new row.
type sharedKeys map[int64]sharedKey

type sharedKey struct {
	key string
	// takenBy has a bit for each call that has had the key.
	takenBy uint64
}

// sharedTerm returns a sort term that evaluates another only for the first of the calls of a site that meets a row.
func sharedTerm(site, call int, term string) string {
	return fmt.Sprintf("coalesce(nullif(cf_shared_key(%d, %d), ''), cf_shared_key(%[1]d, %[2]d, %[3]s))", site, call, term)
}

// of is cf_shared_key(site, call), which returns the row's key, or the empty text if it has none yet.
// With a third argument it sets the key.
func (keys sharedKeys) of(arguments []value.Value) string {
	if len(arguments) < 2 {
		return ""
	}
	site, call := arguments[0].Int(), uint64(1)<<uint64(arguments[1].Int())
	current := keys[site]
	switch {
	case len(arguments) > 2:
		current = sharedKey{key: arguments[2].Clone().String()}
	case current.takenBy&call != 0:
		return ""
	}
	current.takenBy |= call
	keys[site] = current
	return current.key
}
