package load

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// derived is a column that a no_rows assumption ties to other rows, such as an order's total to
// the sum of its items. Chance would hardly ever keep such a rule, so the value is computed.
type derived struct {
	column *model.Column
	// wrong ends with the right value, and then a key, of each row that breaks the rule.
	wrong *sandbox.Stmt
}

// findDerived looks in a rule, which may be nil, for a column that must equal an expression.
func (l *Loader) findDerived(q *syntax.Query) {
	if q == nil {
		return
	}
	block := q.Root.Blocks[0]
	if len(q.Root.Blocks) > 1 || len(block.Results) == 0 || block.Values {
		return
	}
	for _, e := range append(block.Where.Conjuncts(), block.Having.Conjuncts()...) {
		sides := unequalSides(e)
		for i, side := range sides {
			if d, ok := l.derivedBy(q, side, sides[1-i]); ok {
				l.derived = append(l.derived, d)
				break
			}
		}
	}
}

// unequalSides returns the sides of a <> b, a IS NOT b or abs(a - b) > allowance, and nil for anything else.
func unequalSides(e *syntax.Expr) []*syntax.Expr {
	if e.Op == "<>" || e.Op == "IS" && e.Not {
		return e.Args
	}
	if e.Op != ">" || e.Args[0].Name != "abs" || len(e.Args[0].Args) != 1 {
		return nil
	}
	if gap := e.Args[0].Args[0]; gap.Kind == syntax.Binary && gap.Op == "-" {
		return gap.Args
	}
	return nil
}

func (l *Loader) derivedBy(q *syntax.Query, named, formula *syntax.Expr) (derived, bool) {
	c := l.model.ColumnOf(named)
	if named.Column == nil || c == nil || c.InKey || len(c.Table.Keys) == 0 || formula.Kind == syntax.Literal {
		return derived{}, false
	}
	added := []string{q.Text(formula.Outer)}
	for _, key := range c.Table.Keys[0] {
		added = append(added, schema.Quote(named.Source.Name)+"."+schema.Quote(key.Name))
	}
	// The rule's own columns stay, in front, for the clauses that name them.
	results := q.Root.Blocks[0].Results
	sql := q.Apply(syntax.Insert(results[len(results)-1].End, ", "+strings.Join(added, ", ")+" "))
	wrong, err := l.conn.Compile(sql, sandbox.Allow{})
	return derived{c, wrong}, err == nil
}

// Derive returns the state with every derived column set right, as far as that can be done.
func (l *Loader) Derive(s model.State) model.State {
	for _, d := range l.derived {
		// An error here recurs when the state is tried, and is reported then.
		_, _ = l.try(s, l.order(s), nil, func() (bool, error) {
			wrong, err := d.wrong.Query()
			if err != nil {
				return false, err
			}
			for _, found := range wrong.Rows {
				s = d.mend(s, found.Values())
			}
			return true, nil
		})
	}
	return s
}

func (d derived) mend(s model.State, found []value.Value) model.State {
	t := d.column.Table
	key := t.Keys[0]
	found = found[len(found)-len(key)-1:]
	i := slices.IndexFunc(s.Rows, func(r model.Row) bool { return r.Table == t && slices.Equal(r.Project(key), found[1:]) })
	if v, ok := d.column.Fit(found[0]); ok && i >= 0 {
		return s.WithValue(i, d.column, v)
	}
	return s
}
