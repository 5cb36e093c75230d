// Package markdown writes users' text into Markdown so that it stays text: it cannot add a
// heading, a link, an image or HTML, nor steer the terminal that prints it.
package markdown

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var (
	inline = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$#@]")
	// address matches what GitHub turns into a link unasked, up to the sign to escape.
	address = regexp.MustCompile(`(?i)(www)(\.)|(\w)(://)`)
	// block matches the start of a list item, of a heading's underline, or of a command to a CI runner.
	block         = regexp.MustCompile(`^(\d+)([.)])|^([-+=:])`)
	betweenBreaks = regexp.MustCompile(`[^\n\t]+`)
	backticks     = regexp.MustCompile("`+")
)

// Line returns text as part of one line.
func Line(text string) string {
	text = inline.ReplaceAllString(visible(strings.Join(strings.Fields(text), " ")), `\$0`)
	return block.ReplaceAllString(address.ReplaceAllString(text, `$1$3\$2$4`), `$1\$2$3`)
}

// Quote returns text as a block quote that keeps its line breaks.
func Quote(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, "> "+Line(line))
	}
	return strings.Join(lines, "  \n")
}

// Code returns text as a block of code, with a fence that nothing in it can close.
func Code(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	text = strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), " \t\n")
	return fence + language + "\n" + page.Inert(visible(text)) + "\n" + fence
}

// visible is [page.Escape] for text that keeps its line breaks and tabs.
func visible(text string) string { return betweenBreaks.ReplaceAllStringFunc(text, page.Escape) }
