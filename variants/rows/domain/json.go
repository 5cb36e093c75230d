package domain

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/internal/dice"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
)

// DocumentKeys are the keys of a document whose paths the statements leave to a parameter or to json_each.
var DocumentKeys = []string{"key", "a.b", "other"}

// document holds JSON, as text or as JSONB, with members at the paths that the statements read.
type document struct {
	Format
	column Column
}

// members gives the value at each path of a document.
type members func(path string) any

// absent is the member at a path that a document lacks.
type absent struct{}

func everywhere(v any) members { return func(string) any { return v } }

func (m members) with(at string, v any) members {
	return func(path string) any {
		if path == at {
			return v
		}
		return m(path)
	}
}

// member returns the kth ordinary value within a document.
func (d *document) member(k int) any {
	if d.column.Member == nil {
		return k + 1
	}
	return memberOf(d.column.Member(k))
}

func memberOf(v value.Value) any {
	if v.IsNumber() {
		return json.Number(v.String())
	}
	return v.String()
}

// Ordinary gives most of its lists a second element, and a repeated one.
func (d *document) Ordinary(k int) value.Value {
	if !d.List && d.column.Hints.searchesKeys() {
		return d.write(map[string]any{DocumentKeys[k%len(DocumentKeys)]: d.member(k)})
	}
	elements := slices.Repeat([]members{everywhere(d.member(k))}, min(k+1, 2))
	return d.write(d.tree(d.column.Hints.leafPaths(), elements...))
}

// tree returns a document with a member at each path. Its lists have one of each of the elements.
func (d *document) tree(paths []string, elements ...members) any {
	var root any
	for _, path := range paths {
		for i, element := range elements {
			member := element(path)
			if member == (absent{}) {
				continue
			}
			root = withMember(root, Steps(path), i, func(old any) any {
				if old != nil {
					return old
				}
				return member
			})
		}
	}
	switch {
	case root != nil:
		return root
	case d.List && len(paths) > 0:
		return []any{}
	case d.List:
		return []any{elements[0]("")}
	case len(paths) > 0:
		return map[string]any{}
	}
	return map[string]any{DocumentKeys[0]: elements[0]("")}
}

func (d *document) write(tree any) value.Value {
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // The members are finite numbers, texts, truths and nil.
	v := value.Text(strings.TrimSpace(written.String()))
	if d.Binary {
		v, _ = d.Fit(v)
	}
	return v
}

func (*document) read(v value.Value) (any, bool) {
	if v.Kind() == value.KindBlob {
		tree, rest, ok := readBinary(v.String())
		return tree, ok && rest == ""
	}
	var tree any
	decoder := json.NewDecoder(strings.NewReader(v.String()))
	decoder.UseNumber()
	return tree, decoder.Decode(&tree) == nil
}

func (d *document) Fit(v value.Value) (value.Value, bool) {
	if v.Kind() == value.KindBlob {
		_, ok := d.read(v)
		return v, ok && d.Binary
	}
	valid := v.Kind() == value.KindText && json.Valid([]byte(v.String()))
	if !valid || !d.Binary {
		return v, valid
	}
	tree, _ := d.read(v)
	return value.Blob(appendBinary(nil, tree)), true
}

// Around has a document with what is asked for at each path, those that differ from it at one
// path, those with one constant everywhere, and those with two such elements in their lists.
func (d *document) Around(h Hints) []value.Value {
	const mostAnywhere, mostPaired = 16, 5
	own := d.column.Hints
	paths := own.leafPaths()
	anywhere := lists.First(append([]any{nil, absent{}, "a", 0, 1.5}, MembersAround(h.Literals)...), mostAnywhere)
	asked := members(func(path string) any {
		if wanted := own.Members[path]; len(wanted) > 0 {
			return wanted[0]
		}
		return d.member(0)
	})
	elements, near := []members{asked}, []members{asked}
	for _, path := range lists.Thin(paths) {
		for _, v := range slices.Concat(lists.Thin(own.Members[path]), anywhere) {
			elements = append(elements, asked.with(path, v))
		}
		near = append(near, asked.with(path, d.member(1)))
	}
	for _, v := range anywhere {
		elements = append(elements, everywhere(v))
	}
	var trees []any
	for _, element := range elements {
		trees = append(trees, d.tree(paths, element), d.tree(paths, element, element))
	}
	for _, first := range lists.First(near, mostPaired) {
		for _, second := range lists.First(near, mostPaired) {
			trees = append(trees, d.tree(paths, first, second))
		}
	}
	written := lists.Filter(h.Literals, isContainer)
	if len(own.Matches) > 0 || slices.ContainsFunc(own.Literals, isContainer) { // It is read as a text too.
		for _, v := range append(lists.First(slices.Clone(written), mostPaired), d.write(trees[0])) {
			written = append(written, spaced(v))
		}
	}
	return append(written, d.writeAll(append(trees, d.containers(h)...))...)
}

