package main

import (
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var retrieve = cli.Verb[*memory.Store, memory.RetrieveRequest, memory.RetrieveReply]{
	Help: cli.Help{
		Name:    "retrieve",
		Summary: "find active lessons by tags, by words or by the shape of a draft",
		About:   "Given a draft and a database, each lesson is tested there, and one that applies comes with a witness.",
		Examples: []string{
			"cf-memory retrieve --tags joins,nulls --query 'missing customer'",
			"cf-memory retrieve --sql-file draft.sql --database-path clinic.db",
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
		p.Field("Lesson", lesson.LessonID+", confirmed on "+page.Count(lesson.Confirmations, "task"))
		p.Field("Mistake", lesson.Mistake)
		p.Field("Tags", strings.Join(lesson.Tags, ", "))
		switch {
		case lesson.Applies == nil:
		case !*lesson.Applies:
			p.Field("Applies", "no witness was found for this draft")
		default:
			p.Gap()
			p.Lead(page.Caution, "APPLIES", "%s", lesson.Question)
			p.Code(lesson.AlternativeSQL)
			witnesspage.Witness(p, lesson.Witness,
				witnesspage.Query{Name: "draft", SQL: request.SQL}, witnesspage.Query{Name: "alternative", SQL: lesson.AlternativeSQL})
		}
	}
}
