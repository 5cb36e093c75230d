package evaluate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// maxNamedEntries is how many bad entries a reply names. The file is read for every draft.
const maxNamedEntries = 10

// maxCompiled is how many entries are all compiled for a draft. A later one is if it has a word that no sound entry before it has.
const maxCompiled = 32

// TeamFile is the lessons of a cf-eval.yaml. The id of each is the file's name and its line.
type TeamFile struct {
	// Name is empty if there is no such file.
	Name    string
	Lessons []TeamLesson
	// Unreadable names each entry that is not among the lessons, or else the whole file.
	Unreadable []verb.Warning
	// Unfit names each of the lessons that does not fit the database.
	Unfit []verb.Warning
}

// TeamLesson is an entry of a team's file.
type TeamLesson struct {
	Lesson
	Tags []string
}

// ParseTeamFile reads the lessons in the text of a file of rules. The name's ending tells JSON from YAML.
func ParseTeamFile(name, text string) TeamFile {
	file, err := project.ParseLessons(name, text)
	if err != nil {
		return unreadableTeamFile(name, err)
	}
	return teamFileOf(file)
}

func unreadableTeamFile(name string, err error) TeamFile {
	warning := verb.Warning{Code: project.BadLesson, Message: "no lesson of the team's file is used: " + verb.AsError(err).Message}
	return TeamFile{Name: name, Unreadable: []verb.Warning{warning}}
}

// correction is what makes two lessons that hold a fix the same.
type correction struct{ title, wrong, right string }

func teamFileOf(file *project.ConfigFile) TeamFile {
	team := TeamFile{Name: file.Path, Unreadable: file.BadLessons}
	seen := map[correction]bool{}
	for _, l := range file.Lessons {
		// Appending an export twice repeats its entries.
		own := correction{l.Title, l.Wrong, l.Right}
		if seen[own] && l.Assumption == nil {
			continue
		}
		seen[own] = true
		id := fmt.Sprintf("%s:%d", file.Path, l.Line)
		team.Lessons = append(team.Lessons, TeamLesson{
			Lesson: Lesson{ID: id, Title: l.Title, Rule: l.Rule, Wrong: l.Wrong, Right: l.Right, Assumption: l.Assumption},
			Tags:   l.Tags,
		})
	}
	return team
}

// FormatTeamLessons returns lessons as YAML that can follow the line "lessons:" of a cf-eval.yaml.
func FormatTeamLessons(lessons []TeamLesson) ([]byte, error) {
	entries := make([]project.Lesson, len(lessons))
	for i, l := range lessons {
		entries[i] = project.Lesson{Title: l.Title, Rule: l.Rule, Wrong: l.Wrong, Right: l.Right, Assumption: l.Assumption, Tags: l.Tags}
	}
	return project.FormatLessons(entries)
}

// TeamFile returns the lessons of the cf-eval.yaml nearest to a database, inside the data root. The caller must not change them.
func (s *Service) TeamFile(ctx context.Context, databasePath string) (TeamFile, error) {
	place, found, err := s.snapshots.Nearest(databasePath, project.ConfigNames...)
	if err != nil || !found {
		return TeamFile{}, err
	}
	parsed := s.teamFiles.read(place)
	team := parsed.TeamFile
	if len(team.Lessons) == 0 {
		return team, nil
	}
	db, release, err := s.snapshots.Inspect(ctx, databasePath)
	if err != nil {
		return TeamFile{}, err
	}
	defer release()
	type unfitKey [sha256.Size]byte
	team.Unfit, err = snapshot.Fact(ctx, db, unfitKey(parsed.digest), func(conn *sandbox.Conn) ([]verb.Warning, error) {
		return unfitOf(conn, db, team.Lessons), ctx.Err()
	})
	return team, err
}

