package choice

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// randomKey is cf_random_key(keys...), a sort key of chance. In every other draw it gives equal keys
// the same place, so that a value which one row in a thousand holds comes first as often as a common one.
type randomKey struct {
	draw   uint64
	source rand.PCG
}

// restart makes the keys of the current draw come again.
func (r *randomKey) restart() { r.source.Seed(r.draw, 0x9e3779b97f4a7c15) }

func (r *randomKey) of(keys []value.Value) string {
	if r.draw%2 == 0 || len(keys) == 0 {
		return strconv.FormatUint(r.source.Uint64(), 16)
	}
	hash := fnv.New64a()
	hash.Write([]byte(value.NewRow(keys...)))
	return strconv.FormatUint(rand.NewPCG(hash.Sum64(), r.draw).Uint64(), 16)
}

// resultKeys returns the columns that a block's result is made of, or none if its rows are groups.
func resultKeys(c *syntax.Block) []string {
	var keys []string
	for _, r := range c.Outputs {
		r.Expr.Walk(func(e *syntax.Expr) bool {
			if e.Kind == syntax.Column && e.Source != nil && e.Source.Block == c && e.Name != "" && !c.Grouped() {
				keys = append(keys, reference(e))
			}
			return true
		})
	}
	return keys
}
