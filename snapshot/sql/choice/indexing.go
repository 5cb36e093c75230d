package choice

import (
	"fmt"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// A sorted subquery that is read again and again keeps its order if SQLite scans it. If SQLite builds an automatic index
// on it, the rows come in the order of that. Which it does depends on its version and its statistics, so both are answers.

// mayBeIndexed reports whether SQLite may look up the rows of a block's sorted source in an automatic index.
func mayBeIndexed(s *syntax.Source, its order) bool {
	return s.Select != nil && its == sortedOrder && (len(s.Block.From) > 1 || s.Block.Select.Correlated)
}

// indexesUnder says whether a resolution has automatic indexes, or that it leaves the connection as it is.
// Only a strict one does without, which can be slow.
func (q *Query) indexesUnder(how Resolution) (on, decided bool) {
	switch {
	case !q.indexable:
		return false, false
	case how.borrowed != nil:
		return false, true // An index would undo the borrowed order.
	case how.Inner == Up:
		return true, true
	case how.Inner == Down:
		return false, how.Strict
	case how.Inner == Random:
		return q.random.draw%2 == 0, how.Strict
	}
	return q.list.indexes, how.Inner == listed
}

// planned runs a resolution with the automatic indexes that it asks for.
func (q *Query) planned(how Resolution, run func() (*value.Result, error)) (*value.Result, error) {
	wanted, decided := q.indexesUnder(how)
	if !decided {
		return run()
	}
	setting, err := q.conn.Query("PRAGMA automatic_index")
	if err != nil {
		return nil, err
	}
	if on := setting.Rows[0].Values()[0].Int() == 1; on == wanted {
		return run()
	}
	if err := q.setIndexes(wanted); err != nil {
		return nil, err
	}
	result, err := run()
	if unrestored := q.setIndexes(!wanted); err == nil {
		err = unrestored
	}
	return result, err
}

func (q *Query) setIndexes(on bool) error {
	return q.conn.Exec(fmt.Sprint("PRAGMA automatic_index = ", on))
}
