package facts

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// DeclaredKind returns the class that a column's type promises, or KindNull if it promises none.
func DeclaredKind(c *schema.Column) value.Kind {
	switch c.Affinity {
	case schema.Integer:
		return value.KindInteger
	case schema.Real:
		return value.KindReal
	case schema.Text:
		return value.KindText
	}
	return value.KindNull
}

// Mistyped returns, as the column would store them, those of the values that break the promise of its type.
func Mistyped(c *schema.Column, values []value.Value) []value.Value {
	declared := DeclaredKind(c)
	if declared == value.KindNull || c.Table.Strict || c == c.Table.RowID {
		return nil
	}
	var mistyped []value.Value
	for _, v := range values {
		v = stored(v, c.Affinity)
		if !v.IsNull() && v.Kind() != declared && !slices.Contains(mistyped, v) {
			mistyped = append(mistyped, v)
		}
	}
	return mistyped
}

// stored applies an affinity.
func stored(v value.Value, affinity schema.Affinity) value.Value {
	if affinity == schema.Blob || v.IsNull() || v.Kind() == value.KindBlob {
		return v
	}
	if affinity == schema.Text {
		return value.Text(v.String())
	}
	number := v.Float()
	if !v.IsNumber() {
		text := strings.TrimSpace(v.String())
		var err error
		number, err = strconv.ParseFloat(text, 64)
		if err != nil || strings.Trim(text, "+-.eE0123456789") != "" {
			return v
		}
	}
	switch {
	case affinity == schema.Real:
		return value.Real(number)
	case v.Kind() == value.KindInteger:
		return v
	case number == math.Trunc(number) && math.Abs(number) < math.MaxInt64:
		return value.Integer(int64(number))
	}
	return value.Real(number)
}

// Inflow is what a schema itself puts into a column, or names as its values.
type Inflow struct {
	// Examples has a value of each sort that its DEFAULT, the CHECKs and the triggers give it.
	Examples []value.Value
	// Sources are the columns that flow into it, through a trigger or ON UPDATE CASCADE.
	Sources []*schema.Column
}

// InflowOf reads the definitions that give a column its values. An INTEGER column with DEFAULT CURRENT_TIMESTAMP
// has a date as an example, and one with CHECK (a IN (0, 0.5, 1)) has those three.
func InflowOf(s *schema.Schema, c *schema.Column) Inflow {
	r := inflowReader{schema: s, column: c}
	r.readDefault()
	checks, _ := syntax.Constraints(c.Table)
	for _, check := range checks {
		r.readCheck(check)
	}
	for _, t := range s.Tables {
		for _, trigger := range syntax.Triggers(t) {
			r.readTrigger(t, trigger)
		}
	}
	for _, key := range c.Table.ForeignKeys {
		place := slices.Index(key.Columns, c)
		if place >= 0 && key.OnUpdate == "CASCADE" {
			r.Examples = append(r.Examples, examplesOfColumn(key.ParentColumns[place])...)
			r.Sources = append(r.Sources, key.ParentColumns[place])
		}
	}
	return r.Inflow
}

type inflowReader struct {
	Inflow
	schema *schema.Schema
	column *schema.Column
}

// add notes an expression's values. NEW and OLD are rows of the given table, which may be nil.
func (r *inflowReader) add(e *syntax.Expr, rowsOf *schema.Table) {
	x := exampleFinder{budget: NewBudget(), rowsOf: rowsOf}
	r.Examples = append(r.Examples, x.of(e)...)
	r.Sources = append(r.Sources, x.columns...)
}

func (r *inflowReader) readDefault() {
	q, err := syntax.Parse("SELECT ("+r.column.Default+"\n)", r.schema)
	if err != nil {
		return
	}
	e := q.Root.Blocks[0].Outputs[0].Expr
	if e.Kind == syntax.Column {
		r.Examples = append(r.Examples, value.Text(e.Name)) // As a default, a bare word is text.
		return
	}
	r.add(e, nil)
}

func (r *inflowReader) readCheck(check string) {
	q, err := syntax.Parse("SELECT ("+check+"\n) FROM "+schema.Quote(r.column.Table.Name), r.schema)
	if err != nil {
		return
	}
	for _, e := range q.Exprs {
		if IsPredicate(e) && !isDenial(e) {
			r.readPredicate(e)
		}
	}
}

// isDenial reports whether a predicate says what a value is not.
func isDenial(e *syntax.Expr) bool {
	denies := e.Not != (e.Op == "<>")
	for p := e.Parent; p != nil; p = p.Parent {
		denies = denies != (p.Op == "NOT")
	}
	return denies
}

// readPredicate notes what the column is said to equal, or to lie beside, and what typeof() is said to give.
func (r *inflowReader) readPredicate(e *syntax.Expr) {
	isColumn := func(x *syntax.Expr) bool { return x.Column == r.column }
	isTypeOf := func(x *syntax.Expr) bool {
		return x.Function().Name == "typeof" && slices.ContainsFunc(x.Args, isColumn)
	}
	equates := e.Kind == syntax.In || e.Op == "=" || e.Op == "IS" || e.Op == "<>"
	for _, other := range e.Args {
		switch {
		case slices.ContainsFunc(e.Args, isTypeOf):
			r.Examples = append(r.Examples, examplesByClass[other.Value.String()]...)
		case !slices.ContainsFunc(e.Args, isColumn) || isColumn(other):
		case e.Kind == syntax.Like:
			r.Examples = append(r.Examples, exampleOfPattern(other.Value.String()))
		case equates || other.Kind == syntax.Literal:
			r.add(other, nil)
		}
	}
}

func (r *inflowReader) readTrigger(on *schema.Table, trigger syntax.Trigger) {
	writesHere := func(w syntax.TriggerWrite) bool { return r.schema.Table(w.Table) == r.column.Table }
	if !slices.ContainsFunc(trigger.Uses.Writes, writesHere) {
		return
	}
	for _, step := range trigger.Steps {
		q, err := syntax.Parse(step, r.schema)
		if err != nil {
			continue
		}
		for _, w := range q.Writes {
			for _, e := range assignedTo(r.column, w) {
				r.add(e, on)
			}
		}
	}
}

// assignedTo lists the expressions whose values a write stores in a column.
func assignedTo(c *schema.Column, w *syntax.Write) (list []*syntax.Expr) {
	assignments := slices.Clip(w.Set)
	for _, upsert := range w.Upserts {
		assignments = append(assignments, upsert.Set...)
	}
	for _, a := range assignments {
		if a.Column == c {
			list = append(list, a.Expr)
		}
	}
	place := slices.IndexFunc(w.Inserted, func(a *syntax.Assignment) bool { return a.Column == c })
	if place >= 0 && w.Input != nil {
		list = append(list, resultsAt(w.Input, place)...)
	}
	return list
}

// resultsAt lists the expressions of one result column, in every block and every row of VALUES.
func resultsAt(s *syntax.Select, place int) (list []*syntax.Expr) {
	for _, block := range s.Blocks {
		if place >= len(block.Outputs) {
			continue
		}
		list = append(list, block.Outputs[place].Expr)
		for _, row := range block.Rows {
			list = append(list, row[place])
		}
	}
	return list
}
