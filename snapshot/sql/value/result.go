package value

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// Row is a row of values, packed so that a million of them stay small.
// Two rows are == exactly when their values are.
type Row string

// NewRow packs values into a row.
func NewRow(values ...Value) Row {
	packed := make([]byte, 0, 64)
	for _, v := range values {
		packed = v.Pack(packed)
	}
	return Row(packed)
}

// Pack appends the value to the bytes of a [Row].
func (v Value) Pack(packed []byte) []byte {
	packed = append(packed, byte(v.kind))
	switch v.kind {
	case KindNull:
		return packed
	case KindInteger, KindReal:
		return binary.BigEndian.AppendUint64(packed, v.bits)
	}
	return append(binary.BigEndian.AppendUint32(packed, uint32(len(v.bytes))), v.bytes...)
}

// Values unpacks the row.
func (r Row) Values() []Value { return r.AppendValues([]Value{}) }

// AppendValues unpacks the row onto the end of values.
func (r Row) AppendValues(values []Value) []Value {
	for len(r) > 0 {
		v := Value{kind: Kind(r[0])}
		switch r = r[1:]; v.kind {
		case KindInteger, KindReal:
			v.bits, r = binary.BigEndian.Uint64([]byte(r[:8])), r[8:]
		case KindText, KindBlob:
			end := 4 + int(binary.BigEndian.Uint32([]byte(r[:4])))
			v.bytes, r = string(r[4:end]), r[end:]
		}
		values = append(values, v)
	}
	return values
}

// Result is everything that a statement did: the rows that it returned and, for a write, its effect.
type Result struct {
	Columns []string
	Rows    []Row
	// Effect is nil for a query.
	Effect *Effect
}

// Acts reports whether the statement returned or changed a row. It is false for a nil result.
func (r *Result) Acts() bool { return r != nil && (len(r.Rows) > 0 || r.Effect.Changes() > 0) }

// Summary stands in for a result where its rows may not be kept.
// Results with equal digests have exactly the same rows.
type Summary struct {
	Rows   int    `json:"rows"`
	Digest string `json:"digest"`
}

// Summary digests the result, with or without the order of its rows.
func (r *Result) Summary(ordered bool) Summary {
	rows := r.Rows
	if !ordered {
		rows = slices.Clone(rows)
		slices.Sort(rows)
	}
	hash := sha256.New()
	pending := binary.BigEndian.AppendUint32(nil, uint32(len(r.Columns)))
	for _, row := range rows {
		if pending = append(pending, row...); len(pending) > 32<<10 {
			hash.Write(pending)
			pending = pending[:0]
		}
	}
	hash.Write(pending)
	return Summary{Rows: len(rows), Digest: hex.EncodeToString(hash.Sum(nil))}
}
