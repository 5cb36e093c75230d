// Package load puts states into the empty database, each inside a transaction that is rolled back,
// and tells the operations that make them.
package load

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Budgets are counted in steps and rows, never in time, so that a search repeats exactly.
const (
	// MostSteps bounds any trial. Most get trialSteps, and more for each pair of rows.
	MostSteps                   = 20_000_000
	trialSteps, stepsPerRowPair = 100_000, 30
	// A state that takes costlySteps is not grown further, and from indexedRows on SQLite may index one.
	costlySteps, indexedRows = 25_000, 64
	// A unit of work is about one small trial, or this many rows loaded, steps run or bytes returned.
	rowsPerUnit, stepsPerUnit, bytesPerUnit = 30, 3000, 16 << 10
)

// Test looks at the state that is loaded and reports whether it has the property sought.
type Test func() (bool, error)

// Loader tries states on one connection.
type Loader struct {
	// Current is the state that was loaded last, and Valid the last with rows that was not refused.
	Current, Valid model.State
	// Culprit is the position of the row for which the last state was refused, or -1.
	Culprit int
	// Refused counts the states that a constraint or an assumption has refused.
	Refused int
	// Unsupported is set once a row was refused for want of something that only the application has.
	Unsupported *sandbox.Failure
	// Overran is set once a state has taken all the steps that it was allowed, and Costly if the last took many.
	Overran, Costly bool

	conn    *sandbox.Conn
	model   *model.Model
	rules   []check
	derived []derived
	// checksParameters is set if parameters have rules.
	checksParameters bool

	begin, rollback *sandbox.Stmt
	inserts         map[*model.Table]prepared
	others          map[string]prepared
	// steps is how the current state was loaded, if all tables are.
	steps []step
	// indexing is set once SQLite may make automatic indexes.
	indexing bool

	// baseSteps is what the statements cost on no rows at all, and setUpSteps what went into studying them.
	baseSteps, setUpSteps int64
	rows, bytes           int64
	// sharers is how many statements share each trial's steps, and at least two.
	sharers int64
}

// check is an assumption, and the query that finds what breaks it.
type check struct {
	assume.Rule
	violations *sandbox.Stmt
}

// Config says what a loader holds states to.
type Config struct {
	// Statements are run on each state. Assumed are the queries of the no_rows assumptions.
	Statements, Assumed []model.Statement
	Rules               []assume.Rule
	Parameters          assume.Parameters
}

// New returns a loader for a model that has been studied.
func New(conn *sandbox.Conn, m *model.Model, config Config) (*Loader, error) {
	l := &Loader{
		Culprit: -1, conn: conn, model: m, checksParameters: len(config.Parameters) > 0,
		inserts: map[*model.Table]prepared{}, others: map[string]prepared{}, sharers: int64(max(2, len(config.Statements))),
	}
	for _, r := range config.Rules {
		violations, err := conn.Compile(r.Violations(""), sandbox.Allow{})
		if err != nil {
			return nil, err
		}
		l.rules = append(l.rules, check{r, violations})
	}
	for _, statement := range config.Assumed {
		l.findDerived(statement.Syntax())
	}
	l.measureBase(slices.Concat(config.Statements, config.Assumed))
	l.setUpSteps = conn.Steps()
	var err error
	if l.begin, err = conn.Prepare("BEGIN"); err != nil {
		return nil, err
	}
	l.rollback, err = conn.Prepare("ROLLBACK")
	return l, err
}

// measureBase finds what the statements cost on no rows at all.
func (l *Loader) measureBase(statements []model.Statement) {
	l.conn.Bind(l.model.OrdinaryParameters())
	recurses := func(s *syntax.Select) bool { return s.Recursive }
	for _, statement := range statements {
		if q := statement.Syntax(); q != nil && len(q.Exprs) < lists.Long && !slices.ContainsFunc(q.Selects, recurses) {
			continue // It costs next to nothing.
		}
		before := l.conn.Steps()
		if _, err := statement.Stmt.Query(); err == nil {
			l.baseSteps = max(l.baseSteps, l.conn.Steps()-before)
		}
	}
}

// Work returns what loading and running has cost, in units of about one small trial.
func (l *Loader) Work() int {
	steps := (l.conn.Steps() - l.setUpSteps) * 2 / l.sharers
	return int(l.rows/rowsPerUnit + steps/stepsPerUnit + l.bytes/bytesPerUnit)
}

