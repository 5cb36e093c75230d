package rows

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Novelty is something that a state needs and today's data never shows.
type Novelty struct {
	Description string
	// Assumption holds today, and would rule the state out.
	Assumption assume.Assumption
}

// oddity is a feature of a state that may be a novelty, and the state without it.
type oddity struct {
	Novelty
	cured func() State
	// worthRows says that the cure is taken even if it adds rows.
	worthRows bool
}

// Polish shrinks a state, makes its values as plain as the test allows, and lists the novelties that remain.
func (g *Generator) Polish(s State, test Test) (State, []Novelty, error) {
	saved := g.sampler.weights
	defer func() { g.sampler.weights = saved }()
	g.sampler.weights = trialWeights{spread: plainValues, relaxed: s.relaxed}
	r := &reducer{Generator: g, state: s, test: test}
	r.shrink()
	r.cells = 0
	for round := 0; round < 3 && len(r.state.rows) <= maxPolished; round++ {
		adopted := r.adopted
		r.simplify()
		cured := slices.ContainsFunc(r.oddities(), func(o oddity) bool {
			return o.worthRows && r.neverSeen(o.Assumption) && r.adopt(o.cured())
		})
		before := len(r.state.rows)
		if r.adopted == adopted {
			break
		}
		if r.shrink(); !cured && before == len(r.state.rows) {
			break
		}
	}
	novelties := []Novelty{}
	for _, o := range r.oddities() {
		// Today's data is asked last, as that may scan a large table.
		if (o.cured == nil || o.worthRows || r.tired() || !r.passes(o.cured())) && r.neverSeen(o.Assumption) {
			novelties = append(novelties, o.Novelty)
		}
	}
	return r.state, novelties, r.err
}

// Avoid steers later states away from the NULLs among some novelties, and from NULL parameters.
func (g *Generator) Avoid(novelties []Novelty) {
	for _, n := range novelties {
		if a := n.Assumption; a.Kind == assume.NotNull {
			t := g.model.schema.Table(a.Table)
			g.model.byName[t].byColumn[t.Column(a.Columns[0])].nullable = false
		}
	}
	for _, c := range g.model.parameters {
		c.nullable = c.nullable && c.listed != nil
	}
	g.last, g.loader.valid, g.kept, g.active, g.queued = State{}, State{}, nil, nil, nil
}

func notNull(c *column) assume.Assumption {
	return assume.Assumption{Kind: assume.NotNull, Table: c.table.Name, Columns: []string{c.Name}}
}

func (r *reducer) oddities() []oddity {
	var list []oddity
	links := slices.Clone(r.model.joins)
	for _, t := range r.model.tables {
		if !t.read || t.role != stored {
			continue
		}
		if r.state.Len() == 0 {
			rule := assume.Assumption{Kind: assume.NoRows, SQL: "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM " + schema.Quote(t.Name) + ")"}
			list = append(list, oddity{Novelty: Novelty{"no rows at all in " + t.Name, rule}})
		}
		for _, c := range t.columns {
			if c.read && c.Column != rowID {
				list = append(list, r.cellOddities(c)...)
			}
		}
		links = append(links, t.parents...)
	}
	for _, k := range links {
		if k.parent.read && k.from[0].read {
			list = append(append(list, r.selfParents(k)...), r.unmatched(k)...)
			list = append(list, r.unmatched(&link{child: k.parent, parent: k.child, from: k.to, to: k.from})...)
		}
	}
	return list
}

func (r *reducer) cellOddities(c *column) []oddity {
	s := r.state
	value := func(i int) sandbox.Value { return s.rows[i].values[c.slot] }
	check := func(test string) assume.Assumption {
		return assume.Assumption{Kind: assume.Check, Table: c.table.Name, SQL: schema.Quote(c.Name) + test}
	}
	var list []oddity
	if !slices.ContainsFunc(s.rows, func(one row) bool { return one.table == c.table }) {
		return nil
	}
	for _, kind := range []struct {
		description string
		assumption  assume.Assumption
		shows       func(i int) bool
	}{
		{"a first NULL in %s", notNull(c), func(i int) bool { return value(i).IsNull() }},
		{"a first repeated value in %s", assume.Assumption{Kind: assume.Unique, Table: c.table.Name, Columns: []string{c.Name}},
			func(i int) bool { return s.repeats(i, c) }},
		{"a first negative value in %s", check(" >= 0"), func(i int) bool { return value(i).Float() < 0 }},
		{"a first zero in %s", check(" <> 0"), func(i int) bool { return value(i).IsNumber() && value(i).Float() == 0 }},
		{"a first empty text in %s", check(" <> ''"), func(i int) bool { return value(i) == sandbox.Text("") }},
	} {
		var showing []int
		for i, one := range s.rows {
			if one.table == c.table && kind.shows(i) {
				showing = append(showing, i)
			}
		}
		if len(showing) == 0 {
			continue
		}
		list = append(list, oddity{
			Novelty: Novelty{fmt.Sprintf(kind.description, c.Column), kind.assumption}, worthRows: kind.assumption.Kind == assume.NotNull,
			cured: func() State {
				d := r.newDraft(s)
				for n, i := range showing {
					d.sketches[i].cells[c.slot].value = c.invent(s.Len() + n)
				}
				return d.finish()
			},
		})
	}
	return list
}

// selfParents finds a row that refers to itself, such as an employee who is their own manager.
func (r *reducer) selfParents(k *link) []oddity {
	if k.child != k.parent || len(k.from) > 1 || !slices.ContainsFunc(r.state.rows, func(one row) bool { return one.table == k.child && one.agrees(k.from, one, k.to) }) {
		return nil
	}
	s, c := r.state, k.from[0]
	rule := assume.Assumption{Kind: assume.Check, Table: k.child.Name, SQL: schema.Quote(c.Name) + " <> " + schema.Quote(k.to[0].Name)}
	return []oddity{{
		Novelty: Novelty{fmt.Sprintf("a first row whose %s points at the row itself", c.Column), rule}, worthRows: true,
		cured: func() State {
			d := r.newDraft(s)
			for i, one := range s.rows {
				if one.table == k.child && one.agrees(k.from, one, k.to) {
					d.sketches[i].cells[c.slot].value = c.invent(s.Len() + i)
				}
			}
			return d.finish()
		},
	}}
}

// unmatched finds rows that have no partner along a link.
func (r *reducer) unmatched(k *link) []oddity {
	var f finder
	s := r.state
	alone := slices.DeleteFunc(slices.Clone(s.rows), func(one row) bool {
		return one.table != k.child || !one.has(k.from) || s.parentOf(&f, one, k) >= 0
	})
	if len(alone) == 0 {
		return nil
	}
	rule := assume.Assumption{Kind: assume.References, Table: k.child.Name, Parent: k.parent.Name}
	for i := range k.from {
		rule.Columns, rule.ParentColumns = append(rule.Columns, k.from[i].Name), append(rule.ParentColumns, k.to[i].Name)
	}
	return []oddity{{
		Novelty: Novelty{fmt.Sprintf("a first value of %s that is not in %s", k.from[0].Column, k.to[0].Column), rule},
		cured: func() State {
			d := r.newDraft(s)
			for _, one := range alone {
				partner := d.add(k.parent)
				for i, to := range k.to {
					partner.cells[to.slot] = cell{column: to, value: one.values[k.from[i].slot], set: true, shared: true}
				}
			}
			return d.finish()
		},
	}}
}
