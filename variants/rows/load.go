package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// loader puts states into the empty database, each inside a transaction that is rolled back.
type loader struct {
	conn       *sandbox.Conn
	model      *model
	rules      []rule
	derived    []derived
	parameters assume.Parameters

	begin, rollback *sandbox.Stmt
	inserts         map[*table]prepared
	others          map[string]prepared

	// current is the state that is loaded, and steps how it was, if the tables have triggers.
	current State
	steps   []step
	// valid is the last state with rows that was not refused.
	valid State
	// culprit is the position of the row for which the last state was refused, or -1.
	culprit int
	refused int
	// unsupported is set once a row was refused for want of something that only the application has.
	unsupported *sandbox.Failure
	// overran is set once a state has taken all the steps that it was allowed, and costly if the last took many.
	overran, costly bool
	// indexing is set once SQLite may make automatic indexes.
	indexing bool

	// baseSteps is what the statements cost on no rows at all, and setUpSteps what went into studying them.
	baseSteps, setUpSteps int64
	rows, bytes           int64
	// statements is how many share each trial's steps.
	statements int
}

// rule is an assumption, and the query that finds what breaks it.
type rule struct {
	assume.Rule
	violations *sandbox.Stmt
}

// prepared is a statement, or the reason why SQLite does not take it.
type prepared struct {
	stmt *sandbox.Stmt
	err  error
}

func (p prepared) exec(values []sandbox.Value) error {
	if p.err != nil {
		return p.err
	}
	return p.stmt.Exec(values...)
}

// step is the INSERT of a row or, if from has a table, the UPDATE that leads to it.
type step struct{ from, to row }

func (l *loader) prepare() (err error) {
	l.inserts, l.others, l.setUpSteps = map[*table]prepared{}, map[string]prepared{}, l.conn.Steps()
	if l.begin, err = l.conn.Prepare("BEGIN"); err == nil {
		l.rollback, err = l.conn.Prepare("ROLLBACK")
	}
	return err
}

func (l *loader) work() int {
	steps := (l.conn.Steps() - l.setUpSteps) * 2 / int64(max(2, l.statements))
	return int(l.rows/rowsPerUnit + steps/stepsPerUnit + l.bytes/bytesPerUnit)
}

func (l *loader) try(s State, test Test) (passed bool, err error) {
	return l.tryInOrder(s, s.loadOrder(l.model), test)
}

func (l *loader) tryInOrder(s State, order []int, test Test) (passed bool, err error) {
	n := int64(len(s.rows))
	limit := min(replaySteps, trialSteps+10*l.baseSteps+stepsPerRowPair*n*n)
	l.conn.LimitSteps(limit)
	// The change has every statement compiled again, so it is made once, when it is sure to pay.
	if (l.overran || l.costly) && !l.indexing && len(order) >= indexedRows {
		l.indexing = true
		if err := l.conn.Exec("PRAGMA automatic_index = ON"); err != nil {
			return false, err
		}
	}
	if err := l.begin.Exec(); err != nil {
		return false, err
	}
	l.current, l.steps, l.culprit = s, l.steps[:0], -1
	if passed, err = l.load(order); passed {
		if len(order) > 0 {
			l.valid = s
		}
		before := l.conn.Steps()
		passed, err = test()
		spent := l.conn.Steps() - before
		l.overran, l.costly = l.overran || spent >= limit, spent*2/int64(max(2, l.statements)) >= costlySteps+4*l.baseSteps
	} else {
		l.refused++
	}
	if l.conn.InTransaction() {
		if failed := l.rollback.Exec(); err == nil {
			err = failed
		}
	}
	return passed && err == nil, err
}

// load inserts the rows at some positions. One that a trigger refuses is tried again after the others.
func (l *loader) load(order []int) (bool, error) {
	if len(l.parameters) > 0 && !l.current.keepsChecks() {
		return false, nil
	}
	for len(order) > 0 {
		var waiting []int
		for _, i := range order {
			r := l.current.rows[i]
			err := l.put(r, i)
			if failure := sandbox.AsFailure(err); failure == nil && err != nil {
				return false, err
			} else if failure != nil {
				l.blame(i, failure)
				if waiting = append(waiting, i); !r.table.HasTriggers || !l.conn.InTransaction() {
					return false, nil
				}
			}
		}
		if len(waiting) == len(order) {
			return false, nil
		}
		order = waiting
	}
	l.culprit = -1
	for _, r := range l.rules {
		if found, err := r.violations.Any(); found || err != nil {
			l.blameRule(r)
			return false, unlessFailure(err)
		}
	}
	return true, nil
}

var errIgnored = &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "a trigger or a conflict clause ignores the row", Constraint: true}

func (l *loader) put(r row, place int) error {
	l.rows++
	first := initial(r, place)
	if slices.Equal(first.values, r.values) {
		return l.run(step{to: r})
	}
	return l.attempt(func() error {
		if err := l.run(step{to: first}); err != nil {
			return err
		}
		return l.update(first, r, nil, new(updateAttempts))
	})
}

// run carries out one step, and keeps any full-text index of the row's table in step with it.
func (l *loader) run(s step) error {
	t := s.to.table
	var err error
	if s.from.table == nil {
		if _, known := l.inserts[t]; !known {
			l.inserts[t] = l.statement(insertSQL(t.Name, namesOf(t.columns)))
		}
		err = l.inserts[t].exec(s.to.values)
	} else {
		set, where := s.changed(), s.from.identity()
		sql := "UPDATE " + schema.Quote(t.Name) + " SET " + terms(namesOf(set), " = ?", ", ") + " WHERE " + terms(namesOf(where), " IS ?", " AND ")
		err = l.statement(sql).exec(append(s.to.project(set), s.from.project(where)...))
	}
	if err == nil && l.conn.Changes() == 0 {
		err = errIgnored
	}
	for i := 0; i < len(t.indexes) && err == nil && s.from.table == nil; i++ {
		names, values := t.indexes[i].entry(s.to)
		err = l.statement(insertSQL(t.indexes[i].Name, names)).exec(values)
	}
	if err == nil && l.model.loadAll {
		l.steps = append(l.steps, s)
	}
	return err
}

func (l *loader) statement(sql string) prepared {
	p, known := l.others[sql]
	if !known {
		p.stmt, p.err = l.conn.Prepare(sql)
		l.others[sql] = p
	}
	return p
}

// insertSQL names no conflict clause, which would take the place of those in the table's triggers.
func insertSQL(table string, columns []string) string {
	if len(columns) == 0 {
		return "INSERT INTO " + schema.Quote(table) + " DEFAULT VALUES"
	}
	return "INSERT INTO " + schema.Quote(table) + " (" + terms(columns, "", ", ") + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"
}

func terms(names []string, suffix, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = schema.Quote(name) + suffix
	}
	return strings.Join(quoted, separator)
}

func namesOf(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// changed lists the columns that an UPDATE sets.
func (s step) changed() []*column {
	return slices.DeleteFunc(slices.Clone(s.to.table.columns), func(c *column) bool { return s.from.values[c.slot] == s.to.values[c.slot] })
}
