package main

import (
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

func newShow(r *reporter) cli.Verb[*evaluate.Service, evaluate.ShowRequest, evaluate.ShowReply] {
	return cli.Verb[*evaluate.Service, evaluate.ShowRequest, evaluate.ShowReply]{
		Help: cli.Help{
			Name:     "show",
			Summary:  "list a task's attempts, or show one in full",
			Examples: []string{`cf-eval show --task-id "$task"`, `cf-eval show --attempt-id "$attempt"`},
		},
		Call:  (*evaluate.Service).Show,
		Forms: [][]string{{"task_id"}, {"attempt_id"}},
		Text:  r.showText,
	}
}

func (r *reporter) showText(p *page.Page, _ evaluate.ShowRequest, reply evaluate.ShowReply) {
	if attempt := reply.Attempt; attempt != nil {
		r.attemptText(p, attempt.SQL, attempt.RunReply)
		p.Section("Candidate")
		p.Code(attempt.SQL)
		p.Warnings(attempt.Warnings)
		return
	}
	p.Lead(page.Strong, reply.TaskID, "%s", page.Count(len(reply.Attempts)+reply.AttemptsOmitted, "attempt"))
	for _, attempt := range reply.Attempts {
		p.Gap()
		p.Lead(tones[attempt.Status], strings.ToUpper(string(attempt.Status)), "%s (%s)", attempt.ID, attempt.Partition)
		p.Code(attempt.SQL)
	}
	p.Omitted(reply.AttemptsOmitted, "earlier attempt")
}
