package upgrade

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Assumptions returns what assumptions about the new schema say of the old one, under the old names.
// One that speaks of something new is left out.
func (u *Upgrade) Assumptions(assumptions []assume.Assumption) (old []assume.Assumption) {
	for _, a := range assumptions {
		var known, parentKnown bool
		if a.SQL != "" {
			a.SQL = u.oldCondition(a.Table, a.SQL)
			if a.SQL == "" {
				continue
			}
		}
		a.Table, a.Columns, known = u.oldNames(a.Table, a.Columns)
		a.Parent, a.ParentColumns, parentKnown = u.oldNames(a.Parent, a.ParentColumns)
		if known && parentKnown {
			old = append(old, a)
		}
	}
	return old
}

// survival returns the checks and NOT NULL constraints that an old table gains on values which are copied as they are.
func (u *Upgrade) survival(old *schema.Table) []assume.Assumption {
	t := u.tables[old]
	if t == nil || t.Virtual || u.computedRows[t] || len(changedClauses(old, t)) == 0 {
		return nil
	}
	var gained []assume.Assumption
	var altered []*schema.Column
	for _, c := range t.Columns {
		switch was := u.columns[c]; {
		case was == nil || u.IsComputed(c) || !sameMeaning(was, c):
			altered = append(altered, c)
		case c.NotNull && !was.NotNull && c != t.RowID:
			gained = append(gained, assume.Assumption{Kind: assume.NotNull, Table: t.Name, Columns: []string{c.Name}})
		}
	}
	checks, _ := syntax.Constraints(t)
	for _, check := range checks {
		usesAltered := slices.ContainsFunc(altered, func(c *schema.Column) bool { return mentions(check, c.Name) })
		if !usesAltered && !strings.Contains(old.SQL, check) {
			gained = append(gained, assume.Assumption{Kind: assume.Check, Table: t.Name, SQL: check})
		}
	}
	return u.Assumptions(gained)
}

// oldNames leaves a name that the new schema lacks as it is, for the check of assumptions to refuse.
func (u *Upgrade) oldNames(table string, columns []string) (oldTable string, oldColumns []string, known bool) {
	t := u.After.Schema.Table(table)
	if t == nil || t.View {
		return table, columns, true
	}
	if u.tables[t] == nil {
		return "", nil, false
	}
	oldColumns = slices.Clone(columns)
	for i, name := range columns {
		c := t.Column(name)
		if c != nil && (u.columns[c] == nil || u.IsComputed(c)) {
			return "", nil, false
		}
		if c != nil {
			oldColumns[i] = u.columns[c].Name
		}
	}
	return u.tables[t].Name, oldColumns, true
}

// oldCondition translates a condition on a table or, with no table, a query. It returns "" if that uses anything new.
func (u *Upgrade) oldCondition(table, sql string) string {
	query := sql
	if table != "" {
		query = "SELECT 1 FROM " + schema.Quote(table) + " WHERE " + sql
	}
	guide := u.guide(query)
	q, err := syntax.Parse(guide, nil)
	switch {
	case err != nil:
		return sql
	case syntax.HasFixed(guide):
		return ""
	case table == "":
		return guide
	}
	return q.Text(q.Root.Blocks[0].Where.Outer)
}
