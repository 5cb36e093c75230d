package evaluate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// upgrades works out the step between two schemas once, when a statement first needs it.
type upgrades map[upgradeKey]func() (*upgrade.Upgrade, error)

type upgradeKey struct {
	before, after *workspace.Database
	migrations    string
}

// of returns the step that a statement of the new version takes. That is nil if there is none, or a schema is missing.
func (all upgrades) of(
	ctx context.Context, w *workspace.Workspace, before *workspace.Database, s workspace.Setting,
) func() (*upgrade.Upgrade, error) {
	key := upgradeKey{before, s.DB, strings.Join(s.Migrations, "\x00")}
	if known := all[key]; known != nil {
		return known
	}
	all[key] = func() (*upgrade.Upgrade, error) { return nil, nil }
	if before.Err != nil || s.DB.Err != nil || before == s.DB {
		return all[key]
	}
	scripts := addedMigrations(w.Open(ctx, w.Before, s.Migrations), w.Open(ctx, w.After, s.Migrations))
	if len(scripts) > 0 || !before.SameSchema(s.DB) {
		all[key] = sync.OnceValues(func() (*upgrade.Upgrade, error) { return upgrade.New(ctx, before.Database, s.DB.Database, scripts) })
	}
	return all[key]
}

// addedMigrations returns those that a database at the old version has yet to run.
// It returns none if the change also edits or removes a file, since then they are not the whole step.
func addedMigrations(before, after *workspace.Database) (scripts []migration.Script) {
	if before.Err != nil || after.Err != nil {
		return nil
	}
	old, now := before.Migrations(), after.Migrations()
	same := func(a snapshot.Migration) func(snapshot.Migration) bool {
		return func(b snapshot.Migration) bool {
			return a.File == b.File && (a.SQL == b.SQL || syntax.Normal(a.SQL) == syntax.Normal(b.SQL))
		}
	}
	if slices.ContainsFunc(old, func(m snapshot.Migration) bool { return !slices.ContainsFunc(now, same(m)) }) {
		return nil
	}
	for _, m := range now {
		if slices.ContainsFunc(old, same(m)) {
			continue
		}
		script, err := migration.Parse(m.File, m.SQL)
		if err != nil {
			return nil
		}
		scripts = append(scripts, script)
	}
	return scripts
}
