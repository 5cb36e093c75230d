package snapshot

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// WarnAboutZone warns if one of the statements, or a view that it reads, converts between UTC and local time.
// The sandbox's zone is UTC, so that a witness replays on a server, and there the conversion does nothing.
func (d *Database) WarnAboutZone(notes *verb.Notes, statements ...string) {
	seen := map[*schema.Table]bool{}
	for queue := slices.Clone(statements); len(queue) > 0; queue = queue[1:] {
		names, literals := syntax.Words(queue[0])
		// A double-quoted word is text too, unless a column has that name.
		if slices.Contains(names, "localtime") || slices.ContainsFunc(literals, isZoneModifier) {
			notes.Warn("uses_time_zone", "'localtime' and 'utc' are taken to mean UTC, where they change nothing; "+
				"in another time zone the results may differ, and that is not tested")
			return
		}
		for _, name := range names {
			if t := d.Schema.Table(name); t != nil && t.View && !seen[t] {
				seen[t], queue = true, append(queue, t.SQL)
			}
		}
	}
}

func isZoneModifier(v value.Value) bool {
	word := schema.Fold(v.String())
	return word == "localtime" || word == "utc"
}
