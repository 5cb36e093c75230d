// Package choice finds what SQL leaves open in a query, and rewrites the query so that those
// choices fall another way: the order of tied rows, the rows that a LIMIT or a scalar subquery
// keeps, the row behind a bare column, the order inside group_concat or a window, which of 'a' and
// 'A' stands for both, the order in which a write meets its rows, and the row that feeds an UPDATE ... FROM.
//
// An order that SQLite keeps and programs rely on is no choice: that of a sorted subquery, of the arms
// of UNION ALL, of VALUES, of a recursion and of json_each. Only the ties within it are.
//
// Every answer of a rewritten query is an answer that the original may give. Only a strict
// rewrite of a write's row order, which imitates it row by row, may have others too.
package choice

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// plan lists the open choices of one query.
type plan struct {
	// Outer is set if the outermost ORDER BY or LIMIT may meet ties, and Inner if anything else is open.
	Outer, Inner bool
	// Opaque is set if the query does not parse and may have choices that nobody can list.
	Opaque bool

	query  *syntax.Query
	schema *schema.Schema
	// cuts are the selects of which it is open which rows are kept, but for an Outer one.
	cuts     []*syntax.Select
	sortings []sorting
	bare     []bareBlock
	// calls are the concatenations and windows whose rows may come in any order, but for their own sort terms.
	// Those in followers take them in a kept order that has ties.
	calls, followers []*syntax.Expr
	// merges are the compounds that may keep either of 'a' and 'A'.
	merges []*syntax.Select
	// shuffle is set for choices that only another order of all stored rows can move. Without it, only
	// the sources in shuffled are read in another order. Those in innerLoops stay inside the sources before them.
	shuffle              bool
	shuffled, innerLoops map[*syntax.Source]bool
	// indexable is set if an automatic index may take the place of a kept order.
	indexable bool
	// openWrites are the UPDATEs and DELETEs that have a choice of their own.
	openWrites []openWrite
	// keysInOrder holds the tables in which it counts which new row gets which automatic key.
	keysInOrder map[*schema.Table]bool

	groupKeys map[*syntax.Block]syntax.ExprSet
	// windows holds the window calls of each block, and unsorted those of its calls that take every row as it comes.
	windows, unsorted map[*syntax.Block][]*syntax.Expr
	// orders and opened hold what orderOf and openOrder have found.
	orders map[*syntax.Select]order
	opened map[*syntax.Select]bool
}

func analyze(sql string, s *schema.Schema, options Options) plan {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return plan{Opaque: true, schema: s}
	}
	p := plan{
		query:       q.Inlined(),
		schema:      s,
		shuffled:    map[*syntax.Source]bool{},
		innerLoops:  map[*syntax.Source]bool{},
		keysInOrder: map[*schema.Table]bool{},
		groupKeys:   map[*syntax.Block]syntax.ExprSet{},
		windows:     map[*syntax.Block][]*syntax.Expr{},
		unsorted:    map[*syntax.Block][]*syntax.Expr{},
		orders:      map[*syntax.Select]order{},
		opened:      map[*syntax.Select]bool{},
	}
	for _, e := range p.query.Exprs {
		if e.Window != nil {
			p.windows[e.Block] = append(p.windows[e.Block], e)
		}
	}
	for _, c := range p.query.Blocks {
		p.findBare(c)
	}
	p.findInCalls()
	p.findInWrites(options)
	p.findInSelects(options.Ordered)
	p.findMerges()
	p.Inner = p.open(true) || len(p.openWrites) > 0
	return p
}

func (p *plan) findInCalls() {
	for _, e := range p.query.Exprs {
		if e.Window != nil && (concatenates(e) || e.Is(function.PicksFromFrame) || e.Window.Frame == "ROWS" && excludesPeers(e.Window)) {
			p.shuffle = true
		}
		if !concatenates(e) && !countsPeersApart(e) {
			continue
		}
		if !p.takesKeptOrder(e) {
			p.calls = append(p.calls, e)
			if takesEveryRow(e) {
				p.unsorted[e.Block] = append(p.unsorted[e.Block], e)
			}
			continue
		}
		keys, read := e.Block.GroupBy, e.Args
		if e.Window != nil {
			keys, _ = windowKeys(e.Window)
			read = outputs(e.Block, nil)
		}
		if p.openInput(e.Block, keys, read) {
			p.followers = append(p.followers, e)
		}
	}
}

