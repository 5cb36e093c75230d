package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/memory/internal/rowtext"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	maxSimilar = 5
	// rowScanTime bounds the search for row values, which would otherwise grow with the database.
	rowScanTime = 500 * time.Millisecond
)

// Propose stores a lesson that a failing and a later passing practice attempt back. It is not
// retrieved until it is activated. The same title and rule again add evidence and tags to the
// first lesson, whatever its status.
func (s *Store) Propose(ctx context.Context, request ProposeRequest) (ProposeReply, error) {
	draft, err := request.lesson()
	if err != nil {
		return ProposeReply{}, err
	}
	c, err := s.practiceGate(ctx, request.TaskID, request.FailingAttemptID, request.PassingAttemptID)
	if err != nil {
		return ProposeReply{}, err
	}
	evidence := c.evidence()
	draft.taskID, draft.Mistake = c.task.ID, evidence.Mistake
	reply := ProposeReply{TaskID: c.task.ID, Scope: scope, Mistake: evidence.Mistake}
	s.warnOfRowValues(ctx, c.task, draft, &reply.Notes)

	known, err := s.survey(ctx, draft, &reply)
	if err != nil {
		return ProposeReply{}, err
	}
	// Nobody would think of activating an active lesson, so its new evidence goes through the whole gate now.
	if known == Active {
		if err := s.holdoutGate(ctx, c, &evidence); err != nil && codeOf(err) != holdoutRequired {
			return ProposeReply{}, err
		}
	}
	var stored lesson
	err = s.file.Write(ctx, func(tx *sql.Tx) (err error) {
		if stored, err = record(ctx, tx, draft, evidence, &reply.Notes); err != nil {
			return err
		}
		return stored.warnIfCopied(ctx, tx, false, &reply.Notes)
	})
	if err != nil {
		return ProposeReply{}, err
	}
	reply.LessonID, reply.Status = stored.LessonID, stored.Status
	reply.Similar = slices.DeleteFunc(reply.Similar, func(o Outline) bool { return o.LessonID == stored.LessonID })
	switch {
	case stored.Status == Proposed:
		reply.Next = "Evaluate the corrected SQL with partition holdout, if you have not yet, then activate the lesson."
	case stored.Status == Active && evidence.HoldoutAttemptID == "":
		reply.Next = "For this task to count as a confirmation, evaluate the corrected SQL with partition holdout, then activate the lesson again."
	}
	return reply, nil
}

// lesson checks the request and returns the lesson that it would create.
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
	for _, argument := range [][2]string{
		{"task_id", r.TaskID}, {"failing_attempt_id", r.FailingAttemptID}, {"passing_attempt_id", r.PassingAttemptID},
		{"title", l.Title}, {"rule", l.rule},
	} {
		if strings.TrimSpace(argument[1]) == "" {
			return l, verb.Errorf(verb.InvalidInput, "%s is required and may not be blank", argument[0])
		}
	}
	return l, nil
}

// warnOfRowValues names the column, never the value. The check is advice: if it cannot
// finish, the proposal stands.
func (s *Store) warnOfRowValues(ctx context.Context, task snapshot.Task, l lesson, notes *verb.Notes) {
	text := strings.Join(append([]string{l.Title, l.rule}, l.tags...), "\n")
	var column string
	db, release, err := s.tasks.Open(ctx, task)
	if err == nil {
		defer release()
		ctx, cancel := context.WithTimeout(ctx, rowScanTime)
		defer cancel()
		column, err = rowtext.Find(ctx, db, task.ReferenceSQL, text)
	}
	switch {
	case column != "":
		notes.Warn("quotes_row_value", "the lesson repeats a value of %s, and later callers will see it; "+
			"if that value is private, retire the lesson and propose it without", column)
	case err != nil && rowtext.Quotes(text):
		notes.Warn("rows_not_checked", "not all of the task's rows could be compared with the text that the lesson quotes")
	}
}

// survey fills in the similar lessons, and returns the status of the identical one, if there is one.
// It only reads, so that writers do not queue behind the search.
func (s *Store) survey(ctx context.Context, draft lesson, reply *ProposeReply) (known Status, err error) {
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		same, err := selectLessons(ctx, tx, `WHERE fingerprint = ?`, draft.fingerprint())
		if err != nil {
			return err
		}
		if len(same) > 0 {
			known, draft.sequence = same[0].Status, same[0].sequence
		}
		sequences, err := index.Similar(ctx, tx, draft.entry(), maxSimilar)
		if err != nil {
			return err
		}
		similar, err := lessonsAt(ctx, tx, sequences)
		reply.Similar = outlines(similar)
		return err
	})
	if i := slices.IndexFunc(reply.Similar, func(o Outline) bool { return o.Status == Retired }); i >= 0 {
		reply.Warn("similar_to_retired", "the similar lesson %s was retired; check that its reason does not hold for this one", reply.Similar[i].LessonID)
	}
	return known, err
}

// record stores the draft with its evidence, or adds the evidence to the identical lesson.
func record(ctx context.Context, tx *sql.Tx, draft lesson, e Evidence, notes *verb.Notes) (lesson, error) {
	same, err := selectLessons(ctx, tx, `WHERE fingerprint = ?`, draft.fingerprint())
	if err != nil {
		return draft, err
	}
	if len(same) == 0 {
		if err := draft.insert(ctx, tx); err != nil {
			return draft, err
		}
		return draft, draft.attach(ctx, tx, e, eventProposed)
	}
	l := same[0]
	if err := l.attach(ctx, tx, e, eventEvidenceAdded); err != nil {
		return l, err
	}
	if l.Status == Retired {
		notes.Warn(retiredLesson, "lesson %s has this title and rule and was retired; it stays retired", l.LessonID)
		return l, nil
	}
	notes.Warn("known_lesson", "lesson %s already has this title and rule; the evidence now belongs to it", l.LessonID)
	tags := distinctTags(slices.Concat(l.tags, draft.tags))
	if len(tags) > maxTags {
		notes.Warn("tags_dropped", "a lesson keeps %d tags, so %d of the new ones were left out", maxTags, len(tags)-maxTags)
		tags = tags[:maxTags]
	}
	err = l.change(ctx, tx, func() {
		l.tags = tags
		if l.Status == Proposed {
			l.Mistake = cmp.Or(l.Mistake, e.Mistake)
		}
	})
	if err == nil && e.HoldoutAttemptID != "" {
		err = l.confirm(ctx, tx, e)
	}
	return l, err
}
