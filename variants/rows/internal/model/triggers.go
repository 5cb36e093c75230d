package model

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// Guard is what a CHECK or a trigger asks of a new row, as a query that finds the rows that it admits.
type Guard struct {
	*syntax.Query
	// Always is set if an UPDATE is held to it too.
	Always bool
}

// Consults reports whether the guard looks at other rows.
func (g Guard) Consults() bool { return len(g.Selects) > 1 }

// TriggerStep is a statement of a trigger, in which NEW names the trigger's table.
type TriggerStep struct {
	*syntax.Query
	// Event is INSERT, UPDATE or DELETE.
	Event string
}

// TriggerSteps returns the statements of a table's triggers that parse. They are parsed once, and must not be changed.
func TriggerSteps(s *schema.Schema, declared *schema.Table) []TriggerStep {
	return schema.Derived(declared, func(t *schema.Table) []TriggerStep {
		var steps []TriggerStep
		for _, trigger := range syntax.Triggers(t) {
			for _, sql := range trigger.Steps {
				if q, err := syntax.Parse(sql, s); err == nil {
					resolveNew(q, t)
					steps = append(steps, TriggerStep{q, trigger.Event})
				}
			}
		}
		return steps
	})
}

func resolveNew(q *syntax.Query, t *schema.Table) {
	source := &syntax.Source{Name: "new", Table: t, Block: q.Root.Blocks[0]}
	for _, e := range q.Exprs {
		if isNew(e) {
			e.Source, e.Column = source, t.Column(e.Name)
		}
	}
}

func isNew(e *syntax.Expr) bool {
	return e.Kind == syntax.Column && strings.EqualFold(e.Qualifier, "new")
}

// readTriggers finds what a table's triggers ask of a new row, and what they do to it.
func (m *Model) readTriggers(conn *sandbox.Conn, t *Table) {
	t.InsertGuards = m.insertGuards(t)
	for _, guard := range t.InsertGuards {
		if guard.Consults() {
			m.markConsulted(conn, t, guard)
		}
	}
	for _, step := range TriggerSteps(m.Schema, t.Declared) {
		if step.Event == "INSERT" && len(step.Writes) > 0 && step.Writes[0].Target.Table == t.Declared {
			t.findStamps(step)
		}
	}
	if len(t.Stamped) > 0 && len(t.Keys) == 0 {
		t.addRowID() // An UPDATE has to find the row.
	}
}

func (m *Model) insertGuards(t *Table) []Guard {
	var onInsert []string
	var heldOnUpdate []*schema.Column
	for _, trigger := range syntax.Triggers(t.Declared) {
		for _, sql := range trigger.Refusals {
			names, _ := syntax.Words(sql)
			if trigger.Event == "INSERT" {
				onInsert = append(onInsert, sql)
			} else if trigger.Event == "UPDATE" && !slices.Contains(names, "old") {
				heldOnUpdate = append(heldOnUpdate, t.Mentioned(sql)...)
			}
		}
	}
	var guards []Guard
	for _, sql := range onInsert {
		q, err := syntax.Parse("SELECT 1 FROM "+schema.Quote(t.Name)+" AS new WHERE NOT ("+sql+")", m.Schema)
		if err == nil {
			always := lists.All(t.Mentioned(sql), func(c *schema.Column) bool { return slices.Contains(heldOnUpdate, c) })
			guards = append(guards, Guard{q.Inlined(), always})
		}
	}
	return guards
}

// markConsulted brings in the tables in which a guard looks for rows.
func (m *Model) markConsulted(conn *sandbox.Conn, t *Table, guard Guard) {
	stmt, err := conn.Compile(guard.SQL, sandbox.Allow{})
	if err != nil {
		return // The trigger will say so itself when it refuses a row.
	}
	defer stmt.Close()
	read := t.Read
	m.markReads(stmt.Reads())
	t.Read = read
	for _, r := range stmt.Reads() {
		if other := m.tables[m.Schema.Table(r.Table)]; other != nil && other != t {
			t.consulted = lists.Add(t.consulted, other)
		}
	}
}

// findStamps notes the columns that a trigger sets from the clock. Rows that were inserted earlier hold older times there.
func (t *Table) findStamps(step TriggerStep) {
	for _, a := range step.Writes[0].Set {
		c := t.Column(a.Column)
		if c == nil || !c.Read || c.InKey || a.Expr == nil {
			continue
		}
		a.Expr.Walk(func(e *syntax.Expr) bool {
			if c.Stamp == "" && IsConstant(e) && e.Has(func(x *syntax.Expr) bool { return x.Is(function.Clock) }) {
				c.Stamp = step.Text(e.Span)
				t.Stamped = append(t.Stamped, c)
			}
			return c.Stamp == ""
		})
	}
}
