package load

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Operations returns the operations that make a state from the empty database: inserts, parents first, and an
// update wherever a trigger lets no row begin as the state has it. The columns in filled get ordinary values too.
func (l *Loader) Operations(s model.State, filled map[*model.Table][]*model.Column) ([]operation.Operation, error) {
	steps, err := l.stepsOf(s)
	operations := []operation.Operation{}
	inserted := map[*model.Table]int{}
	for _, one := range steps {
		t := one.to.Table
		if one.set != nil {
			update := operation.Operation{Kind: operation.Update, Table: t.Name}
			update.Values = byName(model.Names(one.set), one.to.Project(one.set))
			update.Where = byName(model.Names(one.where()), one.from.Project(one.where()))
			operations = append(operations, update)
			continue
		}
		operations = append(operations, insertOf(one.to, filled[t], inserted[t]))
		inserted[t]++
		for _, x := range t.Indexes {
			operations = append(operations, operation.Operation{Kind: operation.Insert, Table: x.Declared.Name, Values: byName(x.Entry(one.to))})
		}
	}
	return operations, err
}

// insertOf leaves out the NULLs that say nothing. Place counts the earlier rows of the table.
func insertOf(r model.Row, filled []*model.Column, place int) operation.Operation {
	values := map[string]value.Value{}
	for _, c := range filled {
		values[c.Name] = c.Ordinary(place)
	}
	for _, c := range r.Table.Columns {
		if v := r.Get(c); !v.IsNull() || c.Read || c.Declared.Default != "" {
			values[c.Name] = v
		}
	}
	return operation.Operation{Kind: operation.Insert, Table: r.Table.Name, Values: values}
}

func byName(names []string, values []value.Value) map[string]value.Value {
	named := map[string]value.Value{}
	for i, name := range names {
		named[name] = values[i]
	}
	return named
}

// stepsOf returns the steps that make a state. Where triggers have a say, only loading it tells.
func (l *Loader) stepsOf(s model.State) ([]step, error) {
	order := l.parentsFirst(s)
	if slices.ContainsFunc(s.Rows, func(r model.Row) bool { return r.Table.Declared.HasTriggers() }) {
		loaded, err := l.try(s, order, l.rules, func() (bool, error) { return true, nil })
		if loaded || err != nil {
			return slices.Clone(l.steps), err
		}
	}
	steps := make([]step, len(order))
	for i, at := range order {
		steps[i].to = s.Rows[at]
	}
	return steps, nil
}

// parentsFirst keeps the order in which rows are loaded, except that it puts each after its parents.
func (l *Loader) parentsFirst(s model.State) []int {
	var order []int
	var f model.Finder
	placed := make([]bool, len(s.Rows))
	var place func(i int)
	place = func(i int) {
		if i < 0 || placed[i] {
			return
		}
		placed[i] = true
		for _, k := range s.Rows[i].Table.Parents {
			place(f.Parent(s.Rows, s.Rows[i], k))
		}
		order = append(order, i)
	}
	for _, t := range l.model.Tables {
		for i, r := range s.Rows {
			if r.Table == t && t.IsStored() {
				place(i)
			}
		}
	}
	return order
}
