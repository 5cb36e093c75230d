package judge

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

const (
	// A step compares two rows. Beyond one look at each row, the search may take stepsPerRow for each, within bounds.
	stepsPerRow, leastSteps, mostSteps = 500, 100_000, 3_000_000
	// mostRounds bounds how far the colour of a row looks along the keys.
	mostRounds = 16
)

var errTooManyPairings = &sandbox.Failure{
	Reason:  sandbox.Nondeterministic,
	Message: "the writes number their new rows differently, and too many of those rows are alike to tell whether that is all; sort the rows of each INSERT",
}

// colouredEntry is a ledger's row. Its colour is the same for two rows that may agree.
type colouredEntry struct {
	entry
	table  int
	colour uint64
	// targets holds the new row that each column points to, or nil.
	targets []*newRow
}

// search looks for a pairing under which every ledger balances. Colouring leaves most rows
// only one possible partner, and those that are alike are first tried in their order.
func (n *renaming) search() (bool, error) {
	entries := n.colour()
	n.steps = 4*len(entries[0]) + min(max(stepsPerRow*len(entries[0]), leastSteps), mostSteps)
	var classes []*class
	for _, t := range n.tables {
		own := classesOf(t)
		if slices.ContainsFunc(own, func(c *class) bool { return len(c.rows[0]) != len(c.rows[1]) }) {
			return false, nil
		}
		classes = append(classes, own...)
	}
	// Rows without a choice come first, as their keys guide that of the others.
	slices.SortStableFunc(classes, func(a, b *class) int { return min(len(a.rows[0]), 2) - min(len(b.rows[0]), 2) })
	if n.pair(classes, 0, func() bool { return n.balances(entries) }) {
		return true, nil
	}
	if n.steps < 0 {
		return false, errTooManyPairings
	}
	return false, nil
}

var colourSeed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(colourSeed, [2]uint64{a, b}) }

// colour gives each new row a colour from its own values and from those of the rows that point to it, and so on
// outwards, until that tells no more rows apart. It returns the rows of all ledgers, for each side.
func (n *renaming) colour() (entries [2][]*colouredEntry) {
	var all []*newRow
	byKey := [2]map[tableKey]*newRow{{}, {}}
	byHistory := map[*value.RowHistory]*newRow{}
	for _, t := range n.tables {
		for side, rows := range t.rows {
			for place, row := range rows {
				byKey[side][tableKey{t.table(), row.key}], byHistory[row.RowHistory] = row, row
				if t.histories[0].KeysInOrder {
					row.colour = uint64(place)
				}
			}
			all = append(all, rows...)
		}
	}
	for table, l := range n.ledgers {
		hidden := [2][]value.Row{l.result(0, n.hide).Rows, l.result(1, n.hide).Rows}
		classes := n.classify(hidden[0], hidden[1])
		for side := range entries {
			for i, e := range l.sides[side] {
				coloured := &colouredEntry{entry: e, table: table, colour: mix(uint64(table), uint64(classes.of(hidden[side][i])))}
				for column := 0; e.history != nil && column < len(e.values); column++ {
					coloured.targets = append(coloured.targets, byKey[side][tableKey{l.origins[column].Link, e.values[column]}])
				}
				coloured.targets = append(coloured.targets, byHistory[e.history])
				entries[side] = append(entries[side], coloured)
			}
		}
	}
	for round, known := 0, 0; round < mostRounds; round++ {
		colours := recolour(all, slices.Concat(entries[0], entries[1]))
		if colours == known {
			break
		}
		known = colours
	}
	return entries
}

// recolour is one round of colour. It returns how many colours the new rows have.
func recolour(rows []*newRow, entries []*colouredEntry) int {
	incoming := map[*newRow]uint64{}
	for _, e := range entries {
		whole := e.colour
		for column, target := range e.targets {
			if target != nil {
				whole = mix(whole, mix(uint64(column), target.colour))
			}
		}
		for column, target := range e.targets {
			if target != nil {
				incoming[target] += mix(whole, uint64(column))
			}
		}
	}
	colours := map[uint64]bool{}
	for _, row := range rows {
		row.colour = mix(row.colour, incoming[row])
		colours[row.colour] = true
	}
	return len(colours)
}

