// Package study works out which values matter for each column of a model.
//
// It reads the statements, the CHECKs and the triggers for hints, settles each column's format, fills
// its pool with values around every boundary, and then drops those that the CHECKs refuse.
package study

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
	"github.com/counterfactual-agent/cf/variants/rows/internal/today"
)

// Study fills in one model.
type Study struct {
	Solver *solve.Solver
	Today  *today.Data
	// Rules narrow the values of parameters.
	Rules assume.Parameters
	// DistrustsFormats lets relaxed states put any text in a date or a document whose format today's rows do not confirm.
	DistrustsFormats bool
	// NullParameters lets them make a parameter NULL although nothing in the statements expects that.
	NullParameters bool

	model *model.Model
	// met holds what each parameter is compared with or stored in, and cast the format of a CAST around it.
	met  map[*model.Column][]meeting
	cast map[*model.Column]domain.Format
	// computed holds the format of an expression that a parameter is compared with.
	computed map[*model.Column]domain.Format
	// periods holds the parameters that are equated with a computed time, as in date(sold) = :day. No other layout makes sense for them.
	periods map[*model.Column]bool
	// layouts holds the layout that a statement takes apart to make a date of a column.
	layouts map[*model.Column]string
	// doubted are the columns in which DistrustsFormats allows any text.
	doubted map[*model.Column]bool
	// required are those whose value a write stores in a column that refuses NULL.
	required map[*model.Column]bool
}

// Run studies some statements.
func (s *Study) Run(statements []model.Statement) error {
	s.model = s.Solver.Model
	s.met, s.cast = map[*model.Column][]meeting{}, map[*model.Column]domain.Format{}
	s.computed, s.periods = map[*model.Column]domain.Format{}, map[*model.Column]bool{}
	s.layouts, s.doubted = map[*model.Column]string{}, map[*model.Column]bool{}
	s.required = map[*model.Column]bool{}
	guards := map[*model.Table][]model.Guard{}
	for _, t := range s.model.Tables {
		guards[t] = s.readTable(t)
	}
	for _, view := range s.model.WrittenViews {
		s.readHints(view)
	}
	var queries []*syntax.Query
	for _, statement := range statements {
		if q := statement.Syntax(); q != nil {
			queries = append(queries, q)
			s.readHints(q)
			s.readCounts(q)
			continue
		}
		for _, t := range s.model.Tables {
			readLoosely(t, statement.SQL)
		}
	}
	if err := s.chooseFormats(guards); err != nil {
		return err
	}
	s.fillPools(queries)
	for _, t := range s.model.Tables {
		s.applyChecks(t, guards[t])
	}
	return nil
}

// readTable gathers the hints of a table's own definition, and returns the conditions that its rows must meet.
func (s *Study) readTable(t *model.Table) []model.Guard {
	if !t.IsStored() {
		return s.readConfig(t)
	}
	var guards []model.Guard
	from := " FROM " + schema.Quote(t.Name)
	for _, sql := range t.CheckSQL {
		if q, err := syntax.Parse("SELECT 1"+from+" WHERE ("+sql+"\n)", s.model.Schema); err == nil {
			guards = append(guards, model.Guard{Query: q, Always: true})
		}
	}
	guards = append(guards, t.InsertGuards...)
	for _, guard := range guards {
		s.readHints(guard.Query)
	}
	computed := slices.Clone(t.Indexed)
	for _, c := range t.Declared.Columns {
		if c.Generated {
			computed = append(computed, "SELECT ("+t.Formulas[c]+"\n)"+from)
		}
	}
	for _, sql := range computed {
		if q, err := syntax.Parse(sql, s.model.Schema); err == nil {
			s.readHints(q)
		}
	}
	for _, step := range model.TriggerSteps(s.model.Schema, t.Declared) {
		if step.Event != "DELETE" {
			s.readHints(step.Query)
		}
	}
	for _, sql := range t.Declared.Guards() {
		readLoosely(t, sql)
	}
	return guards
}

// readLoosely gives the literals of SQL that cannot be studied, such as a trigger, to the columns that it names.
func readLoosely(t *model.Table, sql string) {
	_, literals := syntax.Words(sql)
	for _, named := range t.Mentioned(sql) {
		if c := t.Column(named); c != nil {
			c.Hints.Guesses = lists.Distinct(append(c.Hints.Guesses, literals...))
		}
	}
}

// AdmitBreaches lets relaxed states break each key and type that today's rows, or the schema itself, break already.
// It may scan every table that is read.
func (s *Study) AdmitBreaches() {
	for _, t := range s.model.Tables {
		if !t.Read || !t.IsStored() {
			continue
		}
		for _, k := range t.Parents {
			k.Soft = k.Soft || k.Parent.Read && s.Today.HasOrphans(k.Declared)
		}
		for _, c := range t.Columns {
			if c.Read && !c.IsRowID() {
				isNew := func(v value.Value) bool { return !c.Has(v) } // Only SQLite can tell whether it keeps the checks.
				c.Relaxed = lists.Add(c.Relaxed, lists.Filter(s.Today.Strays(c.Declared), isNew)...)
			}
		}
	}
}

// Unread returns the columns that no statement reads but that today's rows always fill, in a table narrow enough to stay readable.
func (s *Study) Unread(t *model.Table) ([]*model.Column, error) {
	const widest = 12
	if len(t.Declared.Columns) > widest {
		return nil, nil
	}
	var unread []*model.Column
	for _, declared := range t.Declared.Columns {
		c := t.Column(declared)
		hasValue := c != nil && (c.Read || c.Linked || c.Guarded || !c.Nullable)
		if hasValue || declared.Generated || declared.Hidden || declared.Default != "" {
			continue
		}
		p, err := s.Today.Profile(declared, false)
		if err == nil && p.Full && c == nil {
			c = model.NewColumn(t, declared)
			err = s.chooseFormat(c)
		}
		if err != nil {
			return nil, err
		}
		if p.Full {
			unread = append(unread, c)
		}
	}
	return unread, nil
}

// constant evaluates an expression that reads no table, such as date('now', '-1 year').
func (s *Study) constant(q *syntax.Query, e *syntax.Expr) (value.Value, bool) {
	switch e = e.Origin(); {
	case e.Kind == syntax.Literal:
		return e.Value, true
	case model.IsConstant(e):
		return model.Evaluate(s.Solver.Conn, q.Text(e.Span))
	}
	return value.Value{}, false
}
