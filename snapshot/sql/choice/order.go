package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// order is the kind of order that SQLite keeps in some rows, and that programs rely on.
// Whatever reads such rows is never sorted by a rewrite. Only the ties below it are.
type order int

const (
	noOrder order = iota
	// writtenOrder is that of the arms of UNION ALL, of VALUES and of a recursion.
	writtenOrder
	// sortedOrder is that of an ORDER BY, and of the members of a JSON document.
	sortedOrder
)

// sorting is a run of rows with ties, which added sort terms can put in any order.
type sorting struct {
	of *syntax.Select
	// arms is nil for the whole select. Otherwise it holds those of its blocks that make one arm of a UNION ALL.
	arms []*syntax.Block
	// first lists the columns, from 0, that are read in this order. Ties are broken by them before the rest.
	first []int
	// strictOnly is set if a statement is not to be blamed for the order that its indexes and groups give.
	strictOnly bool
}

// orderOf returns the order in which a select gives its rows.
func (p *plan) orderOf(s *syntax.Select) order {
	if known, ok := p.orders[s]; ok {
		return known
	}
	found := noOrder
	switch {
	case len(s.OrderBy) > 0:
		found = sortedOrder
	case s.Recursive, len(s.Ops) > 0 && s.Ops[len(s.Ops)-1].Op == unionAll:
		found = writtenOrder
	case len(s.Blocks) == 1:
		p.orders[s] = noOrder // SQLite refuses a cycle, but this must end on one too.
		found = p.orderOfBlock(s.Blocks[0])
	}
	p.orders[s] = found
	return found
}

// isSorted reports whether a sort decides the order of a select's rows, or of those of an arm of its UNION ALL.
func (p *plan) isSorted(s *syntax.Select) bool {
	armIsSorted := func(c *syntax.Block) bool { return p.orderOfBlock(c) == sortedOrder }
	return p.orderOf(s) == sortedOrder || p.orderOf(s) == writtenOrder && slices.ContainsFunc(s.Blocks, armIsSorted)
}

func (p *plan) orderOfBlock(c *syntax.Block) order {
	switch {
	case c.Values:
		return writtenOrder
	case c.Grouped(), slices.ContainsFunc(p.windows[c], sortsRows):
		return noOrder
	}
	_, found := p.leader(c)
	return found
}

// leader returns the source in whose order a block meets its rows, or nil if it has none.
func (p *plan) leader(c *syntax.Block) (*syntax.Source, order) {
	for _, s := range c.From {
		if walksJSON(s) && !hasRightJoin(c) {
			return s, sortedOrder
		}
		if s.Select == nil || p.dropsSort(s) {
			continue
		}
		if found := p.orderOf(s.Select); found != noOrder && (isOuterLoop(s, found) || isScannedInOrder(s, found)) {
			return s, found
		}
	}
	return nil, noOrder
}

func walksJSON(s *syntax.Source) bool {
	return s.Table == nil && s.Select == nil &&
		slices.Contains([]string{"json_each", "json_tree", "jsonb_each", "jsonb_tree"}, schema.Fold(s.TableName))
}

// dropsSort reports whether SQLite deletes a subquery's ORDER BY as useless. It does so in a join and under another ORDER BY,
// unless the subquery has a LIMIT, aggregates or is MATERIALIZED, or the block has a call that may need the order.
func (p *plan) dropsSort(s *syntax.Source) bool {
	c, sub := s.Block, s.Select
	isKeptWhole := sub.Blocks[len(sub.Blocks)-1].Grouped() || s.CTE != nil && s.CTE.Materialized
	if len(sub.OrderBy) == 0 || sub.Limit != nil || sub.Recursive || isKeptWhole || len(p.windows[c]) > 0 {
		return false
	}
	needsOrder := func(e *syntax.Expr) bool { return !e.Is(function.Extreme | function.CountsRows) }
	return (len(c.From) > 1 || len(c.Select.OrderBy) > 0) && !slices.ContainsFunc(c.Aggregates, needsOrder)
}

