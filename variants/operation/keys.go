package operation

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Foreign keys are checked here and not by SQLite. Its enforcement refuses every write to a table
// with a badly declared key, lets the removal of an old orphan pay for a new one, and does not say
// which key failed.

// A keyLedger counts, for each value of a foreign key, the child and parent rows gained or lost.
type keyLedger struct {
	key               *schema.ForeignKey
	children, parents map[value.Row]tally
}

// opaque reports whether a key has a generated column, whose values the change hook does not give.
func opaque(key *schema.ForeignKey) bool {
	generated := func(c *schema.Column) bool { return c.Generated }
	return slices.ContainsFunc(key.Columns, generated) || slices.ContainsFunc(key.ParentColumns, generated)
}

func (l *ledger) recordKeys(table *schema.Table, before, after []value.Value) {
	for _, key := range table.ForeignKeys {
		l.recordKey(key, false, before, after)
	}
	for _, key := range table.Children {
		l.recordKey(key, true, before, after)
	}
}

func (l *ledger) recordKey(key *schema.ForeignKey, asParent bool, before, after []value.Value) {
	columns := key.Columns
	if asParent {
		columns = key.ParentColumns
	}
	old, had := project(before, columns)
	now, has := project(after, columns)
	if !key.Sound || old == now || !had && !has || opaque(key) {
		return
	}
	i := slices.IndexFunc(l.keys, func(k *keyLedger) bool { return k.key == key })
	if i < 0 {
		i, l.keys = len(l.keys), append(l.keys, &keyLedger{key, map[value.Row]tally{}, map[value.Row]tally{}})
	}
	tallies := l.keys[i].children
	if asParent {
		tallies = l.keys[i].parents
	}
	count := func(value value.Row, n int) {
		t := tallies[value]
		t.add(n, l.operation)
		tallies[value] = t
	}
	if had {
		count(old, -1)
	}
	if has {
		count(now, 1)
	}
	if asParent && had {
		l.queueAction(key, old, now, after == nil)
	}
}

// checkKeys refuses a state with a new NULL primary key or a new orphan, unless today's rows have such a one too.
func (a *application) checkKeys(opaqueOrphans map[*schema.ForeignKey]int64) error {
	for _, t := range a.tables {
		if t.nullKeys.net > 0 && !slices.ContainsFunc(t.table.PrimaryKey, a.broken.hasNullKey) {
			return blamed{t.nullKeys.raisedBy, verb.Errorf(ConstraintViolation, "the primary key %s is NULL", label(t.table, t.table.PrimaryKey))}
		}
		for _, key := range slices.Concat(t.table.ForeignKeys, t.table.Children) {
			if before, counted := opaqueOrphans[key]; counted {
				if after, err := a.countOrphans(key); err != nil {
					return err
				} else if after > before && !a.broken.hasOrphans(key) {
					return verb.Errorf(ConstraintViolation, "%s: a row has no parent", broken(key))
				}
			}
		}
	}
	for _, k := range a.keys {
		var refusal blamed
		err := a.checkKey(k)
		if err != nil && (!errors.As(err, &refusal) || !a.broken.hasOrphans(k.key)) {
			return err
		}
	}
	return nil
}

func (a *application) checkKey(k *keyLedger) error {
	for _, value := range slices.Sorted(maps.Keys(k.children)) {
		if k.children[value].net <= 0 || k.parents[value].net > 0 {
			continue
		}
		if found, err := a.hasParent(k.key, value); err != nil {
			return err
		} else if !found {
			return blamed{k.children[value].raisedBy, verb.Errorf(ConstraintViolation, "%s: the row has no parent", broken(k.key)).
				WithHint(fmt.Sprintf("Insert the row of %q in the same variant, or use a key that exists.", k.key.Parent.Name))}
		}
	}
	lost := map[int][]value.Row{} // By operation.
	for _, value := range slices.Sorted(maps.Keys(k.parents)) {
		if t := k.parents[value]; t.net < 0 {
			if found, err := a.hasParent(k.key, value); err != nil {
				return err
			} else if !found {
				lost[t.loweredBy] = append(lost[t.loweredBy], value)
			}
		}
	}
	// A look for children may scan their table, so all are looked for at once before any is blamed.
	if found, err := a.hasChildren(k.key, slices.Concat(slices.Collect(maps.Values(lost))...)); err != nil || !found {
		return err
	}
	for _, operation := range slices.Sorted(maps.Keys(lost)) {
		if found, err := a.hasChildren(k.key, lost[operation]); err != nil {
			return err
		} else if found {
			return blamed{operation, verb.Errorf(ConstraintViolation, "%s: the row still has children", broken(k.key)).
				WithHint(fmt.Sprintf("Delete or update its rows of %q in the same variant.", k.key.Child.Name))}
		}
	}
	return nil
}

func (a *application) hasParent(key *schema.ForeignKey, value value.Row) (bool, error) {
	match := join(key.ParentColumns, " AND ", func(c *schema.Column) string { return schema.Quote(c.Name) + " = ?" })
	return a.finds("SELECT 1 FROM "+schema.Quote(key.Parent.Name)+" WHERE "+match, value.Values())
}

func (a *application) hasChildren(key *schema.ForeignKey, values []value.Row) (bool, error) {
	for where, arguments := range childrenOf(key, values) {
		if found, err := a.finds("SELECT 1 FROM "+schema.Quote(key.Child.Name)+where, arguments); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// countOpaqueOrphans counts the orphans of each opaque key before the first statement that can add one.
func (a *application) countOpaqueOrphans(r reach, counts map[*schema.ForeignKey]int64) (err error) {
	for _, w := range r.writes {
		for _, key := range slices.Concat(w.table.ForeignKeys, w.table.Children) {
			if _, counted := counts[key]; counted || !key.Sound || !opaque(key) || !w.gives(key) && !w.takes(key) {
				continue
			}
			if counts[key], err = a.countOrphans(key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *application) countOrphans(key *schema.ForeignKey) (int64, error) {
	result, err := a.conn.Query("SELECT count(*) " + key.Orphans())
	if err != nil {
		return 0, err
	}
	return result.Rows[0].Values()[0].Int(), nil
}

func label(table *schema.Table, columns []*schema.Column) string {
	return table.Name + "(" + strings.Join(schema.Names(columns), ", ") + ")"
}

func broken(key *schema.ForeignKey) string {
	return "FOREIGN KEY constraint failed: " + label(key.Child, key.Columns) + " references " + label(key.Parent, key.ParentColumns)
}
