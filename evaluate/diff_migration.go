package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// migrationJob checks one migration that a change adds or edits.
type migrationJob struct {
	*Change
	service   *Service
	workspace *workspace.Workspace
	request   MigrationRequest
	file      snapshot.Migration
	// before returns the database that it runs on.
	before func(context.Context) (*snapshot.Database, error)
}

// migrationPlanner finds the migrations of a change.
type migrationPlanner struct {
	service   *Service
	workspace *workspace.Workspace
	request   DiffRequest
	// old are the migrations of the old version, if oldKnown.
	old         []snapshot.Migration
	oldKnown    bool
	turnsKeysOn func() (bool, error)
	jobs        []*migrationJob
}

// planMigrations makes a job of each migration that the old version lacks, or has with other statements.
func (s *Service) planMigrations(
	ctx context.Context, w *workspace.Workspace, request DiffRequest, old []ProjectStatement, settings []workspace.Setting,
) ([]*migrationJob, error) {
	if len(settings) == 0 && w.NamesMigrations() {
		setting, err := w.MigrationSetting(ctx, request.ProjectRules)
		if err != nil {
			return nil, err
		}
		settings = []workspace.Setting{setting}
	}
	var lists [][]string
	isNew := func(entries []string) bool {
		known := slices.ContainsFunc(lists, func(other []string) bool { return slices.Equal(other, entries) })
		if !known {
			lists = append(lists, entries)
		}
		return !known
	}
	settings = slices.DeleteFunc(slices.Clone(settings), func(setting workspace.Setting) bool { return !isNew(setting.Migrations) })
	for _, statement := range old {
		isNew(statement.Schema) // The folder may have moved.
	}
	p := &migrationPlanner{service: s, workspace: w, request: request}
	p.turnsKeysOn = sync.OnceValues(func() (bool, error) { return w.Disk.TurnsKeysOn(ctx) })
	p.old, p.oldKnown = w.OldMigrations(ctx, lists)
	for _, setting := range settings {
		if err := p.plan(ctx, setting); err != nil {
			return nil, err
		}
	}
	return p.jobs, nil
}

func (p *migrationPlanner) plan(ctx context.Context, setting workspace.Setting) error {
	w := p.workspace
	db := w.Open(ctx, w.After, setting.Migrations)
	if db.Err != nil && db != setting.DB {
		return db.Err
	} else if db.Err != nil {
		return nil // Each statement on that schema reports it.
	}
	rules := setting.ConfigFile.With(p.request.ProjectRules)
	files := db.Migrations()
	var upgrades []snapshot.Migration
	for place, file := range files {
		was, existed := p.workspace.Predecessor(p.old, file)
		planned := slices.ContainsFunc(p.jobs, func(j *migrationJob) bool { return j.File == file.File })
		if !file.Versioned || file.Program && !file.MayChangeSchema || planned || p.unchanged(file, was, existed) {
			continue
		}
		j := &migrationJob{Change: migrationChange(file), service: p.service, workspace: w, file: file}
		j.before = func(ctx context.Context) (*snapshot.Database, error) { return db.Before(ctx, place) }
		if existed {
			j.Before = &ProjectStatement{Name: file.File, File: was.File, Line: 1, SQLLine: 1, SQL: was.SQL}
			j.Warn("migration_edited", "the old version has this migration, and a database that has run it will not run it again")
		} else if slices.ContainsFunc(files[place+1:], p.wasThere) {
			j.Warn("migration_out_of_order",
				"it sorts before a migration that the old version has, so existing databases run it later than new ones, or never")
		}
		if file.Upgrade {
			j.before, upgrades = upgraded(w.Open(ctx, w.Before, setting.Migrations), upgrades), append(upgrades, file)
		}
		keys, err := p.foreignKeys(file, rules.ForeignKeys)
		if err != nil {
			return err
		}
		j.request = MigrationRequest{
			MigrationSQL: file.SQL, Assumptions: rules.Assumptions, Transaction: file.Transaction, ForeignKeys: keys,
			Seed: p.request.Seed, Effort: p.request.Effort,
		}
		p.jobs = append(p.jobs, j)
	}
	return nil
}

func migrationChange(file snapshot.Migration) *Change {
	return &Change{
		ChangeReply: ChangeReply{File: file.File, Line: 1, Name: file.File, Kind: MigrationChanged},
		After:       &ProjectStatement{Name: file.File, File: file.File, Line: 1, SQLLine: 1, SQL: file.SQL},
	}
}

