package view

import "github.com/counterfactual-agent/cf/evaluate"

// Check is the reply of a check.
type Check struct {
	evaluate.CheckReply
	Evidence
	Lessons        []AppliedLesson `json:"lessons"`
	LessonsOmitted int             `json:"lessons_omitted,omitempty"`
	CorrectedEdit  *Edit           `json:"corrected_edit,omitempty"`
	Cuts
}

// Run is the reply of an attempt.
type Run struct {
	evaluate.RunReply
	Evidence
	Cuts
}

// Evidence hides the witness and the diagnosis of a verdict.
type Evidence struct {
	Witness   *Witness   `json:"witness,omitempty"`
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
}

// Diagnosis has an edit of the candidate in the place of a long rewritten_sql.
type Diagnosis struct {
	evaluate.Diagnosis
	RewrittenEdit *Edit `json:"rewritten_edit,omitempty"`
}

// OfCheck returns a check's reply in some detail.
func OfCheck(detail Detail, whole evaluate.CheckReply, reference, candidate string) Check {
	return fit(detail, 1+len(whole.Lessons), func(c *cutter) Check {
		reply := Check{CheckReply: whole}
		reply.CorrectedSQL, reply.CorrectedEdit = c.corrected(candidate, whole.CorrectedSQL)
		reply.Lessons, reply.LessonsOmitted = c.applied(whole.Lessons, candidate)
		reply.Evidence = c.verdict(&reply.Verdict, reference, candidate)
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}

// OfRun returns an attempt's reply in some detail.
func OfRun(detail Detail, whole evaluate.RunReply, reference, candidate string) Run {
	return fit(detail, 1, func(c *cutter) Run {
		reply := Run{RunReply: whole}
		reply.Evidence = c.verdict(&reply.Verdict, reference, candidate)
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}

func (c *cutter) verdict(v *evaluate.Verdict, reference, candidate string) Evidence {
	const briefChecks = 3
	if !c.full {
		checks := v.Checks
		v.Checks = pick(checks, c.preferring(len(checks), min(briefChecks, c.items), "checks",
			func(i int) bool { return checks[i].Status != evaluate.Match }))
		v.ChecksOmitted += len(checks) - len(v.Checks)
	}
	if v.Coverage != nil {
		coverage := *v.Coverage
		coverage.Unreached, _ = first(c, coverage.Unreached, c.items, "unreached goals")
		v.Coverage = &coverage
	}
	return Evidence{Witness: c.witness(0, v.Witness, reference, candidate), Diagnosis: c.diagnosis(v.Diagnosis, candidate)}
}

func (c *cutter) diagnosis(whole *evaluate.Diagnosis, candidate string) *Diagnosis {
	if whole == nil {
		return nil
	}
	d := &Diagnosis{Diagnosis: *whole}
	d.RewrittenSQL, d.RewrittenEdit = c.rewritten(candidate, whole.RewrittenSQL)
	return d
}
