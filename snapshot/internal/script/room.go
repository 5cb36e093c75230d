package script

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// roomName matches the name under which Room exports one version of a database.
var roomName = regexp.MustCompile(`^\d+\.json$`)

type roomDefinition struct {
	SQL string `json:"createSql"`
}

// roomExport is the schema that Room writes for each version of a database.
type roomExport struct {
	Database struct {
		Entities []struct {
			roomDefinition
			Name    string           `json:"tableName"`
			Indices []roomDefinition `json:"indices"`
		} `json:"entities"`
		Views []struct {
			roomDefinition
			Name string `json:"viewName"`
		} `json:"views"`
	} `json:"database"`
}

// room turns an exported schema into a script. It leaves out the triggers that copy a table to its full-text index:
// they follow from the table's rows, and their module, FTS4, would keep any write from being run.
func (r *reader) room(e entry) (*file, error) {
	text, err := r.text(e)
	if err != nil {
		return nil, err
	}
	var export roomExport
	if err := json.Unmarshal([]byte(text), &export); err != nil || len(export.Database.Entities) == 0 {
		return nil, verb.Errorf("not_a_database", "%q is neither a SQLite database nor a schema that Room has exported", e.name)
	}
	var definitions []string
	named := func(sql, placeholder, name string) string {
		return strings.ReplaceAll(sql, placeholder, strings.ReplaceAll(name, "`", "``"))
	}
	for _, table := range export.Database.Entities {
		for _, d := range slices.Insert(table.Indices, 0, table.roomDefinition) {
			definitions = append(definitions, named(d.SQL, "${TABLE_NAME}", table.Name))
		}
	}
	for _, view := range export.Database.Views {
		definitions = append(definitions, named(view.SQL, "${VIEW_NAME}", view.Name))
	}
	return &file{name: e.name, text: strings.Join(definitions, "\n;")}, nil
}

// latestRoom returns the file of the highest version among some, or nothing if none is Room's.
func (r *reader) latestRoom(entries []entry) ([]*file, error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !roomName.MatchString(e.base()) })
	if len(entries) == 0 {
		return nil, nil
	}
	for _, e := range entries {
		if one, other := path.Dir(entries[0].name), path.Dir(e.name); one != other {
			return nil, verb.Errorf(Invalid, "%s holds the schemas of several databases, in %q and %q", r.subject, one, other).
				WithHint("Give the folder of one.")
		}
	}
	f, err := r.room(slices.MaxFunc(entries, byVersion))
	return []*file{f}, err
}
