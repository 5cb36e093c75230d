package loss

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const unpaired = -1

// pairing ties each row of an old table to the one that takes its place in the table's successor.
type pairing struct {
	// partner is a position among the new rows, or unpaired.
	partner []int
	// certain is set where no other old row would have done as well.
	certain []bool
}

// match lists the places, in an old row and in a new one, of values that must agree.
type match struct {
	old, now []int
	// loose lets a number stand for the text that spells it, since a column's type may have changed.
	loose bool
}

func matchOf(pairs []trace.Pair) match {
	var m match
	for _, p := range pairs {
		if !p.Old.Hidden {
			m.old, m.now = append(m.old, p.Old.Index), append(m.now, p.New.Index)
			m.loose = m.loose || p.Old.Affinity != p.New.Affinity
		}
	}
	return m
}

// pairingOf pairs rows by the surest sign first.
func (c *comparison) pairingOf(t *trace.Table) *pairing {
	if p := c.pairings[t]; p != nil {
		return p
	}
	before, after := c.Before[t.Old], c.After[t.New]
	p := &pairing{partner: slices.Repeat([]int{unpaired}, len(before)), certain: make([]bool, len(before))}
	c.pairings[t] = p
	taken := make([]bool, len(after))
	for _, m := range c.matches(t) {
		free, rivals := map[value.Row][]int{}, map[value.Row]int{}
		for k, row := range after {
			if !taken[k] {
				key := keyOf(row.Values(), m.now, m.loose)
				free[key] = append(free[key], k)
			}
		}
		keys := make([]value.Row, len(before))
		for i, row := range before {
			if p.partner[i] == unpaired {
				keys[i] = keyOf(row.Values(), m.old, m.loose)
				rivals[keys[i]]++
			}
		}
		for i, key := range keys {
			if p.partner[i] == unpaired && len(free[key]) > 0 {
				p.partner[i], p.certain[i] = free[key][0], rivals[key] == 1
				taken[free[key][0]], free[key] = true, free[key][1:]
			}
		}
	}
	return p
}

// matches lists what may show that two rows are the same one: their key, then all their values, then what no step changes.
func (c *comparison) matches(t *trace.Table) []match {
	if t.New == nil {
		return nil
	}
	var all []trace.Pair
	for _, column := range t.Columns {
		if column.New != nil {
			all = append(all, trace.Pair{Old: column.Old, New: column.New})
		}
	}
	var whole, byKey, byRest []match
	if len(all) > 0 && (t.InPlace || len(all) == len(t.Columns)) {
		whole = []match{matchOf(all)}
	}
	for _, copied := range t.Copies {
		if copied.Into != t.New {
			continue
		}
		key := slices.DeleteFunc(slices.Clone(copied.Pairs), func(p trace.Pair) bool { return !p.Old.PrimaryKey })
		if len(key) > 0 && len(key) == len(t.Old.PrimaryKey) {
			byKey = append(byKey, matchOf(key))
		} else if t.InPlace && len(t.Old.PrimaryKey) == 0 {
			byKey = append(byKey, match{old: []int{len(t.Old.Columns)}, now: []int{len(t.New.Columns)}})
		}
		byRest = append(byRest, matchOf(copied.Pairs))
	}
	// A row that is deleted does not live on in another that is given its key.
	if t.InPlace && len(t.Deletes) > 0 && c.trace.Result(t.New).Filled {
		byKey = nil
	}
	return slices.Concat(byKey, whole, byRest)
}

func keyOf(row []value.Value, places []int, loose bool) value.Row {
	key := make([]value.Value, len(places))
	for i, place := range places {
		if key[i] = canonical(row[place]); loose {
			key[i] = asNumber(key[i])
		}
	}
	return value.NewRow(key...)
}

// canonical makes a whole real the integer that it equals.
func canonical(v value.Value) value.Value {
	if v.Kind() == value.KindReal && v.Float() == float64(v.Int()) {
		return value.Integer(v.Int())
	}
	return v
}

// asNumber returns the number that a numeric column makes of a text, or else the value itself.
func asNumber(v value.Value) value.Value {
	text := strings.TrimSpace(v.String())
	if v.Kind() != value.KindText || strings.Trim(text, "0123456789+-.eE") != "" {
		return v
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Integer(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return canonical(value.Real(f))
	}
	return v
}

type indexKey struct {
	table  *schema.Table
	places string
}

// find returns the positions of the rows of a table, in either state, that have a key at some places.
func (c *comparison) find(state State, t *schema.Table, places []int, loose bool, key value.Row) []int {
	name := indexKey{t, fmt.Sprint(places, loose)}
	if c.indexes[name] == nil {
		index := map[value.Row][]int{}
		for i, row := range state[t] {
			own := keyOf(row.Values(), places, loose)
			index[own] = append(index[own], i)
		}
		c.indexes[name] = index
	}
	return c.indexes[name][key]
}
