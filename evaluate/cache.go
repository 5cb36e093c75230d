package evaluate

import (
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// resultCache keeps references' results in memory, for the candidates that differ
// from them. On disk there are only digests, which suffice for the candidates that do not.
type resultCache struct {
	mu      sync.Mutex
	results map[string]*value.Result
	bytes   int
}

const maxCachedBytes = 32 << 20

func (c *resultCache) get(key string) *value.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.results[key]
}

func (c *resultCache) put(key string, result *value.Result) {
	const overhead = 32
	size := 8 * overhead
	for _, row := range result.Rows {
		size += overhead + len(row)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > maxCachedBytes/4 || c.results[key] != nil {
		return
	}
	if c.bytes += size; c.results == nil || c.bytes > maxCachedBytes {
		c.results, c.bytes = map[string]*value.Result{}, size
	}
	c.results[key] = result
}
