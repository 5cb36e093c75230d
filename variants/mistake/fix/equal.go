package fix

import (
	"slices"

	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxEqual bounds the columns that are followed from one, since each two of them make a link.
const maxEqual = 8

func (t *term) isSameColumn(o *term) bool {
	return t.column != nil && t.column == o.column && t.row.is(o.row)
}

// equalTo lists the other columns that some links make equal to one, nearest first.
func equalTo(column *term, links []*term) []*term {
	equal := []*term{column}
	for i := 0; i < len(equal); i++ {
		for _, link := range links {
			for side := 0; side < 2 && link.isLink() && len(equal) < maxEqual; side++ {
				near, far := link.args[side], link.args[1-side]
				if near.isSameColumn(equal[i]) && !slices.ContainsFunc(equal, far.isSameColumn) {
					equal = append(equal, far)
				}
			}
		}
	}
	return equal[1:]
}

// followingFrom returns the links that follow from the conditions of one select, as a = c does from a = b and b = c.
// Each is placed at the later link of its columns, which can see both.
func followingFrom(conditions []*term) (following []*term) {
	for i, link := range conditions {
		for side := 0; side < 2 && link.isLink(); side++ {
			for _, far := range equalTo(link.args[1-side], conditions[:i]) {
				derived := *link
				derived.args, derived.follows = []*term{link.args[side], far}, true
				if derived.isLink() {
					following = append(following, &derived)
				}
			}
		}
	}
	return following
}

// isPickedByName reports whether a filter names the row that a column refers to, as in kinds.name = 'video'.
func (s *Statement) isPickedByName(column *term) bool {
	for _, parent := range equalTo(column, s.conditions) {
		for _, label := range parent.column.Table.Columns {
			if parent.column == analysis.Parent(column.column) && analysis.IsLabel(label) &&
				slices.ContainsFunc(s.uses(parent.row, label), isFilter) {
				return true
			}
		}
	}
	return false
}

// standIns lists a key of GROUP BY and the columns that make the same groups: those that are linked to it,
// and to the key of its row if it is the row's name or stands beside that key.
func (s *Statement) standIns(key *term, keys []*term) []*term {
	standIns := []*term{key}
	if key.column != nil && len(key.column.Table.PrimaryKey) == 1 {
		own := &term{head: columnHead, column: key.column.Table.PrimaryKey[0], row: key.row}
		if analysis.IsLabel(key.column) || slices.ContainsFunc(keys, own.isSameColumn) {
			standIns = append(standIns, own)
		}
	}
	for _, t := range standIns {
		standIns = append(standIns, equalTo(t, s.conditions)...)
	}
	return standIns
}
