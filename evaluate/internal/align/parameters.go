package align

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Pairing is two versions of a statement in which a parameter that they share has the new one's name or number.
type Pairing struct {
	Before, After string
	Renames       []Rename
	// Unseen holds two parameters that go by their places and have changed them, if no call shows that their values did too.
	Unseen []Rename
}

// Parameters pairs those of two versions. Two are the same if the calls send them the same value, or else if they share a name,
// or a number that the author wrote and the edit did not shift, or else the column that they meet.
func Parameters(oldVersion, newVersion Version) Pairing {
	byNumber := !hasBare(oldVersion.SQL) && !hasBare(newVersion.SQL)
	oldVersion.SQL = oldVersion.merged()
	if len(syntax.Placeholders(newVersion.SQL)) > len(syntax.Placeholders(oldVersion.SQL)) {
		newVersion.SQL = newVersion.merged() // Else an old parameter would be left over, which may have had that value too.
	}
	before, after := oldVersion.SQL, newVersion.SQL
	meetings := Meetings(after, newVersion.Schema)
	old, now := syntax.Placeholders(before), syntax.Placeholders(after)
	byNumber = byNumber && len(old) == len(now)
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
	var guesses []guess
	for i, k := range partners {
		if k != Unpaired && byPlace(old[i]) && byPlace(now[k]) && !sendSame(oldVersion.sent(old[i]), newVersion.sent(now[k])) {
			guesses = append(guesses, guess{old[i], now[k]})
		}
	}
	return Pairing{Before: syntax.Renamed(before, names), After: after, Renames: renames, Unseen: crossing(guesses)}
}

// Numbered reports whether a parameter is known by its number alone.
func Numbered(name string) bool { return strings.Trim(name, "0123456789") == "" }

func hasBare(sql string) bool {
	return slices.ContainsFunc(syntax.Code(sql), func(t syntax.Token) bool { return t.Text == "?" })
}

// ownLevel is the place, among a parameter's keys, of its name or number.
const ownLevel = 1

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
		items[i] = append([]string{v.sent(p), own, field}, meeting.keys()...)
		for level, key := range items[i] {
			if p.Slice && key != "" && level != ownLevel {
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
