package choice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const unionAll = "UNION ALL"

// merged returns the leading blocks of a select, up to its last operator that takes out repeats.
func merged(s *syntax.Select) []*syntax.Block {
	n := len(s.Blocks)
	for n > 1 && s.Ops[n-2].Op == unionAll {
		n--
	}
	return s.Blocks[:n]
}

// armsOf splits a select into what its final UNION ALLs put one after another.
func armsOf(s *syntax.Select) [][]*syntax.Block {
	arms := [][]*syntax.Block{merged(s)}
	for i := len(arms[0]); i < len(s.Blocks); i++ {
		arms = append(arms, s.Blocks[i:i+1])
	}
	return arms
}

// mergesSpellings reports whether a set operator may take 'a' and 'A' for one row, and keep either.
func mergesSpellings(s *syntax.Select) bool {
	blocks := merged(s)
	return len(blocks) > 1 && slices.ContainsFunc(blocks, returnsCollated)
}

// chooseSpelling has a set operator take each row from a sorted list of the rows of its arms:
//
//	a UNION b   becomes   SELECT DISTINCT * FROM (a UNION ALL b ORDER BY ...) INTERSECT SELECT * FROM (a UNION b)
func (r *rewriter) chooseSpelling(s *syntax.Select) {
	blocks := merged(s)
	var arms []string
	for i, c := range blocks {
		if i == 0 || s.Ops[i-1].Op != "EXCEPT" {
			arms = append(arms, r.query.Text(c.Span))
		}
	}
	if len(s.OrderBy) > 0 {
		r.nest(s)
	}
	terms := r.how.Inner.terms(tie{site: -s.End, keys: r.how.Inner.columnKeys(len(blocks[0].Outputs), nil)})
	all := fmt.Sprintf("SELECT * FROM (%s) ORDER BY %s LIMIT -1", strings.Join(arms, " UNION ALL "), terms)
	r.edits = append(r.edits,
		syntax.Insert(blocks[0].Pos, " SELECT DISTINCT * FROM ("+all+") INTERSECT SELECT * FROM ("),
		syntax.Insert(blocks[len(blocks)-1].End, ") WHERE 1 "))
}

// nest makes the arms of a compound a subquery, so that it can be sorted by more than its own columns.
// SQLite would do so itself for a term with COLLATE, but then loses the names and collations of all
// arms but the first, and moves the GROUP BY of the last to the outside.
func (r *rewriter) nest(s *syntax.Select) {
	if r.nested[s] {
		return
	}
	r.nested[s] = true
	r.enclose(s.Blocks, " SELECT * FROM (", ") ")
	for _, term := range s.OrderBy {
		place := sortedColumn(r.query, s, term)
		if place < 0 {
			continue
		}
		key := fmt.Sprint(" ", place+1, " ")
		if name := compoundCollation(s, term, place); name != "" {
			key += "COLLATE " + schema.Quote(name) + " "
		}
		r.edits = append(r.edits, term.Expr.Outer.Replace(key))
	}
}

// sortedColumn returns the place of the column that a compound's sort term names, or -1.
// Like SQLite, it tries each arm in turn: first the aliases, then the expressions.
func sortedColumn(q *syntax.Query, s *syntax.Select, term *syntax.Term) int {
	e := term.Expr
	for e.Kind == syntax.Collate {
		e = e.Args[0]
	}
	if e.Kind == syntax.Literal && e.Value.Kind() == value.KindInteger {
		return int(e.Value.Int()) - 1
	}
	// A quoted name that the last arm lacks was read as a string.
	name, text := e.Name, syntax.Normal(q.Text(e.Span))
	if e.Kind == syntax.Literal {
		name = e.Value.String()
	} else if e.Kind != syntax.Column {
		name = ""
	}
	aliased := func(r *syntax.Result) bool {
		return name != "" && e.Qualifier == "" && schema.Fold(r.Alias) == schema.Fold(name)
	}
	computed := func(r *syntax.Result) bool {
		x := r.Expr
		for x.Kind == syntax.Collate {
			x = x.Args[0]
		}
		if x.Kind != syntax.Column || x.Source == nil {
			return syntax.Normal(q.Text(x.Span)) == text
		}
		return schema.Fold(x.Name) == schema.Fold(name) && (e.Qualifier == "" || schema.Fold(e.Qualifier) == schema.Fold(x.Source.Name))
	}
	for _, c := range s.Blocks {
		for _, matches := range []func(*syntax.Result) bool{aliased, computed} {
			if place := slices.IndexFunc(c.Outputs, matches); place >= 0 {
				return place
			}
		}
	}
	return -1
}

// compoundCollation returns the collation of a compound's sort term: its own, or that of the first arm that has one.
func compoundCollation(s *syntax.Select, term *syntax.Term, place int) string {
	if term.Expr.Kind == syntax.Collate {
		return term.Expr.Name
	}
	for _, c := range s.Blocks {
		if place >= len(c.Outputs) {
			break
		}
		if name := collationOf(c.Outputs[place].Expr); name != "" {
			return name
		}
	}
	return ""
}

// collationOf returns the collation that an expression has, or "". Every column has one.
func collationOf(e *syntax.Expr) string {
	for e.Kind == syntax.Cast || e.Kind == syntax.Unary && e.Op == "+" {
		e = e.Args[0]
	}
	name := ""
	switch {
	case e.Kind != syntax.Column:
		e.Has(func(x *syntax.Expr) bool {
			if name == "" && x.Kind == syntax.Collate {
				name = x.Name
			}
			return name != ""
		})
		return name
	case e.Column != nil:
		name = e.Column.Collation
	case e.Target != nil:
		name = collationOf(e.Target)
	}
	if name == "" {
		return "BINARY"
	}
	return name
}

// compoundPeers returns the names of the columns that a nested compound is sorted by, as far as they have one of their own.
func compoundPeers(q *syntax.Query, s *syntax.Select) []string {
	names := (&syntax.Source{Select: s}).ColumnNames()
	var peers []string
	for _, term := range s.OrderBy {
		place := sortedColumn(q, s, term)
		if place < 0 || place >= len(names) || names[place] == "" {
			continue
		}
		if !slices.ContainsFunc(names[:place], func(earlier string) bool { return schema.Fold(earlier) == schema.Fold(names[place]) }) {
			peers = append(peers, schema.Quote(names[place]))
		}
	}
	return peers
}
