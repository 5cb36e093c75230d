package evaluate_test

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var searchSeed = flag.Int64("seed", 1, "the seed of the searches in TestReach")

// reachCase is a pair of statements, and the verdict that a search must come to.
type reachCase struct {
	name, schema, reference, candidate string
	want                               evaluate.Status
	// options may hold writes, ordered, and enforced for foreign keys that are always on.
	options []string
}

// TestReach runs the files in testdata/reach. After its opening comment a file has blocks: a schema, which holds
// until the next, or three lines: a status with any options and ": a name", a reference and a candidate.
// A pass must come from a search that has no doubts.
func TestReach(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/reach/*.sql")) {
		for _, c := range readReachCases(path) {
			t.Run(filepath.Base(path)+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				c.check(t)
			})
		}
	}
}

func readReachCases(path string) []reachCase {
	var cases []reachCase
	script, line := "", 1
	for i, block := range strings.Split(string(must(os.ReadFile(path))), "\n\n") {
		lines := strings.Split(strings.TrimSpace(block), "\n")
		if strings.HasPrefix(block, "CREATE") {
			script = block
		} else if i > 0 {
			head, name, _ := strings.Cut(lines[0], ": ")
			words := strings.Fields(head)
			cases = append(cases, reachCase{
				name: cmp.Or(name, fmt.Sprint("line ", line)), schema: script, reference: lines[1], candidate: lines[2],
				want: evaluate.Status(words[0]), options: words[1:],
			})
		}
		line += len(lines) + 1
	}
	return cases
}

func (c reachCase) has(option string) bool { return slices.Contains(c.options, option) }

func (c reachCase) check(t *testing.T) {
	d := newDesk(t, "", snapshot.Config{})
	d.path += ".sql"
	must(0, os.WriteFile(d.path, []byte(c.schema), 0o600))
	options := snapshot.Options{Writes: c.has("writes"), Ordered: new(c.has("ordered")), Prove: new(false), Seed: searchSeed}
	if c.has("enforced") {
		options.ForeignKeys = new(true)
	}
	reply := d.check(t, c.reference, c.candidate, options)
	w := reply.Witness
	if reply.Status != c.want || reply.Status == evaluate.Fail && w == nil {
		t.Fatalf("%s\n%s\ngot %s\nwant %s, and a witness for a fail", c.reference, c.candidate, must(json.Marshal(reply)), c.want)
	}
	if w == nil || strings.Contains(c.schema, "REGEXP") { // Plain SQLite lacks that.
		return
	}
	first, second := c.replay(t, w, c.reference), c.replay(t, w, c.candidate)
	// Plain SQLite cannot be given a clock or a zone, nor be told which of several answers to choose.
	if first == second && w.Now.IsZero() && w.TimeZone == "" && w.Note == "" {
		t.Errorf("on the witness\n%s\nboth give %s; want them to differ", w.SQL, first)
	}
}

// replay loads a witness into plain SQLite, runs a statement, and returns all that can be seen of that.
func (c reachCase) replay(t *testing.T, w *evaluate.Witness, statement string) string {
	db := must(sql.Open("sqlite", ":memory:"))
	defer db.Close()
	db.SetMaxOpenConns(1)
	empty, _, _ := strings.Cut(c.schema, "\nINSERT")
	if _, err := db.Exec("PRAGMA foreign_keys = ON;\n" + empty + "\n" + w.SQL); err != nil {
		t.Fatalf("the witness\n%s\ngives %v; want it to load", w.SQL, err)
	}
	if w.ForeignKeys != nil && !*w.ForeignKeys {
		must(db.Exec("PRAGMA foreign_keys = OFF"))
	}
	seen := linesOf(db, withValues(statement, w.Parameters), c.has("ordered"))
	if c.has("writes") {
		_, _ = db.Exec("ROLLBACK") // A refusal may have left a transaction open.
		for _, table := range linesOf(db, "SELECT name FROM pragma_table_list WHERE type <> 'shadow' AND name NOT LIKE 'sqlite%'", false) {
			seen = append(seen, linesOf(db, "SELECT * FROM "+schema.Quote(strings.TrimPrefix(table, "string ")), false)...)
		}
	}
	return strings.Join(seen, "; ")
}

var textOrParameter = regexp.MustCompile(`'[^']*'|sqlc\.\w+\('?(\w+)'?\)|[:@?](\w*)`)

// withValues writes the values of parameters into a statement.
func withValues(statement string, values value.Parameters) string {
	unnamed := 0
	return textOrParameter.ReplaceAllStringFunc(statement, func(token string) string {
		if token[0] == '\'' {
			return token
		}
		name := textOrParameter.ReplaceAllString(token, "$1$2")
		if name == "" {
			unnamed++
			name = strconv.Itoa(unnamed)
		}
		return " " + values[name].SQL() + " "
	})
}

// linesOf returns the rows of a statement with the type of each value, or its error.
func linesOf(db *sql.DB, statement string, ordered bool) []string {
	rows, err := db.Query(statement)
	if err != nil {
		return []string{err.Error()}
	}
	defer rows.Close()
	var lines []string
	for rows.Next() {
		cells := make([]any, len(must(rows.Columns())))
		for i := range cells {
			cells[i] = new(any)
		}
		must(0, rows.Scan(cells...))
		var words []string
		for _, cell := range cells {
			words = append(words, fmt.Sprintf("%T %[1]v", *cell.(*any)))
		}
		lines = append(lines, strings.Join(words, ", "))
	}
	if !ordered {
		slices.Sort(lines)
	}
	if err := rows.Err(); err != nil {
		return []string{err.Error()}
	}
	return lines
}
