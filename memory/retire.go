package memory

import (
	"context"
	"database/sql"

	"github.com/counterfactual-agent/cf/memory/internal/words"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Retire takes a lesson out of use for good. Its evidence and history stay. Retiring it
// again changes nothing.
func (s *Store) Retire(ctx context.Context, request RetireRequest) (RetireReply, error) {
	reason, err := storableText("reason", request.Reason, maxReason)
	if err != nil {
		return RetireReply{}, err
	}
	if err := s.upgrade(ctx); err != nil {
		return RetireReply{}, err
	}
	var reply RetireReply
	var l lesson
	var contents []content
	err = s.file.Write(ctx, func(tx *sql.Tx) (err error) {
		if l, err = lessonByID(ctx, tx, request.LessonID); err != nil {
			return err
		}
		if contents, err = l.contents(ctx, tx); err != nil {
			return err
		}
		reply = RetireReply{LessonID: l.LessonID, TaskID: l.taskID, Status: Retired}
		if l.Status == Retired {
			reply.Warn("already_retired", "the lesson was retired before; its history keeps the first reason")
			return nil
		}
		if err := l.change(ctx, tx, func() { l.Status = Retired }); err != nil {
			return err
		}
		return l.note(ctx, tx, Event{Kind: eventRetired, Reason: reason})
	})
	if err != nil {
		return RetireReply{}, err
	}
	s.warnOfCopies(ctx, l, contents, &reply.Notes)
	return reply, nil
}

// warnOfCopies names the entries of a team's file that a retired lesson was exported to, since they go on acting.
func (s *Store) warnOfCopies(ctx context.Context, l lesson, contents []content, notes *verb.Notes) {
	for _, c := range contents {
		team, _ := s.attempts.TeamFile(ctx, c.home.path()) // The lesson is retired, even if its database is gone.
		for _, entry := range team.Lessons {
			if words.Fold(entry.Title) == words.Fold(l.Title) {
				notes.Warn("lesson_in_file", "%s has the same title, and acts until it is removed there", entry.ID)
			}
		}
	}
}
