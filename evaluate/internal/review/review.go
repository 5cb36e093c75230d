package review

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Diff reviews a change. A statement that cannot be checked has its own error, and the rest go on.
func Diff(ctx context.Context, config snapshot.Config, request Request) (Report, error) {
	if _, err := (snapshot.Options{Tolerance: request.Tolerance, Parameters: request.Parameters}).Rules(); err != nil {
		return Report{}, err
	}
	w, err := NewWorkspace(config)
	if err != nil {
		return Report{}, err
	}
	defer w.Close()
	report, err := w.diff(ctx, request)
	if err != nil {
		return Report{}, w.tidy(err)
	}
	return report, nil
}

func (w *Workspace) diff(ctx context.Context, request Request) (Report, error) {
	var report Report
	if err := w.openVersions(ctx, request); err != nil {
		return report, err
	}
	if err := w.choose(ctx, request.Files); err != nil {
		return report, err
	}
	old, now, err := w.readBoth(ctx)
	if err != nil {
		return report, err
	}
	accepted, err := w.readAccepted(ctx)
	if err != nil {
		return report, err
	}
	report.Notes = now.Notes
	w.setAsideUnreadable(old, now, &report)
	report.Statements = len(now.Statements)
	settings, err := w.settings(ctx, now.Statements, request.Rules, &report.Notes)
	if err != nil {
		return report, err
	}
	jobs := w.plan(ctx, request, old.Statements, now.Statements, settings, &report)
	if err := runAll(ctx, jobs); err != nil {
		return report, err
	}
	for _, j := range jobs {
		if j.reported {
			report.Changes = append(report.Changes, j.Change)
		}
	}
	for _, c := range report.Changes {
		c.OK, c.Accepted = c.Error == nil, accepted.cover(c)
	}
	slices.SortStableFunc(report.Changes, func(a, b *Change) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	if request.Accept {
		err = w.accept(ctx, &report, now.Statements)
	}
	return report, err
}

// readBoth reads the two versions. An old one without a usable configuration is read by the new one's.
func (w *Workspace) readBoth(ctx context.Context) (old, now *project.Project, err error) {
	now, packages, err := w.readNew(ctx)
	if err != nil {
		return nil, nil, err
	}
	if own, err := w.before.Packages(ctx, w.selection); err == nil && len(own) > 0 {
		packages = own
	}
	if old, err = w.before.Project(ctx, packages, w.selection); err != nil {
		return nil, nil, err
	}
	for _, queries := range now.Missing {
		if had, err := w.before.Has(ctx, queries); !had {
			return nil, nil, cmp.Or(err, errMissing(queries))
		}
	}
	if len(old.Statements)+len(now.Statements)+len(now.Unreadable) == 0 {
		return nil, nil, errNoStatement
	}
	return old, now, nil
}

// setAsideUnreadable reports each file that changed and cannot be read in one version,
// so that its statements in the other do not pass for added or removed.
func (w *Workspace) setAsideUnreadable(old, now *project.Project, report *Report) {
	faults := maps.Clone(old.Unreadable)
	maps.Copy(faults, now.Unreadable)
	for _, file := range slices.Sorted(maps.Keys(faults)) {
		if fault := w.tidy(faults[file]); w.goneOrUnchanged(file) {
			report.Warn("file_skipped", "%s", fault.Message)
		} else {
			report.Changes = append(report.Changes, &Change{Reply: Reply{File: file, Line: 1, Name: file, Kind: Changed, Error: fault}})
		}
	}
	for _, p := range []*project.Project{old, now} {
		p.Statements = slices.DeleteFunc(p.Statements, func(s project.Statement) bool { return faults[s.File] != nil })
	}
}

func (w *Workspace) goneOrUnchanged(file string) bool {
	if info, err := os.Lstat(w.after.Path(file)); err != nil || !info.Mode().IsRegular() {
		return os.IsNotExist(err)
	}
	before, errBefore := os.ReadFile(w.before.Path(file))
	after, errAfter := os.ReadFile(w.after.Path(file))
	return errBefore == nil && errAfter == nil && bytes.Equal(before, after)
}

// plan makes a job of each statement that may have changed, and reports those that were removed.
func (w *Workspace) plan(ctx context.Context, request Request, old, now []project.Statement, settings []setting, report *Report) []*job {
	var jobs []*job
	newJob := func(k int, kind Kind) *job {
		j := &job{Change: about(&now[k], kind), setting: settings[k], request: &request, workspace: w}
		j.After, jobs = &now[k], append(jobs, j)
		return j
	}
	partners := match(old, now)
	views := map[[2]*database][]align.View{}
	for i, k := range partners {
		if k == align.Unpaired {
			continue
		}
		j := newJob(k, Changed)
		j.Before, j.oldDB = &old[i], w.open(ctx, w.before, old[i].Schema)
		both := [2]*database{j.oldDB, j.db}
		if _, known := views[both]; !known && j.oldDB.err == nil && j.db.err == nil {
			views[both] = align.Views(j.oldDB.Schema, j.db.Schema)
			warnOfTriggers(j.oldDB.Schema, j.db.Schema, &report.Notes)
		} else if j.oldDB.err != nil && j.db.err == nil {
			report.Warn("old_schema_unreadable", "changed views cannot be found, because in the old version %s", w.tidy(j.oldDB.err).Message)
		}
		j.views = views[both]
		if was, is := old[i].Command, now[k].Command; was == ":one" && is == ":many" || was == ":many" && is == ":one" {
			report.Warn("command_changed", "%s was %s and is now %s; only its SQL is compared", j.Name, was, is)
		}
	}
	removed, added := align.Leftovers(partners, len(now))
	for _, k := range added {
		if !now[k].Defines() {
			newJob(k, Added)
		}
	}
	for _, i := range removed {
		if !old[i].Defines() {
			c := about(&old[i], Removed)
			c.Before, report.Changes = &old[i], append(report.Changes, c)
		}
	}
	return jobs
}

func about(s *project.Statement, kind Kind) *Change {
	return &Change{Reply: Reply{File: s.File, Line: s.Line, Name: s.Name, Kind: kind}}
}

// runAll works on all cores. Its error says that the work was called off.
func runAll(ctx context.Context, jobs []*job) error {
	var next, done atomic.Int64
	var workers sync.WaitGroup
	quiet := verb.WithProgress(ctx, func(string, int, int) {}) // The stages of many checks at once say nothing.
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1); int(i) <= len(jobs) && ctx.Err() == nil; i = next.Add(1) {
				jobs[i-1].run(quiet)
				verb.Progress(ctx, "statements", int(done.Add(1)), len(jobs))
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}
