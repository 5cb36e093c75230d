package choice

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// mostTurns bounds the turns of a write that cannot look its rows up one by one. Further rows share turns.
const mostTurns = 5

// turns decides, during one run, when each open write changes each of its rows, and from which match.
type turns struct {
	query *Query
	how   Resolution
	sites map[int]*schedule
}

// schedule holds the rows that one write meets.
type schedule struct {
	*openWrite
	rows       []*metRow
	byIdentity map[value.Row]*metRow
	// begun counts the turns so far, of so many in all.
	begun, turns int
}

type metRow struct {
	rowID value.Value
	order []byte
	// matches are the rows that may feed it. Once the turns have begun, the first one does.
	matches []match
	turn    int
}

type match struct {
	row   value.Row
	order []byte
}

// at returns the schedule of the site that a call's first argument names. It is nil for a call that no rewrite makes.
func (t *turns) at(arguments []value.Value) *schedule {
	if len(arguments) == 0 || uint64(arguments[0].Int()) >= uint64(len(t.query.openWrites)) {
		return nil
	}
	site := int(arguments[0].Int())
	if t.sites == nil {
		t.sites = map[int]*schedule{}
	}
	if t.sites[site] == nil {
		t.sites[site] = &schedule{openWrite: &t.query.openWrites[site], byIdentity: map[value.Row]*metRow{}}
	}
	return t.sites[site]
}

// take splits off the first n values, as far as there are any.
func take(values []value.Value, n int) (first, rest []value.Value) {
	n = min(n, len(values))
	return values[:n], values[n:]
}

// meet is cf_meet(site, identity..., match keys..., order keys...). For TowardEffect, the assigned values follow.
func (t *turns) meet(arguments []value.Value) string {
	s := t.at(arguments)
	if s == nil || len(arguments) < 2 {
		return ""
	}
	identity, rest := take(arguments[1:], len(s.identity))
	matched, rest := take(rest, len(s.matchKeys))
	old, assigned := take(rest, len(s.orderKeys))
	id := value.NewRow(identity...)
	row := s.byIdentity[id]
	if row == nil {
		row = &metRow{rowID: identity[0].Clone(), order: sortableRow(slices.Concat(old, identity))}
		s.byIdentity[id], s.rows = row, append(s.rows, row)
	}
	m := match{value.NewRow(matched...), sortableRow(matched)}
	if len(assigned) > 0 && t.query.wants(s.Write, row.rowID, old, assigned) {
		m.order = nil
	}
	row.matches = append(row.matches, m)
	return ""
}

func sortableRow(values []value.Value) (key []byte) {
	for _, v := range values {
		key = sortable(key, v)
	}
	return key
}

// next is cf_turn(site), which the write calls once each time that it runs. It begins the next turn,
// and returns the rowid of that turn's row if each has its own.
func (t *turns) next(arguments []value.Value) string {
	s := t.at(arguments)
	if s == nil || s.begun >= len(s.rows) {
		return ""
	}
	if s.begun == 0 {
		t.decide(s)
	}
	if s.begun++; s.begun < s.turns {
		t.query.conn.Again()
	}
	return s.rows[s.begun-1].rowID.String()
}

// due is cf_due(site, cf_turn(site), identity..., match keys...).
func (t *turns) due(arguments []value.Value) string {
	if s := t.at(arguments); s != nil && len(arguments) > 2 {
		identity, matched := take(arguments[2:], len(s.identity))
		row := s.byIdentity[value.NewRow(identity...)]
		if row != nil && row.turn == s.begun-1 && row.matches[0].row == value.NewRow(matched...) {
			return "1"
		}
	}
	return "0"
}

func (t *turns) decide(s *schedule) {
	for _, row := range s.rows {
		slices.SortFunc(row.matches, func(a, b match) int { return bytes.Compare(a.order, b.order) })
		row.matches = slices.CompactFunc(row.matches, func(a, b match) bool { return a.row == b.row })
		row.matches = row.matches[t.pick(len(row.matches)):]
	}
	if s.turns = 1; !s.inOrder || !t.how.Strict {
		return
	}
	if s.turns = len(s.rows); !s.byRowID && s.turns > mostTurns {
		s.turns, t.query.list.tooMany = mostTurns, true
	}
	slices.SortFunc(s.rows, func(a, b *metRow) int { return bytes.Compare(a.order, b.order) })
	if t.how.Inner == Down {
		slices.Reverse(s.rows)
	}
	for i := range s.rows {
		if t.how.Inner != Down {
			next := i + t.pick(len(s.rows)-i)
			s.rows[i], s.rows[next] = s.rows[next], s.rows[i]
		}
		s.rows[i].turn = i * s.turns / len(s.rows)
	}
}

// pick returns one of so many sorted options.
func (t *turns) pick(options int) int {
	switch t.how.Inner {
	case Down:
		return options - 1
	case Random:
		return rand.New(&t.query.random.source).IntN(options)
	case listed:
		return t.query.list.decide(options)
	}
	return 0
}
