package snapshot

import (
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Refusal returns the error for a query, given as the named argument, that did not finish.
func (d *Database) Refusal(code, argument string, failure *sandbox.Failure) *verb.Error {
	return verb.Errorf(code, "%s: %s (%s)", argument, failure.Message, failure.Reason).WithHint(d.Hint(failure))
}

// Hint returns what to try about a query that did not compile, or "".
func (d *Database) Hint(failure *sandbox.Failure) string {
	switch unknown := failure.Unknown; {
	case failure.Reason == sandbox.Unsupported:
		return "Nothing can stand in for it here. Use a copy of the database, or a schema script, that does without it."
	case strings.Contains(failure.Message, "```"): // SQLite quotes the token at which it stopped.
		return "Remove the Markdown fence around the SQL."
	case unknown.Kind == sandbox.FunctionName:
		return "The dialect is SQLite; for dates it has date(), strftime() and julianday()."
	case failure.Lookalike:
		return "Retype that character as a plain space or quote."
	case unknown.Kind == sandbox.TableName:
		return verb.Suggest(unknown.Name, d.Schema.TableNames())
	case unknown.Kind == sandbox.ColumnName:
		return d.suggestColumn(unknown.Name)
	}
	return ""
}

func (d *Database) suggestColumn(name string) string {
	var names []string
	for _, t := range d.Schema.Tables {
		if c := t.Column(name); c != nil && !t.View {
			return "Table " + schema.Quote(t.Name) + " has such a column; check the FROM clause and the alias."
		}
		names = append(names, schema.Names(t.Columns)...)
	}
	return verb.Suggest(name, names)
}