// unfitOf warns of each lesson that cannot act on a database. Databases that share a folder share
// its file, so several lessons that name no table of this one get a single warning.
func unfitOf(conn *sandbox.Conn, db *snapshot.Database, lessons []TeamLesson) []verb.Warning {
	var unfit, foreign []verb.Warning
	var places []string
	isTable := func(name string) bool { return db.Schema.Table(name) != nil }
	sound := vocabulary{}
	for i, l := range lessons {
		if i >= maxCompiled && l.Assumption == nil && sound.covers(l.Lesson) {
			continue
		}
		cause := misfit(conn, db, l.Lesson)
		switch {
		case cause == "":
			sound.add(l.Lesson)
		case slices.ContainsFunc(l.Names(), isTable):
			unfit = append(unfit, project.PassedOver(l.ID, cause))
		default:
			foreign = append(foreign, project.PassedOver(l.ID, cause))
			places = append(places, l.ID)
		}
	}
	if len(foreign) <= 1 {
		return append(unfit, foreign...)
	}
	named := strings.Join(places[:min(len(places), maxNamedEntries)], ", ")
	message := fmt.Sprintf("%d lessons name no table of this database, and are passed over: %s", len(places), named)
	return append(unfit, verb.Warning{Code: project.BadLesson, Message: message})
}

// vocabulary holds words of SQL, as they are written.
type vocabulary map[string]bool

func (v vocabulary) add(l Lesson) {
	for word := range l.words {
		v[word] = true
	}
}

func (v vocabulary) covers(l Lesson) bool {
	for word := range l.words {
		if !v[word] {
			return false
		}
	}
	return true
}

