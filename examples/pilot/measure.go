package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/examples/internal/library"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

const caveat = "An illustration on queries written for it, not an error rate."

type report struct {
	Note      string  `json:"note"`
	Written   figures `json:"written_variants"`
	Generated figures `json:"generation_only"`
}

// figures are the outcome of one way of making cases.
type figures struct {
	Right             int       `json:"right_queries"`
	Wrong             int       `json:"wrong_queries"`
	AgreeOnOriginal   int       `json:"agree_on_original_data"`
	ExposedByPractice int       `json:"wrong_exposed_by_practice"`
	ExposedByEither   int       `json:"wrong_exposed_by_practice_or_holdout"`
	RightFlagged      int       `json:"right_flagged"`
	Verdicts          []verdict `json:"verdicts"`
}

type verdict struct {
	Task     string           `json:"task"`
	SQL      string           `json:"sql"`
	Right    bool             `json:"right"`
	Original evaluate.Outcome `json:"original"`
	Practice evaluate.Status  `json:"practice"`
	Holdout  evaluate.Status  `json:"holdout"`
	Mistake  string           `json:"mistake,omitempty"`
}

func (f *figures) add(v verdict) {
	f.Verdicts = append(f.Verdicts, v)
	if v.Original == evaluate.Match {
		f.AgreeOnOriginal++
	}
	if v.Right {
		f.Right++
		if v.Practice != evaluate.Pass || v.Holdout != evaluate.Pass {
			f.RightFlagged++
		}
		return
	}
	f.Wrong++
	if v.Practice == evaluate.Fail {
		f.ExposedByPractice++
	}
	if v.Practice == evaluate.Fail || v.Holdout == evaluate.Fail {
		f.ExposedByEither++
	}
}

type pilot struct {
	*library.Modules
	database string
}

func measure(ctx context.Context) (report, error) {
	r := report{Note: caveat}
	modules, err := library.Open()
	if err != nil {
		return r, err
	}
	defer modules.Close()
	p := pilot{modules, filepath.Join(modules.Folder, "orders.db")}
	if err := library.Create(ctx, p.database, orders); err != nil {
		return r, err
	}
	for _, t := range tasks {
		if err := p.run(ctx, t, false, &r.Written); err != nil {
			return r, fmt.Errorf("%s, with written variants: %w", t.name, err)
		}
		if err := p.run(ctx, t, true, &r.Generated); err != nil {
			return r, fmt.Errorf("%s, with generation: %w", t.name, err)
		}
	}
	return r, nil
}

// run judges a task's four queries, either on its two variants or on generated cases alone.
func (p pilot) run(ctx context.Context, t task, generate bool, into *figures) error {
	registered, err := p.Snapshots.Register(ctx, snapshot.RegisterRequest{
		Name: t.name, Question: t.question, DatabasePath: p.database, ReferenceSQL: t.reference,
		Options: snapshot.Options{Generate: &generate},
	})
	if err != nil {
		return err
	}
	if !generate {
		if err := p.add(ctx, registered.TaskID, variants.Practice, t.practice); err != nil {
			return err
		}
		if err := p.add(ctx, registered.TaskID, variants.Holdout, t.holdout); err != nil {
			return err
		}
	}
	for i, sql := range slices.Concat(t.right[:], t.wrong[:]) {
		v := verdict{Task: t.name, SQL: sql, Right: i < len(t.right)}
		if err := p.judge(ctx, registered.TaskID, t.reference, &v); err != nil {
			return err
		}
		into.add(v)
	}
	return nil
}

func (p pilot) add(ctx context.Context, taskID string, partition variants.Partition, v variant) error {
	insert := operation.Operation{Kind: operation.Insert, Table: "orders"}
	if err := json.Unmarshal([]byte(v.values), &insert.Values); err != nil {
		return err
	}
	_, err := p.Variants.Add(ctx,
		variants.AddRequest{TaskID: taskID, Name: v.name, Partition: partition, Operations: []operation.Operation{insert}})
	return err
}

func (p pilot) judge(ctx context.Context, taskID, reference string, v *verdict) error {
	today, err := p.Evaluate.Check(ctx, evaluate.CheckRequest{
		DatabasePath: p.database, ReferenceSQL: reference, CandidateSQL: v.SQL, Options: snapshot.Options{Generate: new(false)},
	})
	if err != nil {
		return err
	}
	practice, err := p.Evaluate.Run(ctx, evaluate.RunRequest{TaskID: taskID, CandidateSQL: v.SQL})
	if err != nil {
		return err
	}
	holdout, err := p.Evaluate.Run(ctx, evaluate.RunRequest{TaskID: taskID, CandidateSQL: v.SQL, Partition: variants.Holdout})
	v.Original, v.Practice, v.Holdout = today.Original, practice.Status, holdout.Status
	if practice.Diagnosis != nil {
		v.Mistake = practice.Diagnosis.Mistake
	}
	return err
}
