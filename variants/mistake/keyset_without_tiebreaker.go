package mistake

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var keysetWithoutTiebreakerEntry = entry{suspect: pagesByOneValue, rewrite: keysetWithoutTiebreaker, Info: Info{
	Name:    "keyset_without_tiebreaker",
	Hazard:  true,
	Summary: "A page starts after the last row's sort key alone, so rows that share that key are skipped or shown twice.",
	Title:   "A keyset cursor needs a unique key",
	Rule: "When paging with WHERE key > :last ORDER BY key, check whether two rows can share the key. If they can, sort by " +
		"the row's id too, and compare (key, id) with both of the last row's values.",
}}

func keysetWithoutTiebreaker(p *pass) {
	const nextPage = "When a page ends among %s with the same %s, should the next page go on with the rest of them?"
	for s := range p.selects() {
		c := analysis.Only(s)
		cursor := analysis.CursorOf(c)
		if cursor.Whole == nil || analysis.Identify(c, []*syntax.Expr{cursor.Key}) || breaksTies(c, cursor) {
			continue
		}
		if p.other != nil {
			borrowCursor(p, c, cursor, nextPage)
			continue
		}
		tie, desc, sorted := tiebreaker(c, cursor.Key)
		if tie == "" {
			continue
		}
		key, last := p.text(cursor.Key), p.text(cursor.Parameter)
		next := edit.NewParameter(p.Query, "last_"+tie[strings.LastIndexByte(tie, '.')+1:])
		pastKey := key + either(s.OrderBy[0].Desc, " < ", " > ") + last
		pastTie := key + " = " + last + " AND " + tie + either(desc, " < ", " > ") + next
		edits := []syntax.Edit{cursor.Condition.Replace("(" + pastKey + " OR " + pastTie + ")")}
		if !sorted {
			edits = append(edits, syntax.Insert(s.OrderBy[0].End, ", "+tie+either(desc, " DESC", "")))
		}
		p.offer(edits...).ifYes(nextPage, aside{many{c}}, noun{cursor.Key}).ask(uniqueKeys(c, []*syntax.Expr{cursor.Key})).Covers = "limit_ties"
	}
}

// breaksTies reports whether the condition of a cursor looks at more columns than the first sort key.
func breaksTies(c *syntax.Block, cursor analysis.Cursor) bool {
	return slices.ContainsFunc(c.Where.Conjuncts(), func(e *syntax.Expr) bool {
		return e.Has(cursor.Parameter.Same) &&
			slices.ContainsFunc(analysis.Columns(e), func(x *syntax.Expr) bool { return !x.Same(cursor.Key) })
	})
}

// tiebreaker spells the second sort key of a block or, if it has none, the key of the sorted table.
func tiebreaker(c *syntax.Block, key *syntax.Expr) (column string, desc, sorted bool) {
	terms := c.Select.OrderBy
	if len(terms) > 1 {
		if x := terms[1].Expr.Unaliased(); x.Source != nil {
			return edit.Ref(x.Source, x.Name), terms[1].Desc, true
		}
	} else if key.Source != nil && len(analysis.Key(key.Source)) == 1 && !c.Grouped() && !c.Distinct {
		return edit.Ref(key.Source, analysis.Key(key.Source)[0]), terms[0].Desc, false
	}
	return "", false, false
}

// borrowCursor takes the other query's cursor, and the order that goes with it, if that one breaks ties.
func borrowCursor(p *pass, c *syntax.Block, mine analysis.Cursor, question string) {
	for _, s := range p.other.Selects {
		theirs := analysis.CursorOf(analysis.Only(s))
		if theirs.Whole == nil || !breaksTies(s.Blocks[0], theirs) || analysis.Canon(theirs.Key) != analysis.Canon(mine.Key) {
			continue
		}
		terms, sorts := p.borrowTerms(s.OrderBy, c)
		if texts := edit.Borrow(p.other, theirs.Whole, c.From); sorts && len(texts) > 0 {
			p.offer(mine.Whole.Replace(edit.Conjunct(theirs.Whole, texts[0])), edit.OrderBy(c.Select, terms)).
				ifYes(question, aside{many{c}}, noun{mine.Key})
		}
	}
}

func pagesByOneValue(c *syntax.Block) bool {
	cursor := analysis.CursorOf(c)
	return cursor.Whole != nil && !analysis.IsKeyName(cursor.Key.Name) && !breaksTies(c, cursor)
}
