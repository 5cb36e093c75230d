package group

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/variants/prove"
)

// findTwins takes the drafts that are proved equivalent to an earlier one out of the search.
func (s *sorter) findTwins(ctx context.Context) {
	if s.setting.Rules.SkipProofs {
		return
	}
	type key struct {
		*Draft
		snapshot.Comparison
	}
	provers, forms := map[snapshot.Comparison]*prove.Prover{}, map[key]*prove.Statement{}
	form := func(d *Draft, comparison snapshot.Comparison) *prove.Statement {
		if provers[comparison] == nil {
			provers[comparison] = s.settingFor(comparison).Prover(ctx)
		}
		if forms[key{d, comparison}] == nil {
			forms[key{d, comparison}] = provers[comparison].Statement(d.SQL)
		}
		return forms[key{d, comparison}]
	}
	drafts := slices.DeleteFunc(s.working(), func(d *Draft) bool { return d.Untested != nil })
	for i, d := range drafts {
		for _, earlier := range drafts[:i] {
			if earlier.Twin != nil || !s.standsFor(earlier, d) || !s.alikeToday(d, earlier) {
				continue
			}
			comparison := s.comparison(earlier, d)
			if a, b := form(earlier, comparison), form(d, comparison); a.Matches(b) && b.Matches(a) {
				d.Twin = earlier
				break
			}
		}
	}
}

// standsFor reports whether a draft is compared with every other as strictly as its twin would be.
func (s *sorter) standsFor(earlier, twin *Draft) bool {
	return !slices.ContainsFunc(s.Drafts, func(other *Draft) bool {
		return other != twin && s.comparison(twin, other) == snapshot.Ordered && s.comparison(earlier, other) != snapshot.Ordered
	})
}

// alikeToday reports whether two drafts part from the same ones on today's data. A difference there
// wins over a proof, which may rely on a key that those rows break.
func (s *sorter) alikeToday(a, b *Draft) bool {
	return !slices.ContainsFunc(s.Drafts, func(other *Draft) bool { return s.partToday(a, other) != s.partToday(b, other) })
}

func (s *sorter) partToday(a, b *Draft) bool {
	return slices.ContainsFunc(s.between(a, b), func(d Difference) bool { return d.Today })
}

// Proved reports whether a group has several drafts, and all are copies or twins of its first.
func Proved(group []*Draft) bool {
	return len(Indexes(group)) > 1 && !slices.ContainsFunc(group[1:], func(d *Draft) bool { return d.Twin != group[0] })
}
