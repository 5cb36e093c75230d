package coverage

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Tables measures which of the tables that some statements name have had a row.
type Tables struct {
	conn   *sandbox.Conn
	schema *schema.Schema
	exempt func(*schema.Table) bool
	// empty are those that have had none.
	empty  []*schema.Table
	filled map[*schema.Table]bool
	// goals are those of the meters, which follow filled.
	goals  []*Goal
	probes map[*schema.Table]*sandbox.Stmt
}

// NewTables returns a measure for the statements' tables, but for those that are exempt from having rows.
func NewTables(conn *sandbox.Conn, s *schema.Schema, statements []*choice.Query, exempt func(*schema.Table) bool) *Tables {
	t := &Tables{conn: conn, schema: s, exempt: exempt, filled: map[*schema.Table]bool{}, probes: map[*schema.Table]*sandbox.Stmt{}}
	for _, statement := range statements {
		for _, use := range t.usedBy(statement) {
			if !slices.Contains(t.empty, use.table) {
				t.empty = append(t.empty, use.table)
			}
		}
	}
	return t
}

// use is a table and the first place where a statement names it.
type use struct {
	table *schema.Table
	syntax.Span
}

// usedBy goes by the tree if there is one, since SQLite's own list has the tables of a write's triggers and keys too.
func (t *Tables) usedBy(statement *choice.Query) []use {
	var uses []use
	seen := map[*schema.Table]bool{}
	add := func(table *schema.Table, span syntax.Span) {
		if table != nil && !table.View && !seen[table] && !t.exempt(table) {
			uses, seen[table] = append(uses, use{table, span}), true
		}
	}
	if q := statement.Syntax(); q != nil {
		live := liveSelects(q)
		for _, c := range q.Blocks {
			for i := 0; i < len(c.From) && live[c.Select]; i++ {
				add(c.From[i].Table, c.From[i].NameSpan)
			}
		}
		return uses
	}
	for _, table := range statement.Tables(t.schema) {
		add(table, syntax.Span{})
	}
	return uses
}

// Empty lists the tables that have not had a row.
func (t *Tables) Empty() []*schema.Table { return t.empty }

// EmptyIn lists those of them that one statement names.
func (t *Tables) EmptyIn(statement *choice.Query) []*schema.Table {
	var empty []*schema.Table
	for _, use := range t.usedBy(statement) {
		if !t.filled[use.table] {
			empty = append(empty, use.table)
		}
	}
	return empty
}

// Measure looks at the current state. A table that SQLite cannot read counts as empty.
func (t *Tables) Measure() error {
	for _, table := range t.empty {
		var err error
		if t.probes[table] == nil {
			t.probes[table], err = t.conn.Prepare("SELECT 1 FROM " + schema.Quote(table.Name))
		}
		if err == nil {
			t.filled[table], err = t.probes[table].Any()
		}
		if err != nil && sandbox.AsFailure(err) == nil {
			return err
		}
	}
	for i := 0; i < len(t.goals) && len(t.empty) > 0; i++ {
		t.goals[i].Reached = t.filled[t.goals[i].Table]
	}
	t.empty = slices.DeleteFunc(t.empty, func(table *schema.Table) bool { return t.filled[table] })
	return nil
}
