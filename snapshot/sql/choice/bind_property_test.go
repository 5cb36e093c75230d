package choice_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// TestMain makes the property repeat; -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// In these, the parameters are a and b, or 1 and 2, and the slice is list.
var withParameters = []string{
	"SELECT id, :a FROM t WHERE v IS :a OR k = @b",
	"SELECT id FROM t WHERE word LIKE ? || '%' AND pos >-?",
	"SELECT typeof(?2), quote(?1), ?1 < ?2, ':a ?'",
	"SELECT id FROM t WHERE (sqlc.narg(a) IS NULL OR v = sqlc.narg(a)) AND k <> sqlc.arg('b')",
	"SELECT id FROM t WHERE pos IN (sqlc.slice(list)) OR v NOT IN (sqlc.slice(list))",
	"UPDATE t SET v = $a, pos = coalesce($b, pos) WHERE id = 1 RETURNING *",
	"INSERT INTO one (v) VALUES ($1), ($2) RETURNING v",
}

func TestBindingAgreesWithWritingTheValueIn(t *testing.T) {
	values := rapid.OneOf(
		rapid.Just(value.Value{}), rapid.Map(rapid.Int64Range(-2, 7), value.Integer), rapid.Map(rapid.Int64(), value.Integer),
		rapid.Map(rapid.Float64Range(-8, 8), value.Real), rapid.Map(rapid.StringOfN(rapid.RuneFrom([]rune("ax1%_'\"\né?:")), 0, 3, -1), value.Text),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 2), value.Blob))
	observe := func(sql string, parameters value.Parameters) []value.Row {
		rows, err := withBound(t, shelf, sql, parameters, func(q *choice.Query) ([]value.Row, error) {
			result, err := q.Run(choice.Resolution{})
			if err != nil {
				return nil, err
			}
			return slices.Concat(result.Rows, result.Effect.Rows()), nil
		})
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		return slices.Sorted(slices.Values(rows))
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := value.Argument{Value: values.Draw(t, "a")}, value.Argument{Value: values.Draw(t, "b")}
		list := value.Argument{List: append([]value.Value{}, rapid.SliceOfN(values, 0, 3).Draw(t, "list")...)}
		sql, parameters := rapid.SampledFrom(withParameters).Draw(t, "sql"), value.Parameters{"a": a, "b": b, "1": a, "2": b, "list": list}
		written := syntax.WithValues(sql, parameters)
		if bound, literal := observe(sql, parameters), observe(written, nil); !slices.Equal(bound, literal) {
			t.Fatalf("%s gives %q\n%s gives %q", sql, bound, written, literal)
		}
	})
}
