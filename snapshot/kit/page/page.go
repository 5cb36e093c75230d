// Package page lays out replies for people: wrapped lines, tables that fit the terminal, and
// colour. Text is escaped as it is added, so nothing in a reply can drive the terminal.
package page

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Tone is what a piece of text means, and so its colour. No meaning rests on colour alone.
type Tone string

// The tones, as ANSI parameters.
const (
	Plain   Tone = ""
	Strong  Tone = "1"
	Faint   Tone = "2"
	Bad     Tone = "1;31"
	Good    Tone = "1;32"
	Caution Tone = "1;33"
)

const (
	indent     = "  "
	narrowest  = 30
	labelWidth = 12
	// Prose is hard to read in longer lines, however wide the terminal.
	proseWidth = 100
)

// Page collects the text of one reply.
type Page struct {
	lines  []string
	width  int
	colour bool
}

// New returns an empty page that is width columns wide.
func New(width int, colour bool) *Page {
	return &Page{width: max(width, narrowest), colour: colour}
}

// String returns the text, every line ended.
func (p *Page) String() string {
	if len(p.lines) == 0 {
		return ""
	}
	return Inert(strings.Join(p.lines, "\n")) + "\n"
}

// Lead adds a sentence that starts with a marked word, such as a verdict.
func (p *Page) Lead(tone Tone, word, format string, args ...any) {
	p.hang(p.paint(tone, Escape(word))+"  ", fmt.Sprintf(format, args...))
}

// Section starts a part of the page under a title.
func (p *Page) Section(format string, args ...any) {
	p.Gap()
	for _, line := range wrap(fmt.Sprintf(format, args...), min(p.width, proseWidth)) {
		p.lines = append(p.lines, p.paint(Strong, line))
	}
}

// Gap adds one empty line, unless the page is empty or already ends in one.
func (p *Page) Gap() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// Line adds indented prose.
func (p *Page) Line(format string, args ...any) {
	p.hang(indent, fmt.Sprintf(format, args...))
}

// Field adds a labelled value, unless the value is empty.
func (p *Page) Field(label, value string) {
	if value != "" {
		p.hang(indent+p.paint(Faint, text.Pad(Escape(label), labelWidth-1, ' '))+" ", value)
	}
}

// Omitted says how many things a reply left out, if any.
func (p *Page) Omitted(n int, noun string) {
	if n > 0 {
		p.Line("... and %s not shown.", Count(n, noun))
	}
}

// Code adds SQL or a command, and breaks none of its lines, so that it can be copied.
func (p *Page) Code(code string) {
	for line := range strings.Lines(strings.TrimSpace(code)) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		p.lines = append(p.lines, strings.TrimRight(indent+Escape(line), " "))
	}
}

// Painted adds one line of code in a tone.
func (p *Page) Painted(tone Tone, line string) {
	p.lines = append(p.lines, indent+p.paint(tone, Escape(line)))
}

// JSON adds something that the reader may want to put in a request, such as an assumption.
func (p *Page) JSON(v any) {
	if line, err := verb.Marshal(v); err == nil {
		p.Code(string(line))
	}
}

// Warnings adds the warnings of a reply.
func (p *Page) Warnings(warnings []verb.Warning) {
	if len(warnings) > 0 {
		p.Gap()
	}
	for _, w := range warnings {
		p.Lead(Caution, "Warning", "%s (%s)", w.Message, w.Code)
	}
}

func (p *Page) hang(prefix, prose string) {
	margin := text.StringWidthWithoutEscSequences(prefix)
	for _, line := range wrap(prose, max(min(p.width, proseWidth)-margin, narrowest/2)) {
		p.lines = append(p.lines, strings.TrimRight(prefix+line, " "))
		prefix = strings.Repeat(" ", margin)
	}
}

func (p *Page) paint(tone Tone, s string) string {
	if !p.colour || tone == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(tone) + "m" + s + "\x1b[0m"
}

// wrap escapes prose and breaks it between words. The library's soft wrap would close up runs
// of spaces, which matter in a quoted name or literal.
func wrap(prose string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(prose), "\n") {
		paragraph = Escape(strings.ReplaceAll(strings.TrimSuffix(paragraph, "\r"), "\t", " "))
		line, used := "", 0
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if used > 0 && used+text.StringWidth(strings.TrimRight(word, " ")) > width {
				lines, line, used = append(lines, strings.TrimRight(line, " ")), "", 0
			}
			// Paths and ids stay whole, to be copied; scripts written without spaces are broken.
			if size := text.StringWidth(word); size > width && size != len(word) {
				pieces := strings.Split(text.WrapText(word, width), "\n")
				lines, word = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
			}
			line, used = line+word, used+text.StringWidth(word)
		}
		lines = append(lines, line)
	}
	return lines
}

// Escape returns s with control characters, direction overrides and invalid bytes spelled out.
func Escape(s string) string {
	var escaped strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		piece := s[:size]
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		escaped.WriteString(piece)
		s = s[size:]
	}
	return escaped.String()
}

// logCommand matches the start of what a CI runner obeys in a job's output: a line that begins with
// two colons, or a bracket after two hashes.
var logCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::|##(?:vso|teamcity)?\[`)

// Inert returns text in which no line is a command to a CI runner. The sign that would make it one is spelled out.
func Inert(text string) string {
	return logCommand.ReplaceAllStringFunc(text, func(start string) string {
		last := len(start) - 1
		return fmt.Sprintf(`%s\x%x`, start[:last], start[last])
	})
}

// Count returns a number with its noun, which must form its plural with an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
