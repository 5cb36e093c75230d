package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/cmd/cf-eval/internal/excerpt"
	"github.com/counterfactual-agent/cf/evaluate/witnesspage"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

// auditRequest is also the request for one statement of --queries.
type auditRequest struct {
	evaluate.AuditRequest
	// Statement counts those of the project from 1.
	Statement int `json:"statement"`
}

// auditReply says where a statement of --queries is.
type auditReply struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Name string `json:"name,omitempty"`
	evaluate.AuditReply
	draft excerpt.Text
}

func newAudit(r *reporter, files *projectFiles) cli.Verb[*evaluate.Service, auditRequest, auditReply] {
	return cli.Verb[*evaluate.Service, auditRequest, auditReply]{
		Help: cli.Help{
			Name:    "audit",
			Summary: "list the hidden bets of a query that has no reference",
			About: "A finding is another reading of the query that parts from it on a valid state, with a question for " +
				"the data's owner. Findings do not change the exit status; it is 3 if the query could not be tested. " +
				"With --queries, it audits each statement of a project.",
			Examples: []string{
				"cf-eval audit --database-path shop.db --sql-file draft.sql",
				"cf-eval audit --queries .",
				"cf-snapshot register < task.json | cf-eval audit",
			},
		},
		Call: func(service *evaluate.Service, ctx context.Context, request auditRequest) (auditReply, error) {
			if files.project != nil {
				return files.audit(ctx, request)
			}
			reply, err := service.Audit(ctx, request.AuditRequest)
			return auditReply{AuditReply: reply, draft: excerpt.Text{SQL: request.SQL, Line: 1}}, err
		},
		Exit: func(reply auditReply) cli.Exit {
			if reply.Inconclusive {
				return cli.ExitInconclusive
			}
			return cli.ExitOK
		},
		Forms:    [][]string{{"database_path", "sql"}, {"task_id"}},
		Parallel: true,
		Flags:    files.define,
		Source:   files.requests,
		Tally:    &auditTally{},
		Text:     r.auditText,
	}
}

func (r *reporter) auditText(p *page.Page, _ auditRequest, reply auditReply) {
	if n := len(reply.Findings) + reply.FindingsOmitted; n > 0 {
		p.Lead(page.Caution, "AUDIT", "The query makes %s.", page.Count(n, "hidden bet"))
	} else if reply.Inconclusive {
		p.Lead(page.Caution, "INCONCLUSIVE", "The query could not be tested for hidden bets.")
	} else {
		p.Lead(page.Good, "AUDIT", "No hidden bet was found. That does not show the query to be right.")
		if reply.File == "" { // Most statements of a project have none, and would bury those that do.
			p.Field("Tried", triedSentence(reply.Review))
		}
	}
	if reply.CutShort {
		p.Line("A budget ran out before everything was tried.")
	}
	draft := reply.draft
	if draft.SQL == "" {
		draft.SQL = r.reference(reply.TaskID)
	}
	for i, finding := range reply.Findings {
		tone, label := page.Caution, fmt.Sprint("BET ", i+1)
		if finding.TriggeredToday {
			tone, label = page.Bad, label+", TODAY"
		}
		p.Gap()
		p.Lead(tone, label, "%s", finding.Question)
		p.Line("%s", finding.Summary)
		p.Field("Lesson", lessonName(finding.Lesson, finding.LessonID))
		p.Field("Mistake", mistakeName(finding.Mistake))
		rewriteLines(p, "Lines that differ: - draft, + alternative", draft, finding.AlternativeSQL)
		if finding.Witness != nil {
			// The finding's own assumption takes the place of one for each novelty.
			witness := *finding.Witness
			if finding.Assumption != nil {
				witness.Novelties = nil
			}
			witnesspage.Witness(p, &witness, witnesspage.Query{Name: "draft", SQL: draft.SQL},
				witnesspage.Query{Name: "alternative", SQL: finding.AlternativeSQL})
		}
		if finding.Assumption != nil {
			p.Section("The assumption that would settle it")
			p.JSON(finding.Assumption)
		}
	}
	p.Omitted(reply.FindingsOmitted, "finding")
	correctedText(p, reply.CorrectedSQL)
	settledText(p, reply.Settled)
}

func triedSentence(review evaluate.Review) string {
	switch {
	case review.LookedFor == 0:
		return ""
	case len(review.Tried) == 0:
		return fmt.Sprintf("none of %s of mistake has a place in it", page.Count(review.LookedFor, "kind"))
	}
	return fmt.Sprintf("of %s of mistake, those with a place in it: %s",
		page.Count(review.LookedFor, "kind"), strings.Join(review.Tried, ", "))
}
