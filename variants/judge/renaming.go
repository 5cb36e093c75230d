package judge

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Past these sizes, two writes that agree with their new keys hidden are taken to agree.
const (
	mostRenamedRows   = 200
	mostRenamingSteps = 200_000
)

// renaming looks for a way to pair the new rows of two writes, such that the writes agree once
// each new key of the first is read as that of its partner.
type renaming struct {
	Rules
	ledgers []*ledger
	// newRows are those whose keys SQLite chose, by number or by chance.
	newRows []*newRows
	// numbers holds the rowids of all numbered rows, of both writes.
	numbers map[int64]bool

	// keys is the pairing so far, and renumbered counts its pairs of rowids whatever their table.
	keys       map[tableKey]sandbox.Value
	renumbered map[[2]int64]int
	steps      int
}

type newRows struct {
	*ledger
	rows             [2][]value.RowHistory
	paired           []bool
	numbered, random bool
}

type tableKey struct {
	table string
	key   sandbox.Value
}

// equalButForKeys reports whether the ledgers balance under some choice of automatic keys and random values.
func (r Rules) equalButForKeys(ledgers []*ledger) (bool, error) {
	n := newRenaming(r, ledgers)
	if len(n.numbers) == 0 && !slices.ContainsFunc(ledgers, func(l *ledger) bool { return slices.Contains(l.random, true) }) {
		return false, nil
	}
	if equal, err := r.balance(ledgers, n.hide); !equal || err != nil {
		return false, err
	}
	size := 0
	for _, l := range ledgers {
		size += len(l.sides[0])
	}
	return size > mostRenamedRows || n.pair(0, 0), nil
}

func newRenaming(r Rules, ledgers []*ledger) *renaming {
	n := &renaming{Rules: r, ledgers: ledgers, numbers: map[int64]bool{}, keys: map[tableKey]sandbox.Value{}, renumbered: map[[2]int64]int{}}
	for _, l := range ledgers {
		t := &newRows{ledger: l}
		var rowIDs [2][]int64
		for side, h := range l.histories {
			for _, row := range h.Rows {
				if row.Before == nil && (h.GivenUpTo.IsNull() || row.RowID.Int() > h.GivenUpTo.Int()) {
					t.rows[side], rowIDs[side] = append(t.rows[side], row), append(rowIDs[side], row.RowID.Int())
				}
			}
			slices.Sort(rowIDs[side])
		}
		if len(t.rows[0]) == 0 || len(t.rows[0]) != len(t.rows[1]) {
			continue
		}
		// A write that gives its own numbers must give those that SQLite hands out.
		a, b := l.histories[0], l.histories[1]
		t.numbered = a.Numbered && b.Numbered || (a.Numbered || b.Numbered) && slices.Equal(rowIDs[0], rowIDs[1])
		if t.random = a.Key >= 0 && l.random[a.Key]; t.numbered || t.random {
			t.paired, n.newRows = make([]bool, len(t.rows[1])), append(n.newRows, t)
		}
		for i := 0; t.numbered && i < len(rowIDs[0]); i++ {
			n.numbers[rowIDs[0][i]], n.numbers[rowIDs[1][i]] = true, true
		}
	}
	return n
}

// digits finds the numbers in a text, as in a label or a JSON document that a trigger makes of a new key.
var digits = regexp.MustCompile(`[0-9]+`)

func wholeNumber(v sandbox.Value) (int64, bool) {
	return v.Int(), v.IsNumber() && float64(v.Int()) == v.Float()
}

// hide blanks every value that may be a new key or random. Writes that differ even so differ under any pairing.
func (n *renaming) hide(l *ledger, row []sandbox.Value) []sandbox.Value {
	row = slices.Clone(row)
	for i, v := range row {
		if number, whole := wholeNumber(v); l.random[i] || whole && n.numbers[number] {
			row[i] = sandbox.Blob([]byte("?"))
		} else if v.Kind() == sandbox.KindText && len(n.numbers) > 0 {
			row[i] = sandbox.Text(digits.ReplaceAllStringFunc(v.String(), func(run string) string {
				if number, err := strconv.ParseInt(run, 10, 64); err == nil && n.numbers[number] {
					return "?"
				}
				return run
			}))
		}
	}
	return row
}

