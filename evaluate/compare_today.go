package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/evaluate/internal/today"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/search"
)

// fitSteps is how many of SQLite's steps it may take to see how all the drafts fit today's data.
const fitSteps = 200_000_000

// fits says how the drafts that are in a group fit today's data. It is empty for a database with no rows.
type fits map[*group.Draft]today.Fit

func fitsOf(ctx context.Context, setting search.Setting, drafts []*group.Draft) (fits, error) {
	all, err := search.Enter(ctx, setting, operation.Snapshot, nil, nil, func(conn *sandbox.Conn, _ operation.Effect) (fits, error) {
		data, all := today.On(conn, fitSteps), fits{}
		for _, d := range drafts {
			if d.Failure == nil && d.Syntax != nil {
				all[d] = data.Fit(d.Syntax)
			}
		}
		return all, nil
	})
	return all, sandbox.UnlessFailure(err)
}

// warn says each thing once, with all the drafts of which it is true.
func (f fits) warn(drafts []*group.Draft, notes *verb.Notes) {
	var warnings []verb.Warning
	about := map[verb.Warning][]*group.Draft{}
	for _, d := range drafts {
		for _, w := range f[d].AllWarnings() {
			if about[w] == nil {
				warnings = append(warnings, w)
			}
			about[w] = append(about[w], d)
		}
	}
	for _, w := range warnings {
		notes.Warn(w.Code, "%s: %s", namesOf(about[w]), w.Message)
	}
}

func namesOf(drafts []*group.Draft) string {
	if indexes := group.Indexes(drafts); len(indexes) > 1 {
		return fmt.Sprint("drafts ", indexes)
	}
	return nameOf(drafts[0])
}

// settleSpelling answers a split from today's data, if a draft looks for a spelling that no row has and another finds
// its own. The question then only has the user confirm that. Any other question says which of its values match no row.
func (f fits) settleSpelling(split *Split, d group.Difference, drafts []*group.Draft) {
	// Drafts that also differ in other ways are not told apart by a spelling.
	isAll := split.Diagnosis != nil && split.Diagnosis.Mistake != "" && len(split.Diagnosis.AlsoMistakes) == 0
	for _, pair := range [][2]*group.Draft{{d.Reference, d.Candidate}, {d.Candidate, d.Reference}} {
		if wrong, right, found := f[pair[0]].Misspelt(f[pair[1]]); found {
			split.Question = fmt.Sprintf("Today there is no %s. Do you mean each %s?", wrong.Rows(), right.Rows())
			split.IfYes, split.IfNo = pair[1].Indexes[0], pair[0].Indexes[0]
			if isAll {
				split.TodayPicks = new(split.IfYes)
			}
			return
		}
	}
	var absent []string
	for _, v := range slices.Concat(f[d.Reference].Own(f[d.Candidate]), f[d.Candidate].Own(f[d.Reference])) {
		if v.Unmatched && v.MentionedIn(split.Question) {
			absent = append(absent, v.Rows())
		}
	}
	if len(absent) > 0 {
		split.Question = fmt.Sprintf("Today there is no %s. %s", strings.Join(absent, ", and no "), split.Question)
	}
	for _, third := range drafts {
		_, _, first := f[d.Reference].Misspelt(f[third])
		_, _, second := f[d.Candidate].Misspelt(f[third])
		if isAll && first && second {
			split.TodayPicks = new(third.Indexes[0])
			return
		}
	}
}
