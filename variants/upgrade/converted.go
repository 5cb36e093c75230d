package upgrade

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// converted returns the old columns behind those that the migration rewrites, and that a statement compares with a constant.
func (u *Upgrade) converted(now *Usage) (columns []*schema.Column) {
	q, err := syntax.Parse(now.SQL, u.After.Schema)
	if err != nil {
		return nil
	}
	isConstant := func(e *syntax.Expr) bool { return e.Kind == syntax.Literal && !e.Value.IsNull() }
	for _, e := range q.Inlined().Exprs {
		if !facts.IsPredicate(e) || !slices.ContainsFunc(e.Args, isConstant) {
			continue
		}
		for _, operand := range e.Args {
			if c := operand.Origin().Column; u.rewritten[c] {
				columns = appendNew(columns, u.columns[c])
			}
		}
	}
	return columns
}
