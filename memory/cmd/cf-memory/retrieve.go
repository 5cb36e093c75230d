package main

import (
	"cmp"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var retrieve = cli.Verb[*memory.Store, memory.RetrieveRequest, memory.RetrieveReply]{
	Help: cli.Help{
		Name:    "retrieve",
		Summary: "try lessons on a draft, or find them by tags or words",
		About:   "A lesson that applies comes with the corrected draft and a witness. Those of the nearest cf-eval.yaml are tried too.",
		Examples: []string{
			"cf-memory retrieve --database-path shop.db --sql-file draft.sql",
			"cf-memory retrieve --tags joins,nulls --query 'missing customer'",
			"cf-snapshot register < task.json | cf-memory retrieve --sql-file draft.sql -",
		},
	},
	Call: (*memory.Store).Retrieve,
	Text: retrieveText,
}

func retrieveText(p *page.Page, request memory.RetrieveRequest, reply memory.RetrieveReply) {
	if len(reply.Lessons) == 0 {
		p.Section("No active lesson matches.")
	}
	for i, lesson := range reply.Lessons {
		p.Section("%d. %s", i+1, lesson.Title)
		p.Line("%s", lesson.Rule)
		p.Field("Lesson", lesson.LessonID)
		p.Field("Mistake", lesson.Mistake)
		p.Field("Tags", strings.Join(lesson.Tags, ", "))
		healthText(p, lesson.Health)
		switch {
		case lesson.Applies == nil:
			p.Field("Not tried", lesson.Untested)
		case !*lesson.Applies:
			p.Field("Applies", "no: its fix changes nothing in this draft")
		default:
			appliedText(p, request.SQL, lesson)
		}
	}
	if reply.CorrectedSQL != "" {
		p.Section("The draft with every fix")
		p.Code(reply.CorrectedSQL)
	}
}

func appliedText(p *page.Page, draft string, lesson memory.Lesson) {
	p.Gap()
	p.Lead(page.Caution, "APPLIES", "%s", cmp.Or(lesson.Edit, lesson.Question))
	p.Code(lesson.AlternativeSQL)
	if lesson.DiffersToday != nil && *lesson.DiffersToday {
		p.Field("Today", "it already changes the result on the database as it is")
	}
	p.Field("Conflicts", strings.Join(lesson.ConflictsWith, ", "))
	witnesspage.Witness(p, lesson.Witness,
		witnesspage.Query{Name: "draft", SQL: draft}, witnesspage.Query{Name: "alternative", SQL: lesson.AlternativeSQL})
}
