package memory

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Gather returns the stored lessons that statements on a database are held to, for package evaluate
// to try: the database's own, and the hazards that were learned on others. A suspended lesson is left out.
//
// Given a task, it first counts the reference against each lesson that applies to it. Otherwise it stores nothing.
func (s *Store) Gather(ctx context.Context, request GatherRequest) (GatherReply, error) {
	db, err := s.databaseOf(ctx, request.DatabasePath, request.TaskID)
	if err != nil {
		return GatherReply{}, err
	}
	reply := GatherReply{DatabasePath: request.DatabasePath, TaskID: request.TaskID}
	if request.TaskID != "" {
		if err := s.weighReference(ctx, db, &reply.Notes); err != nil {
			return GatherReply{}, err
		}
	}
	stored, err := s.gather(ctx, db)
	reply.Lessons = append([]evaluate.Lesson{}, stored...)
	return reply, err
}

// gatherCache spares a server the reading of every lesson for each draft.
type gatherCache struct {
	sync.Mutex
	revision int64
	homes    []home
	// lessons are kept by the homes that a database turned out to be.
	lessons map[string][]evaluate.Lesson
}

// gather returns the lessons that act on a database, most trusted first. The caller must not change them.
func (s *Store) gather(ctx context.Context, db database) (lessons []evaluate.Lesson, err error) {
	if s.file.Missing() {
		return nil, nil
	}
	if err := s.upgrade(ctx); err != nil {
		return nil, err
	}
	cache := &s.gathered
	cache.Lock()
	defer cache.Unlock()
	err = s.file.Read(ctx, func(tx *sql.Tx) error {
		if err := cache.refresh(ctx, tx); err != nil {
			return err
		}
		own := slices.DeleteFunc(slices.Clone(cache.homes), func(h home) bool { return !db.is(h) })
		key := fmt.Sprintf("%q", own)
		var known bool
		if lessons, known = cache.lessons[key]; known {
			return nil
		}
		if lessons, err = readActing(ctx, tx, own); err == nil {
			cache.lessons[key] = lessons
		}
		return err
	})
	return lessons, err
}

// refresh empties the cache if any process has changed a lesson.
func (c *gatherCache) refresh(ctx context.Context, tx *sql.Tx) error {
	var revision int64
	if err := tx.QueryRowContext(ctx, `SELECT number FROM revision`).Scan(&revision); err != nil || revision == c.revision {
		return err
	}
	homes, err := state.Select(ctx, tx, func(h *home) []any { return []any{&h.name, &h.location} },
		`SELECT DISTINCT database_path, location FROM contents WHERE database_path NOT NULL`)
	if err != nil {
		return err
	}
	c.revision = revision
	c.homes = homes
	c.lessons = map[string][]evaluate.Lesson{}
	return nil
}

// readActing returns each distinct content of some homes, and then the best lesson on each hazard that they lack.
func readActing(ctx context.Context, tx *sql.Tx, homes []home) ([]evaluate.Lesson, error) {
	const rank = `objections, confirmations DESC, contents.sequence DESC`
	acts := `confirmed AND status = 'active' AND NOT ` + isSuspended
	type row struct {
		lesson  lesson
		content content
	}
	fields := func(r *row) []any {
		return append(r.content.fields(), &r.lesson.LessonID, &r.lesson.Title, &r.lesson.rule)
	}
	pairs := [][2]string{}
	for _, h := range homes {
		pairs = append(pairs, [2]string{h.name, h.location})
	}
	list, err := verb.Marshal(pairs)
	if err != nil {
		return nil, err
	}
	const from = `SELECT ` + contentColumns + `, id, title, rule FROM contents JOIN lessons ON lessons.sequence = lesson `
	own, err := state.Select(ctx, tx, fields, from+`WHERE `+acts+`
		AND (database_path, location) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?)) ORDER BY `+rank, string(list))
	if err != nil {
		return nil, err
	}
	general, err := state.Select(ctx, tx, fields, from+`WHERE contents.sequence IN (SELECT first FROM (
		SELECT first_value(contents.sequence) OVER (PARTITION BY hazard ORDER BY `+rank+`) AS first
		FROM contents JOIN lessons ON lessons.sequence = lesson WHERE hazard <> '' AND `+acts+`)) ORDER BY `+rank)
	if err != nil {
		return nil, err
	}

	var lessons []evaluate.Lesson
	type fix struct{ id, failing, passing string }
	fixes, hazards := map[fix]bool{}, map[string]bool{}
	for _, r := range own {
		f := fix{r.lesson.LessonID, r.content.failing, r.content.passing}
		if !fixes[f] || r.content.assumption != nil {
			lessons = append(lessons, r.lesson.acting(r.content))
		}
		fixes[f] = true
		// With no known home, the pair may well not resolve here.
		hazards[r.content.hazard] = hazards[r.content.hazard] || r.content.home.name != ""
	}
	for _, r := range general {
		if !hazards[r.content.hazard] {
			lessons = append(lessons, r.lesson.actingElsewhere(r.content))
		}
	}
	return lessons, nil
}

// gatherAll adds the lessons of the team's file to the stored ones.
func (s *Store) gatherAll(ctx context.Context, db database, notes *verb.Notes) ([]evaluate.Lesson, evaluate.TeamFile, error) {
	stored, err := s.gather(ctx, db)
	if err != nil || !db.onDisk() {
		return stored, evaluate.TeamFile{}, err
	}
	team, err := s.attempts.TeamFile(ctx, db.path)
	return team.After(stored, notes), team, err
}
