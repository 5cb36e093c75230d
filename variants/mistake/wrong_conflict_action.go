package mistake

import "github.com/counterfactual-agent/cf/snapshot/sql/syntax"

var wrongConflictActionEntry = entry{rewrite: wrongConflictAction, Info: Info{
	Name:    "wrong_conflict_action",
	Summary: "The two refuse, skip or overwrite differently when an insert meets an existing row.",
	Title:   "Decide what an insert does to an existing row",
	Rule: "When an insert can meet a row with the same key, check what should happen. Leave it plain to be refused, use ON " +
		"CONFLICT DO NOTHING to skip it, or DO UPDATE to change the row; OR IGNORE also skips rows that break a CHECK or " +
		"NOT NULL.",
}}

func wrongConflictAction(p *pass) {
	for i, w := range p.Writes {
		if w.Kind != syntax.InsertRows || w.Input == nil {
			continue
		}
		mine := conflictAction(w)
		if mine == refuses || p.other != nil && (i >= len(p.other.Writes) || conflictAction(p.other.Writes[i]) == mine) {
			continue
		}
		clauses := syntax.Span{Pos: w.Input.End, End: w.Input.End}
		if len(w.Upserts) > 0 {
			clauses.End = w.Upserts[len(w.Upserts)-1].End
		}
		question := "When %s is there already, should saving it again " + mine + "?"
		p.offer(w.Verb.Replace("INSERT"), clauses.Replace("")).ifNo(question, w.Target)
		if len(w.Upserts) > 0 {
			p.offer(w.Upserts[0].Action.Replace("DO NOTHING")).ifNo(question, w.Target)
		}
		if mine != skipsAnyFault {
			p.offer(w.Verb.Replace("INSERT OR IGNORE"), clauses.Replace("")).ifNo(question, w.Target)
		}
	}
}

// What an insert can do about an existing row.
const (
	refuses       = "fail"
	skips         = "pass over it, and still fail on any other fault"
	skipsAnyFault = "pass over it, as over any other row that breaks a rule"
	overwrites    = "overwrite it"
)

func conflictAction(w *syntax.Write) string {
	switch {
	case w.Conflict == "REPLACE", len(w.Upserts) > 0 && len(w.Upserts[0].Set) > 0:
		return overwrites
	case w.Conflict == "IGNORE":
		return skipsAnyFault
	case len(w.Upserts) > 0:
		return skips
	}
	return refuses
}
