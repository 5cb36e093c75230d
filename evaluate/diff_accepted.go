package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/accepted"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Acceptable is true of what stops a review and may be meant. A statement that the change broke never is.
func (c *Change) Acceptable() bool {
	return c.Verdict != nil && c.Status != Pass && !c.Broken
}

func (c *Change) entry() accepted.Entry {
	if c.Kind == MigrationChanged {
		return c.migrationEntry()
	}
	a := accepted.Entry{
		Name: c.Name, File: c.File, Status: string(c.Status), Before: accepted.Fingerprint(), After: accepted.Fingerprint(c.After.SQL),
	}
	commands := []string{c.After.Command}
	if c.Before != nil {
		a.Before, commands = accepted.Fingerprint(c.Before.SQL), []string{c.Before.Command, c.After.Command}
	}
	if c.After.InProgram && len(c.Parameters) > 0 {
		commands = append(commands, fmt.Sprint(c.Parameters)) // The calls can change these, and leave both texts as they are.
	}
	// To accept an exception to some lessons is not to accept one to others.
	a.Context = accepted.Fingerprint(slices.Concat(commands, c.Definitions, c.lessonTitles())...)
	var views []string
	for _, v := range c.Redefined {
		views = append(views, v.Before, v.After)
	}
	if len(views) > 0 {
		a.Views = accepted.Fingerprint(views...)
	}
	if i := slices.IndexFunc(c.Checks, func(k Check) bool { return k.Status == Unfinished }); c.Diagnosis != nil {
		a.What = cmp.Or(c.Diagnosis.Mistake, c.Diagnosis.Difference)
	} else if i >= 0 {
		a.What = c.Checks[i].Reason
	} else if c.OnlyLessons {
		a.What = "breaks " + strings.Join(c.lessonTitles(), ", ")
	}
	return a
}

// migrationEntry goes by the harms too, without their lines and witnesses, so that to accept some is not to accept others.
func (c *Change) migrationEntry() accepted.Entry {
	var kinds, harms []string
	for _, h := range c.Harms {
		kinds = append(kinds, string(h.Kind))
		harms = append(harms, fmt.Sprintf("%s %s %s %t", h.Kind, schema.Quote(h.Table), schema.Quote(h.Name), h.Stated))
	}
	if len(kinds) == 0 {
		kinds = []string{c.Unfinished.Reason}
	}
	slices.Sort(kinds)
	slices.Sort(harms)
	return accepted.Entry{
		Name: c.Name, File: c.File, Status: string(c.Status), What: strings.Join(slices.Compact(kinds), ", "),
		Before: accepted.Fingerprint(), After: accepted.Fingerprint(c.After.SQL), Context: accepted.Fingerprint(slices.Compact(harms)...),
	}
}

// readAccepted takes the entries of the new version and those on disk.
func readAccepted(ctx context.Context, w *workspace.Workspace) (accepted.List, error) {
	list, err := accepted.Read(ctx, w.Disk)
	if err != nil || w.After.Root == w.Disk.Root {
		return list, err
	}
	more, err := accepted.Read(ctx, w.After)
	return append(list, more...), err
}

// accept adds the report's failures to the file on disk, and drops the entries of statements that have changed again.
func accept(ctx context.Context, w *workspace.Workspace, report *DiffReply, statements []project.Statement) error {
	var entries accepted.List
	for _, c := range report.Changes {
		if c.Kind == MigrationChanged {
			statements = append(slices.Clip(statements), *c.After)
		}
		if c.Acceptable() && !c.Accepted {
			entries, c.Accepted = append(entries, c.entry()), true
		}
	}
	if len(entries) == 0 {
		return nil
	}
	report.Next = "Commit " + accepted.File + " with the change."
	return accepted.Add(ctx, w.Disk, w.After, entries, func(e accepted.Entry) bool { return w.ReviewsDisk() && e.Outdated(statements) })
}
