// Package sqlc says what the code that sqlc generates for a statement gives its caller.
package sqlc

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Gets is what a caller gets, besides the effect of a write.
type Gets struct {
	// Rows is set if it gets any, and FirstOnly if just the first, with an error if there is none.
	Rows, FirstOnly bool
	// Count is the number of rows that a write changed, and LastID the rowid of the last that it added.
	Count, LastID bool
}

var commands = map[string]Gets{
	":one": {Rows: true, FirstOnly: true}, ":batchone": {Rows: true, FirstOnly: true},
	":exec": {}, ":batchexec": {}, ":copyfrom": {},
	":execrows": {Count: true}, ":execlastid": {LastID: true}, ":execresult": {Count: true, LastID: true},
}

// Of returns what a command such as :one gives. Any other statement gives its rows.
func Of(command string) Gets {
	if gets, known := commands[strings.ToLower(command)]; known {
		return gets
	}
	return Gets{Rows: true}
}

// Lacks says in words what a caller no longer gets, if it gets g in the place of old.
func (g Gets) Lacks(old Gets) (parts []string) {
	if old.Count && !g.Count {
		parts = append(parts, "the number of changed rows")
	}
	if old.LastID && !g.LastID {
		parts = append(parts, "the rowid of the new row")
	}
	return parts
}

// Run returns a write without a RETURNING clause that nobody reads.
func (g Gets) Run(sql string) string {
	q, err := syntax.Parse(sql, nil)
	if g.Rows || err != nil || len(q.Writes) != 1 || len(q.Writes[0].Returning) == 0 {
		return sql
	}
	return q.Apply(q.Writes[0].ReturningSpan.Replace(""))
}

// Counted returns two writes followed by a query for the numbers that both callers get.
func Counted(old, now Gets, oldSQL, newSQL string) (string, string) {
	var numbers []string
	q, err := syntax.Parse(oldSQL, nil)
	if err != nil || len(q.Writes) == 0 {
		return oldSQL, newSQL
	}
	if old.Count && now.Count {
		numbers = append(numbers, "changes() AS rows_affected")
	}
	if old.LastID && now.LastID && q.Writes[len(q.Writes)-1].Kind == syntax.InsertRows {
		numbers = append(numbers, "last_insert_rowid() AS last_insert_id")
	}
	if len(numbers) == 0 {
		return oldSQL, newSQL
	}
	query := "; SELECT " + strings.Join(numbers, ", ")
	return withoutEnd(oldSQL) + query, withoutEnd(newSQL) + query
}

// withoutEnd drops the semicolons and comments after a statement.
func withoutEnd(sql string) string {
	for _, t := range slices.Backward(syntax.Code(sql)) {
		if t.Text != ";" {
			return sql[:t.End]
		}
	}
	return sql
}

// Read returns a query for just the rows that the caller reads.
func (g Gets) Read(sql string) string {
	q, err := syntax.Parse(sql, nil)
	if !g.FirstOnly || err != nil || len(q.Writes) > 0 {
		return sql
	}
	root := q.Root
	switch limit := root.Limit; {
	case limit == nil && root.Blocks[len(root.Blocks)-1].Values:
		return sql
	case limit == nil:
		return q.Apply(syntax.Insert(root.End, " LIMIT 1"))
	case limit.Count.Kind != syntax.Literal:
		return q.Apply(limit.Count.Outer.Replace("(" + q.Text(limit.Count.Outer) + " <> 0)"))
	case limit.Count.Value.Int() == 0 || limit.Count.Value.Int() == 1:
		return sql
	}
	return q.Apply(root.Limit.Count.Outer.Replace("1"))
}
