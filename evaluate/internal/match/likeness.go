package match

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// A sketch is what it takes to say how alike two statements are.
type sketch struct {
	// verb is the kind of statement: select, insert, update or delete.
	verb   string
	tables []string
	// tokens are sorted, and without the signs and keywords that every statement has.
	tokens []string
}

func sketchOf(sql string) sketch {
	s := sketch{tables: syntax.TableNames(sql)}
	depth := 0
	for _, t := range syntax.Code(sql) {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		case ",", ";", ".", "from", "where", "into", "values", "set":
		case "select", "insert", "update", "delete", "replace":
			if s.verb == "" && depth == 0 {
				s.verb = t.Text
			}
		default:
			s.tokens = append(s.tokens, t.Text)
		}
	}
	if s.verb == "replace" {
		s.verb = "insert"
	}
	slices.Sort(s.tokens)
	return s
}

func (s sketch) sharesTable(other sketch) bool {
	return slices.ContainsFunc(s.tables, func(name string) bool { return slices.Contains(other.tables, name) })
}

// likeness is the share of their tokens that two statements have in common, from 0 to 1.
func (s sketch) likeness(other sketch) float64 {
	shared := 0
	for a, b := s.tokens, other.tokens; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(s.tokens)+len(other.tokens), 1))
}
