package edit

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Spaced pads edits whose text would run into a word next to it, as after WHERE(x)ORDER BY.
func Spaced(q *syntax.Query, edits []syntax.Edit) []syntax.Edit {
	edits = slices.Clone(edits)
	for i, e := range edits {
		before, after := q.SQL[:e.Pos], q.SQL[e.End:]
		if joins(before, e.Text) || e.Text == "" && joins(before, after) {
			edits[i].Text = " " + e.Text
		}
		if joins(e.Text, after) {
			edits[i].Text += " "
		}
	}
	return edits
}

func joins(a, b string) bool { return a != "" && b != "" && inWord(a[len(a)-1]) && inWord(b[0]) }

func inWord(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// KeepNames gives an alias to each column of a subquery that an edit replaces, so that those who read it still find it.
func KeepNames(q *syntax.Query, edits []syntax.Edit) []syntax.Edit {
	for _, s := range q.Selects {
		if s.Role != syntax.RoleFrom && s.Role != syntax.RoleCTE {
			continue
		}
		for _, r := range s.Blocks[0].Results {
			if r.Alias == "" && r.Expr.Kind == syntax.Column && slices.ContainsFunc(edits, func(e syntax.Edit) bool {
				return e.Span == r.Span && !strings.HasSuffix(e.Text, "."+r.Expr.Name) && !namedList.MatchString(e.Text)
			}) {
				edits = append(slices.Clip(edits), syntax.Insert(r.End, " AS "+syntax.Name(r.Expr.Name)))
			}
		}
	}
	return edits
}

// namedList matches new result columns that end in an alias of their own.
var namedList = regexp.MustCompile(`(?i) AS [^()]+$`)
