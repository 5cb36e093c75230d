package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
)

type attempt struct {
	ID, Partition, Status, SQL string
}

// history is a task's latest attempts, oldest first.
type history []attempt

// ask sends a request to a verb of cf-eval, and decodes its reply.
func (m memory) ask(verb string, request, reply any) error {
	input, err := json.Marshal(request)
	if err != nil {
		return err
	}
	command := exec.Command(m.cfEval, verb)
	command.Stdin = bytes.NewReader(input)
	// A fail or a refusal has an exit status of its own, so the error matters only if there is no reply.
	output, runErr := command.Output()
	var outcome struct{ Error *refusal }
	if err := json.Unmarshal(output, &outcome); err != nil {
		return fmt.Errorf("%s %s: %w", m.cfEval, verb, cmp.Or(runErr, err))
	}
	if outcome.Error != nil {
		return outcome.Error
	}
	return json.Unmarshal(output, reply)
}

func (m memory) history(taskID string) (history, error) {
	var shown struct{ Attempts history }
	err := m.ask("show", struct {
		TaskID string `json:"task_id"`
	}{taskID}, &shown)
	return shown.Attempts, err
}

// admit is the gate of a lesson with no task: its two statements must differ, or today's rows must keep its assumption.
func (m memory) admit(l lesson) error {
	check := struct {
		DatabasePath string            `json:"database_path"`
		ReferenceSQL string            `json:"reference_sql"`
		CandidateSQL string            `json:"candidate_sql"`
		Assumptions  []json.RawMessage `json:"assumptions,omitempty"`
		Writes       bool              `json:"writes"`
	}{DatabasePath: l.DatabasePath, ReferenceSQL: l.PassingSQL, CandidateSQL: l.FailingSQL, Writes: true}
	if l.Assumption != nil {
		// Any check refuses an assumption that today's rows break.
		check.ReferenceSQL, check.CandidateSQL = "SELECT 1", "SELECT 2"
		check.Assumptions = []json.RawMessage{l.Assumption}
	}
	var verdict struct{ Status string }
	if err := m.ask("check", check, &verdict); err != nil || verdict.Status == "fail" {
		return err
	}
	return &refusal{"invalid_evidence", "failing_sql and passing_sql were not found to differ"}
}

// index returns the place of a practice attempt with this id and status, or -1.
func (h history) index(id, status string) int {
	return slices.IndexFunc(h, func(a attempt) bool { return a.ID == id && a.Partition == "practice" && a.Status == status })
}

// passed returns the latest attempt of a query in a partition, and whether it passed.
func (h history) passed(sql, partition string) (attempt, bool) {
	for _, a := range slices.Backward(h) {
		if a.SQL == sql && a.Partition == partition {
			return a, a.Status == "pass"
		}
	}
	return attempt{}, false
}
