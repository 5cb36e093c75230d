package aim

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Computed returns a query of the old rows for each expression that a new index or generated column works out, since that may fail.
func Computed(t *trace.Trace, script migration.Script) (queries []string) {
	ask := func(result *trace.Result, expression string) {
		if result != nil && result.Rows != "" && len(syntax.Code(expression)) > 1 {
			queries = append(queries, "SELECT "+expression+" FROM "+result.Rows+" AS "+schema.Quote(result.Table.Name))
		}
	}
	for _, step := range script.Steps {
		if index := syntax.ChangeOf(step.SQL); index.Kind == syntax.CreateIndex {
			for _, term := range append(index.Terms, index.Condition) {
				ask(t.Result(t.After.Schema.Table(index.Table)), term)
			}
		}
	}
	for _, result := range t.Results {
		into := targetOf(t, result)
		_, generated := syntax.Constraints(result.Table)
		for _, c := range result.Table.Columns {
			if c.Generated && (into.old == nil || !strings.Contains(into.old.SQL, generated[c])) {
				ask(result, generated[c])
			}
		}
	}
	return queries
}

// Premises lists what the data steps take for granted: that what they read as a document or a time is one,
// and that the rows which they add are not there yet.
func Premises(before *schema.Schema, t *trace.Trace) (premises []assume.Assumption) {
	for _, sql := range t.Restated {
		q, err := syntax.Parse(sql, before)
		if err != nil {
			continue
		}
		premises = append(premises, formats(q)...)
		for _, w := range q.Writes {
			premises = append(premises, unseeded(w)...)
		}
	}
	return premises
}

// Conditions says, for each condition by which a step picks rows of one table, that no row meets it.
// If copied is set it says instead that every row of the given table does, so that a copy leaves none out.
func Conditions(before *schema.Schema, t *trace.Trace, table *schema.Table, copied bool) (assumptions []assume.Assumption) {
	for _, sql := range t.Restated {
		q, err := syntax.Parse(sql, before)
		if err != nil || copied == (len(q.Writes) > 0) {
			continue
		}
		for _, block := range q.Blocks {
			if len(block.From) != 1 || block.From[0].Table == nil || block.Where == nil || copied && block.From[0].Table != table {
				continue
			}
			condition := q.Text(block.Where.Outer)
			if copied {
				condition = "(" + condition + ") IS NOT TRUE"
			}
			query := "SELECT 1 FROM " + q.Text(block.From[0].Span) + " WHERE " + condition
			assumptions = append(assumptions, assume.Assumption{Kind: assume.NoRows, SQL: query})
		}
	}
	return assumptions
}

func formats(q *syntax.Query) (premises []assume.Assumption) {
	eachFormatted(q, func(e *syntax.Expr, kind function.Kind) {
		holds := func(text string) string {
			if kind == function.JSON {
				return "json_valid(" + text + ")"
			}
			return text + " IS NULL OR julianday(" + text + ") IS NOT NULL"
		}
		if c := e.Origin().Column; c != nil && c.Affinity != schema.Integer && c.Affinity != schema.Real {
			premises = append(premises, assume.Assumption{Kind: assume.Check, Table: c.Table.Name, SQL: holds(syntax.Name(c.Name))})
		} else if read := textsIn(e); c == nil && len(read) > 0 {
			query := "SELECT 1 FROM " + q.Text(read[0].Source.Span) + " WHERE NOT (" + holds(q.Text(e.Outer)) + ")"
			premises = append(premises, assume.Assumption{Kind: assume.NoRows, SQL: query})
		}
	})
	return premises
}

// eachFormatted visits the expressions that are read as a document or as a time.
func eachFormatted(q *syntax.Query, visit func(*syntax.Expr, function.Kind)) {
	for _, e := range q.Exprs {
		for i, arg := range e.Args {
			if kind := e.Function().Arg(i); kind == function.JSON || kind == function.Time {
				visit(arg, kind)
			}
		}
		if strings.HasPrefix(e.Op, "->") {
			visit(e.Args[0], function.JSON)
		}
	}
	for _, block := range q.Blocks {
		for _, s := range block.From {
			if len(s.Args) > 0 && strings.HasPrefix(schema.Fold(s.TableName), "json") {
				visit(s.Args[0], function.JSON)
			}
		}
	}
}

// textsIn returns the references to columns of text in an expression.
func textsIn(e *syntax.Expr) (read []*syntax.Expr) {
	e.Walk(func(x *syntax.Expr) bool {
		if x.Column != nil && x.Source != nil && x.Column.Affinity == schema.Text {
			read = append(read, x)
		}
		return true
	})
	return read
}
