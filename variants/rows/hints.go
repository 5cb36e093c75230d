package rows

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// hints are what the statements and the constraints say about the values of a column.
type hints struct {
	// literals are compared with the column; guesses only stand near its name.
	literals, guesses []sandbox.Value
	// shapes are the patterns that it is matched against, and patterns texts that match them.
	shapes   []pattern
	patterns []string
	pieces   []piece
	// lengths are compared with its length, and cuts are where substr() ends.
	lengths, cuts []int
	// paths are read in it as a document. Shape is listMask if it is an array, and anyKey is set if its keys are searched.
	paths  []string
	shape  string
	anyKey bool
	// asked holds the leaves that conditions on a path ask for.
	asked map[string][]any
	// layouts are those of the date functions that it is passed to.
	layouts []string
	// shifts are the hours and minutes that are added to it.
	shifts []time.Duration
	// These say that the column is added up, or read as a date, a time of day, a Unix time, JSON or padded text.
	summed, dated, timed, unixTime, document, trimmed bool
	// monthly says that months are added to it, divided that its remainder is taken, and searched that a parameter of MATCH looks in it.
	monthly, divided, searched bool

	parameterHints
}

// parameterHints say where a parameter stands.
type parameterHints struct {
	// met are the columns that it is compared with or stored in, and typed the format of a CAST around it.
	met   []*column
	typed *format
	// optional says that it is tested for NULL, tested that its truth is, and bound that it ends a range.
	optional, tested, bound bool
	// It is a LIMIT or an OFFSET, a date's modifier or the amount in one, part of a pattern, or a key of a document.
	limit, modifier, amount, inPattern, jsonKey bool
	// oneLayout says that a rule gives its type, so that a time is not tried in other layouts.
	oneLayout bool
}

// piece is a text that is looked for at a position, counted as substr() counts.
type piece struct {
	at   int
	text string
}

// compactDates reports whether the column is compared with dates written like 201309.
func (h hints) compactDates() bool {
	return slices.ContainsFunc(h.literals, func(v sandbox.Value) bool { n, ok := numberOf(v); return ok && n.Int() > 9999 }) ||
		slices.ContainsFunc(h.pieces, func(p piece) bool { return p.at == 5 })
}

// hintReader gathers the hints of a model's columns.
type hintReader struct {
	*model
	conn *sandbox.Conn
}

var arithmetic = []string{"+", "-", "*", "/", "%"}

// read reads a statement or, if it is not a real one, a condition of the schema.
func (r *hintReader) read(q *syntax.Query, statement bool) {
	for _, e := range q.Exprs {
		switch {
		case coverage.IsPredicate(e):
			r.readPredicate(q, e, e.Args)
			if statement {
				r.noteCounts(e)
			}
		case e.Kind == syntax.Case && e.Op == "OF":
			operands := e.Args[:1:1]
			for i := 1; i+1 < len(e.Args); i += 2 {
				operands = append(operands, e.Args[i])
			}
			r.readPredicate(q, e, operands)
		case e.Kind == syntax.Call && len(e.Args) > 0:
			if e.Window != nil {
				r.noteWindow(q, e)
			}
			r.readCall(q, e)
		case e.Kind == syntax.Binary && strings.HasPrefix(e.Op, "->"):
			r.readPath(e.Args[0], e.Args[1:], "")
		case e.Kind == syntax.Binary && slices.Contains(arithmetic, e.Op),
			e.Kind == syntax.Cast && containsAny(e.Name, "int", "real", "float", "double", "num", "dec"):
			r.mark(e.Args, func(h *hints) { h.summed, h.divided = true, h.divided || e.Op == "%" })
		}
		if c := r.columnOf(e); c != nil && c.table.role != stored {
			readPlace(e, &c.hints)
		}
	}
	for _, c := range q.Cores {
		for _, s := range c.From {
			for _, e := range s.Implied {
				r.readPredicate(q, e, e.Args)
			}
			if isJSONSource(s) {
				r.readPath(s.Args[0], s.Args[1:], listMask)
			} else if len(s.Args) > 0 && s.Table != nil && len(s.Table.Columns) > 0 {
				r.readSearch(q, &syntax.Expr{Kind: syntax.Column, Source: s, Column: s.Table.Columns[len(s.Table.Columns)-1]}, s.Args[0])
			}
		}
	}
	for _, s := range q.Selects {
		r.readSelect(s, statement)
	}
	for _, w := range q.Writes {
		r.readWrite(q, w)
	}
}

