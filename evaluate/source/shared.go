package source

import (
	"cmp"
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
	found map[[3]string]*text
}

func newPrograms(contents func() map[string]string) *programs {
	return &programs{contents: contents, lexed: map[string]*lexedFile{}, found: map[[3]string]*text{}}
}

// capitals matches a name that is by convention a constant. Any other is looked up only where the compiler holds it to be one.
var capitals = regexp.MustCompile(`^\p{Lu}[\p{Lu}\d_]+$`)

// constant returns the value that a name has for a file, if all the files that may declare it agree on that,
// or else all of them that lie where it is imported from. The owner is what qualifies it, or "".
func (p *programs) constant(user *lexedFile, owner, name string, nesting int) *text {
	home := user.homeOf(cmp.Or(owner, name))
	key := [3]string{home, owner, name}
	if value, seen := p.found[key]; seen {
		return value
	}
	p.found[key] = nil
	files := p.declaring(owner, name)
	value := agreed(files, name, nesting)
	if value == nil {
		elsewhere := func(f *lexedFile) bool { return !isModule(f.name, home) && path.Base(path.Dir(f.name)) != home }
		value = agreed(slices.DeleteFunc(files, elsewhere), name, nesting)
	}
	p.found[key] = value
	return value
}

// declaring lists the files that declare a name outside any function.
func (p *programs) declaring(owner, name string) (files []*lexedFile) {
	starts := []string{name}
	if !capitals.MatchString(name) {
		starts = []string{"const val " + name, "static final String " + name}
	}
	contents := p.contents()
	for _, file := range slices.Sorted(maps.Keys(contents)) {
		content := contents[file]
		if !slices.ContainsFunc(starts, func(start string) bool { return assigns(content, start) }) || isGenerated(file, content) {
			continue
		}
		if owner != "" && !isModule(file, owner) && !declaresType(content, owner) {
			continue
		}
		if f := p.file(file, content); f != nil && f.values[variable{0, name}] != 0 {
			files = append(files, f)
		}
	}
	return files
}

// typeAndEquals matches what stands between a name and its value.
var typeAndEquals = regexp.MustCompile(`^(?:[ :][^=\n"(]*)?=`)

// assigns reports whether a program may give a value to the name in which some text ends. It saves the lexing of most.
func assigns(content, start string) bool {
	for _, rest := range strings.Split(content, start)[1:] {
		if typeAndEquals.MatchString(rest) {
			return true
		}
	}
	return false
}

// agreed returns the value that all of some files give a name, or nil.
func agreed(files []*lexedFile, name string, nesting int) (value *text) {
	for _, f := range files {
		own := f.constantAt(f.values[variable{0, name}], nesting)
		if own == nil || value != nil && value.value != own.value {
			return nil
		}
		value = own
	}
	return value
}

// homeOf returns the last word of the module or package from which a name is imported, or else the name of the file's folder.
func (f *lexedFile) homeOf(name string) string {
	for _, i := range f.mentions[name] {
		start := i
		for start > 0 && (f.items[start].column < 0 || f.is(start-1, ",") || f.is(start-1, "{") || f.is(start-1, "(")) {
			start--
		}
		if !f.is(start, "import") && !f.is(start, "from") && !f.is(start, "use") {
			continue
		}
		if module := importedFrom.FindStringSubmatch(f.content[f.items[start].start:]); module != nil {
			return cmp.Or(module[1], module[2], module[3], module[4])
		}
	}
	return path.Base(path.Dir(f.name))
}

// importedFrom matches an import of Python, JavaScript, Rust, or Kotlin and Java, as far as the last word of its module.
var importedFrom = regexp.MustCompile(`^(?:from\s+[\w.]*?(\w+)\s+import|import\s*\{[^}]*\}\s*from\s*['"][^'"]*?([\w-]+)(?:\.\w+)?['"]|` +
	`use\s+[\w:]*?(\w+)::(?:\{|\w+;)|import\s+(?:static\s+)?[\w.]*?(\w+)\.\w+\s*[;\n])`)

// file returns nil for one that cannot be read.
func (p *programs) file(name, content string) *lexedFile {
	if _, tried := p.lexed[name]; !tried && languages[path.Ext(name)] != nil {
		p.lexed[name], _ = newLexedFile(name, content, p)
	}
	return p.lexed[name]
}

func isModule(file, name string) bool {
	return strings.TrimSuffix(path.Base(file), path.Ext(file)) == name
}

func declaresType(content, name string) bool {
	return regexp.MustCompile(`\b(?:class|object|interface|enum|mod|impl|namespace)\s+` + regexp.QuoteMeta(name) + `\b`).MatchString(content)
}
