package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// BadLesson is the code of the warning about an entry that is passed over.
const BadLesson = "bad_lesson"

const lessonsKey = "lessons"

// maxTitle is in characters. Every reply that a lesson applies to has its title.
const maxTitle = 200

// Lesson is an entry of lessons in a file of rules. It holds Wrong and Right, or else Assumption.
type Lesson struct {
	Title      string             `json:"title" required:"true"`
	Rule       string             `json:"rule,omitempty"`
	Wrong      string             `json:"wrong,omitempty"`
	Right      string             `json:"right,omitempty"`
	Assumption *assume.Assumption `json:"assumption,omitempty"`
	Tags       []string           `json:"tags,omitempty"`
	Line       int                `json:"-"`
}

// ParseLessons reads the lessons of a file of rules, and passes over the rest of it.
// It fails only if the file is no YAML or JSON outside of its entries.
func ParseLessons(name, text string) (*ConfigFile, error) {
	file := &ConfigFile{Path: name}
	_, err := file.takeLessons(text)
	return file, err
}

// takeLessons keeps the lessons in the text of a file, and returns everything else as JSON.
func (r *ConfigFile) takeLessons(text string) ([]byte, error) {
	read := r.fromYAML
	if path.Ext(r.Path) == ".json" {
		read = r.fromJSON
	}
	rest, err := read(text)
	if err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%s: %.300s", r.Path, verb.AsError(err).Message)
	}
	return rest, nil
}

func (r *ConfigFile) fromJSON(text string) ([]byte, error) {
	members, err := verb.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	list, found := members[lessonsKey]
	if !found {
		return []byte(text), nil
	}
	offset := strings.Index(text, string(list))
	line := 1 + strings.Count(text[:offset], "\n")
	var entries []json.RawMessage
	if json.Unmarshal(list, &entries) != nil {
		r.refuse(line, "lessons must be a list")
	}
	for _, entry := range entries {
		gap := strings.Index(text[offset:], string(entry))
		line += strings.Count(text[offset:offset+gap], "\n")
		offset += gap
		r.add(line, entry)
		line += bytes.Count(entry, []byte("\n"))
		offset += len(entry)
	}
	delete(members, lessonsKey)
	return json.Marshal(members)
}

func (r *ConfigFile) fromYAML(text string) ([]byte, error) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		rest := r.takeEntries(text)
		if err := yaml.Unmarshal([]byte(rest), &document); err != nil {
			return nil, verb.Errorf(verb.InvalidInput, "%v%s", err, unseenCause(rest, 1))
		}
	}
	if len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
		top := document.Content[0]
		var others []*yaml.Node
		for i := 0; i < len(top.Content); i += 2 {
			if top.Content[i].Value == lessonsKey {
				r.addList(top.Content[i+1], 0)
			} else {
				others = append(others, top.Content[i:i+2]...)
			}
		}
		top.Content = others
	}
	rest, err := nodeToJSON(&document)
	if err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%v", err)
	}
	return rest, nil
}

// addList adds the entries of a list that was parsed without some lines before it.
func (r *ConfigFile) addList(list *yaml.Node, linesBefore int) {
	if list.Kind != yaml.SequenceNode {
		if list.Tag != "!!null" {
			r.refuse(linesBefore+list.Line, "lessons must be a list, each entry of which begins with a dash")
		}
		return
	}
	for _, entry := range list.Content {
		allText(entry)
		if l, ok := plainLesson(entry); ok {
			l.Line = linesBefore + entry.Line
			r.keep(l)
			continue
		}
		content, err := nodeToJSON(entry)
		if err != nil {
			r.refuse(linesBefore+entry.Line, strings.Join(strings.Fields(err.Error()), " "))
			continue
		}
		r.add(linesBefore+entry.Line, content)
	}
}

