package evaluate

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/match"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Diff reviews a change. A statement that cannot be checked has its own error, and the rest go on.
// Old versions are copied to the temporary folder, so the service's snapshots must not be confined to a data root.
func (s *Service) Diff(ctx context.Context, request DiffRequest) (DiffReply, error) {
	if _, err := (snapshot.Options{Tolerance: request.Tolerance, Parameters: request.Parameters}).Rules(); err != nil {
		return DiffReply{}, err
	}
	w, err := workspace.New(s.snapshots, request.Folder)
	if err != nil {
		return DiffReply{}, err
	}
	defer w.Close()
	report, err := s.within(w).diff(ctx, w, request)
	if err != nil {
		return DiffReply{}, w.Tidy(err)
	}
	return report, nil
}

func (s *Service) diff(ctx context.Context, w *workspace.Workspace, request DiffRequest) (DiffReply, error) {
	var report DiffReply
	versions := workspace.Versions{Base: request.Base, Head: request.Head, Before: request.Before, After: request.After}
	if err := w.OpenVersions(ctx, versions); err != nil {
		return report, err
	}
	if err := w.Choose(request.paths()); err != nil {
		return report, err
	}
	old, now, err := w.ReadBoth(ctx)
	if w.OnlyMigrations(err) {
		old, now, err = &project.Project{Unreadable: map[string]error{}}, &project.Project{}, nil
	}
	if err != nil {
		return report, err
	}
	intended, err := readAccepted(ctx, w)
	if err != nil {
		return report, err
	}
	report.Notes = now.Notes
	setAsideUnreadable(w, old, now, &report)
	report.Statements = len(now.Statements)
	settings, err := w.Settings(ctx, now.Statements, request.ProjectRules, &report.Notes)
	if err != nil {
		return report, err
	}
	if err := warnOfBadLessons(ctx, settings, &report.Notes); err != nil {
		return report, err
	}
	jobs := s.planDiff(ctx, w, request, old.Statements, now.Statements, settings, &report)
	migrations, err := s.planMigrations(ctx, w, request, old.Statements, settings)
	if err != nil {
		return report, err
	}
	var work []func(context.Context)
	for _, j := range migrations {
		work, report.Changes = append(work, j.run), append(report.Changes, j.Change)
	}
	for _, j := range jobs {
		work = append(work, j.run)
	}
	if err := runJobs(ctx, work); err != nil {
		return report, err
	}
	if err := s.reviewLessons(ctx, jobs); err != nil {
		return report, err
	}
	for _, j := range jobs {
		if j.reported {
			report.Changes = append(report.Changes, j.Change)
		}
	}
	for _, c := range report.Changes {
		c.OK, c.Accepted = c.Error == nil, c.Acceptable() && intended.Covers(c.entry())
	}
	slices.SortStableFunc(report.Changes, byPlace)
	if report.NotReviewed, err = w.Gaps(ctx, old, now); err != nil {
		return report, err
	}
	if request.Accept {
		err = accept(ctx, w, &report, now.Statements)
	}
	return report, err
}

// byPlace puts migrations first, in the order in which they run, and statements by file and line.
func byPlace(a, b *Change) int {
	switch {
	case a.Kind == MigrationChanged && b.Kind == MigrationChanged:
		return 0
	case a.Kind == MigrationChanged:
		return -1
	case b.Kind == MigrationChanged:
		return 1
	}
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line)
}

// setAsideUnreadable reports each file that changed and cannot be read in one version,
// so that its statements in the other do not pass for added or removed.
func setAsideUnreadable(w *workspace.Workspace, old, now *project.Project, report *DiffReply) {
	faults := maps.Clone(old.Unreadable)
	maps.Copy(faults, now.Unreadable)
	for _, file := range slices.Sorted(maps.Keys(faults)) {
		if fault := w.Tidy(faults[file]); w.GoneOrUnchanged(file) {
			report.Warn("file_skipped", "%s", fault.Message)
		} else {
			report.Changes = append(report.Changes,
				&Change{ChangeReply: ChangeReply{File: file, Line: 1, Name: file, Kind: StatementChanged, Error: fault}})
		}
	}
	for _, p := range []*project.Project{old, now} {
		p.Statements = slices.DeleteFunc(p.Statements, func(s project.Statement) bool { return faults[s.File] != nil })
	}
}

// planDiff makes a job of each statement that may have changed, and reports those that were removed.
func (s *Service) planDiff(
	ctx context.Context, w *workspace.Workspace, request DiffRequest, old, now []project.Statement, settings []workspace.Setting, report *DiffReply,
) []*diffJob {
	var jobs []*diffJob
	newJob := func(k int, kind ChangeKind) *diffJob {
		j := &diffJob{Change: changeOf(&now[k], kind), Setting: settings[k], service: s, request: &request, workspace: w}
		j.After, jobs = &now[k], append(jobs, j)
		return j
	}
	partners := match.Statements(old, now)
	steps := upgrades{}
	for i, k := range partners {
		if k == align.Unpaired {
			continue
		}
		j := newJob(k, StatementChanged)
		j.Before, j.oldDB = &old[i], w.Open(ctx, w.Before, old[i].Schema)
		j.upgradeOnce = steps.of(ctx, w, j.oldDB, j.Setting)
		if j.oldDB.Err != nil && j.DB.Err == nil {
			report.Warn("old_schema_unreadable",
				"both versions run on the new schema, because in the old version %s", w.Tidy(j.oldDB.Err).Message)
		}
	}
	removed, added := align.Leftovers(partners, len(now))
	for _, k := range added {
		if !now[k].Defines() {
			newJob(k, StatementAdded)
		}
	}
	for _, i := range removed {
		if !old[i].Defines() {
			c := changeOf(&old[i], StatementRemoved)
			c.Before, report.Changes = &old[i], append(report.Changes, c)
		}
	}
	return jobs
}

func changeOf(s *project.Statement, kind ChangeKind) *Change {
	return &Change{ChangeReply: ChangeReply{File: s.File, Line: s.Line, Name: s.Name, Kind: kind}}
}

// runJobs works on all cores. Its error says that the work was called off.
func runJobs(ctx context.Context, jobs []func(context.Context)) error {
	var done atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	quiet := verb.WithProgress(ctx, func(string, int, int) {}) // The stages of many checks at once say nothing.
	for _, job := range jobs {
		workers.Go(func() error {
			if ctx.Err() == nil {
				job(quiet)
				verb.Progress(ctx, "statements", int(done.Add(1)), len(jobs))
			}
			return ctx.Err()
		})
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}