func isContainer(v value.Value) bool { return strings.IndexAny(v.String(), "[{") == 0 }

// spaced returns a document as a program that indents would write it.
func spaced(v value.Value) value.Value {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(v.String()), "", " "); err != nil {
		return v
	}
	return value.Text(strings.ReplaceAll(indented.String(), "\n", "") + " ")
}

func (d *document) writeAll(trees []any) []value.Value {
	values := make([]value.Value, len(trees))
	for i, tree := range trees {
		values[i] = d.write(tree)
	}
	return values
}

// containers returns arrays of the lengths that are asked for and with different elements,
// and objects with each key that a statement may look for.
func (d *document) containers(h Hints) []any {
	var trees []any
	if d.List || len(h.Lengths) > 0 {
		for _, n := range append([]int{1, 2}, h.Lengths...) {
			trees = append(trees, listsAround(n, d.member)...)
		}
	}
	for _, n := range slices.Concat(h.Lengths, d.column.Hints.lastPosition()) {
		for length := max(1, n); length <= min(n+2, lists.Long); length++ {
			trees = append(trees, d.withElements(length))
		}
	}
	if !slices.Contains(d.column.Hints.Paths, AnyKey) {
		return trees
	}
	keys := slices.Clone(DocumentKeys)
	for _, v := range h.Literals {
		keys = append(keys, v.String())
	}
	for _, key := range keys {
		for _, v := range append([]value.Value{value.Integer(1), value.Text("a")}, lists.First(h.Literals, 4)...) {
			object := map[string]any{key: memberOf(v)}
			trees = append(trees, object, map[string]any{DocumentKeys[0]: object})
		}
	}
	return trees
}

// withElements returns a document each of whose lists has so many different elements.
func (d *document) withElements(n int) any {
	elements := make([]members, n)
	for k := range elements {
		elements[k] = everywhere(d.member(k))
	}
	return d.tree(d.column.Hints.leafPaths(), elements...)
}

// MembersAround returns some constants and their neighbours, as members of a document.
func MembersAround(constants []value.Value) []any {
	var list []any
	for _, constant := range constants {
		near := textsAround(Hints{Literals: []value.Value{constant}}, "")
		if constant.IsNumber() {
			near = numbersAround([]value.Value{constant}, false)
		} else if p, _ := PeriodOf(constant.String()); p.IsDate {
			near = append(near[:1], (&moment{Format: Format{Layout: time.DateTime}}).writeAll(p.edges())...)
		}
		for _, v := range near {
			list = append(list, memberOf(v))
		}
	}
	return list
}

// MembersLike returns members of which json_type or json_array_length gives an answer, or nearly.
func MembersLike(answer value.Value) []any {
	if answer.IsNumber() {
		return listsAround(int(answer.Int()), counting)
	}
	return membersOfType[answer.String()]
}

func counting(i int) any { return i + 1 }

var membersOfType = map[string][]any{
	"integer": {1, 2}, "real": {1.5, 2.5}, "text": {"a", "b"}, "true": {true}, "false": {false},
	"array": {[]any{1}, []any{}}, "object": {map[string]any{DocumentKeys[0]: 1}, map[string]any{}},
}

// listsAround returns lists of a length, and of those next to it.
func listsAround(n int, element func(int) any) []any {
	var all []any
	for _, length := range []int{n, n + 1, n - 1} {
		if length < 0 || length > lists.Long {
			continue
		}
		list := make([]any, length)
		for i := range list {
			list[i] = element(i)
		}
		all = append(all, list)
	}
	return all
}

