package rows

import (
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// addParameters makes a column of each parameter: in one table of one row, or for a slice in a table of its own.
func (m *model) addParameters(statements []Statement) {
	newTable := func(r role) *table {
		t := &table{Table: &schema.Table{Name: "parameters"}, role: r, read: true, byColumn: map[*schema.Column]*column{}}
		m.tables = append(m.tables, t)
		return t
	}
	for _, statement := range statements {
		for _, p := range syntax.Placeholders(statement.SQL) {
			if m.parameters[p.Name] == nil {
				t := m.arguments
				if p.Slice {
					t = newTable(slice)
				} else if t == nil {
					t = newTable(scalars)
					m.arguments = t
				}
				c := t.column(&schema.Column{Table: t.Table, Name: p.Name, Affinity: schema.Blob, NotNull: true})
				c.read, m.parameters[p.Name] = true, c
			}
			m.parameters[p.Name].hints.optional = m.parameters[p.Name].hints.optional || p.Nullable
		}
	}
}

// readRules returns the checks on a table of parameters, each as a query over one row of them.
func (r *hintReader) readRules(t *table, rules assume.Parameters) []admission {
	var columns []string
	for _, c := range t.columns {
		columns = append(columns, ":"+c.Name+" AS "+schema.Quote(c.Name))
	}
	var checks []admission
	for _, c := range t.columns {
		if rule := rules[c.Name]; rule.Check != "" {
			if q, err := syntax.Parse("SELECT 1 FROM (SELECT "+strings.Join(columns, ", ")+") WHERE ("+rule.Condition()+"\n)", r.schema); err == nil {
				checks = append(checks, admission{q, true})
				r.read(q, false)
			}
		}
	}
	return checks
}

func (s State) parameters(m *model) value.Parameters {
	if len(m.parameters) == 0 {
		return nil
	}
	parameters := make(value.Parameters, len(m.parameters))
	for name, c := range m.parameters {
		if c.table.role == slice {
			parameters[name] = value.Argument{List: []sandbox.Value{}}
		}
	}
	for _, r := range s.rows {
		for i := 0; i < len(r.values) && r.table.role != stored; i++ {
			name := r.table.columns[i].Name
			if list := parameters[name].List; r.table.role == scalars {
				parameters[name] = value.Argument{Value: r.values[i]}
			} else if len(list) < value.MaxSlice {
				parameters[name] = value.Argument{List: append(list, r.values[i])}
			}
		}
	}
	for name, c := range m.parameters {
		if own := parameters[name].List; c.lists != nil {
			i := slices.IndexFunc(c.lists, func(a value.Argument) bool { return slices.Equal(a.List, own) })
			if i < 0 && len(own) > 0 {
				i = slices.IndexFunc(c.lists, func(a value.Argument) bool { return slices.Contains(a.List, own[0]) })
			}
			parameters[name] = c.lists[max(i, 0)]
		}
	}
	return parameters
}

// keepsChecks reports whether the parameters of a state keep those of their rules that could be read as atoms.
func (s State) keepsChecks() bool {
	return !slices.ContainsFunc(s.rows, func(r row) bool {
		return r.table.role != stored && (failedCheck(r) != nil ||
			slices.ContainsFunc(r.table.columns, func(c *column) bool { return !c.allows(r.values[c.slot]) }))
	})
}

// Parameters returns the value that a state gives each parameter, or nil if there are none.
func (g *Generator) Parameters(s State) value.Parameters { return s.parameters(g.model) }

// Loaded returns the state on which a Test is being run.
func (g *Generator) Loaded() State { return g.loader.current }

func (g *Generator) defaultArguments() value.Parameters {
	arguments := value.Parameters{}
	for name, c := range g.model.parameters {
		if arguments[name] = (value.Argument{Value: c.invent(0)}); c.table.role == slice {
			arguments[name] = value.Argument{List: []sandbox.Value{c.invent(0)}}
		}
	}
	return arguments
}

// Arguments invents up to n sets of values for the parameters, each of which keeps what is given.
func (g *Generator) Arguments(given value.Parameters, n int) ([]value.Parameters, error) {
	var sets []value.Parameters
	for attempt := 0; attempt < emptyTrial && len(sets) < n; attempt++ {
		set := value.Parameters{}
		maps.Copy(set, g.Parameters(g.Next()))
		maps.Copy(set, given)
		known := slices.ContainsFunc(sets, func(other value.Parameters) bool {
			return maps.EqualFunc(set, other, func(a, b value.Argument) bool { return a.SQL() == b.SQL() })
		})
		if valid, err := g.Allows(set); err != nil {
			return nil, err
		} else if valid && !known {
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// Allows reports whether values keep the rules for parameters. It leaves other values bound to the connection.
func (g *Generator) Allows(values value.Parameters) (bool, error) {
	if len(g.loader.parameters) == 0 {
		return true, nil
	}
	broken, err := g.loader.parameters.Broken(g.loader.conn, values)
	return broken == "" && err == nil, err
}
