package state_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/kit/state"
)

func TestSelectFillsAValueForEachRow(t *testing.T) {
	type row struct {
		n    int
		list []string
	}
	fields := func(r *row) []any { return []any{&r.n, state.JSON(&r.list)} }
	err := open(t, t.TempDir(), formats).Read(t.Context(), func(tx *sql.Tx) error {
		rows, err := state.Select(t.Context(), tx, fields, `VALUES (?, '["a","b"]'), (2, CAST('["c"]' AS BLOB))`, 1)
		if got := fmt.Sprint(rows); got != "[{1 [a b]} {2 [c]}]" {
			t.Errorf("got %s", got)
		}
		for _, query := range []string{"VALUES ('1'), ('{')", "VALUES ('1'), (NULL)", "SELECT nope"} {
			if numbers, err := state.SelectJSON[int](t.Context(), tx, query); err == nil || numbers != nil {
				t.Errorf("%s gives %v and %v", query, numbers, err)
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
