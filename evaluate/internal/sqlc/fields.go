package sqlc

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Fields returns a name for the field that gets each of a statement's result columns. Two versions fill the same field
// where they have the same name: a repeated name is numbered in order, and an expression goes by its place.
func Fields(sql string, s *schema.Schema, columns []string) []string {
	fields := make([]string, len(columns))
	for i, column := range columns {
		fields[i] = schema.Fold(column)
	}
	if q, err := syntax.Parse(sql, s); err == nil {
		if own := fieldsOf(q); len(own) == len(fields) {
			fields = own
		}
	}
	if len(fields) == 1 {
		return fields // It is returned as it is, with no struct.
	}
	seen := map[string]int{}
	for i, name := range fields {
		seen[name]++
		if seen[name] > 1 {
			fields[i] = fmt.Sprintf("%s_%d", name, seen[name])
		}
	}
	return fields
}

func fieldsOf(q *syntax.Query) (fields []string) {
	block := q.Statements[len(q.Statements)-1].Blocks[0]
	embedded := map[string]bool{}
	for _, r := range block.Results {
		if r.Expr.Kind == syntax.Star && strings.HasSuffix(q.Text(r.Span), ")") {
			embedded[schema.Fold(r.Expr.Qualifier)] = true
		}
	}
	results := block.Outputs
	if w := block.Write; w != nil {
		results = results[len(block.Results)-len(w.Returning):]
	}
	for i, r := range results {
		name := nameOf(r, i)
		if table := schema.Fold(r.Expr.Qualifier); r.Pos == r.End && embedded[table] {
			name = table + "." + name
		}
		fields = append(fields, schema.Fold(name))
	}
	return fields
}

func nameOf(r *syntax.Result, place int) string {
	e := r.Expr
	switch {
	case r.Name() != "":
		return r.Name()
	case e.Kind == syntax.Cast && e.Args[0].Kind == syntax.Column:
		return e.Args[0].Name
	case e.Kind == syntax.Call && e.Name == "coalesce" && e.Args[0].Kind == syntax.Column:
		return e.Args[0].Name
	case e.Kind == syntax.Call:
		return e.Name
	}
	return fmt.Sprintf("column_%d", place+1)
}
