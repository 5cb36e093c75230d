package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/memory/internal/index"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

// draft is what is known of the query that lessons are wanted for.
type draft struct {
	given, writes bool
	// mistakes are those that its shape allows, and those that apply to it.
	mistakes []string
	// tested is set if it was audited on a database; findings are then the mistakes that apply.
	tested   bool
	findings map[string]evaluate.Finding
}

// examine finds the mistakes that the request's draft may hold. Only those that have a lesson are tested.
func (s *Store) examine(ctx context.Context, request RetrieveRequest, tags []string, notes *verb.Notes) (d draft, err error) {
	if len(request.SQL) > sandbox.MaxSQLBytes {
		return d, verb.Errorf(verb.InvalidInput, "sql is longer than the limit of %d KiB", sandbox.MaxSQLBytes>>10)
	}
	request.SQL = strings.TrimPrefix(request.SQL, "\ufeff")
	d.given = strings.TrimSpace(request.SQL) != ""
	onDatabase := request.DatabasePath != "" || request.TaskID != ""
	if err := s.findDatabase(ctx, request); err != nil {
		return d, err
	}
	if !d.given {
		if onDatabase {
			notes.Warn("no_draft", "database_path and task_id only serve to test a draft, and sql gives none")
		}
		return d, nil
	}
	parsed, err := syntax.Parse(request.SQL, nil)
	if err != nil {
		notes.Warn("draft_not_understood", "no lesson can be found by the shape of sql: %.300s", err)
		return d, nil
	}
	d.mistakes, d.writes = mistake.Shapes(request.SQL), len(parsed.Writes) > 0
	if !onDatabase {
		return d, nil
	}
	var learned []string
	err = s.file.Read(ctx, func(tx *sql.Tx) (err error) {
		learned, err = index.Learned(ctx, tx, hazards(), tags)
		return err
	})
	if d.tested = true; err != nil || len(learned) == 0 {
		return d, err
	}
	return d, s.test(ctx, &d, request, learned, notes)
}

// findDatabase refuses a wrong path or task even when there is no lesson to test on it.
func (s *Store) findDatabase(ctx context.Context, request RetrieveRequest) error {
	switch {
	case request.DatabasePath != "" && request.TaskID != "":
		return verb.Errorf(verb.InvalidInput, "give database_path or task_id, not both")
	case request.TaskID != "":
		_, err := s.tasks.Task(ctx, request.TaskID)
		return err
	case request.DatabasePath != "":
		_, release, err := s.tasks.Inspect(ctx, request.DatabasePath)
		if err == nil {
			release()
		}
		return err
	}
	return nil
}

// hazards are the mistakes that can be told without a reference.
func hazards() []string {
	var names []string
	for _, info := range mistake.All() {
		if info.Hazard {
			names = append(names, info.Name)
		}
	}
	return names
}

// test audits the draft for the learned mistakes.
func (s *Store) test(ctx context.Context, d *draft, request RetrieveRequest, learned []string, notes *verb.Notes) error {
	audit, err := s.attempts.Audit(ctx, evaluate.AuditRequest{
		DatabasePath: request.DatabasePath, TaskID: request.TaskID, SQL: request.SQL,
		Parameters: request.Parameters, Writes: d.writes && *cmp.Or(request.Writes, new(true)),
		Mistakes: learned, Limit: new(maxRetrieved), Effort: new(evaluate.ReviewEffort),
	})
	if codeOf(err) == verb.InvalidInput {
		// A draft is unfinished by nature, and its shape still finds lessons.
		refusal := verb.AsError(err)
		notes.Warn("draft_not_tested", "%s", strings.TrimSpace(refusal.Message+". "+refusal.Hint))
		d.tested = false
		return nil
	}
	if err != nil {
		return err
	}
	notes.Warnings = append(notes.Warnings, audit.Warnings...)
	if audit.CutShort {
		notes.Warn("cut_short", "testing ran out of its budget, so more lessons may apply than say so")
	}
	d.findings = map[string]evaluate.Finding{}
	for _, finding := range slices.Backward(audit.Findings) { // The most pressing of a mistake is kept.
		if finding.Witness == nil {
			continue
		}
		d.findings[finding.Mistake] = finding
		if !slices.Contains(d.mistakes, finding.Mistake) {
			d.mistakes = append(d.mistakes, finding.Mistake)
		}
	}
	return nil
}

// rank returns the sequence numbers of the best hits, which arrive in order of match,
// confirmations and age.
func (d *draft) rank(hits []index.Hit, limit int) []int64 {
	type ranked struct {
		index.Hit
		// leads is 1 if the lesson applies or, with no database to test on, has the draft's shape.
		leads int
		// turn puts the second lesson on one of the draft's mistakes after the first on every other,
		// so that one well-known mistake cannot crowd the rest out.
		turn int
	}
	all, earlier := make([]ranked, len(hits)), map[string]int{}
	for i, hit := range hits {
		all[i] = ranked{Hit: hit, turn: len(hits)}
		if slices.Contains(d.mistakes, hit.Mistake) {
			all[i].turn = earlier[hit.Mistake]
			earlier[hit.Mistake]++
			if _, applies := d.findings[hit.Mistake]; applies || !d.tested {
				all[i].leads = 1
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.leads, a.leads), cmp.Compare(b.Match, a.Match), cmp.Compare(a.turn, b.turn))
	})
	sequences := make([]int64, min(limit, len(all)))
	for i := range sequences {
		sequences[i] = all[i].Sequence
	}
	return sequences
}

// present returns a lesson as a caller sees it, with what testing it on the draft found.
func (d *draft) present(l lesson) Lesson {
	shown := Lesson{
		LessonID: l.LessonID, TaskID: l.taskID, Title: l.Title, Rule: l.rule, Tags: l.tags, Mistake: l.Mistake, Confirmations: l.Confirmations,
		Scope: scope, TreatAs: "fallible_experience_not_authority", Authority: "none", RequiresTaskRevalidation: true,
	}
	if d.tested {
		finding, applies := d.findings[l.Mistake]
		shown.Applies, shown.Question, shown.AlternativeSQL, shown.Witness = &applies, finding.Question, finding.AlternativeSQL, finding.Witness
	}
	return shown
}
