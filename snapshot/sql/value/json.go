package value

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"
)

// JavaScript clients round integers above this.
const maxSafeInteger = 1<<53 - 1

// MarshalJSON writes null, a number or a string, and tags what JSON cannot carry safely:
// {"blob": hex}, {"integer": digits}, {"real": "Inf"}, and {"text": hex} for text that is not UTF-8.
func (v Value) MarshalJSON() ([]byte, error) {
	tagged := func(tag, text string) ([]byte, error) { return []byte(`{"` + tag + `":"` + text + `"}`), nil }
	switch {
	case v.kind == KindNull:
		return []byte("null"), nil
	case v.kind == KindInteger && (v.Int() > maxSafeInteger || v.Int() < -maxSafeInteger):
		return tagged("integer", v.String())
	case v.kind == KindReal && math.IsInf(v.Float(), 0):
		return tagged("real", v.String())
	case v.IsNumber():
		return []byte(v.String()), nil
	case v.kind == KindBlob:
		return tagged("blob", hex.EncodeToString([]byte(v.bytes)))
	case !utf8.ValidString(v.bytes):
		return tagged("text", hex.EncodeToString([]byte(v.bytes)))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v.bytes)
	return bytes.TrimSpace(text.Bytes()), err
}

var errNotValue = errors.New(`a value must be null, a number, a string, a boolean, {"blob": hex}, {"integer": digits} or {"real": text}`)

// UnmarshalJSON reads what MarshalJSON writes, and booleans as 1 and 0.
func (v *Value) UnmarshalJSON(raw []byte) (err error) {
	switch raw = bytes.TrimSpace(raw); {
	case len(raw) == 0, raw[0] == '[':
		return errNotValue
	case raw[0] == 'n':
		*v = Value{}
	case raw[0] == 't':
		*v = Integer(1)
	case raw[0] == 'f':
		*v = Integer(0)
	case raw[0] == '"':
		*v = Text("")
		return json.Unmarshal(raw, &v.bytes)
	case raw[0] == '{':
		var tagged map[string]string
		if json.Unmarshal(raw, &tagged) != nil || len(tagged) != 1 {
			return errNotValue
		}
		for tag, text := range tagged {
			*v, err = untag(tag, text)
		}
	case bytes.ContainsAny(raw, ".eE"):
		*v, err = untag("real", string(raw))
	default:
		*v, err = untag("integer", string(raw))
	}
	return err
}

func untag(tag, text string) (Value, error) {
	switch tag {
	case "integer":
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return Value{}, errors.New("an integer must be decimal digits that fit in 64 bits")
		}
		return Integer(n), nil
	case "real":
		f, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(f) {
			return Value{}, errors.New(`a real must be a number that fits in 64 bits, "Inf" or "-Inf"`)
		}
		return Real(f), nil
	case "blob", "text":
		b, err := hex.DecodeString(text)
		if err != nil {
			return Value{}, errors.New("a tagged " + tag + " must be pairs of hexadecimal digits")
		}
		if tag == "text" {
			return Text(string(b)), nil
		}
		return Blob(b), nil
	}
	return Value{}, errNotValue
}
