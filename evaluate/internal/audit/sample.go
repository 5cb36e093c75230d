package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/mistake"
)

const sampleRows = 10000

// deliberate reports whether a sample of today's data shows that a reading is no real alternative.
func (a *audit) deliberate(ctx context.Context, r *mistake.Reading) (bool, error) {
	switch {
	case r.MinDistinct > 0:
		return a.isCategory(ctx, r.Assumption.Table, r.Assumption.Columns, r.MinDistinct)
	case r.IfNumbers.Column != "":
		numbers, err := a.holdsNumbers(ctx, r.IfNumbers.Table, r.IfNumbers.Column)
		return !numbers, err
	}
	return false, nil
}

// isCategory reports whether columns repeat as often as a country does. Nobody who groups by one means to tell its rows apart.
func (a *audit) isCategory(ctx context.Context, table string, names []string, minDistinct float64) (bool, error) {
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = schema.Quote(name)
	}
	list := strings.Join(columns, ", ")
	// Smoothed, so that a handful of distinct values proves little and no rows give one half.
	return a.sampleShows(ctx, fmt.Sprintf(
		"SELECT (count(*) + 1) / (total(n) + 2) < %g FROM (SELECT count(*) AS n FROM (SELECT %s FROM %s LIMIT %d) WHERE %s NOT NULL GROUP BY %[2]s)",
		minDistinct, list, schema.Quote(table), sampleRows, columns[0]))
}

// holdsNumbers reports whether a text column nearly always holds a number, and not one of a fixed width as a code has.
func (a *audit) holdsNumbers(ctx context.Context, table, column string) (bool, error) {
	const share = 0.9
	return a.sampleShows(ctx, fmt.Sprintf(
		"SELECT avg(number) >= %g AND count(DISTINCT length(CAST(x AS INTEGER))) FILTER (WHERE number) > 1 AND NOT max(x GLOB '0[0-9]*') "+
			"FROM (SELECT %s AS x, %[2]s = CAST(%[2]s AS NUMERIC) AS number FROM %s LIMIT %d) WHERE x <> ''",
		share, schema.Quote(column), schema.Quote(table), sampleRows))
}

// sampleShows runs a query for one truth value, once for a database. One that fails shows nothing.
func (a *audit) sampleShows(ctx context.Context, sql string) (bool, error) {
	type sample string
	result, err := snapshot.Fact(ctx, a.setting.DB, sample(sql), func(conn *sandbox.Conn) (*value.Result, error) { return conn.Query(sql) })
	if err != nil {
		return false, sandbox.UnlessFailure(err)
	}
	return result.Rows[0].Values()[0].Int() == 1, nil
}
