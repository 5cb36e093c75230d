package edit

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// Rows is the FROM and WHERE of a block, taken apart so that sources and conditions can move.
type Rows struct {
	Items []Item
	Where []Condition

	q     *syntax.Query
	block *syntax.Block
	edits []syntax.Edit
}

// Item is a source and the way it is joined.
type Item struct {
	Source *syntax.Source
	Text   string
	Left   bool
	On     []Condition
}

// Condition is an operand of AND. Expr is nil for one that the query does not have.
type Condition struct {
	Expr *syntax.Expr
	Text string
}

// RowsOf takes a block apart after the edits. It returns nil for joins that cannot be put together again.
func RowsOf(q *syntax.Query, c *syntax.Block, edits ...syntax.Edit) *Rows {
	if c.Write != nil {
		return nil
	}
	for _, s := range c.From {
		merges := len(s.Implied) > 0
		if s.Nested || s.Join > syntax.LeftJoin || merges && analysis.HasStar(c) ||
			s.Join > syntax.NoJoin && s.On == nil && !merges && s.Whole.End > s.End {
			return nil
		}
	}
	if slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return len(s.Implied) > 0 }) {
		edits = append(slices.Clone(edits), Qualify(q, c)...)
	}
	r := &Rows{q: q, block: c, edits: edits}
	conditions := func(list []*syntax.Expr) []Condition {
		var all []Condition
		for _, e := range list {
			all = append(all, Condition{e, Conjunct(e, Spelled(q, e, edits...))})
		}
		return all
	}
	for _, s := range c.From {
		on := conditions(append(s.On.Conjuncts(), s.Implied...))
		r.Items = append(r.Items, Item{Source: s, Text: q.Edited(s.Span, edits...), Left: s.Join == syntax.LeftJoin, On: on})
	}
	r.Where = conditions(c.Where.Conjuncts())
	return r
}

// CopyOf is RowsOf with every source renamed, for a subquery that must see the original too.
// Renames spell any other expression of the block for the copy.
func CopyOf(q *syntax.Query, c *syntax.Block) (copied *Rows, renames []syntax.Edit, twin map[*syntax.Source]*syntax.Source) {
	return copyOf(q, c, func(*syntax.Source) bool { return true })
}

func copyOf(
	q *syntax.Query, c *syntax.Block, rename func(*syntax.Source) bool,
) (copied *Rows, renames []syntax.Edit, twin map[*syntax.Source]*syntax.Source) {
	twin = map[*syntax.Source]*syntax.Source{}
	for _, s := range c.From {
		if s.Name == "" {
			return nil, nil, nil
		}
		if twin[s] = s; rename(s) {
			twin[s] = &syntax.Source{Name: Fresh(q, s.Name)}
		}
	}
	for _, e := range analysis.Uses(q, c.From...) {
		renames = append(renames, e.Replace(Ref(twin[e.Source], e.Name)))
	}
	if copied = RowsOf(q, c, renames...); copied == nil {
		return nil, nil, nil
	}
	for i, item := range copied.Items {
		s := item.Source
		table := q.Text(s.NameSpan)
		if s.TableName == "" {
			table = "(" + q.Text(s.Select.Span) + ")"
		} else if len(s.Args) > 0 {
			return nil, nil, nil
		}
		if twin[s] != s {
			copied.Items[i].Text = table + " AS " + syntax.Name(twin[s].Name)
		}
		for j, on := range item.On {
			if x := on.Expr; x.End == 0 {
				item.On[j].Text = Ref(twin[x.Args[0].Source], x.Args[0].Name) + " = " + Ref(twin[x.Args[1].Source], x.Args[1].Name)
			}
		}
	}
	return copied, renames, twin
}

// Drop removes the conditions that pass the test, and returns them.
func (r *Rows) Drop(test func(*syntax.Expr) bool) []Condition {
	var dropped []Condition
	sift := func(list []Condition) []Condition {
		return slices.DeleteFunc(list, func(c Condition) bool {
			drop := c.Expr != nil && test(c.Expr)
			if drop {
				dropped = append(dropped, c)
			}
			return drop
		})
	}
	for i := range r.Items {
		r.Items[i].On = sift(r.Items[i].On)
	}
	r.Where = sift(r.Where)
	return dropped
}

// Remove takes sources out, and returns their items in the given order with no conditions.
// What their ON clauses still hold moves to WHERE. It returns nil if the rest cannot stand alone.
func (r *Rows) Remove(sources ...*syntax.Source) []Item {
	var removed []Item
	for _, s := range sources {
		at := slices.IndexFunc(r.Items, func(item Item) bool { return item.Source == s })
		item := r.Items[at]
		r.Where, item.On = append(r.Where, item.On...), nil
		removed, r.Items = append(removed, item), slices.Delete(r.Items, at, at+1)
	}
	if len(r.Items) == 0 || r.Items[0].Left {
		return nil
	}
	r.Where, r.Items[0].On = append(r.Items[0].On, r.Where...), nil
	return removed
}

// Split moves sources, with every condition that mentions them, into rows of their own.
// Each condition goes with the last of the sources that it mentions. It returns nil if Remove does.
func (r *Rows) Split(sources ...*syntax.Source) *Rows {
	moved := r.Drop(func(e *syntax.Expr) bool { return analysis.Mentions(r.q, e, sources...) })
	items := r.Remove(sources...)
	if items == nil {
		return nil
	}
	for _, c := range moved {
		last := len(items) - 1
		for !analysis.Mentions(r.q, c.Expr, items[last].Source) {
			last--
		}
		items[last].On = append(items[last].On, c)
	}
	return &Rows{Items: items}
}

// And adds a condition to WHERE.
func (r *Rows) And(condition string) { r.Where = append(r.Where, Condition{Text: condition}) }

// String spells what follows FROM.
func (r *Rows) String() string {
	var text strings.Builder
	conditions := func(keyword string, list []Condition) {
		for _, c := range list {
			text.WriteString(keyword + c.Text)
			keyword = " AND "
		}
	}
	text.WriteString(r.Items[0].Text)
	for _, item := range r.Items[1:] {
		if item.Left {
			text.WriteString(" LEFT")
		}
		text.WriteString(" JOIN " + item.Text)
		conditions(" ON ", item.On)
	}
	conditions(" WHERE ", slices.Concat(r.Items[0].On, r.Where))
	return text.String()
}

// Edits returns the edits that put the rows into their block, and then any others.
func (r *Rows) Edits(others ...syntax.Edit) []syntax.Edit {
	return slices.Concat([]syntax.Edit{analysis.RowsSpan(r.block).Replace(r.String())}, others, r.edits)
}
