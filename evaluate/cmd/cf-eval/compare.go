package main

import (
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

func newCompare() cli.Verb[*evaluate.Service, evaluate.CompareRequest, evaluate.CompareReply] {
	return cli.Verb[*evaluate.Service, evaluate.CompareRequest, evaluate.CompareReply]{
		Help: cli.Help{
			Name:    "compare",
			Summary: "group drafts by what they do, with no reference",
			About: "Drafts are numbered from 0. Each split between two groups has a witness, and a question whose " +
				"answer picks one of them. The largest group need not be right.",
			Examples: []string{
				"cf-eval compare --database-path shop.db first.sql second.sql third.sql",
				`cf-eval compare --database-path shop.db \
  --drafts 'SELECT COUNT(*) FROM orders' \
  --drafts 'SELECT COUNT(customer) FROM orders'`,
			},
		},
		Call:     (*evaluate.Service).Compare,
		Exit:     func(reply evaluate.CompareReply) cli.Exit { return exit(reply.Status) },
		Parallel: true,
		Text:     compareText,
	}
}

func compareText(p *page.Page, request evaluate.CompareRequest, reply evaluate.CompareReply) {
	sentence := fmt.Sprintf("No difference was found between the %d drafts. They may still share a mistake.", len(request.Drafts))
	switch reply.Status {
	case evaluate.Fail:
		sentence = fmt.Sprintf("The drafts fall into %d groups. The largest need not be right.", len(reply.Groups))
	case evaluate.Inconclusive:
		sentence = "No difference was found, but not every draft was tested."
	case evaluate.Pass:
		if reply.Groups[0].Proved {
			sentence = fmt.Sprintf("The %d drafts are equivalent. They may still share a mistake.", len(request.Drafts))
		}
	}
	p.Lead(tones[reply.Status], strings.ToUpper(string(reply.Status)), "%s", sentence)
	for i, group := range reply.Groups {
		if reply.Status != evaluate.Pass {
			p.Section("Group %d: %s", i+1, draftNames(group.Drafts...))
			p.Code(request.Drafts[group.Drafts[0]])
		}
	}
	for _, failed := range reply.Failed {
		p.Section("In no group: %s", draftNames(failed.Draft))
		p.Line("%s (%s)\n%s", failed.Message, failed.Reason, failed.Hint)
	}
	for i, split := range reply.Splits {
		p.Gap()
		p.Lead(page.Caution, fmt.Sprint("QUESTION ", i+1), "%s", split.Question)
		p.Field("If yes", draftNames(split.IfYes))
		p.Field("If no", draftNames(split.IfNo))
		switch {
		case split.TodayPicks != nil:
			p.Field("Today", "take "+draftNames(*split.TodayPicks)+", which spells the value as the data does")
		case split.DiffersToday:
			p.Field("Today", "the two already differ on the database as it is")
		case !reply.NoRows:
			p.Field("Today", "no difference shows on the database as it is")
		}
		if d := split.Diagnosis; d != nil && d.Mistake != "" {
			p.Field("At issue", mistakeName(d.Mistake))
		}
		side := func(draft int) witnesspage.Query {
			return witnesspage.Query{Name: draftNames(draft), SQL: request.Drafts[draft]}
		}
		witnesspage.Witness(p, split.Witness, side(split.Drafts[0]), side(split.Drafts[1]))
	}
	settledText(p, reply.Settled)
	lessonsText(p, reply.Lessons)
}

func draftNames(drafts ...int) string {
	numbers := make([]string, len(drafts))
	for i, d := range drafts {
		numbers[i] = fmt.Sprint(d)
	}
	if len(drafts) == 1 {
		return "draft " + numbers[0]
	}
	return "drafts " + strings.Join(numbers, ", ")
}
