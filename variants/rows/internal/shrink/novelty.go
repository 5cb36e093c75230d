package shrink

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/build"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

// Novelty is something that a state needs and today's data never shows.
type Novelty struct {
	Description string
	// Assumption holds today, and would rule the state out.
	Assumption assume.Assumption
}

// candidate is a feature of a state that is a novelty if today's data lacks it.
type candidate struct {
	Novelty
	// without returns the state without the feature. It is nil if there is none.
	without func() model.State
	// worthRows says that the state without it is better even if it has more rows.
	worthRows bool
	// addPartners is set for rows that have no partner along a link, and gives them one.
	addPartners func(*build.Draft)
}

// cureNovelty takes one novelty out of the state, at the price of more rows, and reports whether it did.
func (w *walk) cureNovelty() bool {
	return slices.ContainsFunc(w.candidates(), func(c candidate) bool {
		return c.worthRows && w.keptToday(c.Assumption) && w.adopt(c.without())
	})
}

func (w *walk) novelties() []Novelty {
	novelties := []Novelty{}
	for _, c := range w.withoutNeedlessLinks(w.candidates()) {
		isNeeded := c.without == nil || c.worthRows || w.overBudget() || !w.passes(c.without())
		// Today's data is asked last, as that may scan a large table.
		if isNeeded && w.keptToday(c.Assumption) {
			novelties = append(novelties, c.Novelty)
		}
	}
	return novelties
}

// withoutNeedlessLinks tests many missing partners at once, as a DELETE may reach hundreds of tables and needs none of them empty.
func (w *walk) withoutNeedlessLinks(all []candidate) []candidate {
	const few = 8
	others := lists.Filter(all, func(c candidate) bool { return c.addPartners == nil })
	if len(all)-len(others) <= few {
		return all
	}
	d := w.Builder.Draft(w.state)
	for _, c := range all {
		if c.addPartners != nil {
			c.addPartners(d)
		}
	}
	if w.passes(d.Finish()) {
		return others
	}
	return all
}

func notNull(c *model.Column) assume.Assumption {
	return assume.Assumption{Kind: assume.NotNull, Table: c.Table.Name, Columns: []string{c.Name}}
}

func check(c *model.Column, test string) assume.Assumption {
	return assume.Assumption{Kind: assume.Check, Table: c.Table.Name, SQL: schema.Quote(c.Name) + test}
}

func (w *walk) candidates() []candidate {
	var list []candidate
	links := slices.Clone(w.Model.Joins)
	for _, t := range w.Model.Tables {
		if !t.Read || !t.IsStored() {
			continue
		}
		if w.state.Len() == 0 {
			rule := assume.Assumption{Kind: assume.NoRows, SQL: "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM " + schema.Quote(t.Name) + ")"}
			list = append(list, candidate{Novelty: Novelty{"no rows at all in " + t.Name, rule}})
		}
		for _, c := range t.Columns {
			if c.Read && !c.IsRowID() {
				list = append(list, w.firstValues(c)...)
			}
		}
		links = append(links, t.Parents...)
	}
	for _, k := range links {
		if k.Parent.Read && k.From[0].Read {
			back := &model.Link{Child: k.Parent, Parent: k.Child, From: k.To, To: k.From}
			list = slices.Concat(list, w.selfParents(k), w.unmatched(k), w.unmatched(back))
		}
	}
	return list
}

// rowsWhere returns the positions of a table's rows that pass a test.
func (w *walk) rowsWhere(t *model.Table, test func(i int) bool) []int {
	var positions []int
	for i, r := range w.state.Rows {
		if r.Table == t && test(i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// withFreshValues returns a function that gives a column new values in some rows, with whatever parents they need.
func (w *walk) withFreshValues(c *model.Column, positions []int) func() model.State {
	s := w.state
	return func() model.State {
		s.Rows = slices.Clone(s.Rows)
		for n, i := range positions {
			s.Rows[i] = s.Rows[i].With(c, c.Ordinary(s.Len()+n))
		}
		return w.Builder.Draft(s).Finish()
	}
}

// firstValues finds the values of a column that may be the first of their sort.
func (w *walk) firstValues(c *model.Column) []candidate {
	s := w.state
	if !slices.ContainsFunc(s.Rows, func(r model.Row) bool { return r.Table == c.Table }) {
		return nil
	}
	var list []candidate
	add := func(sort string, rule assume.Assumption, shows func(i int, v value.Value) bool) {
		showing := w.rowsWhere(c.Table, func(i int) bool { return shows(i, s.Rows[i].Get(c)) })
		if len(showing) > 0 {
			n := Novelty{fmt.Sprintf("a first %s in %s", sort, c.Declared), rule}
			list = append(list, candidate{Novelty: n, without: w.withFreshValues(c, showing), worthRows: rule.Kind == assume.NotNull})
		}
	}
	unique := assume.Assumption{Kind: assume.Unique, Table: c.Table.Name, Columns: []string{c.Name}}
	add("NULL", notNull(c), func(_ int, v value.Value) bool { return v.IsNull() })
	add("repeated value", unique, func(i int, _ value.Value) bool { return repeats(s, i, c) })
	add("negative value", check(c, " >= 0"), func(_ int, v value.Value) bool { return v.Float() < 0 })
	add("zero", check(c, " <> 0"), func(_ int, v value.Value) bool { return v.IsNumber() && v.Float() == 0 })
	add("empty text", check(c, " <> ''"), func(_ int, v value.Value) bool { return v == value.Text("") })
	return list
}

// selfParents finds rows that refer to themselves, such as an employee who is their own manager.
func (w *walk) selfParents(k *model.Link) []candidate {
	rows := w.state.Rows
	own := w.rowsWhere(k.Child, func(i int) bool { return rows[i].IsChildOf(rows[i], k) })
	if len(k.From) > 1 || len(own) == 0 {
		return nil
	}
	c := k.From[0]
	n := Novelty{fmt.Sprintf("a first row whose %s points at the row itself", c.Declared), check(c, " <> "+schema.Quote(k.To[0].Name))}
	return []candidate{{Novelty: n, without: w.withFreshValues(c, own), worthRows: true}}
}

// unmatched finds rows that have no partner along a link.
func (w *walk) unmatched(k *model.Link) []candidate {
	var f model.Finder
	s := w.state
	alone := lists.Filter(s.Rows, func(r model.Row) bool { return r.Table == k.Child && r.Has(k.From) && f.Parent(s.Rows, r, k) < 0 })
	if len(alone) == 0 {
		return nil
	}
	n := Novelty{
		Description: fmt.Sprintf("a first value of %s that is not in %s", k.From[0].Declared, k.To[0].Declared),
		Assumption: assume.Assumption{
			Kind: assume.References, Table: k.Child.Name, Columns: model.Names(k.From), Parent: k.Parent.Name, ParentColumns: model.Names(k.To),
		},
	}
	addPartners := func(d *build.Draft) {
		for _, r := range alone {
			d.AddParent(r, k)
		}
	}
	withPartners := func() model.State {
		d := w.Builder.Draft(s)
		addPartners(d)
		return d.Finish()
	}
	return []candidate{{Novelty: n, without: withPartners, addPartners: addPartners}}
}
