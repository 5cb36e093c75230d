package main

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

// maxFixPlaces is how many of the statements that a fix would change are named for people. The JSON has them all.
const maxFixPlaces = 10

// lessonSentence is the verdict on a statement that fails only for its lessons.
func (c change) lessonSentence() string {
	return "It breaks " + page.Count(len(c.Lessons), "lesson") + " of the team."
}

// remark is a short fact about a change, and its label.
type remark struct{ label, text string }

// lessonRemarks names the lessons that a change breaks or follows, and the statements that its edit would change too.
func (c change) lessonRemarks() (remarks []remark) {
	for _, l := range c.Lessons {
		remarks = append(remarks, remark{"Breaks", lessonName(l.Title, l.LessonID)})
	}
	for _, title := range c.Follows {
		remarks = append(remarks, remark{"Now follows", title})
	}
	if c.Fix == nil {
		return remarks
	}
	var places []string
	for _, place := range c.Fix.WouldChange[:min(len(c.Fix.WouldChange), maxFixPlaces)] {
		places = append(places, fmt.Sprintf("%s (%s:%d)", place.Name, place.File, place.Line))
	}
	if more := len(c.Fix.WouldChange) - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	return append(remarks, remark{"If a fix", "the same edit would change " + strings.Join(places, ", ")})
}

// lessonEvidence shows what each broken lesson asks for, and how to keep a fix as a lesson.
func (c change) lessonEvidence(p *page.Page) {
	for _, l := range c.Lessons {
		p.Section("Lesson: %s", l.Title)
		p.Line("%s", strings.TrimSpace(l.Rule+" "+l.Edit))
		rewriteLines(p, "Lines that the lesson would change", written(c.After), l.AlternativeSQL)
		witnesspage.Witness(p, l.Witness,
			witnesspage.Query{Name: "new statement", SQL: c.After.SQL}, witnesspage.Query{Name: "lesson's version", SQL: l.AlternativeSQL})
	}
	if c.Fix != nil && c.Fix.LessonYAML != "" {
		p.Section("To keep the fix as a lesson, add this to cf-eval.yaml")
		p.Code(c.Fix.LessonYAML)
	}
}
