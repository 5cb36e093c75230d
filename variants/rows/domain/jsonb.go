package domain

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// In JSONB an element is a header and a payload. The header's low four bits give the type. Its high four
// give the payload's size up to 11, or else say that the size follows in 1, 2, 4 or 8 bytes.
const (
	binaryNull        = 0
	binaryTrue        = 1
	binaryFalse       = 2
	binaryInteger     = 3
	binaryReal        = 5
	binaryText        = 7
	binaryEscapedText = 8
	binaryArray       = 11
	binaryObject      = 12

	largestInlineSize = 11
)

// appendBinary writes a decoded document as SQLite's jsonb() would.
func appendBinary(out []byte, tree any) []byte {
	kind, payload := binaryElement(tree)
	switch size := len(payload); {
	case size <= largestInlineSize:
		out = append(out, byte(size)<<4|kind)
	case size <= 0xff:
		out = append(out, 0xc0|kind, byte(size))
	case size <= 0xffff:
		out = binary.BigEndian.AppendUint16(append(out, 0xd0|kind), uint16(size))
	default:
		out = binary.BigEndian.AppendUint32(append(out, 0xe0|kind), uint32(size))
	}
	return append(out, payload...)
}

func binaryElement(tree any) (kind byte, payload []byte) {
	switch node := tree.(type) {
	case bool:
		if node {
			return binaryTrue, nil
		}
		return binaryFalse, nil
	case json.Number:
		if strings.ContainsAny(string(node), ".eE") {
			return binaryReal, []byte(node)
		}
		return binaryInteger, []byte(node)
	case string:
		if !strings.ContainsFunc(node, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
			return binaryText, []byte(node)
		}
		quoted, _ := json.Marshal(node) // A string always has a form.
		return binaryEscapedText, quoted[1 : len(quoted)-1]
	case []any:
		for _, element := range node {
			payload = appendBinary(payload, element)
		}
		return binaryArray, payload
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			payload = appendBinary(appendBinary(payload, key), node[key])
		}
		return binaryObject, payload
	}
	return binaryNull, nil
}

// readBinary reads one element of the sorts that appendBinary writes.
func readBinary(data string) (tree any, rest string, ok bool) {
	if data == "" {
		return nil, "", false
	}
	kind, size, start := data[0]&0x0f, uint64(data[0]>>4), 1
	if size > largestInlineSize {
		start += 1 << (size - largestInlineSize - 1)
		size = 0
		for i := 1; i < min(start, len(data)); i++ {
			size = size<<8 | uint64(data[i])
		}
	}
	if start > len(data) || size > uint64(len(data)-start) {
		return nil, "", false
	}
	end := start + int(size)
	tree, ok = readPayload(kind, data[start:end])
	return tree, data[end:], ok
}

func readPayload(kind byte, payload string) (any, bool) {
	switch kind {
	case binaryNull:
		return nil, payload == ""
	case binaryTrue, binaryFalse:
		return kind == binaryTrue, payload == ""
	case binaryInteger, binaryReal:
		return json.Number(payload), isNumeral(payload) && json.Valid([]byte(payload))
	case binaryText:
		return payload, true
	case binaryEscapedText:
		var text string
		err := json.Unmarshal([]byte(`"`+payload+`"`), &text)
		return text, err == nil
	case binaryArray:
		return readElements(payload)
	case binaryObject:
		elements, ok := readElements(payload)
		object := map[string]any{}
		for pair := range slices.Chunk(elements, 2) {
			key, isText := pair[0].(string)
			if !isText || len(pair) < 2 {
				return nil, false
			}
			object[key] = pair[1]
		}
		return object, ok
	}
	return nil, false
}

func readElements(payload string) ([]any, bool) {
	elements := []any{}
	for payload != "" {
		element, rest, ok := readBinary(payload)
		if !ok {
			return nil, false
		}
		elements = append(elements, element)
		payload = rest
	}
	return elements, true
}
