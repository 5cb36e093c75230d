package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/internal/coverage"
)

// builder adds rows to a draft so that a statement has something to find.
type builder struct {
	*draft
	plan *plan
	// aim, if not nil, is a goal to reach, and path the cores that lead to it. Hit is set once its core has a row.
	aim  *coverage.Goal
	path map[*syntax.Core]bool
	hit  bool

	// budget is how many more cores may be satisfied. Once it is spent, a select that has a row gets no other.
	budget    int
	satisfied map[*syntax.Select]*scope
	depth     int
	// repeats, if not 0, is how often the next core that is chosen repeats its row.
	repeats int
	// levels, if not 0, is how deep the next recursion goes.
	levels int
	// needs are the atoms that are still to be given values.
	needs []need
}

// satisfy adds the rows for a statement. Aim may be nil.
func (d *draft) satisfy(p *plan, aim *coverage.Goal, repeats int) {
	b := &builder{draft: d, plan: p, aim: aim, budget: len(p.Cores) + extraCores, repeats: repeats, satisfied: map[*syntax.Select]*scope{}}
	if aim != nil {
		b.path = p.pathTo(aim.Core)
	}
	if w := &d.sampler.weights; d.model.recursive && repeats > 0 && repeats < maxWalk && d.sampler.chance(chanceCountLevels) {
		b.levels, b.repeats, b.budget = repeats+1, 0, b.budget+repeats
		w.reuse, w.repeat = 0, 0
	}
	for _, s := range p.Statements {
		if w := s.Cores[0].Write; w != nil {
			b.satisfyWrite(w)
		} else {
			b.satisfySelect(s, nil)
		}
	}
	b.meetNeeds()
}

// leads reports whether the aim lies within or behind a select.
func (b *builder) leads(s *syntax.Select) bool {
	return s != nil && b.aim != nil && !b.hit && slices.ContainsFunc(s.Cores, func(c *syntax.Core) bool { return b.path[c] })
}

// satisfySelect adds the rows for one row of a select, and returns the scope of one of its cores.
func (b *builder) satisfySelect(s *syntax.Select, outer *scope) *scope {
	if s.Recursive && b.levels > 0 {
		if b.levels--; b.levels == 0 {
			return b.addRow(s.Cores[0], outer, nil, 0, true)
		}
		return b.addRow(s.Cores[len(s.Cores)-1], outer, nil, 0, true)
	}
	if known, entered := b.satisfied[s]; entered && b.budget <= 0 {
		return known
	}
	b.satisfied[s] = nil
	b.depth++
	defer func() { b.depth-- }()
	first := b.sampler.dice.IntN(len(s.Cores))
	if b.leads(s) {
		first = pickWhere(b.sampler, s.Cores, func(c *syntax.Core) bool { return c == b.aim.Core || b.path[c] && b.aim.Core.Select != s })
	} else if first > 0 && s.Ops[first-1].Op == "EXCEPT" && b.sampler.chance(chanceAvoidExcept) {
		first = 0
	}
	own := b.satisfyCore(s.Cores[first], outer)
	for i, c := range s.Cores {
		if i == first || !b.sampler.chance(min(chanceOtherBranch, fewBranches/float64(len(s.Cores)))) {
			continue
		}
		if other := b.satisfyCore(c, outer); b.sampler.chance(chanceSameRow) {
			for j := range min(len(c.Outputs), len(own.core.Outputs)) {
				b.unify(own.cell(own.core.Outputs[j].Expr), other.cell(c.Outputs[j].Expr))
			}
		}
	}
	b.satisfied[s] = own
	return own
}

// satisfyCore adds a row of a core and, at times, more rows that share part of it.
func (b *builder) satisfyCore(c *syntax.Core, outer *scope) *scope {
	aimed := b.aim != nil && !b.hit && b.aim.Core == c
	repeats := 0
	if aimed && (b.aim.Need == coverage.LimitCuts || b.aim.Expr != nil && b.aim.Expr.Clause == syntax.InHaving) {
		repeats, b.repeats = b.repeats, 0 // They are for this core, and not for one within it.
	}
	first := b.addRow(c, outer, nil, 0, false)
	if len(c.From) == 0 {
		return first
	}
	w := &b.sampler.weights
	if repeats == 0 && b.repeats > 0 && (c.Having != nil || c.Select.Limit != nil || (c.Grouped() || len(b.plan.core(b.solver, c).keys) > 0) && b.depth > 1 || b.sampler.chance(chanceCountHere)) {
		repeats, b.repeats = b.repeats, 0
	}
	more, bulk, grouped := max(0, repeats-1), repeats > 0, b.sampler.chance(chanceSameGroup)
	if pair := aimed && b.aim.Need == coverage.TwoInGroup; !bulk && (pair || b.sampler.chance(w.repeat)) {
		more, grouped = 1+b.sampler.dice.IntN(2), grouped || pair
	}
	// The mask says which sources keep their row, and so which join fans out.
	mask := b.fanOut(c)
	if bulk {
		saved := *w
		defer func() { *w = saved }()
		w.miss, w.reuse, w.repeat, b.budget = 0, 0, 0, b.budget+4*more
		if grouped = c.Having != nil && (!aimed || b.aim.Need != coverage.LimitCuts) || c.Select.Limit == nil; grouped {
			mask = keepGroup(c, mask)
		}
	}
	for i := 0; i < more && (b.budget > 0 || aimed); i++ {
		next := b.addRow(c, outer, first, mask, bulk)
		for _, key := range b.plan.core(b.solver, c).keys {
			if grouped {
				b.unify(first.cell(key), next.cell(key))
			}
		}
		if !bulk {
			mask = b.fanOut(c)
		}
	}
	return first
}

