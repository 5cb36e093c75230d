package model

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// This file marks the tables and columns that the statements can see.

// markRead notes that a statement reads a table, and a column of it unless that is nil.
func (m *Model) markRead(declared *schema.Table, c *schema.Column) {
	if declared == nil || declared.View || len(declared.Columns) == 0 {
		return
	}
	if x := m.indexOf(declared); x != nil {
		x.markRead(m)
		return
	}
	t := m.add(declared)
	t.Read = true
	if syntax.ModuleOf(declared).IsFullText() {
		t.markRowID() // Statements join it by that.
	}
	if c != nil {
		for _, input := range t.inputsOf(c) {
			t.add(input).Read = true
		}
	}
}

func (t *Table) markRowID() {
	if c := t.addRowID(); c != nil {
		c.Read = true
	}
}

// markReads notes all that SQLite says a statement reads.
func (m *Model) markReads(reads []sandbox.Read) {
	for _, r := range reads {
		if t := m.Schema.Table(r.Table); t != nil {
			m.markRead(t, t.Column(r.Column))
		}
	}
}

func (m *Model) markStatement(statement Statement) {
	m.markReads(statement.Stmt.Reads())
	for _, w := range statement.Stmt.Writes() {
		if t := m.Schema.Table(w.Table); t != nil {
			m.markRead(t, t.Column(w.Column))
		}
	}
	q := statement.Syntax()
	if q == nil {
		return
	}
	for _, c := range q.Blocks {
		m.Recursive = m.Recursive || c.Select.Recursive
		m.Wide = m.Wide || len(c.From) >= ManySources
		for _, s := range c.From {
			m.markSource(s)
		}
	}
	for _, e := range q.Exprs {
		if e.Kind != syntax.Column || e.Column != nil || e.Source == nil {
			continue
		}
		if t := m.tables[e.Source.Table]; t != nil && !t.Declared.Virtual && t.Declared.NamesRowID(e.Name) {
			t.markRowID()
		}
	}
	for _, w := range q.Writes {
		m.markWrite(w)
	}
}

// markSource marks a source's table, and the columns that USING joins, which SQLite does not report.
func (m *Model) markSource(s *syntax.Source) {
	m.markRead(s.Table, nil)
	for _, equality := range s.Implied {
		for _, e := range equality.Args {
			if e.Source != nil {
				m.markRead(e.Source.Table, e.Column)
			}
		}
	}
}

// markWrite marks what decides a write's effect besides what it reads: the values that it replaces,
// and the keys that it may repeat.
func (m *Model) markWrite(w *syntax.Write) {
	m.LoadAll = true
	t := w.Target.Table
	if t == nil {
		return
	}
	if t.View {
		m.markWrittenView(t)
	}
	for _, a := range Assignments(w) {
		m.markRead(t, a.Column)
	}
	for _, key := range t.Keys {
		for _, c := range key {
			m.markRead(t, c)
		}
	}
	if w.Conflict == "REPLACE" { // It puts the defaults in the place of all that it does not name.
		for _, c := range t.Columns {
			m.markRead(t, c)
		}
	}
}

// markFeeders brings in the tables whose triggers write to a table that is read, and those that feed them in turn.
func (m *Model) markFeeders() {
	feeders := map[*schema.Table][]*schema.Table{}
	for _, source := range m.Schema.Tables {
		for _, target := range m.writtenBy(source) {
			feeders[target] = append(feeders[target], source)
		}
	}
	for i := 0; i < len(m.Tables); i++ {
		for _, source := range feeders[m.Tables[i].Declared] {
			m.markRead(source, nil)
			for _, c := range m.add(source).Mentioned(strings.Join(source.Guards(), "\n")) {
				m.markRead(source, c)
			}
		}
	}
}

// writtenBy returns the other tables that a table's triggers write to.
func (m *Model) writtenBy(source *schema.Table) []*schema.Table {
	if !source.HasTriggers() || source.View {
		return nil
	}
	var targets []*schema.Table
	for _, step := range TriggerSteps(m.Schema, source) {
		if len(step.Writes) > 0 && step.Writes[0].Target.Table != source {
			targets = lists.Add(targets, step.Writes[0].Target.Table)
		}
	}
	return targets
}
