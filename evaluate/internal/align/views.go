package align

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// View is a view that an edit to the schema redefined. After is "" if it is gone.
type View struct{ Name, Before, After string }

// Views lists those of some views of the old schema that the new one defines otherwise, in the order of their creation.
func Views(read []*schema.Table, before, after *schema.Schema) []View {
	var views []View
	for _, old := range before.Tables {
		if !slices.Contains(read, old) {
			continue
		}
		v := View{Name: old.Name, Before: old.SQL}
		if now := after.Table(old.Name); now != nil {
			v.After = now.SQL
		}
		if syntax.Normal(v.Before) != syntax.Normal(v.After) {
			views = append(views, v)
		}
	}
	return views
}
