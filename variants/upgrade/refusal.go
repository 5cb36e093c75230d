package upgrade

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Lifts reports whether the old schema refused a write for a reason that the new one no longer has.
// The new statement then stores what the old schema could not hold, which is no change of old behaviour.
// A key, a reference or a trigger that is gone while its columns stay is one: programs rely on those refusals.
func (c *Candidate) Lifts(refusal string) bool {
	u := c.Upgrade
	kind, subject, _ := strings.Cut(refusal, " constraint failed")
	subject = strings.TrimPrefix(subject, ": ")
	return slices.ContainsFunc(c.oldWritten, func(t *schema.Table) bool {
		named := func(c *schema.Column) bool { return slices.Contains(strings.Split(subject, ", "), c.String()) }
		dropped := func(c *schema.Column) bool { return u.columns[c] == nil }
		switch now := u.tables[t]; {
		case now == nil:
			return false
		case kind == "NOT NULL":
			return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return named(c) && (dropped(c) || !u.columns[c].NotNull) })
		case kind == "UNIQUE":
			return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return named(c) && dropped(c) })
		case kind == "FOREIGN KEY":
			return slices.ContainsFunc(t.ForeignKeys, func(k *schema.ForeignKey) bool { return slices.ContainsFunc(k.Columns, dropped) })
		default:
			return kind == "CHECK" && liftsCheck(subject, t, now)
		}
	})
}

// liftsCheck reports whether a new table lacks a check of the old one, which SQLite calls by its name or its text.
func liftsCheck(subject string, old, now *schema.Table) bool {
	before, _ := syntax.Constraints(old)
	after, _ := syntax.Constraints(now)
	for _, check := range before {
		normal := newClause(check).normal
		kept := slices.ContainsFunc(after, func(other string) bool { return newClause(other).normal == normal })
		meant := func(c clause) bool { return strings.Contains(c.sql, check) && strings.Contains(c.sql, subject) }
		if !kept && slices.ContainsFunc(clausesOf(old), meant) {
			return true
		}
	}
	return false
}
