package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/examples/internal/library"
	"github.com/counterfactual-agent/cf/memory"
	"github.com/counterfactual-agent/cf/snapshot"
)

// score counts drafts. One is repaired if a check passes an alternative against the right statement,
// and misrepaired if a lesson offers one that the check does not pass.
type score struct{ breaking, repaired, misrepaired, audited, keeping, flagged int }

// learner is a memory that knows one rule of one database.
type learner struct {
	*library.Modules
	path string
}

// measure teaches a rule and offers its drafts. If any goes wrong, it shows the rule, its edits and those drafts.
func (s *score) measure(ctx context.Context, r *rule, out io.Writer) error {
	modules, err := library.Open()
	if err != nil {
		return err
	}
	defer modules.Close()
	l := learner{modules, filepath.Join(modules.Folder, "schema.sql")}
	fix, err := l.learn(ctx, r)
	if err != nil {
		return err
	}
	var faults strings.Builder
	for _, draft := range r.breaking {
		if err := s.offerBreaking(ctx, l, draft, &faults); err != nil {
			return fmt.Errorf("%s: %w", draft.wrong, err)
		}
	}
	for _, draft := range r.keeping {
		if err := s.offerKeeping(ctx, l, draft, &faults); err != nil {
			return fmt.Errorf("%s: %w", draft, err)
		}
	}
	if faults.Len() > 0 {
		fmt.Fprintln(out, r.title)
		for _, e := range fix.Edits {
			fmt.Fprintln(out, "  edit:", e.Description)
		}
		fmt.Fprint(out, faults.String())
	}
	return nil
}

func (s *score) offerBreaking(ctx context.Context, l learner, draft pair, faults io.Writer) error {
	taught, err := l.recall(ctx, draft.wrong)
	if err != nil {
		return err
	}
	repaired, err := l.repairs(ctx, taught, draft.right)
	if err != nil {
		return err
	}
	s.breaking++
	switch {
	case repaired:
		s.repaired++
	case len(taught) > 0:
		s.misrepaired++
		fmt.Fprintf(faults, "  misrepaired: %s\n    as: %s\n", draft.wrong, taught[0])
	default:
		fmt.Fprintln(faults, "  missed:", draft.wrong)
	}
	audited, err := l.audit(ctx, draft.wrong)
	if err != nil {
		return err
	}
	repaired, err = l.repairs(ctx, audited, draft.right)
	if repaired {
		s.audited++
	}
	return err
}

func (s *score) offerKeeping(ctx context.Context, l learner, draft string, faults io.Writer) error {
	taught, err := l.recall(ctx, draft)
	s.keeping++
	if len(taught) > 0 {
		s.flagged++
		fmt.Fprintf(faults, "  flagged: %s\n    as: %s\n", draft, taught[0])
	}
	return err
}

func (l learner) learn(ctx context.Context, r *rule) (*evaluate.Fix, error) {
	if err := os.WriteFile(l.path, []byte(r.schema), 0o600); err != nil {
		return nil, err
	}
	proposed, err := l.Memory.Propose(ctx, memory.ProposeRequest{
		Title: r.title, Rule: r.title, DatabasePath: l.path, FailingSQL: r.teach.wrong, PassingSQL: r.teach.right,
	})
	if err != nil {
		return nil, err
	}
	_, err = l.Memory.Activate(ctx, memory.LessonRequest{LessonID: proposed.LessonID})
	return proposed.Fix, err
}

// recall returns the alternative of each lesson that applies.
func (l learner) recall(ctx context.Context, sql string) ([]string, error) {
	reply, err := l.Memory.Retrieve(ctx, memory.RetrieveRequest{SQL: sql, DatabasePath: l.path})
	var alternatives []string
	for _, lesson := range reply.Lessons {
		if lesson.Applies != nil && *lesson.Applies {
			alternatives = append(alternatives, lesson.AlternativeSQL)
		}
	}
	return alternatives, err
}

// audit returns the alternative of each finding of an audit that has no lessons.
func (l learner) audit(ctx context.Context, sql string) ([]string, error) {
	reply, err := l.Evaluate.Audit(ctx, evaluate.AuditRequest{SQL: sql, DatabasePath: l.path, Writes: true})
	var alternatives []string
	for _, finding := range reply.Findings {
		alternatives = append(alternatives, finding.AlternativeSQL)
	}
	return alternatives, err
}

func (l learner) repairs(ctx context.Context, alternatives []string, right string) (bool, error) {
	for _, sql := range alternatives {
		request := evaluate.CheckRequest{DatabasePath: l.path, ReferenceSQL: right, CandidateSQL: sql, Options: snapshot.Options{Writes: true}}
		verdict, err := l.Evaluate.Check(ctx, request)
		if err != nil || verdict.Status == evaluate.Pass {
			return err == nil, err
		}
	}
	return false, nil
}
