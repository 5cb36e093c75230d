package main

import (
	"reflect"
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
		Summary:  "show a lesson: its rule, its fix, both queries, the witness and its history",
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
	p.Field("Status", status(reply.Outline)+", confirmed "+page.Count(reply.Confirmations, "time"))
	healthText(p, reply.Health)
	p.Field("Backed by", backing(reply.BackedBy))
	p.Field("Mistake", reply.Mistake)
	p.Field("Tags", strings.Join(reply.Tags, ", "))
	p.Field("Conflicts", strings.Join(reply.ConflictsWith, ", "))
	for i, held := range reply.Holds {
		if i > 0 && readsAlike(held, reply.Holds[i-1]) {
			continue
		}
		p.Field("Database", held.DatabasePath)
		fixText(p, held.Fix)
		if held.Assumption != nil {
			p.JSON(held.Assumption)
		}
	}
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

// readsAlike reports whether two pairs add nothing to each other but their statements, which the evidence shows.
func readsAlike(a, b memory.Content) bool {
	return a.DatabasePath == b.DatabasePath && a.Assumption == nil && (a.Fix == nil || reflect.DeepEqual(a.Fix, b.Fix))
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
	if e.Proved && !e.Given {
		p.Line("It is proved equivalent to the reference.")
	}
	witnesspage.Witness(p, e.Witness,
		witnesspage.Query{Name: "reference", SQL: e.ReferenceSQL}, witnesspage.Query{Name: "failing query", SQL: e.FailingSQL})
}
