package sandbox

import (
	"math/rand/v2"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// script is a user's write: one statement or several, which run as one transaction and are undone.
type script struct {
	steps []*Stmt
	// tables holds the tables whose changes count, by the name under which SQLite reports them.
	tables map[string]*writtenTable
}

// writing is what a connection keeps for users' writes.
type writing struct {
	// keysOff is set once a write has met a foreign key that SQLite cannot enforce.
	keysOff bool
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
	for _, step := range steps {
		if step.guard.transaction {
			step.Close()
			continue
		}
		if s.script.steps = append(s.script.steps, step); len(step.columns) > len(s.columns) {
			s.columns = step.columns
		}
		for _, read := range step.guard.reads {
			note(s.guard, &s.guard.reads, read)
		}
		for _, write := range step.guard.writes {
			if err := c.describeWritten(write, s.script.tables); err != nil {
				return nil, err
			}
			note(s.guard, &s.guard.writes, write)
			note(s.guard, &s.guard.reads, Read{Table: write.Table})
		}
	}
	return s, nil
}

// EnforcesKeys reports whether users' writes are run with foreign keys on. They are, until one
// is compiled that meets a key which SQLite cannot enforce.
func (c *Conn) EnforcesKeys() bool { return !c.writing.keysOff }

// Again has the running statement of a user's script run once more when it ends, under the same budget.
// A function of [Conn.Define] may call it.
func (c *Conn) Again() { c.writing.again = true }

// Bound returns the value that a parameter has now.
func (c *Conn) Bound(name string) Value { return c.bound[name] }

// enterWrite sets the connection up for compiling or running a user's write, and returns what undoes that.
// SQLite reads these settings when it compiles, so the product's own statements are not affected.
// The flag is set directly because the usual ways would have every statement compiled again.
func (c *Conn) enterWrite(hook func(Change)) (leave func()) {
	db, outerHook := at[lib.Tsqlite3](c.db), c.onChange
	flags := db.Fflags
	db.Fflags = flags &^ lib.SQLITE_ForeignKeys
	if !c.writing.keysOff {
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
func (s *Stmt) QueryWithSeed(seed uint64) (*Result, error) {
	c := s.conn
	if s.script == nil {
		return s.Query()
	}
	if err := c.stateLost(s); err != nil {
		return nil, err
	}
	start, undo := "BEGIN", []string{"ROLLBACK"}
	nested := c.InTransaction()
	if nested {
		start, undo = "SAVEPOINT cf_write", []string{"ROLLBACK TO cf_write", "RELEASE cf_write"}
	}
	if err := c.control(start); err != nil {
		return nil, err
	}
	log := changeLog{conn: c, tables: s.script.tables}
	result, err := s.perform(seed, &log)
	if err == nil {
		err = log.follow()
	}
	if !c.InTransaction() {
		// SQLite gives up the whole transaction when it stops a write for want of time or memory.
		if nested {
			c.writing.lost = AsFailure(err)
		}
		return nil, err
	}
	if failed := c.control(undo...); failed != nil {
		return nil, failed
	}
	if failure := AsFailure(err); failure != nil && failure.Constraint {
		result.Rows, result.Effect.Refusal, err = nil, failure.Message, nil
	} else if err == nil {
		err = log.conclude(result.Effect)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// perform runs the statements of a script under one budget, as if on a connection that has written nothing yet.
func (s *Stmt) perform(seed uint64, log *changeLog) (*Result, error) {
	c, db := s.conn, at[lib.Tsqlite3](s.conn.db)
	result := &Result{Columns: s.columns, Effect: &value.Effect{Tables: []value.TableEffect{}}}
	if err := c.begin(s.sql); err != nil {
		return result, err
	}
	leave, outerDice := c.enterWrite(log.record), c.dice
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
	for _, step := range s.script.steps {
		first := len(result.Rows)
		for c.writing.again = true; c.writing.again; {
			c.guard, log.running, c.writing.again = step.guard, step, false
			err := step.step(nil, result)
			c.guard = nil
			if lib.Xsqlite3_reset(c.tls, step.handle); err != nil {
				return result, err
			}
		}
		for i := first; i < len(result.Rows) && len(step.columns) < len(s.columns); i++ {
			result.Rows[i] += NewRow(make([]Value, len(s.columns)-len(step.columns))...)
		}
	}
	if db.FnDeferredCons > 0 {
		return result, &Failure{Reason: QueryFailed, Message: "FOREIGN KEY constraint failed", Constraint: true}
	}
	return result, nil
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
