package memory

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

const proposalForms = "Give database_path with failing_sql and passing_sql, or with assumption; " +
	"or give task_id with failing_attempt_id and passing_attempt_id."

// admit takes a request of any form through the first half of the gate.
func (s *Store) admit(ctx context.Context, request ProposeRequest) (proposal, error) {
	l, err := request.lesson()
	if err != nil {
		return proposal{}, err
	}
	if err := request.checkForm(); err != nil {
		return proposal{}, err
	}
	if err := s.upgrade(ctx); err != nil {
		return proposal{}, err
	}
	if request.TaskID != "" {
		c, err := s.practiceGate(ctx, request.TaskID, request.FailingAttemptID, request.PassingAttemptID)
		if err != nil {
			return proposal{}, err
		}
		return s.proposalOf(l, c), nil
	}
	db, err := s.databaseOf(ctx, request.DatabasePath, "")
	if err != nil {
		return proposal{}, err
	}
	if request.Assumption != nil {
		c := content{home: db.home(), backedBy: ByChoice, assumption: request.Assumption}
		return proposal{lesson: l, db: db, content: c}, s.assumptionGate(ctx, db.path, *c.assumption)
	}
	c, err := s.attemptPair(ctx, l, db, cleanSQL(request.FailingSQL), cleanSQL(request.PassingSQL))
	if err != nil {
		return proposal{}, err
	}
	p := s.proposalOf(l, c)
	p.evidence.Given = true
	p.content.home = db.home()
	return p, nil
}

func (s *Store) proposalOf(l lesson, c chain) proposal {
	p := proposal{lesson: l, db: s.databaseOfTask(c.task), chain: c, evidence: c.evidence()}
	p.lesson.taskID = c.task.ID
	p.lesson.Mistake = p.evidence.Mistake
	p.content = content{taskID: c.task.ID, home: p.db.home(), backedBy: p.evidence.backing(), failing: c.failing.SQL, passing: c.passing.SQL}
	return p
}

// lesson checks the request's words and returns the lesson that it would create.
func (r ProposeRequest) lesson() (l lesson, err error) {
	l.LessonID, l.Status = state.NewID("lesson"), Proposed
	if l.Title, err = storableText("title", r.Title, maxTitle); err != nil {
		return l, err
	}
	l.Title = oneLine(l.Title)
	if l.rule, err = storableText("rule", r.Rule, maxRule); err != nil {
		return l, err
	}
	if l.tags, err = cleanTags(r.Tags); err != nil {
		return l, err
	}
	for _, tag := range l.tags {
		if err := refuseCredential("an entry of tags", tag); err != nil {
			return l, err
		}
	}
	return l, required("", argument{"title", l.Title}, argument{"rule", l.rule})
}

type argument struct{ name, text string }

func (a argument) given() bool { return strings.TrimSpace(a.text) != "" }

func required(hint string, arguments ...argument) error {
	for _, a := range arguments {
		if !a.given() {
			return verb.Errorf(verb.InvalidInput, "%s is required and may not be blank", a.name).WithHint(hint)
		}
	}
	return nil
}

// checkForm refuses a request that lacks a part of its form, or has a part of another.
func (r ProposeRequest) checkForm() error {
	var (
		path       = argument{"database_path", r.DatabasePath}
		failing    = argument{"failing_sql", r.FailingSQL}
		passing    = argument{"passing_sql", r.PassingSQL}
		task       = argument{"task_id", r.TaskID}
		failingID  = argument{"failing_attempt_id", r.FailingAttemptID}
		passingID  = argument{"passing_attempt_id", r.PassingAttemptID}
		assumption = argument{name: "assumption"}
	)
	if r.Assumption != nil {
		assumption.text = "rule " + r.Assumption.SQL
	}
	form, others := []argument{path, failing, passing}, []argument{}
	switch {
	case r.TaskID != "" || failingID.given() || passingID.given():
		form, others = []argument{task, failingID, passingID}, []argument{path, failing, passing, assumption}
	case assumption.given():
		form, others = []argument{assumption, path}, []argument{failing, passing}
	}
	for _, a := range others {
		if a.given() {
			return verb.Errorf(verb.InvalidInput, "%s does not go with %s", a.name, form[0].name).WithHint(proposalForms)
		}
	}
	// These are kept with the lesson, and go into a team's file with it.
	for _, a := range []argument{failing, passing, assumption} {
		if len(a.text) > value.MaxSQLBytes {
			return verb.Errorf(verb.InvalidInput, "%s is longer than the limit of %d KiB", a.name, value.MaxSQLBytes>>10)
		}
		if err := refuseCredential(a.name, a.text); err != nil {
			return err
		}
	}
	return required(proposalForms, form...)
}