// isOuterLoop reports whether a join can be relied on to go through a subquery's rows once.
// In an inner loop, SQLite would look them up in an index of its own.
func isOuterLoop(s *syntax.Source, its order) bool {
	from := s.Block.From
	if hasRightJoin(s.Block) {
		return false
	}
	inner := func(other *syntax.Source) bool { return other.Join == syntax.InnerJoin }
	if s == from[0] && (its == sortedOrder || !slices.ContainsFunc(from, inner)) {
		return true
	}
	fixed := facts.Lenient.Fix(s.Block, nil, s)
	return !s.Optional && !slices.ContainsFunc(from, func(other *syntax.Source) bool {
		return !fixed.Sources[other] && !givesOneRow(other.Select)
	})
}

// isScannedInOrder reports whether a join may go through a sorted subquery from its first row to its last, if more than once.
// That is how "users LEFT JOIN (SELECT ... ORDER BY ...)" lists each user's rows. It does not if the rows before it pick just one.
func isScannedInOrder(s *syntax.Source, its order) bool {
	before := s.Block.From[:slices.Index(s.Block.From, s)]
	return its == sortedOrder && !facts.Lenient.Fix(s.Block, nil, before...).Sources[s]
}

func hasRightJoin(c *syntax.Block) bool {
	return slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return s.Join > syntax.LeftJoin })
}

// givesOneRow reports whether a select, which may be nil, plainly has one row at most.
func givesOneRow(s *syntax.Select) bool {
	return s != nil && len(s.Blocks) == 1 && hasOneRow(s.Blocks[0])
}

func hasOneRow(c *syntax.Block) bool {
	return len(c.Rows) < 2 && (len(c.From) == 0 || len(c.GroupBy) == 0 && c.Grouped())
}

// sortsRows reports whether SQLite sorts a block's rows to compute a window call.
func sortsRows(e *syntax.Expr) bool {
	partition, sorted := windowKeys(e.Window)
	return len(partition)+len(sorted) > 0
}

// windowKeys returns the keys of a window and of those that it extends.
func windowKeys(w *syntax.Window) (partition []*syntax.Expr, sorted []*syntax.Term) {
	for ; w != nil; w = w.Base {
		partition = append(partition, w.Partition...)
		sorted = append(sorted, w.OrderBy...)
	}
	return partition, sorted
}

// takesKeptOrder reports whether a concatenation or a window meets its rows in an order that SQLite keeps.
func (p *plan) takesKeptOrder(call *syntax.Expr) bool {
	c := call.Block
	if leader, _ := p.leader(c); leader == nil || call.Window != nil && c.Grouped() {
		return false
	}
	own, _ := windowKeys(call.Window)
	resorts := func(other *syntax.Expr) bool {
		partition, sorted := windowKeys(other.Window)
		return len(sorted) > 0 || len(partition) > 0 && !slices.EqualFunc(partition, own, (*syntax.Expr).Same)
	}
	return len(call.OrderBy) == 0 && (call.Window == nil || !slices.ContainsFunc(p.windows[c], resorts))
}

// openOrder notes what is open in the order of a select's rows, and reports whether anything is.
// First lists the columns that are read in that order.
func (p *plan) openOrder(s *syntax.Select, first []int) bool {
	if open, seen := p.opened[s]; seen {
		return open
	}
	p.opened[s] = false
	open := false
	switch {
	case s.Recursive: // Sorting an endless one would never end.
		for _, c := range s.Blocks {
			itself := slices.DeleteFunc(slices.Clone(c.From), func(source *syntax.Source) bool { return source.Select != s })
			open = p.openSources(c, facts.Lenient.Fix(c, nil, itself...), nil) || open
		}
	case len(s.OrderBy) > 0, p.orderOf(s) == noOrder:
		if open = !settled(s); open {
			p.sortings = append(p.sortings, sorting{of: s, first: first})
		}
	default:
		for _, arms := range armsOf(s) {
			open = p.openArm(arms, first) || open
		}
	}
	p.opened[s] = open
	return open
}

