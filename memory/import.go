package memory

import (
	"cmp"
	"context"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Import proposes and activates each lesson of a team's file. An entry that the gate refuses is
// named in a warning, and stops no other. Importing the same file again adds nothing.
func (s *Store) Import(ctx context.Context, request ImportRequest) (ImportReply, error) {
	file, err := s.fileToImport(ctx, request)
	if err != nil {
		return ImportReply{}, err
	}
	reply := ImportReply{Lessons: []Imported{}, Refused: len(file.Unreadable)}
	reply.Warnings = append(reply.Warnings, file.Unreadable...)
	for i, entry := range file.Lessons {
		verb.Progress(ctx, "lessons", i, len(file.Lessons))
		id, err := s.importEntry(ctx, request.DatabasePath, entry, &reply.Notes)
		switch code := codeOf(err); {
		case err == nil:
			reply.Lessons = append(reply.Lessons, Imported{Entry: entry.ID, LessonID: id, Title: entry.Title})
		case code == "" || code == verb.StorageError:
			return ImportReply{}, err
		default:
			reply.Refused++
			reply.Warn("bad_lesson", "%s: this lesson is refused: %s", entry.ID,
				asInFile.Replace(strings.TrimSpace(err.Error()+". "+verb.AsError(err).Hint)))
		}
	}
	return reply, nil
}

// asInFile gives a proposal's arguments the names that they have in a team's file.
var asInFile = strings.NewReplacer("failing_sql", "wrong", "passing_sql", "right")

func (s *Store) fileToImport(ctx context.Context, request ImportRequest) (evaluate.TeamFile, error) {
	_, release, err := s.tasks.Inspect(ctx, request.DatabasePath)
	if err != nil {
		return evaluate.TeamFile{}, err
	}
	release()
	if request.File != nil {
		return *request.File, nil
	}
	file, err := s.attempts.TeamFile(ctx, request.DatabasePath)
	if err == nil && file.Name == "" {
		err = verb.Errorf(verb.NotFound, "there is no cf-eval.yaml beside or above %q", request.DatabasePath).
			WithHint("Name the file of lessons.")
	}
	return file, err
}

func (s *Store) importEntry(ctx context.Context, databasePath string, entry evaluate.TeamLesson, notes *verb.Notes) (string, error) {
	proposed, err := s.Propose(ctx, ProposeRequest{
		Title: entry.Title, Rule: cmp.Or(entry.Rule, entry.Title), Tags: entry.Tags,
		DatabasePath: databasePath, FailingSQL: entry.Wrong, PassingSQL: entry.Right, Assumption: entry.Assumption,
	})
	if err != nil {
		return "", err
	}
	if len(proposed.ConflictsWith) > 0 {
		notes.Warn("conflicting_lesson", "%s conflicts with %s", entry.ID, strings.Join(proposed.ConflictsWith, ", "))
	}
	_, err = s.Activate(ctx, LessonRequest{LessonID: proposed.LessonID})
	return proposed.LessonID, err
}
