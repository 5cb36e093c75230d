package witnesspage

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// needs says, by folded name, which columns a reader needs in order to follow a witness. The others are spare.
type needs map[string]page.Need

// needsOf takes a name for essential if only one statement has it, or if one picks or sorts rows by it, and else for useful.
func needsOf(a, b string) needs {
	first, second := usesOf(a), usesOf(b)
	n := needs{}
	for _, pair := range [][2]needs{{first, second}, {second, first}} {
		for name, need := range pair[0] {
			n[name] = min(need, pair[1][name]) // The zero value is Essential.
		}
	}
	return n
}

func usesOf(sql string) needs {
	uses, need := needs{}, page.Useful
	names, _ := syntax.Words(sql)
	for _, name := range names {
		switch name {
		case "where", "on", "using", "by", "having":
			need = page.Essential
		case "select", "set", "returning":
			need = page.Useful
		}
		if earlier, seen := uses[name]; !seen || need < earlier {
			uses[name] = need
		}
	}
	return uses
}

// of takes a column that looks like a key for useful, since it shows which rows belong together.
func (n needs) of(column string) page.Need {
	if need, named := n[schema.Fold(column)]; named {
		return need
	}
	if strings.HasSuffix(schema.Fold(column), "_id") || strings.HasSuffix(column, "Id") {
		return page.Useful
	}
	return page.Spare
}

// require makes the columns essential in which a difference shows.
func (n needs) require(columns []string, differs func(column int) bool) {
	for i, column := range columns {
		if differs(i) {
			n[schema.Fold(column)] = page.Essential
		}
	}
}

// requireRefused makes the columns essential that the constraint names which refuses a write.
func (n needs) requireRefused(e *value.Effect) {
	if e == nil {
		return
	}
	names, _ := syntax.Words(e.Refusal)
	for _, name := range names {
		n[name] = page.Essential
	}
}

// afterMark returns the needs of a table whose first column holds marks, and whose second tells the rows apart.
func (n needs) afterMark(columns []string) []page.Need {
	list := slices.Repeat([]page.Need{page.Essential}, len(columns)+1)
	for i := 1; i < len(columns); i++ {
		list[i+1] = n.of(columns[i])
	}
	return list
}
