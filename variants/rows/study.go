package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// study works out which tables and columns are in play, which values matter, and how to satisfy each statement.
func (g *Generator) study(conn *sandbox.Conn, config Config) error {
	m := g.model
	rules, err := assume.Resolve(m.schema, config.Assumptions)
	if err != nil {
		return err
	}
	statements, texts := slices.Clone(config.Statements), slices.Clone(config.Queries)
	g.loader.statements = len(statements) + len(texts)
	for _, r := range rules {
		violations, err := conn.Compile(r.Violations(""))
		if err != nil {
			return err
		}
		g.loader.rules, m.loadAll = append(g.loader.rules, rule{r, violations}), true
		if r.Kind == assume.NoRows {
			texts = append(texts, r.SQL)
		}
	}
	for _, sql := range texts {
		q, err := choice.Compile(conn, sql, m.schema, false)
		if err != nil {
			return err
		}
		statements = append(statements, Statement{sql, q})
	}
	for _, statement := range statements {
		m.seeStatement(statement)
	}
	m.seeFeeders()
	m.complete(conn, rules)
	m.addParameters(statements)

	reader := &hintReader{model: m, conn: conn}
	checks := map[*table][]admission{}
	for _, t := range m.tables {
		checks[t] = reader.readTable(t, config.Parameters)
	}
	var trees []*syntax.Query
	for _, statement := range statements {
		if q := statement.Syntax(); q != nil {
			trees = append(trees, q)
			reader.read(q, true)
		} else {
			for _, t := range m.tables {
				hintLoosely(t, statement.SQL)
			}
		}
	}
	if err := g.chooseFormats(conn, config.Parameters, checks); err != nil {
		return err
	}
	m.fillPools(trees)
	for _, t := range m.tables {
		g.solver.obey(t, checks[t])
	}
	for i, statement := range statements {
		g.plans = append(g.plans, newPlan(statement.Syntax()))
		if i >= g.loader.statements && statement.Syntax() != nil {
			g.loader.findDerived(statement.Syntax())
		}
	}
	g.loader.measureBase(statements, g.defaultArguments())
	return nil
}

// seeStatement marks what a statement reads and writes.
func (m *model) seeStatement(statement Statement) {
	m.seeReads(statement.Stmt.Reads())
	for _, w := range statement.Stmt.Writes() {
		if t := m.schema.Table(w.Table); t != nil {
			m.see(t, t.Column(w.Column))
		}
	}
	q := statement.Syntax()
	if q == nil {
		return
	}
	for _, c := range q.Cores {
		m.recursive, m.wide = m.recursive || c.Select.Recursive, m.wide || len(c.From) >= manySources
		for _, s := range c.From {
			m.see(s.Table, nil)
			for _, equality := range s.Implied {
				for _, e := range equality.Args {
					if e.Source != nil {
						m.see(e.Source.Table, e.Column)
					}
				}
			}
		}
	}
	for _, w := range q.Writes {
		m.seeWrite(w)
	}
}

// readTable gathers the hints of a table's own definition, and returns the conditions that its rows must meet.
func (r *hintReader) readTable(t *table, rules assume.Parameters) []admission {
	if t.role != stored {
		return r.readRules(t, rules)
	}
	var checks []admission
	from := " FROM " + schema.Quote(t.Name)
	for _, sql := range t.checkSQL {
		if q, err := syntax.Parse("SELECT 1"+from+" WHERE ("+sql+"\n)", r.schema); err == nil {
			checks = append(checks, admission{q, true})
		}
	}
	checks = append(checks, r.admissionsOf(t)...)
	for _, check := range checks {
		r.read(check.Query, false)
	}
	for _, c := range t.Columns {
		if !c.Generated {
			continue
		}
		if q, err := syntax.Parse("SELECT ("+t.generated[c]+"\n)"+from, r.schema); err == nil {
			r.read(q, false)
		}
	}
	for _, q := range r.triggerQueries(t) {
		r.read(q, false)
	}
	for _, guard := range t.Guards {
		hintLoosely(t, guard)
	}
	return checks
}

// measureBase finds what the statements cost on no rows at all.
func (l *loader) measureBase(statements []Statement, arguments value.Parameters) {
	l.conn.Bind(arguments)
	for _, statement := range statements {
		if q := statement.Syntax(); q != nil && !slices.ContainsFunc(q.Selects, func(s *syntax.Select) bool { return s.Recursive }) && len(q.Exprs) < maxConstants {
			continue // It costs next to nothing.
		}
		before := l.conn.Steps()
		if _, err := statement.Stmt.Query(); err == nil {
			l.baseSteps = max(l.baseSteps, l.conn.Steps()-before)
		}
	}
}