// pair tries each partner for the ith new row of a table, and goes on to the rows after it.
func (n *renaming) pair(table, i int) bool {
	switch {
	case n.steps > mostRenamingSteps:
		return true
	case table == len(n.newRows):
		return !slices.ContainsFunc(n.ledgers, func(l *ledger) bool { return !n.balances(l) })
	case i == len(n.newRows[table].paired):
		return n.pair(table+1, 0)
	}
	t := n.newRows[table]
	own := t.rows[0][i]
	hidden := n.hide(t.ledger, own.After)
	for j, partner := range t.rows[1] {
		if n.steps++; t.paired[j] || !slices.EqualFunc(hidden, n.hide(t.ledger, partner.After), n.near) {
			continue
		}
		key, other := own.RowID, partner.RowID
		if t.random {
			key, other = own.After[t.histories[0].Key], partner.After[t.histories[0].Key]
		}
		numbers := [2]int64{own.RowID.Int(), partner.RowID.Int()}
		t.paired[j], n.keys[tableKey{t.table(), key}] = true, other
		if n.renumbered[numbers]++; n.pair(table, i+1) {
			return true
		}
		t.paired[j] = false
		n.renumbered[numbers]--
	}
	return false
}

// balances reports whether each row on one side of a ledger can have a partner of its own on the other.
func (n *renaming) balances(l *ledger) bool {
	partners := slices.Repeat([]int{-1}, len(l.sides[1]))
	var place func(i int, visited []bool) bool
	place = func(i int, visited []bool) bool {
		for j, other := range l.sides[1] {
			if n.steps++; !visited[j] && n.rowsAgree(l, l.sides[0][i], other) {
				if visited[j] = true; partners[j] < 0 || place(partners[j], visited) {
					partners[j] = i
					return true
				}
			}
		}
		return false
	}
	for i := range l.sides[0] {
		if !place(i, make([]bool, len(partners))) {
			return false
		}
	}
	return true
}

func (n *renaming) rowsAgree(l *ledger, x, y entry) bool {
	if x.history == nil || y.history == nil {
		return slices.EqualFunc(x.values, y.values, n.near)
	}
	for i, a := range x.values {
		b, link := y.values[i], ""
		if links := l.histories[0].Links; links != nil {
			link = links[i]
		}
		kept := func(e entry) bool { return e.history.Before != nil && e.history.Before[i] == e.values[i] }
		// A declared key must follow its row. Any other value may or may not be a copy of one.
		if partner, renamed := n.keys[tableKey{link, a}]; renamed && !n.near(partner, b) ||
			!renamed && !n.near(a, b) && !n.renumbers(a, b) && (!l.random[i] || kept(x) || kept(y)) {
			return false
		}
	}
	return true
}

// renumbers reports whether b is a, with the rowids in it read as those of their partners.
func (n *renaming) renumbers(a, b sandbox.Value) bool {
	if a.Kind() != sandbox.KindText || b.Kind() != sandbox.KindText {
		x, wholeA := wholeNumber(a)
		y, wholeB := wholeNumber(b)
		return wholeA && wholeB && n.renumbered[[2]int64{x, y}] > 0
	}
	return slices.Equal(digits.Split(a.String(), -1), digits.Split(b.String(), -1)) &&
		slices.EqualFunc(digits.FindAllString(a.String(), -1), digits.FindAllString(b.String(), -1), func(own, other string) bool {
			x, _ := strconv.ParseInt(own, 10, 64) // One that is too long is no rowid, and matches only itself.
			y, _ := strconv.ParseInt(other, 10, 64)
			return own == other || n.renumbered[[2]int64{x, y}] > 0
		})
}
