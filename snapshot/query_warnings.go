package snapshot

import (
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// WarnAboutText adds the warnings that a reference earns by its text alone. Q may be nil.
func (d *Database) WarnAboutText(q *syntax.Query, comparison Comparison, now time.Time, notes *verb.Notes) {
	if q != nil && namesClock(q.SQL) {
		warnAboutClock(now, notes)
	}
	if q != nil && len(q.Writes) == 0 && comparison != Ordered && len(q.Root.OrderBy) > 0 && (q.Root.Limit == nil || q.Root.Limit.Count.Value.Int() != 1) {
		notes.Warn("order_ignored", "the reference sorts its rows but the comparison ignores their order; set ordered to true if it matters")
	}
	d.WarnQuotedStrings(q, "the reference", notes)
}

// WarnQuotedStrings warns of each double-quoted name that matches no column, which SQLite reads as text.
func (d *Database) WarnQuotedStrings(q *syntax.Query, role string, notes *verb.Notes) {
	const most = 3
	if q == nil {
		return
	}
	count := 0
	for _, e := range q.Exprs {
		if e.Kind == syntax.Literal && q.SQL[e.Pos] == '"' && count < most {
			count++
			message := "in " + role + ", %.80q matches no column, so SQLite reads it as text; write text in single quotes."
			if hint := d.suggestColumn(e.Value.String()); hint != "" {
				notes.Warn("double_quoted_string", message+" %s", e.Value.String(), hint)
			} else {
				notes.Warn("double_quoted_string", message, e.Value.String())
			}
		}
	}
}

func warnAboutClock(now time.Time, notes *verb.Notes) {
	notes.Warn("uses_clock", "the reference reads the clock, which is pinned to %s", now.UTC().Format(time.RFC3339))
}

// namesClock finds a use of the clock that today's rows may not reach.
func namesClock(sql string) bool {
	names, literals := syntax.Words(sql)
	return slices.ContainsFunc(literals, func(v sandbox.Value) bool { return schema.Fold(v.String()) == "now" }) ||
		slices.ContainsFunc(names, func(name string) bool {
			return name == "current_date" || name == "current_time" || name == "current_timestamp"
		})
}
