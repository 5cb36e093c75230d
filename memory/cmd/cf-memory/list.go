package main

import (
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var list = cli.Verb[*memory.Store, memory.ListRequest, memory.ListReply]{
	Help: cli.Help{
		Name:     "list",
		Summary:  "list lessons, newest first",
		Examples: []string{"cf-memory list --status proposed", "cf-memory list | jq -c '.lessons[] | {lesson_id}' | cf-memory show"},
	},
	Call:    (*memory.Store).List,
	NoInput: true,
	Text: func(p *page.Page, _ memory.ListRequest, reply memory.ListReply) {
		if len(reply.Lessons) == 0 {
			p.Section("No lessons.")
			return
		}
		outlines(p, reply.Lessons)
		p.Omitted(reply.LessonsOmitted, "older lesson")
	},
}

func outlines(p *page.Page, lessons []memory.Outline) {
	table := page.Table{Header: []string{"Lesson", "Status", "Confirmed", "Title"}, Prose: true, Keys: 1}
	for _, lesson := range lessons {
		title := lesson.Title
		if lesson.Mistake != "" {
			title += " (" + lesson.Mistake + ")"
		}
		table.Rows = append(table.Rows, []page.Cell{
			{Text: lesson.LessonID}, {Text: status(lesson)}, page.Number(lesson.Confirmations), {Text: title},
		})
	}
	p.Tables(table)
}

// status says in a word whether a lesson acts.
func status(lesson memory.Outline) string {
	switch {
	case lesson.Stale:
		return "stale"
	case lesson.Suspended && lesson.Status == memory.Active:
		return "suspended"
	case lesson.ReferencesAgainst > 0 && lesson.Status == memory.Active:
		return "opposed"
	}
	return string(lesson.Status)
}

func healthText(p *page.Page, health memory.Health) {
	p.Field("Stale", health.StaleReason)
	if health.ReferencesAgainst > 0 {
		p.Field("Opposed", "by "+page.Count(health.ReferencesAgainst, "later reference"))
	}
}
