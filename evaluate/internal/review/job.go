package review

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const (
	// oldCannotRun is the reason of a check that the old statement kept from starting.
	oldCannotRun = "invalid_reference"
	readIt       = "There is nothing to compare with, so read the change; --accept then records it."
)

// job is the work on one statement of the new version.
type job struct {
	*Change
	setting
	oldDB *database
	// views are all that the change redefined.
	views     []align.View
	request   *Request
	workspace *Workspace
	// reported is set unless the statement turns out to be as it was.
	reported bool
}

func (j *job) run(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			// The value of a panic could quote a row, so only its type is logged.
			zerolog.Ctx(ctx).Error().Type("panic", cause).Bytes("stack", debug.Stack()).Msg("internal error")
			j.reported, j.Verdict, j.Error = true, nil, verb.Errorf("internal_error", "the check failed through a fault of its own; the log has the stack")
		}
	}()
	work := j.compare
	if j.Kind == Added {
		work = j.audit
	}
	if err := work(ctx); err != nil {
		j.reported, j.Verdict, j.Error = true, nil, j.workspace.tidy(err)
	}
}

// audit never fails the review: there is nothing that the statement could be wrong against.
func (j *job) audit(ctx context.Context) error {
	if j.reported = true; !*cmp.Or(j.request.Audit, new(true)) {
		return nil
	}
	if j.db.err != nil {
		return j.db.err
	}
	j.Schema = j.db.Schema
	reply, err := j.workspace.Service.Audit(ctx, j.auditRequest(j.After.SQL))
	if err != nil {
		cause := j.workspace.tidy(err)
		j.Warn("not_audited", "%s", strings.TrimSpace(cause.Message+" "+cause.Hint))
		return nil
	}
	j.Audit = &reply.Review
	j.take(reply.Warnings)
	return nil
}

// take adds warnings, but for those about the schema, which the report has once.
func (j *job) take(warnings []verb.Warning) {
	for _, w := range warnings {
		if !slices.Contains(j.db.Warnings(), w) {
			j.Warn(w.Code, "%s", w.Message)
		}
	}
}

func (j *job) compare(ctx context.Context) error {
	oldSQL, newSQL := j.Before.SQL, j.After.SQL
	edited := oldSQL != newSQL && syntax.Normal(oldSQL) != syntax.Normal(newSQL)
	if !edited && j.db.sameSchema(j.oldDB) {
		return nil
	}
	if j.db.err != nil {
		return j.db.err
	}
	if j.Schema = j.db.Schema; j.Before.File != j.File {
		j.MovedFrom = j.Before.File
	}
	if edited {
		oldSQL, j.Parameters = align.Parameters(oldSQL, newSQL, j.Schema)
	}
	if j.oldDB.err == nil {
		oldSQL, j.Redefined = align.WithOldViews(oldSQL, j.oldDB.Schema, j.views)
	}
	for _, v := range j.Redefined {
		j.Views = append(j.Views, v.Name)
	}
	j.reported = edited || len(j.Redefined) > 0

	newColumns, err := j.db.compile(ctx, newSQL)
	if failure := sandbox.AsFailure(err); failure != nil {
		compiled := j.oldCompiled(ctx)
		j.reported, j.Broken = j.reported || compiled, compiled && failure.Reason == sandbox.QueryFailed
		j.stop(failure.Reason, "the new statement "+obstacle(failure)+": "+failure.Message, j.hint(failure))
		return nil
	} else if err != nil {
		return err
	}
	if !j.reported {
		j.reportUnfilled()
		return nil
	}
	if oldSQL == "" && len(j.Redefined) > 0 {
		j.stop(oldCannotRun, "the old statement could not be given its old views", readIt)
		return nil
	}
	oldColumns, err := j.db.compile(ctx, oldSQL)
	if failure := sandbox.AsFailure(err); failure != nil {
		message := "the new schema cannot run the old statement: "
		if failure.Reason != sandbox.QueryFailed {
			message = "the old statement " + obstacle(failure) + ": "
		} else if !j.oldCompiled(ctx) {
			message = "the old statement does not compile, even on the old schema: "
		}
		j.stop(oldCannotRun, message+failure.Message, readIt)
		return nil
	} else if err != nil {
		return err
	}
	return j.checkColumns(ctx, align.Version{SQL: oldSQL, Columns: oldColumns}, align.Version{SQL: newSQL, Columns: newColumns})
}

