package script

import (
	"path"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/sqldelight"
)

// sqlDelight runs each migration in a transaction. It is never a candidate for a folder of .sql files.
var sqlDelight = &tool{name: "sqldelight", transaction: on}

// delight reads SQLDelight's files among some. A new database is made from the .sq files, tables first,
// and the .sqm files only upgrade an old one. If no .sq file has a table, the schema is that of the .sqm files.
func (r *reader) delight(entries []entry) ([]*file, error) {
	var tables, others, migrations []*file
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return a.version.compare(b.version) })
	for _, e := range entries {
		ending := path.Ext(e.name)
		if ending != ".sq" && ending != ".sqm" {
			continue
		}
		f, err := r.file(e)
		if err != nil {
			return nil, err
		}
		content := sqldelight.Read(f.text)
		if ending == ".sqm" {
			migrations = append(migrations, &file{name: e.name, text: content.All, versioned: true, tools: []*tool{sqlDelight}})
			continue
		}
		if content.Tables != "" {
			tables = append(tables, &file{name: e.name, text: content.Tables})
		}
		if content.Others != "" {
			others = append(others, &file{name: e.name, text: content.Others})
		}
	}
	if len(tables) == 0 {
		return append(migrations, others...), nil
	}
	for _, f := range migrations {
		f.upgrade = true
	}
	// A trigger or a row may need a view of another file.
	var views, rest []*file
	for _, f := range others {
		if f.has(func(s statement) bool { return s.is("create", "view") }) {
			views = append(views, f)
		} else {
			rest = append(rest, f)
		}
	}
	return slices.Concat(tables, views, rest, migrations), nil
}
