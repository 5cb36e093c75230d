package sqldelight

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var (
	storageTypes = []string{"integer", "text", "real", "blob"}
	// kotlinType matches what follows AS in a column, but for the type's arguments: annotations, then a name.
	kotlinType = regexp.MustCompile(`^(?i:as)\s+(?:@[\w.]+(?:\([^)]*\))?\s+)*((?:[\pL_][\pL\pN_]*\.)*[\pL_][\pL\pN_]*)\s*`)
)

// withoutKotlinTypes returns the edits that turn "done INTEGER AS Boolean" into "done BOOLEAN",
// and "tags TEXT AS List<String>" into "tags TEXT".
func withoutKotlinTypes(text string, statement []syntax.Token) (edits []syntax.Edit) {
	columnDepth := 1
	switch {
	case statement[0].Text == "alter":
		columnDepth = 0
	case !createsTable(statement):
		return nil
	}
	depth := 0
	for i, t := range statement {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if t.Text != "as" || depth != columnDepth || !slices.Contains(storageTypes, statement[i-1].Text) {
			continue
		}
		m := kotlinType.FindStringSubmatch(text[t.Pos:statement[len(statement)-1].End])
		if m == nil {
			continue // It is a generated column.
		}
		end := t.Pos + len(m[0])
		e := syntax.Edit{Span: syntax.Span{Pos: statement[i-1].End, End: end + argumentsLength(text[end:statement[len(statement)-1].End])}}
		if statement[i-1].Text == "integer" && strings.TrimPrefix(m[1], "kotlin.") == "Boolean" {
			e.Pos, e.Text = statement[i-1].Pos, "BOOLEAN"
		}
		e.Text += " " + strings.Repeat("\n", strings.Count(text[e.Pos:e.End], "\n"))
		if len(edits) == 0 || edits[len(edits)-1].End <= e.Pos {
			edits = append(edits, e)
		}
	}
	return edits
}

// argumentsLength returns the length of the angle brackets with which text starts, or 0.
func argumentsLength(text string) int {
	depth := 0
	for i, c := range text {
		switch c {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth <= 0 {
			if i == 0 {
				return 0
			}
			return i + 1
		}
	}
	return 0
}