// obstacle tells SQL that SQLite refuses from what only a check does, such as a PRAGMA or ORDER BY random().
func obstacle(failure *sandbox.Failure) string {
	if failure.Reason == sandbox.QueryFailed {
		return "does not compile"
	}
	return "cannot be checked"
}

// hint says what to do about a new statement that cannot be run.
func (j *job) hint(failure *sandbox.Failure) string {
	hint := j.db.Hint(failure)
	switch {
	case j.Broken:
		return hint
	case failure.Reason == sandbox.QueryFailed:
		return strings.TrimSpace(hint + " Nor did the old one compile. If this is not the application's whole schema, give that with --database-path.")
	}
	return cmp.Or(hint, readIt)
}

// oldCompiled takes the old statement to have compiled unless its own schema shows otherwise.
func (j *job) oldCompiled(ctx context.Context) bool {
	if j.oldDB.err != nil {
		return true
	}
	_, err := j.oldDB.compile(ctx, j.Before.SQL)
	return sandbox.AsFailure(err) == nil
}

// stop gives the verdict on a pair that cannot be run.
func (j *job) stop(reason, message, hint string) {
	check := evaluate.Check{CaseID: "snapshot", Name: "snapshot", Status: evaluate.Unfinished, Reason: reason, Message: message, Hint: hint}
	j.Verdict, j.Original = &evaluate.Verdict{Status: evaluate.Inconclusive, Checks: []evaluate.Check{check}}, evaluate.Unfinished
}

// checkColumns compares the columns in common. If those agree, a column that is gone is still a difference.
func (j *job) checkColumns(ctx context.Context, old, now align.Version) error {
	var oldSQL, newSQL string
	oldSQL, newSQL, j.ColumnChanges = align.Columns(old, now, j.Schema, j.After.Command != "")
	reply, err := j.check(ctx, oldSQL, newSQL)
	if err == nil && reply.Status != evaluate.Fail && len(j.Removed) > 0 && oldSQL != old.SQL {
		reply, err = j.check(ctx, old.SQL, now.SQL)
	}
	if err != nil && verb.AsError(err).Code == oldCannotRun {
		j.stop(oldCannotRun, "the old statement does not finish: "+verb.AsError(err).Message, readIt)
		return nil
	}
	j.Verdict, j.Original, j.NoRows = &reply.Verdict, reply.Original, reply.NoRows
	j.explain()
	j.take(reply.Warnings)
	if err == nil && reply.Status == evaluate.Pass {
		j.explainSorting(ctx)
	}
	return err
}

func (j *job) check(ctx context.Context, oldSQL, newSQL string) (evaluate.CheckReply, error) {
	j.Compared = j.checkRequest(oldSQL, newSQL)
	return j.workspace.Service.Check(ctx, j.Compared)
}

func (j *job) checkRequest(oldSQL, newSQL string) evaluate.CheckRequest {
	r := j.request
	comparison := j.rules.Comparison
	if comparison == "" && align.Sorts(oldSQL) {
		comparison = snapshot.Ordered
	}
	return evaluate.CheckRequest{DatabasePath: j.db.files.Path, ReferenceSQL: oldSQL, CandidateSQL: newSQL, Effort: r.Effort, Options: snapshot.Options{
		Comparison: comparison, Assumptions: j.rules.Assumptions, Parameters: j.rules.ParametersOf(newSQL, oldSQL),
		Tolerance: r.Tolerance, Seed: r.Seed, Prove: r.Prove, Writes: true, Strict: *cmp.Or(r.Strict, new(true)),
	}}
}