func (p *plan) openArm(arms []*syntax.Block, first []int) bool {
	switch c := arms[0]; {
	case len(arms) > 1:
	case c.Values, hasOneRow(c):
		return false
	case p.orderOfBlock(c) != noOrder:
		return p.openInput(c, nil, outputs(c, first))
	case facts.Sound.Fix(c, nil).All(c.From):
		return false
	}
	p.sortings = append(p.sortings, sorting{of: arms[0].Select, arms: arms, first: first})
	return true
}

// openInput is openOrder for the rows that a block with a leader meets. Only the order among rows that
// agree on the keys matters, and it shows in the expressions that are read.
func (p *plan) openInput(c *syntax.Block, keys, read []*syntax.Expr) bool {
	leader, its := p.leader(c)
	for _, s := range c.From[slices.Index(c.From, leader)+1:] {
		p.innerLoops[s] = s.Join == syntax.InnerJoin
	}
	fixed := facts.Lenient.Fix(c, keys, leader)
	if leader.Select != nil && !isOuterLoop(leader, its) {
		// The other rows may be met first, in an order of their own.
		fixed = facts.Lenient.Fix(c, keys)
		fixed.Sources[leader] = true
	}
	open := p.openSources(c, fixed, read)
	if mayBeIndexed(leader, its) {
		p.indexable, open = true, true
	}
	return leader.Select != nil && p.openOrder(leader.Select, columnsRead(leader, read)) || open
}

// openSources opens the order of those sources of a block of which more than a fixed row is met.
func (p *plan) openSources(c *syntax.Block, fixed facts.Fixed, read []*syntax.Expr) bool {
	open := false
	for _, s := range c.From {
		switch {
		case fixed.Sources[s]:
		case s.Select != nil:
			open = p.openOrder(s.Select, columnsRead(s, read)) || open
		case s.Table != nil:
			p.shuffled[s] = true
			open = true
		}
	}
	return open
}

// outputs returns a block's result columns at the given places, or all of them if none is given.
func outputs(c *syntax.Block, places []int) []*syntax.Expr {
	var list []*syntax.Expr
	for _, place := range places {
		if place < len(c.Outputs) {
			list = append(list, c.Outputs[place].Expr)
		}
	}
	for i := 0; len(places) == 0 && i < len(c.Outputs); i++ {
		list = append(list, c.Outputs[i].Expr)
	}
	return list
}

// columnsRead returns the places of those columns of a subquery that some expressions name.
func columnsRead(s *syntax.Source, read []*syntax.Expr) []int {
	unread := map[*syntax.Expr]int{}
	for i, r := range s.Select.Blocks[0].Outputs {
		unread[r.Expr] = i
	}
	var places []int
	for _, e := range read {
		e.Walk(func(x *syntax.Expr) bool {
			if place, found := unread[x.Target]; found && x.Source == s {
				places = append(places, place)
				delete(unread, x.Target)
			}
			return true
		})
	}
	return places
}

// settled reports whether a select's own ORDER BY, or the lack of a second row, leaves no two rows tied.
func settled(s *syntax.Select) bool {
	if len(s.Blocks) > 1 {
		return false
	}
	c := s.Blocks[0]
	if hasOneRow(c) {
		return true
	}
	keys := make([]*syntax.Expr, len(s.OrderBy))
	for i, term := range s.OrderBy {
		keys[i] = term.Expr.Unaliased()
	}
	sorted := syntax.NewExprSet(keys...)
	unsorted := func(e *syntax.Expr) bool { return !sorted.Has(e) || e.Has(collates) }
	switch {
	case !slices.ContainsFunc(c.Outputs, func(r *syntax.Result) bool { return unsorted(r.Expr) }):
		return true
	case c.Grouped():
		return !slices.ContainsFunc(c.GroupBy, unsorted)
	}
	return facts.Sound.Fix(c, keys).All(c.From)
}
