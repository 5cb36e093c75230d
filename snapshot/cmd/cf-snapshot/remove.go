package main

import (
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

var remove = cli.Verb[*snapshot.Store, snapshot.TaskRequest, snapshot.RemoveReply]{
	Help: cli.Help{
		Name:     "remove",
		Summary:  "remove a task, and its snapshot unless another task uses it",
		About:    "Lessons keep their evidence.",
		Examples: []string{`cf-snapshot remove --task-id "$task"`},
	},
	Call: (*snapshot.Store).Remove,
	Text: func(p *page.Page, _ snapshot.TaskRequest, reply snapshot.RemoveReply) {
		p.Lead(page.Good, "Removed", "%s", reply.TaskID)
		if reply.SnapshotFreed {
			p.Line("Its snapshot was freed.")
		} else {
			p.Line("Its snapshot is still in use.")
		}
	},
}
