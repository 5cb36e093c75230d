// Package nearmiss builds a suite from a reference alone: it rewrites the reference into the
// mistakes of the catalogue, and keeps small states that tell each rewrite from it.
package nearmiss

import (
	"context"
	"reflect"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/judge"
	"github.com/counterfactual-agent/cf/variants/mistake"
	"github.com/counterfactual-agent/cf/variants/rows"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Case is a valid trial that starts from the empty database.
type Case struct {
	Name string
	search.Trial
}

// Set is a generated suite. A near miss that it does not catch may well be no mistake on this schema.
type Set struct {
	Cases              []Case
	NearMisses, Caught int
	// Unexercised is set if a table of the reference never got a row.
	Unexercised *sandbox.Failure
}

const (
	maxNearMisses = 48
	effort        = 0.8
	// Ordinary cases are not aimed at any near miss, and so stand in for the mistakes that the catalogue lacks.
	ordinaryCases = 4
)

// Cases generates a suite. The same arguments always give the same one.
func Cases(ctx context.Context, db *snapshot.Database, task snapshot.Task, seed int64) (Set, error) {
	setting := search.Setting{DB: db, Rules: task.Rules, Now: task.Now}
	setting.Rules.Seed = seed
	rewrites, err := nearMisses(ctx, setting, task.ReferenceSQL)
	if err != nil {
		return Set{}, err
	}
	statements, pairs := []string{task.ReferenceSQL}, []search.Pair{}
	for _, r := range rewrites {
		statements, pairs = append(statements, r.SQL), append(pairs, search.Pair{Candidate: len(statements)})
	}
	options := search.Options{Effort: effort, Depth: search.Quick, Share: true, Firm: true, Ordinary: ordinaryCases}
	result, err := search.Run(ctx, setting, statements, pairs, options)
	set := Set{NearMisses: len(rewrites), Unexercised: result.Unexercised}
	for i, f := range result.Findings {
		if f.Proved {
			set.NearMisses-- // It is no mistake here.
		}
		if f.Found == nil {
			continue
		}
		if set.Caught++; !f.Found.Shared {
			set.add("catches "+rewrites[i].Introduces, f.Found.Trial)
		}
	}
	for _, t := range result.Ordinary {
		set.add("ordinary rows", t)
	}
	return set, err
}

// nearMisses returns the likeliest rewrites that compile.
func nearMisses(ctx context.Context, setting search.Setting, sql string) ([]mistake.Rewrite, error) {
	q, err := syntax.Parse(sql, setting.DB.Schema)
	if err != nil {
		return nil, nil // What the parser cannot read has no near misses, but still gets ordinary cases.
	}
	return rows.OnEmpty(ctx, setting.DB, setting.Environment(), func(conn *sandbox.Conn) (rewrites []mistake.Rewrite, _ error) {
		j := judge.New(conn, setting.DB.Schema, setting.Rules)
		for _, r := range mistake.Rewrites(q, nil) {
			if _, err := j.Statement(r.SQL); err == nil {
				rewrites = append(rewrites, r)
			} else if sandbox.AsFailure(err) == nil {
				return nil, err
			}
			if len(rewrites) == maxNearMisses {
				break
			}
		}
		return rewrites, nil
	})
}

func (s *Set) add(name string, t search.Trial) {
	if !slices.ContainsFunc(s.Cases, func(c Case) bool { return reflect.DeepEqual(c.Trial, t) }) {
		s.Cases = append(s.Cases, Case{name, t})
	}
}
