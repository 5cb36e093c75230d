package choice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Way is how choices are made to fall.
type Way int

// The ways. Up and Down are the two extremes; if they agree, there is seldom a third answer.
const (
	Natural Way = iota
	Up
	Down
	Random
	// steered is the way of Toward and TowardEffect.
	steered
	// listed is the way of Answers.
	listed
)

// Spelling says how to respell a query. The zero Spelling is the query as written.
type Spelling struct {
	Inner, Outer Way
	// Strict also opens what the standard leaves open but SQLite keeps in practice, such as the
	// order of a sorted subquery. Use it to learn all that a query may give, and not to accuse it.
	Strict bool
	// Rows, if not 0, replaces the outermost LIMIT and OFFSET.
	Rows int

	borrowed *tieBreaker
}

func (w Way) direction() string {
	if w == Down {
		return " DESC"
	}
	return ""
}

// tie is a place at which rows may come in any order.
type tie struct {
	// site tells it from the query's others.
	site int
	// keys tell the rows apart. Rows can only be tied if they agree on the peers.
	keys, peers []string
	// firstOnly is set if it only matters which row comes first.
	firstOnly bool
}

// terms returns sort terms that break a tie by its keys, by chance, or as the list of answers has it next.
func (w Way) terms(t tie) string {
	switch {
	case w == listed:
		return call("cf_listed_key", append([]string{fmt.Sprint(t.site), fmt.Sprint(t.firstOnly)}, t.peers...))
	case w == Random || len(t.keys) == 0:
		return call("cf_random_key", t.keys)
	}
	suffix := " COLLATE BINARY" + w.direction()
	return strings.Join(t.keys, suffix+", ") + suffix
}

// call leaves out the arguments that SQLite would not take.
func call(function string, arguments []string) string {
	const mostArguments = 100
	return function + "(" + strings.Join(arguments[:min(len(arguments), mostArguments)], ", ") + ")"
}

// spell writes the query, whose result has the given number of columns, in another way.
func (p *plan) spell(how Spelling, width int) string {
	q := p.query
	var edits []syntax.Edit
	if how.Inner != Natural {
		for _, e := range p.calls {
			if how.Strict || !inheritsOrder(e.Core) {
				edits = append(edits, p.orderCall(e, how)...)
			}
		}
		for _, b := range p.bare {
			edits = append(edits, b.anchor(q, how.Inner)...)
		}
		for _, s := range p.cuts {
			edits = append(edits, how.breakTies(q, s, how.Inner, len(s.Cores[0].Outputs))...)
		}
	}
	shuffle := how.Inner
	if !p.shuffle || how.borrowed != nil {
		shuffle = Natural
	}
	if root := q.Root; p.Outer && how.Outer != Natural {
		if unsorted := len(root.OrderBy) == 0 && root.Limit == nil; unsorted && !how.Strict {
			shuffle = how.Outer
		} else if !unsorted || !inheritsOrder(root.Cores[0]) {
			edits = append(edits, how.breakTies(q, root, how.Outer, width)...)
		}
	}
	if how.Rows != 0 && q.Root.Limit != nil {
		edits = append(edits, q.Root.Limit.Replace(fmt.Sprint("LIMIT ", how.Rows)))
	}
	if shuffle != Natural {
		edits = append(edits, p.shuffleTables(shuffle)...)
	}
	statements := make([]string, len(q.Statements))
	for i, s := range q.Statements {
		statements[i] = q.Edited(s.Span, edits...)
		if site := slices.IndexFunc(p.openWrites, func(w openWrite) bool { return w.Select == s }); site >= 0 && p.openWrites[site].movedBy(how) {
			statements[i] = p.openWrites[site].spell(q, site, how, edits)
		}
	}
	return strings.Join(statements, "; ")
}

// inheritsOrder reports whether a core only passes on the rows of a sorted subquery.
func inheritsOrder(c *syntax.Core) bool {
	if len(c.From) != 1 || c.From[0].Select == nil || len(c.Select.Cores) > 1 {
		return false
	}
	s := c.From[0].Select
	return s.Recursive || len(s.OrderBy) > 0 || inheritsOrder(s.Cores[0])
}

