package sandbox

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// script is a user's write: one statement or several, which are run and undone.
// One without BEGIN is a single transaction. In one with BEGIN, each statement outside a transaction commits by itself.
type script struct {
	steps []*Stmt
	// begins is set if the script has a BEGIN.
	begins bool
	// commits marks the steps after which the changes so far are committed, and alone those that no BEGIN covers.
	commits, alone []bool
	// enforcing says how foreign keys were set when the steps were last compiled.
	enforcing bool
	// tables holds the tables whose changes count, by the name under which SQLite reports them.
	tables map[string]*writtenTable
}

// writing is what a connection keeps for users' writes.
type writing struct {
	// unenforceable is set once a write has met a foreign key that SQLite cannot enforce.
	unenforceable bool
	// first is the connection beside which this one was opened, or nil. Keys that it cannot enforce are off here too.
	first *Conn
	// lost is why SQLite rolled back the caller's transaction, until the caller begins another.
	lost *Failure
	// again is set if the running statement of a script is to run once more.
	again bool
	// returned is the size of the rows that the running script has returned so far.
	returned int64
	controls map[string]*Stmt
}

func (c *Conn) newScript(sql string, steps []*Stmt) (*Stmt, error) {
	s := &Stmt{conn: c, sql: sql, guard: &guard{}, script: &script{tables: map[string]*writtenTable{}}}
	s.script.enforcing = !c.writing.unenforceable
	if err := s.script.arrange(steps); err != nil {
		return nil, err
	}
	kinds := c.tableKinds()
	for _, step := range s.script.steps {
		if len(step.columns) > len(s.columns) {
			s.columns = step.columns
		}
		for _, read := range step.guard.reads {
			note(s.guard, &s.guard.reads, read)
		}
		for _, write := range step.guard.writes {
			if err := c.describeWritten(write, kinds, s.script.tables); err != nil {
				return nil, err
			}
			note(s.guard, &s.guard.writes, write)
			note(s.guard, &s.guard.reads, Read{Table: write.Table})
		}
	}
	return s, nil
}

// arrange takes the statements of a script, and marks where BEGIN and COMMIT stood among them.
func (s *script) arrange(statements []*Stmt) error {
	s.begins = slices.ContainsFunc(statements, func(step *Stmt) bool { return step.guard.begins })
	open := false
	for _, step := range statements {
		switch {
		case !step.guard.transaction:
			s.steps = append(s.steps, step)
			s.commits = append(s.commits, s.begins && !open)
			s.alone = append(s.alone, !open)
			continue
		case step.guard.begins && open:
			return refusal(QueryFailed, "cannot start a transaction within a transaction")
		case open && len(s.steps) > 0:
			s.commits[len(s.steps)-1] = true
		}
		open = step.guard.begins
		step.Close()
	}
	if open {
		return refusal(QueryNotAllowed, "the script has a BEGIN with no COMMIT, so it is not known whether its changes are kept")
	}
	s.commits[len(s.steps)-1] = true
	return nil
}

// Begins reports whether a user's write has a BEGIN.
func (s *Stmt) Begins() bool { return s.script != nil && s.script.begins }

// EnforcesKeys reports whether users' writes are run with foreign keys on. They are, unless the
// environment turns them off or a write was compiled that meets a key which SQLite cannot enforce.
func (c *Conn) EnforcesKeys() bool {
	if first := c.writing.first; first != nil && !first.EnforcesKeys() {
		return false
	}
	return !c.writing.unenforceable && !c.environment.keysOff
}

// recompileAll has SQLite compile every statement again when it next runs.
func (c *Conn) recompileAll() {
	lib.Xsqlite3_set_authorizer(c.tls, c.db, callback(authorizeAll), 0)
}

// Again has the running statement of a user's script run once more when it ends, under the same budget.
// A function of [Conn.Define] may call it.
func (c *Conn) Again() { c.writing.again = true }

// Bound returns the value that a parameter has now.
func (c *Conn) Bound(name string) value.Value { return c.bound[name] }

