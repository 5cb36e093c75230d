package fix

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/edit"
)

// swap reads one table or view in the place of another.
type swap struct {
	from, to *schema.Table
	// renamed gives the new name of each column that has one.
	renamed map[*schema.Column]string
	// insists is set if the failing statement reads both tables, and deletes if it deletes from the old one.
	insists, deletes bool
	// filter is what a view requires of the old table's rows, if it only picks some of them.
	filter *selection
}

func newSwap(p *pair, v *variable) *swap {
	e := &swap{from: v.wrong.Table, to: v.right.Table, renamed: map[*schema.Column]string{}}
	e.insists, e.deletes = p.wrong.reads(e.to), isDeleted(v.wrong)
	if len(e.from.PrimaryKey) == 1 && len(e.to.PrimaryKey) == 1 && e.to.Column(e.from.PrimaryKey[0].Name) == nil {
		e.renamed[e.from.PrimaryKey[0]] = e.to.PrimaryKey[0].Name
	}
	if !e.to.View {
		return e
	}
	whole, view := p.wrong.parse("SELECT * FROM "+schema.Quote(e.from.Name)), p.wrong.parse("SELECT * FROM "+schema.Quote(e.to.Name))
	if whole == nil || view == nil {
		return e
	}
	view = view.opened()
	if len(view.tables) == 1 && view.tables[0].Table == e.from &&
		len(view.conditions) > 0 && !slices.ContainsFunc(view.Blocks, (*syntax.Block).Grouped) {
		e.filter = &selection{pattern: pattern{pair: newPair(whole, view)}, adds: view.conditions}
	}
	return e
}

func isDeleted(s *syntax.Source) bool {
	return s.Block.Write != nil && s.Block.Write.Target == s && s.Block.Write.Kind == syntax.DeleteRows
}

// apply swaps each use of the table. One that the view cannot serve gets the view's filter.
func (e *swap) apply(s *Statement) *Statement {
	if !s.reads(e.from) || e.isContrasted(s) {
		return nil
	}
	if s = e.withoutClashes(s); s == nil {
		return nil
	}
	var edits []syntax.Edit
	for _, source := range s.tables {
		if source.Table == e.from && source.Block.Select.Role != syntax.RoleUpsert && e.isOpen(s, source) {
			edits = append(edits, e.editsAt(s, source, nil)...)
		}
	}
	var swapped *Statement
	if len(edits) > 0 {
		swapped = s.edited(edits)
		s = swapped
	}
	if e.filter != nil && s != nil {
		if filtered := e.filter.apply(s); filtered != nil {
			return filtered
		}
	}
	return swapped
}

// isContrasted reports whether a draft reads both tables, and so sets one against the other.
func (e *swap) isContrasted(s *Statement) bool {
	return !e.insists && s.reads(e.to) && (e.filter == nil || len(e.filter.places(s.opened())) == 0)
}

// withoutClashes names the source of each column that the new table would make ambiguous, or take over.
func (e *swap) withoutClashes(s *Statement) *Statement {
	var edits []syntax.Edit
	for _, x := range s.Exprs {
		bare := x.Kind == syntax.Column && x.Qualifier == "" && x.Source != nil && x.Source.Name != "" && x.End > 0
		beside := slices.ContainsFunc(x.Block.From, func(source *syntax.Source) bool { return source.Table == e.from })
		if !bare || !beside || len(x.Block.From) == 1 && x.Source.Table == e.from {
			continue
		}
		if e.renamed[x.Column] != "" || e.to.Column(x.Name) != nil && e.from.Column(x.Name) == nil {
			edits = append(edits, x.Replace(edit.Ref(x.Source, x.Name)))
		}
	}
	if edits == nil {
		return s
	}
	return s.edited(edits)
}

// isOpen reports whether a use of the table has not settled by itself what the view would.
func (e *swap) isOpen(s *Statement, source *syntax.Source) bool {
	return e.filter == nil || slices.ContainsFunc(e.filter.places(s), func(f found) bool { return f.holder() == source })
}

// editsAt swaps one source, or returns nil if the new table lacks a column. Relinked, which may be nil, is a use that is edited elsewhere.
func (e *swap) editsAt(s *Statement, source *syntax.Source, relinked *syntax.Expr) []syntax.Edit {
	written := source.Block.Write != nil && source.Block.Write.Target == source
	if written && (e.to.View || len(e.renamed) > 0 || isDeleted(source) && !e.deletes) {
		return nil
	}
	var edits []syntax.Edit
	name := syntax.Name(e.to.Name)
	for x, t := range s.terms {
		if x.Source != source || t.column == nil || x == relinked {
			continue
		}
		column := t.column.Name
		if renamed := e.renamed[t.column]; renamed != "" {
			column = renamed
		}
		starred := x.End == 0 && x.Parent == nil
		if e.to.Column(column) == nil && (!starred || e.filter != nil) || x.End == 0 && !starred && column != t.column.Name {
			return nil
		}
		if x.End > 0 && (column != t.column.Name || x.Qualifier != "" && !source.Aliased) {
			edits = append(edits, x.Replace(e.qualifier(x, source)+syntax.Name(column)))
		}
	}
	if relinked != nil && !source.Aliased {
		return []syntax.Edit{source.NameSpan.Replace(name + " AS " + syntax.Name(source.Name))}
	}
	for _, x := range s.Exprs {
		if x.Kind == syntax.Star && !source.Aliased && x.Block == source.Block && schema.Fold(x.Qualifier) == schema.Fold(source.Name) {
			edits = append(edits, x.Replace(name+".*"))
		}
	}
	return append(edits, source.NameSpan.Replace(name))
}

func (e *swap) qualifier(x *syntax.Expr, source *syntax.Source) string {
	switch {
	case x.Qualifier == "":
		return ""
	case source.Aliased:
		return syntax.Name(source.Name) + "."
	}
	return syntax.Name(e.to.Name) + "."
}

func (e *swap) describe() Description {
	d := Description{Mistake: "wrong_table", From: syntax.Name(e.from.Name), To: syntax.Name(e.to.Name)}
	d.Words = fmt.Sprintf("Use %s in place of %s", d.To, d.From)
	for _, c := range e.from.Columns {
		if renamed := e.renamed[c]; renamed != "" {
			d.Words += fmt.Sprintf(", with %s for %s", syntax.Name(renamed), syntax.Name(c.Name))
		}
	}
	d.Words += "."
	return d
}

func (e *swap) tables() []*schema.Table { return []*schema.Table{e.from, e.to} }
