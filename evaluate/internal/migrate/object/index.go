package object

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Index is a full-text table that mirrors another table, and so has no rows of its own to lose.
type Index struct {
	Table, Source *schema.Table
	// external is set if it reads its content from the source, and fed if a trigger adds each new row of the source.
	external, fed bool
	// events are those of the source's triggers that write to it.
	events []string
	// mirrors lists what the trigger for a new row copies as it is.
	mirrors []mirror
}

// mirror names a column or the rowid, in the index and in its source.
type mirror struct{ entry, source string }

// IndexOf describes a table that is such an index.
func IndexOf(s *schema.Schema, t *schema.Table) (Index, bool) {
	module := syntax.ModuleOf(t)
	if !module.IsFullText() {
		return Index{}, false
	}
	x := Index{Table: t, Source: s.Table(module.Options["content"])}
	x.external = x.Source != nil
	for _, source := range s.Tables {
		for _, trigger := range syntax.Triggers(source) {
			if trigger.Event == "INSERT" && x.isWrittenBy(trigger) && (x.Source == nil || x.Source == source) {
				x.Source = source
				x.readFeed(s, trigger)
			}
		}
	}
	if x.Source == nil {
		return x, false
	}
	for _, trigger := range syntax.Triggers(x.Source) {
		if x.isWrittenBy(trigger) {
			x.events = append(x.events, trigger.Event)
		}
	}
	return x, true
}

func (x *Index) isWrittenBy(trigger syntax.Trigger) bool {
	return slices.ContainsFunc(trigger.Uses.Writes, func(w syntax.TriggerWrite) bool { return w.Table == schema.Fold(x.Table.Name) })
}

// readFeed reads the trigger that adds a new row of the source.
func (x *Index) readFeed(s *schema.Schema, trigger syntax.Trigger) {
	for _, sql := range trigger.Steps {
		q, err := syntax.Parse(sql, s)
		if err != nil || len(q.Writes) == 0 || q.Writes[0].Target.Table != x.Table || q.Writes[0].Input == nil {
			continue
		}
		input := q.Writes[0].Input.Blocks[0]
		x.fed, x.mirrors = trigger.When == "1" && input.Where == nil && len(input.From) == 0, nil
		for _, a := range q.Writes[0].Inserted {
			if a.Expr != nil && a.Expr.Kind == syntax.Column && strings.EqualFold(a.Expr.Qualifier, "new") {
				x.mirrors = append(x.mirrors, mirror{a.Name, a.Expr.Name})
			}
		}
	}
}

// Matches reports whether the index holds just the rows of its source. One that cannot be checked passes.
func (x *Index) Matches(conn *sandbox.Conn) (bool, error) {
	result, err := conn.Query("SELECT " + x.Intact())
	if err == nil && result.Rows[0].Values()[0].Int() == 0 {
		return false, nil
	}
	for _, check := range x.checks() {
		if err == nil {
			err = conn.Exec(check)
		}
	}
	if failure := sandbox.AsFailure(err); failure != nil {
		return failure.Reason != sandbox.QueryFailed || failure.Compile, nil
	}
	return true, err
}

// checks are statements that raise an error if an index with external content cannot read that, or disagrees with it.
func (x *Index) checks() (statements []string) {
	name, module := syntax.Name(x.Table.Name), syntax.ModuleOf(x.Table)
	if module.Options["content"] != "" {
		statements = append(statements, "SELECT * FROM "+name+" LIMIT 1")
	}
	switch {
	case x.external && module.Name == "fts5":
		return append(statements, "INSERT INTO "+name+" ("+name+", rank) VALUES ('integrity-check', 1)")
	case x.external:
		return append(statements, "INSERT INTO "+name+" ("+name+") VALUES ('integrity-check')")
	}
	return statements
}

