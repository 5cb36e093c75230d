package evaluate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/evaluate/internal/sqlc"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// explain says what was set aside so that the rest could be compared. Callers may depend on any of it.
func (j *diffJob) explain() {
	var said []string
	if len(j.Removed) > 0 {
		said = append(said, "removed "+strings.Join(j.Removed, ", "))
	}
	for _, r := range j.Renamed {
		said = append(said, fmt.Sprintf("renamed %s to %s", r.Before, r.After))
	}
	if j.Moved {
		said = append(said, "in another order")
	}
	if len(said) > 0 {
		j.Warn("columns_changed", "the result's columns changed: %s", strings.Join(said, "; "))
	}
	said = nil
	for _, r := range j.Parameters {
		said = append(said, fmt.Sprintf("%s is now %s", align.Spell(r.Before), align.Spell(r.After)))
	}
	switch {
	case len(said) == 0:
	case j.After.Calls == nil:
		j.Warn("parameters_paired", "callers must follow the parameters: %s", strings.Join(said, ", "))
	case j.Status != Pass:
		j.Warn("parameters_paired", "by the values that the call sends, %s", strings.Join(said, ", "))
	}
}

// warnOfShifts names the parameters that sqlc's code newly gives the value of another.
func (j *diffJob) warnOfShifts() {
	if j.After.Command == "" {
		return
	}
	shifts := sqlc.Shifts(j.After.SQL)
	for _, name := range slices.Sorted(maps.Keys(shifts)) {
		if j.Before == nil || j.oldShifts()[name] == "" {
			j.Warn("slice_shifts_parameter",
				"sqlc numbers %s after a slice, so it gets another argument unless the slice has just one element; write the slice last",
				align.Spell(name))
		}
	}
}

// explainSorting follows a pass. A sort or a tie-breaker that was added picks one of the old statement's own answers,
// so it is no failure. It shows when the two change places, and a reviewer should hear of it.
func (j *diffJob) explainSorting(ctx context.Context, f finding) {
	reversed := f.request
	oldSQL, newSQL := f.request.ReferenceSQL, f.request.CandidateSQL
	if f.upgraded != nil {
		newSQL = f.upgraded.Guide
	}
	reversed.ReferenceSQL, reversed.CandidateSQL = newSQL, oldSQL
	if slices.Equal(fromFirstSort(oldSQL), fromFirstSort(newSQL)) {
		return
	}
	// The verdict stands without this remark, so an error only leaves it out.
	if reply, err := j.service.Check(ctx, reversed); err == nil && reply.Status == Fail {
		j.Warn("order_settled",
			"the new statement settles an order or a tie that the old one left to SQLite, so callers may see other rows first")
	}
}

func fromFirstSort(sql string) (tokens []string) {
	for _, t := range syntax.Code(sql) {
		if t.Text == "order" || len(tokens) > 0 {
			tokens = append(tokens, t.Text)
		}
	}
	return tokens
}
