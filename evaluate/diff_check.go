package evaluate

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/workspace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/search"
	"github.com/counterfactual-agent/cf/variants/upgrade"
)

// A search across a migration has this share of the usual effort.
const (
	// followingEffort is for a statement that only follows renamed, added and dropped columns. Any trial with a row would show a slip.
	followingEffort = 0.1
	// computedEffort is for one whose every trial has to run the migration.
	computedEffort = 0.15
)

// versions is two texts that a review compares, and where.
type versions struct {
	// request names the database on which states are invented.
	request CheckRequest
	db      *workspace.Database
	// upgraded is nil if the new text runs there as it would on the new schema.
	upgraded *upgrade.Candidate
	// extends says what the new text does with what the old schema lacked.
	extends []string
	// guided is set if the guide should do just what the new text does after the migration.
	guided bool
}

// versionsOf prepares the comparison of two texts. The error is a *sandbox.Failure if one does not compile.
func (j *diffJob) versionsOf(ctx context.Context, oldSQL, newSQL string) (versions, error) {
	options := j.Config.Options(newSQL, oldSQL)
	options.Seed, options.Prove = j.request.Seed, j.request.Prove
	for _, name := range j.optional {
		if rule := options.Parameters[name]; rule.Nullable == nil && rule.Values == nil {
			rule.Nullable = new(false)
			options.Parameters[name] = rule
			newSQL = withFixed(newSQL, map[string]string{name: "$" + name}) // What it does with NULL is out of the search's reach.
		}
	}
	v := versions{db: j.DB, request: CheckRequest{ReferenceSQL: oldSQL, CandidateSQL: newSQL, Effort: j.request.Effort, Options: options}}
	if j.upgrade != nil {
		v.db, v.request.Assumptions = j.oldDB, j.upgrade.Assumptions(options.Assumptions)
		if err := v.cross(ctx, j.upgrade); err != nil {
			return v, err
		}
	}
	if v.upgraded != nil {
		// These narrow only the invented states. Today's rows, or those of a seed, may break them.
		for _, c := range j.filled {
			rule := assume.Assumption{Kind: assume.NotNull, Table: c.Table.Name, Columns: []string{c.Name}}
			v.upgraded.Survival = append(v.upgraded.Survival, rule)
		}
	}
	v.request.DatabasePath = v.db.Path
	return v, nil
}

// cross has the new text run after the migration, unless that cannot matter to it. Only then can there be a proof.
func (v *versions) cross(ctx context.Context, u *upgrade.Upgrade) error {
	r := &v.request
	old, err := upgrade.Compile(ctx, u.Before, r.ReferenceSQL)
	if err != nil {
		return err
	}
	now, err := upgrade.Compile(ctx, u.After, r.CandidateSQL)
	if err != nil {
		return err
	}
	reach := u.Reach(old, now)
	if sql := u.Unaffected(ctx, now, reach); sql != "" {
		r.CandidateSQL = sql
		return nil
	}
	if v.upgraded, err = u.Candidate(ctx, old, now); err != nil {
		return err
	}
	v.extends = reach.Extends
	v.guided = len(reach.Redefined) == 0 && !v.upgraded.Unguided
	if v.upgraded.KeysOff {
		r.ForeignKeys = new(false)
	}
	return nil
}

func sameText(a, b string) bool { return a == b || syntax.Normal(a) == syntax.Normal(b) }

// checkVersions compares the two.
func (s *Service) checkVersions(ctx context.Context, v versions) (CheckReply, error) {
	if v.upgraded == nil {
		return s.Check(ctx, v.request)
	}
	effort, err := effortOf(v.request.Effort)
	if err != nil {
		return CheckReply{}, err
	}
	p, release, err := s.pairOf(ctx, v)
	if err != nil {
		return CheckReply{}, err
	}
	defer release()
	share := v.share(ctx, p)
	reply, err := p.searchOnly(ctx, share*effort)
	isWeak := func(k Check) bool { return k.Reason == weakSearch || k.Reason == emptyReference }
	if err == nil && share < 1 && slices.ContainsFunc(reply.Checks, isWeak) {
		reply, err = p.searchOnly(ctx, effort)
	}
	if err != nil {
		return reply, err
	}
	if v.upgraded.Unguided && reply.Status == Pass && p.Rules.Strict && !sameText(p.reference, v.upgraded.SQL) {
		const message = "no difference was found, but the old schema cannot express the new statement, so no state was aimed at it"
		reply.Status = Inconclusive
		reply.Checks = append(reply.Checks, p.unfinished(searchCase, &sandbox.Failure{Reason: weakSearch, Message: message}).Check)
	}
	return reply, nil
}

// share returns the part of the usual effort that a search across a migration gets at first.
func (v versions) share(ctx context.Context, p pair) float64 {
	if v.upgraded.Computed {
		return computedEffort
	}
	if !v.guided {
		return 1
	}
	follows := sameText(p.reference, p.candidate)
	if prover := p.Prover(ctx); !follows && prover != nil {
		follows = prover.Statement(p.reference).Matches(prover.Statement(p.candidate))
	}
	if follows {
		return followingEffort
	}
	return 1
}

// searchOnly gives a verdict across a migration, which is not run on today's rows.
func (p pair) searchOnly(ctx context.Context, effort float64) (reply CheckReply, err error) {
	reply.NoRows = true
	reply.Verdict, _, err = p.judge(ctx, inquiry{search: search.Options{Effort: effort}}, &reply.Notes)
	return reply, err
}

// pairOf opens the setting of two versions. Across a migration, the candidate is its guide.
func (s *Service) pairOf(ctx context.Context, v versions) (p pair, release func(), err error) {
	r := v.request
	if p.Setting, release, err = s.fileSetting(ctx, r.DatabasePath, r.Options); err != nil {
		return p, nil, err
	}
	p.reference, p.candidate = r.ReferenceSQL, r.CandidateSQL
	p.Rules = p.Rules.For(p.DB.Schema, p.reference)
	if v.upgraded != nil {
		p.Upgraded, p.candidate = v.upgraded, v.upgraded.Guide
		p.Rules.Assumptions = slices.Concat(p.Rules.Assumptions, v.upgraded.Survival)
		p.Rules.Unrun = v.upgraded.After.Unrun()
	}
	return p, release, nil
}

// partsOn reports whether two versions differ on any of some witnesses.
func (s *Service) partsOn(ctx context.Context, v versions, witnesses []*Witness) (bool, error) {
	if len(witnesses) == 0 {
		return false, nil
	}
	p, release, err := s.pairOf(ctx, v)
	if err != nil {
		return false, err
	}
	defer release()
	return slices.ContainsFunc(witnesses, func(w *Witness) bool {
		ruling, err := search.Replay(ctx, p.Setting, w.trial(), p.reference, p.candidate)
		return err == nil && ruling.Outcome == judge.Different
	}), ctx.Err()
}

// migratedRows returns a script that inserts what the migration makes of a witness.
func (s *Service) migratedRows(ctx context.Context, v versions, w *Witness) (string, error) {
	p, release, err := s.pairOf(ctx, v)
	if err != nil {
		return "", err
	}
	defer release()
	return search.OnWitness(ctx, p.Setting, w.trial(), (*judge.Judge).Migrated)
}

func (w *Witness) trial() search.Trial {
	return search.Trial{Operations: w.Operations, Parameters: w.Parameters, Environment: w.Environment}
}
