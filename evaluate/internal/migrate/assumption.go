package migrate

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/aim"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// An assumption that restates steps is long. Past plainAssumption bytes it comes after those about what is odd
// in a witness, and past longestAssumption nobody would want to keep it.
const plainAssumption, longestAssumption = 200, 400

// candidate is an assumption that may rule out a harm.
type candidate struct {
	assume.Assumption
	rule assume.Rule
}

// assumptionFor returns the most telling assumption that the witness and every sample of a harm break.
// It returns nil if there is none, or if today's rows break it too: then the harm is no matter of assumptions.
func (p *plan) assumptionFor(
	witness *sandbox.Image, example search.Example[harm.Harm], samples []*sandbox.Image,
) (*assume.Assumption, error) {
	var candidates []candidate
	for _, a := range p.assumptionsAbout(example) {
		rules, err := assume.Resolve(p.setting.DB.Schema, []assume.Assumption{a})
		if err == nil && len(a.SQL) <= longestAssumption {
			candidates = append(candidates, candidate{a, rules[0]})
		}
	}
	for _, image := range append([]*sandbox.Image{witness}, samples...) {
		var err error
		candidates, err = sandbox.Run(p.ctx, image, p.options(true), func(conn *sandbox.Conn) ([]candidate, error) {
			return slices.DeleteFunc(candidates, func(c candidate) bool {
				holds, err := c.rule.Holds(conn, "")
				return holds || err != nil
			}), nil
		})
		if err != nil || len(candidates) == 0 {
			return nil, err
		}
	}
	if holds, err := p.holdsToday(candidates[0].rule); !holds {
		return nil, err
	}
	return &candidates[0].Assumption, nil
}

// assumptionsAbout lists what the migration takes for granted, then what is odd about an example, and last that it has rows at all.
func (p *plan) assumptionsAbout(example search.Example[harm.Harm]) (assumptions []assume.Assumption) {
	before, h := p.setting.DB.Schema, example.Fault
	switch h.Cause {
	case harm.Refused, harm.KeyRefused, harm.RowsSkipped, harm.RowsReplaced, harm.RowsCascaded, harm.Dangling,
		harm.ValuesNulled, harm.ValuesMerged, harm.ValuesOverwritten, harm.ValuesReplaced:
		assumptions = p.premises(h)
	}
	assumptions = append(assumptions, aim.Conditions(before, p.trace, before.Table(h.Table), h.Cause == harm.RowsFiltered)...)
	// What a DROP TABLE does to other tables does not depend on any value.
	byDrop := h.Step != trace.Never && syntax.ChangeOf(p.script.Steps[h.Step].SQL).Kind == syntax.DropTable
	for _, novelty := range example.Novelties {
		if novelty.Assumption.Kind != assume.References && !byDrop {
			assumptions = append(assumptions, novelty.Assumption)
		}
	}
	slices.SortStableFunc(assumptions, func(a, b assume.Assumption) int {
		return compareFlags(len(a.SQL) > plainAssumption, len(b.SQL) > plainAssumption)
	})
	noRows := func(from string) {
		assumptions = append(assumptions, assume.Assumption{Kind: assume.NoRows, SQL: "SELECT 1 FROM " + from})
	}
	if t := before.Table(h.Table); t != nil && t.Column(h.Part) != nil && !t.Column(h.Part).NotNull {
		noRows(syntax.Name(t.Name) + " WHERE " + syntax.Name(h.Part) + " IS NOT NULL")
	}
	for _, o := range slices.Backward(example.Operations) {
		noRows(syntax.Name(o.Table))
	}
	return assumptions
}

// premises lists what the steps and the new constraints take for granted of the old rows. The constraint that a harm names comes first.
func (p *plan) premises(h harm.Harm) []assume.Assumption {
	var named, others []assume.Assumption
	for _, b := range p.breaches {
		switch {
		case (h.Cause == harm.Dangling || h.Cause == harm.KeyRefused) && object.NameOf(p.trace, b.Table) != h.Table:
			// Another table's constraint has nothing to do with this one's references.
		case b.Assumption.Kind != assume.NoRows && b.Raises(h.Other):
			named = append(named, b.Assumption)
		default:
			others = append(others, b.Assumption)
		}
	}
	before := p.setting.DB.Schema
	return slices.Concat(named, aim.Premises(before, p.trace), aim.Seeded(before, p.trace, p.script), others)
}

// holdsToday reports whether the user's rows keep a rule, as they must keep every assumption.
func (p *plan) holdsToday(rule assume.Rule) (bool, error) {
	db := p.setting.DB
	type holdsToday string
	holds, err := snapshot.Fact(p.ctx, db, holdsToday(rule.Violations("")), func(conn *sandbox.Conn) (bool, error) {
		return rule.Holds(conn, "")
	})
	if sandbox.AsFailure(err) != nil {
		return false, nil
	}
	return holds, err
}
