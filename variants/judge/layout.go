package judge

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// layout is every answer that a query's outermost ORDER BY and LIMIT allow: a sequence of ties,
// each of which gives some of its rows in any order.
type layout struct {
	rows []value.Row
	ties []tie
	// fixed is set if the layout allows only this answer.
	fixed *value.Result
}

// tie is rows[from:to], of which an answer takes some. An endless tie has more rows than were read.
type tie struct {
	from, to, take int
	endless        bool
}

// fixedLayout allows only the given answer.
func fixedLayout(result *value.Result) layout {
	l := layout{rows: result.Rows, ties: make([]tie, len(result.Rows)), fixed: result}
	for i := range l.ties {
		l.ties[i] = tie{from: i, to: i + 1, take: 1}
	}
	return l
}

// layoutOf finds the ties by sorting them both ways: a tie ends wherever the two orders have
// gone through the same rows. So SQLite's own collations and affinities decide what is tied.
func (eq Equality) layoutOf(q *choice.Query, natural *value.Result) (layout, error) {
	if !q.Outer {
		return fixedLayout(natural), nil
	}
	offset, count, err := q.Cut()
	if err != nil {
		return layout{}, err
	}
	first, last := offset, offset+len(natural.Rows)
	var l layout
	for _, rows := range []int{2*last + 1000, 16*last + 100_000, -1} {
		if count < 0 {
			rows = -1
		}
		up, err := q.Run(choice.Resolution{Outer: choice.Up, Strict: true, Rows: rows})
		var down *value.Result
		if err == nil {
			down, err = q.Run(choice.Resolution{Outer: choice.Down, Strict: true, Rows: rows})
		}
		if failure := sandbox.AsFailure(err); failure != nil && l.rows != nil {
			return l, nil // The last tie is too large to read, and stays endless.
		} else if err != nil {
			return l, err
		}
		if l = eq.tiesOf(up.Rows, down.Rows, first, last, len(up.Rows) == rows); !l.endless() {
			break
		}
	}
	return l, nil
}

func (l layout) endless() bool { return len(l.ties) > 0 && l.ties[len(l.ties)-1].endless }

// tiesOf returns the ties that reach into the rows from first up to last.
func (eq Equality) tiesOf(up, down []value.Row, first, last int, cutShort bool) layout {
	l := layout{rows: up}
	c := eq.classify(up, down)
	x, y := c.ofAll(up), c.ofAll(down)
	balance, uneven, from := make([]int32, len(c.ids)), 0, 0
	tip := func(id, by int32) {
		if balance[id] == 0 {
			uneven++
		}
		if balance[id] += by; balance[id] == 0 {
			uneven--
		}
	}
	for i := 0; i < len(x) && from < last; i++ {
		if tip(x[i], 1); i < len(y) {
			tip(y[i], -1)
		}
		if uneven > 0 && i < len(x)-1 {
			continue
		}
		if take := min(i+1, last) - max(from, first); take > 0 {
			l.ties = append(l.ties, tie{from: from, to: i + 1, take: take, endless: uneven > 0 && cutShort})
		}
		from = i + 1
	}
	l.rows = up[:from]
	return l
}

// meet rules on whether a layout of the reference and one of the candidate allow a common answer.
func (eq Equality) meet(a, b layout) Outcome {
	if a.fixed != nil && b.fixed != nil {
		equal, err := eq.Equal(a.fixed, b.fixed)
		switch {
		case err != nil:
			return Unfinished
		case equal:
			return Match
		}
		return Different
	}
	switch {
	case eq.mayMeet(a.asRead(), b.asRead()):
		return Match
	case (a.endless() || b.endless()) && eq.mayMeet(a, b):
		return Unfinished
	}
	return Different
}

// asRead returns the layout without the rows that an endless tie may still have.
func (l layout) asRead() layout {
	if l.endless() {
		l.ties = slices.Clone(l.ties)
		l.ties[len(l.ties)-1].endless = false
	}
	return l
}