// class holds the new rows of one table and one colour.
type class struct {
	table *newRows
	rows  [2][]*newRow
}

func classesOf(t *newRows) []*class {
	var classes []*class
	byColour := map[uint64]*class{}
	for side, rows := range t.rows {
		for _, row := range rows {
			c := byColour[row.colour]
			if c == nil {
				c = &class{table: t}
				byColour[row.colour], classes = c, append(classes, c)
			}
			c.rows[side] = append(c.rows[side], row)
		}
	}
	return classes
}

// pair tries each partner for the ith row of the first class, and goes on to the rows after it until done accepts a pairing.
func (n *renaming) pair(classes []*class, i int, done func() bool) bool {
	if len(classes) == 0 {
		return done()
	}
	c := classes[0]
	own, partners := c.rows[0], c.rows[1]
	if i == len(own) {
		return n.pair(classes[1:], 0, done)
	}
	// A partner that agrees already is tried before one that may still come to.
	for _, agreeing := range []bool{true, false} {
		for j := i; j < len(partners) && n.steps >= 0; j++ {
			n.steps--
			partners[i], partners[j] = partners[j], partners[i]
			x, y := own[i], partners[i]
			key, numbers := tableKey{c.table.table(), x.key}, [2]int64{x.RowID.Int(), y.RowID.Int()}
			n.keys[key] = y.key
			n.renumbered[numbers]++
			agrees := n.rowsAgree(c.table.ledger, entry{x.After, x.RowHistory}, entry{y.After, y.RowHistory})
			if agrees == agreeing && n.pair(classes, i+1, done) {
				return true
			}
			n.renumbered[numbers]--
			delete(n.keys, key)
			partners[i], partners[j] = partners[j], partners[i]
		}
	}
	return false
}

// balances reports whether each row on one side has a partner of its own on the other, under the pairing.
func (n *renaming) balances(entries [2][]*colouredEntry) bool {
	// Only rows of one colour that point to partners can agree.
	buckets := map[uint64]*[2][]*colouredEntry{}
	for side, list := range entries {
		for _, e := range list {
			n.steps--
			key := n.bucketOf(side, e)
			if buckets[key] == nil {
				buckets[key] = new([2][]*colouredEntry)
			}
			buckets[key][side] = append(buckets[key][side], e)
		}
	}
	all := slices.Collect(maps.Values(buckets))
	if slices.ContainsFunc(all, func(b *[2][]*colouredEntry) bool { return len(b[0]) != len(b[1]) }) {
		return false
	}
	// Each bucket is tried, so that the steps do not depend on the order of the map.
	balanced := true
	for _, b := range all {
		balanced = n.matches(b[0], b[1]) && balanced
	}
	return balanced
}

func (n *renaming) bucketOf(side int, e *colouredEntry) uint64 {
	bucket := e.colour
	for column, v := range e.values {
		link := n.ledgers[e.table].origins[column].Link
		if link == "" || n.ledgers[e.table].random[column] && !n.byTable[link].random {
			continue
		}
		if partner, renamed := n.partnerOf(link, v); renamed && side == 0 && e.history != nil {
			v = partner
		}
		if v.Kind() == value.KindInteger || n.byTable[link].random {
			bucket = mix(bucket, maphash.Comparable(colourSeed, v))
		}
	}
	return bucket
}

// matches pairs off two lists of the same length, by augmenting paths.
func (n *renaming) matches(own, others []*colouredEntry) bool {
	partners := slices.Repeat([]int{-1}, len(others))
	visited := make([]int, len(others))
	var place func(i, round int) bool
	place = func(i, round int) bool {
		for _, free := range []bool{true, false} {
			for k := 0; k < len(others) && n.steps >= 0; k++ {
				j := (i + k) % len(others)
				n.steps--
				if (partners[j] < 0) != free || visited[j] == round || !n.rowsAgree(n.ledgers[own[i].table], own[i].entry, others[j].entry) {
					continue
				}
				visited[j] = round
				if free || place(partners[j], round) {
					partners[j] = i
					return true
				}
			}
		}
		return false
	}
	for i := range own {
		if !place(i, i+1) {
			return false
		}
	}
	return true
}
