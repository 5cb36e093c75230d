package function_test

import (
	"database/sql"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
)

// builtin is one row of SQLite's own list of functions.
type builtin struct {
	name      string
	arguments int
	spansRows bool
}

func builtins(t *testing.T) (*sql.DB, []builtin) {
	t.Helper()
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	rows, err := db.Query(`SELECT name, iif(narg < 0, 2, narg), type <> 's' FROM pragma_function_list WHERE builtin AND name GLOB '[a-z]*'`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var list []builtin
	for rows.Next() {
		var b builtin
		if err := rows.Scan(&b.name, &b.arguments, &b.spansRows); err != nil {
			t.Fatal(err)
		}
		list = append(list, b)
	}
	if rows.Err() != nil || len(list) < 100 {
		t.Fatalf("SQLite lists %d functions, with error %v; want over 100", len(list), rows.Err())
	}
	return db, list
}

func TestTheTableHasEveryFunctionOfSQLite(t *testing.T) {
	_, list := builtins(t)
	for _, b := range list {
		if strings.HasPrefix(b.name, "sqlite_") || b.name == "load_extension" || b.name == "subtype" {
			continue // These tell of the library, not of values.
		}
		f := function.Lookup(b.name, b.arguments)
		if f == function.Unknown {
			t.Errorf("%s is not in the table; want an entry", b.name)
		} else if got := f.Is(function.SpansRows); got != b.spansRows {
			t.Errorf("%s of %d arguments spans rows: %t; want %t, as SQLite says", b.name, b.arguments, got, b.spansRows)
		}
	}
}

var classes = map[function.Kind][]string{
	function.Truth: {"integer"}, function.Integer: {"integer"}, function.Real: {"real"}, function.Number: {"integer", "real"},
	function.Text: {"text"}, function.Time: {"text"}, function.JSON: {"text"},
	function.Blob: {"blob"}, function.JSONB: {"blob"}, function.Bytes: {"text", "blob"},
}

// argumentLists returns every list of n sample values.
func argumentLists(n int) [][]string {
	if n == 0 {
		return [][]string{nil}
	}
	var lists [][]string
	for _, list := range argumentLists(n - 1) {
		for _, sample := range []string{"NULL", "2", "-0.5", "''", "'$'", "'2024-02-29'", "'[1]'", "x''", "x'41'"} {
			lists = append(lists, append(slices.Clip(list), sample))
		}
	}
	return lists
}

// wantsNull tells what the table promises for some arguments. Known is false if it promises nothing.
func wantsNull(f *function.Function, args []string) (null, known bool) {
	some := slices.Contains(args, "NULL")
	switch f.Nulls {
	case function.Strict:
		return true, some
	case function.OnlyForNull:
		return some, true
	case function.OnlyForAllNull:
		return !slices.ContainsFunc(args, func(arg string) bool { return arg != "NULL" }), true
	case function.OnlyForNoValue:
		return args[0] == "NULL", true
	}
	return false, f.Nulls == function.Never
}

func TestResultsAreWhatTheTableSays(t *testing.T) {
	db, list := builtins(t)
	for _, b := range list {
		f := function.Lookup(b.name, b.arguments)
		if f == function.Unknown {
			continue
		}
		for _, args := range argumentLists(b.arguments) {
			call := `"` + b.name + `"(` + strings.Join(args, ", ") + ")"
			if f.Is(function.Window) {
				call += " OVER ()"
			}
			var class string
			if err := db.QueryRow("SELECT typeof(" + call + ")").Scan(&class); err != nil {
				escapes := f.Name == "like" && len(args) == 3 // The third must be one character.
				if !f.Is(function.Fails|function.Hints) && !escapes {
					t.Errorf("%s fails with %v; want no error, or the trait Fails", call, err)
				}
				continue
			}
			if null, known := wantsNull(f, args); known && null != (class == "null") {
				t.Errorf("%s is %s; want NULL: %t", call, class, null)
			}
			if want := classes[f.Result]; class != "null" && want != nil && !slices.Contains(want, class) {
				t.Errorf("%s is %s; want one of %v", call, class, want)
			}
		}
	}
}

func TestArgumentsPastTheListedOnesTakeTheRestInTurn(t *testing.T) {
	set := function.Lookup("json_set", 5)
	for place, want := range []function.Kind{function.JSON, function.Path, function.Any, function.Path, function.Any} {
		if got := set.Arg(place); got != want {
			t.Errorf("argument %d of json_set has kind %d; want %d", place, got, want)
		}
	}
	if got := function.Lookup("strftime", 3).Place(function.Time); got != 1 {
		t.Errorf("strftime has its time at place %d; want 1", got)
	}
}
