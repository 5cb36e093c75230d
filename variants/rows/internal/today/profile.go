package today

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
)

const sampleRows = 100

// Profile is what a sample of today's rows says about a column.
type Profile struct {
	Format domain.Format
	// Epoch is the numeric layout that the values would suit, if they are times at all.
	Epoch string
	// Full is set if the table has rows and the sample holds no NULL.
	Full bool
	// more is set if the table may go on beyond the sample.
	more bool
}

// Profile looks at the first rows of a column's table and, if told to and they hold only NULLs there, further on.
func (d *Data) Profile(c *schema.Column, further bool) (Profile, error) {
	profiles, err := snapshot.Fact(d.ctx, d.db, c.Table, func(conn *sandbox.Conn) ([]Profile, error) {
		return sample(conn, c.Table.Columns, "")
	})
	if err != nil {
		return Profile{}, err
	}
	if p := profiles[c.Index]; p.Format.Seen || !p.more || !further {
		return p, nil
	}
	return snapshot.Fact(d.ctx, d.db, c, func(conn *sandbox.Conn) (Profile, error) {
		later, err := sample(conn, []*schema.Column{c}, "WHERE "+schema.Quote(c.Name)+" <> ''")
		later[0].Full = false
		return later[0], err
	})
}

func sample(conn *sandbox.Conn, columns []*schema.Column, where string) ([]Profile, error) {
	const head = "CASE typeof(%[1]s) WHEN 'text' THEN substr(%[1]s, 1, 64) WHEN 'blob' THEN x'' ELSE %[1]s END"
	heads := make([]string, len(columns))
	for i, c := range columns {
		heads[i] = fmt.Sprintf(head, schema.Quote(c.Name))
		if c.Hidden || c.Generated {
			heads[i] = "NULL"
		}
	}
	profiles := make([]Profile, len(columns))
	table := schema.Quote(columns[0].Table.Name)
	result, err := conn.Query(fmt.Sprintf("SELECT %s FROM %s %s LIMIT %d", strings.Join(heads, ", "), table, where, sampleRows))
	if err != nil {
		return profiles, sandbox.UnlessFailure(err)
	}
	byColumn := make([][]value.Value, len(columns))
	for _, row := range result.Rows {
		for i, v := range row.Values() {
			byColumn[i] = append(byColumn[i], v)
		}
	}
	for i, values := range byColumn {
		profiles[i] = profileOf(columns[i], values)
	}
	return profiles, nil
}

func profileOf(c *schema.Column, values []value.Value) Profile {
	p := Profile{Full: len(values) > 0 && !slices.ContainsFunc(values, value.Value.IsNull), more: len(values) == sampleRows}
	values = slices.DeleteFunc(values, func(v value.Value) bool { return v.IsNull() || v == value.Text("") })
	if len(values) > 0 {
		p.Format = domain.FormatOf(c, values)
		p.Epoch = domain.EpochOf(values...)
		p.Format.Start = domain.StartAmong(cmp.Or(p.Format.Layout, p.Epoch), values)
	}
	return p
}
