// Package fix learns an entry of the catalogue from one failing and one corrected statement.
//
// The two are read as terms over the columns of stored tables, so that aliases, the order of operands and the way of
// joining or nesting do not matter. Their uses of tables are matched and become variables. What only one of them has
// is split into edits: an expression is replaced, conditions and joins come or go, a table is swapped, or one of the
// catalogue's rewrites is made. Each edit starts as general as it can be, and is narrowed until it corrects the failing
// statement and leaves the corrected one alone. Searches then keep the edits that matter.
//
// As with any entry, a rewrite is only a proposal: whoever uses one runs it first.
package fix

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

// roundsPerPlace is how many steps an edit may take at one place: to expand USING, to qualify names, to join, and to edit.
const roundsPerPlace = 4

// maxHazardRounds bounds the places of one of the catalogue's rewrites, each of which takes a pass of the catalogue.
const maxHazardRounds = 8

// maxEdits is the most that one lesson may hold. A pair with more is two different statements, and no correction.
const maxEdits = 6

// change is one edit of a fix.
type change interface {
	// apply makes the edit at every place. It returns nil if there is none.
	apply(*Statement) *Statement
	describe() Description
	// tables lists those that the edit names.
	tables() []*schema.Table
}

// Fix is what was learned from a pair. It never changes, and may be shared.
type Fix struct {
	// Hazard is the direction of the audit's reading that the pair takes, or "".
	Hazard string

	wrong, right *Statement
	edits        []change
	// refused is the reading of the corrected statement that the failing one takes, or nil. Its question has been answered.
	refused *mistake.Rewrite
	// whole is set if the edits account for every table and condition that differs.
	whole bool
	// rebuilt is set if the correction takes tables out or restructures a select, beside other edits. The conditions that
	// it adds or drops are then the question's more than the tables', and are edited only together with something else.
	rebuilt bool
	// alternatives returns the catalogue's rewrites that may explain what the edits do not. It is nil once the fix is verified.
	alternatives func() []*catalogued
}

// Description is an edit in words and SQL, and the catalogue's name for its mistake.
type Description struct{ Words, From, To, Mistake string }

// Rewrite is a statement with a fix made in it.
type Rewrite struct {
	mistake.Rewrite
	// Words say what was changed.
	Words string
	// Hazard is that of the fix.
	Hazard string
}

// Derive splits the difference of a pair into edits, none of which is verified yet. Both must have been parsed with one schema.
func Derive(wrong, right *syntax.Query) *Fix {
	f := &Fix{wrong: NewStatement(wrong), right: NewStatement(right)}
	if !doAlike(wrong, right) {
		f.alternatives = func() []*catalogued { return nil }
		return f
	}
	before, after := f.wrong, recast(f.wrong, f.right)
	// Where both read the same views, the edit is about the tables behind them.
	p := newPair(before, after)
	if !slices.ContainsFunc(p.variables, changesView) && before.opened() != before {
		f.edits, f.whole = editsOf(newPair(before.opened(), after.opened()))
	}
	if len(f.edits) == 0 {
		f.edits, f.whole = editsOf(p)
	}
	if len(f.edits) > maxEdits {
		f.edits, f.whole = nil, false
	}
	f.alternatives = sync.OnceValue(f.findAlternatives)
	return f
}

func changesView(v *variable) bool {
	return (v.isNew() || v.isGone() || v.isSwapped()) && (v.table().View || v.isSwapped() && v.right.Table.View)
}

// OfHazard returns the fix that takes every reading of one direction.
func OfHazard(direction string) *Fix { return &Fix{Hazard: direction} }

// Describe lists the edits.
func (f *Fix) Describe() []Description {
	var list []Description
	for _, e := range f.edits {
		list = append(list, e.describe())
	}
	if len(list) == 0 && f.Hazard != "" {
		list = append(list, describeHazard(f.Hazard))
	}
	if len(list) == 0 && f.refused != nil {
		list = append(list, Description{Mistake: f.refused.Introduces, Words: answerOf(*f.refused, false)})
	}
	return list
}

// Refuses reports whether the correction has turned down a reading already, in another statement.
func (f *Fix) Refuses(reading mistake.Rewrite) bool {
	return f.refused != nil && f.refused.AsksAs(reading)
}

func describeHazard(direction string) Description {
	name, _, _ := strings.Cut(direction, ":")
	info, _ := mistake.Lookup(name)
	return Description{Mistake: name, Words: info.Summary}
}

// MayRewrite reports whether an edit may have a place in a statement once the fix is verified.
func (f *Fix) MayRewrite(s *Statement) bool {
	if s.normal() == f.wrong.normal() || slices.ContainsFunc(f.edits, func(e change) bool { return applyThroughViews(e, s) != nil }) {
		return true
	}
	return f.NeedsCatalogue() && slices.ContainsFunc(f.alternatives(), func(e *catalogued) bool { return applyThroughViews(e, s) != nil })
}

