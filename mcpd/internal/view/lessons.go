package view

import (
	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
)

// AppliedLesson is a lesson that applies, in any evaluation without a task. The sides of its witness are the draft and the alternative.
type AppliedLesson struct {
	evaluate.AppliedLesson
	AlternativeSQL  string   `json:"alternative_sql,omitempty"`
	AlternativeEdit *Edit    `json:"alternative_edit,omitempty"`
	Witness         *Witness `json:"witness,omitempty"`
}

// applied shows lessons. Of one that applies to several drafts, a brief reply has the rule and a witness once.
func (c *cutter) applied(whole []evaluate.AppliedLesson, drafts ...string) (applied []AppliedLesson, omitted int) {
	lessons, omitted := first(c, whole, c.items, "lessons")
	seen := map[string]bool{}
	for _, l := range lessons {
		position := 0
		if l.Draft != nil {
			position = *l.Draft
		}
		draft := at(drafts, position)
		shown := AppliedLesson{AppliedLesson: l}
		shown.AlternativeSQL, shown.AlternativeEdit = c.corrected(draft, l.AlternativeSQL)
		shown.Edit = c.prose(l.Edit)
		if c.full || !seen[l.LessonID] {
			shown.Rule = c.prose(l.Rule)
			shown.Witness = c.witness(len(seen), l.Witness, draft, l.AlternativeSQL).ofDraft()
		} else {
			shown.Rule = ""
			c.note("a lesson's rule and witness after its first draft")
		}
		seen[l.LessonID] = true
		applied = append(applied, shown)
	}
	return applied, omitted
}

// at returns a draft, or "" if there is none at that position: a replacement may give any number.
func at(drafts []string, position int) string {
	if position < 0 || position >= len(drafts) {
		return ""
	}
	return drafts[position]
}

// Lessons is the reply of a retrieval.
type Lessons struct {
	memory.RetrieveReply
	Lessons        []Lesson `json:"lessons"`
	LessonsOmitted int      `json:"lessons_omitted,omitempty"`
	CorrectedEdit  *Edit    `json:"corrected_edit,omitempty"`
	Cuts
}

// Lesson is a retrieved lesson.
type Lesson struct {
	memory.Lesson
	AlternativeEdit *Edit    `json:"alternative_edit,omitempty"`
	Witness         *Witness `json:"witness,omitempty"`
}

// OfLessons returns a retrieval's reply in some detail. In full, the sides of a witness are the reference and the candidate.
func OfLessons(detail Detail, whole memory.RetrieveReply, draft string) Lessons {
	return fit(detail, len(whole.Lessons), func(c *cutter) Lessons {
		reply := Lessons{RetrieveReply: whole}
		reply.CorrectedSQL, reply.CorrectedEdit = c.corrected(draft, whole.CorrectedSQL)
		var lessons []memory.Lesson
		lessons, reply.LessonsOmitted = first(c, whole.Lessons, c.items, "lessons")
		for i, l := range lessons {
			shown := Lesson{Lesson: l, Witness: c.witness(i, l.Witness, draft, l.AlternativeSQL)}
			shown.AlternativeSQL, shown.AlternativeEdit = c.corrected(draft, l.AlternativeSQL)
			shown.Rule = c.prose(l.Rule)
			if !c.full {
				shown.Witness = shown.Witness.ofDraft()
			}
			reply.Lessons = append(reply.Lessons, shown)
		}
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}
