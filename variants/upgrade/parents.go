package upgrade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// unusedKey is a number that invented rows do not have, so that no old reference finds a stand-in parent.
const unusedKey = "900001"

// chooseParents finds the required references that are new. The old rows have no parent to offer them,
// so each trial gets stand-ins. Where the old statement could see those, keys are turned off instead.
func (c *Candidate) chooseParents(ctx context.Context, old, now *Usage) error {
	for _, t := range now.named {
		for _, k := range t.ForeignKeys {
			if !c.needsParents(k, now) {
				continue
			}
			oldParent := c.tables[k.Parent]
			unseen := oldParent == nil || c.invented[k.Columns[0]] && !slices.Contains(old.named, oldParent)
			if len(k.Columns) > 1 || !unseen {
				c.KeysOff = c.KeysOff || now.IsWrite()
			} else if err := c.addParents(ctx, k); err != nil {
				return err
			}
		}
	}
	return nil
}

// needsParents reports whether a statement fills a required reference that is new, or follows one whose values are invented.
func (u *Upgrade) needsParents(k *schema.ForeignKey, now *Usage) bool {
	return k.Parent != nil && len(k.ParentColumns) > 0 && slices.ContainsFunc(k.Columns, func(c *schema.Column) bool {
		followed := u.invented[c] && slices.Contains(now.named, k.Parent)
		return c.NotNull && u.fills[c] != nil && u.Origin(c) == nil && (now.fills(c) || followed)
	})
}

// addParents keeps the statement that gives a key its parents, unless the empty database refuses that.
func (c *Candidate) addParents(ctx context.Context, k *schema.ForeignKey) error {
	empty, err := c.After.Empty(ctx)
	if err != nil {
		return err
	}
	insert, err := sandbox.Run(ctx, empty, sandbox.Options{Synthetic: true}, func(conn *sandbox.Conn) (string, error) {
		insert := c.parentsInsert(conn, k)
		return insert, conn.Untriggered(func() error { return conn.Exec("INSERT " + insert) })
	})
	if err != nil {
		c.KeysOff = true
		return sandbox.UnlessFailure(err)
	}
	c.parents = append(c.parents, "INSERT OR IGNORE "+insert)
	return nil
}

// parentsInsert returns what follows the verb of an INSERT of the parents that a key may need.
func (c *Candidate) parentsInsert(conn *sandbox.Conn, k *schema.ForeignKey) string {
	column := k.Columns[0]
	keys := "SELECT " + c.Values(column)[0] + " AS parent_key"
	if c.invented[column] {
		keys += fmt.Sprintf(" UNION SELECT %s FROM %s", schema.Quote(column.Name), schema.Quote(k.Child.Name))
	}
	names, values := []string{schema.Quote(k.ParentColumns[0].Name)}, []string{"parent_key"}
	for _, other := range storedColumns(k.Parent) {
		if other != k.ParentColumns[0] && other != k.Parent.RowID && other.NotNull && other.Default == "" {
			names = append(names, schema.Quote(other.Name))
			values = append(values, strings.ReplaceAll(standIns(conn, other)[0], rowNumber, unusedKey+" + row_number() OVER ()"))
		}
	}
	return fmt.Sprintf("INTO %s (%s) SELECT %s FROM (%s)", schema.Quote(k.Parent.Name),
		strings.Join(names, ", "), strings.Join(values, ", "), keys)
}

// loadParents adds the stand-ins to the current trial.
func (r *Run) loadParents() error {
	return r.Conn.Untriggered(func() error {
		for _, insert := range r.parents {
			if err := r.Conn.Exec(insert); err != nil {
				return err
			}
		}
		return nil
	})
}
