package operation

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// checkAssumptions relies on the snapshot keeping every rule, which registration made sure of.
func (a *application) checkAssumptions(rules []assume.Rule) error {
	for i, rule := range rules {
		holds, err := a.holds(rule)
		if failure := sandbox.AsFailure(err); failure != nil {
			return verb.Errorf(AssumptionViolation,
				"assumptions[%d], %.300s, cannot be checked after the operations: %s", i, rule, failure.Message)
		}
		if err != nil {
			return err
		}
		if !holds {
			return verb.Errorf(AssumptionViolation, "the operations break assumptions[%d]: %.300s", i, rule).
				WithHint("Keep to the task's assumptions, or register a task without this one.")
		}
	}
	return nil
}

// looksBeyondRow matches a condition that may hold a subquery or "IN table".
var looksBeyondRow = regexp.MustCompile(`(?i)\bselect\b|\bin\b\s*[^\s(]`)

func (a *application) holds(rule assume.Rule) (bool, error) {
	ordinary := func(t *schema.Table) bool { return t != nil && !t.View && !t.Virtual }
	if !ordinary(rule.Table) || rule.Key != nil && !ordinary(rule.Key.Parent) || looksBeyondRow.MatchString(rule.SQL) {
		return a.holdsEverywhere(rule)
	}
	if rule.Key != nil {
		if parent := a.find(rule.Key.Parent); parent != nil && anyOf(parent.taken, rule.Key.ParentColumns) {
			return rule.Holds(a.conn, "")
		}
	}
	t := a.find(rule.Table)
	if t == nil || len(t.places) == 0 || rule.Kind != assume.Check && !anyOf(t.given, rule.Columns) {
		return true, nil
	}
	scope := t.scope()
	if rule.Kind != assume.Unique || scope == "" {
		return rule.Holds(a.conn, scope)
	}
	columns := join(rule.Columns, ", ", func(c *schema.Column) string { return schema.Quote(c.Name) })
	repeated, err := a.finds(fmt.Sprintf("SELECT 1 FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE %[3]s) GROUP BY %[2]s HAVING count(*) > 1",
		schema.Quote(rule.Table.Name), columns, scope), nil)
	return !repeated, err
}

func anyOf(marks []bool, columns []*schema.Column) bool {
	return slices.ContainsFunc(columns, func(c *schema.Column) bool { return marks[c.Index] })
}

// holdsEverywhere checks a rule that any row may bear on. It need not run if it reads no table that
// changed, unless the base is the empty one, which may break it with no help. A row in a table that
// did not change shows that the base is the snapshot.
func (a *application) holdsEverywhere(rule assume.Rule) (bool, error) {
	violations, err := a.conn.Compile(rule.Violations(""), sandbox.Allow{})
	if err != nil {
		return false, err
	}
	defer violations.Close()
	if !violations.DependsOn(a.tableNames()) {
		for _, read := range violations.Reads() {
			if t := a.schema.Table(read.Table); t != nil && !t.View && !t.Virtual && a.find(t) == nil {
				if filled, err := a.finds("SELECT 1 FROM "+schema.Quote(t.Name), nil); filled || err != nil {
					return filled, err
				}
			}
		}
	}
	found, err := violations.Any()
	return !found, err
}

// scope returns a condition that the table's written rows meet, or "" if there is no short one.
func (t *tableLedger) scope() string {
	const mostPlaces, longest = 5000, value.MaxSQLBytes / 2
	key := t.table.RowIDName()
	if t.table.WithoutRowID {
		key = join(t.table.PrimaryKey, ", ", func(c *schema.Column) string { return schema.Quote(c.Name) })
	}
	if key == "" || len(t.places) > mostPlaces {
		return ""
	}
	exact := true // Whether every literal is sure to read back as its value.
	rows := join(t.places, ", ", func(place value.Row) string {
		return "(" + join(place.Values(), ", ", func(v value.Value) string {
			exact = exact && v.Kind() != value.KindReal && len(v.String()) < 200 && (v.Kind() != value.KindText || utf8.ValidString(v.String()))
			return v.SQL()
		}) + ")"
	})
	if !exact || len(rows) > longest {
		return ""
	}
	return "(" + key + ") IN (SELECT * FROM (VALUES " + rows + "))"
}
