package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// derived is a column that a no_rows assumption ties to other rows, such as an order's total to
// the sum of its items. Chance would hardly ever keep such a rule, so the generator computes the value.
type derived struct {
	column *column
	// wrong returns the right value, and then a key, of each row that breaks the rule.
	wrong *sandbox.Stmt
}

// findDerived looks in a rule for column <> expression, or abs(column - expression) > allowance.
func (l *loader) findDerived(q *syntax.Query) {
	core := q.Root.Cores[0]
	if len(q.Root.Cores) > 1 || len(core.Results) == 0 || core.Values {
		return
	}
	for _, e := range append(core.Where.Conjuncts(), core.Having.Conjuncts()...) {
		sides := e.Args
		if e.Op == ">" && e.Args[0].Name == "abs" && len(e.Args[0].Args) == 1 {
			gap := e.Args[0].Args[0]
			if sides = gap.Args; gap.Kind != syntax.Binary || gap.Op != "-" {
				continue
			}
		} else if e.Op != "<>" && (e.Op != "IS" || !e.Not) {
			continue
		}
		for i, side := range sides {
			c := l.model.columnOf(side)
			if side.Column == nil || c == nil || c.inKey || len(c.table.keys) == 0 || sides[1-i].Kind == syntax.Literal {
				continue
			}
			results := []string{q.Text(sides[1-i].Outer)}
			for _, key := range c.table.keys[0] {
				results = append(results, schema.Quote(side.Source.Name)+"."+schema.Quote(key.Name))
			}
			// The rule's own columns stay, in front, for the clauses that name them.
			sql := q.Apply(syntax.Insert(core.Results[len(core.Results)-1].End, ", "+strings.Join(results, ", ")+" "))
			if wrong, err := l.conn.Compile(sql); err == nil {
				l.derived = append(l.derived, derived{c, wrong})
				break
			}
		}
	}
}

// derive returns the state with every derived column set right, as far as that can be done.
func (l *loader) derive(s State) State {
	if len(l.derived) == 0 {
		return s
	}
	rules := l.rules
	l.rules = nil
	defer func() { l.rules = rules }()
	for _, d := range l.derived {
		// An error here recurs when the state is tried, and is reported then.
		_, _ = l.try(s, func() (bool, error) {
			wrong, err := d.wrong.Query()
			for i := 0; err == nil && i < len(wrong.Rows); i++ {
				s = d.mend(s, wrong.Rows[i].Values())
			}
			return true, err
		})
	}
	return s
}

func (d derived) mend(s State, found []sandbox.Value) State {
	t := d.column.table
	key := t.keys[0]
	found = found[len(found)-len(key)-1:]
	i := slices.IndexFunc(s.rows, func(r row) bool {
		return r.table == t && slices.EqualFunc(key, found[1:], func(c *column, v sandbox.Value) bool { return r.values[c.slot] == v })
	})
	if v, ok := d.column.fit(found[0]); ok && i >= 0 {
		return s.with(i, s.rows[i].with(d.column, v))
	}
	return s
}
