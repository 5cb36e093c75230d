package today_test

import (
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/rows/internal/today"
)

func TestAProfileBlursTheYear(t *testing.T) {
	db := fixture.Open(t, fixture.Shop)
	p, err := today.New(t.Context(), db, nil).Profile(db.Schema.Table("sale").Column("day"), false)
	if f := p.Format; err != nil || !p.Full || f.Layout != "02/01/2006" || f.Start.Year() != 2020 {
		t.Errorf("got %+v, %v; want a full column of days first, from 2020", p, err)
	}
}

func TestAProfileLooksPastNulls(t *testing.T) {
	db := fixture.Open(t, `CREATE TABLE t (day TEXT);
		WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) INSERT INTO t SELECT iif(i = 300, '2023-02-17', NULL) FROM n`)
	p, err := today.New(t.Context(), db, nil).Profile(db.Schema.Table("t").Column("day"), true)
	if err != nil || p.Full || p.Format.Layout != "2006-01-02" {
		t.Errorf("got %+v, %v; want dates among NULLs", p, err)
	}
}

func TestKeeps(t *testing.T) {
	data := today.New(t.Context(), fixture.Open(t, fixture.Shop), nil)
	for column, want := range map[string]bool{"name": true, "city": false} {
		if got, err := data.Keeps(assume.Assumption{Kind: assume.Unique, Table: "customer", Columns: []string{column}}); got != want || err != nil {
			t.Errorf("%s is unique: got %t, %v; want %t", column, got, err, want)
		}
	}
}
