package sqlc

import (
	"cmp"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Shifts says which parameters get the value of another once each slice has two elements.
//
// sqlc writes a named parameter with its number, as ?2, and a slice as one ? for each element.
// So in "id IN (?,?) AND kind = ?2", the kind is the second id.
// The result gives such a parameter the name of the one whose value it gets; see [Element].
func Shifts(sql string) map[string]string {
	parameters := syntax.Placeholders(sql)
	slices.SortFunc(parameters, func(a, b syntax.Placeholder) int { return a.Number - b.Number })
	var arguments []string
	for _, p := range parameters {
		if p.Slice {
			arguments = append(arguments, Element(p.Name, 1), Element(p.Name, 2))
		} else {
			arguments = append(arguments, p.Name)
		}
	}
	shifts := map[string]string{}
	for _, p := range parameters {
		if !p.Slice && !isBare(sql, p) && p.Number <= len(arguments) && arguments[p.Number-1] != p.Name {
			shifts[p.Name] = arguments[p.Number-1]
		}
	}
	if !slices.ContainsFunc(parameters, func(p syntax.Placeholder) bool { return p.Slice }) {
		return nil
	}
	return shifts
}

// isBare reports whether a parameter is written ?, which takes the next argument wherever it stands.
func isBare(sql string, p syntax.Placeholder) bool {
	written := func(t syntax.Token) bool { return t.Text == "?"+p.Name || t.Text == "$"+p.Name }
	return p.Name[0] >= '0' && p.Name[0] <= '9' && !slices.ContainsFunc(syntax.Code(sql), written)
}

// Element names the first or the second element of a slice as a parameter of its own.
func Element(slice string, n int) string { return slice + "_" + string(rune('0'+n)) }

// WithPairs returns a statement as it runs when each slice has two elements, with the given shifts.
func WithPairs(sql string, shifts map[string]string) string {
	texts := map[string]string{}
	for _, p := range syntax.Placeholders(sql) {
		texts[p.Name] = "$" + cmp.Or(shifts[p.Name], p.Name)
		if p.Slice {
			texts[p.Name] = "$" + Element(p.Name, 1) + ", $" + Element(p.Name, 2)
		}
	}
	return syntax.Substituted(sql, texts)
}
