package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// This file decides which tables and columns get rows and values.

// see notes that a statement reads a table, and a column of it unless that is nil.
func (m *model) see(source *schema.Table, c *schema.Column) {
	if source == nil || source.View || len(source.Columns) == 0 {
		return
	}
	if x := m.indexOf(source); x != nil {
		x.see(m)
		return
	}
	t := m.table(source)
	if t.read = true; source.Virtual && isFullText(source) {
		t.column(rowID).read = true
	}
	if c != nil {
		for _, input := range t.inputsOf(c) {
			t.column(input).read = true
		}
	}
}

// seeReads notes all that SQLite says a statement reads.
func (m *model) seeReads(reads []sandbox.Read) {
	for _, r := range reads {
		if t := m.schema.Table(r.Table); t != nil {
			m.see(t, t.Column(r.Column))
		}
	}
}

// seeFeeders brings in the tables whose triggers write to a table that is read, and those that feed them in turn.
func (m *model) seeFeeders() {
	fed := map[*schema.Table][]*schema.Table{}
	for _, source := range m.schema.Tables {
		for _, target := range m.writtenBy(source) {
			fed[target] = append(fed[target], source)
		}
	}
	for i := 0; i < len(m.tables); i++ {
		for _, source := range fed[m.tables[i].Table] {
			m.see(source, nil)
			for _, c := range m.table(source).mentioned(strings.Join(source.Guards, "\n")) {
				m.see(source, c)
			}
		}
	}
}

// writtenBy returns the other tables that a table's triggers write to.
func (m *model) writtenBy(source *schema.Table) []*schema.Table {
	if !source.HasTriggers || source.View {
		return nil
	}
	var targets []*schema.Table
	for _, trigger := range syntax.Triggers(source) {
		for _, step := range trigger.Steps {
			if q, err := syntax.Parse(step, m.schema); err == nil && len(q.Writes) > 0 && q.Writes[0].Target.Table != source {
				targets = appendNew(targets, q.Writes[0].Target.Table)
			}
		}
	}
	return targets
}

// complete gives every table the columns and parents that a valid row needs, and so on for those parents.
func (m *model) complete(conn *sandbox.Conn, rules []assume.Rule) {
	for required, grew := 0, true; grew; {
		for grew = false; required < len(m.tables); required++ {
			m.require(conn, m.tables[required], rules)
		}
		for _, t := range m.tables {
			before := len(t.foreign)
			t.foreign = slices.DeleteFunc(t.foreign, func(key *schema.ForeignKey) bool { return m.link(t, key) })
			grew = grew || len(t.foreign) < before
		}
	}
	m.sortTables()
	for _, t := range m.tables {
		t.empty = t.empty || slices.ContainsFunc(t.parents, func(k *link) bool {
			return k.parent.empty && !slices.ContainsFunc(k.from, func(c *column) bool { return c.nullable })
		})
	}
}

func (m *model) require(conn *sandbox.Conn, t *table, rules []assume.Rule) {
	keys := slices.Clone(t.Keys)
	t.foreign = slices.Clone(t.ForeignKeys)
	for _, rule := range rules {
		switch {
		case rule.Kind == assume.NoRows:
			t.empty = t.empty || forbidsRows(rule.SQL, m.schema) == t.Table
		case rule.Table != t.Table:
		case rule.Kind == assume.NotNull:
			for _, c := range t.columnsOf(rule.Columns) {
				c.nullable = false
			}
		case rule.Kind == assume.Unique:
			keys = append(keys, rule.Columns)
		case rule.Kind == assume.Check:
			t.checkSQL = append(t.checkSQL, strings.TrimRight(rule.SQL, "; \t\r\n"))
			never, err := conn.Query("SELECT 1 WHERE NOT (" + t.checkSQL[len(t.checkSQL)-1] + "\n)")
			t.empty = t.empty || err == nil && len(never.Rows) > 0 && len(t.mentioned(rule.SQL)) == 0
		case rule.Kind == assume.References:
			t.foreign = append(t.foreign, rule.Key)
		}
	}
	if t.byColumn[rowID] != nil {
		keys = append(keys, []*schema.Column{rowID})
	}
	for _, c := range t.Columns {
		if _, usable := defaultOf(conn, c); !usable {
			t.column(c)
		}
	}
	for _, key := range keys {
		columns := t.columnsOf(key)
		if columns != nil {
			t.keys = append(t.keys, columns)
		}
		for _, part := range key {
			for _, c := range t.columnsOf(t.inputsOf(part)) {
				c.inKey = true
			}
		}
	}
	for _, c := range t.Columns {
		if c.Generated && c.NotNull {
			t.checkSQL = append(t.checkSQL, "("+t.generated[c]+"\n) IS NOT NULL")
		}
		if c.Generated {
			t.columnsOf(t.inputsOf(c))
		}
	}
	for _, sql := range slices.Concat(t.checkSQL, t.Guards) {
		for _, named := range t.mentioned(sql) {
			for _, c := range t.columnsOf(t.inputsOf(named)) {
				c.guarded = true
			}
		}
	}
	m.loadAll = m.loadAll || t.HasTriggers
	m.seeConsulted(conn, t)
}

