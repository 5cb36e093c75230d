package align

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// ColumnChanges is what an edit did to the result's columns.
type ColumnChanges struct {
	Added   []string `json:"columns_added,omitempty"`
	Removed []string `json:"columns_removed,omitempty"`
	Renamed []Rename `json:"columns_renamed,omitempty"`
	// Moved is set if the columns in common come in another order.
	Moved bool `json:"columns_moved,omitempty"`
}

// Columns returns the two statements cut down to the columns that they have in common, in one order.
// Callers that read columns by name, as sqlc's code does, do not mind their order; for others, equally
// many columns pair by position. A statement that cannot be cut down leaves both as they are.
func Columns(before, after Version) (oldSQL, newSQL string, changes ColumnChanges) {
	old, _ := syntax.Parse(before.SQL, before.Schema) // Without a tree there are still the names.
	now, _ := syntax.Parse(after.SQL, after.Schema)
	partners := make([]int, len(before.Columns))
	for i := range partners {
		partners[i] = i
	}
	if after.Fields != nil || len(before.Columns) != len(after.Columns) {
		partners = Pair(columnKeys(old, before), columnKeys(now, after))
		results := outputs(now, len(after.Columns))
		// What the old schema could not hold is no old column under another name.
		pairRest(partners, len(after.Columns), func(_, k int) bool {
			return results == nil || !after.holdsNothingOld(results[k].Expr.Column)
		})
	}
	var oldKept, newKept []int
	for i, k := range partners {
		if k == Unpaired {
			changes.Removed = append(changes.Removed, before.Columns[i])
			continue
		}
		oldKept, newKept = append(oldKept, i), append(newKept, k)
		// A column without a name of its own is called by its text, which any edit changes.
		if a, b := before.Columns[i], after.Columns[k]; schema.Fold(a) != schema.Fold(b) && (isNamed(old, i, a) || isNamed(now, k, b)) {
			changes.Renamed = append(changes.Renamed, Rename{a, b})
		}
	}
	_, added := Leftovers(partners, len(after.Columns))
	for _, k := range added {
		changes.Added = append(changes.Added, after.Columns[k])
	}
	changes.Moved = !slices.IsSorted(newKept)
	oldSQL, newSQL = project(old, before, oldKept), project(now, after, newKept)
	if oldSQL == "" || newSQL == "" {
		return before.SQL, after.SQL, changes
	}
	return oldSQL, newSQL, changes
}

// ShowsMore reports whether the new version is the old one with more stored columns in its result, of which it groups none.
func ShowsMore(before, after Version) bool {
	old, oldErr := syntax.Parse(before.SQL, before.Schema)
	now, newErr := syntax.Parse(after.SQL, after.Schema)
	if oldErr != nil || newErr != nil || len(now.Writes) > 0 {
		return false
	}
	isAggregate := func(e *syntax.Expr) bool { return e.Aggregate }
	if len(now.Root.Blocks[0].GroupBy) > 0 || slices.ContainsFunc(now.Exprs, isAggregate) {
		return false
	}
	return slices.Equal(withoutStored(old), withoutStored(now))
}

// withoutStored returns the tokens of a query but for its commas, and the results that are plain columns.
func withoutStored(q *syntax.Query) (tokens []string) {
	var edits []syntax.Edit
	for _, r := range q.Root.Blocks[0].Results {
		if r.Expr.Kind == syntax.Column {
			edits = append(edits, r.Replace(""))
		}
	}
	for _, t := range syntax.Code(syntax.Numbered(q.Apply(edits...))) {
		if t.Text != "," {
			tokens = append(tokens, t.Text)
		}
	}
	return tokens
}

// outputs returns the result columns of a query or of its last write, or nil unless they are n.
func outputs(q *syntax.Query, n int) []*syntax.Result {
	if q == nil {
		return nil
	}
	c := lastOf(q).Blocks[0]
	all := c.Outputs
	if w := c.Write; w != nil {
		all = all[len(c.Results)-len(w.Returning):]
	}
	if len(all) != n || slices.ContainsFunc(all, func(r *syntax.Result) bool { return r.Expr.Kind == syntax.Star }) {
		return nil
	}
	return all
}

func isNamed(q *syntax.Query, i int, name string) bool {
	if q != nil && len(q.Writes) == 0 && i < len(q.Root.Blocks[0].Outputs) {
		return q.Root.Blocks[0].Outputs[i].Name() != ""
	}
	return len(syntax.Code(name)) == 1
}

func columnKeys(q *syntax.Query, v Version) [][]string {
	names := v.Columns
	results, items := outputs(q, len(names)), make([][]string, len(names))
	for i, name := range names {
		var field, written, origin, column, function string
		if results != nil {
			e := results[i].Expr
			if written = syntax.Normal(q.Text(e.Span)); e.Kind == syntax.Column {
				written = schema.Fold(e.Name)
			}
			if origin = written; e.Source != nil {
				origin = schema.Fold(e.Source.Name) + "." + written
			}
			if e.Column != nil && v.original(e.Column) != nil {
				column = schema.Fold(v.original(e.Column).String())
			}
			if e.Kind == syntax.Call {
				function = e.Name
			}
		}
		if v.Fields != nil {
			field = v.Fields[i]
		}
		items[i] = []string{field, schema.Fold(name) + "\x00" + origin, schema.Fold(name), origin, column, written, function}
	}
	return items
}
