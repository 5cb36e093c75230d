package judge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// renaming pairs the new rows of two writes, such that the writes agree once each key that
// SQLite chose for the reference is read as that of its partner.
type renaming struct {
	Equality
	ledgers []*ledger
	// tables are those with new rows whose keys SQLite chose, by number or by chance.
	tables  []*newRows
	byTable map[string]*newRows
	// numbers holds the rowids of all numbered rows, of both writes.
	numbers map[int64]bool

	// keys is the pairing so far, and renumbered counts its pairs of rowids whatever their table.
	keys       map[tableKey]value.Value
	renumbered map[[2]int64]int
	// steps is how much work is left.
	steps int
}

// newRows holds the rows of one table that are to be paired, for each write.
type newRows struct {
	*ledger
	rows             [2][]*newRow
	numbered, random bool
}

type newRow struct {
	*value.RowHistory
	key value.Value
	// colour is the same for two rows that may be partners.
	colour uint64
}

type tableKey struct {
	table string
	key   value.Value
}

// equalButForKeys reports whether the ledgers balance under some choice of automatic keys and random values.
func (eq Equality) equalButForKeys(ledgers []*ledger) (bool, error) {
	n := newRenaming(eq, ledgers)
	if len(n.numbers) == 0 && !slices.ContainsFunc(ledgers, func(l *ledger) bool { return slices.Contains(l.random, true) }) {
		return false, nil
	}
	if equal, err := eq.balance(ledgers, n.hide); !equal || err != nil {
		return false, err
	}
	return n.search()
}

func newRenaming(eq Equality, ledgers []*ledger) *renaming {
	n := &renaming{
		Equality: eq, ledgers: ledgers,
		byTable: map[string]*newRows{}, numbers: map[int64]bool{},
		keys: map[tableKey]value.Value{}, renumbered: map[[2]int64]int{},
	}
	for _, l := range ledgers {
		t := newRowsOf(l)
		if t == nil {
			continue
		}
		n.tables, n.byTable[l.table()] = append(n.tables, t), t
		for _, row := range slices.Concat(t.rows[0], t.rows[1]) {
			if t.numbered {
				n.numbers[row.RowID.Int()] = true
			}
		}
	}
	for _, l := range ledgers {
		l.origins = n.originsOf(l)
	}
	return n
}

// newRowsOf returns the rows of a table whose keys the reference left open, and their possible partners. It may return nil.
func newRowsOf(l *ledger) *newRows {
	key := l.histories[0].Key
	t := &newRows{ledger: l, random: l.histories[0].Table != "" && key >= 0 && l.random[key]}
	pick := func(side int, wanted func(*value.RowHistory) bool) (picked []*newRow) {
		for i := range l.histories[side].Rows {
			switch row := &l.histories[side].Rows[i]; {
			case row.Before != nil || !wanted(row):
			case t.random:
				picked = append(picked, &newRow{RowHistory: row, key: row.After[key]})
			default:
				picked = append(picked, &newRow{RowHistory: row, key: row.RowID})
			}
		}
		return picked
	}
	open := func(row *value.RowHistory) bool { return t.random || row.Numbered }
	t.rows = [2][]*newRow{pick(0, open), pick(1, open)}
	t.numbered = !t.random
	if t.numbered && len(t.rows[0]) != len(t.rows[1]) {
		// A candidate that gives its own numbers must give those that SQLite hands out.
		handedOut := map[value.Value]bool{}
		for _, row := range t.rows[0] {
			handedOut[row.RowID] = true
		}
		t.rows[1] = pick(1, func(row *value.RowHistory) bool { return handedOut[row.RowID] })
	}
	if len(t.rows[0]) == 0 || len(t.rows[0]) != len(t.rows[1]) {
		return nil
	}
	return t
}

