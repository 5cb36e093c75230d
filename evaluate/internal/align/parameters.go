package align

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Parameters returns the old statement under the new one's names and numbers for the parameters that
// they share, and lists those that changed. Two share a name, or else a number that the author wrote
// and the edit did not shift, or else the column that they meet.
func Parameters(oldVersion, newVersion Version) (string, []Rename) {
	before, after := oldVersion.SQL, newVersion.SQL
	meetings := Meetings(after, newVersion.Schema)
	old, now := syntax.Placeholders(before), syntax.Placeholders(after)
	byNumber := len(old) == len(now) && !hasBare(before) && !hasBare(after)
	partners := Pair(parameterKeys(oldVersion, old, byNumber), parameterKeys(newVersion, now, byNumber))
	pairRest(partners, len(now), func(i, k int) bool {
		return old[i].Slice == now[k].Slice && len(old) == len(now) && !newVersion.holdsNothingOld(meetings[now[k].Name].column)
	})

	// A check ties a number to whichever name has that number, so a dropped parameter needs one that is free.
	unused := 1
	for _, p := range slices.Concat(old, now) {
		unused = max(unused, p.Number+1)
	}
	_, added := Leftovers(partners, len(now))
	var renames []Rename
	names := map[string]string{}
	for i, p := range old {
		switch clashes := func(other syntax.Placeholder) bool { return other.Name == p.Name }; {
		case partners[i] != Unpaired && now[partners[i]].Name != p.Name:
			names[p.Name] = now[partners[i]].Name
			renames = append(renames, Rename{p.Name, names[p.Name]})
		case partners[i] != Unpaired:
		case slices.ContainsFunc(now, clashes),
			slices.ContainsFunc(added, func(k int) bool { return Numbered(p.Name) != Numbered(now[k].Name) }):
			names[p.Name] = strconv.Itoa(unused)
			unused++
		}
	}
	return syntax.Renamed(before, names), renames
}

// Numbered reports whether a parameter is known by its number alone.
func Numbered(name string) bool { return strings.Trim(name, "0123456789") == "" }

func hasBare(sql string) bool {
	return slices.ContainsFunc(syntax.Code(sql), func(t syntax.Token) bool { return t.Text == "?" })
}

func parameterKeys(v Version, list []syntax.Placeholder, byNumber bool) [][]string {
	meetings, items := Meetings(v.SQL, v.Schema), make([][]string, len(list))
	for i, p := range list {
		own := ""
		if byNumber || !Numbered(p.Name) {
			own = p.Name
		}
		meeting, field := meetings[p.Name].under(v), ""
		if v.Generated && own == "" {
			field = meeting.Column
		}
		items[i] = append([]string{own, field}, meeting.keys()...)
		for level, key := range items[i] {
			if p.Slice && key != "" && level > 0 {
				items[i][level] += "\x00" + syntax.Slice
			}
		}
	}
	return items
}

// Spell writes a parameter's name or number for people.
func Spell(name string) string {
	if Numbered(name) {
		return "?" + name
	}
	return ":" + name
}
