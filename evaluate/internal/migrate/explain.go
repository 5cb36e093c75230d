package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/loss"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

const (
	longestStatement = 160
	// mostRowsShown is for a table that the migration fills with rows of its own.
	mostRowsShown = 20
)

// describe words a finding.
func (p *plan) describe(f harm.Finding) Harm {
	h := Harm{
		Kind: f.Kind(), Table: f.Table, Name: f.Part, Message: f.Message(),
		Stated: f.Stated, Hint: f.Hint(), Probes: f.Probes, Intact: f.Intact,
	}
	if f.Step >= 0 {
		step := p.script.Steps[f.Step]
		h.Line, h.Statement = step.Line, strings.Join(strings.Fields(step.SQL), " ")
	}
	if text := []rune(h.Statement); len(text) > longestStatement {
		h.Statement = string(text[:longestStatement-1]) + "…"
	}
	return h
}

// explain describes the harm of an example. Samples are other states that show it.
func (p *plan) explain(example search.Example[harm.Harm], samples []*sandbox.Image) (Harm, error) {
	r, err := p.replay(example.Trial, example.Fault)
	if err != nil {
		return Harm{}, err
	}
	h := p.describe(harm.Finding{Harm: example.Fault, Probes: r.Probes, Intact: r.Intact})
	if !h.Stated {
		if h.Assumption, err = p.assumptionFor(r.image, example, samples); err != nil {
			return h, err
		}
	}
	h.Witness = r.witness
	if r.Twin != nil {
		h.Message += fmt.Sprintf(": afterwards nothing tells %.60s from %.60s", r.Twin.Value.SQL(), r.Twin.Other.SQL())
		h.Witness = cmp.Or(p.witnessOfBoth(example, *r.Twin), h.Witness)
	}
	if len(r.modes) > 0 {
		h.Message += modeWords(r.modes, p.modes)
	}
	return h, p.ctx.Err()
}

// witnessOfBoth returns a witness with both of two values that become one, since either may be the one that is spoiled.
// It returns nil if no such state is found to be valid.
func (p *plan) witnessOfBoth(example search.Example[harm.Harm], twin harm.Twin) *Witness {
	both, ok := withTwin(example.Trial, p.setting.DB.Schema.Table(example.Fault.Table).Column(example.Fault.Part), twin)
	if !ok {
		return nil
	}
	r, _ := p.replay(both, example.Fault)
	return r.witness
}

// replayed is how a state shows a harm, in the first of the modes in which it does.
type replayed struct {
	harm.Finding
	witness *Witness
	modes   []migration.Mode
	image   *sandbox.Image
}

// replay builds a state from scratch, and migrates it in every mode.
func (p *plan) replay(trial search.Trial, h harm.Harm) (replayed, error) {
	return search.OnState(p.ctx, p.setting, trial, func(conn *sandbox.Conn) (r replayed, err error) {
		s, err := p.copyOf(conn)
		if err != nil {
			return r, err
		}
		r.image = s.image
		for _, mode := range p.modes {
			findings, o, err := p.try(s, mode, &h)
			if err != nil && sandbox.AsFailure(err) == nil {
				return r, err
			}
			i := indexOf(findings, h)
			if i < 0 {
				continue
			}
			if r.modes = append(r.modes, mode); len(r.modes) > 1 {
				continue
			}
			r.Finding = findings[i]
			if r.witness, err = p.witness(conn, trial.Operations, mode, o); err != nil {
				return r, err
			}
		}
		return r, nil
	})
}

// witness shows the tables that have rows before, and afterwards those that take their place or their rows.
func (p *plan) witness(conn *sandbox.Conn, operations []operation.Operation, mode migration.Mode, o outcome) (*Witness, error) {
	old := p.setting.DB.Schema
	w := &Witness{
		Base: operation.Empty, Operations: operations, SQL: operation.Script(old, operations, operation.BrokenIn(p.ctx, p.setting.DB)),
		Transaction: mode.Transaction, ForeignKeys: mode.ForeignKeys, Before: []TableRows{},
	}
	tables := slices.DeleteFunc(slices.Clone(old.Tables), func(t *schema.Table) bool {
		return t.View || t.Virtual && !slices.Contains(p.changed, t)
	})
	before, err := loss.Read(conn, tables)
	if err != nil {
		return nil, err
	}
	related := map[*schema.Table]bool{}
	for _, t := range tables {
		if len(before[t]) == 0 {
			continue
		}
		w.Before, related[p.trace.Table(t).New] = append(w.Before, rowsOf(t, before[t])), true
		for _, c := range p.trace.Table(t).Columns {
			for _, home := range c.Homes {
				related[home.Column.Table] = true
			}
		}
	}
	for _, t := range p.results {
		if o.stop == nil && related[t] {
			w.After = append(w.After, rowsOf(t, o.rows[t]))
		}
	}
	return w, nil
}

func rowsOf(t *schema.Table, rows []value.Row) TableRows {
	visible := slices.DeleteFunc(slices.Clone(t.Columns), func(c *schema.Column) bool { return c.Hidden })
	shown := TableRows{Table: t.Name, Columns: schema.Names(visible), Rows: [][]value.Value{}}
	for _, row := range rows[:min(len(rows), mostRowsShown)] {
		all, values := row.Values(), make([]value.Value, len(visible))
		for i, c := range visible {
			values[i] = all[c.Index]
		}
		shown.Rows = append(shown.Rows, values)
	}
	return shown
}
