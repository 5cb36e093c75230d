package operation

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	// maxCascadeDepth is SQLite's own limit.
	maxCascadeDepth = 1000
	// maxParameters stays below SQLite's limit for one statement.
	maxParameters = 30_000
)

// An action is what a foreign key does to the children of parent rows that went or changed.
type action struct {
	key     *schema.ForeignKey
	rule    string
	deleted bool
	old     []value.Row
	// now is the parent's new key; an action on an update is for one row.
	now value.Row
}

func ruleOf(key *schema.ForeignKey, deleted bool) string {
	if deleted {
		return key.OnDelete
	}
	return key.OnUpdate
}

func acts(rule string) bool { return rule == "CASCADE" || rule == "SET NULL" || rule == "SET DEFAULT" }

// enforce leaves a statement's actions to SQLite where their timing shows, which is to a trigger,
// and where they start from a value that the change hook does not give. Elsewhere they are queued:
// that scans a child table once and not once a row, and works beside a badly declared key.
func (a *application) enforce(r reach) error {
	wanted := r.actions && (r.triggers || r.generated) && !r.mismatched
	if wanted == a.enforced {
		return nil
	}
	a.enforced = wanted
	return a.conn.EnforceKeys(wanted)
}

// queueAction notes an action for later, since the change hook cannot write.
// RESTRICT needs none: like NO ACTION, it is checked after the last operation.
func (l *ledger) queueAction(key *schema.ForeignKey, old, now value.Row, deleted bool) {
	rule := ruleOf(key, deleted)
	if !acts(rule) || l.enforced {
		return
	}
	if deleted {
		if i := slices.IndexFunc(l.actions, func(a action) bool { return a.key == key && a.deleted }); i >= 0 {
			l.actions[i].old = append(l.actions[i].old, old)
			return
		}
	}
	l.actions = append(l.actions, action{key, rule, deleted, []value.Row{old}, now})
}

// cascade carries out the queued actions, and those that they cause in turn.
func (a *application) cascade() error {
	for depth := 0; len(a.actions) > 0; depth++ {
		if depth == maxCascadeDepth {
			return verb.Errorf(ConstraintViolation, "foreign key actions go deeper than the limit of %d", maxCascadeDepth)
		}
		actions := a.actions
		a.actions = nil
		for _, next := range actions {
			if err := a.act(next); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *application) act(next action) error {
	if !next.deleted {
		// Under its collation the new key may still be the old one.
		if same, err := a.hasParent(next.key, next.old[0]); same || err != nil {
			return err
		}
	}
	child := schema.Quote(next.key.Child.Name)
	set := func(value func(*schema.Column) string) string {
		return "UPDATE " + child + " SET " + join(next.key.Columns, ", ", func(c *schema.Column) string {
			return schema.Quote(c.Name) + " = " + value(c)
		})
	}
	var head string
	var values []value.Value
	switch {
	case next.rule == "SET NULL":
		head = set(func(*schema.Column) string { return "NULL" })
	case next.rule == "SET DEFAULT":
		head = set(defaultOf)
	case next.deleted:
		head = "DELETE FROM " + child
	default:
		head, values = set(func(*schema.Column) string { return "?" }), next.now.Values()
	}
	for where, arguments := range childrenOf(next.key, next.old) {
		if err := a.exec(head+where, slices.Concat(values, arguments)); err != nil {
			return err
		}
	}
	return nil
}

// defaultOf returns a column's default as an expression. A lone name, quoted or not, is text there.
func defaultOf(c *schema.Column) string {
	names, literals := syntax.Words(c.Default)
	constants := []string{"null", "true", "false", "current_date", "current_time", "current_timestamp"}
	switch {
	case len(names) != 1 || len(literals) > 0 || slices.Contains(constants, schema.Fold(c.Default)) ||
		strings.HasPrefix(schema.Fold(c.Default), "x'"):
		return "(" + cmp.Or(c.Default, "NULL") + "\n)"
	case strings.ContainsAny(c.Default[:1], "\"`["):
		quote := c.Default[len(c.Default)-1:]
		return value.Text(strings.ReplaceAll(c.Default[1:len(c.Default)-1], quote+quote, quote)).SQL()
	}
	return value.Text(c.Default).SQL()
}

// childrenOf yields WHERE clauses, with their arguments, that together find the children of some parent keys.
func childrenOf(key *schema.ForeignKey, parents []value.Row) iter.Seq2[string, []value.Value] {
	return func(yield func(string, []value.Value) bool) {
		for batch := range slices.Chunk(parents, maxParameters/len(key.Columns)) {
			var columns []string
			for i, column := range key.Columns {
				columns = append(columns, asParent(column, key.ParentColumns[i]))
			}
			var arguments []value.Value
			row := "(?" + strings.Repeat(", ?", len(key.Columns)-1) + ")"
			rows := join(batch, ", ", func(parent value.Row) string {
				arguments = parent.AppendValues(arguments)
				return row
			})
			if !yield(" WHERE ("+strings.Join(columns, ", ")+") IN (SELECT * FROM (VALUES "+rows+"))", arguments) {
				return
			}
		}
	}
}

// asParent returns a child column as a foreign key compares it: with the parent's affinity and
// collation. Where those are the child's own it is the bare column, so that an index serves.
func asParent(child, parent *schema.Column) string {
	numeric := func(c *schema.Column) bool { return c.Affinity != schema.Text && c.Affinity != schema.Blob }
	c := schema.Quote(child.Name)
	switch {
	case numeric(parent) && !numeric(child):
		c = "CASE WHEN " + c + " = CAST(" + c + " AS NUMERIC) THEN CAST(" + c + " AS NUMERIC) ELSE " + c + " END"
	case parent.Affinity == schema.Text && child.Affinity != schema.Text:
		c = "CASE WHEN typeof(" + c + ") = 'blob' THEN " + c + " ELSE CAST(" + c + " AS TEXT) END"
	case parent.Affinity == schema.Blob && child.Affinity != schema.Blob:
		c = "+" + c
	case child.Collation == parent.Collation:
		return c
	}
	return c + " COLLATE " + schema.Quote(cmp.Or(parent.Collation, "BINARY"))
}
