package upgrade

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// matchByName relates two versions of a schema script. What takes the place and the definition of another is a rename.
func (u *Upgrade) matchByName() {
	before, after := storedTables(u.Before.Schema), storedTables(u.After.Schema)
	pairWhere(before, after, u.tables, func(old, now *schema.Table) bool { return sameName(old.Name, now.Name) })
	pairByPlace(before, after, u.tables, definedAlike)
	// A script in several files has no one order, so the same names of columns stand in for the place.
	pairWhere(before, after, u.tables, func(old, now *schema.Table) bool {
		return definedAlike(old, now) && slices.EqualFunc(old.Columns, now.Columns, namedAlike)
	})
	for _, old := range before {
		if now := u.tables[old]; now != nil {
			pairWhere(old.Columns, now.Columns, u.columns, namedAlike)
			pairByPlace(old.Columns, now.Columns, u.columns, sameDefinition)
		}
	}
}

// pairWhere pairs the items that have no partner yet and pass a test.
func pairWhere[T any](before, after []*T, partners map[*T]*T, test func(old, now *T) bool) {
	for _, old := range before {
		for _, now := range after {
			if partners[old] == nil && partners[now] == nil && test(old, now) {
				partners[old], partners[now] = now, old
			}
		}
	}
}

// pairByPlace pairs the items that pass a test and come first, or directly after two partners.
func pairByPlace[T any](before, after []*T, partners map[*T]*T, test func(old, now *T) bool) {
	pairWhere(before, after, partners, func(old, now *T) bool {
		i, k := slices.Index(before, old), slices.Index(after, now)
		samePlace := i == k || i > 0 && k > 0 && partners[before[i-1]] == after[k-1]
		return samePlace && test(old, now)
	})
}

func namedAlike(old, now *schema.Column) bool { return sameName(old.Name, now.Name) }

func sameDefinition(old, now *schema.Column) bool {
	return sameName(old.Type, now.Type) && sameName(old.Collation, now.Collation) && old.Default == now.Default &&
		old.NotNull == now.NotNull && old.PrimaryKey == now.PrimaryKey && old.Generated == now.Generated
}

func definedAlike(old, now *schema.Table) bool {
	return old.Virtual == now.Virtual && slices.EqualFunc(old.Columns, now.Columns, sameDefinition)
}
