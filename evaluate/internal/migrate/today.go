package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// tryToday migrates a copy of the user's rows, and counts for each harm. Found gives the place in the report of those with a witness.
func (p *plan) tryToday(whole *snapshot.Database, found map[harm.Harm]int, report *Report) error {
	if hasRows, err := whole.HasRows(p.ctx); !hasRows {
		return err
	}
	s, err := sandbox.Run(p.ctx, whole.Image, p.options(false), func(conn *sandbox.Conn) (state, error) {
		s, err := p.stateOf(conn, nil)
		if err == nil {
			err = p.indexChildren(conn)
		}
		s.image = conn.Image()
		return s, err
	})
	today, counts := &Today{}, map[int]int{}
	for i := 0; i < len(p.distinct) && err == nil; i++ {
		var findings []harm.Finding
		findings, _, err = p.try(s, p.distinct[i], nil)
		sums := map[harm.Kind]int{}
		for _, f := range findings {
			place, known := placeOf(found, f.Harm)
			if !known && f.Unsure {
				continue // The search found this conversion to lose nothing.
			}
			if !known {
				place, found[f.Harm] = len(report.Harms), len(report.Harms)
				report.Harms = append(report.Harms, p.describe(f))
			}
			counts[place] = max(counts[place], f.Rows)
			sums[f.Kind()] += f.Rows
		}
		today.add(sums)
	}
	if failure := sandbox.AsFailure(err); failure != nil {
		return fmt.Errorf("on a copy of today's rows it did not finish; raise the limit, or give the schema alone: %w", err)
	}
	for h, place := range found {
		// A harm that shows but cannot be counted gets no number, and nor does one that a failure may hide.
		if rows, shows := counts[place]; today.Fails && sharesItsStep(h, found) {
			report.Harms[place].RowsToday = p.countBreaches(s, h)
		} else if rows > 0 || !shows && !today.Fails {
			report.Harms[place].RowsToday = &rows
		}
	}
	report.Today = today
	return err
}

// keepsTables reports whether the tables that may change all stay, with all their columns. Only a write can then lose anything.
func (p *plan) keepsTables() bool {
	return !slices.ContainsFunc(p.changed, func(old *schema.Table) bool {
		t := p.trace.Table(old)
		return old.Virtual || !t.InPlace || slices.ContainsFunc(t.Columns, func(c *trace.Column) bool { return c.Dropped != trace.Never })
	})
}

// disturbs reports whether a write deletes a row of an old table, or changes one of the values that it had.
func (p *plan) disturbs(change sandbox.Change) bool {
	for _, old := range p.changed {
		if change.Old == nil || !slices.Contains(p.trace.Table(old).Names, schema.Fold(change.Table)) {
			continue
		}
		for i, v := range change.Old[:min(len(change.Old), len(old.Columns))] {
			if change.New == nil || !v.IsNull() && v != change.New[i] {
				return true
			}
		}
	}
	return false
}

// indexChildren indexes the references to tables that may lose rows. Without that, SQLite reads a whole table for each parent that goes.
func (p *plan) indexChildren(conn *sandbox.Conn) error {
	if !slices.ContainsFunc(p.modes, func(m migration.Mode) bool { return m.ForeignKeys }) {
		return nil
	}
	isDropped := func(c *schema.Column) bool { return p.trace.Column(c).Dropped != trace.Never }
	for i, child := range p.changed {
		for k, key := range child.ForeignKeys {
			if !slices.Contains(p.changed, key.Parent) || slices.ContainsFunc(key.Columns, isDropped) {
				continue
			}
			var columns []string
			for _, c := range key.Columns {
				columns = append(columns, schema.Quote(c.Name))
			}
			if err := conn.Exec(fmt.Sprintf("CREATE INDEX cf_child_%d_%d ON %s (%s)",
				i, k, schema.Quote(child.Name), strings.Join(columns, ", "))); err != nil {
				return err
			}
		}
	}
	return nil
}

// placeOf finds a harm among those with a witness. An error on the user's rows is worded with more care, so it goes by its step.
func placeOf(found map[harm.Harm]int, h harm.Harm) (place int, known bool) {
	if place, known = found[h]; known || h.Kind() != harm.Fails {
		return place, known
	}
	for other, at := range found {
		if other.Kind() == harm.Fails && other.Step == h.Step && (!known || at < place) {
			place, known = at, true
		}
	}
	return place, known
}

// add takes in the counts of one run.
func (t *Today) add(sums map[harm.Kind]int) {
	if refused, fails := sums[harm.Fails]; fails {
		if t.Fails = true; refused > 0 {
			t.RowsRefused = &refused
		}
	}
	t.RowsLost = max(t.RowsLost, sums[harm.RowsLost])
	t.ValuesChanged = max(t.ValuesChanged, sums[harm.ValuesChanged])
	t.Orphans = max(t.Orphans, sums[harm.Orphans])
}
