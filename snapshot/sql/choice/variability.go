package choice

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Degree is how far the inner choices can move one column of the result.
type Degree int

// The degrees.
const (
	// Still columns hold no open choice of their own.
	Still Degree = iota
	// Permuted columns are a concatenation: the same bytes in another order.
	Permuted
	// Loose columns may take other values.
	Loose
)

// Variability is what the inner choices can do to one column of the result.
type Variability struct {
	Degree
	// Members splits a concatenation whose members may come in every order. It is nil for any other column.
	Members func(string) []string
	// Leader is the same for concatenations that meet their rows in one order.
	Leader *syntax.Expr
}

// Variabilities returns the variability of each column. It is nil for a write, and if an inner choice
// may decide which rows there are.
func (q *Query) Variabilities() []Variability {
	root := q.query.Root
	c := root.Blocks[0]
	if len(q.query.Writes) > 0 || len(root.Blocks) > 1 || len(c.Outputs) != len(q.Stmt.Columns()) || c.Distinct {
		return nil
	}
	deciding := slices.Concat(c.Conditions(), []*syntax.Expr{c.Having}, c.GroupBy)
	readsChoice := func(s *syntax.Source) bool { return q.holdsChoice(s.Select) || slices.ContainsFunc(s.Args, q.moves) }
	if root.Limit != nil && q.SortsByChoice() || slices.ContainsFunc(deciding, q.moves) || slices.ContainsFunc(c.From, readsChoice) {
		return nil
	}
	columns := make([]Variability, len(c.Outputs))
	for i, r := range c.Outputs {
		switch e := r.Expr; {
		case !q.moves(e):
		case q.onlyPermutes(e):
			columns[i] = Variability{Degree: Permuted, Members: q.membersOf(e), Leader: q.inOneOrder(e)[0]}
		default:
			columns[i].Degree = Loose
		}
	}
	return columns
}

// onlyPermutes reports whether an expression is a concatenation whose bytes are the same in every order.
func (p *plan) onlyPermutes(e *syntax.Expr) bool {
	if !e.Aggregate || !concatenates(e) || e.Has(p.nestsChoice) || e.Distinct && e.Has(collates) {
		return false
	}
	return e.Function().Result != function.Text || len(e.Args) == 1 || e.Args[1].Kind == syntax.Literal || e.Args[1].Kind == syntax.Parameter
}

func (q *Query) membersOf(e *syntax.Expr) func(string) []string {
	if len(e.OrderBy) > 0 || !slices.Contains(q.calls, e) || e.Function().Result == function.JSONB {
		return nil
	}
	if e.Function().Result == function.JSON {
		return jsonMembers
	}
	separator := value.Text(",")
	if len(e.Args) > 1 && e.Args[1].Kind == syntax.Parameter {
		separator = q.conn.Bound(e.Args[1].Name)
	} else if len(e.Args) > 1 {
		separator = e.Args[1].Value
	}
	if separator.Kind() != value.KindText || separator.String() == "" {
		return nil
	}
	return func(text string) []string { return strings.Split(text, separator.String()) }
}

// jsonMembers splits an array or an object into its opening bracket and the text of each member.
func jsonMembers(text string) []string {
	var members []string
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		ends := false
		switch b := text[i]; {
		case quoted && b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '[', b == '{':
			depth++
			ends = depth == 1
		case b == ']', b == '}':
			depth--
			ends = depth == 0
		case b == ',':
			ends = depth == 1
		}
		if ends {
			members = append(members, text[start:i])
			start = i + 1
		}
	}
	return append(members, text[start:])
}

// SortsByChoice reports whether an inner choice may decide the order of the result's rows.
func (q *Query) SortsByChoice() bool {
	root := q.query.Root
	return q.opened[root] || slices.ContainsFunc(root.OrderBy, func(term *syntax.Term) bool { return q.moves(term.Expr) })
}

// moves reports whether an expression of the outermost block may hold an inner choice.
func (p *plan) moves(e *syntax.Expr) bool {
	found := false
	e.Walk(func(x *syntax.Expr) bool {
		if x != x.Unaliased() {
			found = found || p.moves(x.Unaliased())
		}
		key := p.groupKeys[x.Block].Has(x)
		found = found || p.takesOpenOrder(x) || x.Has(p.nestsChoice) || followsGrouping(x) && mayBeBare(x, key)
		return !found && !x.Aggregate && !key
	})
	return found
}

func (p *plan) takesOpenOrder(e *syntax.Expr) bool {
	return e.SpansRows() && (slices.Contains(p.calls, e) || slices.Contains(p.followers, e) || e.Window != nil && p.shuffle)
}

func followsGrouping(e *syntax.Expr) bool {
	return e.Block.Grouped() && e.Clause != syntax.InWhere && e.Clause != syntax.InFrom && e.Clause != syntax.InGroupBy
}

// mayBeBare reports whether an expression may take its value from any one row of a group.
func mayBeBare(e *syntax.Expr, key bool) bool {
	return e.Has(collates) || !key && (e.Source != nil || e.Select != nil && e.Select.Correlated)
}

func (p *plan) nestsChoice(e *syntax.Expr) bool { return p.holdsChoice(e.Select) }

// holdsChoice reports whether an inner choice may decide which rows a subquery has. It may be nil.
func (p *plan) holdsChoice(s *syntax.Select) bool {
	if s == nil {
		return false
	}
	reaches := p.reach(s.Span)
	return p.shuffle || p.choosesAt(reaches) || slices.ContainsFunc(p.merges, func(m *syntax.Select) bool { return reaches(m.Span) })
}

// armsChoose reports whether an inner choice may decide which rows the arms of a compound have.
func (p *plan) armsChoose(s *syntax.Select) bool {
	reaches := p.reach(syntax.Span{Pos: s.Blocks[0].Pos, End: s.Blocks[len(s.Blocks)-1].End})
	return p.choosesAt(func(part syntax.Span) bool { return part != s.Span && reaches(part) })
}

// reach returns a test of whether a part of the query is run for a span: it stands there, or in a CTE that is read there.
func (p *plan) reach(span syntax.Span) func(syntax.Span) bool {
	spans, seen := []syntax.Span{span}, map[*syntax.CTE]bool{}
	for i := 0; i < len(spans); i++ {
		for _, c := range p.query.Blocks {
			for _, s := range c.From {
				if s.CTE != nil && !seen[s.CTE] && within(s.Span, spans[i]) {
					seen[s.CTE] = true
					spans = append(spans, s.CTE.Span)
				}
			}
		}
	}
	return func(part syntax.Span) bool {
		return slices.ContainsFunc(spans, func(whole syntax.Span) bool { return within(part, whole) })
	}
}

func (p *plan) choosesAt(there func(syntax.Span) bool) bool {
	call := func(e *syntax.Expr) bool { return there(e.Span) }
	return slices.ContainsFunc(p.cuts, func(cut *syntax.Select) bool { return there(cut.Span) }) ||
		slices.ContainsFunc(p.bare, func(b bareBlock) bool { return there(b.block.Span) }) ||
		slices.ContainsFunc(p.calls, call) || slices.ContainsFunc(p.followers, call)
}
