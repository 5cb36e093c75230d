package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Query is a query compiled on one connection. Respellings are compiled when first run.
type Query struct {
	plan
	// Stmt is the query as written.
	Stmt    *sandbox.Stmt
	conn    *sandbox.Conn
	writes  bool
	spelled map[Spelling]*sandbox.Stmt
	random  randomKey
	list    listing
	turns   turns
	// wanted holds the new values that TowardEffect aims at.
	wanted map[storedCell]sandbox.Value
	links  map[string][]string
}

// Compile compiles a user's query and finds its open choices.
// Ordered says whether row order is part of its answer.
func Compile(conn *sandbox.Conn, sql string, s *schema.Schema, ordered bool) (*Query, error) {
	return CompileWith(conn, sql, s, Options{Ordered: ordered})
}

// Options say how a statement is taken.
type Options struct {
	// Ordered says that row order is part of its answer.
	Ordered bool
	// Writes admits a statement that changes rows.
	Writes bool
}

// CompileWith is Compile for any statement. Its parameters take their values from [sandbox.Conn.Bind].
func CompileWith(conn *sandbox.Conn, sql string, s *schema.Schema, options Options) (*Query, error) {
	q := &Query{conn: conn, writes: options.Writes, spelled: map[Spelling]*sandbox.Stmt{}}
	var err error
	if q.Stmt, err = q.Prepare(sql); err != nil {
		return nil, err
	}
	q.plan = analyze(sql, s, options.Ordered)
	if err := q.admitRandom(); err != nil {
		q.Stmt.Close()
		return nil, err
	}
	return q, nil
}

// Prepare compiles other text on the terms of this query, such as a respelling of it.
func (q *Query) Prepare(sql string) (*sandbox.Stmt, error) {
	if err := syntax.CheckParameters(sql); err != nil {
		return nil, &sandbox.Failure{Reason: sandbox.QueryNotAllowed, Message: err.Error(), Compile: true}
	}
	return q.conn.CompileWith(syntax.ForSQLite(sql), sandbox.Allow{Parameters: true, Writes: q.writes})
}

var errOpaque = &sandbox.Failure{
	Reason:  sandbox.Nondeterministic,
	Message: "the query could not be analysed, so ties cannot be ruled out as the cause of the difference",
}

// Run runs the query in one spelling. Each run of a Random spelling draws anew.
func (q *Query) Run(how Spelling) (*sandbox.Result, error) {
	if !q.open(how.Strict) {
		how.Inner = Natural
	}
	if !q.Outer {
		how.Outer = Natural
	}
	if how.Inner == Natural && how.Outer == Natural && how.Rows == 0 {
		return q.observe(q.Stmt, how)
	}
	if how.Inner == Random || how.Outer == Random {
		q.random.draw++
	}
	// Queries on one connection take turns with these names.
	q.conn.Define("cf_random_key", q.random.of)
	q.conn.Define("cf_listed_key", q.list.key)
	if len(q.openWrites) > 0 {
		q.conn.Define("cf_meet", q.turns.meet)
		q.conn.Define("cf_turn", q.turns.next)
		q.conn.Define("cf_due", q.turns.due)
	}
	stmt := q.spelled[how]
	if stmt == nil {
		q.conn.Define("cf_rank", rank)
		var err error
		if stmt, err = q.Prepare(q.spell(how, len(q.Stmt.Columns()))); sandbox.AsFailure(err) != nil && sandbox.AsFailure(err).Compile {
			return nil, errOpaque
		} else if err != nil {
			return nil, err
		}
		if how.borrowed != nil {
			defer stmt.Close()
		} else {
			q.spelled[how] = stmt
		}
	}
	return q.observe(stmt, how)
}

// execute runs a spelling with some seed for random(). Its choices fall the same way each time.
func (q *Query) execute(stmt *sandbox.Stmt, how Spelling, seed uint64) (*sandbox.Result, error) {
	q.random.restart()
	q.list.restart()
	q.turns = turns{query: q, how: how}
	result, err := stmt.QueryWithSeed(seed)
	if err == nil {
		result.Columns = q.Stmt.Columns()
	}
	return result, err
}

// open reports whether a spelling can move an inner choice.
func (p *plan) open(strict bool) bool {
	return strict && p.Inner || p.shuffle || len(p.cuts)+len(p.bare)+len(p.calls) > 0 ||
		slices.ContainsFunc(p.openWrites, func(w openWrite) bool { return len(w.matchKeys) > 0 })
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
func (q *Query) Other(strict bool, draws int, same func(*sandbox.Result) bool) (*sandbox.Result, error) {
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
		answer, err := q.Run(Spelling{Inner: way, Outer: way, Strict: strict})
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
		for _, c := range q.query.Cores {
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
	stmt, err := q.Prepare(q.query.SQL[root.Pos:root.Cores[0].Pos] + " SELECT CAST(" + q.query.Text(e.Span) + " AS INTEGER)")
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
