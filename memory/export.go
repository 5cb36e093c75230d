package memory

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"io"
	"reflect"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// exportBatch lessons are read at a time, so that a slow reader holds no transaction open.
const exportBatch = 100

// form is how a format begins, and how it writes a lesson.
type form struct {
	heading string
	render  func(Record) ([]byte, error)
}

var forms = map[Format]form{
	JSONLines: {"", jsonLine},
	Markdown:  {markdownHeading, markdownSection},
	YAML:      {"lessons:\n", teamEntries},
}

// Export writes lessons to w, oldest first. JSON Lines and Markdown have all the evidence and history.
// YAML is for a team's file, whose every entry acts, so unless a status is asked for it has only the lessons that act.
func (s *Store) Export(ctx context.Context, request ExportRequest, w io.Writer) error {
	if err := oneOf("format", request.Format, string(JSONLines), string(Markdown), string(YAML)); err != nil {
		return err
	}
	wanted, err := s.exported(ctx, request)
	if err != nil {
		return err
	}
	form := forms[cmp.Or(request.Format, JSONLines)]
	// The buffer keeps its first error, and Flush returns it.
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(form.heading)
	for after := int64(0); ; {
		records, last, err := s.recordsAfter(ctx, wanted, after)
		if err != nil {
			return err
		}
		for _, r := range records {
			text, err := form.render(r)
			if err != nil {
				return err
			}
			_, _ = out.Write(text)
		}
		if err := out.Flush(); err != nil || last == after {
			return err
		}
		after = last
	}
}

// exportFilter picks lessons by a condition, and then by their database if db is not nil.
type exportFilter struct {
	where string
	args  []any
	db    *database
}

func (s *Store) exported(ctx context.Context, request ExportRequest) (f exportFilter, err error) {
	if f.where, f.args, err = selection(request.TaskID, request.Status); err != nil {
		return f, err
	}
	if request.Format == YAML && request.Status == "" {
		f.where += ` AND status = 'active' AND NOT ` + isSuspended
	}
	if err := s.upgrade(ctx); err != nil {
		return f, err
	}
	if request.DatabasePath != "" {
		db, err := s.databaseOf(ctx, request.DatabasePath, "")
		// The lessons of a file that was moved are exported by its old name.
		moved := codeOf(err) == verb.NotFound && s.hasHome(ctx, request.DatabasePath)
		if err != nil && !moved {
			return f, err
		}
		f.db = &db
	}
	return f, s.refuseUnknownTask(ctx, request.TaskID)
}

// recordsAfter also returns the sequence number of the last lesson that it looked at, which is after if none is left.
func (s *Store) recordsAfter(ctx context.Context, f exportFilter, after int64) (records []Record, last int64, err error) {
	last = after
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		lessons, err := selectLessons(ctx, tx, f.where+` AND sequence > ? ORDER BY sequence LIMIT ?`, append(f.args, after, exportBatch)...)
		if err != nil {
			return err
		}
		for _, l := range lessons {
			last = l.sequence
			contents, err := l.contents(ctx, tx)
			if err != nil {
				return err
			}
			if f.db != nil {
				contents = slices.DeleteFunc(contents, func(c content) bool { return !f.db.is(c.home) })
				if len(contents) == 0 {
					continue
				}
			}
			r, err := l.record(ctx, tx, contents, everything, everything)
			if err != nil {
				return err
			}
			records = append(records, r)
		}
		return nil
	})
	return records, last, err
}

func jsonLine(r Record) ([]byte, error) {
	line, err := verb.Marshal(r)
	return append(line, '\n'), err
}

// teamEntries gives a lesson an entry for each distinct thing that it holds.
func teamEntries(r Record) ([]byte, error) {
	var entries []evaluate.TeamLesson
	for _, c := range slices.Backward(r.Holds) {
		held := evaluate.Lesson{
			Title: r.Title, Rule: r.Rule, Wrong: cleanSQL(c.FailingSQL), Right: cleanSQL(c.PassingSQL), Assumption: c.Assumption,
		}
		if !slices.ContainsFunc(entries, func(e evaluate.TeamLesson) bool { return reflect.DeepEqual(e.Lesson, held) }) {
			entries = append(entries, evaluate.TeamLesson{Lesson: held, Tags: r.Tags})
		}
	}
	return evaluate.FormatTeamLessons(entries)
}