// plainLesson reads an entry that has only text, each under a key of its own. That is most, and spares them the way through JSON.
func plainLesson(entry *yaml.Node) (l Lesson, ok bool) {
	fields := map[string]*string{"title": &l.Title, "rule": &l.Rule, "wrong": &l.Wrong, "right": &l.Right}
	for i := 0; i+1 < len(entry.Content); i += 2 {
		field, text := fields[entry.Content[i].Value], entry.Content[i+1]
		if field == nil || *field != "" || text.Tag != "!!str" {
			return l, false
		}
		*field = text.Value
	}
	return l, entry.Kind == yaml.MappingNode && l.Title != ""
}

// allText reads a title such as 2024 as it is written.
func allText(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && n.Tag != "!!null" && n.Tag != "!!merge" {
		n.Tag = "!!str"
	}
	for _, child := range n.Content {
		allText(child)
	}
}

func (r *ConfigFile) add(line int, entry []byte) {
	if !bytes.HasPrefix(entry, []byte("{")) {
		r.refuse(line, "an entry has a title, and either wrong and right or an assumption")
		return
	}
	l := Lesson{Line: line}
	if err := verb.Decode(entry, &l); err != nil {
		cause := verb.AsError(err)
		r.refuse(line, strings.TrimSpace(cause.Message+". "+cause.Hint))
		return
	}
	r.keep(l)
}

func (r *ConfigFile) keep(l Lesson) {
	line := l.Line
	l.Title = strings.Join(strings.Fields(l.Title), " ")
	l.Rule, l.Wrong, l.Right = strings.TrimSpace(l.Rule), strings.TrimSpace(l.Wrong), strings.TrimSpace(l.Right)
	switch {
	case l.Title == "":
		r.refuse(line, "title is blank")
	case utf8.RuneCountInString(l.Title) > maxTitle:
		r.refuse(line, fmt.Sprintf("title has more than %d characters; put the rest in rule", maxTitle))
	case l.Assumption != nil && l.Wrong+l.Right != "":
		r.refuse(line, "give wrong and right, or an assumption, but not both")
	case l.Assumption == nil && (l.Wrong == "" || l.Right == ""):
		r.refuse(line, "it needs both wrong and right, or else an assumption")
	default:
		r.Lessons = append(r.Lessons, l)
	}
}

func (r *ConfigFile) refuse(line int, cause string) {
	r.BadLessons = append(r.BadLessons, PassedOver(fmt.Sprintf("%s:%d", r.Path, line), cause))
}

// PassedOver is the warning about an entry that cannot be used, at a file and a line.
func PassedOver(place, cause string) verb.Warning {
	return verb.Warning{Code: BadLesson, Message: fmt.Sprintf("%s: this lesson is passed over: %.400s", place, cause)}
}

// FormatLessons returns lessons as entries that can follow the line "lessons:".
func FormatLessons(lessons []Lesson) ([]byte, error) {
	type assumption struct {
		Kind          string   `yaml:"kind"`
		Table         string   `yaml:"table,omitempty"`
		Columns       []string `yaml:"columns,omitempty,flow"`
		SQL           string   `yaml:"sql,omitempty"`
		Parent        string   `yaml:"parent,omitempty"`
		ParentColumns []string `yaml:"parent_columns,omitempty,flow"`
	}
	type entry struct {
		Title      string      `yaml:"title"`
		Rule       string      `yaml:"rule,omitempty"`
		Wrong      string      `yaml:"wrong,omitempty"`
		Right      string      `yaml:"right,omitempty"`
		Assumption *assumption `yaml:"assumption,omitempty"`
		Tags       []string    `yaml:"tags,omitempty,flow"`
	}
	if len(lessons) == 0 {
		return nil, nil
	}
	var entries []entry
	for _, l := range lessons {
		entries = append(entries, entry{l.Title, l.Rule, l.Wrong, l.Right, (*assumption)(l.Assumption), l.Tags})
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(map[string][]entry{lessonsKey: entries}); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return bytes.TrimPrefix(out.Bytes(), []byte(lessonsKey+":\n")), err
}
