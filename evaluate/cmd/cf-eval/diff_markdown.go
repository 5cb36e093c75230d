package main

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/kit/page/markdown"
)

// maxComment leaves room for the ending under the 65,536 characters of a comment on GitHub.
const maxComment = 60_000

// diffMarkdown writes a comment for a pull request.
func diffMarkdown(_ evaluate.DiffRequest, report evaluate.DiffReply) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "## SQL review\n\n%s.\n\n", tallyOf(report))
	for _, w := range report.Warnings {
		if out.Len() < maxComment/2 {
			fmt.Fprintf(&out, "Warning: %s\n\n", markdown.Line(w.Message))
		}
	}
	for i, gap := range report.NotReviewed {
		if out.Len() > maxComment/2 {
			fmt.Fprintf(&out, "%d more were not reviewed.\n\n", len(report.NotReviewed)-i)
			break
		}
		fmt.Fprintf(&out, "Not reviewed: %s.\n\n", markdown.Line(gapSentence(gap)))
	}
	changes := byUrgency(report)
	for i, c := range changes {
		part := c.markdownItem()
		if c.stops() {
			part = c.markdownSection()
		} else if i > 0 && changes[i-1].stops() {
			part = "### Other changes\n\n" + part
		}
		if out.Len()+len(part) > maxComment {
			fmt.Fprintf(&out, "\n%s did not fit; `--format text` has them all.\n", page.Count(len(changes)-i, "more statement"))
			break
		}
		out.WriteString(part)
	}
	text := strings.TrimRight(out.String(), "\n") + "\n"
	if needsAccepting(report) {
		text += "\n" + strings.Replace(acceptHint, "--accept", "`--accept`", 1) + "\n"
	}
	return text, nil
}

// remarks lists what there is to say besides the sentence.
func (c change) remarks() (remarks []string) {
	if c.RenamedFrom != "" {
		remarks = append(remarks, "Renamed from "+c.RenamedFrom)
	}
	if c.MovedFrom != "" {
		remarks = append(remarks, "Moved from "+c.MovedFrom)
	}
	if len(c.SchemaChanges) > 0 {
		remarks = append(remarks, "Redefined: "+strings.Join(c.SchemaChanges, "; "))
	}
	if len(c.Extends) > 0 {
		remarks = append(remarks, "New: "+strings.Join(c.Extends, "; "))
	}
	for _, message := range c.acceptedHarms() {
		remarks = append(remarks, "Harm: "+message)
	}
	if c.compares() {
		for _, cause := range c.causes() {
			remarks = append(remarks, "Cause: "+cause)
		}
	}
	for _, r := range c.lessonRemarks() {
		remarks = append(remarks, r.label+": "+r.text)
	}
	for _, f := range c.findings() {
		remarks = append(remarks, f.Question+" ("+f.Mistake+")")
	}
	for _, w := range c.Warnings {
		remarks = append(remarks, "Warning: "+w.Message)
	}
	return remarks
}

func (c change) markdownItem() string {
	word, _ := c.label()
	item := strings.TrimSpace(fmt.Sprintf("- **%s** %s (%s) %s", word,
		markdown.Line(c.Name), markdown.Line(c.place()), markdown.Line(c.sentence()))) + "\n"
	for _, remark := range c.remarks() {
		item += "  - " + markdown.Line(remark) + "\n"
	}
	return item
}

func (c change) markdownSection() string {
	word, _ := c.label()
	blocks := []string{fmt.Sprintf("### %s: %s (%s)", word, markdown.Line(c.Name), markdown.Line(c.place())), markdown.Line(c.sentence())}
	if remarks := c.remarks(); len(remarks) > 0 {
		for i, remark := range remarks {
			remarks[i] = "- " + markdown.Line(remark)
		}
		blocks = append(blocks, strings.Join(remarks, "\n"))
	}
	for _, e := range c.edits() {
		lines, omitted := excerpt.Changes(e.before, e.after)
		texts := signedLines(lines)
		if omitted > 0 {
			texts = append(texts, "... and "+page.Count(omitted, "more line"))
		}
		if len(texts) > 0 {
			blocks = append(blocks, markdown.Line(e.title)+":", markdown.Code("diff", strings.Join(texts, "\n")))
		}
	}
	if evidence := plainText(c.evidence); evidence != "" {
		blocks = append(blocks, markdown.Code("text", evidence))
	}
	return strings.Join(blocks, "\n\n") + "\n\n"
}
