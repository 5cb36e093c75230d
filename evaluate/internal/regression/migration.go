package regression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Migration writes a test for each harm of a migration, which fails until a mended one is put in its place.
// If the harms are intended, each test expects the rows that the migration leaves.
func Migration(name, sql string, before *schema.Schema, found evaluate.MigrationFindings, intended bool) (string, error) {
	steps, err := migration.Parse(name, sql)
	if err != nil {
		return "", err
	}
	var scripts []string
	for _, h := range found.Harms {
		witness, probes, want := h.Witness, h.Probes, h.Intact
		if witness == nil {
			witness = &evaluate.HarmWitness{Transaction: found.Modes[0].Transaction, ForeignKeys: found.Modes[0].ForeignKeys}
		}
		if intended {
			probes, want = nil, rowCounts(witness.After)
		}
		// An error needs no condition: the shell stops at it.
		if want != "" || len(probes) > 0 || h.Kind == evaluate.HarmFails && h.Witness != nil && !intended {
			scripts = append(scripts, harmScript(name, steps, before, h.Message, witness, probes, want))
		}
	}
	return strings.Join(scripts, "\n"), nil
}

func rowCounts(tables []evaluate.TableRows) string {
	var terms []string
	for _, t := range tables {
		terms = append(terms, fmt.Sprintf("(SELECT count(*) FROM %s) >= %d", syntax.Name(t.Table), len(t.Rows)))
	}
	return strings.Join(terms, " AND ")
}

func harmScript(
	name string, steps migration.Script, before *schema.Schema, harm string, w *evaluate.HarmWitness, probes []string, want string,
) string {
	s := &script{}
	s.comment("A test of %s. Run it with: sqlite3 < FILE", name)
	s.comment("It was written because %s.", harm)
	s.line(".bail on\n.open :memory:\n.mode box\nPRAGMA foreign_keys = ON;\n")
	for _, definition := range reached(before, steps, w.SQL+strings.Join(probes, ";")+";"+want) {
		s.line("%s", terminated(definition))
	}
	s.line("\n%s\nPRAGMA foreign_keys = %s;", strings.TrimSpace(w.SQL), strings.ToUpper(fmt.Sprint(w.ForeignKeys)))
	if w.Transaction {
		s.line("BEGIN;")
	}
	s.line("")
	s.comment("The migration under test.")
	for _, step := range steps.Steps {
		s.line("%s", terminated(step.SQL))
	}
	s.line("")
	if w.Transaction {
		s.line("COMMIT;")
	}
	for _, probe := range probes {
		s.line("%s", terminated(probe))
	}
	if want != "" {
		Test{name: name}.assert(s, "cf_migration", "", want)
	}
	s.line("SELECT %s AS passed;", value.Text(page.Escape(name)).SQL())
	return s.String()
}

// reached returns the definitions of the tables that a migration needs or some more SQL names, with their indexes and triggers.
func reached(before *schema.Schema, steps migration.Script, more string) (needed []string) {
	steps.Steps = append(slices.Clone(steps.Steps), migration.Step{SQL: more})
	tables := trace.ReachOf(before, steps, nil).Needed
	for _, sql := range before.Definitions {
		if slices.Contains(tables, before.Table(syntax.ChangeOf(sql).Table)) {
			needed = append(needed, sql)
		}
	}
	return needed
}
