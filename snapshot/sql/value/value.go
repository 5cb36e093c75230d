// Package value holds what statements take and give: SQLite's values, rows, results, effects and
// parameters. It imports no other package of the product, and no SQLite.
package value

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is one of SQLite's storage classes.
type Kind uint8

// The storage classes.
const (
	KindNull Kind = iota
	KindInteger
	KindReal
	KindText
	KindBlob
)

// Value is one SQLite value. The zero Value is NULL, and == compares class and content.
type Value struct {
	kind  Kind
	bits  uint64
	bytes string
}

// Integer returns an integer value.
func Integer(n int64) Value { return Value{kind: KindInteger, bits: uint64(n)} }

// Real returns a real value. As in SQLite, NaN is NULL.
func Real(f float64) Value {
	if math.IsNaN(f) {
		return Value{}
	}
	return Value{kind: KindReal, bits: math.Float64bits(f)}
}

// Text returns a text value, whose bytes need not be UTF-8.
func Text(s string) Value { return Value{kind: KindText, bytes: s} }

// Blob returns a blob value.
func Blob(b []byte) Value { return Value{kind: KindBlob, bytes: string(b)} }

// Bytes returns a text or a blob, as kind says, that shares the given bytes.
func Bytes(kind Kind, bytes string) Value { return Value{kind: kind, bytes: bytes} }

// Clone returns v with bytes of its own.
func (v Value) Clone() Value {
	v.bytes = strings.Clone(v.bytes)
	return v
}

// Size returns the number of bytes in a text or a blob, and 0 for any other value.
func (v Value) Size() int { return len(v.bytes) }

// Kind returns the storage class.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == KindNull }

// IsNumber reports whether v is an integer or a real.
func (v Value) IsNumber() bool { return v.kind == KindInteger || v.kind == KindReal }

// Int returns a number as an integer, and 0 for any other value.
func (v Value) Int() int64 {
	if v.kind == KindReal {
		return int64(v.Float())
	}
	return int64(v.bits)
}

// Float returns a number as a real, and 0 for any other value.
func (v Value) Float() float64 {
	if v.kind == KindInteger {
		return float64(int64(v.bits))
	}
	return math.Float64frombits(v.bits)
}

// String returns the bytes of a text or blob, the digits of a number, and "" for NULL.
func (v Value) String() string {
	switch v.kind {
	case KindInteger:
		return strconv.FormatInt(v.Int(), 10)
	case KindReal:
		return formatReal(v.Float())
	}
	return v.bytes
}

// formatReal always writes a point, so that a real never reads as an integer.
func formatReal(f float64) string {
	if math.IsInf(f, 0) {
		return strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+")
	}
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e15) {
		format = 'e'
	}
	digits, exponent, scaled := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scaled {
		return digits + "e" + exponent
	}
	return digits
}

// SQL returns an expression for v that holds no control character.
func (v Value) SQL() string {
	switch {
	case v.kind == KindNull:
		return "NULL"
	case v.kind == KindReal && math.IsInf(v.Float(), 0):
		return strings.Replace(v.String(), "Inf", "9e999", 1)
	case v.IsNumber():
		return v.String()
	case v.kind == KindBlob:
		return "x'" + hex.EncodeToString([]byte(v.bytes)) + "'"
	case !utf8.ValidString(v.bytes):
		return "CAST(x'" + hex.EncodeToString([]byte(v.bytes)) + "' AS TEXT)"
	}
	var sql strings.Builder
	sql.WriteByte('\'')
	for _, r := range v.bytes {
		switch {
		case r == '\'':
			sql.WriteString("''")
		case unicode.IsControl(r):
			sql.WriteString("' || char(" + strconv.Itoa(int(r)) + ") || '")
		default:
			sql.WriteRune(r)
		}
	}
	sql.WriteByte('\'')
	return sql.String()
}
