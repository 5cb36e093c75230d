package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Import returns the state that some operations make, as far as the statements can see it,
// with whatever else its rows need.
func (g *Generator) Import(operations []operation.Operation) State {
	return g.ImportWith(operations, nil)
}

// ImportWith is Import with values for some of the parameters.
func (g *Generator) ImportWith(operations []operation.Operation, parameters value.Parameters) State {
	g.sampler.weights, g.sampler.serial = trialWeights{spread: plainValues}, plainValues
	d := g.newDraft(State{})
	for _, o := range operations {
		switch t := g.model.byName[g.model.schema.Table(o.Table)]; {
		case t == nil:
		case o.Kind == operation.Insert:
			s := d.add(t)
			s.settled = true
			for i, c := range t.columns {
				if v, given := o.Values[c.Name]; given || c.nullable && c.Default == "" {
					s.cells[i].assign(v)
				}
			}
		case o.Kind == operation.Update:
			d.importUpdate(t, o)
		}
	}
	for _, t := range g.model.tables {
		for i := 0; i < len(t.columns) && t.role != stored; i++ {
			a, given := parameters[t.columns[i].Name]
			if given && t.role == scalars {
				d.parameter(t.columns[i]).assign(a.Value)
			}
			for _, v := range a.List {
				d.parameter(t.columns[i]).assign(v)
			}
		}
	}
	return d.finish()
}

func (d *draft) importUpdate(t *table, o operation.Operation) {
	for _, s := range d.sketches {
		if s.table != t || slices.ContainsFunc(t.columns, func(c *column) bool { v, named := o.Where[c.Name]; return named && s.cells[c.slot].value != v }) {
			continue
		}
		for _, c := range t.columns {
			if v, given := o.Values[c.Name]; given {
				s.cells[c.slot] = cell{column: c, value: v, set: true}
			}
		}
	}
}

// Operations returns the operations that make the state from the empty database: inserts, parents
// first, and an update wherever a trigger lets no row begin as the state has it.
//
// With fillUnread they also fill the columns that no statement reads but that today's rows always fill,
// in tables narrow enough to stay readable. Nobody has tried those values, so replay the result.
func (g *Generator) Operations(s State, fillUnread bool) ([]operation.Operation, error) {
	steps, err := g.stepsOf(s)
	operations := []operation.Operation{}
	unread, count := map[*table][]*column{}, map[*table]int{}
	for i := 0; i < len(steps) && err == nil; i++ {
		from, r, t := steps[i].from, steps[i].to, steps[i].to.table
		if from.table != nil {
			operations = append(operations, operation.Operation{
				Kind: operation.Update, Table: t.Name, Values: byName(steps[i].changed(), r), Where: byName(from.identity(), from),
			})
			continue
		}
		if fillUnread && count[t] == 0 {
			unread[t], err = g.unreadColumns(t)
		}
		values := map[string]sandbox.Value{}
		for _, c := range unread[t] {
			values[c.Name] = c.invent(count[t])
		}
		for _, c := range t.columns {
			if v := r.values[c.slot]; !v.IsNull() || c.read || c.Default != "" {
				values[c.Name] = v
			}
		}
		count[t]++
		operations = append(operations, operation.Operation{Kind: operation.Insert, Table: t.Name, Values: values})
		for _, x := range t.indexes {
			entry := operation.Operation{Kind: operation.Insert, Table: x.Name, Values: map[string]sandbox.Value{}}
			names, values := x.entry(r)
			for j, name := range names {
				entry.Values[name] = values[j]
			}
			operations = append(operations, entry)
		}
	}
	return operations, err
}

func byName(columns []*column, r row) map[string]sandbox.Value {
	values := map[string]sandbox.Value{}
	for _, c := range columns {
		values[c.Name] = r.values[c.slot]
	}
	return values
}

// stepsOf returns the steps that make a state. Where triggers have a say, only loading it tells.
func (g *Generator) stepsOf(s State) ([]step, error) {
	order := g.parentsFirst(s)
	if slices.ContainsFunc(s.rows, func(r row) bool { return r.table.HasTriggers }) {
		if loaded, err := g.loader.tryInOrder(s, order, func() (bool, error) { return true, nil }); loaded || err != nil {
			return slices.Clone(g.loader.steps), err
		}
	}
	steps := make([]step, len(order))
	for i, at := range order {
		steps[i].to = s.rows[at]
	}
	return steps, nil
}

// parentsFirst keeps the order in which rows are loaded, except that it puts each after its parents.
func (g *Generator) parentsFirst(s State) []int {
	var order []int
	var f finder
	placed := make([]bool, len(s.rows))
	var place func(i int)
	place = func(i int) {
		if i < 0 || placed[i] {
			return
		}
		placed[i] = true
		for _, k := range s.rows[i].table.parents {
			if s.rows[i].has(k.from) {
				place(s.parentOf(&f, s.rows[i], k))
			}
		}
		order = append(order, i)
	}
	for _, t := range g.model.tables {
		for i, r := range s.rows {
			if r.table == t && t.role == stored {
				place(i)
			}
		}
	}
	return order
}

func (g *Generator) unreadColumns(t *table) ([]*column, error) {
	if len(t.Columns) > widestFilled {
		return nil, nil
	}
	var unread []*column
	for _, declared := range t.Columns {
		c := t.byColumn[declared]
		if declared.Generated || declared.Hidden || declared.Default != "" || c != nil && (c.read || c.linked || !c.nullable || c.guarded) {
			continue
		}
		p, err := g.today.profile(declared, false)
		if err != nil {
			return nil, err
		}
		if c == nil && p.full {
			c = &column{Column: declared, table: t, kin: &[]*column{}}
			if err := g.chooseFormat(g.loader.conn, c); err != nil {
				return nil, err
			}
		}
		if p.full {
			unread = append(unread, c)
		}
	}
	return unread, nil
}
