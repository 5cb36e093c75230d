// Package rowtext notices when prose repeats a text value from a database's rows.
package rowtext

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Quotes reports whether text has anything in quotation marks.
func Quotes(text string) bool { return len(quoted(text)) > 0 }

// Find returns a column, as "table.column", that holds a value which text repeats, or "" if none
// does. It scans until ctx ends, beginning with the tables that the query names.
func Find(ctx context.Context, db *snapshot.Database, query, text string) (string, error) {
	names := map[string]bool{}
	for _, table := range db.Schema.Tables {
		names[table.Name] = true
		for _, column := range table.Columns {
			names[column.Name] = true
		}
	}
	phrases := slices.DeleteFunc(slices.Concat(quoted(text), distinctive(text)), func(p string) bool { return names[p] })
	if len(phrases) == 0 {
		return "", nil
	}
	list, err := json.Marshal(phrases)
	if err != nil {
		return "", err
	}
	return sandbox.Run(ctx, db.Image, sandbox.Options{Limits: db.Limits}, func(conn *sandbox.Conn) (string, error) {
		if err := conn.Exec(`CREATE TEMP TABLE phrases (phrase TEXT PRIMARY KEY) WITHOUT ROWID`); err != nil {
			return "", err
		}
		if err := conn.Exec(`INSERT OR IGNORE INTO temp.phrases SELECT value FROM json_each(?)`, value.Text(string(list))); err != nil {
			return "", err
		}
		for _, table := range namedFirst(db.Schema, query) {
			if column, err := scan(conn, table); column != "" || err != nil {
				return column, err
			}
		}
		return "", nil
	})
}

// namedFirst returns the tables that hold rows, with those that the query names in front.
func namedFirst(s *schema.Schema, query string) []*schema.Table {
	names, _ := syntax.Words(query)
	var named, rest []*schema.Table
	for _, table := range s.Tables {
		switch {
		case table.View:
		case slices.Contains(names, schema.Fold(table.Name)):
			named = append(named, table)
		default:
			rest = append(rest, table)
		}
	}
	return append(named, rest...)
}

// scan returns the first column of the table in which it meets a phrase.
func scan(conn *sandbox.Conn, table *schema.Table) (string, error) {
	var cases strings.Builder
	for _, c := range table.Columns {
		if !c.Hidden && c.Affinity != schema.Integer && c.Affinity != schema.Real {
			// The length test keeps SQLite from loading long documents.
			fmt.Fprintf(&cases,
				` WHEN typeof(%[1]s) = 'text' AND octet_length(%[1]s) < 1000 AND trim(%[1]s) COLLATE BINARY IN temp.phrases THEN %d`,
				schema.Quote(c.Name), c.Index)
		}
	}
	if cases.Len() == 0 {
		return "", nil
	}
	result, err := conn.Query(fmt.Sprintf(`SELECT hit FROM (SELECT CASE%s END AS hit FROM main.%s) WHERE hit IS NOT NULL LIMIT 1`,
		&cases, schema.Quote(table.Name)))
	if err != nil || len(result.Rows) == 0 {
		return "", err
	}
	return table.Columns[result.Rows[0].Values()[0].Int()].String(), nil
}
