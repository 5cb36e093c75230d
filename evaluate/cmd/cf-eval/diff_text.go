package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

const acceptHint = "If a difference is intended, run the same command with --accept and commit the file that it writes."

// change is a changed statement as every format sees it.
type change struct{ *evaluate.Change }

// byUrgency puts what stops the review first, and otherwise keeps the order of the files.
func byUrgency(report evaluate.DiffReply) []change {
	var urgent, rest []change
	for _, c := range report.Changes {
		if c := (change{c}); c.stops() {
			urgent = append(urgent, c)
		} else {
			rest = append(rest, c)
		}
	}
	return append(urgent, rest...)
}

func (c change) stops() bool {
	return slices.Contains([]evaluate.ChangeOutcome{evaluate.ChangeErrored, evaluate.ChangeFailed, evaluate.ChangeInconclusive}, c.Outcome())
}

func needsAccepting(report evaluate.DiffReply) bool {
	return slices.ContainsFunc(report.Changes, func(c *evaluate.Change) bool { return c.Acceptable() && !c.Accepted })
}

func (c change) place() string { return fmt.Sprintf("%s:%d", c.File, c.Line) }

func (c change) label() (string, page.Tone) {
	switch outcome := c.Outcome(); outcome {
	case evaluate.ChangeExtends, evaluate.ChangeProved, evaluate.ChangeSearched:
		return "PASS", page.Good
	case evaluate.ChangeFailed, evaluate.ChangeErrored:
		return strings.ToUpper(string(outcome)), page.Bad
	case evaluate.ChangeInconclusive:
		return "INCONCLUSIVE", page.Caution
	default:
		return strings.ToUpper(string(outcome)), page.Strong
	}
}

// compares reports whether the change is a statement that has a verdict.
func (c change) compares() bool {
	return c.Verdict != nil && c.Kind == evaluate.StatementChanged && !c.OnlyLessons
}

// comparison is for a change that compares.
func (c change) comparison() comparison {
	return comparison{
		Verdict: *c.Verdict, noRows: c.NoRows,
		reference: side{witnesspage.Query{Name: "old statement", SQL: c.Compared.ReferenceSQL}, written(c.Before)},
		candidate: side{witnesspage.Query{Name: "new statement", SQL: c.Compared.CandidateSQL}, written(c.After)},
	}
}

func written(s *evaluate.ProjectStatement) excerpt.Text {
	return excerpt.Text{SQL: s.Text(), Line: s.SQLLine}
}

// obstacle returns the check that kept the two from being run at all, or nil.
func (c change) obstacle() *evaluate.Check {
	if c.Verdict != nil && c.Status == evaluate.Inconclusive && c.Tried == nil && len(c.Checks) == 1 {
		return &c.Checks[0]
	}
	return nil
}

// sentence says what became of the statement. It is empty for one that was only added or removed.
func (c change) sentence() string {
	switch k := c.obstacle(); {
	case c.Error != nil:
		return strings.TrimSpace(fmt.Sprintf("%s (%s)\n%s", c.Error.Message, c.Error.Code, c.Error.Hint))
	case c.MigrationFindings != nil:
		return "A migration: " + harmSummary(*c.MigrationFindings) + "."
	case c.OnlyLessons:
		return c.lessonSentence()
	case k != nil && c.Accepted:
		return k.Message
	case k != nil:
		return strings.TrimSpace(fmt.Sprintf("%s (%s)\n%s", k.Message, k.Reason, k.Hint))
	case c.Outcome() == evaluate.ChangeExtends:
		return "It only extends the old statement. No change of old behaviour was found."
	case c.Verdict != nil:
		return c.comparison().sentence()
	case c.Audit != nil && len(c.Audit.Findings) > 0:
		return "It makes " + page.Count(len(c.Audit.Findings)+c.Audit.FindingsOmitted,
			"hidden bet") + "; cf-eval audit --queries shows a witness for each."
	}
	return ""
}

// edit is a pair of texts that a reviewer should see the difference of.
type edit struct {
	title         string
	before, after excerpt.Text
}

func (c change) edits() []edit {
	if c.Before == nil || c.After == nil {
		return nil
	}
	edits := []edit{{"Lines that changed", written(c.Before), written(c.After)}}
	for _, v := range c.Redefined {
		edits = append(edits,
			edit{"Lines that changed in the view " + v.Name, excerpt.Text{SQL: v.Before, Line: 1}, excerpt.Text{SQL: v.After, Line: 1}})
	}
	return edits
}

func diffText(p *page.Page, _ evaluate.DiffRequest, report evaluate.DiffReply) {
	for _, c := range byUrgency(report) {
		p.Gap()
		c.text(p)
	}
	if needsAccepting(report) {
		p.Gap()
		p.Lead(page.Faint, "Next", "%s", acceptHint)
	}
}

// text lays out one statement: in full if it stops the review, and otherwise in a few lines.
func (c change) text(p *page.Page) {
	word, tone := c.label()
	if c.Name == c.File {
		p.Lead(tone, word, "%s", c.place())
	} else {
		p.Lead(tone, word, "%s  %s", c.Name, c.place())
	}
	if sentence := c.sentence(); sentence != "" {
		p.Line("%s", sentence)
	}
	p.Field("Was called", c.RenamedFrom)
	p.Field("Moved from", c.MovedFrom)
	p.Field("Redefined", strings.Join(c.SchemaChanges, "; "))
	p.Field("New", strings.Join(c.Extends, "; "))
	for _, message := range c.acceptedHarms() {
		p.Field("Harm", message)
	}
	if c.compares() {
		for _, cause := range c.causes() {
			p.Field("Cause", cause)
		}
		if c.stops() {
			c.comparison().coverage(p)
		}
		if c.Status == evaluate.Fail && c.Original == evaluate.Match && !c.NoRows {
			p.Field("Today", agreeToday)
		}
	}
	for _, r := range c.lessonRemarks() {
		p.Field(r.label, r.text)
	}
	for _, f := range c.findings() {
		p.Field("Bet", f.Question+" ("+f.Mistake+")")
	}
	for _, w := range c.Warnings {
		p.Field("Warning", w.Message+" ("+w.Code+")")
	}
	if c.stops() {
		for _, e := range c.edits() {
			changedLines(p, e.title, e.before, e.after)
		}
		c.evidence(p)
	}
}

// causes says why the two versions differ. It gives no entry's title, since those tell an author what to do.
func (c change) causes() (causes []string) {
	for _, name := range c.comparison().mistakes() {
		if info, ok := mistake.Lookup(name); ok {
			causes = append(causes, info.Summary+" ("+name+")")
		}
	}
	return causes
}

// acceptedHarms names those of a migration whose evidence is not shown.
func (c change) acceptedHarms() (messages []string) {
	if c.Accepted && c.MigrationFindings != nil {
		for _, h := range c.Harms {
			messages = append(messages, h.Message)
		}
	}
	return messages
}

func (c change) findings() []evaluate.Finding {
	if c.Audit == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Audit.Findings), func(f evaluate.Finding) bool { return f.Lesson != "" })
}

func (c change) evidence(p *page.Page) {
	if c.MigrationFindings != nil {
		witnesspage.Migration(p, *c.MigrationFindings)
	} else if c.compares() && c.obstacle() == nil {
		c.comparison().evidence(p)
	}
	c.lessonEvidence(p)
}

// plainWidth suits a comment or the page of a CI job, which have no terminal to ask.
const plainWidth = 100

func plainText(layOut func(*page.Page)) string {
	p := page.New(plainWidth, false)
	layOut(p)
	return p.String()
}
