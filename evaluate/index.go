package evaluate

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants"
	"github.com/counterfactual-agent/cf/variants/operation"
)

// An index pays if several cases would each sort most of a large table. It is held in memory.
const (
	casesPerCoreToIndex = 4
	fewestIndexedRows   = 20_000
	// SQLite takes about five steps to skip a row, and three times that to sort it.
	stepsPerSortedRow = 10
	maxIndexedImage   = 128 << 20
	maxIndexBytes     = 48 << 20
)

// tryIndexed tries a case with the shared index, if there is one yet. Only a match is taken from
// that run, so the index and the moment at which it arrives never decide a verdict.
func (p pair) tryIndexed(ctx context.Context, c variants.Case, indexed *atomic.Pointer[sandbox.Image]) (tried, error) {
	quick := p
	if quick.Indexed = indexed.Load(); quick.Indexed != nil && c.Base == operation.Snapshot {
		quick.cache = nil // The reference's result is kept only as the snapshot itself gives it.
		if t, err := quick.try(ctx, c); err != nil || t.Status == Match {
			return t, err
		}
	}
	return p.try(ctx, c)
}

// withGroupIndex returns the snapshot under an overlay that indexes the candidate's GROUP BY, so that
// the cases share one sort. It returns nil if that would not pay, given the steps that one case took.
func (p pair) withGroupIndex(ctx context.Context, steps int64) *sandbox.Image {
	if steps < fewestIndexedRows*stepsPerSortedRow || p.DB.Image.Size() > maxIndexedImage {
		return nil
	}
	columns := groupIndex(p.candidate, p.DB.Schema)
	if columns == nil {
		return nil
	}
	table, names := schema.Quote(columns[0].Table.Name), make([]string, len(columns))
	for i, c := range columns {
		names[i] = schema.Quote(c.Name)
	}
	options := sandbox.Options{Limits: sandbox.Limits{Time: p.DB.Limits.Time, Memory: maxIndexBytes}}
	// Without the index the cases only take longer, so an error is no loss.
	image, _ := sandbox.Run(ctx, p.DB.Image, options, func(conn *sandbox.Conn) (*sandbox.Image, error) {
		count, err := conn.Query("SELECT count(*) FROM " + table)
		if err != nil {
			return nil, err
		}
		if rows := count.Rows[0].Values()[0].Int(); rows < fewestIndexedRows || steps < rows*stepsPerSortedRow {
			return nil, nil
		}
		if err := conn.Exec("CREATE INDEX cf_groups ON " + table + " (" + strings.Join(names, ", ") + ")"); err != nil {
			return nil, err
		}
		return conn.Image(), nil
	})
	return image
}

// groupIndex returns the columns of an index that covers the query's first GROUP BY over one table, or nil.
// The primary key follows the grouping keys, so that reals are added in the same order as without the index.
func groupIndex(sql string, s *schema.Schema) []*schema.Column {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return nil
	}
	for _, block := range q.Blocks {
		if len(block.From) != 1 || block.From[0].Table == nil || block.From[0].Table.View || len(block.GroupBy) == 0 {
			continue
		}
		var columns []*schema.Column
		add := func(c *schema.Column) {
			if !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
		for _, key := range block.GroupBy {
			add(key.Unaliased().Column)
		}
		source := block.From[0]
		if slices.ContainsFunc(columns, func(c *schema.Column) bool { return c == nil || c.Table != source.Table }) ||
			source.Table.IsKey(columns...) {
			continue
		}
		for _, c := range source.Table.PrimaryKey {
			add(c)
		}
		for _, e := range q.Exprs {
			if e.Source == source && e.Column != nil {
				add(e.Column)
			}
		}
		return columns
	}
	return nil
}