// originsOf says what the reference puts in each column of a table. A link is kept only if that table's keys are being renamed.
func (n *renaming) originsOf(l *ledger) []value.Origin {
	origins := make([]value.Origin, len(l.random))
	if l.histories[0].Table == "" {
		copy(origins, l.histories[1].Origins)
	}
	copy(origins, l.histories[0].Origins)
	for i, origin := range origins {
		if n.byTable[origin.Link] == nil {
			origins[i].Link = ""
		}
	}
	return origins
}

func wholeNumber(v value.Value) (int64, bool) {
	return v.Int(), v.IsNumber() && float64(v.Int()) == v.Float()
}

// hide blanks every value that may be a new key or random. Writes that differ even so differ under any pairing.
func (n *renaming) hide(l *ledger, row []value.Value) []value.Value {
	hidden := value.Blob([]byte("?"))
	row = slices.Clone(row)
	for i, v := range row {
		origin := l.origins[i]
		number, whole := wholeNumber(v)
		switch {
		case l.random[i]:
			row[i] = hidden
		case origin.Plain && origin.Link == "":
		case whole && n.numbers[number]:
			row[i] = hidden
		case v.Kind() == value.KindText && len(n.numbers) > 0:
			row[i] = value.Text(n.hideNumbers(v.String()))
		}
	}
	return row
}

func (n *renaming) hideNumbers(text string) string {
	var hidden strings.Builder
	for text != "" {
		var piece textPiece
		piece, text = cutPiece(text)
		if piece.isNumber && n.numbers[piece.number] {
			piece.text = "?"
		}
		hidden.WriteString(piece.text)
	}
	return hidden.String()
}

// rowsAgree reports whether a row that the reference left is one that the candidate left, under the pairing so far.
func (n *renaming) rowsAgree(l *ledger, x, y entry) bool {
	if x.history == nil || y.history == nil {
		return slices.EqualFunc(x.values, y.values, n.near)
	}
	for i, a := range x.values {
		b, origin := y.values[i], l.origins[i]
		// A declared key must follow its row. A value of unknown origin may or may not be a copy of one.
		if partner, renamed := n.partnerOf(origin.Link, a); renamed {
			if !n.near(partner, b) {
				return false
			}
			continue
		}
		drawn := l.random[i] && !x.kept(i) && !y.kept(i)
		if !drawn && !n.near(a, b) && (origin.Plain && origin.Link == "" || !n.renumbers(a, b)) {
			return false
		}
	}
	return true
}

func (n *renaming) partnerOf(table string, key value.Value) (partner value.Value, renamed bool) {
	if table != "" {
		partner, renamed = n.keys[tableKey{table, key}]
	}
	return partner, renamed
}

// kept reports whether a write left a column of the row as it was.
func (e entry) kept(column int) bool {
	return e.history.Before != nil && e.history.Before[column] == e.values[column]
}

// renumbers reports whether b is a, with the rowids in it read as those of their partners.
func (n *renaming) renumbers(a, b value.Value) bool {
	if a.Kind() != value.KindText || b.Kind() != value.KindText {
		x, wholeA := wholeNumber(a)
		y, wholeB := wholeNumber(b)
		return wholeA && wholeB && n.renumbered[[2]int64{x, y}] > 0
	}
	for own, other := a.String(), b.String(); own != other; {
		var x, y textPiece
		x, own = cutPiece(own)
		y, other = cutPiece(other)
		if x.text != y.text && (!x.isNumber || !y.isNumber || n.renumbered[[2]int64{x.number, y.number}] == 0) {
			return false
		}
	}
	return true
}

// textPiece is a run of digits, as a trigger may make of a new key in a label or a document, or the text between two.
type textPiece struct {
	text     string
	number   int64
	isNumber bool
}

func cutPiece(text string) (first textPiece, rest string) {
	isDigit := func(i int) bool { return '0' <= text[i] && text[i] <= '9' }
	end := 0
	for end < len(text) && isDigit(end) == isDigit(0) {
		end++
	}
	first.text = text[:end]
	if end > 0 && isDigit(0) {
		number, err := strconv.ParseInt(first.text, 10, 64)
		first.number, first.isNumber = number, err == nil
	}
	return first, text[end:]
}
