package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// plan is a statement made ready to be satisfied. Its parts are worked out when first needed.
type plan struct {
	*syntax.Query
	cores      map[*syntax.Core]*corePlan
	conditions map[*syntax.Expr]*condition
	equalities map[[2]*syntax.Expr]*condition
	// paths holds, for a core, the cores through which its rows reach the result.
	paths map[*syntax.Core]map[*syntax.Core]bool
	users map[*syntax.Select][]*syntax.Core
}

// corePlan is what the rows of one core should do.
type corePlan struct {
	// filters let a row through; branches are conditions elsewhere, as in CASE, that may go either way.
	filters  []*condition
	branches []*syntax.Expr
	// subqueries stand outside any condition.
	subqueries []*syntax.Select
	// keys make its groups and the partitions of its windows.
	keys []*syntax.Expr
}

// condition is something that rows can be made to meet or to miss.
type condition struct {
	// exprs are the conditions of the statement that it stands for.
	exprs []*syntax.Expr
	// op is AND, OR or NOT over parts; otherwise it is an atom, an equality or a subquery.
	op    string
	parts []*condition
	atom  *atom
	// equal holds two expressions that it makes equal. If loose, equality is only its boundary.
	equal []*syntax.Expr
	loose bool
	// subqueries need rows for it to hold. If it is negated, their rows make it fail.
	subqueries []*syntax.Select
	negated    bool
}

// newPlan returns nil for a nil query.
func newPlan(q *syntax.Query) *plan {
	if q == nil {
		return nil
	}
	return &plan{
		Query: q, cores: map[*syntax.Core]*corePlan{}, conditions: map[*syntax.Expr]*condition{},
		equalities: map[[2]*syntax.Expr]*condition{}, paths: map[*syntax.Core]map[*syntax.Core]bool{},
	}
}

func (p *plan) core(s *solver, c *syntax.Core) *corePlan {
	if known := p.cores[c]; known != nil {
		return known
	}
	made := &corePlan{filters: p.conjunction(s, append(c.Conditions(), c.Having.Conjuncts()...)), keys: slices.Clone(c.GroupBy)}
	var values []*syntax.Expr
	for _, r := range c.Results {
		values = append(values, r.Expr)
	}
	for _, term := range c.Select.OrderBy {
		values = append(values, term.Expr)
	}
	for i, e := range slices.Concat(values, c.Conditions(), c.GroupBy, []*syntax.Expr{c.Having}) {
		e.Walk(func(x *syntax.Expr) bool {
			if x.Select != nil && i < len(values) {
				made.subqueries = append(made.subqueries, x.Select)
			}
			if x.Window != nil && len(c.GroupBy) == 0 {
				made.keys = append(made.keys, x.Window.Partition...)
			}
			if isBranch(x, i < len(values)) {
				made.branches = append(made.branches, x)
			}
			return true
		})
	}
	for _, source := range c.From {
		if len(source.Args) > 0 && source.Table != nil && len(source.Table.Columns) > 0 {
			hidden := &syntax.Expr{Kind: syntax.Column, Source: source, Column: source.Table.Columns[len(source.Table.Columns)-1]}
			if a := s.newSearch(hidden, source.Args[0]); a != nil {
				made.filters = append(made.filters, &condition{atom: a})
			}
		}
	}
	p.cores[c] = made
	return made
}

// pathTo returns the cores that must have a row for one of the given core to count.
func (p *plan) pathTo(c *syntax.Core) map[*syntax.Core]bool {
	if p.paths[c] == nil {
		if p.users == nil {
			p.users = coverage.Users(p.Query)
		}
		path := map[*syntax.Core]bool{c: true}
		for queue := []*syntax.Core{c}; len(queue) > 0; queue = queue[1:] {
			for _, user := range p.users[queue[0].Select] {
				if !path[user] {
					path[user], queue = true, append(queue, user)
				}
			}
		}
		p.paths[c] = path
	}
	return p.paths[c]
}

// isBranch reports whether e is a whole condition that is used as a value.
func isBranch(e *syntax.Expr, inResult bool) bool {
	if !coverage.IsPredicate(e) && !coverage.IsLogic(e) && e.Kind != syntax.IsNull {
		return false
	}
	return e.Parent == nil && inResult || e.Parent != nil && !coverage.IsLogic(e.Parent)
}

// conjunction joins the conditions on one column, or one element of a document, into one atom, so that a range is met as a whole.
func (p *plan) conjunction(s *solver, conditions []*syntax.Expr) []*condition {
	var groups [][]*syntax.Expr
	places := map[subject]int{}
	for _, e := range conditions {
		only, sole := subjectOf(e)
		if i, known := places[only]; known && sole {
			groups[i] = append(groups[i], e)
			continue
		}
		if sole {
			places[only] = len(groups)
		}
		groups = append(groups, []*syntax.Expr{e})
	}
	var list []*condition
	for _, group := range groups {
		if len(group) > 1 {
			if a := s.newAtom(p.Query, group...); a != nil {
				if s.solve(a); len(a.yes) > 0 {
					list = append(list, &condition{exprs: group, atom: a})
					continue
				}
			}
		}
		for _, e := range group {
			list = append(list, p.condition(s, e))
		}
	}
	return list
}

