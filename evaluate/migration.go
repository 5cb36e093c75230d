package evaluate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// maxMigrationBytes leaves room for a first migration that makes and fills a whole schema.
const maxMigrationBytes = 1 << 20

// Migration searches for valid states of a database on which a migration fails or loses something.
// It needs no task, writes no state and never changes the database.
func (s *Service) Migration(ctx context.Context, request MigrationRequest) (MigrationReply, error) {
	if strings.TrimSpace(request.MigrationSQL) == "" {
		return MigrationReply{}, verb.Errorf(verb.InvalidInput, "migration_sql is empty")
	}
	return s.checkMigration(ctx, cmp.Or(request.MigrationName, "migration_sql"), request)
}

// checkMigration is Migration for a file whose name errors show.
func (s *Service) checkMigration(ctx context.Context, file string, request MigrationRequest) (MigrationReply, error) {
	reply := MigrationReply{MigrationFindings: MigrationFindings{Harms: []Harm{}, Modes: []MigrationMode{}}}
	effort, err := effortOf(request.Effort)
	if err != nil {
		return reply, err
	}
	if len(request.MigrationSQL) > maxMigrationBytes {
		return reply, verb.Errorf(verb.InvalidInput, "%s is longer than the limit of %d bytes", file, maxMigrationBytes)
	}
	script, err := migration.Parse(file, request.MigrationSQL)
	if refusal, refused := errors.AsType[*verb.Error](err); refused {
		return reply, &verb.Error{Code: migrate.Invalid, Message: refusal.Message, Hint: refusal.Hint}
	}
	setting, release, err := s.fileSetting(ctx, request.DatabasePath, snapshot.Options{Assumptions: request.Assumptions, Seed: request.Seed})
	if err != nil {
		return reply, err
	}
	defer release()
	setting.Deadline = time.Now().Add(searchTime(setting, effort))
	report, err := migrate.Check(ctx, setting, script,
		migrate.Options{Transaction: request.Transaction, ForeignKeys: request.ForeignKeys, Effort: effort})
	if err != nil {
		return reply, err
	}
	reply.Harms, reply.Today, reply.States = append(reply.Harms, report.Harms...), report.Today, report.Trials
	reply.Warnings = slices.Concat(setting.DB.Warnings(), report.Warnings)
	if len(script.Steps) == 0 {
		reply.Warn("empty_migration", "it has no statement on the way up")
	}
	for _, mode := range report.Modes {
		reply.Modes = append(reply.Modes, MigrationMode(mode))
	}
	reply.Status = Pass
	if doubt := cmp.Or(report.Doubt, doubtOfSchema(setting.Rules)); doubt != nil {
		reply.Status, reply.Unfinished = Inconclusive, &Unchecked{Reason: doubt.Reason, Message: doubt.Message}
	}
	if len(reply.Harms) > 0 {
		reply.Status = Fail
	}
	return reply, nil
}