func cleanSQL(sql string) string { return strings.TrimSpace(strings.TrimPrefix(sql, "\ufeff")) }

// attemptPair registers a task whose reference is the passing statement, and makes the attempts that the
// gate asks for. The same pair again gets its earlier attempts, so that repeating a call confirms nothing twice.
func (s *Store) attemptPair(ctx context.Context, l lesson, db database, failing, passing string) (chain, error) {
	if syntax.Normal(failing) == syntax.Normal(passing) {
		return chain{}, verb.Errorf(invalidEvidence, "failing_sql and passing_sql are the same statement").
			WithHint("A lesson needs a correction.")
	}
	var earlier []Evidence
	err := s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		earlier, err = givenEvidence(ctx, tx, l, content{home: db.home(), failing: failing, passing: passing})
		return err
	})
	if err != nil {
		return chain{}, err
	}
	for _, e := range earlier {
		if c, err := s.practiceGate(ctx, e.TaskID, e.FailingAttemptID, e.PassingAttemptID); err == nil {
			return c, nil
		}
	}
	task, err := s.tasks.Register(ctx, snapshot.RegisterRequest{
		Name: l.Title, Question: l.rule, Tags: l.tags, DatabasePath: db.path, ReferenceSQL: passing, Options: snapshot.Options{Writes: true},
	})
	if codeOf(err) == "invalid_reference" {
		refusal := verb.AsError(err)
		return chain{}, verb.Errorf(invalidEvidence, "%s", strings.ReplaceAll(refusal.Message, "reference_sql", "passing_sql")).
			WithHint(refusal.Hint)
	}
	if err != nil {
		return chain{}, err
	}
	c, err := s.runPair(ctx, task.TaskID, failing, passing)
	if err != nil {
		return chain{}, errors.Join(err, s.unregister(ctx, task.TaskID))
	}
	c.registered = true
	c.superseded = len(earlier)
	return c, nil
}

// unregister removes the task of a refused proposal, so that it leaves no copy of the database behind.
func (s *Store) unregister(ctx context.Context, taskID string) error {
	_, err := s.tasks.Remove(context.WithoutCancel(ctx), snapshot.TaskRequest{TaskID: taskID})
	return err
}

// givenEvidence returns what earlier proposals of the same words and the same pair on the same database left, newest first.
func givenEvidence(ctx context.Context, tx *sql.Tx, l lesson, c content) ([]Evidence, error) {
	all, err := state.SelectJSON[Evidence](ctx, tx, `SELECT body FROM lessons JOIN contents ON contents.lesson = lessons.sequence
		JOIN evidence ON evidence.lesson = lessons.sequence AND evidence.task_id = contents.task_id
		WHERE fingerprint = ? AND location = ? AND body ->> 'given' ORDER BY evidence.sequence DESC`, l.fingerprint(), c.home.location)
	return slices.DeleteFunc(all, func(e Evidence) bool {
		return syntax.Normal(e.FailingSQL) != syntax.Normal(c.failing) || syntax.Normal(e.PassingSQL) != syntax.Normal(c.passing)
	}), err
}

func (s *Store) runPair(ctx context.Context, taskID, failing, passing string) (chain, error) {
	run := func(name, sql string, partition variants.Partition, want evaluate.Status) (string, error) {
		attempt, err := s.attempts.Run(ctx, evaluate.RunRequest{TaskID: taskID, CandidateSQL: sql, Partition: partition})
		switch {
		case err != nil || attempt.Status == want:
			return attempt.AttemptID, err
		case attempt.Status == evaluate.Pass:
			return "", verb.Errorf(invalidEvidence, "no valid state was found on which failing_sql and passing_sql differ").
				WithHint("A lesson needs a correction that changes a result. For a rule that the data keeps, give an assumption.")
		}
		return "", verb.Errorf(invalidEvidence, "%s could not be tested.%s", name, cause(attempt)).
			WithHint("Both statements must run on the database as it is, and give the same answer each time.")
	}
	failingID, err := run("failing_sql", failing, variants.Practice, evaluate.Fail)
	if err != nil {
		return chain{}, err
	}
	passingID, err := run("passing_sql", passing, variants.Practice, evaluate.Pass)
	if err != nil {
		return chain{}, err
	}
	if _, err := run("passing_sql", passing, variants.Holdout, evaluate.Pass); err != nil {
		return chain{}, err
	}
	return s.practiceGate(ctx, taskID, failingID, passingID)
}
