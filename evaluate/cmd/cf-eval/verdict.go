package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/search"
)

var tones = map[evaluate.Status]page.Tone{evaluate.Pass: page.Good, evaluate.Fail: page.Bad, evaluate.Inconclusive: page.Caution}

func exit(status evaluate.Status) cli.Exit {
	switch status {
	case evaluate.Pass:
		return cli.ExitOK
	case evaluate.Fail:
		return cli.ExitFail
	}
	return cli.ExitInconclusive
}

// side is one of two statements in a report.
type side struct {
	// Query has the SQL that was run, and written that of its author, with its place in a file.
	witnesspage.Query
	written excerpt.Text
}

func plainSide(name, sql string) side {
	return side{witnesspage.Query{Name: name, SQL: sql}, excerpt.Text{SQL: sql, Line: 1}}
}

// comparison is a verdict with what it takes to lay it out.
type comparison struct {
	evaluate.Verdict
	reference, candidate side
	// noRows is set if the database has none, so that it says nothing about today.
	noRows bool
}

func plainComparison(v evaluate.Verdict, reference, candidate string) comparison {
	return comparison{Verdict: v, reference: plainSide("reference", reference), candidate: plainSide("candidate", candidate)}
}

// sentence says what the verdict rests on.
func (c comparison) sentence() string {
	unfinished := slices.IndexFunc(c.Checks, func(k evaluate.Check) bool { return k.Status == evaluate.Unfinished })
	switch {
	case c.Status == evaluate.Fail && c.Diagnosis != nil:
		return c.Diagnosis.Summary
	case c.Status == evaluate.Fail:
		return "The two give different results."
	case c.Proved && len(c.ReliesOn) > 0:
		return "Proved to agree on every valid state, given " + strings.Join(c.ReliesOn, "; ") + "."
	case c.Proved:
		return "Proved to agree on every valid state."
	case c.Status == evaluate.Pass:
		return "No difference was found" + c.effort() + "."
	case unfinished >= 0 && c.Checks[unfinished].Reason == search.NotExercised:
		return "The two were not put to the test."
	case unfinished >= 0 && c.Tried == nil:
		return "The two could not be compared."
	}
	return "No difference was found, but not everything was tested."
}

func (c comparison) effort() string {
	cases := len(c.Checks) + c.ChecksOmitted
	if c.Tried != nil {
		cases += c.Tried.GeneratedCases
	}
	if c.Tried == nil || c.Tried.Trials == 0 {
		return " on " + page.Count(cases, "case")
	}
	searched := fmt.Sprintf("%s (%d with rows in the result)", page.Count(c.Tried.Trials, "searched state"), c.Tried.TrialsWithRows)
	if c.noRows {
		return " on " + searched
	}
	return " on " + page.Count(cases, "case") + " and " + searched
}

// headline gives the verdict and, for a failure, the mistake.
func (c comparison) headline(p *page.Page) {
	p.Lead(tones[c.Status], strings.ToUpper(string(c.Status)), "%s", c.sentence())
	for _, name := range c.mistakes() {
		p.Field("Mistake", mistakeName(name))
	}
	c.coverage(p)
}

func (c comparison) coverage(p *page.Page) {
	if k := c.Coverage; k != nil && k.Goals > 0 {
		p.Field("Coverage", fmt.Sprintf("the search reached %d of %s", k.Reached, page.Count(k.Goals, "goal")))
	}
}

func (c comparison) mistakes() []string {
	if d := c.Diagnosis; d != nil && d.Mistake != "" {
		return slices.Concat([]string{d.Mistake}, d.AlsoMistakes)
	}
	return nil
}

func mistakeName(name string) string {
	if info, ok := mistake.Lookup(name); ok {
		return info.Title + " (" + name + ")"
	}
	return name
}

// body follows the headline: where the two statements differ, and what shows that it matters.
func (c comparison) body(p *page.Page) {
	if c.Status == evaluate.Fail && c.reference.SQL != "" {
		changedLines(p, "Lines that differ: - "+c.reference.Name+", + "+c.candidate.Name, c.reference.written, c.candidate.written)
	}
	c.evidence(p)
}

// evidence lists the cases that did not match and the goals that were not reached,
// then the witness and the rewrite that removes it.
func (c comparison) evidence(p *page.Page) {
	if d := c.Diagnosis; d != nil && d.FirstCTE != "" {
		p.Gap()
		p.Line("On the witness, the first CTE whose rows differ is %s.", d.FirstCTE)
	}
	// The witness says more than the line for the search that found it, or for a database without rows.
	checks := slices.DeleteFunc(slices.Clone(c.Checks), func(k evaluate.Check) bool {
		return k.Status == evaluate.Match || k.Status == evaluate.Different && c.Witness != nil && (k.CaseID == "search" || c.noRows)
	})
	if len(checks) > 0 {
		p.Section("Cases")
		for _, k := range checks {
			p.Line("%s", c.caseSentence(k))
		}
		p.Omitted(c.ChecksOmitted, "more case")
	}
	if c.Coverage != nil && len(c.Coverage.Unreached) > 0 {
		p.Section("Never reached")
		for _, goal := range c.Coverage.Unreached {
			p.Line("%s", c.goalSentence(goal))
		}
	}
	witnesspage.Witness(p, c.Witness, c.reference.Query, c.candidate.Query)
	if d := c.Diagnosis; d != nil && d.RewrittenSQL != "" && syntax.Normal(d.RewrittenSQL) != syntax.Normal(c.reference.SQL) {
		rewriteLines(p, "The candidate without that mistake",
			excerpt.Text{SQL: c.candidate.SQL, Line: c.candidate.written.Line}, d.RewrittenSQL)
	}
}

func (c comparison) goalSentence(goal evaluate.Goal) string {
	s := c.candidate
	if goal.Statement == "reference" {
		s = c.reference
	}
	return fmt.Sprintf("%s, line %d, column %d: %s\n  needs: %s",
		s.Name, s.written.Line+goal.Line-1, goal.Column, strings.Join(strings.Fields(goal.SQL), " "), goal.Need)
}

func (c comparison) caseSentence(k evaluate.Check) string {
	name := cmp.Or(k.Name, k.CaseID)
	if k.Status == evaluate.Unfinished {
		return fmt.Sprintf("%s: %s (%s)\n%s", name, k.Message, k.Reason, k.Hint)
	}
	sentence := name + ": differs"
	if len(k.Columns) > 0 {
		sentence += " in " + strings.Join(k.Columns, ", ")
	}
	counts := func(verb string, reference, candidate int) string {
		return fmt.Sprintf(" (the %s %s %s, the %s %d)", c.reference.Name, verb, page.Count(reference, "row"), c.candidate.Name, candidate)
	}
	switch {
	case k.ReferenceChanges != nil && k.CandidateChanges != nil:
		sentence += counts("changes", *k.ReferenceChanges, *k.CandidateChanges)
	case k.ReferenceRows != nil && k.CandidateRows != nil && *k.ReferenceRows != *k.CandidateRows:
		sentence += counts("gives", *k.ReferenceRows, *k.CandidateRows)
	}
	return sentence + "\n" + k.Message
}
