package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Reach is the part of an upgrade that two versions of a statement can notice. It errs on the side of more.
type Reach struct {
	// Redefined says in words which definitions changed under the statement, but for those of views.
	Redefined []string
	// Definitions holds their SQL, from both versions.
	Definitions []string
	// Extends says in words what the new statement does with tables and columns that the old schema lacked.
	Extends []string
	// Reshaped is set if it uses what was renamed, added or dropped.
	Reshaped bool
	// Views is set if it reads a view that is new, or defined anew.
	Views bool
	// States is set if the migration changes the rows that it reads, or rules some out.
	// That alone is a matter for the migration's own check, unless the statement was edited too.
	States bool
	// Data is set if the migration deletes or overwrites some of what it reads.
	Data bool
	// Converted lists the old columns whose values the migration rewrites, and that the statement holds against a constant.
	// The constant may then be in the wrong unit or spelling.
	Converted []*schema.Column
}

// Alters reports whether the upgrade could change what a statement does that is written as it was.
func (r Reach) Alters() bool { return len(r.Redefined) > 0 || r.Reshaped || r.Views }

// reacher gathers a reach.
type reacher struct {
	*Upgrade
	Reach
	old, now *Usage
	// columnNames lists, by table, the columns that were defined anew.
	columnNames map[*schema.Table][]string
}

// Reach returns what two versions of a statement, each compiled on its own schema, can notice of the upgrade.
func (u *Upgrade) Reach(old, now *Usage) Reach {
	r := &reacher{Upgrade: u, old: old, now: now, columnNames: map[*schema.Table][]string{}}
	r.Reshaped = old.SQL == now.SQL && !slices.Equal(old.Columns, now.Columns) // As under RETURNING *.
	for _, t := range now.tables {
		r.readTable(t)
	}
	for _, c := range now.read {
		r.readColumn(c)
	}
	for _, w := range now.writes {
		r.write(w, u.After.Schema.Table(w.Table))
	}
	for _, w := range old.writes {
		r.oldWrite(w)
	}
	for _, t := range old.named {
		r.Reshaped = r.Reshaped || !t.View && (u.tables[t] == nil || !sameName(t.Name, u.tables[t].Name))
		r.Views = r.Views || t.View && !sameView(t, u.After.Schema.Table(t.Name))
	}
	for _, c := range old.read {
		noticed := !c.Table.View && (!old.IsWrite() || old.names(c.Name))
		r.Reshaped = r.Reshaped || noticed && (u.columns[c] == nil || !namedAlike(c, u.columns[c]))
	}
	if r.States {
		r.Converted = u.converted(now)
	}
	var columns []string
	for _, t := range u.After.Schema.Tables {
		if names := r.columnNames[t]; len(names) == 1 {
			columns = append(columns, "the column "+t.Name+"."+names[0])
		} else if len(names) > 1 {
			columns = append(columns, "the columns "+strings.Join(names, ", ")+" of "+t.Name)
		}
	}
	r.Redefined = append(columns, r.Redefined...)
	return r.Reach
}

func (r *reacher) redefined(what string, definitions ...string) {
	r.Redefined = appendNew(r.Redefined, what)
	r.addDefinitions(definitions)
}

func (r *reacher) redefinedColumn(t *schema.Table, name string, definitions ...string) {
	r.columnNames[t] = appendNew(r.columnNames[t], name)
	r.addDefinitions(definitions)
}

func (r *reacher) addDefinitions(definitions []string) {
	for _, sql := range definitions {
		r.Definitions = appendNew(r.Definitions, sql)
	}
}

func (r *reacher) extends(format string, args ...any) {
	r.Extends = appendNew(r.Extends, fmt.Sprintf(format, args...))
	r.Reshaped = true
}

// sameView reports whether another table, which may be nil, is a view of the same definition.
func sameView(view, other *schema.Table) bool {
	return other != nil && (view.SQL == other.SQL || newClause(view.SQL).normal == newClause(other.SQL).normal)
}

func (r *reacher) readTable(t *schema.Table) {
	old := r.tables[t]
	r.States = r.States || r.computedRows[t]
	r.Data = r.Data || r.computedRows[t] && old != nil
	switch {
	case t.View:
		r.Views = r.Views || !sameView(t, r.Before.Schema.Table(t.Name))
	case old == nil && !slices.Contains(r.now.named, t): // A trigger or a foreign key leads there.
	case old == nil:
		r.Reshaped = true
		if !r.holdsOldData(t) && !r.now.changes(t) {
			r.extends("reads the new table %s", t.Name)
		}
	case t.Virtual != old.Virtual, t.Virtual && len(changedClauses(old, t)) > 0:
		r.redefined("the table "+t.Name, old.SQL, t.SQL)
	default:
		r.Reshaped = r.Reshaped || !sameName(old.Name, t.Name) && slices.Contains(r.now.named, t)
		r.States = r.States || slices.ContainsFunc(changedClauses(old, t), r.constrainsOldData)
	}
}

func (use *Usage) changes(t *schema.Table) bool {
	return slices.ContainsFunc(use.writes, func(w sandbox.Write) bool { return w.Table == t.Name })
}

func (u *Upgrade) holdsOldData(t *schema.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return u.Origin(c) != nil })
}

