// Package missing finds the functions, collations and modules that a schema names and only its
// application has, and works out what can go on without them.
package missing

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Plan says how to use a database without its application.
type Plan struct {
	Needs []sandbox.Need
	// Indexes names those that have to be dropped before a row can be written.
	Indexes []string
	// guards create the triggers that take the place of the unique ones.
	guards []string
}

type finder struct {
	Plan
	schema   *schema.Schema
	triggers []syntax.Definition
	// feeders holds, for each full-text table that may be written unseen, the triggers that may do so.
	feeders map[string][]string
}

// Find reads the schema's definitions.
func Find(s *schema.Schema) Plan {
	f := finder{schema: s, feeders: map[string][]string{}}
	var others []syntax.Definition
	for _, sql := range s.Definitions {
		if d, ok := syntax.Define(sql); ok && d.Kind == "trigger" {
			f.triggers = append(f.triggers, d)
		} else if ok {
			others = append(others, d)
		}
	}
	for _, d := range others {
		switch {
		case d.Kind == "index":
			f.index(d)
		case d.Module != "":
			f.virtualTable(d)
		default:
			f.add(d, lacked(d), nil, false)
		}
	}
	for _, d := range f.triggers {
		f.trigger(d)
	}
	return f.Plan
}

func lacksFunction(call syntax.Invocation) bool {
	return sandbox.Lacks(sandbox.Name{Kind: sandbox.FunctionName, Name: call.Function})
}

// lacked lists what a definition names and SQLite lacks.
func lacked(d syntax.Definition) []sandbox.Name {
	var names []sandbox.Name
	note := func(kind sandbox.NameKind, name string) {
		if n := (sandbox.Name{Kind: kind, Name: name}); sandbox.Lacks(n) && !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	for _, call := range d.Calls {
		note(sandbox.FunctionName, call.Function)
	}
	for _, collation := range d.Collations {
		note(sandbox.CollationName, collation)
	}
	return names
}

func (f *finder) add(d syntax.Definition, names []sandbox.Name, triggers []string, idle bool) {
	for _, name := range names {
		f.Needs = append(f.Needs, sandbox.Need{
			Missing: name, Kind: d.Kind, Object: d.Name, Table: d.Table, Triggers: triggers, Idle: idle && name.Kind == sandbox.FunctionName,
		})
	}
}

// trigger lets one that can neither refuse a row nor write anything visible run without its functions.
func (f *finder) trigger(d syntax.Definition) {
	idle := !d.Raises && !slices.ContainsFunc(d.Writes, func(w syntax.TriggerWrite) bool {
		return !slices.Contains(f.feeders[w.Table], d.Name)
	})
	// An aggregate of no rows has a value without being called.
	aggregate := slices.ContainsFunc(d.Calls, func(call syntax.Invocation) bool { return call.OverRows && lacksFunction(call) })
	if idle || !aggregate {
		f.add(d, lacked(d), []string{d.Name}, idle)
	} else {
		f.add(d, lacked(d), nil, false)
	}
}

// virtualTable notes a table whose module is missing. Any module may refuse a row, so it blocks
// the triggers that write to it. FTS3 and FTS4 are known to refuse nothing but a bad rowid.
func (f *finder) virtualTable(d syntax.Definition) {
	module := []sandbox.Name{{Kind: sandbox.ModuleName, Name: d.Module}}
	if !sandbox.Lacks(module[0]) {
		return
	}
	if d.Module != "fts3" && d.Module != "fts4" {
		f.add(d, module, nil, false)
		return
	}
	f.feeders[d.Table] = f.safeFeeders(d.Table)
	f.add(d, module, f.feeders[d.Table], false)
	t := f.schema.Table(d.Table)
	for _, suffix := range []string{"_content", "_segments", "_segdir", "_docsize", "_stat"} {
		// The module quotes the names of its own tables, which would be left behind by what is discarded.
		if shadow := f.schema.Table(d.Table + suffix); t != nil && shadow != nil && strings.HasPrefix(shadow.SQL, "CREATE TABLE '") {
			f.add(syntax.Definition{Kind: "table", Name: shadow.Name, Table: shadow.Name}, module, nil, false)
		}
	}
}

// safeFeeders names the triggers that write to a full-text table without reading it. It names none
// unless all rowids are left to the module, or all are those of one table.
func (f *finder) safeFeeders(table string) (names []string) {
	owners, numbered := map[string]bool{}, false
	for _, d := range f.triggers {
		writes := false
		for _, w := range d.Writes {
			if w.Table != table {
				continue
			}
			if w.RowID != "" && !isRowID(f.schema.Table(d.Table), w.RowID) {
				return nil
			}
			writes, owners[d.Table], numbered = true, true, numbered || w.RowID != ""
		}
		if writes && !slices.Contains(d.Reads, table) {
			names = append(names, d.Name)
		}
	}
	if numbered && len(owners) > 1 {
		return nil
	}
	return names
}

// isRowID reports whether the words of an expression in a trigger are the rowid of its row.
func isRowID(t *schema.Table, words string) bool {
	name, found := strings.CutPrefix(words, "new . ")
	if !found {
		name, found = strings.CutPrefix(words, "old . ")
	}
	return found && t != nil && t.NamesRowID(name)
}
