package main

import (
	"context"
	"errors"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

type importRequest struct {
	memory.ImportRequest
	Path string `json:"file,omitempty" doc:"A file with lessons, as in cf-eval.yaml. By default standard input, or else the one nearest to the database."`
	// Text is what standard input held.
	Text string `json:"text,omitempty"`
}

var importLessons = cli.Verb[*memory.Store, importRequest, memory.ImportReply]{
	Help: cli.Help{
		Name:    "import",
		Summary: "take the lessons of a cf-eval.yaml through the gate",
		About:   "Each entry is proposed and activated. One that is refused is named with its line, and makes the exit status 1.",
		Examples: []string{
			"cf-memory import --database-path shop.db --file cf-eval.yaml",
			"cf-memory export --format yaml | cf-memory import --database-path copy.db",
		},
	},
	Source: pipedLessons,
	Whole:  true,
	Call: func(store *memory.Store, ctx context.Context, request importRequest) (memory.ImportReply, error) {
		name := "standard input"
		if request.Path != "" && request.Path != "-" {
			var err error
			if request.Text, err = cli.ReadFile(request.Path, verb.MaxRequestBytes); err != nil {
				return memory.ImportReply{}, err
			}
			name = request.Path
		}
		if request.Path != "" || strings.TrimSpace(request.Text) != "" {
			request.File = new(evaluate.ParseTeamFile(name, request.Text))
		}
		return store.Import(ctx, request.ImportRequest)
	},
	Exit: func(reply memory.ImportReply) cli.Exit {
		if reply.Refused > 0 {
			return cli.ExitFail
		}
		return cli.ExitOK
	},
	Text: func(p *page.Page, _ importRequest, reply memory.ImportReply) {
		tone := page.Good
		if reply.Refused > 0 {
			tone = page.Caution
		}
		p.Lead(tone, "Imported", "%s; %d refused.", page.Count(len(reply.Lessons), "lesson"), reply.Refused)
		for _, lesson := range reply.Lessons {
			p.Line("%s  %s", lesson.LessonID, lesson.Title)
		}
	},
}

// pipedLessons takes standard input for the lessons themselves, if flags name the database and no file.
func pipedLessons(_ context.Context, _ snapshot.Config, given verb.Arguments) ([]verb.Arguments, error) {
	file := string(given["file"])
	if given["database_path"] == nil || file != "" && file != `"-"` {
		return nil, nil
	}
	text, err := cli.ReadInput(verb.MaxRequestBytes)
	if errors.Is(err, cli.ErrTerminal) && file == "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	encoded, err := verb.Marshal(text)
	return []verb.Arguments{{"text": encoded}}, err
}
