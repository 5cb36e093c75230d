package evaluate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

const (
	// oldCannotRun is the reason of a check that the old statement kept from starting.
	oldCannotRun = "invalid_reference"
	// valuesUnseen is that of one whose verdict depends on callers that are out of sight.
	valuesUnseen = "values_unseen"
	skipIt       = "If it is for another database, list it under skip in cf-eval.yaml."
	readIt       = "There is nothing to compare with, so read the change; --accept then records it."
)

// diffJob is the work on one statement of the new version.
type diffJob struct {
	*Change
	workspace.Setting
	oldDB *workspace.Database
	// upgradeOnce returns the step from the old schema to the new, which is then in upgrade. That is nil if there is none.
	upgradeOnce func() (*upgrade.Upgrade, error)
	upgrade     *upgrade.Upgrade
	reach       upgrade.Reach
	// optional names the parameters that were never NULL, and now may be.
	optional []string
	// filled are old columns that are taken to hold no NULL, since to fill one is no change of an unedited statement.
	filled    []*schema.Column
	request   *DiffRequest
	workspace *workspace.Workspace
	service   *Service
	// showsMore is set if the edit adds nothing but stored columns to the result of a query that does not group.
	showsMore bool
	// reported is set unless the statement turns out to be as it was.
	reported bool
}

func (j *diffJob) run(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			j.reported, j.Verdict, j.Error = true, nil, verb.Panicked(ctx, "the check", cause)
		}
	}()
	work := j.compare
	if j.Kind == StatementAdded {
		work = j.review
	}
	if err := work(ctx); err != nil {
		j.reported, j.Verdict, j.Error = true, nil, j.workspace.Tidy(err)
	}
}

// review looks at a statement that was added.
func (j *diffJob) review(ctx context.Context) error {
	j.reported = true
	if j.DB.Err != nil {
		return j.DB.Err
	}
	_, err := upgrade.Compile(ctx, j.DB.Database, j.After.SQL)
	if failure := sandbox.AsFailure(err); failure != nil && isFaulty(failure, j.After.SQL) {
		hint := j.DB.Hint(failure)
		if j.After.InProgram && failure.Unknown.Kind == sandbox.TableName {
			hint = strings.TrimSpace(hint + " " + skipIt)
		}
		return verb.Errorf(verb.InvalidInput, "the statement does not compile: %s", failure.Message).WithHint(hint)
	}
	j.Schema = j.DB.Schema
	j.warnOfShifts()
	j.audit(ctx)
	return nil
}

// limitedWrite matches what only some builds of SQLite take: an UPDATE or a DELETE with a LIMIT.
var limitedWrite = regexp.MustCompile(`(?is)^(?:update|delete)\b.*\blimit\b`)

// isFaulty reports whether a statement would not compile in its application either, which may have
// functions, modules and a build of SQLite of its own.
func isFaulty(failure *sandbox.Failure, sql string) bool {
	near := strings.ToLower(failure.Message)
	if limitedWrite.MatchString(sql) && (strings.HasPrefix(near, `near "limit"`) || strings.HasPrefix(near, `near "order"`)) {
		return false
	}
	kind := failure.Unknown.Kind
	return failure.Reason == sandbox.QueryFailed && (kind == "" || kind == sandbox.TableName || kind == sandbox.ColumnName)
}

// take adds warnings, but for those about the schema, which the report has once, and the advice on parameters, which a review pairs.
func (j *diffJob) take(warnings []verb.Warning) {
	for _, w := range warnings {
		ofSchema := slices.Contains(j.DB.Warnings(), w) || j.upgrade != nil && slices.Contains(j.oldDB.Warnings(), w)
		if !ofSchema && w.Code != "parameters_differ" {
			j.Warn(w.Code, "%s", w.Message)
		}
	}
}

