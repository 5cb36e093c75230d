// Package regression writes a witness as a test: a script for the sqlite3 shell that sets up the rows,
// runs a statement, shows the expected result beside the actual one, and fails if they differ.
package regression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Test is a statement and what it should do on a witness.
type Test struct {
	name, sql, reference string
	witness              *evaluate.Witness
	rules                snapshot.Rules
	columns              []string
	rows                 [][]value.Value
	// effect is nil for a query.
	effect *value.Effect
	// migrated is set if the witness holds rows as a migration left them, which no trigger or key has a say in.
	migrated bool
}

// Of returns a test of the candidate of a failed check. It expects what the reference did or,
// if the difference is intended, what the candidate did.
func Of(name string, request evaluate.CheckRequest, v evaluate.Verdict, intended bool) Test {
	w := v.Witness
	rules, _ := request.Rules() // The check has run by them.
	t := Test{
		name: name, sql: syntax.Paired(request.ReferenceSQL, request.CandidateSQL), reference: request.ReferenceSQL, witness: w, rules: rules,
		columns: w.ReferenceColumns, rows: w.ReferenceResult, effect: w.ReferenceEffect,
	}
	if intended {
		t.columns, t.rows, t.effect = w.CandidateColumns, w.CandidateResult, w.CandidateEffect
	}
	if t.effect == nil && (w.ReferenceEffect != nil || w.CandidateEffect != nil) {
		t.effect = &value.Effect{}
	}
	return t
}

// AfterMigration returns the test for the new schema, in which some SQL inserts the migrated witness.
func (t Test) AfterMigration(sql string) Test {
	w := *t.witness
	w.SQL = sql
	t.witness, t.migrated = &w, true
	return t
}

// script collects lines.
type script struct {
	strings.Builder
	// checks names the tables that get a row when an assertion holds.
	checks []string
}

// unlessFailed returns a clause that selects nothing unless every assertion held, for a shell that goes on after errors.
func (s *script) unlessFailed() string {
	if len(s.checks) == 0 {
		return ""
	}
	return " FROM " + strings.Join(s.checks, ", ")
}

func (s *script) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// comment keeps any text on its own line.
func (s *script) comment(format string, args ...any) {
	s.line("-- %s", page.Escape(fmt.Sprintf(format, args...)))
}

// Script returns the test. It works on a database of its own in memory, so scripts can be run one after another.
func (t Test) Script(sc *schema.Schema) string {
	s := &script{}
	t.rules = t.rules.For(sc, t.reference)
	tables := t.written()
	setUp := definitions(sc, t.named(tables))
	statement := syntax.WithValues(t.sql, t.witness.Parameters)
	pins := pinsFor(t.witness.Environment, append([]string{statement}, setUp...))
	s.comment("A test of %s. Run it with: %s < FILE", t.name, pins.shell())
	if t.witness.Note != "" {
		s.comment("Note: %s.", t.witness.Note)
	}
	s.line(".bail on\n.open :memory:\n.mode box\n.nullvalue NULL\nPRAGMA foreign_keys = ON;\n")
	pins.requireZone(s)
	for i, definition := range setUp {
		setUp[i] = terminated(pins.apply(definition))
	}
	t.setUp(s, setUp)
	if !t.witness.EnforcesKeys() {
		s.line("PRAGMA foreign_keys = OFF;")
	}
	statement = terminated(pins.apply(statement))
	if t.effect == nil {
		t.query(s, statement)
	} else {
		t.write(s, sc, statement, tables)
	}
	outcome := "passed"
	if t.effect != nil && len(t.columns) > 0 {
		outcome = `"passed, if it returned the rows in the comment"`
	}
	s.line("SELECT %s AS %s%s;", value.Text(page.Escape(t.name)).SQL(), outcome, s.unlessFailed())
	return s.String()
}

// setUp creates the tables and inserts the witness.
func (t Test) setUp(s *script, definitions []string) {
	var later []string
	for _, definition := range definitions {
		if d, _ := syntax.Define(definition); t.migrated && d.Kind == "trigger" {
			later = append(later, definition)
		} else {
			s.line("%s", definition)
		}
	}
	rows := strings.TrimSpace(t.witness.SQL)
	if t.migrated {
		rows = "PRAGMA foreign_keys = OFF;\n" + rows + "\nPRAGMA foreign_keys = ON;"
	}
	s.line("\n%s", strings.Join(append([]string{rows}, later...), "\n"))
}

// written lists the tables that either side changed.
func (t Test) written() (tables []value.TableEffect) {
	for _, e := range []*value.Effect{t.effect, t.witness.ReferenceEffect, t.witness.CandidateEffect} {
		if e == nil {
			continue
		}
		for _, table := range e.Tables {
			if !slices.ContainsFunc(tables, func(known value.TableEffect) bool { return known.Table == table.Table }) {
				if e != t.effect {
					table = value.TableEffect{Table: table.Table, Columns: table.Columns}
				}
				tables = append(tables, table)
			}
		}
	}
	return tables
}

func (t Test) named(written []value.TableEffect) []string {
	names, _ := syntax.Words(t.sql + "\n;" + t.witness.SQL)
	for _, table := range written {
		names = append(names, table.Table)
	}
	return names
}

