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

// Resolution says how the open choices of a query are to fall. The zero Resolution is the query as written.
type Resolution struct {
	Inner, Outer Way
	// Strict also opens what SQLite seldom moves, such as the order of groups that nothing sorts.
	// Use it to learn all that a query may give, and not to accuse it.
	Strict bool
	// Rows, if not 0, replaces the outermost LIMIT and OFFSET.
	Rows int

	borrowed *tieBreaker
}

// draws reports whether a row's place is decided as the row is met, and not by its values.
func (w Way) draws() bool { return w == Random || w == listed }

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

// columnKeys returns the positions of a select's columns as the keys of a tie, some of them first.
// A position is no argument for a function, so only the two extremes have any.
func (w Way) columnKeys(width int, first []int) []string {
	if w.draws() {
		return nil
	}
	var keys []string
	taken := make([]bool, width)
	for _, place := range first {
		if place < width {
			keys = append(keys, fmt.Sprint(place+1))
			taken[place] = true
		}
	}
	for place := range width {
		if !taken[place] {
			keys = append(keys, fmt.Sprint(place+1))
		}
	}
	return keys
}

// rewriter gathers the edits for one resolution. Those at one position apply in the order of the lists.
type rewriter struct {
	*plan
	how                       Resolution
	openings, edits, closings []syntax.Edit
	// nested holds the compounds that have been made subqueries.
	nested map[*syntax.Select]bool
}

// enclose puts text around a run of blocks, outside whatever else is added to them.
func (r *rewriter) enclose(blocks []*syntax.Block, opening, closing string) {
	r.openings = append(r.openings, syntax.Insert(blocks[0].Pos, opening))
	r.closings = append(r.closings, syntax.Insert(blocks[len(blocks)-1].End, closing))
}

// rewrite writes the query, whose result has the given number of columns, in another way.
func (p *plan) rewrite(how Resolution, width int) string {
	q := p.query
	r := &rewriter{plan: p, how: how, nested: map[*syntax.Select]bool{}}
	shuffle, all := Natural, false
	if how.Inner != Natural {
		all = r.moveInner() || p.shuffle
		if how.borrowed == nil {
			shuffle = how.Inner
		}
	}
	if root := q.Root; p.Outer && how.Outer != Natural {
		if len(root.OrderBy) == 0 && root.Limit == nil && !how.Strict {
			shuffle, all = how.Outer, true
		} else {
			r.breakTies(sorting{of: root}, how.Outer, width)
		}
	}
	if how.Rows != 0 && q.Root.Limit != nil {
		r.edits = append(r.edits, q.Root.Limit.Replace(fmt.Sprint("LIMIT ", how.Rows)))
	}
	edits := slices.Concat(p.shuffleTables(shuffle, all), r.openings, r.edits, r.closings)
	// What stands between the statements stays, since BEGIN and COMMIT decide how much a refusal undoes.
	statements := make([]syntax.Edit, len(q.Statements))
	for i, s := range q.Statements {
		text := q.Edited(s.Span, edits...)
		site := slices.IndexFunc(p.openWrites, func(w openWrite) bool { return w.Select == s })
		if site >= 0 && p.openWrites[site].movedBy(how) {
			text = p.openWrites[site].rewrite(q, site, how, edits)
		}
		statements[i] = s.Replace(text)
	}
	return q.Apply(statements...)
}

// moveInner makes the edits for the inner choices. It reports whether it has left some to a shuffle of the tables.
func (r *rewriter) moveInner() (left bool) {
	for _, e := range r.calls {
		// Ties of a call's own sort keep the order of a sorted subquery, in practice.
		if _, input := r.leader(e.Block); r.how.Strict || input != sortedOrder {
			r.edits = append(r.edits, r.orderCall(e, r.how)...)
		}
	}
	for _, b := range r.bare {
		if !b.follows {
			r.edits = append(r.edits, b.anchor(r.query, r.how)...)
		}
	}
	for i := 0; r.how.Strict && i < len(r.merges); i++ {
		r.chooseSpelling(r.merges[i])
	}
	for _, s := range r.sortings {
		if s.strictOnly && !r.how.Strict {
			left = true
			continue
		}
		r.breakTies(s, r.how.Inner, len(s.of.Blocks[0].Outputs))
	}
	return left
}

// breakTies adds sort terms to rows that have so many columns.
func (r *rewriter) breakTies(s sorting, way Way, width int) {
	blocks := s.arms
	if blocks == nil {
		blocks = s.of.Blocks
	}
	last, compound := blocks[len(blocks)-1], len(blocks) > 1
	t := tie{site: last.End, keys: way.columnKeys(width, s.first)}
	if way == Random && !compound {
		t.keys = resultKeys(last)
	}
	t.firstOnly = keepsFirst(s.of) && r.how.Rows == 0
	if compound {
		t.peers = compoundPeers(r.query, s.of)
	} else {
		t.peers = peerKeys(r.query, sortKeys(s.of.OrderBy))
	}
	terms := way.terms(t) + " "
	if !compound {
		terms = r.how.borrowed.ofResult(last) + terms
	}
	// SQLite may drop the ORDER BY of a subquery that has no LIMIT. The WHERE keeps an upsert's ON from the join.
	const sorted = " ORDER BY %s LIMIT -1) WHERE 1 "
	switch {
	case s.arms != nil && compound:
		r.enclose(blocks, " SELECT * FROM (SELECT * FROM (", ")"+fmt.Sprintf(sorted, terms))
		return
	case s.arms != nil:
		r.enclose(blocks, " SELECT * FROM (", fmt.Sprintf(sorted, terms))
		return
	case compound:
		r.nest(s.of)
	}
	if n := len(s.of.OrderBy); n > 0 {
		r.closings = append(r.closings, syntax.Insert(s.of.OrderBy[n-1].End, ", "+terms))
		return
	}
	if s.of.Limit == nil && (s.of.Role == syntax.RoleFrom || s.of.Role == syntax.RoleCTE) {
		terms += "LIMIT -1 "
	}
	r.closings = append(r.closings, syntax.Insert(last.End, " ORDER BY "+terms))
}

func reference(column *syntax.Expr) string {
	if column.Source.Name == "" {
		return schema.Quote(column.Name)
	}
	return schema.Quote(column.Source.Name) + "." + schema.Quote(column.Name)
}

// columns lists every use of a source's column, written or implied.
func (p *plan) columns() []*syntax.Expr {
	all := slices.Clone(p.query.Exprs)
	for _, c := range p.query.Blocks {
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