func (how Spelling) breakTies(q *syntax.Query, s *syntax.Select, way Way, width int) []syntax.Edit {
	last := s.Cores[len(s.Cores)-1]
	if len(s.OrderBy) == 0 && !how.Strict && inheritsOrder(last) && !last.Grouped() {
		return nil
	}
	// A compound sorts only by its own columns, so for any other order it is made a subquery.
	var edits []syntax.Edit
	t, compound := tie{site: s.End}, len(s.Cores) > 1
	if way == Random && compound && !sortsByName(s) {
		way = Down
	}
	switch {
	case way == Random && compound:
		edits = []syntax.Edit{syntax.Insert(s.Cores[0].Pos, " SELECT * FROM ("), syntax.Insert(last.End, ")")}
	case way == Random:
		t.keys = resultKeys(last)
	case way == listed:
		t.peers, t.firstOnly = peerKeys(q, sortKeys(s.OrderBy)), keepsFirst(s) && how.Rows == 0
	default:
		for i := range width {
			t.keys = append(t.keys, fmt.Sprint(i+1))
		}
	}
	terms := how.borrowed.in(last) + way.terms(t) + " "
	if n := len(s.OrderBy); n > 0 {
		return append(edits, syntax.Insert(s.OrderBy[n-1].End, ", "+terms))
	}
	return append(edits, syntax.Insert(last.End, " ORDER BY "+terms))
}

// sortsByName reports whether each sort term of a compound is a position, or a name of its first select's results.
func sortsByName(s *syntax.Select) bool {
	return !slices.ContainsFunc(s.OrderBy, func(t *syntax.Term) bool {
		e := t.Expr
		return e.Kind != syntax.Literal && (e.Kind != syntax.Column || e.Qualifier != "" ||
			!slices.ContainsFunc((&syntax.Source{Select: s}).ColumnNames(), func(name string) bool { return strings.EqualFold(name, e.Name) }))
	})
}

func reference(column *syntax.Expr) string {
	if column.Source.Name == "" {
		return schema.Quote(column.Name)
	}
	return schema.Quote(column.Source.Name) + "." + schema.Quote(column.Name)
}

// orderCall sorts the input of a concatenation, or breaks the ties of a window.
func (p *plan) orderCall(e *syntax.Expr, how Spelling) []syntax.Edit {
	q, way := p.query, how.Inner
	if e.Window == nil {
		lead := " ORDER BY "
		if len(e.OrderBy) > 0 {
			lead = ", "
		}
		t := tie{site: e.Close, keys: []string{"(" + q.Text(e.Args[0].Span) + ")"}, peers: peerKeys(q, append(sortKeys(e.OrderBy), e.Core.GroupBy...))}
		return []syntax.Edit{syntax.Insert(e.Close, lead+way.terms(t))}
	}
	if !countsPeersApart(e) {
		return nil // One more sort term would change which rows are peers.
	}
	// The window is written out in full, because other calls may share a named one.
	var partition, order []string
	t := tie{site: e.Close, keys: p.rowKeys(e.Core)}
	for w := e.Window; w != nil; w = w.Base {
		t.peers = append(t.peers, peerKeys(q, append(sortKeys(w.OrderBy), w.Partition...))...)
		for _, part := range w.Partition {
			partition = append(partition, q.Text(part.Outer))
		}
		for _, term := range w.OrderBy {
			order = append(order, q.Text(term.Span))
		}
	}
	var over strings.Builder
	if e.Filter != nil {
		over.WriteString(" FILTER (WHERE " + q.Text(e.Filter.Outer) + ")")
	}
	over.WriteString(" OVER (")
	if len(partition) > 0 {
		over.WriteString("PARTITION BY " + strings.Join(partition, ", "))
	}
	over.WriteString(" ORDER BY " + strings.Join(append(order, how.borrowed.in(e.Core)+way.terms(t)), ", "))
	if e.Window.Frame == "ROWS" {
		over.WriteString(" " + q.Text(e.Window.FrameSpan))
	}
	return []syntax.Edit{syntax.Span{Pos: e.Close + 1, End: e.End}.Replace(over.String() + ")")}
}

// rowKeys returns expressions that tell apart the rows that a core's windows see.
func (p *plan) rowKeys(c *syntax.Core) []string {
	var keys []string
	if c.Grouped() {
		for _, key := range c.GroupBy {
			if key = key.Unaliased(); key.Kind == syntax.Column && key.Source != nil {
				keys = append(keys, reference(key))
			} else {
				keys = append(keys, "("+p.query.Text(key.Span)+")")
			}
		}
		return keys
	}
	seen := syntax.NewExprSet()
	for _, e := range p.columns() {
		if e.Source.Core == c && seen.Add(e) {
			keys = append(keys, reference(e))
		}
	}
	return keys
}

// columns lists every use of a source's column, written or implied.
func (p *plan) columns() []*syntax.Expr {
	all := slices.Clone(p.query.Exprs)
	for _, c := range p.query.Cores {
		for _, r := range c.Outputs {
			all = append(all, r.Expr)
		}
		for _, s := range c.From {
			for _, e := range s.Implied {
				all = append(all, e.Args...)
			}
		}
	}
	return slices.DeleteFunc(all, func(e *syntax.Expr) bool { return e.Kind != syntax.Column || e.Source == nil || e.Name == "" })
}
