package syntax

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// numberingOf returns the edits that make each parameter mean the same wherever it is moved.
// Beside named parameters the numbers are written $2, since ?2 would be whichever name comes second.
func numberingOf(sql string) []Edit {
	marks := marksOf(sql)
	prefix := "?"
	if slices.ContainsFunc(marks, func(m mark) bool { return m.op != embed && !isNumber(m.name) }) {
		prefix = "$"
	}
	var edits []Edit
	for _, m := range marks {
		if text := prefix + m.name; sql[m.Pos] == '?' && sql[m.Pos:m.End] != text {
			edits = append(edits, m.Replace(separated(sql, m, text)))
		}
	}
	return edits
}

// separated keeps new text for a mark from running into what is beside it, as in LIMIT?OFFSET? or after a stray prefix.
func separated(sql string, m mark, text string) string {
	if m.Pos > 0 && text[0] == '$' && (inName(rune(sql[m.Pos-1])) || strings.IndexByte("?:@#", sql[m.Pos-1]) >= 0) {
		text = " " + text
	}
	if m.End < len(sql) && inName(rune(sql[m.End])) {
		text += " "
	}
	return text
}

// mask returns text of the same length in which the parser can read the macros, and the marks by position.
func mask(sql string) (string, map[int]mark) {
	var edits []Edit
	marks := map[int]mark{}
	for _, m := range marksOf(sql) {
		marks[m.Pos] = m
		switch {
		case m.op == embed:
			edits = append(edits, m.Replace(m.name+strings.Repeat(" ", m.End-m.Pos-len(m.name)-2)+".*"))
		case sql[m.End-1] == ')':
			edits = append(edits, m.Replace("$"+strings.Repeat("x", m.End-m.Pos-4)+"(x)"))
		}
	}
	return apply(sql, edits), marks
}

// star spells sqlc.embed(t). A RETURNING clause has one table, and may not name it before a star.
func (m mark) star() string {
	if m.returned {
		return "*"
	}
	return m.name + ".*"
}

// ForSQLite respells each parameter as :name or :2, a slice as its places, and sqlc.embed(t) as t.*.
func ForSQLite(sql string) string {
	var edits []Edit
	for _, m := range marksOf(sql) {
		text := ":" + m.name
		switch m.op {
		case embed:
			text = m.star()
		case Slice:
			slots := make([]string, value.MaxSlice)
			for i := range slots {
				slots[i] = value.SlotName(text, i)
			}
			text = strings.Join(slots, ", ")
		}
		edits = append(edits, m.Replace(separated(sql, m, text)))
	}
	return apply(sql, edits)
}

// WithValues returns SQL in which each parameter that has a value is written out as a literal.
func WithValues(sql string, parameters value.Parameters) string {
	var edits []Edit
	for _, m := range marksOf(sql) {
		switch a, given := parameters[m.name]; {
		case m.op == embed:
			edits = append(edits, m.Replace(m.star()))
		case given && m.op != Slice && (a.Value.Float() < 0 || strings.Contains(a.SQL(), "||")):
			edits = append(edits, m.Replace("("+a.SQL()+")"))
		case given:
			edits = append(edits, m.Replace(" "+a.SQL()+" "))
		}
	}
	for i, e := range edits {
		if e.Pos == 0 || !inName(rune(sql[e.Pos-1])) {
			edits[i].Text = strings.TrimPrefix(edits[i].Text, " ")
		}
		if e.End == len(sql) || !inName(rune(sql[e.End])) {
			edits[i].Text = strings.TrimSuffix(edits[i].Text, " ")
		}
	}
	return apply(sql, edits)
}

// AsColumns returns SQL in which each parameter is a quoted column of its name.
func AsColumns(sql string) string {
	var edits []Edit
	for _, m := range marksOf(sql) {
		edits = append(edits, m.Replace(schema.Quote(m.name)))
	}
	return apply(sql, edits)
}
