package trace

import (
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Content says what a table holds on every state, as far as that follows from the steps alone.
// Unlike the rest of a trace, it is certain: a table that is not computed can be filled without running the migration.
type Content struct {
	// Computed is set unless the table has one row for each of From, or none if that is nil.
	Computed bool
	From     *schema.Table
	// Columns has an entry for each of the table's.
	Columns []Values
}

// Values says what a column holds in the rows that come from an old table.
type Values struct {
	// Computed is set unless the values are those of From or, if that is nil, the constant in Fill.
	Computed bool
	From     *schema.Column
	// Fill is written as a DEFAULT is, and is "" for NULL.
	Fill string
}

// contents holds what the data steps have made of tables and columns. The others are as they were defined.
type contents struct {
	rows   map[*table]Content
	values map[*column]Values
}

func (k contents) rowsOf(t *table) Content {
	if content, written := k.rows[t]; written {
		return content
	}
	if t.origin != nil {
		return Content{From: t.origin.Old}
	}
	return Content{Computed: t.fromSelect}
}

func (k contents) valuesOf(t *table, c *schema.Column) Values {
	live := t.columns[c.Index]
	if values, written := k.values[live]; written {
		return values
	}
	if live.origin != nil {
		return Values{From: live.origin.Old}
	}
	return Values{Fill: c.Default, Computed: c.Generated}
}

func (k contents) of(t *table) Content {
	content := k.rowsOf(t)
	for _, c := range t.shape.Columns {
		content.Columns = append(content.Columns, k.valuesOf(t, c))
	}
	return content
}

func (k contents) compute(t *table) {
	k.rows[t] = Content{From: k.rowsOf(t).From, Computed: true}
}

// noteContent follows a step that changes no definition.
func (m *model) noteContent(conn *sandbox.Conn, sql string) error {
	q, err := syntax.Parse(sql, m.schema())
	if err != nil {
		if code := syntax.Code(sql); len(code) > 0 && beginsWrite[code[0].Text] {
			for _, t := range m.live {
				m.contents.compute(t)
			}
		}
		return nil
	}
	for _, w := range q.Writes {
		switch target := m.find(w.Target.TableName); {
		case target == nil || target.shape.View:
		case w.Kind == syntax.InsertRows:
			m.noteInsert(q, w, target)
		case w.Kind == syntax.UpdateRows && w.Conflict != "REPLACE":
			m.noteUpdate(w.Set, target)
		default:
			m.contents.compute(target)
		}
		if err := m.noteTriggers(conn, w.Target.TableName, map[string]bool{}); err != nil {
			return err
		}
	}
	return nil
}

var beginsWrite = map[string]bool{"insert": true, "replace": true, "update": true, "delete": true, "with": true}

func (m *model) noteUpdate(set []*syntax.Assignment, target *table) {
	for _, a := range set {
		if live := target.column(a.Column); live != nil {
			m.contents.values[live] = Values{Computed: true}
		} else {
			m.contents.compute(target) // It sets the rowid.
		}
	}
}

// noteInsert follows the copy of a rebuild. Any other INSERT computes its target.
func (m *model) noteInsert(q *syntax.Query, w *syntax.Write, target *table) {
	k := m.contents
	before := k.rowsOf(target)
	source := m.copiedBy(w)
	if source == nil || before.Computed || before.From != nil {
		k.compute(target)
		return
	}
	k.rows[target] = k.rowsOf(source)
	for i, a := range w.Inserted {
		values := Values{Computed: true}
		switch e := w.Input.Blocks[0].Outputs[i].Expr; {
		case isLeaf(e):
			values = k.valuesOf(source, e.Column)
		case e.Kind == syntax.Literal:
			values = Values{Fill: q.Text(e.Span)}
		}
		if live := target.column(a.Column); live != nil {
			k.values[live] = values
		}
	}
}

// copiedBy returns the table for each of whose rows an INSERT adds just one, or nil.
func (m *model) copiedBy(w *syntax.Write) *table {
	if w.Input == nil || w.Conflict != "" || len(w.Upserts) > 0 || len(w.Input.Blocks) > 1 || w.Input.Limit != nil {
		return nil
	}
	c := w.Input.Blocks[0]
	if len(c.From) != 1 || c.Where != nil || c.Distinct || c.Grouped() || len(c.Outputs) != len(w.Inserted) {
		return nil
	}
	if from := c.From[0].Table; from == nil || from.View {
		return nil
	}
	return m.find(c.From[0].TableName)
}

// noteTriggers takes in what the triggers of a written table may write in turn.
func (m *model) noteTriggers(conn *sandbox.Conn, name string, fired map[string]bool) error {
	if fired[schema.Fold(name)] {
		return nil
	}
	fired[schema.Fold(name)] = true
	triggers, err := conn.Query("SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE", value.Text(name))
	if err != nil {
		return err
	}
	for _, row := range triggers.Rows {
		definition, _ := syntax.Define(row.Values()[0].String())
		for _, w := range definition.Writes {
			if target := m.find(w.Table); target != nil {
				m.contents.compute(target)
			}
			if err := m.noteTriggers(conn, w.Table, fired); err != nil {
				return err
			}
		}
	}
	return nil
}
