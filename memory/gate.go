package memory

import (
	"context"
	"fmt"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants"
)

const maxFailedCases = 5

// chain is a failure and its fix that have passed the practice half of the gate.
type chain struct {
	task             snapshot.Task
	failing, passing evaluate.Attempt
	// registered is set if the task was made by the call at hand, which must remove it if it is refused.
	registered bool
	// superseded counts the earlier evidence for the same pair, which no longer passes the gate.
	superseded int
}

// practiceGate checks that a practice attempt failed, that a later one of different SQL passed,
// and that this SQL still passes.
func (s *Store) practiceGate(ctx context.Context, taskID, failingID, passingID string) (c chain, err error) {
	if c.task, err = s.tasks.Task(ctx, taskID); err != nil {
		return c, err
	}
	if c.failing, err = s.practiceAttempt(ctx, c.task, "failing_attempt_id", failingID, evaluate.Fail); err != nil {
		return c, err
	}
	if c.passing, err = s.practiceAttempt(ctx, c.task, "passing_attempt_id", passingID, evaluate.Pass); err != nil {
		return c, err
	}
	if c.passing.QueryHash == c.failing.QueryHash {
		return c, verb.Errorf(invalidEvidence, "failing_attempt_id and passing_attempt_id ran the same SQL").
			WithHint("A lesson needs a corrected query.")
	}
	if c.passing.Sequence < c.failing.Sequence {
		return c, verb.Errorf(invalidEvidence, "passing_attempt_id came before failing_attempt_id").
			WithHint("Evaluate the corrected SQL after the failure, and give that attempt.")
	}
	latest, found, err := s.attempts.Latest(ctx, c.task.ID, c.passing.QueryHash, variants.Practice)
	if err == nil && found && latest.Status != evaluate.Pass {
		err = verb.Errorf(invalidEvidence, "the SQL of passing_attempt_id no longer passes: its latest practice attempt, %s, has status %s",
			latest.AttemptID, latest.Status).WithHint("Correct the query and evaluate it again.")
	}
	return c, err
}

func (s *Store) practiceAttempt(
	ctx context.Context, task snapshot.Task, argument, id string, want evaluate.Status,
) (evaluate.Attempt, error) {
	attempt, err := s.attempts.Attempt(ctx, id)
	switch {
	case codeOf(err) == verb.NotFound:
		err = verb.Errorf(verb.NotFound, "%s %.64q names no attempt", argument, id).WithHint("get_task lists the attempts of a task.")
	case err != nil:
	case attempt.TaskID != task.ID:
		err = verb.Errorf(invalidEvidence, "%s belongs to task %s, not to %s", argument, attempt.TaskID, task.ID)
	case attempt.Partition != variants.Practice:
		err = verb.Errorf(invalidEvidence, "%s is a holdout attempt", argument).
			WithHint("Give practice attempts; the holdout is checked when the lesson is activated.")
	case attempt.Status == evaluate.Inconclusive:
		err = verb.Errorf(invalidEvidence, "%s has status inconclusive, not %s", argument, want).
			WithHint("It shows nothing either way." + cause(attempt.RunReply))
	case attempt.Status != want:
		err = verb.Errorf(invalidEvidence, "%s has status %s, not %s", argument, attempt.Status, want)
	}
	return attempt, err
}

// cause says why an attempt is inconclusive, as a further sentence.
func cause(attempt evaluate.RunReply) string {
	for _, check := range attempt.Checks {
		if check.Status == evaluate.Unfinished {
			return fmt.Sprintf(" Its reason is %s: %s", check.Reason, check.Message)
		}
	}
	return ""
}

// holdoutGate checks that the latest holdout attempt of the corrected SQL passed, and writes
// that attempt into e. It leaves HoldoutDiscriminates alone if that is known, since the holdout is frozen.
func (s *Store) holdoutGate(ctx context.Context, c chain, e *Evidence) error {
	latest, found, err := s.attempts.Latest(ctx, c.task.ID, c.passing.QueryHash, variants.Holdout)
	switch {
	case err != nil:
		return err
	case !found:
		return verb.Errorf(holdoutRequired, "the corrected SQL has no holdout attempt on task %s", c.task.ID).
			WithHint("Evaluate the SQL of " + c.passing.AttemptID + " with partition holdout, then activate the lesson.")
	case latest.Status == evaluate.Inconclusive:
		return verb.Errorf(holdoutRequired, "the latest holdout attempt of the corrected SQL, %s, has status inconclusive", latest.AttemptID).
			WithHint("It tested too little to count." + cause(latest.RunReply))
	case latest.Status != evaluate.Pass:
		return verb.Errorf(holdoutRequired,
			"the latest holdout attempt of the corrected SQL, %s, has status %s", latest.AttemptID, latest.Status).
			WithHint("Do not tune the query to the holdout: register a new task with fresh cases.")
	}
	if e.HoldoutDiscriminates == nil {
		// On an altered snapshot nothing fails, and that would be kept as the answer.
		_, release, err := s.tasks.Open(ctx, c.task)
		if err != nil {
			return err
		}
		defer release()
		fails, err := s.attempts.FailsHoldout(ctx, c.task.ID, c.failing.SQL)
		if err != nil {
			return err
		}
		e.HoldoutDiscriminates = &fails
	}
	e.HoldoutAttemptID = latest.AttemptID
	return nil
}

// evidence copies what a reviewer needs, so that the lesson does not depend on the task.
func (c chain) evidence() Evidence {
	e := Evidence{
		TaskID: c.task.ID, TaskName: c.task.Name, Question: c.task.Question, ReferenceSQL: c.task.ReferenceSQL,
		FailingAttemptID: c.failing.AttemptID, FailingSQL: c.failing.SQL, Witness: c.failing.Witness,
		PassingAttemptID: c.passing.AttemptID, PassingSQL: c.passing.SQL, Proved: c.passing.Proved,
	}
	if d := c.failing.Diagnosis; d != nil {
		e.Mistake, e.Diagnosis = d.Mistake, d.Summary
	}
	for _, check := range c.failing.Checks {
		if check.Status == evaluate.Different && len(e.FailedCases) < maxFailedCases {
			e.FailedCases = append(e.FailedCases, check.Name)
		}
	}
	return e
}
