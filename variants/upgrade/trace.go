package upgrade

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// matchByTrace relates the schemas as a migration does. It reports false if that does not lead from one to the other.
func (u *Upgrade) matchByTrace(ctx context.Context, script migration.Script) (bool, error) {
	if len(script.Steps) == 0 {
		return false, nil
	}
	traced, err := trace.Follow(ctx, u.Before, script, migration.Mode{})
	if err != nil {
		return false, sandbox.UnlessFailure(err)
	}
	if !hasAllOf(traced.After.Schema, u.After.Schema) {
		return false, nil
	}
	u.dataSteps = traced.Restated
	for _, t := range traced.Tables {
		u.takeSuccessors(t)
	}
	for _, t := range storedTables(u.After.Schema) {
		u.takeContent(t, traced)
	}
	return true, nil
}

// hasAllOf reports whether a schema has every table and column of another.
func hasAllOf(s, other *schema.Schema) bool {
	for _, t := range storedTables(other) {
		own := s.Table(t.Name)
		if own == nil || own.View || slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return own.Column(c.Name) == nil }) {
			return false
		}
	}
	return true
}

// inNewSchema finds a column of the trace's own new schema in the upgrade's. Either may be nil.
func (u *Upgrade) inNewSchema(c *schema.Column) *schema.Column {
	if c == nil || u.After.Schema.Table(c.Table.Name) == nil {
		return nil
	}
	return u.After.Schema.Table(c.Table.Name).Column(c.Name)
}

func (u *Upgrade) takeSuccessors(t *trace.Table) {
	if t.New == nil || u.After.Schema.Table(t.New.Name) == nil {
		return
	}
	now := u.After.Schema.Table(t.New.Name)
	u.tables[t.Old], u.tables[now] = now, t.Old
	for _, c := range t.Columns {
		if successor := u.inNewSchema(c.New); successor != nil {
			u.columns[c.Old], u.columns[successor] = successor, c.Old
		}
	}
}

func (u *Upgrade) takeContent(t *schema.Table, traced *trace.Trace) {
	own := traced.After.Schema.Table(t.Name)
	result := traced.Result(own)
	if result == nil {
		u.computedRows[t] = true
		return
	}
	u.computedRows[t] = result.Content.Computed || result.Content.From != u.tables[t]
	for _, c := range storedColumns(t) {
		values := result.Content.Columns[own.Column(c.Name).Index]
		inputs := u.inputsOf(c, traced)
		u.rewritten[c] = values.Computed && u.columns[c] != nil
		switch {
		case values.Computed || values.From != u.columns[c] || u.computedRows[t] && len(inputs) > 0:
			u.computed[c] = inputs
		case values.Fill != "":
			u.fills[c] = []string{values.Fill}
		}
		// A dropped column that only chooses the rows of an UPDATE lives on in what that assigns.
		if values.Computed && u.tables[t] != nil {
			u.computed[c] = append(u.computed[c], onlyConsulted(traced.Table(u.tables[t]))...)
		}
	}
}

// inputsOf lists the old columns that flow into a new one.
func (u *Upgrade) inputsOf(c *schema.Column, traced *trace.Trace) (inputs []*schema.Column) {
	for _, t := range traced.Tables {
		for _, old := range t.Columns {
			if slices.ContainsFunc(old.Homes, func(h trace.Home) bool { return u.inNewSchema(h.Column) == c }) {
				inputs = append(inputs, old.Old)
			}
		}
	}
	return inputs
}

func onlyConsulted(t *trace.Table) (columns []*schema.Column) {
	for _, c := range t.Columns {
		if c.Consulted && len(c.Homes) == 0 {
			columns = append(columns, c.Old)
		}
	}
	return columns
}
