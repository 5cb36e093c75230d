package aim

import (
	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

// Need is a query for rows that a step would harm. Until some state has had one, or none can, the step is untested.
type Need struct {
	SQL  string
	Step int
	// Words say what the rows are to the step.
	Words string
}

// Needs lists the rows that the steps single out, if any table may lose some, and those that break a new CHECK as they are.
func Needs(t *trace.Trace, mayLose bool, breaches []Breach) (needs []Need) {
	seen := shapes{}
	for _, pick := range t.Picks {
		if mayLose && seen.admits(pick.SQL) {
			needs = append(needs, Need{pick.SQL, pick.Step, "a row that it deletes, overwrites or leaves out"})
		}
	}
	for _, b := range breaches {
		if b.Assumption.Kind == assume.Check {
			needs = append(needs, Need{b.Aims[0], t.Result(b.Table).Created, "a row that breaks CHECK (" + b.Named + ")"})
		}
	}
	return needs
}
