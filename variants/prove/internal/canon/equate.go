package canon

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/variants/prove/internal/algebra"
	"github.com/counterfactual-agent/cf/variants/prove/internal/diagram"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

// alias says that a term is not NULL and is identical to another, by which it is printed.
type alias struct{ term, printed *diagram.Node }

// equate turns the equalities among the conditions into aliases, and returns the conditions: as text those
// that equate two terms, and as a diagram the rest. Equalities between plain columns come first,
// as the other terms are built from columns.
func (s *Printer) equate(conditions []*algebra.Expr) (text string, rest *diagram.Node) {
	rest = s.True
	for _, simple := range []bool{true, false} {
		var classes [][]*diagram.Node
		for _, c := range conditions {
			a, b, ok := infer.Identity(c)
			if !ok || c.Op != algebra.OpEq || c.Nested || simple != (len(a.Args)+len(b.Args) == 0) {
				continue
			}
			if x, y := s.sole(s.expr(a)), s.sole(s.expr(b)); x != nil && y != nil && x != y {
				classes = joined(classes, x, y)
			}
		}
		var names []string
		for _, class := range classes {
			slices.SortFunc(class, plainer)
			var members []string
			for _, term := range class {
				members = append(members, term.Name())
				if term.Leaf.Op != algebra.OpConst {
					s.aliases = append(slices.Clip(s.aliases), alias{term, class[0]})
				}
			}
			if class[0].Leaf.Op != algebra.OpConst {
				names = append(names, set(members))
				continue
			}
			for _, term := range class {
				rest = s.Both(s.Compare(algebra.OpEq, term, class[0]), rest)
			}
		}
		if len(names) > 0 {
			text += " same " + set(names)
		}
	}
	return text, s.Both(s.all(conditions), rest)
}

// sole returns the one leaf that a diagram has where it is not NULL, or nil.
func (s *Printer) sole(n *diagram.Node) *diagram.Node {
	if n.Leaf != nil && n != s.Null {
		return n
	}
	leaves := slices.DeleteFunc(s.Leaves(n), func(leaf *diagram.Node) bool { return leaf == s.Null })
	if len(leaves) != 1 {
		return nil
	}
	return leaves[0]
}

func joined(classes [][]*diagram.Node, x, y *diagram.Node) (out [][]*diagram.Node) {
	both := []*diagram.Node{x, y}
	for _, class := range classes {
		if slices.Contains(class, x) || slices.Contains(class, y) {
			both = append(both, class...)
		} else {
			out = append(out, class)
		}
	}
	return append(out, both)
}

// plainer puts constants first, and then the columns of the outer queries, whose names are shortest.
func plainer(a, b *diagram.Node) int {
	return cmp.Or(cmp.Compare(a.Leaf.Op, b.Leaf.Op), cmp.Compare(len(a.Name()), len(b.Name())), cmp.Compare(a.Name(), b.Name()))
}

// aliased returns the leaf by which a term is printed, or nil if it has no alias.
func (s *Printer) aliased(term *diagram.Node) (printed *diagram.Node) {
	for _, a := range s.aliases {
		if a.term == term {
			term, printed = a.printed, a.printed
		}
	}
	return printed
}

// opaque returns the diagram of a term.
func (s *Printer) opaque(name string, kinds algebra.Kinds) *diagram.Node {
	if kinds&^algebra.Null == 0 {
		return s.Null
	}
	term := s.Term(name, kinds)
	if printed := s.aliased(term); printed != nil {
		return printed
	}
	n := term
	if kinds.Within(algebra.Bit) {
		n = s.Not(s.Ask(term, algebra.False.Value, false))
	}
	if kinds.May(algebra.Null) {
		n = s.If(s.Ask(term, algebra.Unknown.Value, false), s.Null, n)
	}
	return n
}

// recalled brings a diagram that was made before some aliases up to date with them.
func (s *Printer) recalled(n *diagram.Node) *diagram.Node {
	if len(s.aliases) == 0 {
		return n
	}
	return s.Rename(n, s.aliased)
}
