package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// chooseModes settles the ways of running the migration, and returns one in which it runs on the empty database.
// A way in which it runs neither there nor on today's rows cannot be that of its tool.
func (p *plan) chooseModes(whole *snapshot.Database, options Options, notes *verb.Notes) (traced migration.Mode, err error) {
	empty, err := p.setting.DB.Empty(p.ctx)
	if err != nil {
		return traced, err
	}
	var runsEmpty []migration.Mode
	var courses []string
	var first error
	for _, mode := range p.candidateModes(options) {
		course, err := p.courseOf(empty, mode)
		stop, stopped := errors.AsType[*migration.Error](err)
		switch {
		case err == nil:
			p.modes, runsEmpty = append(p.modes, mode), append(runsEmpty, mode)
			if !slices.Contains(courses, course) {
				p.distinct, courses = append(p.distinct, mode), append(courses, course)
			}
		case !stopped:
			return traced, err
		case stop.Failure.Constraint && mode.ForeignKeys && p.runsToday(whole, mode):
			// It needs a row that an earlier migration has added.
			p.modes, p.distinct = append(p.modes, mode), append(p.distinct, mode)
		case mode.ForeignKeys && len(runsEmpty) > 0 && runsEmpty[len(runsEmpty)-1].Transaction == mode.Transaction:
			notes.Warn("needs_keys_off", "it was checked with foreign keys off only, since with them on it fails even when empty: %v", stop)
		}
		first = cmp.Or(first, err)
	}
	switch {
	case len(runsEmpty) > 0:
		return runsEmpty[0], nil
	case len(p.modes) > 0:
		return migration.Mode{Transaction: p.modes[0].Transaction}, nil
	}
	return traced, first
}

// courseOf runs the migration on the empty database. It spells out when foreign keys are enforced, and whether in a
// transaction. Two modes with the same course do the same to every state.
func (p *plan) courseOf(empty *sandbox.Image, mode migration.Mode) (string, error) {
	return sandbox.Run(p.ctx, empty, p.options(true), func(conn *sandbox.Conn) (course string, err error) {
		err = p.script.Run(conn, mode, func(next int) error {
			if next == len(p.script.Steps) || p.verbOf(next) == "pragma" {
				return nil
			}
			enforced, err := conn.Query("PRAGMA foreign_keys")
			if err == nil && enforced.Rows[0].Values()[0].Int() == 1 {
				course += fmt.Sprintln(next, conn.InTransaction())
			}
			return err
		})
		return course, err
	})
}

// verbOf returns the first word of a step, folded, or "" if it has none.
func (p *plan) verbOf(step int) string {
	words, _ := syntax.Words(p.script.Steps[step].SQL)
	return append(words, "")[0]
}

func (p *plan) runsToday(whole *snapshot.Database, mode migration.Mode) bool {
	_, err := p.script.Apply(p.ctx, whole.Image, p.options(false), mode)
	return err == nil
}

// candidateModes lists the ways that the options leave open, less those that cannot differ from another.
func (p *plan) candidateModes(options Options) (modes []migration.Mode) {
	var own, all []string
	for _, step := range p.script.Steps {
		words, _ := syntax.Words(step.SQL)
		own = append(own, words...)
	}
	for _, sql := range p.setting.DB.Schema.Definitions {
		words, _ := syntax.Words(sql)
		all = append(all, words...)
	}
	all = append(all, own...)
	hasKeys := slices.Contains(all, "references")
	transactions, keys := []bool{true}, []bool{false}
	switch {
	case options.Transaction != nil:
		transactions = []bool{*options.Transaction}
	case p.script.NoTransaction || p.controlsTransaction():
		transactions = []bool{false}
	case hasKeys && slices.Contains(own, "foreign_keys"):
		transactions = []bool{true, false}
	}
	if options.ForeignKeys != nil {
		keys = []bool{*options.ForeignKeys}
	} else if hasKeys {
		keys = []bool{false, true}
	}
	for _, transaction := range transactions {
		for _, on := range keys {
			modes = append(modes, migration.Mode{Transaction: transaction, ForeignKeys: on})
		}
	}
	return modes
}

// controlsTransaction reports whether the migration begins one itself, or does what none allows, before it ends any.
func (p *plan) controlsTransaction() bool {
	for step := range p.script.Steps {
		switch p.verbOf(step) {
		case "begin", "vacuum":
			return true
		case "commit", "end":
			return false
		}
	}
	return false
}

// warnOfIdlePragma notes a step that turns foreign keys off to no effect, where only their being off already makes up for that.
func (p *plan) warnOfIdlePragma(notes *verb.Notes) {
	if !slices.Equal(p.modes, []migration.Mode{{Transaction: true}}) || !slices.ContainsFunc(p.changed, hasChildren) {
		return
	}
	for i, step := range p.script.Steps {
		switch words, _ := syntax.Words(step.SQL); {
		case p.isCommit(i):
			return
		case p.verbOf(i) == "pragma" && slices.Contains(words, "foreign_keys"):
			notes.Warn("pragma_ignored", "PRAGMA foreign_keys at line %d does nothing in a transaction. It was checked with them off; "+
				"if the application turns them on, set foreign_keys", step.Line)
			return
		}
	}
}

func hasChildren(t *schema.Table) bool { return len(t.Children) > 0 }

// options are those of a connection to an invented state, or else to today's rows.
func (p *plan) options(invented bool) sandbox.Options {
	options := sandbox.Options{Limits: p.setting.DB.Limits, Environment: p.setting.Environment(), Synthetic: invented}
	if invented {
		options.Limits.Steps = min(cmp.Or(options.Limits.Steps, trialSteps), trialSteps)
	}
	return options
}

// trialSteps is far more than a migration takes on a few rows, unless it never ends.
const trialSteps = 20_000_000

// modeWords says what the ways in which a harm shows have in common, if it does not show in all.
func modeWords(shown, all []migration.Mode) string {
	if len(shown) == len(all) {
		return ""
	}
	words := ""
	for _, trait := range []struct {
		of      func(migration.Mode) bool
		yes, no string
	}{
		{func(m migration.Mode) bool { return m.ForeignKeys }, " with foreign keys on", " with foreign keys off"},
		{func(m migration.Mode) bool { return m.Transaction }, " in a transaction", " outside a transaction"},
	} {
		differs := func(m migration.Mode) bool { return trait.of(m) != trait.of(shown[0]) }
		switch {
		case slices.ContainsFunc(shown, differs) || !slices.ContainsFunc(all, differs):
		case trait.of(shown[0]):
			words += trait.yes
		default:
			words += trait.no
		}
	}
	if words == "" {
		return ""
	}
	return " (when it is run" + words + ")"
}
