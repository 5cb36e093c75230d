package object

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// The codes of the warnings about what is lost and does no harm to rows.
const (
	indexLost         = "index_lost"
	constraintRelaxed = "constraint_relaxed"
	counterRewound    = "counter_rewound"
)

func indexesOf(s *schema.Schema) map[*schema.Table][]syntax.SchemaChange {
	indexes := map[*schema.Table][]syntax.SchemaChange{}
	for _, sql := range s.Definitions[len(s.Tables):] {
		if index := syntax.ChangeOf(sql); index.Kind == syntax.CreateIndex {
			indexes[s.Table(index.Table)] = append(indexes[s.Table(index.Table)], index)
		}
	}
	return indexes
}

// indexes finds those of a table that its successor lacks.
func (a *audit) indexes(t *trace.Table, old, now []syntax.SchemaChange) {
	for _, index := range old {
		columns := a.successors(named(t.Old, strings.Join(index.Terms, ", ")))
		dropped := a.stepThat(syntax.DropIndex, index.Name)
		kept := slices.ContainsFunc(now, func(other syntax.SchemaChange) bool {
			alike := slices.Equal(named(t.New, strings.Join(other.Terms, ", ")), columns)
			return (alike || schema.Fold(other.Name) == schema.Fold(index.Name)) && (other.Unique || !index.Unique)
		})
		switch {
		case kept, slices.Contains(columns, nil), t.New.IsKey(columns...):
		case !index.Unique && dropped == trace.Never && !beginsAKey(t.New, columns):
			a.notes.Warn(indexLost, "the index %s goes with the old %s, and is not made again", index.Name, t.Old.Name)
		case !index.Unique:
		case a.gainsKeyOn(t, columns, old, now):
			a.notes.Warn(constraintRelaxed, "the unique index %s on %s gives way to another key", index.Name, t.Old.Name)
		case dropped != trace.Never:
			a.report(harm.Harm{Cause: harm.UniqueDropped, Table: t.Old.Name, Part: index.Name, Step: dropped, Stated: true}, exists(index.Name))
		default:
			a.report(harm.Harm{Cause: harm.UniqueLost, Table: t.Old.Name, Part: index.Name, Step: t.Dropped}, exists(index.Name))
		}
	}
}

// beginsAKey reports whether the index of one of a table's keys serves for some columns.
func beginsAKey(t *schema.Table, columns []*schema.Column) bool {
	return slices.ContainsFunc(t.Keys, func(key []*schema.Column) bool {
		return len(key) > len(columns) && slices.Equal(key[:len(columns)], columns)
	})
}

// gainsKeyOn reports whether a table's successor has a unique key, on one of some columns, that the table lacked.
func (a *audit) gainsKeyOn(t *trace.Table, columns []*schema.Column, old, now []syntax.SchemaChange) bool {
	keys := slices.DeleteFunc(slices.Clone(t.New.Keys), func(key []*schema.Column) bool {
		return slices.ContainsFunc(t.Old.Keys, func(was []*schema.Column) bool { return slices.Equal(a.successors(was), key) })
	})
	for _, index := range now {
		if index.Unique && !slices.ContainsFunc(old, func(was syntax.SchemaChange) bool { return was.Name == index.Name }) {
			keys = append(keys, named(t.New, strings.Join(index.Terms, ", ")))
		}
	}
	return slices.ContainsFunc(slices.Concat(keys...), func(c *schema.Column) bool { return slices.Contains(columns, c) })
}

