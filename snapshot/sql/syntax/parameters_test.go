package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

func TestPlaceholders(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT ?, ?5, ?, $2":                              "1=1 5=5 6=6 2=2",
		"SELECT :a, @b, $a, ?, ?2":                         "a=1 b=2 3=3",
		"SELECT sqlc.arg(a), SQLC . NARG ( 'b' ), @b":      "a=1 b=2?",
		"SELECT sqlc.embed(t) WHERE 1 IN (sqlc.slice(id))": "id=1[]",
		`SELECT '?', ":a", [@b] /* $c */ -- sqlc.arg(d)`:   "",
		"SELECT ?1, sqlc.arg(a), ?2, @a":                   "1=1 a=3 2=2",
		"DELETE FROM t WHERE a = ?; SELECT ?":              "1=1 2=2",
	} {
		var got []string
		for _, p := range syntax.Placeholders(sql) {
			got = append(got, fmt.Sprint(p.Name, "=", p.Number, map[bool]string{true: "?"}[p.Nullable], map[bool]string{true: "[]"}[p.Slice]))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: the parameters are %q; want %s", sql, got, want)
		}
	}
}

func TestCheckParameters(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT ?0":                            "from 1 to 32766",
		"SELECT ?32767":                        "from 1 to 32766",
		"SELECT sqlc.arg('a b')":               "needs a name of letters",
		"SELECT sqlc.slice(a)":                 "in the list of an IN",
		"SELECT @a WHERE 1 IN (sqlc.slice(a))": "both as a slice and as one value",
	} {
		if err := syntax.CheckParameters(sql); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v; want one that says %q", sql, err, want)
		}
	}
}

func TestRespelling(t *testing.T) {
	values := value.Parameters{"1": {Value: value.Integer(-1)}, "7": {Value: value.Integer(2)}, "a": {Value: value.Text("it's")}}
	for _, c := range [][2]string{
		{syntax.ForSQLite("SELECT sqlc.embed(t), @a, ? FROM t LIMIT?OFFSET?"), "SELECT t.*, :a, :2 FROM t LIMIT:3 OFFSET:4"},
		{syntax.WithValues("SELECT 1-?1, sqlc.narg(a), :b LIMIT?7", values), "SELECT 1-(-1), 'it''s', :b LIMIT 2"},
		{syntax.ForSQLite("DELETE FROM t RETURNING sqlc.embed(t); SELECT sqlc.embed(t) FROM t"), "DELETE FROM t RETURNING *; SELECT t.* FROM t"},
		{syntax.AsColumns("? < :a"), `"1" < "a"`},
		{syntax.Renamed("SELECT ?, ?, sqlc.narg(a)", map[string]string{"1": "b", "a": "c"}), "SELECT $b, $2, sqlc.narg(c)"},
		{syntax.Paired("SELECT :a, :b", "SELECT ?, :c"), "SELECT $a, :c"},
		{syntax.Paired("SELECT :a, :b", "SELECT ?, :a"), "SELECT ?, :a"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func names(sql string) (names []string) {
	for _, p := range syntax.Placeholders(sql) {
		names = append(names, p.Name)
	}
	return names
}

// FuzzParameters holds that every respelling of a statement keeps its parameters, and that values replace them all.
func FuzzParameters(f *testing.F) {
	f.Add("SELECT ?, :a, ?2, @b, $1 FROM t LIMIT?OFFSET?")
	f.Add("SELECT sqlc.embed(t) FROM t WHERE a = sqlc.narg('a')AND b IN (sqlc.slice(ids)) -- ?")
	f.Add("UPDATE t SET a = -?; DELETE FROM t WHERE b = sqlc.arg(\"b\")")
	f.Add("SELECT :a, :?")
	f.Add("SELECT :a, ??")
	f.Fuzz(func(t *testing.T, sql string) {
		list, want := syntax.Placeholders(sql), names(sql)
		q, err := syntax.Parse(sql, nil)
		if syntax.CheckParameters(sql) != nil || err != nil {
			return
		}
		respelled := []string{q.SQL, syntax.Renamed(sql, map[string]string{"no such name": "x"})}
		if !slices.ContainsFunc(list, func(p syntax.Placeholder) bool { return p.Slice }) {
			respelled = append(respelled, syntax.ForSQLite(sql))
		}
		for _, other := range respelled {
			if got := names(other); !slices.Equal(got, want) {
				t.Errorf("%q has %q, and %q has %q; want the same names", sql, want, other, got)
			}
		}
		values := value.Parameters{}
		for _, name := range want {
			values[name] = value.Argument{Value: value.Integer(1)}
		}
		if written := syntax.WithValues(sql, values); len(names(written)) > 0 {
			t.Errorf("%q became %q; want no parameter left", sql, written)
		}
	})
}
