package migrate

import (
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/object"
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// indexHarm is something wrong with a full-text index after the migration. It may have been so before.
type indexHarm struct {
	harm.Finding
	old object.Index
}

// tryIndexes checks that the full-text indexes of a migrated state match their sources.
// On an invented one it goes on to write to those, to see whether the triggers keep them up.
func (p *plan) tryIndexes(conn *sandbox.Conn, invented bool) (harms []indexHarm, err error) {
	var rewired []object.Watch
	for _, w := range p.watches {
		matches := true
		if w.Whole {
			if matches, err = w.Matches(conn); err != nil {
				return nil, err
			}
		}
		if !matches {
			harms = append(harms, indexHarm{w.Stale(), w.Old})
		} else if invented && w.Rewired != trace.Never {
			rewired = append(rewired, w)
		}
	}
	for _, w := range rewired {
		verb, err := w.Spoiled(conn)
		if err != nil {
			return nil, err
		}
		if verb != "" {
			// What fails from here on may be the same index's fault.
			return append(harms, indexHarm{w.NotKeptUp(verb), w.Old}), nil
		}
	}
	return harms, nil
}

// causedBy keeps the harms of the indexes that are new, or that worked on the state before the migration.
func (p *plan) causedBy(s state, harms []indexHarm) (caused []harm.Finding, err error) {
	for _, h := range harms {
		worked := h.old.Table == nil
		if !worked {
			worked, err = sandbox.Run(p.ctx, s.image, p.options(s.invented), func(conn *sandbox.Conn) (bool, error) {
				if h.Cause == harm.IndexStale {
					return h.old.Matches(conn)
				}
				verb, err := h.old.Spoiled(conn)
				return verb == "", err
			})
		}
		if err != nil {
			return nil, err
		}
		if worked {
			caused = append(caused, h.Finding)
		}
	}
	return caused, nil
}
