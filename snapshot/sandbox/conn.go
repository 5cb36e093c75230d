package sandbox

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Options set up a connection.
type Options struct {
	Limits Limits
	// Environment holds until [Conn.SetEnvironment] is called.
	Environment value.Environment
	// Synthetic says that the image holds none of the user's rows, so errors may be given in full.
	Synthetic bool
}

// Conn is a private view of an image. It belongs to the function that Run handed it to.
// SQLite's own enforcement of foreign keys is off.
type Conn struct {
	ctx context.Context
	handle
	tls         *libc.TLS
	file        *overlay
	limits      Limits
	synthetic   bool
	environment *environment

	statements map[*Stmt]struct{}
	guard      *guard
	onChange   func(Change)
	bound      map[string]value.Value
	defined    []definition
	dice       dice
	writing    writing
	packed     []byte
	// large is set once the connection has a place in largeResults.
	large bool
	// reusable is set while restore could undo all that was done.
	reusable bool
	needs    []Need
	// beside holds the connections that share its environment and its deadline.
	beside []*Conn

	// sql is the statement at hand, and lacked its failure as a function or the authorizer of ours found it.
	sql    string
	lacked *Failure

	// deadline is when the running statement must end, in time since processStart; 0 if none runs.
	deadline *atomic.Int64
	steps    int64
	spent    int64
	stopped  error
}

const (
	stepsPerCheck = 1000
	watchInterval = 100 * time.Millisecond
)

var processStart = time.Now()

// Run calls work with a connection to the image, as good as new, and discards whatever it wrote.
//
// A single SQL function call cannot be interrupted. If one outlasts the time budget or the
// context, Run returns without waiting and work goes on to fail in the background. So work
// should pass everything out through its result.
func Run[T any](ctx context.Context, image *Image, options Options, work func(*Conn) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := newConn(ctx, image, options.Limits.withDefaults(), options.Synthetic)
	if err := c.SetEnvironment(options.Environment); err != nil {
		return zero, err
	}
	budget := c.limits.Time
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				// It is no *verb.Error, which callers would take for the refusal of a state.
				o.err = errors.New(verb.Panicked(ctx, "the sandbox", cause).Message)
			}
			done <- o
		}()
		finished := false
		defer func() { c.close(finished) }()
		if o.err = c.open(); o.err == nil {
			o.value, o.err = work(c)
			finished = true
		}
	}()
	watch := time.NewTicker(watchInterval)
	defer watch.Stop()
	for cancelled := false; ; {
		select {
		case o := <-done:
			return o.value, o.err
		case <-watch.C:
			deadline := time.Duration(c.deadline.Load())
			if deadline != 0 && cancelled {
				return zero, ctx.Err()
			}
			if deadline != 0 && time.Since(processStart) > deadline+watchInterval {
				return zero, failuref(ExecutionLimit, "the time budget of %s ran out inside one function call", budget)
			}
			cancelled = ctx.Err() != nil
		}
	}
}

func newConn(ctx context.Context, image *Image, limits Limits, synthetic bool) *Conn {
	c := &Conn{
		ctx: ctx, file: newOverlay(image), limits: limits, synthetic: synthetic,
		environment: &environment{}, deadline: &atomic.Int64{}, statements: map[*Stmt]struct{}{},
	}
	if image.needs != nil {
		c.needs = *image.needs
	}
	c.dice.Seed(0, 0x9e3779b97f4a7c15)
	return c
}

// begin starts the budgets of a statement.
func (c *Conn) begin(sql string) error {
	c.sql, c.lacked = sql, nil
	c.steps, c.stopped, c.thread.heap.refused = 0, nil, false
	if err := c.ctx.Err(); err != nil {
		return err
	}
	c.deadline.Store(int64(time.Since(processStart) + c.limits.Time))
	return nil
}

func (c *Conn) end() { c.deadline.Store(0) }

func checkBudget(tls *libc.TLS, _ uintptr) int32 {
	c := connOf(tls)
	c.steps += stepsPerCheck
	c.spent += stepsPerCheck
	deadline := time.Duration(c.deadline.Load())
	switch {
	case deadline == 0:
		return 0
	case c.ctx.Err() != nil:
		c.stopped = c.ctx.Err()
	case c.lacked != nil:
		c.stopped = c.lacked
	case c.thread.heap.refused:
		// An aggregate would report this only after its last row.
		c.stopped = c.memoryFailure()
	case c.steps > c.limits.Steps:
		c.stopped = failuref(ExecutionLimit, "the step budget of %d ran out", c.limits.Steps)
	case time.Since(processStart) > deadline:
		c.stopped = failuref(ExecutionLimit, "the time budget of %s ran out", c.limits.Time)
	default:
		return 0
	}
	return 1
}

func (c *Conn) memoryFailure() error {
	return failuref(ExecutionLimit, "the memory budget of %d bytes ran out", c.limits.Memory)
}

// Steps returns about how many steps the connection has run. Unlike time, it repeats exactly.
func (c *Conn) Steps() int64 { return c.spent }

// LimitSteps sets the step budget of later statements.
func (c *Conn) LimitSteps(steps int64) { c.limits.Steps = steps }

// LimitTime sets the time budget of later statements.
func (c *Conn) LimitTime(limit time.Duration) { c.limits.Time = limit }

// EnforceKeys turns SQLite's own foreign key actions on or off, which a PRAGMA cannot do within a
// transaction. While they are on, SQLite's checks are deferred; turning them off forgets what those found.
func (c *Conn) EnforceKeys(on bool) error {
	setting, pragma := int32(0), "PRAGMA defer_foreign_keys = OFF"
	if on {
		setting, pragma = 1, "PRAGMA defer_foreign_keys = ON"
	}
	arguments := c.tls.Alloc(32)
	defer c.tls.Free(32)
	lib.Xsqlite3_db_config(c.tls, c.db, lib.SQLITE_DBCONFIG_ENABLE_FKEY, libc.VaList(arguments, setting, uintptr(0)))
	return c.Exec(pragma)
}

// InTransaction reports whether a transaction is open; some failures roll one back.
func (c *Conn) InTransaction() bool { return lib.Xsqlite3_get_autocommit(c.tls, c.db) == 0 }

// Exec runs one statement of the product's own.
func (c *Conn) Exec(sql string, args ...value.Value) error {
	_, err := c.Query(sql, args...)
	return err
}

// Query runs one statement of the product's own and returns its rows.
func (c *Conn) Query(sql string, args ...value.Value) (*value.Result, error) {
	s, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Query(args...)
}

// Changes returns how many rows the last INSERT, UPDATE or DELETE changed itself, triggers aside.
func (c *Conn) Changes() int { return int(lib.Xsqlite3_changes64(c.tls, c.db)) }

// Collation returns the declared collation of a table's column, or "" if there is no such column.
func (c *Conn) Collation(table, column string) string {
	names := cString(c.tls, table+"\x00"+column)
	if names == 0 {
		return ""
	}
	defer lib.Xsqlite3_free(c.tls, names)
	out := c.tls.Alloc(8)
	defer c.tls.Free(8)
	if lib.Xsqlite3_table_column_metadata(c.tls, c.db, 0, names, names+uintptr(len(table)+1), 0, out, 0, 0, 0) != lib.SQLITE_OK {
		return ""
	}
	return libc.GoString(*at[uintptr](out))
}
