package loss

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// references finds the rows that point at another parent afterwards. Those that point at none are
// found here only if the new schema does not declare the key; otherwise SQLite's own check finds them.
func (c *comparison) references(key *schema.ForeignKey) {
	child, parent := c.trace.Table(key.Child), c.trace.Table(key.Parent)
	from, to, declared := c.successorOf(key)
	if to == nil {
		return
	}
	children, parents := c.pairingOf(child), c.pairingOf(parent)
	for i, partner := range children.partner {
		if partner == unpaired {
			continue
		}
		before, after := c.Before[child.Old][i].Values(), c.After[child.New][partner].Values()
		was := c.rowWith(c.Before, key.ParentColumns, before, key.Columns)
		if was == unpaired || slices.ContainsFunc(from, func(c *schema.Column) bool { return after[c.Index].IsNull() }) {
			continue
		}
		is, should := c.rowWith(c.After, to, after, from), parents.partner[was]
		moved := keyOf(before, placesOf(key.Columns), true) != keyOf(after, placesOf(from), true)
		h := harm.Harm{
			Cause: harm.Repointed, Table: child.Old.Name, Part: key.Columns[0].Name,
			Other: parent.Old.Name, Step: max(copyStep(parent), copyStep(child)),
		}
		switch updates := c.trace.Column(key.Columns[0]).Updates; {
		case is == unpaired && !declared:
			h = harm.Harm{Cause: harm.Dangling, Table: h.Table, Other: h.Other, Step: c.StepOfDangling(child.New, parent.Old.Name)}
		case is == unpaired:
			continue
		case is == should || should != unpaired && (!children.certain[i] || !parents.certain[was]):
			for _, column := range key.Columns {
				c.explained[cell{column, i}] = true
			}
			continue
		case moved && (should == unpaired || len(updates) > 0 && c.keepsKey(key, was, should, to)):
			continue // It was given another parent on purpose, which is a change of its value.
		case len(updates) > 0:
			h.Step = updates[0].Step
		case h.Step == trace.Never:
			h.Step = c.StepOfDangling(child.New, parent.Old.Name)
		}
		c.report(harm.Finding{Harm: h}, func() string { return c.referenceIntact(parent, was, from, to) })
	}
}

// successorOf returns the two ends of a reference in the new schema, or nil if it is no longer one between the two tables' successors.
func (c *comparison) successorOf(key *schema.ForeignKey) (from, to []*schema.Column, declared bool) {
	for i := range key.Columns {
		from, to = append(from, c.trace.Column(key.Columns[i]).New), append(to, c.trace.Column(key.ParentColumns[i]).New)
	}
	if slices.Contains(from, nil) {
		return nil, nil, false
	}
	for _, now := range from[0].Table.ForeignKeys {
		if !slices.Equal(now.Columns, from) {
			continue
		}
		if now.Parent != c.trace.Table(key.Parent).New {
			return nil, nil, false
		}
		return from, now.ParentColumns, true
	}
	if slices.Contains(to, nil) {
		return nil, nil, false
	}
	return from, to, false
}

func placesOf(columns []*schema.Column) []int {
	places := make([]int, len(columns))
	for i, c := range columns {
		places[i] = c.Index
	}
	return places
}

// rowWith returns the position of the row whose key is what another row has in some columns, or unpaired.
func (c *comparison) rowWith(state State, key []*schema.Column, row []value.Value, columns []*schema.Column) int {
	if slices.ContainsFunc(columns, func(c *schema.Column) bool { return row[c.Index].IsNull() }) {
		return unpaired
	}
	for _, loose := range []bool{false, true} {
		if found := c.find(state, key[0].Table, placesOf(key), loose, keyOf(row, placesOf(columns), loose)); len(found) > 0 {
			return found[0]
		}
	}
	return unpaired
}

// keepsKey reports whether a parent has the same key afterwards.
func (c *comparison) keepsKey(key *schema.ForeignKey, was, is int, to []*schema.Column) bool {
	return keyOf(c.Before[key.Parent][was].Values(), placesOf(key.ParentColumns),
		true) == keyOf(c.After[to[0].Table][is].Values(), placesOf(to), true)
}

// StepOfDangling returns the likeliest step to have left rows of a new table without their parent, which is given by name.
func (j *Judge) StepOfDangling(child *schema.Table, parent string) int {
	step := j.trace.Result(child).Written
	for _, t := range j.trace.Tables {
		if !slices.Contains(t.Names, schema.Fold(parent)) || t.Rebuilt && len(t.Deletes) == 0 && !j.referenced(t, child) {
			continue
		}
		if len(t.Deletes) > 0 {
			return t.Deletes[0]
		}
		for _, column := range t.Columns {
			if column.Old.PrimaryKey && len(column.Updates) > 0 {
				return column.Updates[0].Step
			}
		}
		if t.New != nil && t.Dropped != trace.Never && schema.Fold(t.New.Name) == schema.Fold(parent) {
			return copyStep(t)
		}
		step = max(step, t.Dropped)
	}
	return step
}

// referenced reports whether the old schema has a key from the predecessor of a new table to an old one.
func (j *Judge) referenced(parent *trace.Table, child *schema.Table) bool {
	return slices.ContainsFunc(j.keys, func(key *schema.ForeignKey) bool {
		return key.Parent == parent.Old && j.trace.Table(key.Child).New == child
	})
}
