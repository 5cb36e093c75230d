package load

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// An UPDATE is looked for through up to mostUpdates other values, in at most updateAttempts tries.
const mostUpdates, updateAttempts = 4, 60

var errIgnored = &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "a trigger or a conflict clause ignores the row", Constraint: true}

// step is the INSERT of a row or, if it sets some columns, the UPDATE that leads to it from another.
type step struct {
	from, to model.Row
	set      []*model.Column
}

func updateOf(from, to model.Row) step {
	return step{from, to, lists.Filter(to.Table.Columns, func(c *model.Column) bool { return from.Get(c) != to.Get(c) })}
}

// where returns the columns by which an UPDATE finds its row.
func (s step) where() []*model.Column {
	t := s.from.Table
	if i := slices.IndexFunc(t.Keys, s.from.Has); i >= 0 {
		return t.Keys[i]
	}
	return lists.Filter(t.Columns, func(c *model.Column) bool { return c.Stamp == "" })
}

// prepared is a statement, or the reason why SQLite does not take it.
type prepared struct {
	stmt *sandbox.Stmt
	err  error
}

func (p prepared) exec(values []value.Value) error {
	if p.err != nil {
		return p.err
	}
	return p.stmt.Exec(values...)
}

// put makes a row exist. Place tells it from the others of the state.
func (l *Loader) put(r model.Row, place int) error {
	l.rows++
	var err error
	if first := asInserted(r, place); slices.Equal(first.Values, r.Values) {
		err = l.run(step{to: r})
	} else {
		err = l.attempt(func() error {
			if err := l.run(step{to: first}); err != nil {
				return err
			}
			return l.update(first, r, nil, new(updateAttempts))
		})
	}
	if err != nil || !l.Current.Aged {
		return err
	}
	return l.age(r)
}

// age gives a row back the times that a trigger has overwritten, as if it had been inserted then.
// A row whose triggers allow no such change stays as it is.
func (l *Loader) age(r model.Row) error {
	stamped := lists.Filter(r.Table.Stamped, func(c *model.Column) bool { return !r.Get(c).IsNull() })
	if len(stamped) == 0 {
		return nil
	}
	err := l.attempt(func() error { return l.run(step{r, r, stamped}) })
	if !l.conn.InTransaction() {
		return err
	}
	return sandbox.UnlessFailure(err)
}

// asInserted returns a row as it must be inserted for an UPDATE to make r of it. That is r itself for most rows.
func asInserted(r model.Row, place int) model.Row {
	for _, a := range r.Table.InsertChecks {
		if a.HoldsFor(r) {
			continue
		}
		for i, in := range a.Inputs {
			if len(a.Inputs) == 1 {
				r = r.With(in.Column, in.Column.Ordinary(place))
			} else if len(a.Yes) > 0 {
				r = r.With(in.Column, a.Yes[place%len(a.Yes)][i])
			}
		}
	}
	return r
}

// update looks for UPDATEs that lead from one row to another, if need be through other values of
// a column, as from new through paid to shipped. It leaves them applied and recorded.
func (l *Loader) update(from, to model.Row, visited []value.Value, attempts *int) error {
	direct := updateOf(from, to)
	refusal := l.run(direct)
	if sandbox.AsFailure(refusal) == nil || len(visited) == mostUpdates {
		return refusal
	}
	for _, c := range direct.set {
		for _, guess := range c.Hints.Guesses {
			v, ok := c.Accept(guess)
			if !ok || v == from.Get(c) || v == to.Get(c) || slices.Contains(visited, v) {
				continue
			}
			if *attempts == 0 || !l.conn.InTransaction() {
				return refusal
			}
			*attempts--
			between := from.With(c, v)
			err := l.attempt(func() error {
				if err := l.run(updateOf(from, between)); err != nil {
					return err
				}
				return l.update(between, to, append(visited, from.Get(c)), attempts)
			})
			if sandbox.AsFailure(err) == nil {
				return err
			}
		}
	}
	return refusal
}

// attempt undoes what work did if it fails.
func (l *Loader) attempt(work func() error) error {
	if err := l.statement("SAVEPOINT attempt").exec(nil); err != nil {
		return err
	}
	recorded := len(l.steps)
	refusal := work()
	if !l.conn.InTransaction() {
		return refusal
	}
	if refusal != nil {
		l.steps = l.steps[:recorded]
		if err := l.statement("ROLLBACK TO attempt").exec(nil); err != nil {
			return err
		}
	}
	if err := l.statement("RELEASE attempt").exec(nil); err != nil {
		return err
	}
	return refusal
}

// run carries out one step. An INSERT also keeps the full-text indexes of its table in step.
func (l *Loader) run(s step) error {
	if err := l.write(s); err != nil {
		return err
	}
	if l.conn.Changes() == 0 {
		return errIgnored
	}
	if s.set == nil {
		for _, x := range s.to.Table.Indexes {
			names, values := x.Entry(s.to)
			if err := l.statement(insertSQL(x.Declared.Name, names)).exec(values); err != nil {
				return err
			}
		}
	}
	if l.model.LoadAll {
		l.steps = append(l.steps, s)
	}
	return nil
}

func (l *Loader) write(s step) error {
	t := s.to.Table
	if s.set != nil {
		where := s.where()
		assignments, conditions := terms(model.Names(s.set), " = ?", ", "), terms(model.Names(where), " IS ?", " AND ")
		sql := "UPDATE " + schema.Quote(t.Name) + " SET " + assignments + " WHERE " + conditions
		return l.statement(sql).exec(append(s.to.Project(s.set), s.from.Project(where)...))
	}
	insert, known := l.inserts[t]
	if !known {
		insert = l.statement(insertSQL(t.Name, model.Names(t.Columns)))
		l.inserts[t] = insert
	}
	return insert.exec(s.to.Values)
}

func (l *Loader) statement(sql string) prepared {
	p, known := l.others[sql]
	if !known {
		p.stmt, p.err = l.conn.Prepare(sql)
		l.others[sql] = p
	}
	return p
}

// insertSQL names no conflict clause, which would take the place of those in the table's triggers.
func insertSQL(table string, columns []string) string {
	into := "INSERT INTO " + schema.Quote(table)
	if len(columns) == 0 {
		return into + " DEFAULT VALUES"
	}
	return into + " (" + terms(columns, "", ", ") + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"
}

func terms(names []string, suffix, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = schema.Quote(name) + suffix
	}
	return strings.Join(quoted, separator)
}
