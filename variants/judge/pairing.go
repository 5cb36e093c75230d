package judge

import (
	"cmp"
	"slices"
	"sort"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// equalWithinTolerance compares unordered rows that are not exactly equal.
func (eq Equality) equalWithinTolerance(a, b []value.Row) (bool, error) {
	c := eq.classify(a, b)
	if len(c.starts) == 0 {
		return false, nil
	}
	x, y := c.ofAll(a), c.ofAll(b)
	if !slices.EqualFunc(c.count(x), c.count(y), func(m, n int32) bool { return m == n || eq.Comparison == snapshot.Set && m > 0 && n > 0 }) {
		return false, nil
	}
	if !c.loose {
		return true, nil
	}
	p := pairing{rules: eq, axis: c.widestColumn(a), work: maxPairingWork}
	left, right := p.lineUp(a, x), p.lineUp(b, y)
	for len(left) > 0 {
		m, n := classLength(left), classLength(right)
		if !p.pairs(left[:m], right[:n]) {
			if p.work < 0 {
				return false, &sandbox.Failure{
					Reason:  sandbox.ExecutionLimit,
					Message: "too many reals lie within the tolerance of each other to pair the rows; lower the tolerance",
				}
			}
			return false, nil
		}
		left, right = left[m:], right[n:]
	}
	return true, nil
}

const maxPairingWork = 50_000_000

// widestColumn returns the column of reals with the most distinct numbers, along which rows are best lined up.
func (c *classes) widestColumn(rows []value.Row) int {
	const sample = 1000
	seen := make([]map[float64]bool, len(rows[0].Values()))
	for column := range c.starts {
		seen[column] = map[float64]bool{}
	}
	for i := 0; i < len(rows); i += 1 + len(rows)/sample {
		for column, v := range rows[i].Values() {
			if seen[column] != nil {
				seen[column][v.Float()] = true
			}
		}
	}
	widest := 0
	for column := range seen {
		if len(seen[column]) > len(seen[widest]) {
			widest = column
		}
	}
	return widest
}

// pairing matches the rows of one loose class one to one. Nearness is not transitive,
// so the sorted order is only a first guess, which augmenting paths then mend.
type pairing struct {
	rules Equality
	axis  int
	work  int
}

type member struct {
	class    int32
	position float64
	row      value.Row
}

func (p *pairing) lineUp(rows []value.Row, ids []int32) []member {
	members := make([]member, len(rows))
	var values []value.Value
	for i, row := range rows {
		values = row.AppendValues(values[:0])
		members[i] = member{ids[i], values[p.axis].Float(), row}
	}
	slices.SortFunc(members, func(a, b member) int {
		if a.class != b.class {
			return cmp.Compare(a.class, b.class)
		}
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.row, b.row))
	})
	return members
}

func classLength(members []member) int {
	n := 1
	for n < len(members) && members[n].class == members[0].class {
		n++
	}
	return n
}

// anyNear calls accept for the members near m until it returns true.
func (p *pairing) anyNear(m member, among []member, accept func(int) bool) bool {
	reach := func(other member) bool {
		return p.rules.nearFloats(m.position, other.position) ||
			max(m.position, -m.position, other.position, -other.position) <= p.rules.residue()
	}
	middle := sort.Search(len(among), func(i int) bool { return among[i].position >= m.position })
	for _, step := range []int{1, -1} {
		for i := middle + min(step, 0); i >= 0 && i < len(among) && reach(among[i]) && p.work >= 0; i += step {
			if p.work--; p.rules.nearRows(m.row, among[i].row) && accept(i) {
				return true
			}
		}
	}
	return false
}

func (p *pairing) pairs(a, b []member) bool {
	if p.rules.Comparison == snapshot.Set {
		covers := func(these, those []member) bool {
			return !slices.ContainsFunc(these, func(m member) bool { return !p.anyNear(m, those, func(int) bool { return true }) })
		}
		return covers(a, b) && covers(b, a)
	}
	var single []int
	for i := range a {
		if !p.rules.nearRows(a[i].row, b[i].row) {
			single = append(single, i)
		}
	}
	if len(single) == 0 {
		return true
	}
	partner, visited := make([]int, len(b)), make([]int, len(b))
	for j := range partner {
		partner[j] = j
	}
	for _, j := range single {
		partner[j] = -1
	}
	var place func(i, round int) bool
	place = func(i, round int) bool {
		take := func(j int) bool {
			partner[j] = i
			return true
		}
		return p.anyNear(a[i], b, func(j int) bool { return partner[j] < 0 && take(j) }) ||
			p.anyNear(a[i], b, func(j int) bool {
				if visited[j] == round {
					return false
				}
				visited[j] = round
				return place(partner[j], round) && take(j)
			})
	}
	for round, i := range single {
		if !place(i, round+1) {
			return false
		}
	}
	return true
}
