package view

import (
	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Audit is the reply of an audit.
type Audit struct {
	Lessons        []AppliedLesson `json:"lessons"`
	LessonsOmitted int             `json:"lessons_omitted,omitempty"`
	Review
	NoRows bool `json:"no_rows,omitempty"`
	verb.Notes
	Cuts
}

// Register is the reply of a registration, with the audit of its reference.
type Register struct {
	snapshot.RegisterReply
	Review *Review `json:"review,omitempty"`
	Cuts
}

// Review lists the hidden bets of a statement.
type Review struct {
	evaluate.Review
	Findings       []Finding `json:"findings"`
	SettledOmitted int       `json:"settled_omitted,omitempty"`
	CorrectedEdit  *Edit     `json:"corrected_edit,omitempty"`
}

// Finding is one bet.
type Finding struct {
	evaluate.Finding
	AlternativeSQL  string   `json:"alternative_sql,omitempty"`
	AlternativeEdit *Edit    `json:"alternative_edit,omitempty"`
	Witness         *Witness `json:"witness,omitempty"`
}

// OfAudit returns an audit's reply in some detail. The sides of a witness are the draft and the alternative.
func OfAudit(detail Detail, whole evaluate.AuditReply, draft string) Audit {
	return fit(detail, max(len(whole.Findings), len(whole.Lessons)), func(c *cutter) Audit {
		reply := Audit{NoRows: whole.NoRows, Notes: whole.Notes}
		review := whole.Review
		if !c.full && len(whole.Lessons) > 0 {
			review.Findings = c.besideLessons(review.Findings)
		}
		reply.Review = c.review(review, draft, true)
		reply.Lessons, reply.LessonsOmitted = c.applied(whole.Lessons, draft)
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}

// besideLessons trims the findings that the lessons of the same reply repeat: first their witnesses, and then all of them.
func (c *cutter) besideLessons(findings []evaluate.Finding) []evaluate.Finding {
	var kept []evaluate.Finding
	for _, f := range findings {
		if f.Lesson != "" && !c.repeats {
			c.note("findings that repeat a lesson")
			continue
		}
		if f.Lesson != "" {
			f.Witness = nil
		}
		kept = append(kept, f)
	}
	return kept
}

// OfRegister returns a registration's reply in some detail. In full, the sides of a witness are the reference and the candidate.
func OfRegister(detail Detail, whole snapshot.RegisterReply, review *evaluate.Review, reference string) Register {
	if review == nil {
		return Register{RegisterReply: whole}
	}
	return fit(detail, len(review.Findings), func(c *cutter) Register {
		reply := Register{RegisterReply: whole, Review: new(c.review(*review, reference, !c.full))}
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}

func (c *cutter) review(whole evaluate.Review, draft string, rename bool) Review {
	review := Review{Review: whole}
	findings, omitted := first(c, whole.Findings, c.items, "findings")
	review.FindingsOmitted += omitted
	review.Settled, review.SettledOmitted = first(c, whole.Settled, c.items, "settled questions")
	review.CorrectedSQL, review.CorrectedEdit = c.corrected(draft, whole.CorrectedSQL)
	for i, f := range findings {
		shown := Finding{Finding: f, Witness: c.witness(i, f.Witness, draft, f.AlternativeSQL)}
		shown.AlternativeSQL, shown.AlternativeEdit = c.rewritten(draft, f.AlternativeSQL)
		shown.Summary = c.prose(f.Summary)
		if !c.full && f.Assumption != nil && shown.Witness != nil && len(shown.Witness.Novelties) > 0 {
			shown.Witness.Novelties = nil
			c.note("novelties that a finding's assumption covers")
		}
		if rename {
			shown.Witness = shown.Witness.ofDraft()
		}
		review.Findings = append(review.Findings, shown)
	}
	return review
}
