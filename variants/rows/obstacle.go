package rows

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// blame notes why the row at a position was refused.
func (l *loader) blame(i int, failure *sandbox.Failure) {
	l.culprit, l.current.rows[i].table.obstacle = i, failure
	if failure.Reason == sandbox.Unsupported {
		l.unsupported = failure
	}
}

// blameRule notes that an assumption refused the state, for each table that it may be about.
func (l *loader) blameRule(r rule) {
	failure := &sandbox.Failure{Reason: sandbox.QueryFailed, Message: "the assumption " + r.String() + " does not hold"}
	for _, read := range r.violations.Reads() {
		if t := l.model.byName[l.model.schema.Table(read.Table)]; t != nil {
			t.obstacle = failure
		}
	}
}

// MustBeEmpty reports whether an assumption allows a table no row.
func (g *Generator) MustBeEmpty(source *schema.Table) bool {
	t := g.model.byName[source]
	return t != nil && t.empty
}

// Unsupported returns the reason why some row was refused for want of a function, collation or
// module that only the application has, or nil if none was.
func (g *Generator) Unsupported() *sandbox.Failure { return g.loader.unsupported }

// Obstacle says what kept rows out of a table: the table at fault, which may be one that it needs
// rows in, and SQLite's reason. The reason is "" if none is known.
func (g *Generator) Obstacle(source *schema.Table) (at *schema.Table, reason string) {
	needed := []*table{g.model.tableOf(&syntax.Source{Table: source})}
	for i := 0; i < len(needed) && needed[0] != nil; i++ {
		t := needed[i]
		if t.obstacle != nil {
			return t.Table, t.obstacle.Message
		}
		for _, k := range t.parents {
			if !slices.ContainsFunc(k.from, func(c *column) bool { return c.nullable }) {
				needed = appendNew(needed, k.parent)
			}
		}
	}
	return source, ""
}