// NeedsCatalogue reports whether verifying the fix may add one of the catalogue's rewrites to its edits.
func (f *Fix) NeedsCatalogue() bool { return f.alternatives != nil && len(f.alternatives()) > 0 }

// Apply is Rewrite for a caller that goes on with the result.
func (f *Fix) Apply(s *Statement) *Statement {
	r := f.Rewrite(s)
	if r == nil {
		return nil
	}
	return s.parse(r.SQL)
}

// Rewrite makes the fix at every place of a statement. It returns nil if there is none.
func (f *Fix) Rewrite(s *Statement) *Rewrite {
	if f.wrong != nil && s.normal() == f.right.normal() {
		return nil
	}
	r := &Rewrite{Hazard: f.Hazard}
	edited, made := applyAll(f.edits, s)
	if f.rebuilt && !slices.ContainsFunc(made, isSpecific) || len(made) > 0 && f.spoils(s, edited) {
		edited, made = s, nil
	}
	var words []string
	for _, e := range made {
		d := e.describe()
		r.Mistake, words = cmp.Or(r.Mistake, d.Mistake), append(words, d.Words)
	}
	r.SQL, r.Words = edited.SQL, strings.Join(words, " ")
	if f.Hazard != "" && !slices.ContainsFunc(f.edits, func(e change) bool { return isDeclined(e, s) }) {
		r.addHazard(edited, len(made) > 0)
	}
	if f.wrong != nil && s.normal() == f.wrong.normal() {
		r.SQL, r.Reading = f.right.SQL, nil
		r.Mistake, r.Words = cmp.Or(r.Mistake, "wrong_expression"), cmp.Or(r.Words, "Write it as it was corrected.")
	}
	if r.Mistake == "" || r.SQL == s.SQL {
		return nil
	}
	return r
}

// spoils reports whether edits give a statement a flaw that it did not have, and that the corrected one did not get.
func (f *Fix) spoils(s, edited *Statement) bool {
	bare := func(s *Statement) int { return len(mistake.RewritesOf("bare_column", s.Query, nil)) }
	return edited.twins() > s.twins() || bare(edited) > bare(s) && bare(f.right) <= bare(f.wrong)
}

// isDeclined reports whether an edit has a match that the statement seems to mean.
func isDeclined(e change, s *Statement) bool {
	weighed, ok := e.(interface{ isDeclined(*Statement) bool })
	return ok && weighed.isDeclined(s.opened())
}

// isSpecific is false for an edit that only adds or drops conditions.
func isSpecific(e change) bool {
	rows, ok := e.(*selection)
	return !ok || len(rows.drops) > 0 && (len(rows.leaves) > 0 || len(rows.brought()) > 0)
}

func rebuilds(e change) bool {
	_, fromCatalogue := e.(*catalogued)
	rows, ok := e.(*selection)
	return fromCatalogue || ok && len(rows.leaves) > 0
}

// addHazard takes the readings of the fix's hazard. If no edit was made before, the rewrite is the reading, with its question.
func (r *Rewrite) addHazard(s *Statement, edited bool) {
	reading := rewriteHazard(s, r.Hazard, edited)
	switch {
	case reading != nil && !edited:
		r.Rewrite, r.Words = *reading, answerOf(*reading, true)
	case reading != nil:
		r.SQL = reading.SQL
	}
	if r.Mistake != "" {
		r.Mistake = describeHazard(r.Hazard).Mistake
	}
}

// repeat edits a statement with some places until there is nothing left to edit. It returns nil if there was
// nothing, if the result does not parse, or if the edit keeps finding new places in what it has brought.
func repeat(s *Statement, places int, next func(*Statement) []syntax.Edit) (last *Statement) {
	for range places*roundsPerPlace + 1 {
		edits := next(s)
		if edits == nil {
			return last
		}
		if last = s.edited(edits); last == nil {
			break
		}
		s = last
	}
	return nil
}

// applyAll makes edits in turn, and returns those that had a place.
func applyAll(edits []change, s *Statement) (*Statement, []change) {
	var made []change
	for _, e := range edits {
		if next := applyThroughViews(e, s); next != nil {
			s, made = next, append(made, e)
		}
	}
	return s, made
}

// applyThroughViews also edits the views that a statement reads, and writes out only those that change.
func applyThroughViews(e change, s *Statement) *Statement {
	if s.opened() == s || !isAboutTables(e) {
		return e.apply(s)
	}
	edited := e.apply(s.opened())
	if edited == nil {
		return nil
	}
	return s.parse(mistake.ViewNames(s.Query).Replace(edited.SQL))
}

// isAboutTables reports whether an edit names tables, and no view.
func isAboutTables(e change) bool {
	tables := e.tables()
	return len(tables) > 0 && !slices.ContainsFunc(tables, func(t *schema.Table) bool { return t.View })
}
