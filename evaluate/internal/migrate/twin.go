package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/loss"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// withTwin returns a trial that has one more row: a copy of the one whose value is lost, with the twin in its place and other keys.
// It returns false if there is no such row.
func withTwin(trial search.Trial, c *schema.Column, twin harm.Twin) (search.Trial, bool) {
	i := slices.IndexFunc(trial.Operations, func(o operation.Operation) bool {
		return o.Kind == operation.Insert && o.Table == c.Table.Name && o.Values[c.Name] == twin.Value
	})
	if i < 0 {
		return trial, false
	}
	added := trial.Operations[i]
	added.Values = maps.Clone(added.Values)
	added.Values[c.Name] = twin.Other
	isReference := func(other *schema.Column) bool {
		return slices.ContainsFunc(c.Table.ForeignKeys, func(key *schema.ForeignKey) bool { return slices.Contains(key.Columns, other) })
	}
	for _, key := range c.Table.Keys {
		free := slices.IndexFunc(key, func(other *schema.Column) bool { return !isReference(other) })
		if free >= 0 && !slices.Contains(key, c) {
			name := key[free].Name
			added.Values[name] = next(trial.Operations[i].Values[name])
		}
	}
	trial.Operations = slices.Insert(slices.Clone(trial.Operations), i+1, added)
	return trial, true
}

// next returns another value of the same form.
func next(v value.Value) value.Value {
	text := []byte(v.String())
	switch {
	case v.IsNumber():
		return value.Integer(v.Int() + 1)
	case v.IsNull() || len(text) == 0:
		return v
	case v.Kind() == value.KindBlob:
		text[len(text)-1]++
		return value.Blob(text)
	}
	if last := len(text) - 1; strings.Contains(v.String(), "@") {
		text[0]++
	} else {
		text[last]++
	}
	return value.Text(strings.ToValidUTF8(string(text), "b"))
}

// isTwin reports whether a state is valid with another value in one row, and is then migrated to the same rows.
func (p *plan) isTwin(
	s state, mode migration.Mode, after loss.State, c *schema.Column, row []value.Value, other value.Value,
) (bool, error) {
	t := c.Table
	where, arguments := t.RowIDName()+" = ?", []value.Value{other, row[len(t.Columns)]}
	if t.RowIDName() == "" {
		where, arguments = "1", arguments[:1]
		for _, key := range t.PrimaryKey {
			where, arguments = where+" AND "+schema.Quote(key.Name)+" = ?", append(arguments, row[key.Index])
		}
	}
	twin, err := sandbox.Run(p.ctx, s.image, p.options(true), func(conn *sandbox.Conn) (bool, error) {
		if err := conn.Exec(fmt.Sprintf("PRAGMA foreign_keys = %t", !t.Mismatched)); err != nil {
			return false, err
		}
		if err := conn.WithoutTriggers("UPDATE OR ABORT "+schema.Quote(t.Name)+" SET "+schema.Quote(c.Name)+" = ? WHERE "+where,
			arguments...); err != nil {
			return false, err
		}
		// The column's type may have made the two values one.
		if rows, err := loss.Read(conn, []*schema.Table{t}); err != nil || rows.Equal(loss.State{t: s.rows[t]}) {
			return false, err
		}
		for _, rule := range p.rules {
			if holds, err := rule.Holds(conn, ""); !holds {
				return false, err
			}
		}
		if err := p.script.Run(conn, mode, nil); err != nil {
			return false, err
		}
		rows, err := loss.Read(conn, p.results)
		return err == nil && rows.Equal(after), err
	})
	if sandbox.AsFailure(err) != nil {
		return false, nil
	}
	return twin, err
}
