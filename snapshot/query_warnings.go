package snapshot

import (
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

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
