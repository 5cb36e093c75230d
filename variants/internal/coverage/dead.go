package coverage

import (
	"math"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Analysis finds goals that no valid state reaches, from the bounds of numbers and from keys. It looks at one place
// of a statement, and so also serves where the prover cannot take the whole. Ask it only about goals that a search has missed.
type Analysis struct {
	Schema      *schema.Schema
	Assumptions []assume.Assumption
	Parameters  assume.Parameters
	// Typed reports whether a column holds only values of its declared type.
	Typed func(*schema.Column) bool
	// ClockPinned says that the clock has one value.
	ClockPinned bool

	columns map[*schema.Column]interval
}

// IsDead reports whether no valid state reaches a goal where that could matter.
func (a *Analysis) IsDead(g *Goal) bool {
	b := bounds{Analysis: a, budget: facts.NewBudget()}
	if g.Expr != nil {
		b.premises = premisesAt(g.Expr)
		if b.isContradictory() || b.isPassedOver(g.Expr) {
			return true
		}
		if a.ClockPinned && g.Need != Shows && readsNoInput(g.Expr) {
			return true
		}
	}
	switch g.Need {
	case True, False:
		return !b.canBe(g.Expr, g.Need == True)
	case Boundary, Arm:
		return !b.allows(g.Sides[0], "=", g.Sides[1])
	case TwoInGroup:
		return groupsOneRow(g.Block)
	case NoPartner:
		return joinsItsOwnSummary(g.Source)
	}
	return false
}

// isContradictory reports whether the premises cannot all be so.
func (b bounds) isContradictory() bool {
	for i, p := range b.premises {
		others := b
		others.premises = slices.Delete(slices.Clone(b.premises), i, i+1)
		// A condition that is not true may be NULL rather than false.
		if (p.holds || b.isNeverNull(p.Expr)) && !others.canBe(p.Expr, p.holds) {
			return true
		}
	}
	return false
}

// isPassedOver reports whether an expression lies in a fallback of coalesce(), or an arm of CASE x WHEN, that is never taken.
func (b bounds) isPassedOver(e *syntax.Expr) bool {
	for ; e.Parent != nil; e = e.Parent {
		parts, place := e.Parent.Args, slices.Index(e.Parent.Args, e)
		switch {
		case e.Parent.Is(function.Defaults) && slices.ContainsFunc(parts[:max(place, 0)], b.isNeverNull):
			return true
		case e.Parent.Op == "OF" && place > 0 && place%2 == 0 && !b.allows(parts[0], "=", parts[place-1]):
			return true
		}
	}
	return false
}

// isNeverNull is stricter than [facts.Nullable], which leaves out the NULLs of a bad operand, as in 1 / 0 and date('x').
func (a *Analysis) isNeverNull(e *syntax.Expr) bool {
	var mayMakeNull func(*syntax.Expr) bool
	mayMakeNull = func(x *syntax.Expr) bool {
		nulls := x.Function().Nulls
		return x.Target != nil && x.Target.Has(mayMakeNull) ||
			(x.Op == "/" || x.Op == "%") && x.Args[1].Value.Int() == 0 || x.Op == "->" || x.Op == "->>" ||
			x.Kind == syntax.Call && (nulls == function.Strict || nulls == function.Sometimes)
	}
	return facts.NullFrequency(e, a.worstArgument) == facts.Never && !e.Has(mayMakeNull)
}

// worstArgument returns NULL for a parameter that may be NULL, and else another value.
func (a *Analysis) worstArgument(name string) value.Value {
	rule := a.Parameters[name]
	listsNull := slices.ContainsFunc(rule.Values, func(v value.Argument) bool { return v.Value.IsNull() })
	if rule.Nullable != nil && !*rule.Nullable || len(rule.Values) > 0 && !listsNull {
		return value.Integer(0)
	}
	return value.Value{}
}

// ofParameter returns what its rule leaves of a parameter's values.
func (a *Analysis) ofParameter(name string) interval {
	rule := a.Parameters[name]
	found := anything
	if len(rule.Values) > 0 {
		found = nothing
	}
	for _, listed := range rule.Values {
		if listed.List != nil || !listed.Value.IsNull() {
			found = found.hull(number(listed.Value))
		}
	}
	if rule.Check == "" {
		return found
	}
	q, err := syntax.Parse("SELECT 1 WHERE ("+rule.Check+"\n)", nil)
	if err != nil {
		return found
	}
	isIt := func(e *syntax.Expr) bool {
		return e.Name == name && (e.Kind == syntax.Column || e.Kind == syntax.Parameter)
	}
	checked := premise{q.Root.Blocks[0].Where, true}.limits(isIt)
	if checked.high == inf && rule.Type != "integer" && rule.Type != "real" {
		return found // Text passes a lower bound.
	}
	return found.intersect(checked)
}

// ofColumn returns what the CHECKs and the assumptions leave of a column's values.
func (a *Analysis) ofColumn(c *schema.Column) interval {
	if known, ok := a.columns[c]; ok {
		return known
	}
	checks, _ := syntax.Constraints(c.Table)
	for _, rule := range a.Assumptions {
		if rule.Kind == assume.Check && a.Schema.Table(rule.Table) == c.Table {
			checks = append(checks, rule.SQL)
		}
	}
	found := anything
	for _, check := range checks {
		if q, err := syntax.Parse("SELECT 1 FROM "+schema.Quote(c.Table.Name)+" WHERE ("+check+"\n)", a.Schema); err == nil {
			found = found.intersect(premise{q.Root.Blocks[0].Where, true}.limits(func(e *syntax.Expr) bool { return e.Column == c }))
		}
	}
	switch {
	case found == anything:
	case !a.Typed(c):
		found = anything // Text passes a lower bound, and is then any number in arithmetic.
	case c.Affinity == schema.Integer:
		found = interval{math.Ceil(found.low), math.Floor(found.high)}
	}
	if a.columns == nil {
		a.columns = map[*schema.Column]interval{}
	}
	a.columns[c] = found
	return found
}

// fixesRow reports whether rows of a block that agree on some expressions are the same row.
func fixesRow(c *syntax.Block, keys []*syntax.Expr) bool {
	// Several rows can have NULL in a unique column. A subquery that groups has merged those already.
	keys = slices.DeleteFunc(slices.Clone(keys), func(key *syntax.Expr) bool {
		key = key.Unaliased()
		return key.Collated() || facts.Nullable(key) && (key.Target == nil || len(key.Target.Block.GroupBy) == 0)
	})
	return facts.Lenient.Fix(c, keys).All(c.From)
}

// groupsOneRow reports whether each group of a block has just one row.
func groupsOneRow(c *syntax.Block) bool { return fixesRow(c, c.GroupBy) }

// isOneRow reports whether each partition of a window has just one row.
func isOneRow(c *syntax.Block, w *syntax.Window) bool {
	if len(c.GroupBy) > 0 {
		return !slices.ContainsFunc(c.GroupBy, func(key *syntax.Expr) bool { return !slices.ContainsFunc(w.Partition, key.Same) })
	}
	return fixesRow(c, w.Partition)
}

// joinsItsOwnSummary reports whether a LEFT JOIN pairs a table's rows with a summary of that same table, so that each has a partner:
//
//	FROM t LEFT JOIN (SELECT k, max(x) FROM t GROUP BY k) s ON s.k = t.k
//	FROM (SELECT k, min(x) AS x FROM t GROUP BY k) s LEFT JOIN t ON t.k = s.k AND t.x = s.x
func joinsItsOwnSummary(right *syntax.Source) bool {
	var left *syntax.Source
	extremes := 0
	for _, e := range append(right.On.Conjuncts(), right.Implied...) {
		if e.Kind != syntax.Binary || e.Op != "=" {
			return false
		}
		own, other := e.Args[0], e.Args[1]
		if other.Source == right {
			own, other = other, own
		}
		if own.Source != right || other.Source == nil || other.Source.Optional || left != nil && other.Source != left {
			return false
		}
		left = other.Source
		value := other.Origin()
		if value.Is(function.Extreme) && value.Window == nil && value.Filter == nil && len(value.Block.GroupBy) > 0 {
			value = value.Args[0]
			extremes++
		}
		if !facts.IsNotNullColumn(value) || !isKeyOrUngrouped(value) && value == other.Origin() || everyValueOf(own) != value.Column {
			return false
		}
	}
	// The values of one row must be sought together: all from one source, and at most one of them an extreme.
	return right.Join == syntax.LeftJoin && left != nil && extremes <= 1 && readsOneTable(left)
}

// everyValueOf returns the column of which an expression gives every value, in the rows of its source, or nil.
func everyValueOf(e *syntax.Expr) *schema.Column {
	if e.Column != nil || e.Target == nil {
		return e.Column
	}
	c := e.Target.Block
	filters := c.Where != nil || c.Having != nil || c.Select.Limit != nil || len(c.Select.Blocks) > 1
	if filters || len(c.From) != 1 || !isKeyOrUngrouped(e.Target) {
		return nil
	}
	return everyValueOf(e.Target)
}

func isKeyOrUngrouped(e *syntax.Expr) bool {
	return e.Clause != syntax.InResult || !e.Block.Grouped() || slices.ContainsFunc(e.Block.GroupBy, e.Same)
}

func readsOneTable(s *syntax.Source) bool {
	if s.Select == nil {
		return s.Table != nil
	}
	c := s.Select.Blocks[0]
	return len(s.Select.Blocks) == 1 && len(c.From) == 1 && c.From[0].Table != nil
}
