package memory

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// assumptionGate checks that a rule fits a database and that today's rows keep it.
// That they always will is the word of whoever proposes it.
func (s *Store) assumptionGate(ctx context.Context, path string, a assume.Assumption) error {
	db, release, err := s.tasks.Inspect(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	err = db.CheckAssumptions(ctx, []assume.Assumption{a}, value.Environment{Now: time.Now()})
	if code := codeOf(err); code != "" {
		refusal := verb.AsError(err)
		return verb.Errorf(code, "%s", strings.Replace(refusal.Message, "assumptions[0]", "assumption", 1)).WithHint(refusal.Hint)
	}
	return err
}

// confirmAssumption records that an assumption which the lesson holds has passed the gate, which makes the lesson active.
func (l *lesson) confirmAssumption(ctx context.Context, tx *sql.Tx, c content) error {
	assumption, err := verb.Marshal(c.assumption)
	if err != nil {
		return err
	}
	changed, err := changesRows(ctx, tx,
		`UPDATE contents SET confirmed = TRUE WHERE lesson = ? AND location = ? AND assumption = ? AND NOT confirmed`,
		l.sequence, c.home.location, string(assumption))
	if err != nil || !changed || l.Status == Active {
		return err
	}
	return l.countConfirmation(ctx, tx, "")
}
