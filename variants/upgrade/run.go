package upgrade

import (
	"errors"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Run keeps a connection to the new schema in step with one to the old, for one candidate.
type Run struct {
	*Candidate
	// Conn is the connection to the new schema.
	Conn *sandbox.Conn

	before, after *store
	// old holds the rows of the current trial, and migrated what the migration makes of them, once that is known.
	old, migrated state
}

// Start opens the second connection. It is closed with the first, which holds only invented rows.
func (c *Candidate) Start(old *sandbox.Conn) (*Run, error) {
	image, err := c.After.Empty(old.Context())
	if err != nil {
		return nil, err
	}
	conn, err := old.Beside(image)
	if err != nil {
		return nil, err
	}
	// As on the first connection, an automatic index would hide the order in which rows are stored.
	return &Run{Candidate: c, Conn: conn, before: newStore(old), after: newStore(conn)}, conn.Exec("PRAGMA automatic_index = OFF")
}

// Migrate gives the second connection the migrated state of the first. It reports false for a state that the migration refuses.
func (r *Run) Migrate() (migrated bool, err error) {
	if r.Conn.InTransaction() {
		if err := r.Conn.Exec("ROLLBACK"); err != nil {
			return false, err
		}
	}
	if err := r.Conn.Exec("BEGIN"); err != nil {
		return false, err
	}
	r.Conn.LimitSteps(r.before.conn.Limits().Steps)
	if r.old, err = r.before.read(r.oldTables); err != nil {
		return false, err
	}
	r.migrated = nil
	if !r.Computed {
		err = r.copyInto(r.after, r.newTables, r.old)
	} else if r.migrated, err = r.migrate(r.old); err == nil {
		err = r.after.loadAll(r.newTables, r.migrated)
	}
	if err == nil {
		err = r.loadParents()
	}
	if refused(err) {
		return false, nil
	}
	return err == nil, err
}

// Script returns the migrated rows as INSERTs. They must run with no trigger and no foreign key.
func (r *Run) Script() (string, error) {
	rows, err := r.after.read(r.newTables)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	for _, t := range r.newTables {
		for _, row := range rows[t] {
			script.WriteString(literalInsert(t, row))
		}
	}
	return script.String(), nil
}

// refused reports whether an error says that a state cannot be migrated.
func refused(err error) bool {
	if stop, ok := errors.AsType[*migration.Error](err); ok {
		return stop.Raised()
	}
	failure := sandbox.AsFailure(err)
	return failure != nil && failure.Reason == sandbox.QueryFailed && !failure.Compile
}

// migrate returns the candidate's tables as they are after the migration of some old rows.
func (r *Run) migrate(old state) (state, error) {
	db := r.After
	if r.Computed {
		db = r.Before
	}
	ctx := r.Conn.Context()
	image, err := db.Empty(ctx)
	if err != nil {
		return nil, err
	}
	options := sandbox.Options{Limits: db.Limits, Environment: r.Conn.Environment(), Synthetic: true}
	return sandbox.Run(ctx, image, options, func(conn *sandbox.Conn) (state, error) {
		if err := r.migrateOn(newStore(conn), old); err != nil {
			return nil, err
		}
		return newStore(conn).read(r.newTables)
	})
}

func (c *Candidate) migrateOn(s *store, old state) error {
	if !c.Computed {
		return c.copyInto(s, c.newTables, old)
	}
	if err := s.loadAll(c.oldTables, old); err != nil {
		return err
	}
	return c.script.Run(s.conn, migration.Mode{}, nil)
}

// chooseTables lists those that a trial has to carry over, and says whether that takes the migration itself.
func (c *Candidate) chooseTables(old, now *Usage) {
	used := slices.Clone(now.tables)
	for _, w := range old.writes {
		if t := c.tables[c.Before.Schema.Table(w.Table)]; t != nil {
			used = appendNew(used, t)
		}
	}
	c.newTables = slices.DeleteFunc(used, func(t *schema.Table) bool { return t.View })
	c.Computed = slices.ContainsFunc(c.newTables, c.computes)
	if c.Computed {
		c.oldTables = storedTables(c.Before.Schema)
		return
	}
	for _, t := range c.newTables {
		if c.tables[t] != nil {
			c.oldTables = append(c.oldTables, c.tables[t])
		}
	}
}
