package choice

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// bareBlock is a grouped block with bare columns. If it has a min() or a max(), SQLite takes
// those columns from a row that holds the extreme, of which there may still be several.
type bareBlock struct {
	block             *syntax.Block
	columns, extremes []*syntax.Expr
	// follows is set if the block reads a sorted subquery, whose first row in each group feeds the columns.
	follows bool
}

// anchor adds a last min() or max(), which decides the row that the bare columns come from.
// Its argument sorts first as the query's own extreme does, and then by the given keys.
func (b bareBlock) anchor(q *syntax.Query, how Resolution) []syntax.Edit {
	way := how.Inner
	function, own := "max", "NULL"
	if len(b.extremes) > 0 {
		extreme := b.extremes[int(way)%len(b.extremes)]
		function, own = extreme.Name, q.Text(extreme.Args[0].Span)
	}
	keys := how.borrowed.asRanks(b.block)
	for _, e := range b.columns {
		keys = append(keys, reference(e))
	}
	switch way {
	case Random, listed:
		keys = []string{way.terms(tie{site: b.block.Pos, keys: keys, peers: peerKeys(q, b.block.GroupBy), firstOnly: true})}
	case steered:
		keys = []string{"cf_unwanted(" + strings.Join(b.plainOutputs(q), ", ") + ")"}
	}
	// hex() gives a text's bytes in the database's encoding, which is how SQLite sorts it.
	ranked := fmt.Sprintf("cf_rank(%t, %t, %s, hex(%[3]s), %s)", function == "max", way != Down, own, strings.Join(keys, ", "))
	test := fmt.Sprintf(" typeof(%s(%s)) <> '' ", function, ranked)
	if having := b.block.Having; having != nil {
		return []syntax.Edit{syntax.Insert(having.Outer.Pos, " ("), syntax.Insert(having.Outer.End, ") AND"+test)}
	}
	return []syntax.Edit{syntax.Insert(b.block.HavingEnd, " HAVING"+test)}
}

// plainOutputs returns the block's result columns, with NULL for those that span rows.
func (b bareBlock) plainOutputs(q *syntax.Query) []string {
	var texts []string
	for _, r := range b.block.Outputs {
		switch {
		case spansRows(r):
			texts = append(texts, "NULL")
		case r.Expr.Pos == r.Expr.End:
			texts = append(texts, reference(r.Expr))
		default:
			texts = append(texts, q.Text(r.Expr.Span))
		}
	}
	return texts
}

func spansRows(r *syntax.Result) bool {
	return r.Expr.Has(func(e *syntax.Expr) bool { return e.Aggregate || e.Window != nil || e.Select != nil })
}

// rank is cf_rank(isMax, leastFirst, extreme, extreme in hex, keys...).
func rank(arguments []value.Value) string {
	const fixed = 4
	if len(arguments) < fixed {
		return ""
	}
	isMax, leastFirst, extreme := arguments[0].Int() != 0, arguments[1].Int() != 0, arguments[2]
	var key []byte
	switch {
	case extreme.IsNull() && !isMax:
		key = []byte{0xff} // min() passes over NULL too.
	case extreme.Kind() >= value.KindText:
		key = append(append([]byte{byte(extreme.Kind())}, arguments[3].String()...), 0)
	default:
		key = sortable(nil, extreme)
	}
	start := len(key)
	for _, v := range arguments[fixed:] {
		key = sortable(key, v)
	}
	for i := start; i < len(key) && isMax == leastFirst; i++ {
		key[i] = ^key[i]
	}
	return hex.EncodeToString(key)
}

// sortable appends bytes that sort as the value does.
func sortable(key []byte, v value.Value) []byte {
	if !v.IsNumber() {
		return append(append(append(key, byte(v.Kind())), v.String()...), 0)
	}
	const sign = 1 << 63
	bits, whole := math.Float64bits(v.Float()), int64(max(min(v.Float(), 0x1p63-1024), -0x1p63))
	if bits > sign {
		bits = ^bits
	} else {
		bits |= sign
	}
	if v.Kind() == value.KindInteger {
		whole = v.Int()
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(key, 1), bits), uint64(whole)^sign)
}

// Toward runs the query with its bare columns taken, wherever they can be, from rows that give
// the wanted result. Stuck reports a group that has no such row, which rules that result out.
// The result is nil unless the bare columns of the outermost block are the only inner choice.
func (q *Query) Toward(wanted []value.Row) (result *value.Result, stuck bool, err error) {
	if len(q.bare) != 1 || len(q.sortings)+len(q.shuffled)+len(q.calls)+len(q.merges) > 0 || q.shuffle {
		return nil, false, nil
	}
	b := q.bare[0]
	if b.block != q.query.Root.Blocks[0] || q.Variabilities() == nil {
		return nil, false, nil
	}
	exact := len(b.extremes) < 2 && q.query.Root.Limit == nil
	plain := func(values []value.Value) value.Row {
		for i, r := range b.block.Outputs {
			switch v := values[i]; {
			case spansRows(r):
				values[i] = value.Value{}
			case v.Kind() == value.KindReal && v.Float() == float64(v.Int()):
				values[i], exact = value.Integer(v.Int()), false
			case v.Kind() == value.KindReal:
				exact = false // Only the caller knows the tolerance.
			}
		}
		return value.NewRow(values...)
	}
	known := map[value.Row]bool{}
	for _, row := range wanted {
		known[plain(row.Values())] = true
	}
	q.conn.Define("cf_unwanted", func(values []value.Value) string {
		return fmt.Sprint(len(values) != len(b.block.Outputs) || !known[plain(values)])
	})
	if result, err = q.Run(Resolution{Inner: steered, Strict: true}); err != nil {
		return nil, false, err
	}
	stuck = slices.ContainsFunc(result.Rows, func(row value.Row) bool { return !known[plain(row.Values())] })
	return result, stuck && exact, nil
}
