package value

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Environment is what a statement depends on besides rows and parameters. Any part may be left out.
type Environment struct {
	Now         time.Time `json:"now,omitzero" doc:"The clock."`
	TimeZone    string    `json:"time_zone,omitempty" doc:"A value for TZ."`
	ForeignKeys *bool     `json:"foreign_keys,omitempty" doc:"Whether foreign keys are enforced."`
}

// Or fills the parts that are left out from another environment.
func (e Environment) Or(other Environment) Environment {
	if e.Now.IsZero() {
		e.Now = other.Now
	}
	e.TimeZone = cmp.Or(e.TimeZone, other.TimeZone)
	e.ForeignKeys = cmp.Or(e.ForeignKeys, other.ForeignKeys)
	return e
}

// Zone returns the time zone, which is UTC unless another is given.
func (e Environment) Zone() string { return cmp.Or(e.TimeZone, "UTC") }

// EnforcesKeys reports whether foreign keys are enforced, as they are unless they are turned off.
func (e Environment) EnforcesKeys() bool { return e.ForeignKeys == nil || *e.ForeignKeys }

// Equal reports whether statements run alike in two environments.
func (e Environment) Equal(other Environment) bool {
	return e.Now.Equal(other.Now) && e.Zone() == other.Zone() && e.EnforcesKeys() == other.EnforcesKeys()
}

// Words describes the parts that are given, or returns "" if none is.
func (e Environment) Words() string {
	var parts []string
	if !e.Now.IsZero() {
		parts = append(parts, "the clock at "+e.Now.UTC().Format("2006-01-02 15:04:05.999 UTC"))
	}
	if e.TimeZone != "" {
		parts = append(parts, fmt.Sprintf("the time zone TZ=%s", e.TimeZone))
	}
	if !e.EnforcesKeys() {
		parts = append(parts, "foreign keys not enforced")
	}
	return strings.Join(parts, ", ")
}
