package project

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	lessonsLine = regexp.MustCompile(`^["']?lessons["']?\s*:\s*(#.*)?$`)
	itemLine    = regexp.MustCompile(`^\s*-(\s|$)`)
	// entryLine starts a lesson, however far it is indented.
	entryLine = regexp.MustCompile(`^\s*-\s+\{?\s*["']?(title|rule|wrong|right|assumption|tags)["']?\s*:`)
	// topLevelLine starts another key of the file.
	topLevelLine = regexp.MustCompile(`^[^\s#-]`)
	parserLine   = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// takeEntries reads each lesson of a file that is no YAML as a whole, and returns the file with their lines blank.
// SQL makes such a file likely, as with a colon and a space in a plain value, and so does an entry that was pasted in.
func (r *ConfigFile) takeEntries(text string) string {
	const none = -1
	lines := strings.Split(text, "\n")
	inLessons := false
	start, indent := none, 0
	endEntry := func(end int) {
		if start != none {
			r.addEntry(strings.Join(lines[start:end], "\n"), start+1)
			clear(lines[start:end])
		}
		start = none
	}
	for i, line := range lines {
		dash := strings.IndexByte(line, '-')
		switch {
		case topLevelLine.MatchString(line):
			endEntry(i)
			inLessons = lessonsLine.MatchString(line)
		case !inLessons || !itemLine.MatchString(line):
		case start == none || dash <= indent || entryLine.MatchString(line):
			endEntry(i)
			start, indent = i, dash
		}
	}
	endEntry(len(lines))
	return strings.Join(lines, "\n")
}

func (r *ConfigFile) addEntry(text string, line int) {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err == nil {
		r.addList(document.Content[0], line-1)
		return
	}
	advice := cmp.Or(unseenCause(text, line), ". Write SQL and text that hold a colon or quotes after |")
	r.refuse(line, "it is not YAML ("+parserLine.ReplaceAllString(err.Error(), "")+")"+advice)
}

// unseenCause names, as a further sentence, a fault of YAML that an editor does not show or the parser does not name.
func unseenCause(text string, firstLine int) string {
	for i, line := range strings.Split(text, "\n") {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		switch {
		case strings.Contains(indent, "\t"):
			return fmt.Sprintf(". Line %d is indented with a tab; use spaces", firstLine+i)
		case strings.ContainsRune(line, '\u00a0'):
			return fmt.Sprintf(". Line %d has a no-break space; use a plain one", firstLine+i)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf(". Line %d is a Markdown fence; remove it", firstLine+i)
		}
	}
	return ""
}
