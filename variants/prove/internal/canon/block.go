package canon

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// block is the text of one query.
type block struct {
	// body says which rows it has, and names what its columns are.
	body  string
	names []string
	// search is the query's join alone. It is set if that is all there is, or all before an aggregate with no GROUP BY.
	search search
	out    []*diagram.Node
	// holds is True on each of its rows.
	holds *diagram.Node
}

// block prints a query under each numbering of its sources, and keeps the least.
// Positional says that the order of its columns counts.
func (s *Printer) block(q *algebra.Query, path string, positional bool) (best block) {
	saved, hidden := s.state, map[algebra.ID]*binding{q.ID: s.bound[q.ID]}
	q.Sources(func(source *algebra.Source) { hidden[source.ID] = s.bound[source.ID] })
	columns := func(b block) string {
		if positional {
			return strings.Join(b.names, ",")
		}
		return bag(slices.DeleteFunc(slices.Clone(b.names), func(name string) bool { return name == s.Null.Name() }))
	}
	orders(q.Join, func(sources []shaped) {
		s.work.Spend(4 + 2*len(sources))
		s.path = path
		for i, source := range sources {
			s.bound[source.ID] = s.source(source.Source, path+"/"+strconv.Itoa(i))
		}
		b := s.numbered(q)
		least := b.search
		if best.search.where != nil && best.search.body() < least.body() {
			least = best.search
		}
		if best.body == "" || b.body < best.body || b.body == best.body && columns(b) < columns(best) {
			best = b
		}
		best.search = least
		s.state = saved
	})
	for id, b := range hidden {
		s.bound[id] = b
	}
	return best
}

func (s *Printer) source(source *algebra.Source, label string) *binding {
	b := &binding{label: label, holds: s.True}
	switch {
	case source.Table != nil:
		b.text = strconv.Quote(source.Table.Name)
	case source.Derived() != nil:
		// A derived table's columns are printed in terms of its own sources, so it does not matter
		// on which side of its parentheses a value is computed.
		inner := s.block(source.Derived(), label, false)
		b.text, b.columns, b.holds = inner.body, inner.out, inner.holds
	case source.Optional == nil:
		s.union(source, b)
	}
	return b
}

func (s *Printer) union(source *algebra.Source, b *binding) {
	var arms []block
	for _, arm := range source.Arms {
		arms = append(arms, s.block(arm, b.label+"u", false))
	}
	slices.SortStableFunc(arms, func(x, y block) int { return strings.Compare(x.body+bag(x.names), y.body+bag(y.names)) })
	b.text = "union"
	for _, arm := range arms {
		b.text += arm.body
	}
	for i := 0; len(arms) > 0 && i < len(arms[0].names); i++ {
		var names []string
		var kinds algebra.Kinds
		for _, arm := range arms {
			names = append(names, arm.names[i])
			kinds |= s.kinds(s.Within(arm.holds, arm.out[i]))
		}
		column := s.Within(arms[0].holds, arms[0].out[i])
		if column.Leaf == nil || column.Leaf.Op != algebra.OpConst || len(slices.Compact(slices.Clone(names))) > 1 {
			column = s.opaque(b.label+".("+strings.Join(names, "|")+")", kinds)
		}
		b.columns = append(b.columns, column)
	}
}

// numbered prints a query whose sources have their labels.
func (s *Printer) numbered(q *algebra.Query) (b block) {
	outer, self := s.state, &binding{label: s.path}
	s.bound[q.ID] = self
	join, holds := s.join(q.Join)
	if q.Keyless() || q.Plain() {
		b.search = join
	}
	text := join.text()
	if len(q.Keys) > 0 {
		text += " group " + s.keys(q, holds)
	}
	for _, call := range q.Aggregates {
		self.columns = append(self.columns, s.aggregate(call, holds, len(q.Keys) > 0))
	}
	if q.Bare {
		text += " bare" + s.site(q.Site) + s.picks(q, holds)
	}
	if q.Keyless() {
		s.given = outer.given
		s.aliases = outer.aliases
		holds = outer.given
		text += " whole"
	}
	if having := s.all(q.Having); s.Within(holds, having) != s.True {
		text += " having " + s.Within(holds, having).Name()
		holds = s.Both(holds, having)
	}
	for _, call := range q.Windows {
		self.windows = append(self.windows, s.window(call, holds))
	}
	for _, e := range q.Out {
		n := s.expr(e)
		b.out = append(b.out, n)
		b.names = append(b.names, s.Within(holds, n).Name())
	}
	text += s.order(q.Order, holds)
	if q.Limit != nil {
		s.aliases = nil
		text += " limit " + s.expr(q.Limit).Name() + " offset " + s.expr(q.Offset).Name() + s.site(q.Site)
	}
	b.body, b.holds = diagram.Shorten("("+text+")"), holds
	return b
}

// join prints the sources and conditions, and leaves the state as it is on the join's rows.
func (s *Printer) join(j algebra.Join) (_ search, holds *diagram.Node) {
	outer, firm, conditions := s.given, j.Firm(), j.Where
	var sources []string
	for _, source := range j.From {
		if source.Table != nil && s.Checks != nil {
			checks := s.Checks(source)
			firm, conditions = slices.Concat(firm, checks), slices.Concat(conditions, checks)
		}
	}
	equalities, given := s.equate(firm)
	for _, source := range j.From {
		given = s.Both(given, s.recalled(s.bound[source.ID].holds))
	}
	s.given = s.Both(outer, given)
	for _, source := range j.From {
		b := s.bound[source.ID]
		if source.Optional != nil {
			saved := s.state
			inner, _ := s.join(*source.Optional)
			s.state, b.text = saved, "optional("+inner.text()+")"
		}
		sources = append(sources, b.label+" "+b.text)
	}
	rest := slices.DeleteFunc(slices.Clone(conditions), func(c *algebra.Expr) bool { return slices.Contains(firm, c) })
	more, where := s.equate(rest)
	where = s.Both(given, where)
	return s.searchOf("from "+bag(sources)+equalities+more, outer, where), s.Both(outer, where)
}

// keys prints all that the keys fix, so that two lists of keys that make the same groups look alike.
func (s *Printer) keys(q *algebra.Query, holds *diagram.Node) string {
	fixed := infer.Closure(s.facts, s.work, q.ID, q.Join, q.Keys...)
	var names []string
	q.Sources(func(source *algebra.Source) {
		if fixed.Rows.Has(source.ID) {
			names = append(names, "row "+s.bound[source.ID].label)
		}
	})
	for _, e := range fixed.Equal {
		if fixed.Computes(e) {
			continue
		}
		if n := s.Within(holds, s.expr(e)); n.Leaf == nil || n.Leaf.Op != algebra.OpConst {
			names = append(names, n.Name())
		}
	}
	return set(names)
}

// picks prints the calls of min and max, which decide the row behind a bare column.
func (s *Printer) picks(q *algebra.Query, holds *diagram.Node) (text string) {
	for _, call := range q.Aggregates {
		if call.Picks() {
			// A row that DISTINCT skips may still feed the bare columns.
			text += " " + s.call(call, holds) + strconv.FormatBool(call.Distinct)
		}
	}
	return text
}

func (s *Printer) order(order []algebra.Sort, holds *diagram.Node) (text string) {
	for _, term := range order {
		key := s.Within(holds, s.expr(term.Key))
		text += " by " + key.Name() + term.Route
		if term.Descending {
			text += " desc"
		}
		if term.NullsLast && s.kinds(key).May(algebra.Null) {
			text += " nulls last"
		}
	}
	return text
}