// words yields the keywords and names of a lesson's statements, roughly, and at a tenth of the cost of Names.
func (l Lesson) words(yield func(string) bool) {
	inText := false
	separates := func(r rune) bool {
		inText = inText != (r == '\'')
		return inText || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	for word := range strings.FieldsFuncSeq(l.Wrong+" "+l.Right, separates) {
		if !unicode.IsDigit(rune(word[0])) && !yield(word) {
			return
		}
	}
}

// Names returns the words of a lesson's SQL, in lower case. Its tables are among them.
func (l Lesson) Names() []string {
	text := l.Wrong + "\n" + l.Right
	if a := l.Assumption; a != nil {
		text = schema.Quote(a.Table) + " " + a.SQL
	}
	names, _ := syntax.Words(text)
	return names
}

// misfit says why a lesson cannot act on a database, or returns "".
func misfit(conn *sandbox.Conn, db *snapshot.Database, l Lesson) string {
	if l.Assumption != nil {
		rules, err := assume.Resolve(db.Schema, []assume.Assumption{*l.Assumption})
		if err != nil {
			return strings.Replace(verb.AsError(err).Message, "assumptions[0]", "assumption", 1)
		}
		holds, err := rules[0].Holds(conn, "")
		if failure := sandbox.AsFailure(err); failure != nil {
			return "assumption: " + failure.Message
		}
		if err == nil && !holds {
			return "today's data breaks " + rules[0].String()
		}
		return ""
	}
	if syntax.Normal(l.Wrong) == syntax.Normal(l.Right) {
		return "wrong and right are the same statement"
	}
	for _, side := range []struct{ key, sql string }{{"wrong", l.Wrong}, {"right", l.Right}} {
		statement, err := choice.Compile(conn, side.sql, db.Schema, choice.Options{Writes: true})
		if failure := sandbox.AsFailure(err); failure != nil {
			return side.key + ": " + failure.Message
		}
		if err == nil {
			statement.Stmt.Close()
		}
	}
	return ""
}

// After returns some lessons, followed by those of the file that say something else. It warns of the file's bad entries.
func (f TeamFile) After(first []Lesson, notes *verb.Notes) []Lesson {
	f.warn(notes)
	if len(f.Lessons) == 0 {
		return first
	}
	known := make(map[correction]bool, len(first))
	for _, l := range first {
		known[correction{l.Title, strings.TrimSpace(l.Wrong), strings.TrimSpace(l.Right)}] = true
	}
	all := append(make([]Lesson, 0, len(first)+len(f.Lessons)), first...)
	for _, l := range f.Lessons {
		if l.Assumption != nil || !known[correction{l.Title, l.Wrong, l.Right}] {
			all = append(all, l.Lesson)
		}
	}
	return all
}

func (f TeamFile) warn(notes *verb.Notes) {
	bad := slices.Concat(f.Unreadable, f.Unfit)
	for _, w := range bad[:min(len(bad), maxNamedEntries)] {
		notes.Warn(w.Code, "%s", w.Message)
	}
	if more := len(bad) - maxNamedEntries; more > 0 {
		notes.Warn(project.BadLesson, "%s: %d more lessons are passed over", f.Name, more)
	}
}

// withTeam returns a request's lessons, followed by those of the team's file. A request about a task names no database itself.
func (s *Service) withTeam(ctx context.Context, databasePath, taskID string, given []Lesson, notes *verb.Notes) ([]Lesson, error) {
	if taskID != "" {
		task, err := s.snapshots.Task(ctx, taskID)
		if err != nil {
			return nil, err
		}
		databasePath = task.DatabasePath
	}
	team, err := s.TeamFile(ctx, databasePath)
	if err != nil && taskID != "" {
		return given, ctx.Err() // A task has its snapshot, and outlives its file.
	}
	return team.After(given, notes), err
}

// teamCache keeps the last version of each file, since parsing a long one costs more than a draft does.
type teamCache struct{ byPath sync.Map }

type parsedTeamFile struct {
	TeamFile
	digest [sha256.Size]byte
	// info is nil if the file was too new for its time to tell a later change.
	info fs.FileInfo
}

// coarsestFileTime is the step of the clock of the slowest file systems.
const coarsestFileTime = 2 * time.Second

func (c *teamCache) read(place snapshot.Place) parsedTeamFile {
	cached, _ := c.byPath.Load(place)
	known, _ := cached.(parsedTeamFile)
	info, err := os.Stat(place.Path)
	if err != nil || time.Since(info.ModTime()) < coarsestFileTime {
		info = nil
	}
	if info != nil && known.info != nil && unchanged(known.info, info) {
		return known
	}
	text, err := cli.ReadFile(place.Path, verb.MaxRequestBytes)
	if err != nil {
		cause := strings.ReplaceAll(verb.AsError(err).Message, place.Path, place.Name)
		return parsedTeamFile{TeamFile: unreadableTeamFile(place.Name, verb.Errorf(verb.InvalidInput, "%s", cause))}
	}
	if digest := sha256.Sum256([]byte(place.Name + text)); digest != known.digest {
		known = parsedTeamFile{TeamFile: ParseTeamFile(place.Name, text), digest: digest}
	}
	known.info = info
	c.byPath.Store(place, known)
	return known
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// lessonsOf returns the lessons of the file of rules above a project's statement.
func lessonsOf(s workspace.Setting) []Lesson {
	return teamFileOf(s.ConfigFile).After(nil, new(verb.Notes))
}

// warnOfBadLessons names the entries of a project's files that cannot be read, or that fit none of the schemas below their file.
func warnOfBadLessons(ctx context.Context, settings []workspace.Setting, notes *verb.Notes) error {
	var files []*project.ConfigFile
	schemas := map[*project.ConfigFile][]*workspace.Database{}
	for _, s := range settings {
		if s.DB.Err != nil || slices.Contains(schemas[s.ConfigFile], s.DB) {
			continue
		}
		if schemas[s.ConfigFile] == nil {
			files = append(files, s.ConfigFile)
		}
		schemas[s.ConfigFile] = append(schemas[s.ConfigFile], s.DB)
	}
	for _, file := range files {
		team := teamFileOf(file)
		var err error
		if team.Unfit, err = unfitForAll(ctx, team.Lessons, schemas[file]); err != nil {
			return err
		}
		team.warn(notes)
	}
	return nil
}

func unfitForAll(ctx context.Context, lessons []TeamLesson, databases []*workspace.Database) ([]verb.Warning, error) {
	var unfit []verb.Warning
	for _, db := range databases {
		if len(lessons) == 0 {
			break
		}
		var left []TeamLesson
		_, err := sandbox.Run(ctx, db.Image, sandbox.Options{}, func(conn *sandbox.Conn) (struct{}, error) {
			unfit = nil
			for _, l := range lessons {
				if cause := misfit(conn, db.Database, l.Lesson); cause != "" {
					left = append(left, l)
					unfit = append(unfit, project.PassedOver(l.ID, cause))
				}
			}
			return struct{}{}, nil
		})
		if err != nil {
			return nil, err
		}
		lessons = left
	}
	return unfit, nil
}

// InTeamFile reports whether a lesson's id is a file and a line.
func (l Lesson) InTeamFile() bool { return strings.Contains(l.ID, ":") }
