package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// detour takes some columns from another table, which is joined to the same row by another link:
// a rental's store is that of its copy, not that of its clerk. The old table stays if a draft has other uses for it.
type detour struct {
	*swap
	// link is the old and the new link, and old is the variable of the table that is swapped.
	link *replacement
	old  *variable
}

// moved returns the uses of a row, beside its link, whose columns the correction takes from the new table, and whether that is all of them.
func (e *detour) moved(s *Statement, side *term) (uses []*syntax.Expr, all bool) {
	all = true
	for _, x := range s.Exprs {
		switch t := s.terms[x]; {
		case x.Source != side.row.base || x == side.written || t.column == nil:
		case e.counterpart(t.column) != nil:
			uses = append(uses, x)
		default:
			all = false
		}
	}
	return uses, all
}

// counterpart returns the column that the correction has in the place of one, or nil.
func (e *detour) counterpart(column *schema.Column) *schema.Column {
	uses := slices.DeleteFunc(e.link.wrong.uses(row{e.old.wrong, e.old.wrong}, column), func(x *syntax.Expr) bool {
		return e.link.from.has(func(t *term) bool { return t.written == x })
	})
	if len(uses) == 0 {
		return nil
	}
	if renamed := e.renamed[column]; renamed != "" {
		return e.to.Column(renamed)
	}
	return e.to.Column(column.Name)
}

func (e *detour) apply(s *Statement) *Statement {
	return repeat(s, len(e.link.matches(s)), func(s *Statement) []syntax.Edit {
		for _, p := range e.link.matches(s) {
			if edits := e.editsAtLink(s, p); edits != nil {
				return edits
			}
		}
		return nil
	})
}

func (e *detour) editsAtLink(s *Statement, p place) []syntax.Edit {
	side := p.args[slices.IndexFunc(p.args, func(t *term) bool { return t.row.is(p.rows[e.old]) })]
	uses, all := e.moved(s, side)
	if len(uses) == 0 || side.row.via != side.row.base {
		return nil
	}
	join := e.joining()
	others := binding{rows: maps.Clone(p.rows)}
	delete(others.rows, e.old)
	b, joined := join.find(s, others)
	if at := slices.IndexFunc(uses, func(x *syntax.Expr) bool { return x.End == 0 && x.Parent != nil }); at >= 0 {
		return expandUsing(s, uses[at].Parent)
	}
	switch {
	case joined:
		return e.redirect(join.formatterFor(s, nil, b), b.rows[join.variables[0]], uses)
	case !all:
		return join.add(s, others, nil)
	case isImplied(p.term):
		return expandUsing(s, p.written)
	}
	swapped, relinked := e.editsAt(s, side.row.base, side.written), e.link.editsAt(s, p)
	if swapped == nil || relinked == nil {
		return nil
	}
	return slices.Concat(relinked, swapped)
}

// joining returns the join of the new table, in a pair where that has a variable of its own.
func (e *detour) joining() *joining {
	apart := *e.link.pair
	now := &variable{id: len(apart.variables), right: e.old.right}
	apart.variableOf = maps.Clone(apart.variableOf)
	apart.variableOf[now.right] = now
	return &joining{pattern: &pattern{pair: &apart}, variables: []*variable{now}, conditions: []*term{e.link.to}}
}

// redirect takes some columns from another row. A draft that already uses both has chosen.
func (e *detour) redirect(out *formatter, to row, uses []*syntax.Expr) (edits []syntax.Edit) {
	for _, x := range uses {
		column := e.counterpart(x.Column)
		text := out.reach(x.Block, to, column.Name, 0)
		if text == "" || x.End == 0 || len(out.draft.uses(to, column)) > 0 {
			return nil
		}
		edits = append(edits, x.Replace(text))
	}
	return out.unlessFailed(edits...)
}

func (e *detour) describe() Description {
	var from, to []string
	for _, column := range e.from.Columns {
		if now := e.counterpart(column); now != nil {
			from, to = append(from, column.String()), append(to, now.String())
		}
	}
	d := Description{Mistake: "wrong_table", From: e.link.plain(e.link.from), To: e.link.plain(e.link.to)}
	d.Words = fmt.Sprintf("Use %s, joined on %s, in place of %s, joined on %s.",
		strings.Join(to, ", "), d.To, strings.Join(from, ", "), d.From)
	return d
}
