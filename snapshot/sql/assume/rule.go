package assume

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Rule is an assumption whose names were found in a schema.
type Rule struct {
	Kind string
	// Table is nil for no_rows.
	Table   *schema.Table
	Columns []*schema.Column
	SQL     string
	// Key is set for references.
	Key *schema.ForeignKey
}

// Resolve finds the tables and columns that assumptions name. An error is invalid_input.
func Resolve(s *schema.Schema, assumptions []Assumption) ([]Rule, error) {
	rules := make([]Rule, len(assumptions))
	for i, a := range assumptions {
		var refusal *verb.Error
		if rules[i], refusal = a.resolve(s); refusal != nil {
			refusal.Message = fmt.Sprintf("assumptions[%d]: %s", i, refusal.Message)
			return nil, refusal
		}
	}
	return rules, nil
}

func (a Assumption) resolve(s *schema.Schema) (Rule, *verb.Error) {
	r := Rule{Kind: a.Kind, SQL: a.SQL}
	if kinds := []string{NotNull, Unique, Check, References, NoRows}; !slices.Contains(kinds, a.Kind) {
		return r, verb.Errorf(verb.InvalidInput, "kind must be one of %s", strings.Join(kinds, ", ")).WithHint(verb.Suggest(a.Kind, kinds))
	}
	takesSQL := a.Kind == Check || a.Kind == NoRows
	switch {
	case takesSQL && strings.TrimSpace(a.SQL) == "":
		return r, verb.Errorf(verb.InvalidInput, "%s needs sql", a.Kind)
	case !takesSQL && a.SQL != "":
		return r, verb.Errorf(verb.InvalidInput, "%s takes no sql", a.Kind)
	case !takesSQL && len(a.Columns) == 0:
		return r, verb.Errorf(verb.InvalidInput, "%s needs columns", a.Kind)
	case a.Kind != References && (a.Parent != "" || len(a.ParentColumns) > 0):
		return r, verb.Errorf(verb.InvalidInput, "%s takes no parent", a.Kind)
	case a.Kind == NoRows:
		return r, nil
	}
	var refusal *verb.Error
	if r.Table, r.Columns, refusal = find(s, "table", a.Table, a.Columns); refusal != nil || a.Kind != References {
		return r, refusal
	}
	r.Key = &schema.ForeignKey{Child: r.Table, Columns: r.Columns, OnDelete: "NO ACTION", OnUpdate: "NO ACTION", Sound: true}
	if r.Key.Parent, r.Key.ParentColumns, refusal = find(s, "parent", a.Parent, a.ParentColumns); refusal != nil {
		return r, refusal
	}
	if len(a.ParentColumns) == 0 {
		r.Key.ParentColumns = r.Key.Parent.PrimaryKey
	}
	if len(r.Key.ParentColumns) != len(r.Columns) {
		return r, verb.Errorf(verb.InvalidInput, "parent_columns must name as many columns as columns does")
	}
	return r, nil
}

func find(s *schema.Schema, field, table string, names []string) (*schema.Table, []*schema.Column, *verb.Error) {
	t := s.Table(table)
	if table == "" {
		return nil, nil, verb.Errorf(verb.InvalidInput, "%s is required", field)
	}
	if t == nil {
		return nil, nil, verb.Errorf(verb.InvalidInput, "there is no table %q", table).WithHint(verb.Suggest(table, s.TableNames()))
	}
	columns := make([]*schema.Column, len(names))
	for i, name := range names {
		if columns[i] = t.Column(name); columns[i] == nil {
			return nil, nil, verb.Errorf(verb.InvalidInput, "table %q has no column %q", t.Name, name).
				WithHint(verb.Suggest(name, schema.Names(t.Columns)))
		}
	}
	return t, columns, nil
}

// String states the rule for a message.
func (r Rule) String() string {
	columns := strings.Join(schema.Names(r.Columns), ", ")
	switch r.Kind {
	case NoRows:
		return "no_rows (" + r.SQL + ")"
	case Check:
		return "check on " + r.Table.Name + " (" + r.SQL + ")"
	case References:
		return fmt.Sprintf("%s(%s) references %s(%s)", r.Table.Name, columns,
			r.Key.Parent.Name, strings.Join(schema.Names(r.Key.ParentColumns), ", "))
	}
	return fmt.Sprintf("%s on %s(%s)", r.Kind, r.Table.Name, columns)
}

// Violations returns a query that has a row exactly when the rule is broken. As in a schema,
// NULL passes check, unique and references. The query holds users' SQL: run it through Compile.
//
// If scope is not empty, it is a condition on the rule's table, and not_null, check and references
// look only at the rows that meet it.
func (r Rule) Violations(scope string) string {
	if r.Kind == NoRows {
		return r.SQL
	}
	table := schema.Quote(r.Table.Name)
	each := func(columns []*schema.Column, prefix, suffix, separator string) string {
		parts := make([]string, len(columns))
		for i, c := range columns {
			parts[i] = prefix + schema.Quote(c.Name) + suffix
		}
		return strings.Join(parts, separator)
	}
	var broken string
	switch present := each(r.Columns, "", " NOT NULL", " AND "); r.Kind {
	case Unique:
		return "SELECT 1 FROM " + table + " WHERE " + present + " GROUP BY " + each(r.Columns, "", "", ", ") + " HAVING count(*) > 1 LIMIT 1"
	case NotNull:
		broken = each(r.Columns, "", " IS NULL", " OR ")
	case Check:
		broken = "NOT (" + strings.TrimRight(r.SQL, "; \t\r\n") + "\n)"
	case References:
		broken = present + " AND ((" + each(r.Columns, "", "", ", ") + ") IN (SELECT " +
			each(r.Key.ParentColumns, "", "", ", ") + " FROM " + schema.Quote(r.Key.Parent.Name) + ")) IS NOT 1"
	}
	if scope != "" {
		broken = scope + " AND (" + broken + ")"
	}
	return "SELECT 1 FROM " + table + " WHERE " + broken + " LIMIT 1"
}

// Holds reports whether the connection's state keeps the rule; see Violations for scope.
func (r Rule) Holds(conn *sandbox.Conn, scope string) (bool, error) {
	violations, err := conn.Compile(r.Violations(scope), sandbox.Allow{})
	if err != nil {
		return false, err
	}
	defer violations.Close()
	found, err := violations.Any()
	return !found && err == nil, err
}
