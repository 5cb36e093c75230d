package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// admission is what a trigger asks of a new row, as a query that finds the rows that it admits.
type admission struct {
	*syntax.Query
	// always is set if an UPDATE is held to it too, which makes it as good as a CHECK.
	always bool
}

// consults reports whether the condition looks at other rows.
func (a admission) consults() bool { return len(a.Selects) > 1 }

func (m *model) admissionsOf(t *table) []admission {
	if !t.HasTriggers {
		return nil
	}
	triggers := syntax.Triggers(t.Table)
	var held []*schema.Column
	for _, trigger := range triggers {
		for _, sql := range trigger.Refusals {
			if names, _ := syntax.Words(sql); trigger.Event == "UPDATE" && !slices.Contains(names, "old") {
				held = append(held, t.mentioned(sql)...)
			}
		}
	}
	var admissions []admission
	for _, trigger := range triggers {
		for i := 0; i < len(trigger.Refusals) && trigger.Event == "INSERT"; i++ {
			sql := trigger.Refusals[i]
			if q, err := syntax.Parse("SELECT 1 FROM "+schema.Quote(t.Name)+" AS new WHERE NOT ("+sql+")", m.schema); err == nil {
				always := !slices.ContainsFunc(t.mentioned(sql), func(c *schema.Column) bool { return !slices.Contains(held, c) })
				admissions = append(admissions, admission{q.Inlined(), always})
			}
		}
	}
	return admissions
}

// seeConsulted brings in the tables in which a table's triggers look for rows.
func (m *model) seeConsulted(conn *sandbox.Conn, t *table) {
	for _, a := range m.admissionsOf(t) {
		if !a.consults() {
			continue
		}
		stmt, err := conn.Compile(a.SQL)
		if err != nil {
			continue // The trigger will say so itself when it refuses a row.
		}
		read := t.read
		m.seeReads(stmt.Reads())
		for _, r := range stmt.Reads() {
			if other := m.byName[m.schema.Table(r.Table)]; other != nil && other != t {
				t.consulted = appendNew(t.consulted, other)
			}
		}
		t.read = read
		stmt.Close()
	}
}

// triggerQueries returns the statements of a table's triggers that parse, with NEW in reach, for their hints.
func (m *model) triggerQueries(t *table) []*syntax.Query {
	var queries []*syntax.Query
	for _, trigger := range syntax.Triggers(t.Table) {
		for _, step := range trigger.Steps {
			q, err := syntax.Parse(step, m.schema)
			if err != nil || trigger.Event == "DELETE" {
				continue
			}
			source := &syntax.Source{Name: "new", Table: t.Table, Core: q.Root.Cores[0]}
			for _, e := range q.Exprs {
				if e.Kind == syntax.Column && strings.EqualFold(e.Qualifier, "new") {
					e.Source, e.Column = source, t.Column(e.Name)
				}
			}
			queries = append(queries, q)
		}
	}
	return queries
}

// initial returns the row as it must be inserted for an UPDATE to make r of it. That is r itself for most rows.
func initial(r row, place int) row {
	for _, a := range r.table.entry {
		if a.holdsFor(r) {
			continue
		}
		for i, in := range a.inputs {
			switch c := in.column; {
			case len(a.inputs) == 1:
				r = r.with(c, c.invent(place))
			case len(a.yes) > 0:
				r = r.with(c, a.yes[place%len(a.yes)][i])
			}
		}
	}
	return r
}

// update looks for UPDATEs that lead from one row to another, if need be through other values of
// a column, as from new through paid to shipped. It leaves them applied and recorded.
func (l *loader) update(from, to row, visited []sandbox.Value, attempts *int) error {
	refusal := l.run(step{from: from, to: to})
	if sandbox.AsFailure(refusal) == nil || len(visited) == mostUpdates {
		return refusal
	}
	for _, c := range to.table.columns {
		if from.values[c.slot] == to.values[c.slot] {
			continue
		}
		for _, guess := range c.hints.guesses {
			v, ok := c.accept(guess)
			if !ok || v == from.values[c.slot] || v == to.values[c.slot] || slices.Contains(visited, v) {
				continue
			}
			if *attempts--; *attempts < 0 || !l.conn.InTransaction() {
				return refusal
			}
			if err := l.attempt(func() error {
				if err := l.run(step{from: from, to: from.with(c, v)}); err != nil {
					return err
				}
				return l.update(from.with(c, v), to, append(visited, from.values[c.slot]), attempts)
			}); sandbox.AsFailure(err) == nil {
				return err
			}
		}
	}
	return refusal
}

// attempt undoes what work did if it fails.
func (l *loader) attempt(work func() error) error {
	if err := l.conn.Exec("SAVEPOINT attempt"); err != nil {
		return err
	}
	recorded := len(l.steps)
	refusal := work()
	if !l.conn.InTransaction() {
		return refusal
	}
	if refusal != nil {
		l.steps = l.steps[:recorded]
		if err := l.conn.Exec("ROLLBACK TO attempt"); err != nil {
			return err
		}
	}
	if err := l.conn.Exec("RELEASE attempt"); err != nil {
		return err
	}
	return refusal
}
