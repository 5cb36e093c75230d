package memory

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page/markdown"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const markdownHeading = `# Lessons

The evidence shows that one query failed and another passed. The wording of a rule is its author's, and is not verified.
`

// page is Markdown under construction.
type page []byte

// block appends a paragraph. Its arguments must already be escaped.
func (p *page) block(format string, args ...any) {
	*p = fmt.Appendf(*p, "\n"+format+"\n", args...)
}

func markdownSection(r Record) ([]byte, error) {
	var p page
	p.block("## %s", markdown.Line(r.Title))
	p.block("%s", markdown.Quote(r.Rule))
	p.block("- Lesson: `%s`\n- Status: %s\n- Backed by: %s\n- Confirmations: %d\n- Mistake: %s\n- Tags: %s",
		r.LessonID, r.Status, r.BackedBy, r.Confirmations,
		markdown.Line(cmp.Or(r.Mistake, "not named")), markdown.Line(cmp.Or(strings.Join(r.Tags, ", "), "none")))
	for _, c := range r.Holds {
		if c.Assumption == nil {
			continue
		}
		assumption, err := verb.Marshal(c.Assumption)
		if err != nil {
			return nil, err
		}
		p.block("### Assumption on %s\n\n%s", markdown.Line(c.DatabasePath), markdown.Code("json", string(assumption)))
	}
	for _, e := range r.Evidence {
		if err := p.evidence(e); err != nil {
			return nil, err
		}
	}
	var events []string
	for _, e := range r.History {
		line := "- " + e.At.Format(time.RFC3339) + " " + strings.ReplaceAll(e.Kind, "_", " ")
		if detail := cmp.Or(e.Reason, e.TaskID); detail != "" {
			line += ": " + markdown.Line(detail)
		}
		events = append(events, line)
	}
	p.block("### History\n\n%s", strings.Join(events, "\n"))
	return p, nil
}

func (p *page) evidence(e Evidence) error {
	p.block("### Evidence: %s", markdown.Line(e.TaskName))
	p.block("%s", markdown.Quote(e.Question))
	p.block("Failed on %s:\n\n%s", markdown.Line(cmp.Or(strings.Join(e.FailedCases, ", "), "a witness")), markdown.Code("sql", e.FailingSQL))
	if e.Diagnosis != "" {
		p.block("%s", markdown.Line(e.Diagnosis))
	}
	passed := "Passed"
	if e.Proved && !e.Given {
		passed = "Proved equivalent to the reference"
	}
	p.block("%s:\n\n%s", passed, markdown.Code("sql", e.PassingSQL))
	if e.ReferenceSQL != e.PassingSQL {
		p.block("Reference:\n\n%s", markdown.Code("sql", e.ReferenceSQL))
	}
	if e.Witness != nil {
		if err := p.witness(e.Witness); err != nil {
			return err
		}
	}
	switch {
	case e.HoldoutDiscriminates == nil:
		p.block("This evidence has not passed the holdout gate, and is not counted.")
	case *e.HoldoutDiscriminates:
		p.block("The corrected query passed the holdout, and the failing query fails it.")
	default:
		p.block("The corrected query passed the holdout, but the failing query does not fail it.")
	}
	return nil
}

func (p *page) witness(w *evaluate.Witness) error {
	var lines []string
	for _, part := range []struct {
		label string
		shown bool
		value any
	}{
		{"parameters:", len(w.Parameters) > 0, w.Parameters},
		{"reference:", len(w.ReferenceColumns) > 0, w.ReferenceResult},
		{"failing:  ", len(w.CandidateColumns) > 0, w.CandidateResult},
		{"reference's effect:", w.ReferenceEffect != nil, w.ReferenceEffect},
		{"failing's effect:  ", w.CandidateEffect != nil, w.CandidateEffect},
	} {
		text, err := verb.Marshal(part.value)
		if err != nil {
			return err
		}
		if part.shown {
			lines = append(lines, part.label+" "+string(text))
		}
	}
	p.block("Witness:\n\n%s", markdown.Code("sql", cmp.Or(strings.TrimSpace(w.SQL), "-- no rows")))
	p.block("%s", markdown.Code("text", strings.Join(lines, "\n")))
	return nil
}
