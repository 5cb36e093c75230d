package evaluate_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

// hardColumns define a column @ that ordinary values do not suit, and give a valid value for a number #.
var hardColumns = [][2]string{
	{"BLOB NOT NULL CHECK (length(@) = 16)", "CAST(printf('%016d', #) AS BLOB)"},
	{"TEXT NOT NULL CHECK (@ GLOB 'usr_[a-z]*' AND length(@) = 12)", "printf('usr_a%07d', #)"},
	{"TEXT NOT NULL CHECK (@ LIKE '%_@_%._%' AND @ = lower(@))", "# || '@a.example'"},
	{"NOT NULL CHECK (typeof(@) = 'real' AND @ > 0.5)", "# + 1.5"},
	{"TEXT NOT NULL CHECK (json_type(@, '$.size') IS 'integer')", "json_object('size', #)"},
	{"TEXT NOT NULL CHECK (@ IS strftime('%Y-%m-%dT%H:%M:%SZ', @))", "strftime('%Y-%m-%dT%H:%M:%SZ', '2024-01-31', # || ' days')"},
	{"INT NOT NULL CHECK (@ % 250 = 0 AND @ >= 1000)", "1000 + 250 * #"},
	{"TEXT NOT NULL CHECK (length(@) = 5 AND unicode(@) * unicode(@) = 1042441)", "char(1021) || printf('%04d', #)"},
}

var guards = []string{
	"",
	"CREATE TRIGGER g BEFORE INSERT ON child WHEN (SELECT n FROM parent WHERE id = new.parent) IS NULL BEGIN SELECT RAISE(ABORT, 'no'); END;",
	"CREATE TRIGGER g BEFORE INSERT ON child WHEN new.n < 2 BEGIN SELECT RAISE(IGNORE); END;",
	"CREATE UNIQUE INDEX g ON child (parent, n) WHERE n > 3;",
}

// nearQueries are a query, a piece of it, and what a small change puts in that place.
var nearQueries = [][3]string{
	{"SELECT count(*) FROM child", "*", "n"},
	{"SELECT c.id FROM child c JOIN parent p ON p.id = c.parent WHERE c.n > 3", ">", ">="},
	{"SELECT p.id FROM parent p JOIN child c ON p.id = c.parent", "JOIN", "LEFT JOIN"},
	{"SELECT parent FROM child GROUP BY parent HAVING sum(n) > 6", ">", ">="},
	{"SELECT DISTINCT hard FROM child", "DISTINCT", ""},
	{"SELECT a.id FROM child a JOIN child b ON a.hard < b.hard AND a.n = b.n", "<", "<="},
	{"WITH a AS (SELECT * FROM parent WHERE n = 4), b AS (SELECT c.* FROM a JOIN child c ON c.parent = a.id) SELECT max(n) FROM b", "max", "min"},
	{"SELECT id FROM parent WHERE n NOT IN (SELECT n FROM child WHERE n NOT NULL)", "n NOT NULL", "1"},
}

// TestADifferenceIsNeverAQuietPass draws a state on which plain SQLite parts two queries, and hides it from the product.
func TestADifferenceIsNeverAQuietPass(t *testing.T) {
	d, ctx := newDesk(t, "", snapshot.Config{}), t.Context()
	folder, parted := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(hardColumns), 2, 2).Draw(t, "columns")
		define := strings.NewReplacer("%_@", "%_@", "@", "hard").Replace
		schema := fmt.Sprintf("CREATE TABLE parent (id INTEGER PRIMARY KEY, hard %s, n INT);\n"+
			"CREATE TABLE child (id INTEGER PRIMARY KEY, parent INT NOT NULL REFERENCES parent, hard %s, n INT);\n%s",
			define(columns[0][0]), define(columns[1][0]), rapid.SampledFrom(guards).Draw(t, "guard"))
		near := rapid.SampledFrom(nearQueries).Draw(t, "query")
		pair := []string{near[0], strings.Replace(near[0], near[1], near[2], 1)}
		row := func(column [2]string) string {
			return strings.ReplaceAll(column[1], "#", fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "hard"))) + ", " + rapid.SampledFrom([]string{"3", "4", "NULL"}).Draw(t, "n")
		}
		var state []string
		for id := range 3 {
			state = append(state, fmt.Sprintf("INSERT INTO parent VALUES (%d, %s);", id, row(columns[0])))
		}
		for range rapid.IntRange(1, 5).Draw(t, "children") {
			state = append(state, fmt.Sprintf("INSERT INTO child VALUES (NULL, %d, %s);", rapid.IntRange(0, 1).Draw(t, "parent"), row(columns[1])))
		}
		if valid, differ := replayed(schema, state, pair); !valid || !differ {
			return
		}
		parted++
		path := filepath.Join(folder, fmt.Sprint(parted, ".sql"))
		must(0, os.WriteFile(path, []byte(schema), 0o600))
		reply := must(d.Check(ctx, evaluate.CheckRequest{DatabasePath: path, ReferenceSQL: pair[0], CandidateSQL: pair[1], Options: snapshot.Options{}}))
		if reply.Status == evaluate.Pass {
			t.Fatalf("%s\n%s\n%s", schema, pair, must(json.Marshal(reply)))
		}
	})
	if parted < 10 {
		t.Errorf("only %d of the states parted their queries", parted)
	}
}