// constrainsOldData is false of a clause that only defines an added or a dropped column.
func (u *Upgrade) constrainsOldData(c clause) bool {
	return c.column == nil || u.columns[c.column] != nil
}

func (r *reacher) readColumn(c *schema.Column) {
	if c.Table.View || r.tables[c.Table] == nil {
		return
	}
	r.States = r.States || r.IsComputed(c)
	r.Data = r.Data || r.rewritten[c]
	switch old := r.columns[c]; {
	case old != nil && !sameMeaning(old, c):
		r.redefinedColumn(c.Table, c.Name, definitionOf(old), definitionOf(c))
	case old != nil:
		r.Reshaped = r.Reshaped || !namedAlike(old, c) && (!r.now.IsWrite() || slices.Contains(r.now.named, c.Table))
	case r.Origin(c) != nil:
		r.Reshaped = true
	case r.now.names(c.Name) && !r.now.fills(c):
		r.extends("reads the new column %s", c)
	default:
		r.Reshaped = r.Reshaped || !r.now.IsWrite()
	}
}

func definitionOf(c *schema.Column) string {
	if c.Table.Virtual {
		return c.Table.SQL
	}
	return clausesOf(c.Table)[c.Index].sql
}

// fills reports whether the statement itself gives a column a value.
func (use *Usage) fills(c *schema.Column) bool {
	return use.names(c.Name) && slices.ContainsFunc(use.writes, func(w sandbox.Write) bool {
		return w.Table == c.Table.Name && w.Trigger == "" && (w.Verb == "INSERT" || w.Column == c.Name)
	})
}

// write takes in one way in which a statement changes a table or a view of the new schema.
func (r *reacher) write(w sandbox.Write, t *schema.Table) {
	if t == nil {
		return
	}
	old := r.tables[t]
	if t.View {
		old = r.Before.Schema.Table(t.Name)
	}
	if old == nil {
		if !t.View && !r.holdsOldData(t) && (w.Trigger != "" || slices.Contains(r.now.named, t)) {
			r.extends("writes the new table %s", t.Name)
		}
		return
	}
	before, after := triggersOf(old, w.Verb), triggersOf(t, w.Verb)
	for _, c := range slices.Concat(without(before, after), without(after, before)) {
		r.redefined("the triggers of "+t.Name, c.sql)
	}
	if t.View {
		return
	}
	for _, c := range storedColumns(t) {
		if r.Origin(c) == nil && r.now.fills(c) {
			r.extends("fills the new column %s", c)
		}
	}
	for _, c := range changedClauses(old, t) {
		r.writeClause(w, t, c)
	}
	if w.Verb != "INSERT" && !slices.Equal(r.references(old), r.references(t)) {
		r.redefined("the foreign keys to "+t.Name, slices.Concat(r.references(old), r.references(t))...)
	}
}

// writeClause takes in a clause that only one version of a written table has.
func (r *reacher) writeClause(w sandbox.Write, t *schema.Table, c clause) {
	if w.Verb == "DELETE" || w.Verb == "UPDATE" && !c.governs(t.Column(w.Column)) {
		return
	}
	switch {
	case c.column == nil:
		r.redefined("the constraints of "+t.Name, c.sql)
	case r.columns[c.column] == nil && c.inert():
		r.Reshaped = r.Reshaped || r.old.names(c.column.Name) || r.now.names(c.column.Name) || w.Verb == "UPDATE"
	case r.columns[c.column] != nil && !namedAlike(c.column, r.columns[c.column]) && sameDefinition(c.column, r.columns[c.column]):
		r.Reshaped = true
	default:
		r.redefinedColumn(t, c.column.Name, c.sql)
	}
}

// governs reports whether a clause may matter to an UPDATE of a column, which is nil for the rowid.
func (c clause) governs(assigned *schema.Column) bool {
	return assigned == nil || mentions(c.sql, assigned.Name) || mentions(c.sql, "strict") || c.column != nil && c.column.Generated
}

// references describes the foreign keys by which old data points at a table of either schema.
func (u *Upgrade) references(t *schema.Table) (keys []string) {
	for _, k := range t.Children {
		if u.columns[k.Columns[0]] != nil || u.IsComputed(k.Columns[0]) {
			keys = append(keys, fmt.Sprintf("%s ON DELETE %s ON UPDATE %s", u.oldNamesOf(k.Columns), k.OnDelete, k.OnUpdate))
		}
	}
	slices.Sort(keys)
	return keys
}

// oldNamesOf lists columns of either schema as the old one calls them.
func (u *Upgrade) oldNamesOf(columns []*schema.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		if u.After.Schema.Table(c.Table.Name) == c.Table && u.columns[c] != nil {
			c = u.columns[c]
		}
		names[i] = c.String()
	}
	return strings.Join(names, ", ")
}

// oldWrite takes in a write of the old statement, which the new one need not make.
func (r *reacher) oldWrite(w sandbox.Write) {
	old := r.Before.Schema.Table(w.Table)
	if old == nil || r.tables[old] == nil {
		return
	}
	if c := old.Column(w.Column); c != nil && r.columns[c] == nil {
		r.Reshaped = true
	} else if c != nil {
		w.Column = r.columns[c].Name
	}
	r.write(w, r.tables[old])
}
