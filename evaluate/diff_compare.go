package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/sqlc"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// callers is what the callers of the two versions get.
type callers struct{ old, now sqlc.Gets }

// callers takes both to get all rows unless both are sqlc's.
func (j *diffJob) callers() callers {
	if j.Before.Command == "" || j.After.Command == "" {
		return callers{sqlc.Of(""), sqlc.Of("")}
	}
	return callers{sqlc.Of(j.Before.Command), sqlc.Of(j.After.Command)}
}

// alignment is two versions of a statement, with their parameters paired.
type alignment struct {
	old, now align.Version
	// oldShared and newShared have only the columns in common, and end in a query for any numbers that the caller gets.
	oldShared, newShared string
	gained               []align.Gained
	// unseen is as in [align.Pairing], for a statement of a program.
	unseen []align.Rename
}

func (j *diffJob) align(ctx context.Context, old, now *upgrade.Usage) (a alignment, err error) {
	a.old = align.Version{SQL: old.SQL, Columns: old.Columns, Schema: j.oldDB.Schema, Upgrade: j.upgrade}
	a.now = align.Version{SQL: now.SQL, Columns: now.Columns, Schema: j.DB.Schema, Upgrade: j.upgrade}
	if j.After.Command != "" {
		a.old.Generated, a.now.Generated = j.Before.Command != "", true
		a.old.Fields = sqlc.Fields(old.SQL, a.old.Schema, old.Columns)
		a.now.Fields = sqlc.Fields(now.SQL, a.now.Schema, now.Columns)
	}
	if j.Before.ByName && j.After.ByName && distinct(old.Columns) && distinct(now.Columns) {
		a.old.Fields, a.now.Fields = old.Columns, now.Columns
	}
	a.old.Calls, a.now.Calls = j.Before.Calls, j.After.Calls
	pairing := align.Parameters(a.old, a.now)
	a.old.SQL, a.now.SQL, j.Parameters = pairing.Before, pairing.After, pairing.Renames
	if j.After.InProgram {
		a.unseen = pairing.Unseen
	}
	oldShared, newShared := a.old, a.now
	oldShared.SQL, newShared.SQL, j.ColumnChanges = align.Columns(a.old, a.now)
	j.showsMore = align.ShowsMore(a.old, a.now)
	c := j.callers()
	a.oldShared, a.newShared = sqlc.Counted(c.old, c.now, oldShared.SQL, newShared.SQL)
	if j.Before.Command != "" {
		j.optional = align.MadeOptional(oldShared, newShared)
	}
	a.gained = align.GainedParameters(a.old, newShared)
	return a, j.allowedValues(ctx, a.gained, a.newShared)
}

func distinct(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}

// compareVersions gives the verdict on two versions that compile. It looks at one thing after another that a caller
// could notice, until one has changed.
func (j *diffJob) compareVersions(ctx context.Context, old, now *upgrade.Usage) error {
	a, err := j.align(ctx, old, now)
	if err != nil {
		return err
	}
	f, err := j.compareShared(ctx, a)
	for _, further := range []func(context.Context, alignment, finding) (finding, error){j.compareAllColumns, j.compareSlices} {
		if err == nil && f.Status != Fail {
			f, err = further(ctx, a, f)
		}
	}
	if err != nil {
		return err
	}
	if f.Status == Pass && a.unseen != nil {
		message := fmt.Sprintf("%s and %s have changed places, and no call in sight shows that their values did too",
			align.Spell(a.unseen[0].Before), align.Spell(a.unseen[1].Before))
		j.stop(valuesUnseen, message, "If they did, the two agree. Read the callers; --accept then records the change.")
		return nil
	}
	return j.conclude(ctx, a, f)
}

// compareShared compares the effects and the columns in common.
func (j *diffJob) compareShared(ctx context.Context, a alignment) (finding, error) {
	c, settings := j.callers(), align.Settings(a.gained)
	oldRead, newRead := c.old.Read(a.oldShared), c.now.Read(a.newShared)
	if c.old.FirstOnly != c.now.FirstOnly {
		return j.findSetting(ctx, oldRead, newRead, settings)
	}
	// What holds of all rows holds of the first, and is easier to prove.
	f, err := j.findSetting(ctx, a.oldShared, a.newShared, settings)
	if err != nil || f.Status != Fail || oldRead == a.oldShared && newRead == a.newShared {
		return f, err
	}
	return j.findSetting(ctx, oldRead, newRead, settings)
}

