package accepted

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const header = `# Changes to SQL that are intended, written by cf-eval diff --accept.
# An entry holds only while both versions of its statement stay as they were.
`

// A block is an entry with its text in the file, the comments above it included.
type block struct {
	Entry
	text string
}

// edit adds entries to the text of a file, each in its place by file and name. It works on lines,
// because encoding the file again would lose its comments and its layout.
func edit(text string, entries List, outdated func(Entry) bool) (string, error) {
	head, indent, blocks, err := divide(cmp.Or(text, header))
	if err != nil {
		return "", err
	}
	blocks = slices.DeleteFunc(blocks, func(b block) bool { return outdated(b.Entry) && !b.isAnnotated() })
	for _, e := range entries {
		if listOf(blocks).Covers(e) {
			continue
		}
		written, err := encode(e, indent)
		if err != nil {
			return "", err
		}
		place := slices.IndexFunc(blocks, func(b block) bool { return cmp.Or(cmp.Compare(b.File, e.File), cmp.Compare(b.Name, e.Name)) > 0 })
		if place < 0 {
			place = len(blocks)
		}
		blocks = slices.Insert(blocks, place, block{e, written})
	}
	var edited strings.Builder
	edited.WriteString(head)
	for _, b := range blocks {
		edited.WriteString(b.text)
	}
	if again, err := parse(edited.String()); err != nil || len(blocks) > 0 && !reflect.DeepEqual(again, listOf(blocks)) {
		return "", verb.Errorf(verb.InvalidInput, "%s is laid out so that no entry can be added", File).
			WithHint("Make it one list, with each entry on lines of its own after a dash.")
	}
	return edited.String(), nil
}

func listOf(blocks []block) (list List) {
	for _, b := range blocks {
		list = append(list, b.Entry)
	}
	return list
}

// isAnnotated reports whether a person has written anything in or above the entry.
func (b block) isAnnotated() bool {
	written, _ := encode(b.Entry, "") // What cannot be written is not as it was written.
	return b.Why != "" || !slices.Equal(strings.Fields(b.text), strings.Fields(written))
}

func encode(e Entry, indent string) (string, error) {
	body, err := yaml.Marshal(List{e})
	var text strings.Builder
	for line := range strings.Lines(string(body)) {
		text.WriteString(indent + line)
	}
	return text.String(), err
}

// divide cuts a file into what stands before its entries, and a block for each. Indent is that of their dashes.
func divide(text string) (head, indent string, blocks []block, err error) {
	list, err := parse(text)
	if err != nil {
		return "", "", nil, err
	}
	var document yaml.Node
	_ = yaml.Unmarshal([]byte(text), &document) // It has just been parsed.
	lines := slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	if len(list) == 0 {
		isEmptyList := func(line string) bool { return strings.TrimSpace(line) == "[]" }
		return strings.Join(slices.DeleteFunc(lines, isEmptyList), ""), "", nil, nil
	}
	sequence := document.Content[0]
	indent = strings.Repeat(" ", sequence.Column-1)
	end := len(lines)
	blocks = make([]block, len(list))
	for i, item := range slices.Backward(sequence.Content) {
		start := min(item.Line-1, end)
		for start > 0 && !strings.HasPrefix(lines[start], indent+"-") {
			start--
		}
		for start > 0 && strings.HasPrefix(lines[start-1], indent+"#") && !strings.Contains(header, lines[start-1]) {
			start--
		}
		blocks[i], end = block{list[i], strings.Join(lines[start:end], "")}, start
	}
	return strings.Join(lines[:end], ""), indent, blocks, nil
}
