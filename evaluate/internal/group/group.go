// Package group sorts the drafts of one statement by what they do. Two drafts share a group only
// if neither fails against the other, on today's data or on any state of a shared search.
package group

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/search"
)

// Draft is what is known of one draft, and of those that are the same but for layout.
type Draft struct {
	// Indexes are their positions in the request.
	Indexes []int
	// SQL is the first one's text.
	SQL string
	// Syntax is nil if the draft does not compile, or only SQLite can read it.
	Syntax *syntax.Query
	// Sorts is set if it sorts its result.
	Sorts bool
	// Failure is set if the draft is in no group.
	Failure *sandbox.Failure
	// Untested is set if it ran out of a budget on today's data, so that only the search speaks for it.
	Untested *sandbox.Failure
	// Acts is set if it returned or changed a row on some state.
	Acts bool
	// Twin is an earlier draft that this one is proved equivalent to, and that is searched in its place.
	Twin *Draft
}

// Difference is how a candidate fails against a reference.
type Difference struct {
	Reference, Candidate *Draft
	// Found is a rough witness. It is nil if only today's data shows the difference.
	Found *search.Found
	Today bool
}

// Report is the outcome of sorting drafts.
type Report struct {
	// Drafts holds them all, in the order of the request.
	Drafts []*Draft
	// Groups has the largest first, and then the one with the earliest draft.
	Groups [][]*Draft
	// Splits has a difference between the first group and each of the others.
	Splits     []Difference
	Agreements []Agreement
	// Doubts are the pairs that share a group although a comparison of them had no ruling.
	Doubts []Doubt
}

// Doubt is a comparison without a ruling, of two drafts that each work on their own.
type Doubt struct {
	Reference, Candidate *Draft
	*sandbox.Failure
}

// Agreement is what the search learned of a pair that it did not part.
type Agreement struct {
	Reference, Candidate *Draft
	search.Finding
}

// sorter is the state of one call of Sort.
type sorter struct {
	Report
	setting     search.Setting
	differences map[[2]*Draft]Difference
}

// Sort groups drafts, which must be [Tied]. Effort multiplies the budget of the search.
func Sort(ctx context.Context, setting search.Setting, drafts []string, effort float64) (Report, error) {
	s := &sorter{Report: Report{Drafts: distinct(drafts)}, setting: setting, differences: map[[2]*Draft]Difference{}}
	for _, d := range s.Drafts {
		d.Sorts = syntax.Sorts(d.SQL, setting.DB.Schema)
	}
	if err := s.testToday(ctx); err != nil {
		return Report{}, err
	}
	s.findTwins(ctx)
	if setting.Rules.Generate {
		if err := s.search(ctx, effort); err != nil {
			return Report{}, err
		}
	}
	s.partition()
	return s.Report, nil
}

// Tied returns drafts in which each ? has the name that another draft has in its place.
func Tied(texts []string) []string {
	mostNamed := slices.MaxFunc(texts, func(a, b string) int { return names(a) - names(b) })
	tied := make([]string, len(texts))
	for i, sql := range texts {
		tied[i] = syntax.Paired(mostNamed, sql)
	}
	return tied
}

// distinct merges drafts that differ only in layout.
func distinct(texts []string) []*Draft {
	var drafts []*Draft
	byText := map[string]*Draft{}
	for i, sql := range texts {
		normal := syntax.Normal(sql)
		if byText[normal] == nil {
			byText[normal] = &Draft{SQL: sql}
			drafts = append(drafts, byText[normal])
		}
		byText[normal].Indexes = append(byText[normal].Indexes, i)
	}
	return drafts
}

// names counts the parameters that have a name and not only a number.
func names(sql string) int {
	return len(slices.DeleteFunc(syntax.Placeholders(sql), func(p syntax.Placeholder) bool {
		return strings.Trim(p.Name, "0123456789") == ""
	}))
}

// working returns the drafts that have not failed and have no twin.
func (s *sorter) working() []*Draft {
	return slices.DeleteFunc(slices.Clone(s.Drafts), func(d *Draft) bool { return d.Failure != nil || d.Twin != nil })
}

// comparison returns how two drafts are compared. Unless the caller said, their order counts if both sort.
func (s *sorter) comparison(a, b *Draft) snapshot.Comparison {
	if a.Sorts && b.Sorts {
		return cmp.Or(s.setting.Rules.Comparison, snapshot.Ordered)
	}
	return cmp.Or(s.setting.Rules.Comparison, snapshot.Multiset)
}