// compareAllColumns finds a witness of a column that is gone.
func (j *diffJob) compareAllColumns(ctx context.Context, a alignment, shared finding) (finding, error) {
	if len(j.Removed) == 0 {
		return shared, nil
	}
	f, err := j.failureOr(ctx, shared, a.old.SQL, a.newShared)
	if err == nil && f.Diagnosis != nil {
		f.Diagnosis = &Diagnosis{
			Difference: string(judge.Columns), Summary: "The new statement no longer returns " + strings.Join(brief(j.Removed), ", ") + ".",
		}
	}
	return f, err
}

// compareSlices runs both as sqlc's code does, if a slice makes a parameter of either take another's value.
func (j *diffJob) compareSlices(ctx context.Context, a alignment, shared finding) (finding, error) {
	if j.Before.Command == "" || j.After.Command == "" {
		return shared, nil
	}
	oldShifts, newShifts := j.oldShifts(), sqlc.Shifts(j.After.SQL)
	if maps.Equal(oldShifts, newShifts) {
		return shared, nil
	}
	return j.failureOr(ctx, shared, sqlc.WithPairs(a.oldShared, oldShifts), sqlc.WithPairs(a.newShared, newShifts))
}

// oldShifts returns those of the old statement, under the names that the new one has for its parameters.
func (j *diffJob) oldShifts() map[string]string {
	names := map[string]string{}
	for _, r := range j.Parameters {
		names[r.Before] = r.After
		for n := 1; n <= 2; n++ {
			names[sqlc.Element(r.Before, n)] = sqlc.Element(r.After, n)
		}
	}
	shifts := map[string]string{}
	for parameter, gets := range sqlc.Shifts(j.Before.SQL) {
		shifts[cmp.Or(names[parameter], parameter)] = cmp.Or(names[gets], gets)
	}
	return shifts
}

// failureOr compares two more texts, with the parameters fixed as they were. It keeps the earlier finding unless they differ.
func (j *diffJob) failureOr(ctx context.Context, earlier finding, oldSQL, newSQL string) (finding, error) {
	f, err := j.findSetting(ctx, oldSQL, newSQL, []map[string]string{earlier.fixed})
	if err != nil || f.Status == Fail || f.Status == Inconclusive && earlier.Status == Pass {
		return f, err
	}
	return earlier, nil
}

// conclude fills in the reply.
func (j *diffJob) conclude(ctx context.Context, a alignment, f finding) (err error) {
	c := j.callers()
	if loss := c.loss(); loss != "" && f.Status != Fail {
		f.Verdict = Verdict{Status: Fail, Checks: f.Checks, Diagnosis: &Diagnosis{Difference: string(judge.Columns), Summary: loss}}
	}
	j.Extends = slices.Concat(f.extends, extensions(a.gained, f))
	for _, name := range j.optional {
		j.Extends = append(j.Extends, "takes NULL for "+align.Spell(name))
	}
	if len(j.Added) > 0 {
		j.Extends = append(j.Extends, "returns "+strings.Join(brief(j.Added), ", ")+" too")
	}
	for _, number := range c.old.Lacks(c.now) {
		j.Extends = append(j.Extends, "gives its caller "+number)
	}
	if len(j.Extends) > 0 {
		f.Proved, f.ReliesOn = false, nil // A proof would hold of only a part of the new statement.
	}
	j.Migrated = f.upgraded != nil
	if !j.Migrated {
		j.Schema = f.db.Schema
	} else if f.Witness != nil {
		if j.MigratedSQL, err = j.service.migratedRows(ctx, f.versions, f.Witness); err != nil {
			return err
		}
	}
	f.completeWitness(j.After.SQL)
	j.Verdict, j.Original, j.NoRows = &f.Verdict, f.Original, f.NoRows || f.db.FromScripts()
	if j.NoRows && f.Witness != nil {
		f.Witness.Novelties = []Novelty{} // Beside a few seeded rows, everything is new.
	}
	j.Compared = f.request
	j.Compared.CandidateSQL = syntax.Unmarked(f.request.CandidateSQL)
	j.explain()
	if j.reach.Data && f.Witness != nil {
		j.Warn("data_migrated", "the new statement runs after a migration that changes its rows, which may be the cause")
	}
	j.take(f.Warnings)
	if f.Status == Pass {
		j.explainSorting(ctx, f)
	}
	return nil
}

// loss says how the generated function has changed for its caller, whatever the rows are, or returns "".
func (c callers) loss() string {
	switch lacks := c.now.Lacks(c.old); {
	case len(lacks) > 0:
		return "The caller no longer gets " + strings.Join(lacks, " or ") + "."
	case !c.old.Rows || !c.now.Rows || c.old.FirstOnly == c.now.FirstOnly:
		return ""
	case c.now.FirstOnly:
		return "The caller got a list, and now gets one row. Where the list was empty, it gets an error."
	}
	return "The caller got one row or an error, and now gets a list, which may be empty."
}
