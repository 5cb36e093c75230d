// Command folder-memory is a replacement memory that keeps each lesson as a JSON file,
// in a folder that a team can review and commit:
//
//	mcpd --data-root DIR --swap 'memory=folder-memory -folder lessons'
//
// It imports nothing from the product: a replacement needs only JSON and, for its gate, cf-eval.
// Its lessons act, because gather hands their statements to the server. It retrieves by tags and
// words but not by a draft, counts no confirmations, and does not look for credentials in a lesson.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// request has the arguments of all six verbs.
type request struct {
	LessonID         string          `json:"lesson_id"`
	DatabasePath     string          `json:"database_path"`
	FailingSQL       string          `json:"failing_sql"`
	PassingSQL       string          `json:"passing_sql"`
	Assumption       json.RawMessage `json:"assumption"`
	TaskID           string          `json:"task_id"`
	FailingAttemptID string          `json:"failing_attempt_id"`
	PassingAttemptID string          `json:"passing_attempt_id"`
	Title            string          `json:"title"`
	Rule             string          `json:"rule"`
	Tags             []string        `json:"tags"`
	Query            string          `json:"query"`
	Limit            int             `json:"limit"`
	Reason           string          `json:"reason"`
}

type reply struct {
	OK    bool     `json:"ok"`
	Error *refusal `json:"error,omitempty"`
	lesson
	HoldoutAttemptID string `json:"holdout_attempt_id,omitempty"`
	// Lessons is a list of lesson or, from gather, of acting.
	Lessons any `json:"lessons,omitempty"`
}

type refusal struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func main() {
	var m memory
	flag.StringVar(&m.folder, "folder", filepath.Join(os.Getenv("CF_STATE_ROOT"), "folder-memory"), "where lessons are kept")
	flag.StringVar(&m.cfEval, "cf-eval", "cf-eval", "the program that knows the attempts, and runs checks")
	flag.Parse()

	answer, err := m.serve(flag.Arg(0))
	answer.OK = err == nil
	if err != nil {
		answer = reply{Error: &refusal{"storage_error", err.Error()}}
		errors.As(err, &answer.Error)
	}
	if err := json.NewEncoder(os.Stdout).Encode(answer); err != nil {
		log.Fatal(err)
	}
	if !answer.OK {
		os.Exit(2)
	}
}

func (m memory) serve(verb string) (reply, error) {
	run, ok := map[string]func(request) (reply, error){
		"propose": m.propose, "activate": m.activate, "retrieve": m.retrieve, "gather": m.gather, "retire": m.retire, "list": m.list,
	}[verb]
	if !ok {
		return reply{}, &refusal{"invalid_input", "the verb must be propose, activate, retrieve, gather, retire or list"}
	}
	r := request{Limit: 5}
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return reply{}, &refusal{"invalid_input", fmt.Sprint("read the request: ", err)}
	}
	return run(r)
}
