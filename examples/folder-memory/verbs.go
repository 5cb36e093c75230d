package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

var errEvidence = &refusal{"invalid_evidence", "a lesson needs a practice fail and a later practice pass of other SQL that still passes"}

func (m memory) propose(r request) (reply, error) {
	l := lesson{
		TaskID: r.TaskID, Title: r.Title, Rule: r.Rule, Tags: r.Tags, Scope: "task_evidence_only",
		DatabasePath: r.DatabasePath, FailingSQL: r.FailingSQL, PassingSQL: r.PassingSQL, Assumption: r.Assumption,
		Proposed: time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
	}
	var err error
	if r.TaskID == "" {
		err = m.admit(l)
	} else {
		l.FailingSQL, l.PassingSQL, err = m.attempted(r)
	}
	if err != nil {
		return reply{}, err
	}
	id := fmt.Sprintf("lesson_%.8x", sha256.Sum256([]byte(r.Title+"\x00"+r.Rule)))
	if known, err := m.load(id); err == nil && known.Status != "proposed" {
		return reply{lesson: known}, nil
	}
	l, err = m.save(id, "json", l)
	return reply{lesson: l}, err
}

// attempted returns the statements of a request's two attempts, if they are a failure and its later fix.
func (m memory) attempted(r request) (failingSQL, passingSQL string, err error) {
	h, err := m.history(r.TaskID)
	if err != nil {
		return "", "", err
	}
	failing, passing := h.index(r.FailingAttemptID, "fail"), h.index(r.PassingAttemptID, "pass")
	if failing < 0 || passing < failing || h[failing].SQL == h[passing].SQL {
		return "", "", errEvidence
	}
	return h[failing].SQL, h[passing].SQL, nil
}

func (m memory) activate(r request) (reply, error) {
	l, err := m.load(r.LessonID)
	if err != nil {
		return reply{}, err
	}
	if l.Status == "retired" {
		return reply{}, &refusal{"retired_lesson", "the lesson is retired"}
	}
	if l.TaskID == "" {
		if err := m.admit(l); err != nil {
			return reply{}, err
		}
		l, err = m.save(l.LessonID, "active", "checked")
		return reply{lesson: l}, err
	}
	h, err := m.history(l.TaskID)
	if err != nil {
		return reply{}, err
	}
	if _, ok := h.passed(l.PassingSQL, "practice"); !ok {
		return reply{}, errEvidence
	}
	held, ok := h.passed(l.PassingSQL, "holdout")
	if !ok {
		return reply{}, &refusal{"holdout_required", "the latest holdout attempt of the corrected SQL must pass"}
	}
	l, err = m.save(l.LessonID, "active", held.ID)
	return reply{lesson: l, HoldoutAttemptID: held.ID}, err
}

func (m memory) retire(r request) (reply, error) {
	l, err := m.load(r.LessonID)
	if err == nil && l.Status != "retired" {
		l, err = m.save(l.LessonID, "retired", r.Reason)
	}
	return reply{lesson: l}, err
}

func (m memory) retrieve(r request) (reply, error) {
	if r.Limit < 1 || r.Limit > 50 {
		return reply{}, &refusal{"invalid_input", "limit must be from 1 to 50"}
	}
	found, err := m.find(func(l lesson) bool {
		hasTag := func(tag string) bool {
			return slices.ContainsFunc(l.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
		}
		hasWord := func(word string) bool { return strings.Contains(strings.ToLower(l.Title+" "+l.Rule), word) }
		return l.Status == "active" && anyOf(r.Tags, hasTag) && anyOf(strings.Fields(strings.ToLower(r.Query)), hasWord)
	})
	return reply{Lessons: found[:min(len(found), r.Limit)]}, err
}

// acting is a lesson as the server tries it on a draft.
type acting struct {
	LessonID   string          `json:"lesson_id"`
	Title      string          `json:"title"`
	Rule       string          `json:"rule"`
	Wrong      string          `json:"wrong,omitempty"`
	Right      string          `json:"right,omitempty"`
	Assumption json.RawMessage `json:"assumption,omitempty"`
}

// gather gives the lessons of a database. Those of a task name none, and are tried wherever they fit.
func (m memory) gather(r request) (reply, error) {
	found, err := m.find(func(l lesson) bool {
		return l.Status == "active" && (l.DatabasePath == "" || path.Clean(l.DatabasePath) == path.Clean(r.DatabasePath))
	})
	gathered := []acting{}
	for _, l := range found {
		gathered = append(gathered, acting{l.LessonID, l.Title, l.Rule, l.FailingSQL, l.PassingSQL, l.Assumption})
	}
	return reply{Lessons: gathered}, err
}

func (m memory) list(r request) (reply, error) {
	found, err := m.find(func(l lesson) bool { return r.TaskID == "" || l.TaskID == r.TaskID })
	return reply{Lessons: found}, err
}

// anyOf is true of no terms at all: a filter that was not given excludes nothing.
func anyOf(terms []string, matches func(string) bool) bool {
	return len(terms) == 0 || slices.ContainsFunc(terms, matches)
}
