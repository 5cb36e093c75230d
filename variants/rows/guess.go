package rows

import (
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

func declares(c *schema.Column, words ...string) bool {
	return containsAny(schema.Fold(c.Type), words...)
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func namedLikeDate(c *schema.Column) bool {
	name := schema.Fold(c.Name)
	return containsAny(strings.NewReplacer("update", "", "candidate", "", "validate", "").Replace(name), "date", "birthday", "timestamp") ||
		strings.HasSuffix(name, "_at") || name == "dob" || declares(c, "date", "time")
}

// namedLikeTime is weaker evidence than namedLikeDate, and needs values that suit.
func namedLikeTime(c *schema.Column) bool {
	name := "_" + schema.Fold(c.Name)
	return strings.HasSuffix(name, "_ts") || strings.HasSuffix(name, "_on") || containsAny(name, "time", "created", "modified", "epoch")
}

// chooseFormats settles each column's format: from today's rows, else from its default, its parent,
// its type and its use. A format that the column's CHECKs refuse gives way to one that they accept.
func (g *Generator) chooseFormats(conn *sandbox.Conn, rules assume.Parameters, checks map[*table][]admission) error {
	m := g.model
	var dates []*column
	for _, t := range m.tables {
		for i := 0; i < len(t.columns) && t.role == stored; i++ {
			if err := g.chooseFormat(conn, t.columns[i]); err != nil {
				return err
			}
		}
		g.solver.conform(t, checks[t])
	}
	for _, t := range m.tables {
		for _, k := range t.parents {
			for i, child := range k.from {
				reconcile(child, k.to[i])
			}
		}
		for _, c := range t.columns {
			if t.role != stored {
				c.settleParameter(rules[c.Name])
			}
			if c.plain = nil; c.format.kind == dateKind {
				dates = append(dates, c)
			}
		}
	}
	anchor(dates)
	return nil
}

func (g *Generator) chooseFormat(conn *sandbox.Conn, c *column) error {
	p, err := g.today.profile(c.Column, c.table.byColumn[c.Column] != nil)
	if c.format = p.format; p.epoch != "" && (c.hints.dated || namedLikeDate(c.Column) || namedLikeTime(c.Column)) {
		c.format = format{kind: dateKind, layout: p.epoch, start: p.format.start, seen: true}
	}
	v, _ := defaultOf(conn, c.Column)
	if !c.format.seen {
		c.format = formatOfDefault(c, v)
	}
	if !c.format.seen {
		c.format = guessFormat(c)
	}
	if !v.IsNull() && !strings.Contains(c.Default, "(") && c.format.kind != dateKind {
		c.hints.guesses = appendNew(c.hints.guesses, v)
	}
	return err
}

// formatOfDefault takes a date's layout, a document's shape or the use of blobs from the value of a column's default.
func formatOfDefault(c *column, v sandbox.Value) format {
	if v.IsNull() || v.String() == "" {
		return format{}
	}
	numeric := c.Affinity != schema.Text && c.Affinity != schema.Blob
	if n, ok := numberOf(v); ok && numeric {
		v = n
	}
	values := []sandbox.Value{v}
	f := formatOf(c.Column, values)
	if epoch := epochOf(values); epoch != "" && containsAny(schema.Fold(c.Default), "now", "unixepoch", "current_") {
		f = format{kind: dateKind, layout: epoch, seen: true}
	}
	if f.kind != dateKind && f.kind != jsonKind && f.kind != blobKind || f.kind == dateKind && c.Affinity == schema.Integer && !v.IsNumber() {
		return format{}
	}
	f.start = f.startAmong(values)
	return f
}

// anchor gives the dates with no rows of their own a year near those that they are compared with, or else near the rest.
func anchor(dates []*column) {
	startOf := func(c *column) time.Time {
		for _, k := range append([]*column{c}, *c.kin...) {
			if !k.format.start.IsZero() {
				return k.format.start
			}
			for _, v := range k.hints.literals {
				if t, ok := c.format.instant(v); ok && t.Year() > 0 && (!v.IsNumber() || epochOf([]sandbox.Value{v}) != "") {
					return startIn(t.Year())
				} else if p, ok := periodOf(v.String()); ok {
					return startIn(p.start.Year())
				}
			}
		}
		return time.Time{}
	}
	var common time.Time
	for _, c := range dates {
		if c.format.start = startOf(c); common.IsZero() {
			common = c.format.start
		}
	}
	for _, c := range dates {
		if c.format.start.IsZero() {
			c.format.start = common
		}
	}
}

// reconcile lets a child hold its parent's values.
func reconcile(child, parent *column) {
	numeric := func(c *column) bool { return c.format.kind == integerKind || c.format.kind == realKind }
	switch {
	case numeric(child) == numeric(parent):
		if !numeric(child) {
			child.format = parent.format
		}
	case numeric(child) && parent.Affinity != schema.Text && parent.format.kind != textKind, child.Affinity == schema.Numeric && parent.template != nil:
		child.format = parent.format
	case numeric(child):
		parent.format = format{kind: numeralKind}
	case child.Affinity == schema.Text:
		child.format = format{kind: numeralKind}
	default:
		child.format = parent.format
	}
}

func guessFormat(c *column) format {
	h := c.hints
	var dates []string
	numbers, texts := 0, 0
	for _, v := range h.literals {
		if _, ok := numberOf(v); ok {
			numbers++
		} else if p, ok := periodOf(v.String()); ok && p.days <= 1 || layoutOf([]string{v.String()}) != "" {
			dates = append(dates, v.String())
		} else if v.Kind() == sandbox.KindText {
			texts++
		}
	}
	switch {
	case c.Affinity == schema.Integer && h.unixTime:
		return format{kind: dateKind, layout: unixLayout}
	case c.Affinity == schema.Integer:
		return format{kind: integerKind}
	case c.Affinity == schema.Real:
		return format{kind: realKind}
	case h.document || declares(c.Column, "json"):
		return format{kind: jsonKind, mask: h.shape}
	case declares(c.Column, "blob"):
		return format{kind: blobKind}
	case declares(c.Column, "bool") && texts == 0 && c.Affinity == schema.Numeric:
		return format{kind: integerKind, flag: true}
	case len(dates) > 0 || h.dated || namedLikeDate(c.Column) && (c.Affinity != schema.Text || !h.compactDates()) && texts == 0:
		return format{kind: dateKind, layout: guessLayout(c.Column, dates, h.timed)}
	case c.Affinity == schema.Text && (h.summed || numbers > 0 && texts == 0 && len(h.pieces)+len(h.patterns) == 0):
		return format{kind: numeralKind}
	case c.Affinity == schema.Text, texts > 0 || len(h.patterns)+len(h.lengths)+len(h.pieces) > 0:
		return format{kind: textKind}
	case declares(c.Column, "dec", "num", "money"):
		return format{kind: realKind}
	case c.Affinity == schema.Numeric && !declares(c.Column, "str", "uuid", "enum"), h.summed, numbers > 0, c.inKey, c.linked:
		return format{kind: integerKind}
	}
	return format{kind: textKind}
}

func guessLayout(c *schema.Column, dates []string, timed bool) string {
	layout := time.DateOnly
	switch {
	case declares(c, "datetime", "timestamp") || strings.HasSuffix(schema.Fold(c.Name), "_at") || timed && !declares(c, "date", "time"):
		layout = time.DateTime
	case declares(c, "time"):
		layout = time.TimeOnly
	}
	for _, date := range dates {
		if own := layoutOf([]string{date}); own != "" && (len(own) > len(layout) || !strings.HasPrefix(layout, own)) {
			layout = own
		}
	}
	return layout
}
