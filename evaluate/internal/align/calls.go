package align

import (
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

var (
	// element matches a value that is picked by its place, as in row[2]. What it holds may have moved with the edit.
	element = regexp.MustCompile(`\[\d+\]|[\pL_)]\.\d`)
	// variable matches a variable or its field, which is the same each time that a call names it.
	variable = regexp.MustCompile(`^(?:[\pL_$][\pL\d_$.]*\n)+$`)
	literals = []string{"nil\n", "null\n", "None\n", "true\n", "false\n", "True\n", "False\n"}
)

// sent returns a line for the value that each call sends for a parameter, or "" if that says nothing.
func (v Version) sent(p syntax.Placeholder) string {
	var lines strings.Builder
	for _, values := range v.Calls {
		if p.Number > len(values) || element.MatchString(values[p.Number-1]) {
			return ""
		}
		lines.WriteString(values[p.Number-1] + "\n")
	}
	return lines.String()
}

func sendSame(a, b string) bool { return a != "" && a == b }

// merged returns the statement with one parameter for all that get the same variable.
func (v Version) merged() string {
	first, names := map[string]string{}, map[string]string{}
	for _, p := range syntax.Placeholders(v.SQL) {
		switch sent := v.sent(p); {
		case p.Slice || !variable.MatchString(sent) || slices.Contains(literals, sent):
		case first[sent] == "":
			first[sent] = p.Name
		default:
			names[p.Name] = first[sent]
		}
	}
	return syntax.Renamed(v.SQL, names)
}

// ValuesMoved reports whether the calls of a statement send the values that they did, to other parameters.
func ValuesMoved(before, after [][]string) bool {
	sameValues := func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	return slices.EqualFunc(before, after, sameValues) && !slices.EqualFunc(before, after, slices.Equal)
}

// bareList matches the name that a program's IN (?) gets.
var bareList = regexp.MustCompile(`^list\d+$`)

// byPlace reports whether a caller knows a parameter only by its place.
func byPlace(p syntax.Placeholder) bool {
	return Numbered(p.Name) || p.Slice && bareList.MatchString(p.Name)
}

// A guess pairs two such parameters by what they meet alone.
type guess struct{ old, now syntax.Placeholder }

// crossing returns the first two guesses that are in one order before the edit, and in the other after it.
func crossing(guesses []guess) []Rename {
	for _, a := range guesses {
		for _, b := range guesses {
			if a.old.Number < b.old.Number && a.now.Number > b.now.Number {
				return []Rename{{a.old.Name, a.now.Name}, {b.old.Name, b.now.Name}}
			}
		}
	}
	return nil
}
