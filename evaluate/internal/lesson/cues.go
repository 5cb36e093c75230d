package lesson

import (
	"slices"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// cues tell from words alone that a fix has no place in a draft, so that most lessons are never parsed.
// They are asked in the order of their cost.
type cues struct {
	// text is the two statements in lower case. A fix needs one of the tables that they name.
	text       string
	difference func() difference
	// needs lists what a draft must have one of. It is nil if the words do not tell.
	needs func() []need
}

func cuesOf(wrong, right string, s *schema.Schema) cues {
	return cues{
		text:       strings.ToLower(wrong + " " + right),
		difference: sync.OnceValue(func() difference { return differenceOf(wrong, right) }),
		needs:      sync.OnceValue(func() []need { return needsOf(wrong, right, s) }),
	}
}

// difference holds the tokens that only the failing, and only the corrected statement has so often.
type difference struct {
	dropped, added []string
	// shape is its keywords, signs and functions. It is empty for a correction that only trades names and literals
	// before any GROUP BY, which no hazard does.
	shape string
}

func differenceOf(wrong, right string) difference {
	start, rest := sharedEnds(wrong, right)
	before, after := syntax.Code(wrong[start:len(wrong)-rest]), syntax.Code(right[start:len(right)-rest])
	d := difference{dropped: surplus(before, after), added: surplus(after, before)}
	if traded(before, after) == nil || strings.Contains(strings.ToLower(wrong[:start]), "group") {
		d.shape = shapeOf(before) + " to" + shapeOf(after)
	}
	return d
}

// sharedEnds returns the lengths of the start and of the end that two statements share. Each stops at a space, outside all quotes.
func sharedEnds(a, b string) (start, rest int) {
	shorter := min(len(a), len(b))
	if both := a + b; strings.Contains(both, "--") || strings.Contains(both, "/*") {
		return 0, 0 // A comment may hold a lone quote.
	}
	var open byte
	for i := 0; i < shorter && a[i] == b[i]; i++ {
		open = quoteAfter(open, a[i])
		if open == 0 && a[i] == ' ' {
			start = i
		}
	}
	open = 0
	for n := 1; n <= shorter-start && a[len(a)-n] == b[len(b)-n]; n++ {
		open = quoteAfter(open, a[len(a)-n])
		if open == 0 && a[len(a)-n] == ' ' {
			rest = n
		}
	}
	return start, rest
}

// quoteAfter returns the quote that is open after one more byte, or 0.
func quoteAfter(open, next byte) byte {
	if next == ']' {
		next = '['
	}
	switch {
	case open == next:
		return 0
	case open == 0 && strings.IndexByte("'\"`[", next) >= 0:
		return next
	}
	return open
}

// surplus lists the tokens of one statement that another has less often, without their quotes. Punctuation says nothing.
func surplus(tokens, others []syntax.Token) (texts []string) {
	count := map[string]int{}
	for _, t := range others {
		count[t.Text]++
	}
	for _, t := range tokens {
		if count[t.Text]--; count[t.Text] < 0 && !slices.Contains([]string{".", ",", "(", ")"}, t.Text) {
			texts = append(texts, unquoted(t.Text))
		}
	}
	return texts
}

func unquoted(text string) string { return strings.ToLower(strings.Trim(text, "'\"`[]")) }

func shapeOf(tokens []syntax.Token) (shape string) {
	for i, t := range tokens {
		if !isNameOrLiteral(t) && t.Text != "." || textAt(tokens, i+1) == "(" {
			shape += " " + t.Text
		}
	}
	return shape
}

// traded lists the names and literals that a correction replaces, if it does nothing else.
func traded(before, after []syntax.Token) (gone []string) {
	if len(before) != len(after) {
		return nil
	}
	for i, token := range before {
		if token.Text == after[i].Text {
			continue
		}
		// A fix of letter case or of type holds for other literals too.
		respells := unquoted(token.Text) == unquoted(after[i].Text)
		next := textAt(before, i+1)
		if !isNameOrLiteral(token) || !isNameOrLiteral(after[i]) || next == "." || next == "(" || respells {
			return nil
		}
		gone = append(gone, strings.Trim(unquoted(token.Text), "%$."))
	}
	return gone
}

// textAt returns "" beyond either end.
func textAt(tokens []syntax.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

func isNameOrLiteral(t syntax.Token) bool {
	return strings.ContainsAny(t.Text[:1], "'\"`[") || strings.Trim(t.Text, "0123456789") == "" || syntax.Name(t.Text) == t.Text
}

// mayUndo reports whether a fix drops something that another adds, or the reverse. One that only moves tokens may undo any.
func (d difference) mayUndo(other difference) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(text string) bool { return slices.Contains(b, text) })
	}
	return share(d.dropped, other.added) || share(d.added, other.dropped) || d.onlyMoves() || other.onlyMoves()
}

func (d difference) onlyMoves() bool { return len(d.dropped)+len(d.added) == 0 }

// words is what cues are held against: a statement's tables and text, with its views opened, in lower case.
type words struct {
	tables []*schema.Table
	text   string
}

func wordsOf(q *syntax.Query) words {
	var w words
	for _, form := range []*syntax.Query{q, q.Inlined()} {
		w.text += strings.ToLower(form.SQL)
		for _, c := range form.Blocks {
			for _, s := range c.From {
				if s.Table != nil && !slices.Contains(w.tables, s.Table) {
					w.tables = append(w.tables, s.Table)
				}
			}
		}
	}
	// A lesson that was taught on a view may be about the tables behind it.
	for _, t := range q.Schema.Tables {
		if t.View && w.namedIn(strings.ToLower(t.SQL)) {
			w.tables = append(w.tables, t)
		}
	}
	return w
}

func (w words) namedIn(text string) bool {
	return slices.ContainsFunc(w.tables, func(t *schema.Table) bool { return mayHold(text, strings.ToLower(t.Name)) })
}

func (w words) meet(c cues) bool {
	return w.namedIn(c.text) && (c.needs() == nil || slices.ContainsFunc(c.needs(), w.has))
}

func (w words) has(n need) bool {
	reads := func(t *schema.Table) bool { return slices.Contains(w.tables, t) }
	holds := func(word string) bool { return mayHold(w.text, word) }
	return (n.tables == nil || slices.ContainsFunc(n.tables, reads)) &&
		(n.words == nil || slices.ContainsFunc(n.words, holds) || holds("natural"))
}

// mayHold reports whether SQL may hold a name or a literal. One with a quote in it has several spellings.
func mayHold(sql, word string) bool {
	return strings.Contains(sql, word) || strings.ContainsAny(word, "'\"`")
}
