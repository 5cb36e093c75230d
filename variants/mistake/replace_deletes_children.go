package mistake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

var replaceDeletesChildrenEntry = entry{suspect: replaces, rewrite: replaceDeletesChildren, Info: Info{
	Name:    "replace_deletes_children",
	Hazard:  true,
	Summary: "REPLACE deletes the old row first, which takes its children and resets the columns that it does not list.",
	Title:   "REPLACE is a delete and an insert",
	Rule: "When using REPLACE or INSERT OR REPLACE, check whether other rows refer to the row and whether every column is " +
		"listed. To change a row in place, use ON CONFLICT DO UPDATE.",
}}

func replaceDeletesChildren(p *pass) {
	for _, w := range p.Writes {
		t := w.Target.Table
		if w.Kind != syntax.InsertRows || w.Conflict != "REPLACE" || w.Input == nil || len(w.Upserts) > 0 || t == nil || t.View || t.Virtual {
			continue
		}
		set := make([]string, len(w.Inserted))
		for i, a := range w.Inserted {
			set[i] = syntax.Name(a.Name) + " = excluded." + syntax.Name(a.Name)
		}
		edits := []syntax.Edit{w.Verb.Replace("INSERT")}
		if last := w.Input.Blocks[len(w.Input.Blocks)-1]; !last.Values && last.Where == nil {
			edits = append(edits, edit.Where(p.Query, last, "TRUE")) // Without it SQLite reads ON as part of a join.
		}
		upsert := "ON CONFLICT DO UPDATE SET " + strings.Join(set, ", ")
		if p.other != nil {
			upsert = cmp.Or(upsertOf(p.other, t), upsert)
		}
		r := p.offer(append(edits, syntax.Insert(w.Input.End, " "+upsert))...)
		r.ifYes("When %s is saved again, should everything that is not given stay as it was?", t)
		child := slices.IndexFunc(t.Children, func(key *schema.ForeignKey) bool { return key.OnDelete != "NO ACTION" })
		unlisted := slices.DeleteFunc(slices.Clone(t.Columns), func(c *schema.Column) bool { return c.Generated || w.ValueOf(c.Name) != nil })
		switch {
		case child >= 0:
			r.ifYes("When %s is saved again, should it keep its %s, rather than lose them?", t, many{t.Children[child].Child})
			r.ask(nil)
		case len(unlisted) > 0:
			r.ifYes("When %s is saved again, should it keep its %s, which it is not given?", t, aside{unlisted}).ask(nil)
		}
	}
}

// upsertOf returns the clauses with which a query updates an existing row of a table, or "".
func upsertOf(q *syntax.Query, t *schema.Table) string {
	for _, w := range q.Writes {
		if w.Target.Table == t && !w.Target.Aliased && len(w.Upserts) > 0 && len(w.Upserts[0].Set) > 0 {
			return q.SQL[w.Upserts[0].Pos:w.Upserts[len(w.Upserts)-1].End]
		}
	}
	return ""
}

func replaces(c *syntax.Block) bool {
	return c.Write != nil && c.Write.Kind == syntax.InsertRows && c.Write.Conflict == "REPLACE"
}