// Intact is a condition that holds if the index has an entry for each row of its source, with what a trigger would give it.
func (x *Index) Intact() string {
	options := syntax.ModuleOf(x.Table).Options
	entries, source := syntax.Name(x.Table.Name), syntax.Name(x.Source.Name)
	_, keepsNoText := options["content"]
	switch {
	case keepsNoText && (options["columnsize"] == "0" || options["matchinfo"] != ""):
		return "1"
	case keepsNoText:
		entries = syntax.Name(x.Table.Name + "_docsize") // To count the table itself would count its source.
	}
	intact := fmt.Sprintf("(SELECT count(*) FROM %s) = (SELECT count(*) FROM %s)", entries, source)
	var given, held []string
	for _, m := range x.mirrors {
		if c := x.Table.Column(m.entry); c == nil || c.Hidden {
			given, held = append(given, syntax.Name(m.source)), append(held, "rowid")
		} else if !keepsNoText {
			given, held = append(given, asText(m.source)), append(held, asText(m.entry))
		}
	}
	if len(given) == 0 {
		return intact
	}
	return fmt.Sprintf("%s AND NOT EXISTS (SELECT %s FROM %s EXCEPT SELECT %s FROM %s)",
		intact, strings.Join(given, ", "), source, strings.Join(held, ", "), entries)
}

// asText makes NULL and the empty text alike, as they are to a search.
func asText(column string) string { return "coalesce(" + syntax.Name(column) + ", '') || ''" }

// laterWrite is what an application may do to a row of the source after the migration.
type laterWrite struct{ verb, sql string }

// laterWrites edit a row column by column, delete it and put it back, as far as the source has triggers to keep the index up.
func (x *Index) laterWrites() (writes []laterWrite) {
	source, key := "main."+schema.Quote(x.Source.Name), x.Source.RowIDName()
	var stored, edits []string
	for _, c := range x.Source.Columns {
		name := schema.Quote(c.Name)
		if !c.Generated {
			stored = append(stored, name)
		}
		if x.indexesWordsOf(c) {
			edits = append(edits, name+" = coalesce("+name+", '') || ' edited'")
		}
	}
	if key == "" {
		return nil
	}
	first := fmt.Sprintf(" WHERE %s = (SELECT min(%[1]s) FROM %s)", key, source)
	for i := 0; i < len(edits) && slices.Contains(x.events, "UPDATE"); i++ {
		writes = append(writes, laterWrite{"UPDATE", "UPDATE " + source + " SET " + edits[i] + first})
	}
	if !slices.Contains(x.events, "DELETE") {
		return writes
	}
	columns, kept := strings.Join(stored, ", "), "temp."+schema.Quote("cf_row_of_"+x.Table.Name)
	writes = append(writes,
		laterWrite{"DELETE", "CREATE TABLE " + kept + " AS SELECT " + columns + " FROM " + source + first},
		laterWrite{"DELETE", "DELETE FROM " + source + first})
	if x.fed {
		writes = append(writes, laterWrite{"INSERT", "INSERT INTO " + source + " (" + columns + ") SELECT * FROM " + kept})
	}
	return writes
}

// indexesWordsOf reports whether a column of the source holds text that is searched, and does not name a row.
func (x *Index) indexesWordsOf(c *schema.Column) bool {
	isReference := slices.ContainsFunc(c.Table.ForeignKeys, func(key *schema.ForeignKey) bool { return slices.Contains(key.Columns, c) })
	if c.Generated || c.PrimaryKey || isReference || c.Affinity != schema.Text {
		return false
	}
	entry := c.Name
	if i := slices.IndexFunc(x.mirrors, func(m mirror) bool { return c.Table.Column(m.source) == c }); i >= 0 {
		entry = x.mirrors[i].entry
	} else if !x.external {
		return false
	}
	words, _ := syntax.Words(x.Table.SQL)
	for i := 1; i < len(words); i++ {
		if words[i] == "unindexed" && words[i-1] == schema.Fold(entry) {
			return false
		}
	}
	return x.Table.Column(entry) != nil
}

// Spoiled makes later writes to the source, on a connection that is then thrown away. It returns the verb of
// the first that the index refuses or, if it matched before, no longer matches after. It returns "" if there is none.
func (x *Index) Spoiled(conn *sandbox.Conn) (verb string, err error) {
	matched, err := x.Matches(conn)
	if err != nil {
		return "", err
	}
	for _, w := range x.laterWrites() {
		err := conn.Exec(w.sql)
		if failure := sandbox.AsFailure(err); failure != nil && isOfIndex(failure) {
			return w.verb, nil
		} else if failure != nil {
			return "", nil // The row may not be written like that, which says nothing about the index.
		} else if err != nil {
			return "", err
		}
		if matches, err := x.Matches(conn); matched && !matches || err != nil {
			return w.verb, err
		}
	}
	return "", nil
}

func isOfIndex(failure *sandbox.Failure) bool {
	return strings.Contains(failure.Message, "corrupt") || strings.Contains(failure.Message, "contentless")
}
