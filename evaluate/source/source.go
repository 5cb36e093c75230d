// Package source finds the SQL in the string literals of Go, Python, Rust, JavaScript, TypeScript, Kotlin and Java.
//
// Go is read by its own parser, and the others by a lexer. Either gives the strings of a file, with literals
// and constants joined as the language would join them, each under the name of the function or constant that holds it.
// What a string is, a statement, a piece of one or prose, is then told from its text alone.
//
// The lexers take about 10 ms to load, so a program imports this package only if it reads source code.
package source

import (
	"path"
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
)

// Reader reads source files for evaluate.ProjectFiles.
type Reader struct{}

// A text is a string of a program, as far as it is known before the program runs.
type text struct {
	// holder is the name of the function or constant that holds it, or "".
	holder string
	line   int
	// value has the source of each part that is only known at run time, in braces.
	value string
	// hasHoles is set if there is such a part, or if the string is a template for a format call.
	hasHoles bool
	// isVariable is set if it is the first value of a function's variable, to which more may be added.
	isVariable bool
	// isBound is set if its expressions were taken for parameters. Some libraries let them name tables and columns too.
	isBound bool
	// calls and byName are as in [project.Literal].
	calls  [][]string
	byName bool
}

// Reads reports whether a file is in a language that is read.
func (Reader) Reads(file string) bool {
	return path.Ext(file) == ".go" || languages[path.Ext(file)] != nil
}

var generated = regexp.MustCompile(`(?m)^(?://|#) Code generated .*DO NOT EDIT|^var __(?:commonJS|toESM) =|__webpack_modules__`)

// isGenerated reports whether a tool wrote a program: it says so at its top, or is a bundle, or is minified.
func isGenerated(file, content string) bool {
	const headerBytes, longLine = 2 << 10, 2 << 10
	inLongLines := 0
	for line := range strings.Lines(content) {
		if len(line) > longLine && languages[path.Ext(file)] == javaScript {
			inLongLines += len(line)
		}
	}
	return inLongLines > len(content)/2 || generated.MatchString(content[:min(len(content), headerBytes)])
}

// Literals returns the SQL in a file. Others gives the programs in which it may have constants.
func (Reader) Literals(file, content string, others func() map[string]string) ([]project.Literal, error) {
	if isGenerated(file, content) || !mayHoldSQL(content) {
		return nil, nil
	}
	var texts []text
	var err error
	if path.Ext(file) == ".go" {
		texts, err = goTexts(file, content, others)
	} else {
		texts, err = lexedTexts(file, content, others)
	}
	return classify(texts, strings.TrimSuffix(path.Base(file), path.Ext(file))), err
}

// join adds a part to a string. A part that starts on a later line starts one in the string too, where a space
// allows that, so that the lines of the SQL are those of the file.
func join(value, part string, linesBelow int) string {
	const blanks = " \t"
	missing := linesBelow - strings.Count(value, "\n")
	before, after := strings.TrimRight(value, blanks), strings.TrimLeft(part, blanks)
	hasSpace := len(before) < len(value) || len(after) < len(part)
	lastLine := value[strings.LastIndexByte(value, '\n')+1:]
	inText := strings.Count(value, "'")%2 == 1 || strings.Count(value, `"`)%2 == 1 || strings.Contains(lastLine, "--")
	if missing <= 0 || !hasSpace || inText {
		return value + part
	}
	return before + strings.Repeat("\n", missing) + after
}

// hole stands for an expression whose value is not known.
func hole(expression string) string { return "{" + strings.Join(strings.Fields(expression), " ") + "}" }
