package align

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// View is a view that an edit to the schema redefined. After is "" if it is gone.
type View struct{ Name, Before, After string }

// Views lists the views of the old schema that the new one defines otherwise.
func Views(before, after *schema.Schema) []View {
	var views []View
	for _, old := range before.Tables {
		v := View{Name: old.Name, Before: old.SQL}
		if now := after.Table(old.Name); now != nil {
			v.After = now.SQL
		}
		if old.View && syntax.Normal(v.Before) != syntax.Normal(v.After) {
			views = append(views, v)
		}
	}
	return views
}

// WithOldViews returns those of the views that an old statement reads, itself or through other views.
// If there are any, it also writes the old bodies into the statement, so that it keeps its meaning
// on the new schema. The SQL is "" if that cannot be done.
func WithOldViews(sql string, before *schema.Schema, views []View) (string, []View) {
	if len(views) == 0 {
		return sql, nil
	}
	read := map[*schema.Table]bool{}
	addReads(read, sql, before)
	views = slices.DeleteFunc(slices.Clone(views), func(v View) bool { return !read[before.Table(v.Name)] })
	if len(views) == 0 {
		return sql, nil
	}
	q, err := syntax.Parse(sql, before)
	if err != nil {
		return "", views
	}
	inlined := q.Inlined().SQL
	clear(read)
	addReads(read, inlined, before)
	if slices.ContainsFunc(views, func(v View) bool { return read[before.Table(v.Name)] }) {
		return "", views
	}
	return inlined, views
}

// addReads marks the tables and views that some SQL names, and those that the views name in turn.
func addReads(read map[*schema.Table]bool, sql string, s *schema.Schema) {
	for _, name := range Tables(sql) {
		if t := s.Table(name); t != nil && !read[t] {
			if read[t] = true; t.View {
				addReads(read, t.SQL, s)
			}
		}
	}
}

// Tables lists the folded names that a statement takes rows from. For other SQL it lists every name.
func Tables(sql string) []string {
	q, err := syntax.Parse(sql, nil)
	if err != nil {
		names, _ := syntax.Words(sql)
		return names
	}
	var names []string
	for _, c := range q.Cores {
		for _, s := range c.From {
			if s.TableName != "" && s.CTE == nil {
				names = append(names, schema.Fold(s.TableName))
			}
		}
	}
	return names
}