// readPlace notes what the place of a parameter says about it.
func readPlace(e *syntax.Expr, h *hints) {
	h.limit = h.limit || e.Clause == syntax.InLimit
	for ; e.Parent != nil && (e.Parent.Kind == syntax.Cast || e.Parent.Kind == syntax.Collate); e = e.Parent {
		switch name := e.Parent.Name; {
		case e.Parent.Kind != syntax.Cast:
		case containsAny(name, "bool"):
			h.typed = new(ruleFormats["boolean"])
		case containsAny(name, "real", "float", "double"):
			h.typed = new(ruleFormats["real"])
		case containsAny(name, "text", "char"):
			h.typed = new(ruleFormats["text"])
		case containsAny(name, "blob"):
			h.typed = new(ruleFormats["blob"])
		}
	}
	h.tested = h.tested || coverage.IsCondition(e)
	if parent := e.Parent; parent != nil {
		defaulted := (parent.Name == "coalesce" || parent.Name == "ifnull") && parent.Args[len(parent.Args)-1] != e
		h.optional = h.optional || parent.Kind == syntax.IsNull || defaulted
		h.bound = h.bound || parent.Kind == syntax.Between || parent.IsComparison() && strings.ContainsAny(parent.Op, "<>") && parent.Op != "<>"
	}
}

func (r *hintReader) readSelect(s *syntax.Select, statement bool) {
	first := s.Cores[0].Outputs
	for _, core := range s.Cores[1:] {
		for i, result := range core.Outputs[:min(len(first), len(core.Outputs))] {
			if a, b := r.columnOf(first[i].Expr), r.columnOf(result.Expr); a != nil && b != nil {
				r.meet(a, b)
			}
		}
	}
	if statement && s.Limit != nil {
		n := s.Limit.Count.Value.Int()
		if s.Limit.Offset != nil {
			n += s.Limit.Offset.Value.Int()
		}
		r.noteCount(s.Limit.Count, n)
		for _, limit := range s.Limit.Count.Args { // As in min(:n, 100).
			r.noteCount(s.Limit.Count, limit.Value.Int())
		}
	}
}

func (r *hintReader) mark(operands []*syntax.Expr, change func(*hints)) {
	for _, e := range operands {
		if c := r.columnOf(e); c != nil {
			change(&c.hints)
		}
	}
}

// markParameters is mark for every parameter that flows into an expression.
func (r *hintReader) markParameters(e *syntax.Expr, change func(*hints)) {
	if len(r.parameters) == 0 {
		return
	}
	for _, c := range r.columnsIn(e) {
		if c.table.role != stored {
			change(&c.hints)
		}
	}
}

// hintLoosely gives the literals of SQL that cannot be studied, such as a trigger, to the columns that it names.
func hintLoosely(t *table, sql string) {
	if t.role != stored {
		return
	}
	_, literals := syntax.Words(sql)
	for _, named := range t.mentioned(sql) {
		if c := t.byColumn[named]; c != nil {
			c.hints.guesses = distinct(append(c.hints.guesses, literals...))
		}
	}
}

// constant evaluates an expression that reads no table, such as date('now', '-1 year').
func (r *hintReader) constant(q *syntax.Query, e *syntax.Expr) (sandbox.Value, bool) {
	if e = e.Origin(); e.Kind == syntax.Literal {
		return e.Value, true
	}
	if e.Has(func(x *syntax.Expr) bool {
		return x.Kind == syntax.Column || x.Kind == syntax.Parameter || x.Select != nil || spansRows(x) || x.Kind == syntax.Vector
	}) {
		return sandbox.Value{}, false
	}
	result, err := r.conn.Query("SELECT " + q.Text(e.Span))
	if err != nil {
		return sandbox.Value{}, false
	}
	return result.Rows[0].Values()[0], true
}