func (t Test) query(s *script, statement string) {
	expected, actual := result{"cf_expected", t.columns}, result{"cf_actual", t.columns}
	if len(t.columns) != len(t.witness.CandidateColumns) {
		actual.columns = t.witness.CandidateColumns
	}
	expected.create(s, t.rows)
	s.comment("The statement under test.")
	s.line("CREATE TEMP TABLE %s (%s);\nINSERT INTO %[1]s\n%[3]s\n", actual.table, columnList(actual.columns), statement)
	how := t.rules.Comparison
	if t.witness.RowsOmitted > 0 {
		s.comment("The result is too long to be listed, so only the rows above are looked for.")
		how = among
	}
	t.compare(s, expected, actual, t.rows, how)
}

// write compares, for each table, the rows that the statement takes away and those that it brings.
func (t Test) write(s *script, sc *schema.Schema, statement string, tables []value.TableEffect) {
	copyAll := func(when string) {
		for i, table := range tables {
			s.line("CREATE TEMP TABLE cf_%s_%d AS SELECT %s FROM %s;", when, i+1, columnList(table.Columns), syntax.Name(table.Table))
		}
	}
	s.line("")
	copyAll("before")
	s.line("")
	if len(t.columns) > 0 {
		s.comment("It should return %s. The shell shows what it does return, but cannot compare the values.", page.Count(len(t.rows), "row"))
		for _, row := range t.rows {
			s.comment("  %s", literals(row))
		}
	}
	s.comment("The statement under test.")
	if t.effect.Refusal == "" {
		s.line("%s\n", statement)
		if len(t.columns) > 0 && t.witness.RowsOmitted == 0 && returnsEachChange(statement, sc) {
			t.assert(s, "cf_returned", "", fmt.Sprint("changes() = ", len(t.rows)))
		}
	} else {
		s.comment("It should be refused, so the shell is right to report this error: %s", t.effect.Refusal)
		s.comment("Any error makes the shell exit with 1, so here only the last line of its output says that the test passed.")
		s.line(".bail off\n%s", t.untilRefused(statement))
		s.comment("This undoes an open transaction, if there is one.")
		s.line("SAVEPOINT cf_refused; ROLLBACK;\n")
	}
	copyAll("after")
	for i, table := range tables {
		columns, rows := append([]string{"change to " + table.Table}, table.Columns...), signedRows(table)
		expected, actual := result{fmt.Sprint("cf_expected_", i+1), columns}, result{fmt.Sprint("cf_actual_", i+1), columns}
		expected.create(s, rows)
		kept, all := "*", "*"
		if known := sc.Table(table.Table); known == nil || len(known.PrimaryKey) == 0 {
			// Numbering the copies of a row lets EXCEPT count them.
			kept = columnList(table.Columns)
			all = "*, row_number() OVER (PARTITION BY " + kept + ")"
		}
		s.line("CREATE TEMP TABLE %s (%s);", actual.table, columnList(columns))
		for _, part := range [][3]string{{"-", "before", "after"}, {"+", "after", "before"}} {
			s.line("INSERT INTO %s SELECT '%s', %s FROM (SELECT %s FROM cf_%s_%d EXCEPT SELECT %[4]s FROM cf_%[7]s_%[6]d);",
				actual.table, part[0], kept, all, part[1], i+1, part[2])
		}
		s.line("")
		t.compare(s, expected, actual, rows, snapshot.Multiset)
	}
}

// untilRefused writes a script so that the shell stops at its first error, as it does within one line.
// One that the check took for a single transaction is put into one.
func (t Test) untilRefused(script string) string {
	var edits []syntax.Edit
	code := syntax.Code(script)
	for i, token := range code[:len(code)-1] {
		if token.Text == ";" {
			edits = append(edits, syntax.Span{Pos: token.End, End: code[i+1].Pos}.Replace(" "))
		}
	}
	script = syntax.Apply(script, edits...)
	if len(edits) > 0 && t.effect.Changes() == 0 && !begins(t.sql) && !begins(t.reference) {
		return "BEGIN; " + script + " COMMIT;"
	}
	return script
}

func begins(script string) bool {
	code := syntax.Code(script)
	for i, token := range code {
		if token.Text == "begin" && (i == 0 || code[i-1].Text == ";") {
			return true
		}
	}
	return false
}

// returnsEachChange is true of one write to a table with a RETURNING clause, whose rows changes() counts.
func returnsEachChange(statement string, sc *schema.Schema) bool {
	q, err := syntax.Parse(statement, sc)
	if err != nil || len(q.Statements) != 1 || len(q.Writes) != 1 {
		return false
	}
	table := sc.Table(q.Writes[0].Target.TableName)
	return len(q.Writes[0].Returning) > 0 && table != nil && !table.View
}

// signedRows puts - before each row that goes and + before each that comes.
func signedRows(e value.TableEffect) (rows [][]value.Value) {
	add := func(sign string, row []value.Value) {
		rows = append(rows, append([]value.Value{value.Text(sign)}, row...))
	}
	for _, row := range e.Removed {
		add("-", row)
	}
	for _, c := range e.Changed {
		add("-", c.Before)
		add("+", c.After)
	}
	for _, row := range e.Added {
		add("+", row)
	}
	return rows
}

// terminated ends SQL with one semicolon, which no comment can swallow.
func terminated(sql string) string {
	code := slices.DeleteFunc(syntax.Code(sql), func(t syntax.Token) bool { return t.Text == ";" })
	if len(code) == 0 {
		return ""
	}
	return sql[code[0].Pos:code[len(code)-1].End] + ";"
}
