package snapshot

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// admit checks that today's data keeps the assumptions and that the reference finishes on it.
// It settles the rules, sums up the reference's result, and adds to notes what the caller should know about it.
func (d *Database) admit(ctx context.Context, referenceSQL string, rules *Rules, now time.Time, notes *verb.Notes) (value.Summary, error) {
	type admission struct {
		summary value.Summary
		verb.Notes
	}
	*rules = rules.For(d.Schema, referenceSQL)
	environment := rules.Environment(now)
	if err := d.CheckAssumptions(ctx, rules.Assumptions, environment); err != nil {
		return value.Summary{}, err
	}
	var err error
	if rules.Parameters, err = d.CheckParameters(ctx, rules.Parameters, referenceSQL); err != nil {
		return value.Summary{}, err
	}
	hasRows, err := d.HasRows(ctx)
	if err != nil {
		return value.Summary{}, err
	}
	ordered := rules.Comparison == Ordered
	a, err := sandbox.Run(ctx, d.Image, sandbox.Options{Limits: d.Limits, Environment: environment},
		func(conn *sandbox.Conn) (a admission, err error) {
			query, err := choice.Compile(conn, referenceSQL, d.Schema, choice.Options{Ordered: ordered, Writes: rules.Writes})
			if err != nil {
				return a, err
			}
			d.WarnQuotedStrings(query.Syntax(), "the reference", &a.Notes)
			// What depends on parameters, or changes rows, has no one result to sum up. It first runs in an evaluation.
			if len(syntax.Placeholders(referenceSQL)) > 0 || len(query.Stmt.Writes()) > 0 {
				return a, nil
			}
			result, err := query.Stmt.Query()
			if err != nil {
				return a, err
			}
			if a.summary = result.Summary(ordered); len(result.Rows) == 0 && !hasRows {
				a.Warn("empty_reference", "the database has no rows, so only invented states will show what the reference does")
			} else if len(result.Rows) == 0 {
				a.Warn("empty_reference", "the reference returns no rows on today's data")
			}
			// A respelling that does not finish costs only this warning; a comparison would report it.
			if other, err := query.Other(true, 1, func(r *value.Result) bool {
				return r.Summary(ordered) == a.summary
			}); err == nil && other != nil {
				a.Warn("ambiguous_reference", "SQL allows the reference more than one answer on today's data, through ties, "+
					"a bare column or the order of a concatenation; any of them will match")
			}
			return a, nil
		})
	if failure := sandbox.AsFailure(err); failure != nil {
		return a.summary, d.Refusal("invalid_reference", "reference_sql", failure)
	} else if err != nil {
		return a.summary, err
	}
	notes.Warnings = append(notes.Warnings, a.Warnings...)
	return a.summary, nil
}

// CheckParameters returns the rules for parameters under the names that some statements use.
// The error is invalid_input for a rule that fits none of them, or whose check SQLite refuses.
func (d *Database) CheckParameters(ctx context.Context, rules assume.Parameters, statements ...string) (assume.Parameters, error) {
	rules, err := rules.For(statements...)
	if err != nil || len(rules) == 0 {
		return rules, err
	}
	return sandbox.Run(ctx, sandbox.NewImage(nil, 0),
		sandbox.Options{Limits: d.Limits, Synthetic: true}, func(conn *sandbox.Conn) (assume.Parameters, error) {
			nulls := value.Parameters{}
			for _, sql := range statements {
				for _, p := range syntax.Placeholders(sql) {
					nulls[p.Name] = value.Argument{}
				}
			}
			for _, name := range slices.Sorted(maps.Keys(rules)) {
				if _, err := (assume.Parameters{name: {Check: rules[name].Check}}).Broken(conn, nulls); err != nil {
					return nil, err
				}
			}
			return rules, nil
		})
}

// CheckAssumptions returns invalid_input for an assumption that does not fit the schema,
// and assumption_violation for one that today's data breaks.
func (d *Database) CheckAssumptions(ctx context.Context, assumptions []assume.Assumption, environment value.Environment) error {
	const maxAssumptions = 1000
	if len(assumptions) > maxAssumptions {
		return verb.Errorf(verb.InvalidInput, "assumptions has more than the limit of %d entries", maxAssumptions)
	}
	rules, err := assume.Resolve(d.Schema, assumptions)
	if err != nil {
		return err
	}
	for i, rule := range rules {
		holds, err := sandbox.Run(ctx, d.Image,
			sandbox.Options{Limits: d.Limits, Environment: environment}, func(conn *sandbox.Conn) (bool, error) {
				return rule.Holds(conn, "")
			})
		if failure := sandbox.AsFailure(err); failure != nil {
			return verb.Errorf(verb.InvalidInput, "assumptions[%d]: %s", i, failure.Message).WithHint(d.Hint(failure))
		} else if err != nil {
			return err
		}
		if !holds {
			return verb.Errorf("assumption_violation", "assumptions[%d]: today's data breaks %s", i, rule).
				WithHint("An assumption must already be true; correct it or leave it out.")
		}
	}
	return nil
}
