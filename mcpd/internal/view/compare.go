package view

import "github.com/counterfactual-agent/cf/evaluate"

// Compare is the reply of a comparison of drafts.
type Compare struct {
	evaluate.CompareReply
	FailedOmitted  int             `json:"failed_omitted,omitempty"`
	Splits         []Split         `json:"splits"`
	SplitsOmitted  int             `json:"splits_omitted,omitempty"`
	SettledOmitted int             `json:"settled_omitted,omitempty"`
	Lessons        []AppliedLesson `json:"lessons"`
	LessonsOmitted int             `json:"lessons_omitted,omitempty"`
	Corrected      []Corrected     `json:"corrected,omitempty"`
	Cuts
}

// Split is a split between two groups of drafts.
type Split struct {
	evaluate.Split
	Witness   *Witness   `json:"witness,omitempty"`
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
}

// Corrected is a draft with the edits of several lessons.
type Corrected struct {
	Draft         int    `json:"draft"`
	CorrectedSQL  string `json:"corrected_sql,omitempty"`
	CorrectedEdit *Edit  `json:"corrected_edit,omitempty"`
}

// OfCompare returns a comparison's reply in some detail.
func OfCompare(detail Detail, whole evaluate.CompareReply, drafts []string) Compare {
	return fit(detail, len(whole.Splits)+len(whole.Failed)+len(whole.Settled)+len(whole.Lessons), func(c *cutter) Compare {
		reply := Compare{CompareReply: whole}
		reply.Failed, reply.FailedOmitted = first(c, whole.Failed, c.items, "failed drafts")
		var splits []evaluate.Split
		splits, reply.SplitsOmitted = first(c, whole.Splits, c.items, "splits")
		for i, s := range splits {
			var reference, candidate string
			if len(s.Drafts) == 2 {
				reference, candidate = at(drafts, s.Drafts[0]), at(drafts, s.Drafts[1])
			}
			reply.Splits = append(reply.Splits, Split{s, c.witness(i, s.Witness, reference, candidate), c.diagnosis(s.Diagnosis, candidate)})
		}
		reply.Settled, reply.SettledOmitted = first(c, whole.Settled, c.items, "settled questions")
		corrected, _ := first(c, whole.Corrected, c.items, "corrected drafts")
		for _, d := range corrected {
			shown := Corrected{Draft: d.Draft}
			shown.CorrectedSQL, shown.CorrectedEdit = c.corrected(at(drafts, d.Draft), d.CorrectedSQL)
			reply.Corrected = append(reply.Corrected, shown)
		}
		reply.Lessons, reply.LessonsOmitted = c.applied(whole.Lessons, drafts...)
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}
