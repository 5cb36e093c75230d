package syntax

import "slices"

// Renamed returns SQL in which some parameters have other names or numbers, and every bare ? has its number.
func Renamed(sql string, names map[string]string) string {
	if len(names) == 0 {
		return sql
	}
	var edits []Edit
	for _, m := range marksOf(sql) {
		name, renamed := names[m.name]
		switch {
		case m.op == embed:
		case renamed && m.op != "":
			edits = append(edits, m.Replace(map[string]string{Slice: "sqlc.slice(", Nullable: "sqlc.narg("}[m.op]+name+")"))
		case renamed:
			edits = append(edits, m.Replace(separated(sql, m, "$"+name)))
		case sql[m.Pos] == '?':
			edits = append(edits, m.Replace(separated(sql, m, "$"+m.name)))
		}
	}
	return apply(sql, edits)
}

// Paired returns SQL under the reference's names for the parameters that only their number ties
// together, as where one says ? and the other :owner. Two different names are never tied.
func Paired(reference, sql string) string {
	theirs, own := Placeholders(reference), Placeholders(sql)
	has := func(list []Placeholder, name string) bool {
		return slices.ContainsFunc(list, func(p Placeholder) bool { return p.Name == name })
	}
	names := map[string]string{}
	for _, p := range own {
		i := slices.IndexFunc(theirs, func(t Placeholder) bool { return t.Number == p.Number })
		if i < 0 {
			continue
		}
		onlyOneIsNamed := isNumber(p.Name) != isNumber(theirs[i].Name)
		if onlyOneIsNamed && p.Slice == theirs[i].Slice && !has(theirs, p.Name) && !has(own, theirs[i].Name) {
			names[p.Name] = theirs[i].Name
		}
	}
	return Renamed(sql, names)
}
