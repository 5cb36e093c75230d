package choice

import (
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Query is a query compiled on one connection. Rewrites are compiled when first run.
type Query struct {
	plan
	// Stmt is the query as written.
	Stmt      *sandbox.Stmt
	conn      *sandbox.Conn
	writes    bool
	rewritten map[Resolution]*sandbox.Stmt
	random    randomKey
	shared    sharedKeys
	list      listing
	turns     turns
	view      func(*value.Effect) error
	// wanted holds the new values that TowardEffect aims at.
	wanted map[storedCell]value.Value
	// origins holds, by table, where the values that the statement writes come from.
	origins map[string][]value.Origin
	flow    *keyFlow
}

// Options say how a statement is taken.
type Options struct {
	// Ordered says that row order is part of its answer.
	Ordered bool
	// Writes admits a statement that changes rows.
	Writes bool
	// View, if not nil, changes the effect of each run before anyone sees it.
	View func(*value.Effect) error
	// KeysInOrder says that it counts which new row gets which automatic key, even if no INSERT sorts its rows.
	KeysInOrder bool
}

// Compile compiles a user's statement and finds its open choices. Its parameters take their values from [sandbox.Conn.Bind].
func Compile(conn *sandbox.Conn, sql string, s *schema.Schema, options Options) (*Query, error) {
	q := &Query{conn: conn, writes: options.Writes, rewritten: map[Resolution]*sandbox.Stmt{}, shared: sharedKeys{}}
	var err error
	q.view = options.View
	if q.Stmt, err = q.Prepare(sql); err != nil {
		return nil, err
	}
	q.plan = analyze(sql, s, options)
	if err := q.admitRandom(); err != nil {
		q.Stmt.Close()
		return nil, err
	}
	return q, nil
}

// Close frees the query and its rewrites.
func (q *Query) Close() {
	q.Stmt.Close()
	for _, stmt := range q.rewritten {
		stmt.Close()
	}
}

// Prepare compiles other text on the terms of this query, such as a rewrite of it.
func (q *Query) Prepare(sql string) (*sandbox.Stmt, error) {
	if err := syntax.CheckParameters(sql); err != nil {
		return nil, &sandbox.Failure{Reason: sandbox.QueryNotAllowed, Message: err.Error(), Compile: true}
	}
	return q.conn.Compile(syntax.ForSQLite(sql), sandbox.Allow{Parameters: true, Writes: q.writes})
}

var errOpaque = &sandbox.Failure{
	Reason:  sandbox.Nondeterministic,
	Message: "the query could not be analysed, so ties cannot be ruled out as the cause of the difference",
}

// Run runs the query under one resolution. Each run of a Random one draws anew.
func (q *Query) Run(how Resolution) (*value.Result, error) {
	if !q.open(how.Strict) {
		how.Inner = Natural
	}
	if !q.Outer {
		how.Outer = Natural
	}
	if how.Inner == Natural && how.Outer == Natural && how.Rows == 0 {
		return q.viewed(q.observe(q.Stmt, how))
	}
	if how.Inner == Random || how.Outer == Random {
		q.random.draw++
	}
	return q.planned(how, func() (*value.Result, error) { return q.runRewritten(how) })
}

func (q *Query) runRewritten(how Resolution) (*value.Result, error) {
	// Queries on one connection take turns with these names.
	q.conn.Define("cf_random_key", q.random.of)
	q.conn.Define("cf_listed_key", q.list.key)
	q.conn.Define("cf_shared_key", q.shared.of)
	if len(q.openWrites) > 0 {
		q.conn.Define("cf_meet", q.turns.meet)
		q.conn.Define("cf_turn", q.turns.next)
		q.conn.Define("cf_due", q.turns.due)
	}
	stmt := q.rewritten[how]
	if stmt != nil {
		return q.viewed(q.observe(stmt, how))
	}
	q.conn.Define("cf_rank", rank)
	stmt, err := q.Prepare(q.rewrite(how, len(q.Stmt.Columns())))
	switch failure := sandbox.AsFailure(err); {
	case failure != nil && failure.Compile:
		return nil, errOpaque
	case err != nil:
		return nil, err
	case how.borrowed != nil:
		defer stmt.Close()
	default:
		q.rewritten[how] = stmt
	}
	return q.viewed(q.observe(stmt, how))
}

func (q *Query) viewed(result *value.Result, err error) (*value.Result, error) {
	if q.view == nil || err != nil {
		return result, err
	}
	for r := result; r != nil && r.Effect != nil; r = r.Effect.Fixed {
		if err := q.view(r.Effect); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// execute runs a resolution with some seed for random(). Its choices fall the same way each time.
func (q *Query) execute(stmt *sandbox.Stmt, how Resolution, seed uint64) (*value.Result, error) {
	result, err := stmt.QueryWithSeed(seed, func() {
		q.random.restart()
		q.list.restart()
		clear(q.shared)
		q.turns = turns{query: q, how: how}
	})
	if err == nil {
		result.Columns = q.Stmt.Columns()
	}
	return result, err
}

// Moves is false if no open choice can change a result that has so many rows.
func (q *Query) Moves(rows int, ordered bool) bool {
	if q.Inner || !q.Outer || rows == 0 {
		return q.Inner
	}
	limit := q.query.Root.Limit
	return ordered && rows > 1 || limit != nil && (limit.Offset != nil || limit.Count.Value.Int() <= int64(rows))
}

// Other looks for an answer that same does not accept, and returns nil if it finds none.
// It tries both extremes and, where those may miss an answer, the given number of random draws.
func (q *Query) Other(strict bool, draws int, same func(*value.Result) bool) (*value.Result, error) {
	if q.Opaque && strict {
		return nil, errOpaque
	}
	if !q.Outer && !q.open(strict) {
		return nil, nil
	}
	if limit := q.query.Root.Limit; !q.Inner && (limit == nil || limit.Offset == nil) {
		draws = 0
	}
	for i := range 2 + draws {
		way := min(Up+Way(i), Random)
		answer, err := q.Run(Resolution{Inner: way, Outer: way, Strict: strict})
		if err != nil || !same(answer) {
			return answer, err
		}
	}
	return nil, nil
}

// Tables lists the tables that the query reads or writes. SQLite's own list leaves out one whose columns
// only a USING or NATURAL join names, so the query's sources are added to it.
func (q *Query) Tables(s *schema.Schema) []*schema.Table {
	var tables []*schema.Table
	seen := map[*schema.Table]bool{}
	add := func(t *schema.Table) {
		if t != nil && !t.View && !seen[t] {
			tables, seen[t] = append(tables, t), true
		}
	}
	for _, read := range q.Stmt.Reads() {
		add(s.Table(read.Table))
	}
	if q.query != nil {
		for _, c := range q.query.Blocks {
			for _, source := range c.From {
				add(source.Table)
			}
		}
	}
	return tables
}

// Cut returns the outermost OFFSET, and the LIMIT or -1 if there is none.
func (q *Query) Cut() (offset, count int, err error) {
	limit := q.query.Root.Limit
	if limit == nil {
		return 0, -1, nil
	}
	if count, err = q.number(limit.Count); err == nil && limit.Offset != nil {
		offset, err = q.number(limit.Offset)
	}
	return max(offset, 0), max(count, -1), err
}

func (q *Query) number(e *syntax.Expr) (int, error) {
	if e.Value.IsNumber() {
		return int(e.Value.Int()), nil
	}
	if v := q.conn.Bound(e.Name); e.Kind == syntax.Parameter && v.IsNumber() {
		return int(v.Int()), nil
	}
	root := q.query.Root
	stmt, err := q.Prepare(q.query.SQL[root.Pos:root.Blocks[0].Pos] + " SELECT CAST(" + q.query.Text(e.Span) + " AS INTEGER)")
	if err != nil {
		return 0, errOpaque
	}
	defer stmt.Close()
	result, err := stmt.Query()
	if err != nil {
		return 0, err
	}
	return int(result.Rows[0].Values()[0].Int()), nil
}
