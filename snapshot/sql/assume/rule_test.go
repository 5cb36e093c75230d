package assume_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
)

// verdict returns "holds", "broken" or the error.
func verdict(t *testing.T, a assume.Assumption) string {
	t.Helper()
	holds, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (bool, error) {
		for sql := range strings.Lines(`CREATE TABLE parent (id INTEGER PRIMARY KEY, code)
			CREATE TABLE child (parent, "odd name", amount)
			INSERT INTO parent VALUES (1, NULL), (2, 7)
			INSERT INTO child VALUES (1, NULL, 5), (1, NULL, NULL), (NULL, 8, 0)`) {
			if err := c.Exec(sql); err != nil {
				return false, err
			}
		}
		s, err := sandbox.ReadSchema(c)
		if err != nil {
			return false, err
		}
		rules, err := assume.Resolve(s, []assume.Assumption{a})
		if err != nil {
			return false, err
		}
		return rules[0].Holds(c, "")
	})
	if err != nil {
		return err.Error()
	}
	return map[bool]string{true: "holds", false: "broken"}[holds]
}

func TestRules(t *testing.T) {
	on := func(kind string, columns ...string) assume.Assumption {
		return assume.Assumption{Kind: kind, Table: "CHILD", Columns: columns}
	}
	references := func(column string, parentColumns ...string) assume.Assumption {
		a := on("references", column)
		a.Parent, a.ParentColumns = "parent", parentColumns
		return a
	}
	for _, c := range []struct {
		assumption assume.Assumption
		want       string
	}{
		{on("not_null", "amount"), "broken"},
		{on("unique", "parent"), "broken"},
		{on("unique", "odd name"), "holds"},
		{on("unique", "parent", "amount"), "holds"},
		{references("parent"), "holds"},
		{references("odd name", "code"), "broken"}, // A NULL among the parents must not hide the orphan.
		{assume.Assumption{Kind: "check", Table: "child", SQL: "amount >= 0 -- never negative"}, "holds"},
		{assume.Assumption{Kind: "check", Table: "child", SQL: "amount > 0;"}, "broken"},
		{assume.Assumption{Kind: "no_rows", SQL: "SELECT * FROM child WHERE amount > 5"}, "holds"},
		{assume.Assumption{Kind: "no_rows", SQL: "DELETE FROM child"}, "only a SELECT"},
		{on("not_null", "amont"), `assumptions[0]: table "child" has no column "amont"`},
		{on("unique"), "unique needs columns"},
		{references("parent", "id", "code"), "as many columns"},
	} {
		if got := verdict(t, c.assumption); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.assumption, got, c.want)
		}
	}
}
