package infer_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/variants/prove/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/prove/internal/infer"
)

func TestUnique(t *testing.T) {
	base := fixture.Facts(t)
	for sql, want := range map[string]bool{
		"SELECT code FROM team":                                            false,
		"SELECT code FROM team WHERE code > ''":                            true,
		"SELECT p.id FROM player p JOIN team t ON t.id = p.team":           true,
		"SELECT t.id FROM player p JOIN team t ON t.id = p.team":           false,
		"SELECT p.id FROM player p LEFT JOIN team t ON t.id = p.age":       true,
		"SELECT p.id FROM player p LEFT JOIN team t ON t.code = p.age":     false,
		"SELECT age FROM (SELECT age, count(*) FROM player GROUP BY age)":  true,
		"SELECT age FROM (SELECT age, count(*) FROM player GROUP BY 1, x)": false,
	} {
		work := fixture.Work()
		if q := fixture.Query(base, work, sql); infer.Unique(base, work, q, q.Out...) != want {
			t.Errorf("%s: got %t, want %t", sql, !want, want)
		}
	}
}

func TestWhatConditionsSayOfAColumn(t *testing.T) {
	base := fixture.Facts(t)
	for condition, want := range map[string]struct {
		notNull   bool
		identical int
	}{
		"age + 1 > 0":             {true, 1},
		"age > 0 OR x > 0":        {false, 1},
		"age IS id AND id = team": {true, 3},
		"age = x":                 {true, 1},
		"coalesce(age, 1) > 0":    {false, 1},
	} {
		q := fixture.Query(base, fixture.Work(), "SELECT age FROM player WHERE "+condition)
		if notNull, class := infer.NotNull(q.Where, q.Out[0]), infer.Identical(q.Where, q.Out[0]); notNull != want.notNull || len(class) != want.identical {
			t.Errorf("%s: not NULL is %t, and %d values are identical; want %+v", condition, notNull, len(class), want)
		}
	}
}

func TestDetermined(t *testing.T) {
	base := fixture.Facts(t)
	for sql, want := range map[string]bool{
		"SELECT age FROM player ORDER BY age, id LIMIT 2":     true,
		"SELECT id FROM player ORDER BY age LIMIT 1":          false,
		"SELECT (SELECT age FROM player ORDER BY id)":         true,
		"SELECT (SELECT age FROM player)":                     false,
		"SELECT row_number() OVER (ORDER BY age) FROM player": false,
	} {
		if work := fixture.Work(); infer.Determined(base, work, fixture.Query(base, work, sql)) != want {
			t.Errorf("%s: got %t, want %t", sql, !want, want)
		}
	}
}
