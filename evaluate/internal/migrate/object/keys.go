package object

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// keys finds those that a table's successor declares again, but that do less than they did. Nothing in its text says so.
func (a *audit) keys(t *trace.Table) {
	if t.InPlace || t.Old.Virtual {
		return
	}
	step, table := a.Result(t.New).Created, value.Text(t.New.Name).SQL()
	for _, c := range t.Columns {
		switch {
		case c.New == nil:
		case stopsNumbering(c):
			a.report(harm.Harm{Cause: harm.NumberingLost, Table: t.Old.Name, Part: c.Old.Name, Step: step},
				fmt.Sprintf("NOT EXISTS (SELECT 1 FROM pragma_index_list(%s) WHERE origin = 'pk')", table))
		case losesCollation(c):
			a.report(harm.Harm{Cause: harm.CollationLost, Table: t.Old.Name, Part: c.Old.Name, Other: c.Old.Collation, Step: step},
				fmt.Sprintf(`EXISTS (SELECT 1 FROM pragma_index_list(%s) AS i, pragma_index_xinfo(i.name) AS c
  WHERE i."unique" AND c.name = %s AND c.coll <> 'BINARY')`, table, value.Text(c.New.Name).SQL()))
		}
	}
}

// stopsNumbering reports whether an INTEGER PRIMARY KEY becomes a key of whole numbers that is no rowid.
func stopsNumbering(c *trace.Column) bool {
	now := c.New.Table
	return c.Old == c.Old.Table.RowID && now.RowID == nil && !now.WithoutRowID &&
		slices.Equal(now.PrimaryKey, []*schema.Column{c.New}) && c.New.Affinity == schema.Integer && c.New.Default == ""
}

// losesCollation reports whether a column stays in a unique key that now compares it by bytes.
func losesCollation(c *trace.Column) bool {
	inKey := func(c *schema.Column) bool {
		return slices.Contains(slices.Concat(c.Table.Keys...), c) && !c.Recollated
	}
	return c.Old.Collation != "" && c.New.Collation == "" && inKey(c.Old) && inKey(c.New)
}
