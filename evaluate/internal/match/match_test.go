package match

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

func TestMatch(t *testing.T) {
	type list = []project.Statement
	block := func(file, name, sql string) project.Statement {
		return project.Statement{File: file, Name: name, SQL: sql, Block: true}
	}
	whole := func(file, name, sql string) project.Statement {
		return project.Statement{File: file, Name: name, SQL: sql}
	}
	literal := func(name, sql string) project.Statement {
		return project.Statement{File: "a.go", Name: name, SQL: sql, Block: true, InProgram: true}
	}
	const jars, shelves, long = "SELECT id FROM jar", "SELECT id FROM shelf", "SELECT id, label, filled\nFROM jar\nWHERE shelf "
	for _, c := range []struct {
		name          string
		before, after list
		want          []int
	}{
		{"reordered", list{block("a", "A", jars), block("a", "B", shelves)}, list{block("a", "B", jars), block("a", "A", shelves)}, []int{1, 0}},
		{"moved and edited", list{block("a", "A", jars)}, list{block("b", "B", jars), block("b", "A", shelves)}, []int{1}},
		{"renamed", list{block("a", "A", jars)}, list{block("a", "B", shelves), block("a", "C", jars)}, []int{1}},
		{"renamed and edited", list{block("a", "A", long+"= 1")}, list{block("a", "B", long+"= 2")}, []int{0}},
		{"replaced by another", list{block("a", "A", long+"= 1")}, list{block("a", "B", "SELECT count(*) FROM jar"), block("a", "C", "DELETE FROM jar WHERE shelf = 1")}, []int{align.Unpaired}},
		{"one added to a function, one edited", list{literal("f", long+"= 1")}, list{literal("f", shelves), literal("f", long+"= 2")}, []int{1}},
		{"edited, and its old text copied", list{literal("f", jars)}, list{literal("g", jars), literal("f", jars+" LIMIT 1")}, []int{1}},
		{"one name twice", list{block("a", "A", jars), block("a", "A", shelves)}, list{block("a", "A", shelves)}, []int{align.Unpaired, 0}},
		{"a file renamed and edited", list{whole("a", "a", long+"= 1")}, list{whole("b", "b", shelves), whole("c", "c", long+"= 2")}, []int{1}},
		{"another folder's file", list{whole("x/list", "list", jars)}, list{whole("y/list", "list", shelves)}, []int{align.Unpaired}},
	} {
		if got := Statements(c.before, c.after); !slices.Equal(got, c.want) {
			t.Errorf("%s: the partners are %v, want %v", c.name, got, c.want)
		}
	}
}
