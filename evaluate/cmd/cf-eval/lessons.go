package main

import (
	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

// lessonsText lists the lessons that apply to the candidate of a check, or to the drafts of a comparison.
func lessonsText(p *page.Page, lessons []evaluate.AppliedLesson) {
	for _, l := range lessons {
		p.Gap()
		p.Lead(page.Caution, "LESSON", "%s", l.Title)
		p.Field("Rule", l.Rule)
		if l.Draft != nil {
			p.Field("Applies to", draftNames(*l.Draft))
		}
		p.Field("From", l.LessonID)
		p.Code(l.AlternativeSQL)
	}
}

// settledText lists the questions that lessons have answered.
func settledText(p *page.Page, settled []evaluate.Settled) {
	for _, s := range settled {
		p.Gap()
		p.Lead(page.Good, "SETTLED", "%s", s.Question)
		p.Field("Lesson", lessonName(s.Lesson, s.LessonID))
		if s.Picks != nil {
			p.Field("It picks", draftNames(*s.Picks))
		}
	}
}

func correctedText(p *page.Page, sql string) {
	if sql != "" {
		p.Section("With the edits of every lesson")
		p.Code(sql)
	}
}

func lessonName(title, id string) string {
	if id == "" {
		return title
	}
	return title + " (" + id + ")"
}
