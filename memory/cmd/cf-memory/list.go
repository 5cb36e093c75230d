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
	table := page.Table{Header: []string{"Lesson", "Status", "Tasks", "Title"}, Prose: true, Keys: 1}
	for _, lesson := range lessons {
		title := lesson.Title
		if lesson.Mistake != "" {
			title += " (" + lesson.Mistake + ")"
		}
		table.Rows = append(table.Rows, []page.Cell{
			{Text: lesson.LessonID}, {Text: string(lesson.Status)}, page.Number(lesson.Confirmations), {Text: title},
		})
	}
	p.Tables(table)
}
