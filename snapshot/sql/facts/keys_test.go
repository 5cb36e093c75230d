package facts_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Each query is asked whether its first result column picks out one row.
func TestKeysAreFollowed(t *testing.T) {
	for sql, want := range map[string][2]bool{
		"SELECT id FROM a":                                     {true, true},
		"SELECT x FROM a":                                      {false, false},
		"SELECT id FROM falling":                               {false, true}, // Not the rowid, so it can be NULL twice.
		"SELECT x FROM a WHERE id = :id":                       {true, true},
		"SELECT p.id FROM a p JOIN a q ON q.id = p.id":         {true, true},
		"SELECT p.id FROM a p JOIN a q ON q.id = p.x":          {false, true},
		"SELECT p.id FROM a p LEFT JOIN a q ON q.id = p.id":    {false, true},
		"SELECT p.id FROM a p JOIN b ON b.id = p.id":           {false, false},
		"SELECT z FROM (SELECT z, count(*) FROM b GROUP BY z)": {false, true},
	} {
		c := parse(t, sql).Root.Blocks[0]
		known := []*syntax.Expr{c.Outputs[0].Expr}
		if got := [2]bool{facts.Sound.Fix(c, known).Identifies(), facts.Lenient.Fix(c, known).Identifies()}; got != want {
			t.Errorf("%s: sound and lenient say %v, want %v", sql, got, want)
		}
	}
}
