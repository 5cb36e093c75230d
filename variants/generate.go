package variants

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/state"
	"github.com/counterfactual-agent/cf/variants/internal/nearmiss"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// Generate returns small cases that tell the task's reference from its near misses, as requests
// for [Store.Add]. It stores nothing, and works whether or not the task generates cases itself.
func (s *Store) Generate(ctx context.Context, request GenerateRequest) (GenerateReply, error) {
	task, err := s.tasks.Task(ctx, request.TaskID)
	if err != nil {
		return GenerateReply{}, err
	}
	if request.Seed != nil {
		task.Seed = *request.Seed
	}
	db, release, err := s.tasks.Open(ctx, task)
	if err != nil {
		return GenerateReply{}, err
	}
	defer release()
	set, err := nearmiss.Cases(ctx, db, task, task.Seed)
	cases, strength := casesOf(set, Practice)
	if err != nil {
		return GenerateReply{}, err
	}
	reply := GenerateReply{TaskID: task.ID, Variants: []AddRequest{}, Strength: strength}
	for _, c := range cases {
		reply.Variants = append(reply.Variants,
			AddRequest{TaskID: task.ID, Name: c.Name, Operations: c.Operations, Partition: Practice, Base: c.Base, Parameters: c.Parameters})
	}
	if f := set.Unexercised; f != nil {
		reply.Warn(f.Reason, "%s", f.Message)
	}
	if len(cases) == 0 {
		reply.Warn("no_cases", "no valid state was found on which the reference returns a row or parts from a near miss")
	}
	return reply, nil
}

// generateSuite generates both partitions. The holdout's seed is drawn here and kept nowhere.
func (s *Store) generateSuite(ctx context.Context, task snapshot.Task) ([]vetted, map[Partition]Strength, error) {
	db, release, err := s.tasks.Open(ctx, task)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	var secret [8]byte
	rand.Read(secret[:])
	var holdout []vetted
	var holdoutStrength Strength
	var holdoutErr error
	var group sync.WaitGroup
	group.Go(func() {
		holdout, holdoutStrength, holdoutErr = generate(ctx, db, task, Holdout, int64(binary.BigEndian.Uint64(secret[:])))
	})
	practice, strength, err := generate(ctx, db, task, Practice, task.Seed)
	group.Wait()
	return slices.Concat(practice, holdout), map[Partition]Strength{
		Practice: strength, Holdout: holdoutStrength,
	}, errors.Join(err, holdoutErr)
}

func generate(ctx context.Context, db *snapshot.Database, task snapshot.Task, p Partition, seed int64) ([]vetted, Strength, error) {
	set, err := nearmiss.Cases(ctx, db, task, seed)
	cases, strength := casesOf(set, p)
	return cases, strength, err
}

func casesOf(set nearmiss.Set, p Partition) (cases []vetted, _ Strength) {
	for _, found := range set.Cases {
		cases = append(cases, vetted{Case: Case{
			ID: state.NewID("case"), Name: found.Name, Partition: p, Generated: true,
			Base: operation.Empty, Operations: found.Operations, Parameters: found.Parameters,
		}})
	}
	return cases, Strength{NearMisses: set.NearMisses, Caught: set.Caught}
}