// subject is a column of a source, or any column of json_each.
type subject struct {
	source *syntax.Source
	name   string
}

// subjectOf returns the one column that a condition is about, if there is just one.
func subjectOf(e *syntax.Expr) (only subject, sole bool) {
	mixed := e.Op == "MATCH" || e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return x.Select != nil || x.Aggregate || x.Kind == syntax.Parameter && !e.Has(func(y *syntax.Expr) bool { return isJSONSource(y.Source) })
		}
		own := subject{source: x.Source, name: schema.Fold(x.Name)}
		if isJSONSource(x.Source) {
			own.name = ""
		}
		if !sole {
			only, sole = own, true
		}
		return own != only
	})
	return only, sole && !mixed
}

func (p *plan) condition(s *solver, e *syntax.Expr) *condition {
	if p.conditions[e] == nil {
		p.conditions[e] = p.newCondition(s, e)
		p.conditions[e].exprs = []*syntax.Expr{e}
	}
	return p.conditions[e]
}

func (p *plan) newCondition(s *solver, e *syntax.Expr) *condition {
	switch {
	case e.Op == "AND":
		return &condition{op: e.Op, parts: p.conjunction(s, e.Conjuncts())}
	case coverage.IsLogic(e):
		c := &condition{op: e.Op}
		for _, part := range operandsOf(e, e.Op) {
			c.parts = append(c.parts, p.condition(s, part))
		}
		return c
	}
	c := &condition{negated: e.Not || e.Op == "<>"}
	e.Walk(func(x *syntax.Expr) bool {
		if x.Select != nil {
			c.subqueries = append(c.subqueries, x.Select)
		}
		return true
	})
	switch {
	case e.Kind == syntax.In && e.Select != nil:
		if c.atom = s.newMembership(p.Query, e); c.atom != nil {
			s.solve(c.atom)
			return &condition{atom: c.atom}
		}
		c.equal = []*syntax.Expr{e.Args[0], e}
	case e.Kind == syntax.In && len(e.Args) == 2 && e.Args[1].Kind == syntax.Parameter:
		c.equal = e.Args
	case e.IsComparison() && (len(c.subqueries) > 0 || e.Args[0].Kind == syntax.Vector):
		c.equal, c.loose = e.Args, e.Op != "=" && e.Op != "<>" && e.Op != "IS"
	case (e.Op == "=" || e.Op == "IS") && s.carriesColumn(e.Args[0]) && s.carriesColumn(e.Args[1]):
		c.equal = e.Args
	}
	if len(c.equal)+len(c.subqueries) > 0 || e.Pos == e.End {
		return c
	}
	if c.atom = s.newAtom(p.Query, e); c.atom != nil {
		c.negated = false
		s.solve(c.atom)
	} else if e.IsComparison() {
		c.equal, c.loose = e.Args, e.Op != "="
	}
	return c
}

// operandsOf flattens a chain of ORs, so that the last of many is chosen as often as the first.
func operandsOf(e *syntax.Expr, op string) (operands []*syntax.Expr) {
	for _, arg := range e.Args {
		if op == "OR" && arg.Op == op {
			operands = append(operands, operandsOf(arg, op)...)
		} else {
			operands = append(operands, arg)
		}
	}
	return operands
}

// equality returns the condition that two expressions are equal.
func (p *plan) equality(s *solver, sides [2]*syntax.Expr) *condition {
	if p.equalities[sides] != nil {
		return p.equalities[sides]
	}
	c := &condition{equal: sides[:]}
	if !s.carriesColumn(sides[0]) || !s.carriesColumn(sides[1]) {
		if c.atom = s.newEquality(p.Query, sides); c.atom != nil {
			s.solve(c.atom)
		}
	}
	for _, side := range sides {
		if side.Select != nil {
			c.subqueries = append(c.subqueries, side.Select)
		}
	}
	p.equalities[sides] = c
	return c
}

// carrier returns the operand whose value an expression passes on, at least for a single row, or nil.
func carrier(e *syntax.Expr) *syntax.Expr {
	passes := []string{"min", "max", "avg", "sum", "total", "coalesce", "ifnull", "lower", "upper", "trim"}
	if len(e.Args) > 0 && (e.Kind == syntax.Collate || e.Kind == syntax.Cast || e.Kind == syntax.Call && slices.Contains(passes, e.Name)) {
		return e.Args[0]
	}
	return nil
}

// carried follows carriers, subqueries and aliases back to the value that an expression passes on.
func carried(e *syntax.Expr) *syntax.Expr {
	for e = e.Origin(); carrier(e) != nil; {
		e = carrier(e).Origin()
	}
	return e
}

func (s *solver) carriesColumn(e *syntax.Expr) bool { return s.model.columnOf(carried(e)) != nil }
