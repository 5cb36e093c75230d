package operation

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const (
	keysOff           = "PRAGMA foreign_keys = OFF; -- SQLite cannot enforce a foreign key that the schema declares."
	keysOffForOrphans = "PRAGMA foreign_keys = OFF; -- The database already has rows with no parent."
	keysOn            = "PRAGMA foreign_keys = ON;"
)

// A line is one operation of a script.
type line struct {
	statement
	reach
	sql string
}

// Script writes operations as SQL, one statement on a line, to be run with foreign keys on. It is
// meant for operations that [Apply] accepted: one that does not fit the schema becomes a comment.
//
// Rows that may be valid only together, as in a cycle of keys, are put in a transaction that defers
// the checks. Around a table that SQLite would refuse for a badly declared key, they are turned off,
// and so they are if a row may have no parent under a key in broken, which may be nil.
func Script(s *schema.Schema, operations []Operation, broken *BrokenKeys) string {
	survey, lines, texts := surveyor{schema: s}, make([]line, len(operations)), make([]string, len(operations))
	for i, o := range operations {
		lines[i].sql = "-- An operation that does not fit the schema."
		if st, refusal := o.resolve(s); refusal == nil {
			lines[i] = line{st, survey.reachOf(st), st.sql(value.Value.SQL) + ";"}
		}
		texts[i] = lines[i].sql
	}
	deferred, open := openKeys(lines)
	switch {
	case slices.ContainsFunc(lines, func(l line) bool { return l.mismatched }):
		texts = withKeysOff(lines, keysOff)
	case slices.ContainsFunc(open, broken.hasOrphans):
		texts = withKeysOff(lines, keysOffForOrphans)
	case deferred:
		texts = slices.Concat([]string{"BEGIN;", "PRAGMA defer_foreign_keys = ON;"}, texts, []string{"COMMIT;"})
	}
	return strings.Join(texts, "\n")
}

// withKeysOff leaves them on only for the lines that need their actions.
func withKeysOff(lines []line, off string) (texts []string) {
	on := true
	turn := func(wanted bool) {
		if on && !wanted {
			texts = append(texts, off)
		} else if wanted && !on {
			texts = append(texts, keysOn)
		}
		on = wanted
	}
	for _, l := range lines {
		turn(l.actions && !l.mismatched)
		texts = append(texts, l.sql)
	}
	turn(true)
	return texts
}

// openKeys lists the keys under which a line may leave an orphan. Deferred is set if a later line may mend one.
func openKeys(lines []line) (deferred bool, keys []*schema.ForeignKey) {
	type parentRow struct {
		key   *schema.ForeignKey
		value value.Row
	}
	inserted, open := map[parentRow]bool{}, map[*schema.ForeignKey]bool{}
	for _, l := range lines {
		deferred = deferred || slices.ContainsFunc(l.writes, func(w write) bool { return mends(w, open) })
		for i, w := range l.writes {
			// A trigger may skip the row, change it, or insert others.
			literal := i == 0 && w.kind == Insert && !slices.ContainsFunc(l.writes[1:], func(other write) bool { return other.table == w.table })
			for _, key := range w.table.Children {
				if value, given := l.given(key.ParentColumns); literal && given {
					inserted[parentRow{key, value}] = true
				}
				if w.takes(key) && ruleOf(key, w.kind == Delete) == "RESTRICT" {
					deferred = true // It does not even wait for the end of the statement.
				}
				open[key] = open[key] || w.takes(key)
			}
			for _, key := range w.table.ForeignKeys {
				values, given := l.given(key.Columns)
				met := literal && given && (inserted[parentRow{key, values}] || slices.ContainsFunc(values.Values(), value.Value.IsNull))
				open[key] = open[key] || w.gives(key) && !met
			}
		}
	}
	for key, mayBreak := range open {
		if mayBreak {
			keys = append(keys, key)
		}
	}
	return deferred, keys
}

// mends reports whether a write can add a parent, or take away a child, of one of the keys.
func mends(w write, keys map[*schema.ForeignKey]bool) bool {
	return slices.ContainsFunc(w.table.Children, func(key *schema.ForeignKey) bool {
		return keys[key] && w.kind != Delete && w.touches(key.ParentColumns)
	}) || slices.ContainsFunc(w.table.ForeignKeys, func(key *schema.ForeignKey) bool {
		return keys[key] && (w.kind != Insert && w.touches(key.Columns) || replaces(w.table.SQL))
	})
}

// given returns the values that an insert gives to some columns, and false if SQLite chooses one of them.
func (st statement) given(columns []*schema.Column) (value.Row, bool) {
	values := make([]value.Value, len(columns))
	for i, column := range columns {
		if at := slices.IndexFunc(st.values, func(t term) bool { return t.column == column }); at >= 0 {
			values[i] = st.values[at].value
		}
		if values[i].IsNull() && (column.Default != "" || column.Generated || column.PrimaryKey) {
			return "", false
		}
	}
	return value.NewRow(values...), true
}
