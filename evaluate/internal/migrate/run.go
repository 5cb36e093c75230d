package migrate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/loss"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// state is a database before the migration.
type state struct {
	image    *sandbox.Image
	invented bool
	// rows is nil for the user's, which are read only after a run that may have harmed them.
	rows loss.State
	// orphans counts the rows that have no parent already, for each of the plan's children.
	orphans map[*schema.Table]int
}

// outcome is what one run made of a state.
type outcome struct {
	// stop is set if SQLite refused a step. Refused then counts the rows at fault among the user's, or is 0.
	stop    *migration.Error
	refused int

	// rows is nil if the run has left the user's rows as they were.
	rows   loss.State
	events loss.Events
	// orphans counts, for each of the plan's children, its rows that have no parent, by the parent's name.
	orphans map[*schema.Table]map[string]int
	// indexes has the harms of the full-text indexes.
	indexes []indexHarm
}

// stateOf reads what a connection holds. The image must hold the same.
func (p *plan) stateOf(conn *sandbox.Conn, image *sandbox.Image) (s state, err error) {
	s = state{image: image, invented: conn.Synthetic(), orphans: map[*schema.Table]int{}}
	for _, t := range p.trace.Tables {
		if !slices.Contains(p.children, t.New) {
			continue
		}
		orphans, err := orphansOf(conn, t.Old)
		if err != nil {
			return s, err
		}
		s.orphans[t.New] = total(orphans)
	}
	if s.invented {
		s.rows, err = loss.Read(conn, p.changed)
	}
	return s, err
}

// orphansOf counts by the parent's name. It finds none through a key that SQLite cannot enforce.
func orphansOf(conn *sandbox.Conn, t *schema.Table) (map[string]int, error) {
	result, err := conn.Query("PRAGMA main.foreign_key_check(" + schema.Quote(t.Name) + ")")
	if failure := sandbox.AsFailure(err); failure != nil && failure.Compile {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	const parent = 2
	counts := map[string]int{}
	for _, row := range result.Rows {
		counts[row.Values()[parent].String()]++
	}
	return counts, nil
}

func total(counts map[string]int) (sum int) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

// run migrates a copy of a state. An error that is a *sandbox.Failure says that the run did not finish.
func (p *plan) run(s state, mode migration.Mode) (outcome, error) {
	return sandbox.Run(p.ctx, s.image, p.options(s.invented), func(conn *sandbox.Conn) (o outcome, err error) {
		running, disturbed := 0, s.invented || !p.keepsTables()
		o.events.Deleted = map[int]int{}
		conn.OnChange(func(change sandbox.Change) {
			o.events.Note(running, change)
			disturbed = disturbed || p.disturbs(change)
		})
		err = p.script.Run(conn, mode, func(next int) error {
			o.events.Deleted[running], running = conn.Changes(), next
			return nil
		})
		conn.OnChange(nil)
		if stop, stopped := errors.AsType[*migration.Error](err); stopped && stop.Raised() {
			o.stop = stop
			return o, p.observeStop(conn, s, &o)
		}
		if err == nil && disturbed {
			o.rows, err = loss.Read(conn, p.results)
		}
		if err != nil {
			return o, err
		}
		return o, p.observe(conn, s.invented, &o)
	})
}

// observeStop reads what a refused step has left.
func (p *plan) observeStop(conn *sandbox.Conn, before state, o *outcome) (err error) {
	if isKeyFailure(o.stop) && p.isCommit(o.stop.Step) {
		o.orphans, err = p.orphans(conn)
	}
	if !before.invented {
		o.refused = p.countRefused(conn, o.stop, before)
	}
	return err
}

func (p *plan) orphans(conn *sandbox.Conn) (orphans map[*schema.Table]map[string]int, err error) {
	orphans = map[*schema.Table]map[string]int{}
	for _, t := range p.children {
		if orphans[t], err = orphansOf(conn, t); err != nil {
			return nil, err
		}
	}
	return orphans, nil
}

// observe checks the references and the full-text indexes of a migrated state, which spoils it.
func (p *plan) observe(conn *sandbox.Conn, invented bool, o *outcome) (err error) {
	if o.orphans, err = p.orphans(conn); err != nil {
		return err
	}
	o.indexes, err = p.tryIndexes(conn, invented)
	return err
}

// findings judges a run. Only, if not nil, is the one harm that matters.
func (p *plan) findings(s state, mode migration.Mode, o outcome, only *harm.Harm) ([]harm.Finding, error) {
	if o.stop != nil {
		return []harm.Finding{{Harm: p.failureOf(o), Rows: o.refused}}, nil
	}
	findings, err := p.losses(s, mode, o, only)
	if err != nil {
		return nil, err
	}
	for _, t := range p.children {
		gained := total(o.orphans[t]) - s.orphans[t]
		if gained <= 0 {
			continue
		}
		parent := slices.Min(slices.Collect(maps.Keys(o.orphans[t])))
		findings = append(findings, harm.Finding{
			Harm: harm.Harm{Cause: harm.Dangling, Table: object.NameOf(p.trace, t), Other: parent, Step: p.judge.StepOfDangling(t, parent)},
			Rows: gained, Intact: fmt.Sprintf("NOT EXISTS (SELECT 1 FROM pragma_foreign_key_check(%s))", value.Text(t.Name).SQL()),
		})
	}
	caused, err := p.causedBy(s, o.indexes)
	return append(findings, caused...), err
}

// losses compares the rows before and after a run.
func (p *plan) losses(s state, mode migration.Mode, o outcome, only *harm.Harm) (_ []harm.Finding, err error) {
	run := loss.Run{Before: s.rows, After: o.rows, Events: o.events, Only: only}
	switch {
	case s.invented:
		run.Twin = func(c *schema.Column, row []value.Value, other value.Value) (bool, error) {
			return p.isTwin(s, mode, o.rows, c, row, other)
		}
	case o.rows == nil:
		return nil, nil
	default:
		run.Before, err = sandbox.Run(p.ctx, s.image, p.options(false), func(conn *sandbox.Conn) (loss.State, error) {
			return loss.Read(conn, p.changed)
		})
		if err != nil {
			return nil, err
		}
	}
	return p.judge.Findings(run)
}
