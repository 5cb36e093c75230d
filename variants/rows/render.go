package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// renderer writes an expression with a parameter for each column. An aggregate stands for
// its argument, which is what it returns for a group of one row.
type renderer struct {
	*solver
	inputs      []input
	comparisons []string
	literals    []sandbox.Value
	// sources are the calls of json_each and the like whose columns it names, and from their text.
	sources []*syntax.Source
	from    []string
	bytes   int
	// failed is set if it cannot be written out, and spans if it holds an aggregate.
	failed, spans bool
}

func (s *solver) renderer() *renderer { return &renderer{solver: s} }

func (r *renderer) finish(condition, written string) *atom {
	if r.failed || len(r.inputs) == 0 || len(r.inputs) > maxInputs {
		return nil
	}
	sql := "SELECT 1 WHERE " + condition
	if len(r.from) > 0 {
		sql, r.comparisons = "SELECT 1 FROM "+strings.Join(r.from, ", ")+" WHERE "+condition, nil
	}
	key := sql
	for _, in := range r.inputs {
		key += fmt.Sprintf(" %p", in.column)
	}
	p, known := r.predicates[key]
	if !known {
		if test, err := r.conn.Prepare(sql); err == nil {
			p = &predicate{written: written, test: test, comparisons: r.comparisons, literals: r.literals, known: map[sandbox.Value]bool{}}
		}
		r.predicates[key] = p
	}
	if p == nil {
		return nil
	}
	return &atom{r.inputs, p}
}

func (r *renderer) noteComparisons(q *syntax.Query, e *syntax.Expr) {
	for i := 1; i < len(e.Args) && (e.IsComparison() || e.Kind == syntax.Between || e.Kind == syntax.Like && i == 1); i++ {
		r.noteComparison(q, e.Args[0], e.Args[i])
	}
}

func (r *renderer) noteComparison(q *syntax.Query, left, right *syntax.Expr) {
	plain := func(x, constant *syntax.Expr) bool {
		return r.model.columnOf(x) != nil && constant.Kind == syntax.Literal
	}
	if !plain(left, right) && !plain(right, left) && left.Kind != syntax.Vector {
		r.comparisons = append(r.comparisons, r.render(q, left, nil)+", "+r.render(q, right, nil))
	}
}

func (r *renderer) render(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	if e.Kind == syntax.Column || e.Kind == syntax.Parameter {
		return r.reference(q, e, path)
	}
	var edits []syntax.Edit
	e.Walk(func(x *syntax.Expr) bool {
		switch {
		case r.failed:
		case x.Kind == syntax.Column, x.Kind == syntax.Parameter:
			edits = append(edits, x.Replace(r.reference(q, x, path)))
		case x.Aggregate && len(x.Args) > 0 && x.Name != "count":
			r.spans, edits = true, append(edits, x.Replace(r.render(q, x.Args[0], path)))
		case spansRows(x), x.Select != nil:
			r.failed = true
		case x.Kind == syntax.Literal:
			r.literals = append(r.literals, x.Value)
		default:
			return true
		}
		return false
	})
	// Columns that each use the last twice double the text at every level.
	if r.bytes += e.End - e.Pos; r.failed || r.bytes > maxAtomBytes {
		r.failed = true
		return ""
	}
	return "(" + q.Edited(e.Span, edits...) + ")"
}

func (r *renderer) reference(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	path = append(slices.Clip(path), e)
	switch {
	case e.Target != nil:
		return r.render(q, e.Target, path)
	case e.Column != nil && e.Column.Generated && r.model.byName[e.Column.Table] != nil:
		t := r.model.byName[e.Column.Table]
		if formula, err := syntax.Parse("SELECT "+t.generated[e.Column]+"\nFROM "+schema.Quote(t.Name), q.Schema); err == nil {
			return r.render(formula, formula.Root.Cores[0].Results[0].Expr, path)
		}
	case r.model.columnOf(e) != nil:
		return r.parameter(input{r.model.columnOf(e), path})
	case isJSONSource(e.Source):
		return r.element(q, e, path[:len(path)-1])
	}
	r.failed = true
	return ""
}

// element names a column of json_each, which then stands in the atom's own FROM clause.
func (r *renderer) element(q *syntax.Query, e *syntax.Expr, path []*syntax.Expr) string {
	n := slices.Index(r.sources, e.Source)
	if n < 0 {
		var args []string
		for _, arg := range e.Source.Args {
			args = append(args, r.render(q, arg, path))
		}
		n, r.sources = len(r.sources), append(r.sources, e.Source)
		r.from = append(r.from, fmt.Sprintf("%s(%s) AS element%d", e.Source.TableName, strings.Join(args, ", "), n))
	}
	return fmt.Sprintf("element%d.%s", n, schema.Quote(e.Name))
}

func (r *renderer) parameter(in input) string {
	c := in.column
	n := slices.IndexFunc(r.inputs, func(known input) bool {
		return known.column == c && (c.table.role != stored || known.path[0].Source == in.path[0].Source)
	})
	if n < 0 {
		n, r.inputs = len(r.inputs), append(r.inputs, in)
	}
	text := fmt.Sprint("?", n+1)
	// A cast gives the parameter its column's affinity, as long as it does not change the value.
	switch numeric := (c.format.kind == integerKind || c.format.kind == realKind) && !c.format.mixed; {
	case c.Affinity == schema.Text && c.format.kind != blobKind:
		text = "CAST(" + text + " AS TEXT)"
	case numeric && c.Affinity == schema.Real:
		text = "CAST(" + text + " AS REAL)"
	case numeric && c.Affinity != schema.Blob:
		text = "CAST(" + text + " AS NUMERIC)"
	}
	if c.Collation != "" {
		text += " COLLATE " + schema.Quote(c.Collation)
	}
	return "(" + text + ")"
}
