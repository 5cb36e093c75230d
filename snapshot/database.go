package snapshot

import (
	"context"
	"fmt"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/internal/empty"
	"github.com/counterfactual-agent/cf/snapshot/internal/missing"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

// Database is an unchanging copy of a user's database, ready to be queried. It may be shared.
type Database struct {
	Image  *sandbox.Image
	Schema *schema.Schema
	// Digest is the SHA-256 of a stored snapshot.
	Digest string
	Limits sandbox.Limits

	needs   []sandbox.Need
	leftOut []string
	// built is nil unless it comes from scripts.
	built *built

	mu    sync.Mutex
	empty *sandbox.Image
	facts sync.Map
}

func newDatabase(ctx context.Context, image *sandbox.Image, digest string, limits sandbox.Limits) (*Database, error) {
	// The user's budgets are for their queries; a tight one must not make the schema unreadable.
	s, err := sandbox.Run(ctx, image, sandbox.Options{}, sandbox.ReadSchema)
	if err != nil {
		return nil, err
	}
	plan := missing.Find(s)
	if image, err = plan.Adapt(ctx, image); err != nil {
		return nil, err
	}
	return &Database{Image: image, Schema: s, Digest: digest, Limits: limits, needs: plan.Needs, leftOut: plan.Indexes}, nil
}

// Empty returns a database with the same schema and no rows.
func (d *Database) Empty(ctx context.Context) (*sandbox.Image, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.empty == nil {
		image, err := empty.Like(ctx, d.Image, d.Schema)
		if err != nil {
			return nil, fmt.Errorf("build the empty database: %w", err)
		}
		d.empty = image.WithNeeds(d.needs)
	}
	return d.empty, nil
}

// LeftOut names the indexes that the images lack, because only the database's application can keep them up.
func (d *Database) LeftOut() []string { return d.leftOut }

// Fact works something out from today's rows, such as the format of a column, and remembers it
// under a comparable key for as long as the database is open. Each key goes with one type.
func Fact[T any](ctx context.Context, d *Database, key any, find func(*sandbox.Conn) (T, error)) (T, error) {
	if known, ok := d.facts.Load(key); ok {
		return known.(T), nil
	}
	fact, err := sandbox.Run(ctx, d.Image, sandbox.Options{}, find)
	if err == nil {
		d.facts.Store(key, fact)
	}
	return fact, err
}
