package lesson

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// cues tell from words alone that a fix has no place in a draft, so that most lessons are never parsed.
type cues struct {
	// text is the two statements in lower case. A fix needs one of the tables that they name.
	text string
	// gone holds what the correction replaces, if that is only names and literals. A fix then needs one of them.
	gone []string
	// dropped and added are the tokens that only the failing, and only the corrected statement has so often.
	dropped, added []string
}

func cuesOf(wrong, right string) cues {
	c := cues{text: strings.ToLower(wrong + " " + right)}
	before, after := syntax.Code(wrong), syntax.Code(right)
	c.dropped, c.added = surplus(before, after), surplus(after, before)
	if len(before) != len(after) {
		return c
	}
	for i, token := range before {
		if token.Text == after[i].Text {
			continue
		}
		next := ""
		if i+1 < len(before) {
			next = before[i+1].Text
		}
		// A fix of letter case or of type holds for other literals too.
		respells := strings.EqualFold(strings.Trim(token.Text, "'"), strings.Trim(after[i].Text, "'"))
		if !isNameOrLiteral(token) || !isNameOrLiteral(after[i]) || next == "." || next == "(" || respells {
			c.gone = nil
			break
		}
		c.gone = append(c.gone, strings.ToLower(strings.Trim(token.Text, "'\"`[]%")))
	}
	return c
}

// surplus lists the tokens of one statement that another has less often, without their quotes. Punctuation says nothing.
func surplus(tokens, others []syntax.Token) (texts []string) {
	count := map[string]int{}
	for _, t := range others {
		count[t.Text]++
	}
	for _, t := range tokens {
		if count[t.Text]--; count[t.Text] < 0 && !slices.Contains([]string{".", ",", "(", ")"}, t.Text) {
			texts = append(texts, strings.ToLower(strings.Trim(t.Text, "'\"`[]")))
		}
	}
	return texts
}

// mayUndo reports whether a fix drops something that another adds, or the reverse. One that only moves tokens may undo any.
func (c cues) mayUndo(other cues) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(text string) bool { return slices.Contains(b, text) })
	}
	return share(c.dropped, other.added) || share(c.added, other.dropped) || c.onlyMoves() || other.onlyMoves()
}

func (c cues) onlyMoves() bool { return len(c.dropped)+len(c.added) == 0 }

// mayBeHazard is false for a correction that only trades names and literals.
func (c cues) mayBeHazard() bool { return len(c.gone) == 0 }

func isNameOrLiteral(t syntax.Token) bool {
	return strings.ContainsAny(t.Text[:1], "'\"`[") || strings.Trim(t.Text, "0123456789") == "" || syntax.Name(t.Text) == t.Text
}

// words is what cues are held against: a statement's tables and text, with its views opened, in lower case.
type words struct {
	tables []string
	text   string
}

func wordsOf(q *syntax.Query) words {
	var w words
	for _, form := range []*syntax.Query{q, q.Inlined()} {
		w.text += strings.ToLower(form.SQL)
		for _, c := range form.Blocks {
			for _, s := range c.From {
				if name := strings.ToLower(s.TableName); s.Table != nil && !slices.Contains(w.tables, name) {
					w.tables = append(w.tables, name)
				}
			}
		}
	}
	// A lesson that was taught on a view may be about the tables behind it.
	for _, t := range q.Schema.Tables {
		if t.View && w.namedIn(strings.ToLower(t.SQL)) {
			w.tables = append(w.tables, strings.ToLower(t.Name))
		}
	}
	return w
}

func (w words) namedIn(text string) bool {
	return slices.ContainsFunc(w.tables, func(table string) bool { return mayHold(text, table) })
}

func (w words) meet(c cues) bool {
	return w.namedIn(c.text) && (len(c.gone) == 0 || slices.ContainsFunc(c.gone, func(word string) bool { return mayHold(w.text, word) }))
}

// mayHold reports whether SQL may hold a name or a literal. One with a quote in it has several spellings.
func mayHold(sql, word string) bool {
	return strings.Contains(sql, word) || strings.ContainsAny(word, "'\"`")
}