func (p *migrationPlanner) wasThere(file snapshot.Migration) bool {
	_, existed := p.workspace.Predecessor(p.old, file)
	return existed && file.Versioned
}

// unchanged reports whether a migration runs just as it did.
func (p *migrationPlanner) unchanged(file, was snapshot.Migration, existed bool) bool {
	switch {
	case !existed:
		return !p.oldKnown && p.workspace.GoneOrUnchanged(file.File)
	case file.Program:
		return was.File != file.File || p.workspace.GoneOrUnchanged(file.File)
	}
	sameMode := file.Transaction == nil || was.Transaction == nil || *file.Transaction == *was.Transaction
	return sameMode && (file.SQL == was.SQL || syntax.Normal(file.SQL) == syntax.Normal(was.SQL))
}

// foreignKeys settles whether they are enforced at the start: by the project's rules, or else by the tool.
// Nil leaves both to be tried.
func (p *migrationPlanner) foreignKeys(file snapshot.Migration, ruled *bool) (*bool, error) {
	if ruled != nil || file.ForeignKeys == nil || *file.ForeignKeys {
		return cmp.Or(ruled, file.ForeignKeys), nil
	}
	if on, err := p.turnsKeysOn(); on || err != nil {
		return nil, err
	}
	return file.ForeignKeys, nil
}

// upgraded returns the old version's database after some migrations, for those that are no part of building the new one.
func upgraded(old *workspace.Database, earlier []snapshot.Migration) func(context.Context) (*snapshot.Database, error) {
	return func(ctx context.Context) (*snapshot.Database, error) {
		db := old.Database
		for i := 0; i < len(earlier) && old.Err == nil; i++ {
			script, err := migration.Parse(earlier[i].File, earlier[i].SQL)
			if err != nil {
				return nil, err
			}
			image, err := script.Apply(ctx, db.Image, sandbox.Options{Limits: db.Limits}, migration.Mode{})
			if err != nil {
				return nil, verb.Errorf(verb.InvalidInput, "an earlier migration does not run: %v", err)
			}
			if db, err = db.Next(ctx, image); err != nil {
				return nil, err
			}
		}
		return db, old.Err
	}
}

func (j *migrationJob) run(ctx context.Context) {
	reply, err := j.check(ctx)
	if err != nil {
		j.Error = j.workspace.Tidy(err)
		return
	}
	j.Verdict, j.MigrationFindings = &Verdict{Status: reply.Status, Checks: []Check{}}, &reply.MigrationFindings
	j.Warnings = append(j.Warnings, reply.Warnings...)
	if len(reply.Harms) > 0 {
		j.Line = max(1, reply.Harms[0].Line)
	}
}

func (j *migrationJob) check(ctx context.Context) (MigrationReply, error) {
	switch none := (MigrationFindings{Harms: []Harm{}, Modes: []MigrationMode{}}); {
	case j.file.Upgrade && j.Before != nil:
		none.Unfinished = &Unchecked{migrationNotRun, "the schema that it upgrades is in neither version, so read the edit yourself"}
		return MigrationReply{Status: Inconclusive, MigrationFindings: none}, nil
	case j.file.Program:
		none.Unfinished = &Unchecked{migrationNotRun, "it is a program, which cannot be run, so read it yourself"}
		return MigrationReply{Status: Inconclusive, MigrationFindings: none}, nil
	}
	before, err := j.before(ctx)
	if err != nil {
		return MigrationReply{}, err
	}
	j.Schema = before.Schema
	j.request.DatabasePath = j.workspace.Adopt(before, fmt.Sprintf("before %q", j.File)).Path
	// The project's assumptions are written for its newest schema.
	j.request.Assumptions = slices.DeleteFunc(slices.Clone(j.request.Assumptions), func(a assume.Assumption) bool {
		return before.CheckAssumptions(ctx, []assume.Assumption{a}, value.Environment{Now: time.Now()}) != nil
	})
	reply, err := j.service.checkMigration(ctx, j.File, j.request)
	if before.FromScripts() {
		forgetToday(&reply.MigrationFindings)
	}
	// What the build left out is said once, for the review as a whole.
	reply.Warnings = slices.DeleteFunc(reply.Warnings, func(w verb.Warning) bool { return slices.Contains(before.Warnings(), w) })
	return reply, err
}

// forgetToday leaves out the counts on rows that earlier migrations seed, which are nobody's data.
func forgetToday(found *MigrationFindings) {
	found.Today = nil
	for i := range found.Harms {
		found.Harms[i].RowsToday = nil
	}
}
