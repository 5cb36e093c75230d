package evaluate

import (
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/group"
	"github.com/counterfactual-agent/cf/snapshot/verb"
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
		if !slices.Contains(g, a.Reference) || !slices.Contains(g, a.Candidate) {
			continue
		}
		if weakness := a.Weakness(nameOf(a.Reference), nameOf(a.Candidate)); weakness != "" {
			return doubt(weakSearch, "drafts %v agree, but %s", indexes, weakness)
		}
	}
	return nil
}

func nameOf(d *group.Draft) string { return fmt.Sprint("draft ", d.Indexes[0]) }