// compare looks at a statement that both versions have.
func (j *diffJob) compare(ctx context.Context) (err error) {
	edited := !sameText(j.Before.SQL, j.After.SQL) || j.callers().old != j.callers().now ||
		align.ValuesMoved(j.Before.Calls, j.After.Calls)
	if j.upgrade, err = j.upgradeOnce(); err != nil {
		return err
	}
	if !edited && (j.After.MayBeStep || j.upgrade == nil && j.DB.SameSchema(j.oldDB)) {
		return nil
	}
	if edited && j.After.Pieces != j.Before.Pieces && j.Before.File == j.File && j.Before.Name == j.Name {
		return nil // A clause may have moved between it and them. Its function is named as not reviewed.
	}
	if j.DB.Err != nil {
		return j.DB.Err
	}
	j.Schema, j.reported = j.DB.Schema, edited
	if j.Before.File != j.File {
		j.MovedFrom = j.Before.File
	}
	if j.Before.Name != j.Name {
		j.RenamedFrom = j.Before.Name
	}
	old, now, err := j.compile(ctx)
	if err != nil || old == nil {
		return err
	}
	if !edited && !j.reach.Alters() {
		if len(j.reach.Converted) == 0 {
			return nil
		}
		j.filled = j.reach.Converted
	}
	for _, c := range j.reach.Converted {
		j.SchemaChanges = append(j.SchemaChanges, "the values of "+c.String())
	}
	switch err := j.compareVersions(ctx, old, now); {
	case sandbox.AsFailure(err) != nil:
		j.stop(sandbox.AsFailure(err).Reason, "the two cannot be compared: "+sandbox.AsFailure(err).Message, readIt)
	case err != nil && verb.AsError(err).Code == oldCannotRun:
		j.stop(oldCannotRun, "the old statement does not finish: "+verb.AsError(err).Message, readIt)
	case err != nil:
		return err
	}
	// A statement that is as it was, and does as it did, has not changed.
	j.reported = edited || j.Status != Pass || len(j.Views)+len(j.Extends)+len(j.Renamed) > 0 || j.Moved
	if edited {
		j.warnOfShifts()
		j.audit(ctx)
	}
	return nil
}

// compile compiles each version on its own schema, and finds what the upgrade means to them.
// If one does not compile, it gives the verdict and returns nil.
func (j *diffJob) compile(ctx context.Context) (old, now *upgrade.Usage, err error) {
	c := j.callers()
	if j.upgrade == nil {
		j.oldDB = j.DB
	}
	oldSQL, newSQL := align.WithoutShuffle(j.Before.SQL, j.After.SQL)
	old, oldErr := upgrade.Compile(ctx, j.oldDB.Database, c.old.Run(oldSQL))
	now, err = upgrade.Compile(ctx, j.DB.Database, c.now.Run(newSQL))
	if failure := sandbox.AsFailure(err); failure != nil {
		j.reported = j.reported || oldErr == nil
		j.Broken = oldErr == nil && isFaulty(failure, j.After.SQL)
		j.stop(failure.Reason, "the new statement "+obstacle(failure)+": "+failure.Message, j.hint(failure))
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if sandbox.AsFailure(oldErr) != nil && j.upgrade != nil {
		// The old schema may have lagged behind its statements.
		j.upgrade = nil
		return j.compile(ctx)
	}
	if failure := sandbox.AsFailure(oldErr); failure != nil {
		j.stop(oldCannotRun, "the old statement "+obstacle(failure)+": "+failure.Message, readIt)
		return nil, nil, nil
	}
	if oldErr == nil && j.upgrade != nil {
		j.noteReach(old, now)
	}
	return old, now, oldErr
}

func (j *diffJob) noteReach(old, now *upgrade.Usage) {
	j.reach = j.upgrade.Reach(old, now)
	j.SchemaChanges, j.Definitions = j.reach.Redefined, j.reach.Definitions
	j.Redefined = align.Views(old.Views(), j.oldDB.Schema, j.DB.Schema)
	for _, v := range j.Redefined {
		j.Views = append(j.Views, v.Name)
	}
}

// obstacle tells SQL that SQLite refuses from what only a check does, such as a PRAGMA or ORDER BY random().
func obstacle(failure *sandbox.Failure) string {
	if failure.Reason == sandbox.QueryFailed {
		return "does not compile"
	}
	return "cannot be checked"
}

// hint says what to do about a new statement that cannot be run.
func (j *diffJob) hint(failure *sandbox.Failure) string {
	hint := j.DB.Hint(failure)
	switch {
	case j.Broken:
		return hint
	case failure.Reason == sandbox.QueryFailed:
		return strings.TrimSpace(hint +
			" Nor did the old one compile. If this is not the application's whole schema, give that with --database-path.")
	}
	return cmp.Or(hint, readIt)
}

// stop gives the verdict on a pair that cannot be run.
func (j *diffJob) stop(reason, message, hint string) {
	check := Check{CaseID: "snapshot", Name: "snapshot", Status: Unfinished, Reason: reason, Message: message, Hint: hint}
	j.Verdict, j.Original = &Verdict{Status: Inconclusive, Checks: []Check{check}}, Unfinished
}
