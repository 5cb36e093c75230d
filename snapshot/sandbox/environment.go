package sandbox

import (
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Uses says which parts of the environment were asked for.
type Uses struct{ Clock, Zone bool }

// environment is what a connection keeps of a [value.Environment].
type environment struct {
	given value.Environment
	now   time.Time
	zone  *time.Location
	// keysOff is set if users' writes are to run without foreign keys.
	keysOff bool
	// byUsers is what users' statements have asked for, and byAll what any has, through a trigger or a DEFAULT too.
	byUsers, byAll Uses
}

// SetEnvironment sets the clock, the time zone, and whether users' writes enforce foreign keys.
// It forgets what was used so far.
func (c *Conn) SetEnvironment(e value.Environment) error {
	zone, err := LoadZone(e.Zone())
	if err != nil {
		return err
	}
	*c.environment = environment{given: e, now: e.Now, zone: zone, keysOff: !e.EnforcesKeys()}
	return nil
}

// Uses returns what users' statements have asked of the environment, and what any statement has.
func (c *Conn) Uses() (byUsers, byAll Uses) { return c.environment.byUsers, c.environment.byAll }

func (c *Conn) readClock() time.Time {
	e := c.environment
	e.byAll.Clock = true
	e.byUsers.Clock = e.byUsers.Clock || c.guard != nil
	return e.now
}

func (c *Conn) readZone() *time.Location {
	e := c.environment
	e.byAll.Zone = true
	e.byUsers.Zone = e.byUsers.Zone || c.guard != nil
	return e.zone
}
