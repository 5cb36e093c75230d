package sandbox

import (
	"cmp"
	"time"
)

// Limits are the budgets of one statement. A zero field takes its default.
type Limits struct {
	Time time.Duration
	// Steps counts instructions of SQLite's virtual machine.
	Steps int64
	// Rows and Bytes bound the result.
	Rows  int
	Bytes int64
	// Memory bounds what SQLite allocates for the connection.
	Memory int64
}

// DefaultLimits returns budgets that fit real analytical work.
func DefaultLimits() Limits {
	return Limits{Time: 30 * time.Second, Steps: 2_000_000_000, Rows: 1_000_000, Bytes: 128 << 20, Memory: 192 << 20}
}

// One function call cannot be interrupted, so its arguments are bounded instead.
const (
	maxValueBytes   = 32 << 20
	maxPatternBytes = 2000
)

func (l Limits) withDefaults() Limits {
	d := DefaultLimits()
	return Limits{
		Time: cmp.Or(l.Time, d.Time), Steps: cmp.Or(l.Steps, d.Steps), Rows: cmp.Or(l.Rows, d.Rows),
		Bytes: cmp.Or(l.Bytes, d.Bytes), Memory: cmp.Or(l.Memory, d.Memory),
	}
}