// named returns the columns of a table whose names occur in some SQL.
func named(t *schema.Table, sql string) (columns []*schema.Column) {
	names, _ := syntax.Words(sql)
	for _, name := range names {
		if c := t.Column(name); c != nil && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// successors has nil for a column that is gone.
func (a *audit) successors(old []*schema.Column) []*schema.Column {
	now := make([]*schema.Column, len(old))
	for i, c := range old {
		now[i] = a.Column(c).New
	}
	return now
}

// constraints notes those that a table's successor lacks. Its new definition shows that, unless it has none.
func (a *audit) constraints(t *trace.Table) {
	if t.InPlace || t.Old.Virtual {
		return
	}
	relaxed := a.relaxed(t)
	switch result := a.Result(t.New); {
	case len(relaxed) > 0 && result.FromSelect && t.Rebuilt:
		intact := fmt.Sprintf(`EXISTS (SELECT 1 FROM pragma_table_info(%s) WHERE pk OR "notnull")`, value.Text(t.New.Name).SQL())
		a.report(harm.Harm{Cause: harm.ConstraintsLost, Table: t.Old.Name, Step: result.Created}, intact)
	case len(relaxed) > 0 && !result.FromSelect:
		a.notes.Warn(constraintRelaxed, "the new %s no longer has %s", t.New.Name, strings.Join(relaxed, "; "))
	}
}

// counters notes the rebuilt tables that forget the highest key which they ever gave out.
func (a *audit) counters() {
	mentions := func(sql, word string) bool {
		names, _ := syntax.Words(sql)
		return slices.Contains(names, word)
	}
	var rewound []string
	for _, t := range a.Tables {
		if t.Rebuilt && mentions(t.Old.SQL, "autoincrement") {
			rewound = append(rewound, t.Old.Name)
		}
	}
	if len(rewound) > 0 && !slices.ContainsFunc(a.script.Steps, func(step migration.Step) bool {
		return mentions(step.SQL, "sqlite_sequence")
	}) {
		a.notes.Warn(counterRewound,
			"the AUTOINCREMENT counter falls back to the highest key in %s, so keys of deleted rows may be given out again",
			strings.Join(rewound, ", "))
	}
}

// relaxed lists the constraints, on columns that stay, that a table's successor lacks.
func (a *audit) relaxed(t *trace.Table) (lacked []string) {
	list := func(columns []*schema.Column) string { return "(" + strings.Join(schema.Names(columns), ", ") + ")" }
	for _, c := range t.Columns {
		if c.Old.NotNull && !c.Old.PrimaryKey && c.New != nil && !c.New.NotNull {
			lacked = append(lacked, "NOT NULL on "+c.Old.Name)
		}
		if c.Old.Default != "" && !strings.EqualFold(c.Old.Default, "NULL") && c.New != nil && c.New.Default == "" && !c.New.Generated {
			lacked = append(lacked, "the default of "+c.Old.Name)
		}
		if c.Old.Collation != "" && c.New != nil && c.New.Collation == "" {
			lacked = append(lacked, "COLLATE "+c.Old.Collation+" on "+c.Old.Name)
		}
	}
	if key := t.Old.RowID; key != nil && t.New.RowID == nil && a.Column(key).New != nil && a.Column(key).New.Default == "" {
		lacked = append(lacked, "INTEGER PRIMARY KEY on "+key.Name+", which numbers new rows")
	}
	for _, key := range t.Old.Keys {
		if now := a.successors(key); !slices.Contains(now, nil) && !t.New.IsKey(now...) {
			lacked = append(lacked, "the key "+list(key))
		}
	}
	for _, key := range t.Old.ForeignKeys {
		now := a.successors(key.Columns)
		i := slices.IndexFunc(t.New.ForeignKeys, func(other *schema.ForeignKey) bool { return slices.Equal(other.Columns, now) })
		if i < 0 && !slices.Contains(now, nil) {
			lacked = append(lacked, "the foreign key "+list(key.Columns))
		} else if i >= 0 && key.OnDelete != "NO ACTION" && key.OnDelete != t.New.ForeignKeys[i].OnDelete {
			lacked = append(lacked, "ON DELETE "+key.OnDelete+" on "+list(key.Columns))
		}
	}
	oldChecks, _ := syntax.Constraints(t.Old)
	newChecks, _ := syntax.Constraints(t.New)
	for _, check := range oldChecks {
		now := a.successors(named(t.Old, check))
		coversAll := func(other string) bool {
			return !slices.ContainsFunc(now, func(c *schema.Column) bool { return !slices.Contains(named(t.New, other), c) })
		}
		if !slices.Contains(now, nil) && !slices.ContainsFunc(newChecks, coversAll) {
			lacked = append(lacked, "CHECK ("+strings.Join(strings.Fields(check), " ")+")")
		}
	}
	return lacked
}

// foreignKeys finds the tables with a key that SQLite can no longer enforce. With keys on, it then refuses to write to them.
func (a *audit) foreignKeys() {
	for _, t := range a.After.Schema.Tables {
		old := predecessor(a.Trace, t)
		if !t.Mismatched || old != nil && old.Mismatched {
			continue
		}
		for _, parent := range brokenParents(a.After.Schema, t) {
			h := harm.Harm{Cause: harm.KeyBroken, Table: NameOf(a.Trace, t), Other: parent, Step: a.stepAbout(schema.Quote(parent))}
			if old == nil && a.After.Schema.Table(parent) == nil && h.Step == trace.Never {
				continue // A later migration may yet make the parent.
			}
			if h.Step == trace.Never {
				h.Step = a.Result(t).Created
			}
			a.report(h, fmt.Sprintf(`NOT EXISTS (SELECT 1 FROM pragma_foreign_key_list(%s) WHERE "table" NOT IN (SELECT name FROM sqlite_schema))
  AND (SELECT count(*) FROM pragma_foreign_key_check(%[1]s)) >= 0`, value.Text(t.Name).SQL()))
		}
	}
}

// brokenParents names the tables that a definition references, and to which it has no sound key.
func brokenParents(s *schema.Schema, t *schema.Table) (parents []string) {
	words, _ := syntax.Words(t.SQL)
	for i := 1; i < len(words); i++ {
		if words[i-1] != "references" || slices.Contains(parents, words[i]) {
			continue
		}
		if !slices.ContainsFunc(t.ForeignKeys, func(key *schema.ForeignKey) bool { return key.Sound && key.Parent == s.Table(words[i]) }) {
			parents = append(parents, words[i])
		}
	}
	return parents
}
