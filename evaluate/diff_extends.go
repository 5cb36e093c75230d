package evaluate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// maxSettingSearches is how many settings of the gained parameters get a search. The others are only tried on its witnesses.
const maxSettingSearches = 6

// finding is the verdict on two versions, in which the gained parameters are fixed.
type finding struct {
	CheckReply
	versions
	// fixed holds SQL for the value of each.
	fixed map[string]string
}

// withFixed puts values in the place of some parameters.
func withFixed(sql string, fixed map[string]string) string {
	texts := map[string]string{}
	for name, v := range fixed {
		texts[name] = syntax.Fixed(v)
	}
	return syntax.Substituted(sql, texts)
}

// findSetting looks for values of the gained parameters under which the new text behaves as the old one.
// If there are none, it returns the failure of the setting that came closest. So the witness shows what else
// has changed, and not merely what the parameter adds.
func (j *diffJob) findSetting(ctx context.Context, oldSQL, newSQL string, settings []map[string]string) (best finding, err error) {
	var witnesses []*Witness
	searches := 0
	for _, fixed := range settings {
		next := finding{fixed: fixed}
		if next.versions, err = j.versionsOf(ctx, oldSQL, withFixed(newSQL, fixed)); err != nil {
			return best, err
		}
		refuted, err := j.service.partsOn(ctx, next.versions, witnesses)
		if err != nil {
			return best, err
		}
		if refuted {
			continue
		}
		if next.CheckReply, err = j.service.checkVersions(ctx, next.versions); err != nil || next.Status == Pass {
			return next, err
		}
		if best, err = j.closer(ctx, best, next); err != nil {
			return best, err
		}
		if next.Witness != nil {
			witnesses = append(witnesses, next.Witness)
		}
		searches++
		if searches == maxSettingSearches {
			break
		}
	}
	return best, nil
}

// closer chooses between two settings that did not pass, of which the later agrees with the old text on the earlier's witness.
// The earlier is the likelier, and stays unless it fails on both witnesses. One that was not refuted may be right, and so wins.
func (j *diffJob) closer(ctx context.Context, earlier, later finding) (finding, error) {
	switch {
	case earlier.Status == Inconclusive:
		return earlier, nil
	case earlier.Witness == nil || later.Witness == nil:
		return later, nil
	}
	failsBoth, err := j.service.partsOn(ctx, earlier.versions, []*Witness{later.Witness})
	if failsBoth {
		return later, err
	}
	return earlier, err
}

// allowedValues drops the values of gained parameters that the project's rules forbid, or that a caller cannot send.
func (j *diffJob) allowedValues(ctx context.Context, gained []align.Gained, newSQL string) error {
	rules := j.Config.ParametersOf(newSQL)
	for i, g := range gained {
		if j.After.Command != "" {
			g.Values = slices.DeleteFunc(g.Values, func(v string) bool { return v == "" }) // sqlc sends NULL for an empty slice.
		}
		if rule, ruled := rules[g.Name]; ruled {
			for _, listed := range rule.Values {
				g.Values = append(g.Values, listed.SQL())
			}
			g.Values = slices.DeleteFunc(g.Values, func(v string) bool { return breaksRule(ctx, g.Name, rule, v) })
		}
		gained[i] = g
	}
	return ctx.Err()
}

func breaksRule(ctx context.Context, name string, rule assume.Parameter, sql string) bool {
	v, constant := literalOf(sql)
	if !constant {
		return false
	}
	broken, _ := sandbox.Run(ctx, sandbox.NewImage(nil, 0), sandbox.Options{Synthetic: true}, func(conn *sandbox.Conn) (string, error) {
		return assume.Parameters{name: rule}.Broken(conn, value.Parameters{name: {Value: v}})
	}) // The check itself reports a rule that SQLite refuses.
	return broken != ""
}

func literalOf(sql string) (v value.Value, constant bool) {
	q, err := syntax.Parse("SELECT "+sql, nil)
	if err != nil {
		return v, false
	}
	e := q.Root.Blocks[0].Results[0].Expr
	return e.Value, e.Kind == syntax.Literal
}

// extensions says in words what the parameters that a statement gained are for.
func extensions(gained []align.Gained, f finding) (words []string) {
	for _, g := range gained {
		v, fixed := f.fixed[g.Name]
		if g.Picks != nil && v != "NULL" {
			v = "what the old rows hold in " + g.Picks.String()
		}
		switch takes := "takes the new parameter " + align.Spell(g.Name); {
		case g.Fills != nil: // The column has an entry of its own.
		case !fixed || f.Status != Pass:
			words = append(words, takes)
		default:
			words = append(words, takes+", and behaves as before when that is "+cmp.Or(v, "empty"))
		}
	}
	return words
}

// completeWitness gives the fixed parameters their values in a witness, so that the statement can be run as it is written.
func (f finding) completeWitness(written string) {
	w := f.Witness
	if w == nil || len(f.fixed) == 0 {
		return
	}
	parameters := value.Parameters{}
	maps.Copy(parameters, w.Parameters)
	for _, p := range syntax.Placeholders(written) {
		sql, fixed := f.fixed[p.Name]
		if !fixed {
			continue
		}
		if p.Slice {
			parameters[p.Name] = value.Argument{List: []value.Value{}}
		} else if v, constant := literalOf(syntax.WithValues(sql, w.Parameters)); constant {
			parameters[p.Name] = value.Argument{Value: v}
		}
	}
	w.Parameters = parameters
}
