package choice

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// shuffleTables has each statement read its shuffled sources, or all its tables, from CTEs that hold their rows in another order.
func (p *plan) shuffleTables(way Way, all bool) []syntax.Edit {
	if way == Natural || !all && len(p.shuffled) == 0 {
		return nil
	}
	q := p.query
	used, stays := map[*schema.Column]bool{}, map[*syntax.Source]bool{}
	for _, e := range p.columns() {
		if t := e.Source.Table; t != nil {
			used[e.Column] = true
			// A CTE has no rowid, and is not in the database main.
			stays[e.Source] = stays[e.Source] || t.Column(e.Name) == nil ||
				strings.Count(q.Text(e.Span), ".") > 1+strings.Count(e.Name+e.Qualifier, ".")
		}
	}
	edits := p.holdJoinOrder()
	for _, statement := range q.Statements {
		var ctes []string
		names := map[*schema.Table]string{}
		for _, s := range p.tablesRead(statement) {
			if !all && !p.shuffled[s] {
				continue
			}
			name, known := names[s.Table]
			if !known {
				if rows := reordered(s, used, way); rows != "" {
					name = fmt.Sprint("cf_rows_", len(ctes))
					ctes = append(ctes, name+" AS MATERIALIZED ("+rows+")")
				}
				names[s.Table] = name
			}
			if name != "" && !stays[s] {
				edits = append(edits, syntax.Span{Pos: s.Pos, End: s.Indexed.End}.Replace(" "+name+" AS "+schema.Quote(s.Name)))
			}
		}
		switch list := strings.Join(ctes, ", "); {
		case len(ctes) == 0:
		case len(statement.With) > 0:
			edits = append(edits, syntax.Insert(statement.With[0].Pos, " "+list+", "))
		default:
			edits = append(edits, syntax.Insert(statement.Pos, "WITH "+list+" "))
		}
	}
	return edits
}

// holdJoinOrder keeps SQLite from making a table the outer loop of a join because its shuffled copy has no index.
func (p *plan) holdJoinOrder() []syntax.Edit {
	var edits []syntax.Edit
	for s, inner := range p.innerLoops {
		switch {
		case !inner:
		case strings.Contains(syntax.Normal(p.query.Text(s.JoinSpan)), "natural"):
			edits = append(edits, s.JoinSpan.Replace(" NATURAL CROSS JOIN "))
		default:
			edits = append(edits, s.JoinSpan.Replace(" CROSS JOIN "))
		}
	}
	return edits
}

// tablesRead lists the sources of a statement that are ordinary tables, but for a write's target.
func (p *plan) tablesRead(statement *syntax.Select) []*syntax.Source {
	var sources []*syntax.Source
	for _, c := range p.query.Blocks {
		for i, s := range c.From {
			if s.Table != nil && !s.Table.Virtual && (c.Write == nil || i > 0) && within(s.Span, statement.Span) {
				sources = append(sources, s)
			}
		}
	}
	return sources
}

func within(part, whole syntax.Span) bool { return part.Pos >= whole.Pos && part.End <= whole.End }

// reordered returns a SELECT of the used columns of a table in another order, or "" if none is used.
func reordered(s *syntax.Source, used map[*schema.Column]bool, way Way) string {
	t := s.Table
	var names []string
	for _, c := range t.Columns {
		if used[c] {
			names = append(names, schema.Quote(c.Name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "SELECT " + strings.Join(names, ", ") + " FROM main." +
		schema.Quote(t.Name) + " ORDER BY " + way.terms(tie{site: s.Pos, keys: names})
}
