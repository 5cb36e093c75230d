package syntax

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

const fixedMark = "/*fixed*/"

// Fixed marks an expression that was put in the place of a parameter or a column.
// A search cannot vary it, and so is not at fault where it keeps a goal from being reached.
// It may be empty, for a list.
func Fixed(sql string) string {
	if sql == "" {
		return fixedMark
	}
	return "(" + sql + fixedMark + ")"
}

// HasFixed reports whether some SQL holds an expression that [Fixed] marked.
func HasFixed(sql string) bool { return strings.Contains(sql, fixedMark) }

// Unmarked returns SQL without the marks of [Fixed], for people.
func Unmarked(sql string) string { return strings.ReplaceAll(sql, fixedMark, "") }

// Substituted returns SQL in which other text stands for some parameters, and every other bare ? has its number.
func Substituted(sql string, texts map[string]string) string {
	if len(texts) == 0 {
		return sql
	}
	var edits []Edit
	for _, m := range marksOf(sql) {
		switch text, given := texts[m.name]; {
		case m.op == embed:
		case given:
			edits = append(edits, m.Replace(separated(sql, m, text)))
		case sql[m.Pos] == '?':
			edits = append(edits, m.Replace(separated(sql, m, "$"+m.name)))
		}
	}
	return apply(sql, edits)
}

// Numbered returns a piece of a parsed statement in which each ?2 is $2, so that it means the same beside named parameters.
func Numbered(sql string) string { return Substituted(sql, map[string]string{"": ""}) }

// TableNames lists the folded names that a statement takes rows from or writes to. For other SQL it lists every name.
func TableNames(sql string) []string {
	q, err := Parse(sql, nil)
	if err != nil {
		names, _ := Words(sql)
		return names
	}
	var names []string
	for _, c := range q.Blocks {
		for _, s := range c.From {
			if s.TableName != "" && s.CTE == nil {
				names = append(names, schema.Fold(s.TableName))
			}
		}
	}
	return names
}