func (eq Equality) mayMeet(a, b layout) bool {
	c := eq.classify(a.rows, b.rows)
	x, y := c.ofAll(a.rows), c.ofAll(b.rows)
	p, q := a.bounds(x, len(c.ids)), b.bounds(y, len(c.ids))
	if eq.Comparison == snapshot.Set {
		return p.coversSet(q, b, y) && q.coversSet(p, a, x)
	}
	if p.size != q.size {
		return false
	}
	least, most := 0, 0
	for id := range p.least {
		low, high := max(p.least[id], q.least[id]), min(p.most[id], q.most[id])
		if low > high {
			return false
		}
		least, most = least+low, most+high
	}
	if least > p.size || most < p.size && (!a.endless() || !b.endless()) {
		return false
	}
	return eq.Comparison != snapshot.Ordered || meetInOrder(a, b, x, y)
}

// bounds says how often each class of row can stand in an answer of size rows.
type bounds struct {
	least, most []int
	size        int
}

func (l layout) bounds(ids []int32, classes int) bounds {
	b := bounds{least: make([]int, classes), most: make([]int, classes)}
	for _, t := range l.ties {
		switch b.size += t.take; {
		case t.endless:
			for id := range b.most {
				b.most[id] += t.take
			}
		case t.take == t.to-t.from:
			for _, id := range ids[t.from:t.to] {
				b.least[id]++
				b.most[id]++
			}
		default:
			for id, n := range tally(ids[t.from:t.to]) {
				b.least[id] += max(0, n-(t.to-t.from-t.take))
				b.most[id] += min(n, t.take)
			}
		}
	}
	return b
}

func tally(ids []int32) map[int32]int {
	counts := map[int32]int{}
	for _, id := range ids {
		counts[id]++
	}
	return counts
}

// coversSet reports whether an answer within b can hold every row that the other layout must give.
func (b bounds) coversSet(other bounds, l layout, ids []int32) bool {
	needed := 0
	for id, least := range other.least {
		if least > 0 && b.most[id] == 0 {
			return false
		}
		if least > 0 || b.least[id] > 0 {
			needed += max(1, b.least[id])
		}
	}
	return needed <= b.size && !slices.ContainsFunc(l.ties, func(t tie) bool {
		possible := 0
		for _, id := range ids[t.from:t.to] {
			possible += min(1, b.most[id])
		}
		return possible < t.take && !t.endless
	})
}

// meetInOrder walks both layouts. Each stretch of positions lies within one tie of each,
// and must be filled with rows that both ties still have.
func meetInOrder(a, b layout, x, y []int32) bool {
	type cursor struct {
		ties []tie
		ids  []int32
		tie  tie
		left int
		rows map[int32]int
	}
	sides := [2]*cursor{{ties: a.ties, ids: x}, {ties: b.ties, ids: y}}
	for {
		for _, s := range sides {
			if s.left == 0 && len(s.ties) == 0 {
				return true
			}
			if s.left == 0 {
				s.tie, s.ties = s.ties[0], s.ties[1:]
				s.left, s.rows = s.tie.take, tally(s.ids[s.tie.from:s.tie.to])
			}
		}
		ending, other := sides[0], sides[1]
		if other.left < ending.left {
			ending, other = other, ending
		}
		stretch, common, remaining := ending.left, 0, 0
		for id, n := range ending.rows {
			common, remaining = common+min(n, other.rows[id]), remaining+n
		}
		if common < stretch && !ending.tie.endless && !other.tie.endless {
			return false
		}
		if remaining == stretch && !ending.tie.endless { // Otherwise it is unknown which rows were used up.
			for id, n := range ending.rows {
				other.rows[id] = max(0, other.rows[id]-n)
			}
		}
		ending.left, other.left = 0, other.left-stretch
	}
}