// findInSelects notes the selects that keep only some of their rows, and the order of the result.
func (p *plan) findInSelects(ordered bool) {
	root := p.query.Root
	if len(p.query.Writes) > 0 {
		root = nil // Every choice of a script is an inner one.
	}
	for _, s := range p.query.Selects {
		cut := s.Limit != nil && s.Role != syntax.RoleExists || s.Role == syntax.RoleScalar
		p.shuffle = p.shuffle || (cut || ordered) && sortsByUnselected(s)
		if s != root && cut && p.openOrder(s, nil) {
			p.cuts = append(p.cuts, s)
		}
	}
	switch {
	case root == nil, !ordered && root.Limit == nil:
	case len(root.OrderBy) > 0, p.orderOf(root) == noOrder:
		p.Outer = !settled(root)
	default:
		others := len(p.sortings)
		if p.openOrder(root, nil) && root.Limit != nil {
			p.cuts = append(p.cuts, root)
		}
		for i := others; i < len(p.sortings); i++ {
			p.sortings[i].strictOnly = root.Limit == nil && len(p.sortings[i].of.OrderBy) == 0
		}
	}
}

// findMerges notes where 'a' and 'A' may become one row, spelled either way.
func (p *plan) findMerges() {
	for _, c := range p.query.Blocks {
		p.shuffle = p.shuffle || (c.Distinct || c.Grouped()) && returnsCollated(c)
	}
	for _, s := range p.query.Selects {
		switch {
		case !mergesSpellings(s):
		case s.Recursive, p.armsChoose(s): // Its arms cannot be run a second time.
			p.shuffle = true
		default:
			p.merges = append(p.merges, s)
		}
	}
}

// open reports whether a resolution can move an inner choice.
func (p *plan) open(strict bool) bool {
	if strict && len(p.merges)+len(p.openWrites) > 0 {
		return true
	}
	matches := func(w openWrite) bool { return len(w.matchKeys) > 0 }
	return p.shuffle || p.indexable || len(p.shuffled)+len(p.sortings)+len(p.bare)+len(p.calls) > 0 || slices.ContainsFunc(p.openWrites, matches)
}

// Choices outlines the open choices. Two statements for which it is the same are likely to leave the same things open.
func (p *plan) Choices() string {
	if p.Opaque {
		return ""
	}
	outline := fmt.Sprint(p.Outer, p.shuffle, p.indexable, len(p.shuffled), len(p.bare), len(p.calls), len(p.openWrites))
	selects := []*syntax.Select{p.query.Root}
	for _, s := range p.sortings {
		selects = append(selects, s.of)
	}
	for _, s := range selects {
		end := s.Blocks[len(s.Blocks)-1].End
		outline += ";" + syntax.Normal(p.query.Text(syntax.Span{Pos: end, End: max(end, s.End)}))
	}
	return outline
}

// Syntax returns the parsed query with its views inlined, or nil if the plan is opaque.
func (p *plan) Syntax() *syntax.Query { return p.query }

func concatenates(e *syntax.Expr) bool { return len(e.Args) > 0 && e.Is(function.Concatenates) }

// countsPeersApart reports whether a window call treats tied rows one by one.
func countsPeersApart(e *syntax.Expr) bool {
	switch {
	case e.Window == nil, e.Is(function.PeersAlike):
		return false
	case e.Is(function.PeersApart), e.Name == "first_value" && e.Window.Frame == "":
		return true
	}
	return e.Window.Frame == "ROWS" && !excludesPeers(e.Window)
}

// excludesPeers reports whether a frame depends on which rows are tied, which one more sort term would change.
func excludesPeers(w *syntax.Window) bool { return w.Exclude == "GROUP" || w.Exclude == "TIES" }

func collates(e *syntax.Expr) bool { return e.Collated() }

// sortsByUnselected finds SELECT DISTINCT a ... ORDER BY b, where any row's b may stand for its duplicates.
func sortsByUnselected(s *syntax.Select) bool {
	c := s.Blocks[0]
	if !c.Distinct || len(s.Blocks) > 1 {
		return false
	}
	selected := syntax.NewExprSet(outputs(c, nil)...)
	return slices.ContainsFunc(s.OrderBy, func(t *syntax.Term) bool { return !selected.Has(t.Expr) })
}

func returnsCollated(c *syntax.Block) bool {
	return slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return r.Expr.Has(collates) })
}