// Charge adds to the work some rows that were built and bytes that were returned.
func (l *Loader) Charge(rows, bytes int) {
	l.rows += int64(rows)
	l.bytes += int64(bytes)
}

// Try loads a state, runs the test on it and unloads it. It reports whether the state is valid
// and passes the test. The test is not run on a state that a constraint or an assumption refuses.
func (l *Loader) Try(s model.State, test Test) (bool, error) {
	return l.try(s, l.order(s), l.rules, test)
}

// order returns the positions of the rows that SQLite needs to see, table by table.
func (l *Loader) order(s model.State) []int {
	order := make([]int, 0, len(s.Rows))
	for _, t := range l.model.Tables {
		if !t.IsStored() || !t.Read && !l.model.LoadAll {
			continue
		}
		for i, r := range s.Rows {
			if r.Table == t {
				order = append(order, i)
			}
		}
	}
	return order
}

func (l *Loader) try(s model.State, order []int, rules []check, test Test) (bool, error) {
	n := int64(len(s.Rows))
	limit := min(MostSteps, trialSteps+10*l.baseSteps+stepsPerRowPair*n*n)
	l.conn.LimitSteps(limit)
	// The change has every statement compiled again, so it is made once, when it is sure to pay.
	if (l.Overran || l.Costly) && !l.indexing && len(order) >= indexedRows {
		l.indexing = true
		if err := l.conn.Exec("PRAGMA automatic_index = ON"); err != nil {
			return false, err
		}
	}
	if err := l.begin.Exec(); err != nil {
		return false, err
	}
	l.Current, l.Culprit = s, -1
	l.steps = l.steps[:0]
	passed, err := l.load(order, rules)
	if passed {
		if len(order) > 0 {
			l.Valid = s
		}
		passed, err = l.measure(test, limit)
	} else {
		l.Refused++
	}
	if l.conn.InTransaction() {
		if failed := l.rollback.Exec(); err == nil {
			err = failed
		}
	}
	return passed && err == nil, err
}

// measure runs a test, and notes what it cost.
func (l *Loader) measure(test Test, limit int64) (bool, error) {
	before := l.conn.Steps()
	passed, err := test()
	spent := l.conn.Steps() - before
	l.Overran = l.Overran || spent >= limit
	l.Costly = spent*2/l.sharers >= costlySteps+4*l.baseSteps
	return passed, err
}

// load inserts the rows at some positions, and reports whether the state is valid.
func (l *Loader) load(order []int, rules []check) (bool, error) {
	if l.checksParameters && slices.ContainsFunc(l.Current.Rows, breaksRules) {
		return false, nil
	}
	if loaded, err := l.putAll(order); !loaded {
		return false, err
	}
	l.Culprit = -1
	for _, r := range rules {
		if found, err := r.violations.Any(); found || err != nil {
			l.blameRule(r)
			return false, sandbox.UnlessFailure(err)
		}
	}
	return true, nil
}

// breaksRules reports whether a row of parameters breaks one of their rules that could be read as an atom.
func breaksRules(r model.Row) bool {
	allowed := func(c *model.Column) bool { return c.Allows(r.Get(c)) }
	return !r.Table.IsStored() && (r.FailedCheck() != nil || !lists.All(r.Table.Columns, allowed))
}

// putAll tries a row that a trigger refuses again after the others.
func (l *Loader) putAll(order []int) (bool, error) {
	for len(order) > 0 {
		var waiting []int
		for _, i := range order {
			r := l.Current.Rows[i]
			err := l.put(r, i)
			if err == nil {
				continue
			}
			failure := sandbox.AsFailure(err)
			if failure == nil {
				return false, err
			}
			l.blame(i, failure)
			if !r.Table.Declared.HasTriggers() || !l.conn.InTransaction() {
				return false, nil
			}
			waiting = append(waiting, i)
		}
		if len(waiting) == len(order) {
			return false, nil
		}
		order = waiting
	}
	return true, nil
}

// blame notes why the row at a position was refused.
func (l *Loader) blame(i int, failure *sandbox.Failure) {
	l.Culprit = i
	l.Current.Rows[i].Table.Obstacle = failure
	if failure.Reason == sandbox.Unsupported {
		l.Unsupported = failure
	}
}

// blameRule notes that an assumption refused the state, for each table that it may be about.
func (l *Loader) blameRule(r check) {
	failure := &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "the assumption " + r.String() + " does not hold"}
	for _, read := range r.violations.Reads() {
		if t := l.model.Table(l.model.Schema.Table(read.Table)); t != nil {
			t.Obstacle = failure
		}
	}
}
