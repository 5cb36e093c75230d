package main

import (
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var show = cli.Verb[*memory.Store, memory.LessonRequest, memory.ShowReply]{
	Help: cli.Help{
		Name:     "show",
		Summary:  "show a lesson: its rule, both queries, the witness and its history",
		Examples: []string{`cf-memory show --lesson-id "$lesson"`},
	},
	Call: (*memory.Store).Show,
	Text: showText,
}

func showText(p *page.Page, _ memory.LessonRequest, reply memory.ShowReply) {
	p.Section("%s", reply.Title)
	p.Line("%s", reply.Rule)
	p.Gap()
	p.Field("Lesson", reply.LessonID)
	p.Field("Status", string(reply.Status)+", confirmed on "+page.Count(reply.Confirmations, "task"))
	p.Field("Mistake", reply.Mistake)
	p.Field("Tags", strings.Join(reply.Tags, ", "))
	for _, evidence := range reply.Evidence {
		evidenceText(p, evidence)
	}
	p.Omitted(reply.EvidenceOmitted, "earlier failure")
	p.Section("History")
	for _, event := range reply.History {
		p.Line("%s  %-14s %s", event.At.Format(time.RFC3339), event.Kind, strings.TrimSpace(event.TaskID+" "+event.Reason))
	}
	p.Omitted(reply.HistoryOmitted, "event")
}

func evidenceText(p *page.Page, e memory.Evidence) {
	p.Section("Evidence from %s (%s)", e.TaskName, e.TaskID)
	p.Field("Question", e.Question)
	p.Field("Diagnosis", e.Diagnosis)
	p.Field("Failed on", strings.Join(e.FailedCases, "; "))
	if e.HoldoutDiscriminates != nil {
		p.Field("Holdout", holdout(e.HoldoutAttemptID, *e.HoldoutDiscriminates))
	}
	p.Section("Failing query (%s)", e.FailingAttemptID)
	p.Code(e.FailingSQL)
	p.Section("Passing query (%s)", e.PassingAttemptID)
	p.Code(e.PassingSQL)
	if e.Proved {
		p.Line("It is proved equivalent to the reference.")
	}
	witnesspage.Witness(p, e.Witness,
		witnesspage.Query{Name: "reference", SQL: e.ReferenceSQL}, witnesspage.Query{Name: "failing query", SQL: e.FailingSQL})
}
