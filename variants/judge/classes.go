package judge

import (
	"math"
	"slices"
	"sort"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// classes gives one number to rows that may be equal within the tolerance. In each column that
// holds a real, numbers form a cluster when each is near the next; so near rows always share a
// class, and rows of one class are near unless a cluster is loose.
type classes struct {
	// starts holds, for each column with a real, the least number of each cluster.
	starts map[int][]float64
	loose  bool
	ids    map[value.Row]int32
	values []value.Value
}

func (eq Equality) classify(lists ...[]value.Row) *classes {
	c := &classes{starts: map[int][]float64{}, ids: map[value.Row]int32{}}
	each := func(visit func(column int, v value.Value)) {
		for _, rows := range lists {
			for _, row := range rows {
				c.values = row.AppendValues(c.values[:0])
				for column, v := range c.values {
					visit(column, v)
				}
			}
		}
	}
	var numbers [][]float64
	each(func(column int, v value.Value) {
		if column == len(numbers) {
			numbers = append(numbers, nil)
		}
		if v.Kind() == value.KindReal && numbers[column] == nil {
			numbers[column] = []float64{}
		}
	})
	each(func(column int, v value.Value) {
		if v.IsNumber() && numbers[column] != nil {
			numbers[column] = append(numbers[column], v.Float())
			// Integers this large can be near each other, and must still match exactly.
			c.loose = c.loose || v.Kind() == value.KindInteger && math.Abs(v.Float())*max(eq.Tolerance, 0x1p-52) >= 0.5
		}
	})
	for column, all := range numbers {
		if all != nil {
			c.starts[column] = c.cluster(eq, all)
		}
	}
	return c
}

func (c *classes) cluster(eq Equality, numbers []float64) []float64 {
	slices.Sort(numbers)
	starts := []float64{numbers[0]}
	for i, n := range numbers[1:] {
		switch previous := numbers[i]; {
		case !eq.nearFloats(previous, n) && max(math.Abs(previous), math.Abs(n)) > eq.residue():
			starts = append(starts, n)
		case !eq.nearFloats(starts[len(starts)-1], n), !eq.nearFloats(previous, n):
			c.loose = true
		}
	}
	return starts
}

// of returns the class of a row from one of the classified lists.
func (c *classes) of(row value.Row) int32 {
	if len(c.starts) > 0 {
		c.values = row.AppendValues(c.values[:0])
		for column, v := range c.values {
			if starts := c.starts[column]; starts != nil && v.IsNumber() {
				c.values[column] = value.Integer(int64(sort.Search(len(starts), func(i int) bool { return starts[i] > v.Float() })))
			}
		}
		row = value.NewRow(c.values...)
	}
	id, ok := c.ids[row]
	if !ok {
		id = int32(len(c.ids))
		c.ids[row] = id
	}
	return id
}

func (c *classes) ofAll(rows []value.Row) []int32 {
	ids := make([]int32, len(rows))
	for i, row := range rows {
		ids[i] = c.of(row)
	}
	return ids
}

// count returns how often each class occurs. Call it once every row has its class.
func (c *classes) count(ids []int32) []int32 {
	counts := make([]int32, len(c.ids))
	for _, id := range ids {
		counts[id]++
	}
	return counts
}
