package migrate

import (
	"slices"

	"github.com/counterfactual-agent/cf/evaluate/internal/migrate/harm"
	"github.com/counterfactual-agent/cf/snapshot/migration"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
)

// maxUnfinished is how many runs may reach a limit before no more are made.
const maxUnfinished = 3

// inspector migrates the states of the search.
type inspector struct {
	*plan
	// unfinished says why the first run that reached a limit, or needed the application, did not finish.
	unfinished *sandbox.Failure
	overruns   int
	// shownIn holds the mode in which each harm was last seen.
	shownIn map[harm.Harm]migration.Mode
	// samples holds some of the states that show each harm.
	samples map[harm.Harm][]*sandbox.Image
}

// Faults lists the harms of the loaded state, in any mode.
func (in *inspector) Faults(conn *sandbox.Conn) (harms []harm.Harm, err error) {
	if in.overruns >= maxUnfinished {
		return nil, nil
	}
	s, err := in.copyOf(conn)
	for i := 0; i < len(in.distinct) && err == nil; i++ {
		var findings []harm.Finding
		findings, _, err = in.try(s, in.distinct[i], nil)
		for _, f := range findings {
			if !slices.Contains(harms, f.Harm) {
				harms, in.shownIn[f.Harm] = append(harms, f.Harm), in.distinct[i]
				in.sample(f.Harm, s.image)
			}
		}
	}
	failure := sandbox.AsFailure(err)
	if failure == nil {
		return harms, err
	}
	if in.unfinished == nil {
		in.unfinished = &sandbox.Failure{Reason: failure.Reason, Message: "on a valid state it could not be run to its end: " + err.Error()}
	}
	if failure.Reason != sandbox.Unsupported {
		in.overruns++
	}
	return harms, nil
}

// sample keeps the first states that show a harm and the latest, which are the odder ones.
func (in *inspector) sample(h harm.Harm, state *sandbox.Image) {
	const first, most = 12, 32
	if len(in.samples[h]) == most {
		in.samples[h] = slices.Delete(in.samples[h], first, first+1)
	}
	in.samples[h] = append(in.samples[h], state)
}

// Shows reports whether the loaded state has a harm, in the mode in which it was found.
func (in *inspector) Shows(conn *sandbox.Conn, h harm.Harm) (bool, error) {
	s, err := in.copyOf(conn)
	var findings []harm.Finding
	if err == nil {
		findings, _, err = in.try(s, in.shownIn[h], &h)
	}
	if sandbox.AsFailure(err) != nil {
		return false, nil
	}
	return indexOf(findings, h) >= 0, err
}

func indexOf(findings []harm.Finding, h harm.Harm) int {
	return slices.IndexFunc(findings, func(f harm.Finding) bool { return f.Harm == h })
}

// copyOf takes the invented state that a connection has loaded.
func (p *plan) copyOf(conn *sandbox.Conn) (state, error) {
	image, err := conn.Copy()
	if err != nil {
		return state{}, err
	}
	return p.stateOf(conn, image)
}

// try migrates a state and judges the outcome.
func (p *plan) try(s state, mode migration.Mode, only *harm.Harm) ([]harm.Finding, outcome, error) {
	o, err := p.run(s, mode)
	if err != nil {
		return nil, o, err
	}
	findings, err := p.findings(s, mode, o, only)
	return findings, o, err
}
