package sandbox

import (
	"context"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// Beside opens a connection to another image, for work that needs two at once. The two have one
// environment and one watchdog, so only one may run a statement at a time. It is closed with c.
func (c *Conn) Beside(image *Image) (*Conn, error) {
	other := newConn(c.ctx, image, c.limits, c.synthetic)
	other.environment, other.deadline = c.environment, c.deadline
	other.writing.first = c
	c.beside = append(c.beside, other)
	return other, other.open()
}

// Context returns the one under which the connection runs.
func (c *Conn) Context() context.Context { return c.ctx }

// Environment returns the one that was last set.
func (c *Conn) Environment() value.Environment { return c.environment.given }