// fanOut chooses the sources that keep their row when a core gets another. At least one does not.
func (b *builder) fanOut(c *syntax.Core) uint64 {
	keep := b.sampler.dice.Uint64()
	if b.sampler.weights.sparse {
		keep = ^uint64(0)
	}
	return keep &^ (1 << b.sampler.dice.IntN(len(c.From)))
}

// keepGroup adds to the mask the sources whose key is what the core groups by.
func keepGroup(c *syntax.Core, mask uint64) uint64 {
	for _, key := range c.GroupBy {
		if key = key.Unaliased(); key.Column != nil && key.Column.Table.IsKey(key.Column) && len(c.From) > 1 {
			if i := slices.Index(c.From, key.Source); i >= 0 {
				mask |= 1 << i
			}
		}
	}
	return mask
}

// addRow adds a row for each source of a core, but for those that the mask keeps from another scope.
func (b *builder) addRow(c *syntax.Core, outer, like *scope, keep uint64, bulk bool) *scope {
	b.budget--
	w := &b.sampler.weights
	aimed, leading := b.aim != nil && !b.hit && b.aim.Core == c, b.aim != nil && !b.hit && b.path[c]
	b.hit = b.hit || aimed
	s := &scope{draft: b.draft, core: c, outer: outer, rows: make([]*sketch, len(c.From)), inner: make([]*scope, len(c.From))}
	for i, source := range c.From {
		switch t := b.model.tableOf(source); {
		case like != nil && keep&(1<<i) != 0:
			s.rows[i], s.inner[i] = like.rows[i], like.inner[i]
		case aimed && b.aim.Need == coverage.NoPartner && b.aim.Source == source:
		case (!bulk && !leading || len(c.From) >= manySources && !b.needsSource(source)) && len(c.From) > 1 && (b.sampler.chance(w.miss/2) || source.Join > syntax.InnerJoin && b.sampler.chance(b.chanceUnmatched(c))):
		case t != nil:
			if s.rows[i] = b.rowFor(s, t, source); s.rows[i] == nil {
				s.rows[i] = b.add(t)
				s.rows[i].distinct = bulk
			}
		case source.Select != nil && (!source.Select.Recursive || b.levels > 0 || b.leads(source.Select) || b.sampler.chance(chanceRecurse)):
			s.inner[i] = b.satisfySelect(source.Select, outer)
		}
	}
	if aimed {
		b.reach(s)
	}
	b.constrainRow(s, leading, bulk)
	return s
}

// chanceUnmatched is how often an outer join of a core gets no partner. In a very wide one only a few get any.
func (b *builder) chanceUnmatched(c *syntax.Core) float64 {
	if len(c.From) >= manySources && b.sampler.weights.sparse {
		return 1 - fewBranches/float64(len(c.From))
	}
	return chanceNoPartner
}

func (b *builder) needsSource(source *syntax.Source) bool {
	return source.Join <= syntax.InnerJoin || b.leads(source.Select) || b.aim != nil && (b.aim.Source == source ||
		b.aim.Expr.Has(func(e *syntax.Expr) bool { return e.Source == source }))
}

// rowFor returns a row that is there already for a source, or nil. A full-text index shows the row of its content.
func (b *builder) rowFor(s *scope, t *table, source *syntax.Source) *sketch {
	for i, other := range s.core.From {
		if s.rows[i] != nil && s.rows[i].table == t && other.Table != source.Table {
			return s.rows[i]
		}
	}
	return b.existing(t, b.sampler.weights.reuse)
}

// constrainRow makes a row meet its core's filters, or now and then miss one, and steers its branches.
func (b *builder) constrainRow(s *scope, leading, bulk bool) {
	p := b.plan.core(b.solver, s.core)
	for _, filter := range p.filters {
		// The rows that only fill a group keep their own values, or the group would have few distinct ones.
		// A bound on the least or the greatest is one on each of them.
		if bulk && b.sampler.weights.varied && len(filter.exprs) > 0 && filter.exprs[0].Clause == syntax.InHaving && !filter.exprs[0].Has(isExtreme) {
			continue
		}
		b.constrain(filter, s, leading || !b.sampler.chance(b.sampler.weights.miss))
	}
	share, taken := min(1, fewConditions/float64(len(p.branches))), chanceBranchTrue
	if bulk {
		taken = b.sampler.weights.share
	}
	for _, i := range b.sampler.dice.Perm(len(p.branches)) {
		if b.sampler.chance(share) && (bulk || b.sampler.chance(chanceBranch)) {
			b.constrain(b.plan.condition(b.solver, p.branches[i]), s, b.sampler.chance(taken))
		}
	}
	for _, sub := range p.subqueries {
		if b.leads(sub) || !bulk && b.sampler.chance(chanceSubquery) {
			b.satisfySelect(sub, s)
		}
	}
}

// admit adds the rows that the triggers of a new row look for in other tables.
func (d *draft) admit(row *sketch) {
	for _, p := range row.table.admissions {
		if !d.sampler.chance(chanceAdmitted) {
			continue
		}
		b := &builder{draft: d, plan: p, budget: len(p.Cores), satisfied: map[*syntax.Select]*scope{}}
		c, before := p.Root.Cores[0], len(d.sketches)
		b.constrainRow(&scope{draft: d, core: c, rows: []*sketch{row}, inner: []*scope{nil}}, true, false)
		b.meetNeeds()
		for _, added := range d.sketches[before:] {
			added.depth = row.depth + 1
		}
	}
}
