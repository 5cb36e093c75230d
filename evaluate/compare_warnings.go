package evaluate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
	"github.com/counterfactual-agent/cf/variants/search"
)

// doubtOfGroup says why the agreement of a group's drafts shows little, or returns nil.
func doubtOfGroup(g []*group.Draft, agreements []group.Agreement) *verb.Warning {
	doubt := func(code, format string, args ...any) *verb.Warning {
		return &verb.Warning{Code: code, Message: fmt.Sprintf(format, args...)}
	}
	indexes := group.Indexes(g)
	switch {
	case len(indexes) == 1:
		return nil
	case !slices.ContainsFunc(g, func(d *group.Draft) bool { return d.Acts }):
		return doubt(emptyReference, "none of drafts %v ever returned or changed a row", indexes)
	case group.Proved(g):
		return nil
	}
	for _, a := range agreements {
		switch {
		case !slices.Contains(g, a.Reference) || !slices.Contains(g, a.Candidate):
		case a.Trials > 0 && a.WithRows == 0:
			return doubt(weakSearch, "drafts %v agree, but did nothing on any generated state", indexes)
		case a.Coverage.Weak():
			goal, owner := a.Coverage.Unreached[0], a.Reference
			if goal.InCandidate {
				owner = a.Candidate
			}
			return doubt(weakSearch, "drafts %v agree, but where they differ no state had %s: %s (draft %d, line %d)", indexes, goal.Need, goal.SQL, owner.Indexes[0], goal.Line)
		}
	}
	return nil
}

// warnOfOrder warns if drafts may share a group only because the order of their rows is ignored.
func warnOfOrder(notes *verb.Notes, setting search.Setting, g []*group.Draft) {
	sorts := func(d *group.Draft) bool {
		return d.Syntax != nil && len(d.Syntax.Root.OrderBy) > 0 && (d.Syntax.Root.Limit == nil || d.Syntax.Root.Limit.Count.Value.Int() != 1)
	}
	if setting.Rules.Comparison != snapshot.Ordered && len(g) > 1 && slices.ContainsFunc(g, sorts) {
		notes.Warn("order_ignored", "some drafts sort their rows but the comparison ignores their order; set ordered to true if it matters")
	}
}

// warnOfUnshared names the parameters that only some drafts have.
func warnOfUnshared(notes *verb.Notes, drafts []*group.Draft) {
	var names []string
	users := map[string]int{}
	for _, d := range drafts {
		for _, p := range syntax.Placeholders(d.SQL) {
			if users[p.Name]++; users[p.Name] == 1 {
				names = append(names, p.Name)
			}
		}
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return users[name] == len(drafts) }); len(names) > 0 {
		notes.Warn("parameters_differ", "only some drafts have %s; give one input the same name in all of them", strings.Join(brief(names), ", "))
	}
}
