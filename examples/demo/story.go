package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/mark3labs/mcp-go/client"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
)

const (
	database   = "shop.db"
	wrongSQL   = "SELECT sum(amount) FROM orders"
	rightSQL   = "SELECT sum(amount) FROM orders WHERE status <> 'cancelled'"
	perBuyer   = "SELECT c.name, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY c.id"
	cancelled  = "SELECT count(*) FROM orders WHERE status = 'cancelled'"
	paidPerDay = "SELECT day, count(customer) FROM orders WHERE status = 'paid' GROUP BY day"
)

// story plays an agent and its user. Whatever it says of a result comes from the server's reply.
type story struct {
	agent *client.Client
	out   io.Writer
}

func (s *story) tell(ctx context.Context) error {
	for i, chapter := range []struct {
		heading string
		tell    func(context.Context) error
	}{
		{"The user corrects a query, and the agent keeps the correction", s.correct},
		{"Another question: the lesson comes unasked", s.catch},
		{"A question about the cancelled orders themselves", s.keepQuiet},
		{"An answer is kept the same way, and not asked for again", s.answer},
	} {
		fmt.Fprintf(s.out, "\n%d. %s\n", i+1, chapter.heading)
		if err := chapter.tell(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) correct(ctx context.Context) error {
	s.say("draft", wrongSQL)
	s.say("user", "Cancelled orders never count.")
	s.say("corrected", rightSQL)
	return s.keep(ctx, memory.ProposeRequest{
		Title: "Cancelled orders never count",
		Rule:  "Leave them out unless the question is about them.", FailingSQL: wrongSQL, PassingSQL: rightSQL,
	})
}

func (s *story) catch(ctx context.Context) error {
	reply, err := s.evaluate(ctx, perBuyer)
	if err != nil {
		return err
	}
	if len(reply.Lessons) == 0 || reply.Lessons[0].Witness == nil {
		return errors.New("no lesson was found to apply to the draft")
	}
	lesson := reply.Lessons[0]
	s.say("lesson", lesson.Title)
	s.say("corrected", lesson.AlternativeSQL)
	s.say("witness", lesson.Witness.SQL)
	s.say("results", fmt.Sprintf("draft %s, corrected %s", lesson.Witness.Draft, lesson.Witness.Alternative))
	return nil
}

func (s *story) keepQuiet(ctx context.Context) error {
	reply, err := s.evaluate(ctx, cancelled)
	s.say("lessons", fmt.Sprintf("%d apply", len(reply.Lessons)))
	return err
}

func (s *story) answer(ctx context.Context) error {
	reply, err := s.evaluate(ctx, paidPerDay)
	if err != nil {
		return err
	}
	if len(reply.Findings) == 0 || reply.Findings[0].Assumption == nil {
		return errors.New("the audit asked nothing that an assumption answers")
	}
	s.say("question", reply.Findings[0].Question)
	s.say("user", "Every order has a customer.")
	answer := memory.ProposeRequest{
		Title: "Every order has a customer", Rule: "Guests get an account.", Assumption: reply.Findings[0].Assumption,
	}
	if err := s.keep(ctx, answer); err != nil {
		return err
	}
	reply, err = s.evaluate(ctx, paidPerDay)
	s.say("questions", fmt.Sprintf("%d open, %d settled", len(reply.Findings), len(reply.Settled)))
	return err
}

// keep makes the two calls that a lesson takes.
func (s *story) keep(ctx context.Context, lesson memory.ProposeRequest) error {
	lesson.DatabasePath = database
	proposed, err := call[memory.ProposeReply](ctx, s.agent, "propose_lesson", lesson)
	if err != nil {
		return err
	}
	if proposed.Fix != nil {
		for _, edit := range proposed.Fix.Edits {
			s.say("fix", edit.Description)
		}
	}
	active, err := call[memory.ActivateReply](ctx, s.agent, "activate_lesson", memory.LessonRequest{LessonID: proposed.LessonID})
	if err == nil {
		s.say("lesson", fmt.Sprintf("%s, then %s", proposed.Status, active.Status))
	}
	return err
}

// audit is what the story reads of an evaluation's reply.
type audit struct {
	evaluate.Review
	Lessons []struct {
		Title          string `json:"title"`
		AlternativeSQL string `json:"alternative_sql"`
		Witness        *struct {
			SQL         string          `json:"sql"`
			Draft       json.RawMessage `json:"draft_result"`
			Alternative json.RawMessage `json:"alternative_result"`
		} `json:"witness"`
	} `json:"lessons"`
}

func (s *story) evaluate(ctx context.Context, draft string) (audit, error) {
	s.say("draft", draft)
	return call[audit](ctx, s.agent, "evaluate", struct {
		DatabasePath string `json:"database_path"`
		CandidateSQL string `json:"candidate_sql"`
		Detail       string `json:"detail"`
	}{database, draft, "full"})
}

// say prints a labelled paragraph that fits 80 columns.
func (s *story) say(label, paragraph string) {
	for line := range strings.Lines(strings.TrimSpace(paragraph)) {
		for part := range strings.Lines(text.WrapSoft(strings.TrimSpace(line), 66)) {
			fmt.Fprintf(s.out, "   %-10s %s\n", label, strings.TrimSpace(part))
			label = ""
		}
	}
}
