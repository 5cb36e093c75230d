package memory

import (
	"context"
	"database/sql"
	"math"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// fitting gathers, for each lesson, whether any of its contents still fits and why another does not.
type fitting map[string]*fit

type fit struct {
	fits   bool
	reason string
}

// note records why a content is stale, or that it is not known to be if the reason is empty.
func (f fitting) note(id, reason string) {
	if f[id] == nil {
		f[id] = &fit{}
	}
	if reason == "" {
		f[id].fits = true
	} else {
		f[id].reason = reason
	}
}

func (f fitting) mark(id string, health *Health) {
	if own := f[id]; own != nil && !own.fits {
		health.Stale = true
		health.StaleReason = own.reason
	}
}

// Looking at a database copies it. A review of lessons does that at any size, and a call that is about something else only if it is small.
const anySize, smallSize = math.MaxInt64, 64 << 20

// markStale marks the lessons of which nothing fits its own database any more.
// A database that this process cannot open, or that has more than maxBytes, says nothing of its lessons.
func (s *Store) markStale(ctx context.Context, lessons []lesson, maxBytes int64) error {
	if len(lessons) == 0 {
		return nil
	}
	byHome := map[home][]evaluate.Lesson{}
	err := s.file.Read(ctx, func(tx *sql.Tx) error {
		for _, l := range lessons {
			if l.Status == Retired {
				continue
			}
			contents, err := l.contents(ctx, tx)
			if err != nil {
				return err
			}
			for _, c := range contents {
				byHome[c.home] = append(byHome[c.home], l.acting(c))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	all := fitting{}
	for h, held := range byHome {
		reasons := make([]string, len(held))
		var err error
		if s.sizeOf(h) <= maxBytes {
			reasons, err = s.attempts.Stale(ctx, h.path(), held)
		}
		gone := codeOf(err) == verb.NotFound && h.location != ""
		for i, l := range held {
			switch {
			case err == nil:
				all.note(l.ID, reasons[i])
			case gone && l.Hazard == "":
				all.note(l.ID, "its database is gone")
			default:
				all.note(l.ID, "")
			}
		}
	}
	for i := range lessons {
		all.mark(lessons[i].LessonID, &lessons[i].Health)
	}
	return ctx.Err()
}

// markStaleOn marks the retrieved lessons that no longer fit the database of the request.
// Such a lesson was not tested, however little it shares with the draft.
func (s *Store) markStaleOn(ctx context.Context, r retrieval, shown []Lesson) error {
	wanted := map[string]bool{}
	for _, l := range shown {
		wanted[l.LessonID] = l.Applies == nil || !*l.Applies
	}
	var held []evaluate.Lesson
	for _, l := range r.acting {
		if wanted[l.ID] {
			held = append(held, l)
		}
	}
	// A task's snapshot never changes, and need not be what its file is now.
	if len(held) == 0 || r.TaskID != "" {
		return nil
	}
	reasons, err := s.attempts.Stale(ctx, r.db.path, held)
	if err != nil {
		return err
	}
	all := fitting{}
	for i, l := range held {
		all.note(l.ID, reasons[i])
	}
	for i := range shown {
		l := &shown[i]
		if all.mark(l.LessonID, &l.Health); l.Stale {
			l.Applies = nil
			l.Untested = ""
		}
	}
	return nil
}
