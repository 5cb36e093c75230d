package source

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// programs looks up the constants that one file takes from others.
type programs struct {
	contents func() map[string]string
	lexed    map[string]*lexedFile
	// found remembers each lookup. It has nil for a name that is unknown, or is being looked up.
	found map[string]*text
}

func newPrograms(contents func() map[string]string) *programs {
	return &programs{contents: contents, lexed: map[string]*lexedFile{}, found: map[string]*text{}}
}

// capitals matches a name that is by convention a constant. Imports are not followed, so no other name is looked up.
var capitals = regexp.MustCompile(`^\p{Lu}[\p{Lu}\d_]+$`)

// constant returns the value of a name, if all the files that may declare it agree on that. The owner is what qualifies it, or "".
func (p *programs) constant(owner, name string, nesting int) *text {
	key := owner + "." + name
	if value, seen := p.found[key]; seen || !capitals.MatchString(name) {
		return value
	}
	p.found[key] = nil
	var agreed *text
	contents := p.contents()
	declaration := regexp.MustCompile(regexp.QuoteMeta(name) + `\b[^=\n"(]*=`)
	for _, file := range slices.Sorted(maps.Keys(contents)) {
		content := contents[file]
		if !declaration.MatchString(content) || owner != "" && !isModule(file, owner) && !declaresType(content, owner) {
			continue
		}
		f := p.file(file, content)
		if f == nil {
			continue
		}
		place, declared := f.values[variable{0, name}]
		if !declared {
			continue
		}
		value := f.constantAt(place, nesting)
		if value == nil || agreed != nil && agreed.value != value.value {
			return nil
		}
		agreed = value
	}
	p.found[key] = agreed
	return agreed
}

// file returns nil for one that cannot be read.
func (p *programs) file(name, content string) *lexedFile {
	if _, tried := p.lexed[name]; !tried && languages[path.Ext(name)] != nil {
		p.lexed[name], _ = newLexedFile(languages[path.Ext(name)], content, p)
	}
	return p.lexed[name]
}

func isModule(file, name string) bool {
	return strings.TrimSuffix(path.Base(file), path.Ext(file)) == name
}

func declaresType(content, name string) bool {
	return regexp.MustCompile(`\b(?:class|object|interface|enum|mod|impl|namespace)\s+` + regexp.QuoteMeta(name) + `\b`).MatchString(content)
}