// enterWrite sets the connection up for compiling or running a user's write, and returns what undoes that.
// SQLite reads these settings when it compiles, so the product's own statements are not affected.
// The flag is set directly because the usual ways would have every statement compiled again.
func (c *Conn) enterWrite(enforce bool, hook func(Change)) (leave func()) {
	db, outerHook := at[lib.Tsqlite3](c.db), c.onChange
	flags := db.Fflags
	db.Fflags = flags &^ lib.SQLITE_ForeignKeys
	if enforce {
		db.Fflags |= lib.SQLITE_ForeignKeys
	}
	c.OnChange(hook)
	return func() {
		db.Fflags = flags
		c.OnChange(outerHook)
	}
}

// FixedSeed is the seed under which random() always gives the same value, and randomblob() the same byte.
const FixedSeed = ^uint64(0)

// dice is the source of random() and randomblob().
type dice struct {
	rand.PCG
	fixed, used bool
}

func (d *dice) Uint64() uint64 {
	if d.used = true; d.fixed {
		return 0x2bababababababab
	}
	return d.PCG.Uint64()
}

// QueryWithSeed is Query with other random values for a write. Query's seed is 0.
// The first steps of a script may run twice. Before each run it calls restart, so that functions of [Conn.Define] can act alike.
func (s *Stmt) QueryWithSeed(seed uint64, restart func()) (*value.Result, error) {
	c := s.conn
	restart()
	if s.script == nil {
		return s.Query()
	}
	if s.script.enforcing != c.EnforcesKeys() {
		s.script.enforcing = c.EnforcesKeys()
		c.recompileAll()
	}
	result, committed, err := s.runAndUndo(seed, len(s.script.steps))
	if err != nil || committed == 0 {
		return result, err
	}
	// What stays of a refused script is what its committed steps do alone.
	restart()
	kept, _, err := s.runAndUndo(seed, committed)
	if err != nil {
		return nil, err
	}
	kept.Rows, kept.Effect.Refusal = nil, result.Effect.Refusal
	return kept, nil
}

// runAndUndo runs the first steps of a script. If a refusal leaves only the work of the first
// few of those, it returns their number, and an effect with no changes.
func (s *Stmt) runAndUndo(seed uint64, steps int) (_ *value.Result, committed int, _ error) {
	c := s.conn
	if err := c.stateLost(s); err != nil {
		return nil, 0, err
	}
	start, undo := "BEGIN", []string{"ROLLBACK"}
	nested := c.InTransaction()
	if nested {
		start, undo = "SAVEPOINT cf_write", []string{"ROLLBACK TO cf_write", "RELEASE cf_write"}
	}
	if err := c.control(start); err != nil {
		return nil, 0, err
	}
	log := changeLog{conn: c, tables: s.script.tables}
	result, end, err := s.perform(seed, steps, &log)
	if failure := AsFailure(err); failure != nil && failure.Constraint {
		result.Rows, result.Effect.Refusal, err = nil, failure.Message, nil
	}
	if err == nil && end.keepsAll {
		err = log.follow()
	}
	if !c.InTransaction() {
		// SQLite gives up the whole transaction when it stops a write for want of time or memory.
		if nested {
			c.writing.lost = AsFailure(err)
		}
		return nil, 0, cmp.Or[error](err, failuref(QueryFailed, "the write ended its transaction"))
	}
	err = cmp.Or(c.control(undo...), err)
	if err == nil && end.keepsAll {
		err = log.conclude(result.Effect)
		end.committed = 0
	}
	if err != nil {
		return nil, 0, err
	}
	return result, end.committed, nil
}

// ending says what stays of a script's changes: all that were made, or else those of the steps that were committed.
type ending struct {
	keepsAll  bool
	committed int
}

