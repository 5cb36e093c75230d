package align

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Meeting is what a parameter is compared with or stored in.
type Meeting struct {
	// Column is the folded name of a column, or else of a function, or limit or offset.
	Column string
	// table and alias say whose column it is, and role how the two meet.
	table, alias, role string
	// column is nil unless the schema has it.
	column *schema.Column
	// inserted is set if it is stored in a new row.
	inserted bool
}

// The roles, besides a pattern's own operator.
const (
	equal      = "="
	lowerBound = ">"
	upperBound = "<"
	stored     = "set"
	tested     = "is null"
)

// Meetings returns, by name or number, the first thing that each parameter meets. The schema may be nil.
func Meetings(sql string, s *schema.Schema) map[string]Meeting {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return nil
	}
	roots, found := rootMeetings(q), map[string]Meeting{}
	for _, e := range q.Exprs {
		if known := found[e.Name]; e.Kind == syntax.Parameter && (known.Column == "" || known.role == tested) {
			found[e.Name] = meetingOf(e, roots)
		}
	}
	return found
}

// rootMeetings covers the expressions whose place says what they are for.
func rootMeetings(q *syntax.Query) map[*syntax.Expr]Meeting {
	roots := map[*syntax.Expr]Meeting{}
	for _, s := range q.Selects {
		if s.Limit != nil {
			roots[s.Limit.Count], roots[s.Limit.Offset] = Meeting{Column: "limit"}, Meeting{Column: "offset"}
		}
	}
	for _, c := range q.Blocks {
		for _, r := range c.Results {
			roots[r.Expr] = Meeting{Column: schema.Fold(r.Alias)}
		}
	}
	for _, w := range q.Writes {
		store := func(e *syntax.Expr, a *syntax.Assignment) {
			roots[e] = Meeting{
				Column: schema.Fold(a.Name), table: schema.Fold(w.Target.TableName),
				role: stored, column: a.Column, inserted: slices.Contains(w.Inserted, a),
			}
		}
		assignments := slices.Concat(w.Set, w.Inserted)
		for _, u := range w.Upserts {
			assignments = append(assignments, u.Set...)
		}
		for _, a := range assignments {
			store(a.Expr, a)
		}
		if w.Input == nil {
			continue
		}
		for _, row := range w.Input.Blocks[0].Rows {
			for i := range min(len(row), len(w.Inserted)) {
				store(row[i], w.Inserted[i])
			}
		}
	}
	return roots
}

// meetingOf climbs from a parameter, through the calls and sums around it, to the nearest comparison.
func meetingOf(e *syntax.Expr, roots map[*syntax.Expr]Meeting) Meeting {
	for ; e.Parent != nil; e = e.Parent {
		if other, role := opposite(e); other != nil {
			if m := subject(other); m.Column != "" {
				m.role = role
				return m
			}
		}
	}
	return roots[e]
}

// opposite returns what e's parent holds it against.
func opposite(e *syntax.Expr) (other *syntax.Expr, role string) {
	p := e.Parent
	place := slices.Index(p.Args, e)
	switch {
	case place < 0:
		return nil, ""
	case p.Kind == syntax.IsNull: // As in ? IS NULL OR owner = ?.
		return p.Parent, tested
	case p.IsComparison() && (p.Op[0] == '<' || p.Op[0] == '>') && p.Op != "<>":
		if (p.Op[0] == '>') == (place == 1) {
			return p.Args[1-place], lowerBound
		}
		return p.Args[1-place], upperBound
	case p.IsComparison():
		return p.Args[1-place], equal
	case p.Kind == syntax.Between && place > 0:
		return p.Args[0], []string{lowerBound, upperBound}[place-1]
	case p.Kind != syntax.In && p.Kind != syntax.Like && p.Kind != syntax.Between, len(p.Args) < 2:
		return nil, ""
	case place == 0:
		return p.Args[1], p.Op
	case p.Kind == syntax.In:
		return p.Args[0], equal
	}
	return p.Args[0], p.Op
}

// subject names the first column in an expression or, as for count(*), its function.
func subject(e *syntax.Expr) (m Meeting) {
	e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return false
		}
		m.Column, m.column = schema.Fold(x.Name), x.Origin().Column
		if x.Source != nil {
			m.table, m.alias = schema.Fold(x.Source.TableName), schema.Fold(x.Source.Name)
		}
		return true
	})
	if m.Column == "" && e.Kind == syntax.Call {
		m.Column = e.Name
	}
	return m
}

// under returns the meeting of one version under the names of the old schema.
func (m Meeting) under(v Version) Meeting {
	if m.column == nil {
		return m
	}
	if old := v.original(m.column); old != nil && old != m.column {
		if m.alias == m.table {
			m.alias = schema.Fold(old.Table.Name)
		}
		m.Column, m.table = schema.Fold(old.Name), schema.Fold(old.Table.Name)
	}
	return m
}

func (m Meeting) keys() []string {
	if m.Column == "" {
		return nil
	}
	// A column that is set and one that is searched by are never taken for each other.
	column := m.Column
	if m.role == stored {
		column += "\x00" + stored
	}
	inRole := column + "\x00" + m.role
	return []string{inRole + "\x00" + m.table + "\x00" + m.alias, inRole + "\x00" + m.table, inRole, column}
}