// defaultOf evaluates a column's default, and reports whether a row can be left to it.
func defaultOf(conn *sandbox.Conn, c *schema.Column) (v sandbox.Value, usable bool) {
	if c.Default != "" {
		result, err := conn.Query("SELECT (" + c.Default + "\n)")
		if err != nil {
			// A bare word is text here, and no name of a column.
			return sandbox.Text(c.Default), !strings.Contains(c.Default, "(")
		}
		v = result.Rows[0].Values()[0]
	}
	return v, !v.IsNull() || !c.NotNull
}

// forbidsRows returns the table that a no_rows rule requires to be empty, or nil.
func forbidsRows(sql string, s *schema.Schema) *schema.Table {
	q, err := syntax.Parse(sql, s)
	if err != nil || len(q.Root.Cores) > 1 {
		return nil
	}
	c := q.Root.Cores[0]
	if len(c.From) == 0 && c.Where != nil && c.Where.Kind == syntax.Exists && len(c.Where.Select.Cores) == 1 {
		c = c.Where.Select.Cores[0]
	}
	if len(c.From) != 1 || c.Where != nil || c.Having != nil || c.Select.Limit != nil && c.Select.Limit.Offset != nil {
		return nil
	}
	return c.From[0].Table
}

// link ties a table to a parent. It reports false for a key that can be left NULL, as nothing looks at it so far.
func (m *model) link(t *table, key *schema.ForeignKey) bool {
	from := t.columnsOf(key.Columns)
	if from == nil {
		return true
	}
	for _, c := range from {
		c.linked = true
	}
	if slices.ContainsFunc(from, func(c *column) bool { return c.nullable && !c.read && !c.inKey && !c.guarded && !c.referenced }) {
		return false
	}
	parent := m.table(key.Parent)
	if to := parent.columnsOf(key.ParentColumns); to != nil {
		k := &link{child: t, parent: parent, from: from, to: to, soft: !key.Sound}
		t.parents, parent.children = append(t.parents, k), append(parent.children, k)
		for i := range from {
			to[i].referenced = true
			relate(from[i], to[i])
		}
	}
	return true
}

// sortTables puts parents, and the tables that a trigger consults, first, as far as cycles allow.
func (m *model) sortTables() {
	var sorted []*table
	seen := map[*table]bool{}
	var visit func(t *table)
	visit = func(t *table) {
		if seen[t] {
			return
		}
		seen[t] = true
		for _, k := range t.parents {
			if !k.from[0].nullable || !slices.ContainsFunc(k.parent.parents, func(back *link) bool { return back.parent == t }) {
				visit(k.parent)
			}
		}
		for _, other := range t.consulted {
			if !slices.ContainsFunc(other.parents, func(back *link) bool { return back.parent == t }) {
				visit(other)
			}
		}
		sorted = append(sorted, t)
	}
	for _, source := range m.schema.Tables {
		if t := m.byName[source]; t != nil {
			visit(t)
		}
	}
	m.tables = sorted
}
