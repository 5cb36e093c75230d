package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/english"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// An expression in a question is worded as "the order's amount". These types pick another wording.
type (
	// aRow, rowName and many name rows: "an order", "order", "orders". They take a source, a table, a block for what
	// its result lists, an expression for the rows that it speaks of, or an ungrouped. A source or a table alone is an aRow.
	aRow    struct{ rows any }
	rowName struct{ rows any }
	many    struct{ rows any }
	// ungrouped stands for the rows of a block before it groups them.
	ungrouped struct{ block *syntax.Block }
	// picked are the rows of a block with what picks them: orders where the status is "paid".
	picked struct{ block *syntax.Block }
	// listing is what a block lists: the customer of the orders where the status is "paid".
	listing struct{ block *syntax.Block }
	// fate is what becomes of a source's row that stays: "listed" or "counted".
	fate struct{ source *syntax.Source }

	// noun is a value without its article or table, "amount", and nouns are several.
	noun  struct{ value *syntax.Expr }
	nouns []*syntax.Expr
	// allOf are conditions that hold together.
	allOf []*syntax.Expr
	// likeness is what a LIKE asks of a value, whether or not it is negated: contains "x".
	likeness struct{ like *syntax.Expr }
	// equal says that two columns are equal.
	equal [2]*syntax.Expr

	// option is the second of two options, which has to read otherwise than the first.
	option struct{ this, other any }
	// aside only makes a question easier to follow, and is no part of its topic.
	aside struct{ arg any }
)

func worded(s *english.Sentence, arg any) string {
	switch arg := arg.(type) {
	case aside:
		return worded(s, arg.arg)
	case option:
		if conditions, ok := arg.this.(allOf); ok && len(conditions) == 1 {
			return s.Instead(conditions[0], arg.other.(allOf)[0])
		}
		return worded(s, arg.this)
	case aRow:
		return s.Mention(nounOf(arg.rows)).A()
	case *syntax.Source, *schema.Table:
		return worded(s, aRow{arg})
	case rowName:
		return s.Mention(nounOf(arg.rows)).One
	case many:
		return s.Mention(nounOf(arg.rows)).Many
	case picked:
		return s.Rows(arg.block)
	case listing:
		return "the " + english.Bare(arg.block.Outputs[0].Expr) + " of the " + s.Rows(arg.block)
	case fate:
		return fateOf(arg.source)
	case *syntax.Expr:
		return s.Of(arg)
	case []*syntax.Expr:
		return s.List(arg, "and")
	case []*syntax.Term:
		return s.List(keysOfTerms(arg), "and then")
	case noun:
		return english.Bare(arg.value)
	case nouns:
		return english.Series(each(arg, english.Bare), "and")
	case allOf:
		return english.Series(each(arg, s.Condition), "and")
	case likeness:
		return s.Pattern(arg.like, false)
	case equal:
		return s.Match(arg[0], false, arg[1])
	case *schema.Column:
		return english.Stored(arg)
	case []*schema.Column:
		return english.Series(each(arg, english.Stored), "and")
	}
	return fmt.Sprint(arg)
}

// identity spells an argument without regard to its wording or its query.
func identity(arg any) string {
	canon := func(e *syntax.Expr) string { return analysis.Canon(e.Origin()) }
	switch arg := arg.(type) {
	case option:
		return identity(arg.this)
	case *syntax.Expr:
		return canon(arg)
	case noun:
		return canon(arg.value)
	case allOf:
		return strings.Join(each(arg, canon), ",")
	case picked:
		return canon(arg.block.Outputs[0].Expr)
	}
	return worded(new(english.Sentence), arg)
}

func nounOf(rows any) english.Noun {
	switch rows := rows.(type) {
	case *syntax.Source:
		return english.Source(rows)
	case *schema.Table:
		return english.Table(rows.Name)
	case *syntax.Block:
		return english.Subject(rows)
	case ungrouped:
		return english.Counted(rows.block)
	}
	return english.Owner(rows.(*syntax.Expr))
}

func fateOf(s *syntax.Source) string {
	switch c := s.Block; {
	case c.Grouped() && !analysis.Subjects(c).Sources[s]:
		return "counted"
	case c.Select.Limit != nil || !analysis.Lists(c.Select) || !slices.ContainsFunc(analysis.Outputs(c), namesColumnOf(s)):
		return "included"
	}
	return "listed"
}

func namesColumnOf(s *syntax.Source) func(*syntax.Expr) bool {
	return func(e *syntax.Expr) bool { return e.Has(func(x *syntax.Expr) bool { return x.Source == s }) }
}

func each[T any](list []T, word func(T) string) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = word(item)
	}
	return texts
}

func keysOfTerms(terms []*syntax.Term) []*syntax.Expr {
	keys := make([]*syntax.Expr, len(terms))
	for i, term := range terms {
		keys[i] = term.Expr
	}
	return keys
}