func (*document) Relaxed(Hints) []value.Value { return nil }

func (*document) Edge(r *rand.Rand, _ value.Value, _ time.Time) value.Value {
	return value.Text(dice.Pick(r, []string{"{}", "[]"}))
}

func (*document) Near(_ *rand.Rand, v value.Value) (value.Value, bool) { return v, false }

// unusualMembers has each type of JSON, containers within containers, and texts that must be escaped.
var unusualMembers = []any{
	map[string]any{"other": 1}, "a", 1, nil, true, []any{1, 2}, 1.5, "1", map[string]any{}, []any{}, false, "", "a\"b", "é\n",
	map[string]any{"other": map[string]any{"other": 1}}, map[string]any{"other": nil}, []any{[]any{1}}, []any{1, 1, nil}, []any{"b", "a"},
}

// Unusual puts each sort of member, and the unusual values of the other domains, at the paths that are read,
// at the keys that constants name, and beside them. A document of which no part is read is also any member itself.
func (d *document) Unusual(v value.Value, c Constants) []value.Value {
	const mostPaths = 6
	root, _ := d.read(v)
	read := d.column.Hints.leafPaths()
	named := lists.Filter(read, func(path string) bool { return endsInOneOf(path, c.Texts) })
	if len(named) == 0 {
		named = read
	}
	named = slices.Clip(lists.First(named, mostPaths))
	var trees, sized []any
	for _, n := range c.sizes(lists.Long) {
		for _, list := range listsAround(n, counting) {
			sized = append(sized, append(list.([]any), d.member(0))) // What is looked for comes last.
		}
	}
	paths := lists.Add(named, keysAmong(c.Texts)...)
	if _, isList := root.([]any); isList {
		paths = lists.Add(named, AnyElement)
		trees = slices.Clone(sized)
	} else if len(read) == 0 {
		trees = []any{nil, 1, "a", true}
	}
	put := func(member any, paths []string) {
		for _, path := range lists.First(paths, mostPaths) {
			trees = append(trees, withMember(root, Steps(path), 0, func(any) any { return member }))
		}
	}
	for _, member := range unusualMembers {
		put(member, paths)
	}
	put([]any{}, listPaths(named))
	for _, n := range c.sizes(lists.Long) {
		trees = append(trees, d.withElements(n+1))
	}
	for _, list := range sized {
		put(list, slices.Concat(listPaths(named), paths))
	}
	for _, scalar := range unusualScalars(c) {
		put(memberOf(scalar), named)
	}
	return d.writeAll(trees)
}

// endsInOneOf reports whether the last key of a path is the last of one of some texts.
func endsInOneOf(path string, texts []string) bool {
	steps := Steps(path)
	return len(steps) > 0 && slices.ContainsFunc(texts, func(text string) bool { return strings.HasSuffix(text, steps[len(steps)-1]) })
}

// listPaths returns the paths of the lists that some paths end in.
func listPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		if at := strings.LastIndexByte(path, '['); at > 0 && strings.HasSuffix(path, "]") {
			found = lists.Add(found, path[:at])
		}
	}
	return found
}

// unusualScalars takes turns between numbers and texts. The constants that are paths give no texts.
func unusualScalars(c Constants) []value.Value {
	c.Texts = lists.Filter(c.Texts, func(text string) bool { return text[0] != '$' })
	numbers := New(Format{Kind: Real}, Column{Affinity: schema.Numeric}).Unusual(value.Integer(1), c)
	texts := New(Format{Kind: Text}, Column{}).Unusual(value.Text("a"), c)
	return append(textValues(slices.Clone(c.Texts)), interleave(numbers, texts)...)
}

// keysAmong returns the texts that may be keys, each as a path, and one that is none of them.
func keysAmong(texts []string) []string {
	var paths []string
	for _, text := range texts {
		if !strings.ContainsAny(text, `$"[{.`) {
			paths = append(paths, text)
		}
	}
	return append(paths, "other")
}

func (*document) Line() Line { return nil }
