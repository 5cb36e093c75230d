package view

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate"
)

// Migration is the reply on a migration.
type Migration struct {
	evaluate.MigrationReply
	HarmsOmitted int `json:"harms_omitted,omitempty"`
	Cuts
}

// OfMigration returns the reply on a migration in some detail.
func OfMigration(detail Detail, whole evaluate.MigrationReply) Migration {
	return fit(detail, len(whole.Harms), func(c *cutter) Migration {
		reply := Migration{MigrationReply: whole}
		reply.Harms, reply.HarmsOmitted = first(c, slices.Clone(whole.Harms), c.items, "harms")
		for i := range reply.Harms {
			reply.Harms[i].Witness = c.harmWitness(i, reply.Harms[i].Witness)
		}
		reply.Cuts = c.finish(&reply.Notes)
		return reply
	})
}

// harmWitness gives the old rows once, as SQL, and what becomes of them.
func (c *cutter) harmWitness(index int, whole *evaluate.HarmWitness) *evaluate.HarmWitness {
	if whole == nil || c.full {
		return whole
	}
	if index >= c.witnesses || len(whole.Operations) > c.operations {
		c.note("witnesses")
		return nil
	}
	c.note("witness.operations and witness.before")
	w := *whole
	w.Operations, w.Before, w.After = nil, nil, slices.Clone(w.After)
	for i := range w.After {
		w.After[i].Rows, _ = first(c, w.After[i].Rows, c.rows, "rows")
	}
	return &w
}
