package choice

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// annotate says which rows SQLite may have numbered, which columns hold keys, and whether order counts.
func (q *Query) annotate(effect *value.Effect) error {
	effect.Ordered = q.ordered
	for i := range effect.Histories {
		h := &effect.Histories[i]
		if q.query != nil {
			h.Links = q.linksOf(h)
		}
		if !slices.ContainsFunc(h.Rows, func(r value.RowHistory) bool { return r.Before == nil && !r.RowID.IsNull() }) {
			continue
		}
		left := q.leavesRowIDs(h.Table)
		if h.Numbered = left != never; left == sometimes {
			// SQLite numbers a row above all others, so a lower number was given.
			highest, err := q.conn.Query("SELECT max(_rowid_) FROM main." + schema.Quote(h.Table))
			if err != nil {
				return err
			}
			h.GivenUpTo = highest.Rows[0].Values()[0]
		}
	}
	return nil
}

func (q *Query) linksOf(h *value.History) []string {
	t := q.query.Schema.Table(h.Table)
	if links, known := q.links[h.Table]; known || t == nil {
		return links
	}
	links := make([]string, len(h.Columns))
	if h.Key >= 0 {
		links[h.Key] = h.Table
	}
	for _, k := range t.ForeignKeys {
		if i := slices.Index(h.Columns, k.Columns[0].Name); i >= 0 && len(k.Columns) == 1 && slices.Equal(k.ParentColumns, k.Parent.PrimaryKey) {
			links[i] = k.Parent.Name
		}
	}
	if q.links == nil {
		q.links = map[string][]string{}
	}
	q.links[h.Table] = links
	return links
}

// frequency is how often something holds, as far as a statement's text and parameters tell.
type frequency int

const (
	never frequency = iota
	sometimes
	always
)

// leavesRowIDs tells how often SQLite numbers the rows of the INSERT that leaves it the most of a table's.
func (q *Query) leavesRowIDs(table string) frequency {
	byTrigger := func(w sandbox.Write) bool { return w.Table == table && w.Verb == "INSERT" && w.Trigger != "" }
	if q.query == nil || slices.ContainsFunc(q.Stmt.Writes(), byTrigger) {
		return always
	}
	most := never
	for _, w := range q.query.Writes {
		if t := w.Target.Table; w.Kind != syntax.InsertRows || t == nil || t.Name != table {
			continue
		}
		place := slices.IndexFunc(w.Inserted, isRowID)
		if place < 0 {
			return always
		}
		for _, c := range w.Input.Cores {
			if len(c.Outputs) != len(w.Inserted) {
				return always // A star stands for columns that are not known.
			}
			most = max(most, q.isNull(c.Outputs[place].Expr))
			for _, row := range c.Rows {
				most = max(most, q.isNull(row[place]))
			}
		}
	}
	return most
}

func isRowID(a *syntax.Assignment) bool {
	c := a.Column // A name that no column has is one of the rowid's.
	return c == nil || c.PrimaryKey && len(c.Table.PrimaryKey) == 1 && schema.Fold(c.Type) == "integer"
}

func (q *Query) isNull(e *syntax.Expr) frequency {
	switch e = e.Unaliased(); {
	case e.Kind == syntax.Literal && e.Value.IsNull(), e.Kind == syntax.Parameter && q.conn.Bound(e.Name).IsNull():
		return always
	case e.Kind == syntax.Column:
		outer := func(s *syntax.Source) bool { return s.Join > syntax.InnerJoin }
		if e.Column != nil && e.Column.NotNull && !slices.ContainsFunc(e.Source.Core.From, outer) {
			return never
		}
		return sometimes
	case e.Kind == syntax.Call && (e.Name == "coalesce" || e.Name == "ifnull"):
		least := always
		for _, x := range e.Args {
			least = min(least, q.isNull(x))
		}
		return least
	case e.Kind == syntax.Subquery, e.Kind == syntax.Case, e.Kind == syntax.Call && e.Name == "nullif",
		slices.ContainsFunc(e.Args, func(x *syntax.Expr) bool { return q.isNull(x) != never }):
		return sometimes
	}
	return never
}
