package review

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
	const jars, shelves, long = "SELECT id FROM jar", "SELECT id FROM shelf", "SELECT id, label, filled\nFROM jar\nWHERE shelf "
	for _, c := range []struct {
		name          string
		before, after list
		want          []int
	}{
		{"reordered", list{block("a", "A", jars), block("a", "B", shelves)}, list{block("a", "B", jars), block("a", "A", shelves)}, []int{1, 0}},
		{"moved and edited", list{block("a", "A", jars)}, list{block("b", "B", jars), block("b", "A", shelves)}, []int{1}},
		{"renamed", list{block("a", "A", jars)}, list{block("a", "B", shelves), block("a", "C", jars)}, []int{1}},
		{"renamed and edited", list{block("a", "A", long+"= 1")}, list{block("a", "B", long+"= 2")}, []int{align.Unpaired}},
		{"one name twice", list{block("a", "A", jars), block("a", "A", shelves)}, list{block("a", "A", shelves)}, []int{align.Unpaired, 0}},
		{"a file renamed and edited", list{whole("a", "a", long+"= 1")}, list{whole("b", "b", shelves), whole("c", "c", long+"= 2")}, []int{1}},
		{"another folder's file", list{whole("x/list", "list", jars)}, list{whole("y/list", "list", shelves)}, []int{align.Unpaired}},
	} {
		if got := match(c.before, c.after); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
