package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/evaluate/internal/review"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

const acceptHint = "If a difference is intended, run the same command with --accept and commit the file that it writes."

// change is a changed statement as every format sees it.
type change struct{ *review.Change }

// byUrgency puts what stops the review first, and otherwise keeps the order of the files.
func byUrgency(report review.Report) []change {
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
	return slices.Contains([]review.Outcome{review.Errored, review.Failed, review.Inconclusive}, c.Outcome())
}

func needsAccepting(report review.Report) bool {
	return slices.ContainsFunc(report.Changes, func(c *review.Change) bool { return c.Acceptable() && !c.Accepted })
}

func (c change) place() string { return fmt.Sprintf("%s:%d", c.File, c.Line) }

func (c change) label() (string, page.Tone) {
	switch outcome := c.Outcome(); outcome {
	case review.Proved, review.Searched:
		return "PASS", page.Good
	case review.Failed, review.Errored:
		return strings.ToUpper(string(outcome)), page.Bad
	case review.Inconclusive:
		return "INCONCLUSIVE", page.Caution
	default:
		return strings.ToUpper(string(outcome)), page.Strong
	}
}

// comparison is for a change that has a verdict.
func (c change) comparison() comparison {
	return comparison{
		Verdict: *c.Verdict, noRows: c.NoRows,
		reference: side{witnesspage.Query{Name: "old statement", SQL: c.Compared.ReferenceSQL}, excerpt.Text{SQL: c.Before.SQL, Line: c.Before.SQLLine}},
		candidate: side{witnesspage.Query{Name: "new statement", SQL: c.Compared.CandidateSQL}, excerpt.Text{SQL: c.After.SQL, Line: c.After.SQLLine}},
	}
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
	case k != nil && c.Accepted:
		return k.Message
	case k != nil:
		return strings.TrimSpace(fmt.Sprintf("%s (%s)\n%s", c.comparison().named(k.Message), k.Reason, k.Hint))
	case c.Verdict != nil:
		return c.comparison().sentence()
	case c.Audit != nil && len(c.Audit.Findings) > 0:
		return "It makes " + page.Count(len(c.Audit.Findings)+c.Audit.FindingsOmitted, "hidden bet") + "; cf-eval audit --queries shows a witness for each."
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
	edits := []edit{{"Lines that changed", excerpt.Text{SQL: c.Before.SQL, Line: c.Before.SQLLine}, excerpt.Text{SQL: c.After.SQL, Line: c.After.SQLLine}}}
	for _, v := range c.Redefined {
		edits = append(edits, edit{"Lines that changed in the view " + v.Name, excerpt.Text{SQL: v.Before, Line: 1}, excerpt.Text{SQL: v.After, Line: 1}})
	}
	return edits
}

func diffText(p *page.Page, _ review.Request, report review.Report) {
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
	p.Lead(tone, word, "%s  %s", c.Name, c.place())
	if sentence := c.sentence(); sentence != "" {
		p.Line("%s", sentence)
	}
	p.Field("Moved from", c.MovedFrom)
	if c.Verdict != nil {
		c.comparison().fields(p)
		if c.Status == evaluate.Fail && c.Original == evaluate.Match && !c.NoRows {
			p.Field("Today", agreeToday)
		}
	}
	for _, f := range c.findings() {
		p.Field("Bet", f.Question+" ("+f.Mistake+")")
	}
	for _, w := range c.Warnings {
		p.Field("Warning", c.warning(w.Message)+" ("+w.Code+")")
	}
	if c.stops() {
		for _, e := range c.edits() {
			changedLines(p, e.title, e.before, e.after)
		}
		c.evidence(p)
	}
}

func (c change) findings() []evaluate.Finding {
	if c.Audit == nil {
		return nil
	}
	return c.Audit.Findings
}

func (c change) warning(message string) string {
	if c.Verdict == nil {
		return message
	}
	return c.comparison().named(message)
}

func (c change) evidence(p *page.Page) {
	if c.Verdict != nil && c.obstacle() == nil {
		c.comparison().evidence(p)
	}
}

// plainWidth suits a comment or the page of a CI job, which have no terminal to ask.
const plainWidth = 100

func plainText(layOut func(*page.Page)) string {
	p := page.New(plainWidth, false)
	layOut(p)
	return p.String()
}