// perform runs the first steps of a script under one budget, as if on a connection that has written nothing yet.
func (s *Stmt) perform(seed uint64, steps int, log *changeLog) (_ *value.Result, end ending, _ error) {
	c, db := s.conn, at[lib.Tsqlite3](s.conn.db)
	result := &value.Result{Columns: s.columns, Effect: &value.Effect{Tables: []value.TableEffect{}}}
	if err := c.begin(s.sql); err != nil {
		return result, end, err
	}
	leave, outerDice := c.enterWrite(c.EnforcesKeys(), log.record), c.dice
	lastRowID, changes, total := db.FlastRowid, db.FnChange, db.FnTotalChange
	db.FlastRowid, db.FnChange, db.FnTotalChange = 0, 0, 0
	c.dice = dice{PCG: *rand.NewPCG(seed, 0x5851f42d4c957f2d), fixed: seed == FixedSeed}
	lib.Xsqlite3_trace_v2(c.tls, c.db, lib.SQLITE_TRACE_STMT, callback(keepTransaction), 0)
	defer func() {
		lib.Xsqlite3_trace_v2(c.tls, c.db, 0, 0, 0)
		result.Effect.Random, c.dice = c.dice.used, outerDice
		db.FlastRowid, db.FnChange, db.FnTotalChange = lastRowID, changes, total
		c.writing.returned = 0
		leave()
		c.end()
	}()
	for n, step := range s.script.steps[:steps] {
		first := len(result.Rows)
		for c.writing.again = true; c.writing.again; {
			c.guard, log.running, c.writing.again = step.guard, step, false
			err := step.step(nil, result)
			c.guard = nil
			keepsRows := at[lib.TVdbe](step.handle).FerrorAction == lib.OE_Fail
			lib.Xsqlite3_reset(c.tls, step.handle)
			if err != nil {
				// After BEGIN, an application rolls back what FAIL has kept.
				end.keepsAll = keepsRows && s.script.alone[n] && db.FnDeferredCons == 0
				return result, end, err
			}
		}
		for i := first; i < len(result.Rows) && len(step.columns) < len(s.columns); i++ {
			result.Rows[i] += value.NewRow(make([]value.Value, len(s.columns)-len(step.columns))...)
		}
		for range result.Rows[first:] {
			result.Effect.Unordered = append(result.Effect.Unordered, len(step.guard.writes) > 0)
		}
		if !s.script.commits[n] {
			continue
		}
		if db.FnDeferredCons > 0 {
			return result, end, &Failure{Reason: QueryFailed, Message: "FOREIGN KEY constraint failed", Constraint: true}
		}
		end.committed = n + 1
	}
	return result, ending{keepsAll: true}, nil
}

// keepTransaction is called as a statement or a trigger starts, and turns its every ROLLBACK into an
// ABORT. Either refuses the write, but the first would take the state with it, which is often uncommitted.
func keepTransaction(_ *libc.TLS, _ uint32, _, statement, _ uintptr) int32 {
	machine := at[lib.TVdbe](statement)
	program := unsafe.Slice(at[lib.TVdbeOp](machine.FaOp), machine.FnOp)
	for i := range program {
		switch op := &program[i]; {
		case (op.Fopcode == lib.OP_Halt || op.Fopcode == lib.OP_HaltIfNull) && op.Fp2 == lib.OE_Rollback:
			op.Fp2 = lib.OE_Abort
		case op.Fopcode == lib.OP_VUpdate && op.Fp5 == lib.OE_Rollback:
			op.Fp5 = lib.OE_Abort
		}
	}
	return 0
}

// control runs statements that begin or end a transaction, outside any budget.
func (c *Conn) control(statements ...string) error {
	if c.writing.controls == nil {
		c.writing.controls = map[string]*Stmt{}
	}
	for _, sql := range statements {
		s := c.writing.controls[sql]
		if s == nil {
			var err error
			if s, err = c.Prepare(sql); err != nil {
				return err
			}
			c.writing.controls[sql] = s
		}
		lib.Xsqlite3_step(c.tls, s.handle)
		if lib.Xsqlite3_reset(c.tls, s.handle) != lib.SQLITE_OK {
			return c.failure(false)
		}
	}
	return nil
}

// stateLost keeps a user's statement from running on what is left once the state was rolled back.
func (c *Conn) stateLost(s *Stmt) error {
	if c.writing.lost != nil && c.InTransaction() {
		c.writing.lost = nil
	}
	if lost := c.writing.lost; lost != nil && s.guard != nil {
		return failuref(lost.Reason, "another write on this state did not finish: %s", lost.Message)
	}
	return nil
}
