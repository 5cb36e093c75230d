package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// guide writes a statement for the old schema: renames are undone, an added column is read as the value
// that old rows have and is not filled, and an added table is empty. It returns "" if the statement does not parse.
func (u *Upgrade) guide(sql string) string {
	q, err := syntax.Parse(sql, u.After.Schema)
	if err != nil {
		return ""
	}
	q = q.Inlined()
	var edits []syntax.Edit
	for _, w := range q.Writes {
		if t := w.Target.Table; t != nil && !t.View && u.tables[t] == nil && len(q.Writes) > 1 {
			edits = append(edits, w.Replace("SELECT 1"))
		}
		edits = append(edits, u.writeEdits(w)...)
	}
	for _, block := range q.Blocks {
		edits = append(edits, u.starEdits(block)...)
		for _, s := range block.From {
			edits = append(edits, u.sourceEdits(s)...)
		}
	}
	for _, e := range q.Exprs {
		if text := u.oldColumn(e); text != "" && e.Pos < e.End {
			edits = append(edits, e.Replace(text))
		}
	}
	// Of two edits that overlap, the one that starts first counts.
	return q.Apply(edits...)
}

// starEdits writes out the stars of a SELECT over a table whose columns have changed, so that it keeps its width.
func (u *Upgrade) starEdits(block *syntax.Block) (edits []syntax.Edit) {
	reshaped := func(s *syntax.Source) bool {
		old := u.tables[s.Table]
		return old != nil && !slices.EqualFunc(old.Columns, s.Table.Columns, func(a, b *schema.Column) bool { return u.columns[a] == b })
	}
	if block.Write != nil || !slices.ContainsFunc(block.From, reshaped) {
		return nil
	}
	for _, r := range block.Results {
		if r.Expr.Kind != syntax.Star {
			continue
		}
		var list []string
		for _, s := range block.From {
			if r.Expr.Qualifier == "" || sameName(r.Expr.Qualifier, s.Name) {
				list = append(list, u.columnsOf(s, block)...)
			}
		}
		edits = append(edits, r.Replace(strings.Join(list, ", ")))
	}
	return edits
}

// columnsOf spells, for the old schema, what a star takes from one source.
func (u *Upgrade) columnsOf(s *syntax.Source, block *syntax.Block) (list []string) {
	for _, r := range block.Outputs {
		if e := r.Expr; r.Pos == r.End && e.Source == s {
			written := *e
			written.Qualifier = s.Name
			text := cmp.Or(u.oldColumn(&written), qualified(s.Name, e.Name))
			if syntax.HasFixed(text) {
				text += " AS " + syntax.Name(e.Name)
			}
			list = appendNew(list, text)
		}
	}
	return list
}

func qualified(table, column string) string {
	if table == "" {
		return syntax.Name(column)
	}
	return syntax.Name(table) + "." + syntax.Name(column)
}

func (u *Upgrade) sourceEdits(s *syntax.Source) []syntax.Edit {
	if s.Table == nil || s.Table.View || s.NameSpan.Pos == s.NameSpan.End {
		return nil
	}
	edits := []syntax.Edit{}
	if s.Indexed.Pos < s.Indexed.End {
		edits = append(edits, s.Indexed.Replace(""))
	}
	old := u.tables[s.Table]
	if old != nil && sameName(old.Name, s.Table.Name) {
		return edits
	}
	text := emptyTable(s.Table)
	if old != nil {
		text = syntax.Name(old.Name)
	}
	if !s.Aliased && old == nil {
		text += " AS " + syntax.Name(s.Name)
	}
	return append(edits, s.NameSpan.Replace(text))
}

func emptyTable(t *schema.Table) string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = "NULL AS " + syntax.Name(c.Name)
	}
	return "(SELECT " + strings.Join(columns, ", ") + " WHERE " + syntax.Fixed("0") + ")"
}

// namedColumn returns the column of a table that an expression means under the column's own name, or nil.
func namedColumn(e *syntax.Expr) *schema.Column {
	c := cmp.Or(e.Column, e.Origin().Column)
	if e.IsExcluded() && e.Block.Write != nil && e.Block.Write.Target.Table != nil {
		c = e.Block.Write.Target.Table.Column(e.Name)
	}
	if e.Kind != syntax.Column || c == nil || c.Table.View || !sameName(c.Name, e.Name) {
		return nil
	}
	return c
}

// oldColumn spells a reference to a column for the old schema. It returns "" for anything that can stay as it is.
func (u *Upgrade) oldColumn(e *syntax.Expr) string {
	c := namedColumn(e)
	if c == nil {
		return ""
	}
	if u.tables[c.Table] == nil {
		return syntax.Fixed("NULL") // The guide takes its table to be empty.
	}
	old := u.Origin(c)
	if old == nil || old.Table != u.tables[c.Table] {
		return syntax.Fixed(append(u.Values(c), "NULL")[0])
	}
	qualifier := e.Qualifier
	if qualifier != "" && e.Source != nil && e.Source.Table != nil && !e.Source.Aliased {
		qualifier = old.Table.Name
	}
	recollated := !sameName(old.Collation, c.Collation)
	if namedAlike(old, c) && sameName(qualifier, e.Qualifier) && !recollated {
		return ""
	}
	text := qualified(qualifier, old.Name)
	if u.columns[c] == nil {
		return syntax.Fixed(text) // It is computed from that one, whose own values need not meet its conditions.
	}
	if recollated && (e.Parent != nil || e.Clause != syntax.InResult) {
		text += " COLLATE " + syntax.Name(cmp.Or(c.Collation, "BINARY"))
	}
	return text
}