// settingFor returns the setting for the pairs that have one comparison.
func (s *sorter) settingFor(comparison snapshot.Comparison) search.Setting {
	setting := s.setting
	setting.Rules.Comparison = comparison
	return setting
}

// batch is some pairs of drafts, and the setting in which all of them are compared.
type batch struct {
	setting search.Setting
	pairs   []search.Pair
}

// batches sorts pairs by their comparison. There is at least one batch.
func (s *sorter) batches(drafts []*Draft, pairs []search.Pair) []batch {
	var all []batch
	for _, p := range pairs {
		comparison := s.comparison(drafts[p.Reference], drafts[p.Candidate])
		i := slices.IndexFunc(all, func(b batch) bool { return b.setting.Rules.Comparison == comparison })
		if i < 0 {
			i, all = len(all), append(all, batch{setting: s.settingFor(comparison)})
		}
		all[i].pairs = append(all[i].pairs, p)
	}
	if len(all) == 0 {
		return []batch{{setting: s.setting}}
	}
	return all
}

func (s *sorter) note(d Difference) {
	key := [2]*Draft{d.Reference, d.Candidate}
	d.Today, d.Found = d.Today || s.differences[key].Today, cmp.Or(d.Found, s.differences[key].Found)
	s.differences[key] = d
}

// between returns how either of two drafts fails against the other.
func (s *sorter) between(a, b *Draft) (found []Difference) {
	for _, key := range [][2]*Draft{{a, b}, {b, a}} {
		if d, ok := s.differences[key]; ok {
			found = append(found, d)
		}
	}
	return found
}

// partition puts each draft in the first group from none of whose members it parts. Agreement
// is not transitive where SQL leaves choices open, so every member is asked.
func (s *sorter) partition() {
	for _, d := range s.working() {
		parts := func(member *Draft) bool { return len(s.between(member, d)) > 0 }
		if i := slices.IndexFunc(s.Groups, func(g []*Draft) bool { return !slices.ContainsFunc(g, parts) }); i >= 0 {
			s.Groups[i] = append(s.Groups[i], d)
		} else {
			s.Groups = append(s.Groups, []*Draft{d})
		}
	}
	s.Doubts = slices.DeleteFunc(s.Doubts, func(d Doubt) bool {
		return !slices.ContainsFunc(s.Groups, func(g []*Draft) bool {
			return slices.Contains(g, d.Reference) && slices.Contains(g, d.Candidate)
		})
	})
	if len(s.Groups) == 1 {
		// A difference stands whatever else did not finish. Agreement does not.
		for _, d := range s.Groups[0] {
			d.Failure, d.Untested = d.Untested, nil
		}
		for _, d := range s.Doubts {
			if d.Reference.Failure == nil {
				d.Candidate.Failure = cmp.Or(d.Candidate.Failure, d.Failure)
			}
		}
		s.Doubts = nil
		if s.Groups[0] = s.working(); len(s.Groups[0]) == 0 {
			s.Groups = nil
		}
	}
	for _, d := range s.Drafts {
		if d.Twin == nil {
			continue
		}
		d.Failure = d.Twin.Failure
		if i := slices.IndexFunc(s.Groups, func(g []*Draft) bool { return slices.Contains(g, d.Twin) }); i >= 0 {
			s.Groups[i] = append(s.Groups[i], d)
		}
	}
	slices.SortStableFunc(s.Groups, func(a, b []*Draft) int { return len(Indexes(b)) - len(Indexes(a)) })
	for i := 1; i < len(s.Groups); i++ {
		s.Splits = append(s.Splits, s.split(s.Groups[0], s.Groups[i]))
	}
}

// split picks the difference to show between two groups: one with a witness, and with the first
// group's draft as its reference, if there is such.
func (s *sorter) split(first, other []*Draft) Difference {
	var all []Difference
	for _, a := range first {
		for _, b := range other {
			all = append(all, s.between(a, b)...)
		}
	}
	rank := func(d Difference) int {
		leads := slices.Contains(first, d.Reference)
		return slices.Index([]bool{d.Found != nil && leads, d.Found != nil, leads, true}, true)
	}
	best := slices.MinFunc(all, func(x, y Difference) int { return rank(x) - rank(y) })
	best.Today = slices.ContainsFunc(s.between(best.Reference, best.Candidate), func(d Difference) bool { return d.Today })
	return best
}

// Indexes returns the positions in the request of some drafts, in order.
func Indexes(drafts []*Draft) []int {
	var indexes []int
	for _, d := range drafts {
		indexes = append(indexes, d.Indexes...)
	}
	slices.Sort(indexes)
	return indexes
}
