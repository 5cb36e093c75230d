package schema_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

func TestNamesOfTheRowID(t *testing.T) {
	type names struct {
		free      string
		idIsRowID bool
	}
	for definition, want := range map[string]names{
		"(id INTEGER PRIMARY KEY)":               {"_rowid_", true},
		"(id INTEGER, PRIMARY KEY (id DESC))":    {"_rowid_", true},
		"(id INTEGER PRIMARY KEY DESC)":          {"_rowid_", false},
		"(id INT PRIMARY KEY, _ROWID_, rowid)":   {"oid", false},
		"(id, _rowid_, rowid, oid)":              {"", false},
		"(id INTEGER PRIMARY KEY) WITHOUT ROWID": {"", false},
	} {
		s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
			if err := c.Exec("CREATE TABLE t " + definition); err != nil {
				return nil, err
			}
			return sandbox.ReadSchema(c)
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := (names{s.Table("t").RowIDName(), s.Table("t").NamesRowID("ID")}); got != want {
			t.Errorf("%s: got %+v, want %+v", definition, got, want)
		}
	}
}
