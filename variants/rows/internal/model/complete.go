package model

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// complete gives every table the columns and parents that a valid row needs, and so on for those parents.
func (m *Model) complete(conn *sandbox.Conn, rules []assume.Rule) {
	indexes := documentIndexes(conn, m.Schema)
	for done, grew := 0, true; grew; {
		for ; done < len(m.Tables); done++ {
			m.Tables[done].Indexed = indexes[m.Tables[done].Declared]
			m.require(conn, m.Tables[done], rules)
		}
		grew = false
		for _, t := range m.Tables {
			before := len(t.unlinked)
			t.unlinked = slices.DeleteFunc(t.unlinked, func(key *schema.ForeignKey) bool { return m.link(t, key) })
			grew = grew || len(t.unlinked) < before
		}
	}
	m.sortTables()
	for _, t := range m.Tables {
		t.Empty = t.Empty || slices.ContainsFunc(t.Parents, func(k *Link) bool { return k.Parent.Empty && k.IsRequired() })
	}
}

// require brings in the columns that a table's constraints, triggers and assumptions are about.
func (m *Model) require(conn *sandbox.Conn, t *Table, rules []assume.Rule) {
	t.unlinked = slices.Clone(t.Declared.ForeignKeys)
	keys := slices.Concat(t.Declared.Keys, m.assume(conn, t, rules))
	for _, c := range t.Declared.Columns {
		if _, usable := DefaultOf(conn, c); !usable {
			t.add(c)
		}
	}
	for _, key := range keys {
		if columns := t.addAll(key); columns != nil {
			t.Keys = append(t.Keys, columns)
		}
		for _, part := range key {
			for _, c := range t.addAll(t.inputsOf(part)) {
				c.InKey = true
			}
		}
	}
	for _, c := range t.Declared.Columns {
		if !c.Generated {
			continue
		}
		t.addAll(t.inputsOf(c))
		if c.NotNull {
			t.CheckSQL = append(t.CheckSQL, "("+t.Formulas[c]+"\n) IS NOT NULL")
		}
	}
	for _, sql := range slices.Concat(t.CheckSQL, t.Indexed, t.Declared.Guards()) {
		for _, named := range t.Mentioned(sql) {
			for _, c := range t.addAll(t.inputsOf(named)) {
				c.Guarded = true
			}
		}
	}
	if t.Declared.HasTriggers() {
		m.LoadAll = true
		m.readTriggers(conn, t)
	}
}

// assume applies the assumptions about a table, and returns the keys among them.
func (m *Model) assume(conn *sandbox.Conn, t *Table, rules []assume.Rule) [][]*schema.Column {
	var keys [][]*schema.Column
	for _, rule := range rules {
		switch {
		case rule.Kind == assume.NoRows:
			t.Empty = t.Empty || forbidsRows(rule.SQL, m.Schema) == t.Declared
		case rule.Table != t.Declared:
		case rule.Kind == assume.NotNull:
			for _, c := range t.addAll(rule.Columns) {
				c.Nullable = false
			}
		case rule.Kind == assume.Unique:
			keys = append(keys, rule.Columns)
		case rule.Kind == assume.Check:
			check := strings.TrimRight(rule.SQL, "; \t\r\n")
			t.CheckSQL = append(t.CheckSQL, check)
			t.Empty = t.Empty || len(t.Mentioned(check)) == 0 && isFalse(conn, check)
		case rule.Kind == assume.References:
			t.unlinked = append(t.unlinked, rule.Key)
		}
	}
	return keys
}

func isFalse(conn *sandbox.Conn, condition string) bool {
	result, err := conn.Query("SELECT 1 WHERE NOT (" + condition + "\n)")
	return err == nil && len(result.Rows) > 0
}

// Evaluate returns the value of an expression that reads no table, if SQLite can tell it.
func Evaluate(conn *sandbox.Conn, sql string) (value.Value, bool) {
	result, err := conn.Query("SELECT (" + sql + "\n)")
	if err != nil {
		return value.Value{}, false
	}
	return result.Rows[0].Values()[0], true
}

// DefaultOf evaluates a column's default, and reports whether a row can be left to it.
func DefaultOf(conn *sandbox.Conn, c *schema.Column) (v value.Value, usable bool) {
	if c.Default == "" {
		return v, !c.NotNull
	}
	v, ok := Evaluate(conn, c.Default)
	if !ok {
		// A bare word is text here, and no name of a column.
		return value.Text(c.Default), !strings.Contains(c.Default, "(")
	}
	return v, !v.IsNull() || !c.NotNull
}

// forbidsRows returns the table that a no_rows rule requires to be empty, or nil.
func forbidsRows(sql string, s *schema.Schema) *schema.Table {
	q, err := syntax.Parse(sql, s)
	if err != nil || len(q.Root.Blocks) > 1 {
		return nil
	}
	c := q.Root.Blocks[0]
	if len(c.From) == 0 && c.Where != nil && c.Where.Kind == syntax.Exists && len(c.Where.Select.Blocks) == 1 {
		c = c.Where.Select.Blocks[0]
	}
	skipsRows := c.Select.Limit != nil && c.Select.Limit.Offset != nil
	if len(c.From) != 1 || c.Where != nil || c.Having != nil || skipsRows {
		return nil
	}
	return c.From[0].Table
}

// link ties a table to a parent. It reports false for a key that can be left NULL, as nothing looks at it so far.
func (m *Model) link(t *Table, key *schema.ForeignKey) bool {
	from := t.addAll(key.Columns)
	if from == nil {
		return true
	}
	for _, c := range from {
		c.Linked = true
	}
	if slices.ContainsFunc(from, func(c *Column) bool { return c.Nullable && !c.Read && !c.InKey && !c.Guarded && !c.Referenced }) {
		return false
	}
	parent := m.add(key.Parent)
	to := parent.addAll(key.ParentColumns)
	if to == nil {
		return true
	}
	k := &Link{Child: t, Parent: parent, From: from, To: to, Declared: key, Soft: !key.Sound}
	t.Parents = append(t.Parents, k)
	parent.Children = append(parent.Children, k)
	for i := range from {
		to[i].Referenced = true
		Relate(from[i], to[i])
	}
	return true
}

// sortTables puts parents, and the tables that a trigger consults, first, as far as cycles allow.
func (m *Model) sortTables() {
	refersTo := func(child, parent *Table) bool {
		return slices.ContainsFunc(child.Parents, func(k *Link) bool { return k.Parent == parent })
	}
	var sorted []*Table
	seen := map[*Table]bool{}
	var visit func(t *Table)
	visit = func(t *Table) {
		if seen[t] {
			return
		}
		seen[t] = true
		for _, k := range t.Parents {
			if !k.From[0].Nullable || !refersTo(k.Parent, t) {
				visit(k.Parent)
			}
		}
		for _, other := range t.consulted {
			if !refersTo(other, t) {
				visit(other)
			}
		}
		sorted = append(sorted, t)
	}
	for _, declared := range m.Schema.Tables {
		if t := m.tables[declared]; t != nil {
			visit(t)
		}
	}
	m.Tables = sorted
}
