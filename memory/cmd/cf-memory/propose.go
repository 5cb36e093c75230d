package main

import (
	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var propose = cli.Verb[*memory.Store, memory.ProposeRequest, memory.ProposeReply]{
	Help: cli.Help{
		Name:    "propose",
		Summary: "offer a lesson: a correction, or a rule that the data keeps",
		About:   "The same title and rule again add evidence to the first lesson.",
		Examples: []string{
			`cf-memory propose --database-path shop.db \
  --title 'Free orders never count' --rule 'They are samples.' \
  --failing-sql 'SELECT count(*) FROM orders' \
  --passing-sql 'SELECT count(*) FROM orders WHERE amount > 0' |
  cf-memory activate`,
			`cf-memory propose --database-path shop.db \
  --title 'Every order has a customer' --rule 'Guests get an account.' \
  --assumption '{"kind":"not_null","table":"orders","columns":["customer"]}'`,
			`cf-memory propose --task-id "$task" --tags counts,nulls \
  --failing-attempt-id "$wrong" --passing-attempt-id "$right" \
  --title 'Count rows with a star' --rule 'COUNT(column) skips NULLs.'`,
		},
	},
	Call: (*memory.Store).Propose,
	Forms: [][]string{
		{"title", "rule", "database_path", "failing_sql", "passing_sql"},
		{"title", "rule", "database_path", "assumption"},
		{"title", "rule", "task_id", "failing_attempt_id", "passing_attempt_id"},
	},
	Text: func(p *page.Page, request memory.ProposeRequest, reply memory.ProposeReply) {
		p.Lead(page.Good, "Proposed", "%s", reply.LessonID)
		p.Field("Title", request.Title)
		p.Field("Status", string(reply.Status))
		p.Field("Backed by", backing(reply.BackedBy))
		p.Field("Mistake", reply.Mistake)
		fixText(p, reply.Fix)
		if len(reply.Similar) > 0 {
			p.Section("Lessons that may say the same")
			outlines(p, reply.Similar)
		}
	},
}

func backing(b memory.Backing) string {
	if b == memory.ByAttempts {
		return "attempts at a task with a trusted reference"
	}
	return "its author's choice"
}

func fixText(p *page.Page, fix *evaluate.Fix) {
	if fix == nil {
		return
	}
	for _, edit := range fix.Edits {
		p.Field("Fix", edit.Description)
	}
	p.Field("No fix", fix.Reason)
}
