package operation

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// The codes with which [Apply] refuses.
const (
	InvalidMutation     = "invalid_mutation"
	ConstraintViolation = "constraint_violation"
	AssumptionViolation = "assumption_violation"
	NoEffect            = "no_effect"
)

// MaxOperations is the length of the longest list that a caller's variant may have.
const MaxOperations = 10_000

// Effect is what a list of operations did, through triggers and foreign key actions too.
type Effect struct {
	// Rows counts the rows that were inserted, changed or deleted.
	Rows int
	// Tables names the tables that were written.
	Tables []string
	// Digest is equal for lists that lead from one state to the same rows, however they are
	// ordered or spelled. It is empty if the rows end as they began.
	Digest string
	// Mistyped names the integer and real columns that were given a text or a blob.
	Mistyped []string
}

// Apply runs all of the operations or none. A refusal is a *verb.Error that names the operation
// and never quotes a row.
//
// Foreign keys and assumptions must hold after the last operation, so rows may come in any
// order. They are checked only where a row changed: what the state already breaks blocks nothing,
// and the cost follows the change, except that a foreign key on a generated column is scanned
// if an operation can break it. The keys in broken, which may be nil, need not hold.
// Apply takes over the connection's change hook.
func Apply(
	conn *sandbox.Conn, s *schema.Schema, operations []Operation, assumptions []assume.Assumption, broken *BrokenKeys,
) (Effect, error) {
	statements := make([]statement, len(operations))
	for i, o := range operations {
		var refusal *verb.Error
		if statements[i], refusal = o.resolve(s); refusal != nil {
			refusal.Message = fmt.Sprintf("operations[%d]: %s", i, refusal.Message)
			return Effect{}, refusal
		}
	}
	rules, err := assume.Resolve(s, assumptions)
	if err != nil {
		return Effect{}, err
	}
	a := &application{conn: conn, ledger: newLedger(s, len(rules) > 0), prepared: map[string]*sandbox.Stmt{}, broken: broken}
	if err := conn.Exec("SAVEPOINT operations"); err != nil {
		return Effect{}, err
	}
	conn.OnChange(a.record)
	defer conn.OnChange(nil)
	err = a.apply(statements, rules)
	for _, stmt := range a.prepared {
		stmt.Close()
	}
	if failed := a.enforce(reach{}); err == nil {
		err = failed
	}
	if err == nil {
		if err = conn.Exec("RELEASE operations"); err == nil {
			return a.effect(), nil
		}
		err = refuse(err, "the operations")
	}
	// Some failures have rolled back already. These two fail only if the context has ended.
	if conn.InTransaction() && conn.Exec("ROLLBACK TO operations") == nil {
		_ = conn.Exec("RELEASE operations")
	}
	return Effect{}, err
}

// An application is one call of Apply.
type application struct {
	conn *sandbox.Conn
	*ledger
	prepared map[string]*sandbox.Stmt
	broken   *BrokenKeys
}

func (a *application) apply(statements []statement, rules []assume.Rule) error {
	survey, opaque := surveyor{schema: a.schema}, map[*schema.ForeignKey]int64{}
	for i, st := range statements {
		a.operation = i
		r := survey.reachOf(st)
		if err := a.countOpaqueOrphans(r, opaque); err != nil {
			return refuse(err, "checking the foreign keys")
		}
		if err := a.run(st, r); err != nil {
			return refuse(err, fmt.Sprintf("operations[%d] (%s %q)", i, st.kind, st.table.Name))
		}
	}
	if err := a.checkKeys(opaque); err != nil {
		return refuse(err, "checking the foreign keys")
	}
	return a.checkAssumptions(rules)
}

func (a *application) run(st statement, r reach) error {
	if err := a.enforce(r); err != nil {
		return err
	}
	arguments := make([]value.Value, 0, len(st.values)+len(st.where))
	sql := st.sql(func(v value.Value) string {
		arguments = append(arguments, v)
		return "?"
	})
	before := a.rows
	if err := a.exec(sql, arguments); err != nil {
		if failure := sandbox.AsFailure(err); failure != nil && failure.Mismatch && len(st.table.PrimaryKey) == 1 {
			return verb.Errorf(ConstraintViolation, "%s must be an integer", st.table.PrimaryKey[0])
		}
		return err
	}
	// The hook sees neither a virtual table's rows nor a change of the rowid alone.
	matched := a.conn.Changes()
	if st.table.Virtual || a.rows == before && slices.ContainsFunc(st.values, func(t term) bool { return t.column == nil }) {
		a.rows += matched
		a.written(st.table)
	}
	switch {
	case a.rows > before:
		return a.cascade()
	case st.kind == Insert:
		return verb.Errorf(NoEffect, "the schema ignores this row")
	case matched == 0:
		return verb.Errorf(NoEffect, "where matches no row").
			WithHint("Values must match exactly, in type too. Rows are never shown, so it may be easier to insert a row of your own.")
	}
	return verb.Errorf(NoEffect, "the rows hold these values already")
}

func (a *application) prepare(sql string) (stmt *sandbox.Stmt, err error) {
	const mostKept = 64
	if stmt = a.prepared[sql]; stmt != nil {
		return stmt, nil
	}
	if len(a.prepared) == mostKept {
		for _, old := range a.prepared {
			old.Close()
		}
		clear(a.prepared)
	}
	if stmt, err = a.conn.Prepare(sql); err == nil {
		a.prepared[sql] = stmt
	}
	return stmt, err
}

func (a *application) exec(sql string, arguments []value.Value) error {
	stmt, err := a.prepare(sql)
	if err != nil {
		return err
	}
	return stmt.Exec(arguments...)
}

func (a *application) finds(sql string, arguments []value.Value) (bool, error) {
	stmt, err := a.prepare(sql)
	if err != nil {
		return false, err
	}
	return stmt.Any(arguments...)
}
