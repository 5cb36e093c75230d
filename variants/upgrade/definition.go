package upgrade

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// clause is one column or constraint of a CREATE TABLE, its options, a unique index, or a trigger.
type clause struct {
	sql string
	// normal is the text without its layout and the quotes of its names.
	normal string
	// column is set for the definition of one.
	column *schema.Column
}

func newClause(sql string) clause {
	var texts []string
	for _, t := range syntax.Code(sql) {
		if t.Kind != syntax.StringToken {
			t.Text = unquoted(t.Text)
		}
		texts = append(texts, t.Text)
	}
	return clause{sql: sql, normal: strings.Join(texts, " ")}
}

// clausesOf lists what decides which rows a table takes, and what it makes of them. Triggers are apart.
func clausesOf(t *schema.Table) []clause { return schema.Derived(t, parseClauses) }

func parseClauses(t *schema.Table) []clause {
	var clauses []clause
	for i, sql := range splitDefinition(t.SQL) {
		c := newClause(sql)
		if i < len(t.Columns) && !t.Virtual {
			c.column = t.Columns[i]
		}
		clauses = append(clauses, c)
	}
	for _, key := range t.Keys {
		quoted := schema.Names(key)
		for i, c := range key {
			quoted[i] = schema.Quote(c.Name)
			if c.Recollated {
				quoted[i] += " COLLATE other"
			}
		}
		clauses = append(clauses, newClause("UNIQUE ("+strings.Join(quoted, ", ")+")"))
	}
	for _, index := range t.PartialKeys {
		c := newClause(index)
		_, c.normal, _ = strings.Cut(c.normal, " on ") // Its name does not matter.
		clauses = append(clauses, c)
	}
	return clauses
}

// splitDefinition returns the items between the parentheses of a CREATE TABLE, and then what follows them.
func splitDefinition(sql string) (items []string) {
	depth, start := 0, 0
	for _, t := range syntax.Code(sql) {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		opens := t.Text == "(" && depth == 1
		ends := t.Text == "," && depth == 1 || t.Text == ")" && depth == 0
		if ends {
			items = append(items, sql[start:t.Pos])
		}
		if opens || ends {
			start = t.End
		}
	}
	return append(items, sql[start:])
}

// triggersOf lists the triggers of a table or a view, which may be nil, for INSERT, UPDATE or DELETE.
func triggersOf(t *schema.Table, event string) (clauses []clause) {
	if t == nil {
		return nil
	}
	for _, sql := range t.Triggers {
		if d, parsed := syntax.Define(sql); !parsed || sameName(d.Event, event) {
			clauses = append(clauses, newClause(sql))
		}
	}
	return clauses
}

// without returns the clauses that others do not have too.
func without(clauses, others []clause) []clause {
	return slices.DeleteFunc(slices.Clone(clauses), func(c clause) bool {
		return slices.ContainsFunc(others, func(other clause) bool { return other.normal == c.normal })
	})
}

// changedClauses returns those that only one of two versions of a table has.
func changedClauses(old, now *schema.Table) []clause {
	if old.SQL == now.SQL && len(old.Keys) < 2 && len(now.Keys) < 2 && slices.Equal(old.PartialKeys, now.PartialKeys) {
		return nil
	}
	return slices.Concat(without(clausesOf(now), clausesOf(old)), without(clausesOf(old), clausesOf(now)))
}

// inert reports whether a clause defines a column that a write which does not name it cannot notice.
func (c clause) inert() bool {
	if c.column == nil || c.column.NotNull && c.column.Default == "" {
		return false
	}
	references := mentions(c.sql, "references") && c.column.Default != ""
	return !references && !mentions(c.sql, "check")
}

// sameMeaning reports whether statements read two versions of a column alike.
func sameMeaning(old, now *schema.Column) bool {
	if old.Affinity != now.Affinity || !sameName(old.Collation, now.Collation) || old.Generated != now.Generated {
		return false
	}
	return !old.Generated || generatedBy(old) == generatedBy(now)
}

func generatedBy(c *schema.Column) string {
	_, generated := syntax.Constraints(c.Table)
	return newClause(generated[c]).normal
}

// unquoted folds a name in any of SQLite's quotes.
func unquoted(text string) string {
	if len(text) > 1 && strings.ContainsAny(text[:1], "\"`[") {
		text = text[1 : len(text)-1]
	}
	return schema.Fold(text)
}
