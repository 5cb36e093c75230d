package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// rowNumber stands in a fill for the place of an old row, counted from 1.
const rowNumber = "cf_row_number"

// Values returns SQL for some values that an added column may take. The first is the one that it has in the old rows.
func (u *Upgrade) Values(c *schema.Column) []string {
	values := make([]string, len(u.fills[c]))
	for i, fill := range u.fills[c] {
		values[i] = strings.ReplaceAll(fill, rowNumber, "0")
	}
	return values
}

// IsInvented reports whether neither the schema nor the migration says what the old rows hold in an added column.
func (u *Upgrade) IsInvented(c *schema.Column) bool { return u.invented[c] }

// chooseFills gives each added column its default or NULL. A script that is edited in place can add a
// required column with neither, and the old rows then get any value that its checks allow.
func (u *Upgrade) chooseFills(ctx context.Context) error {
	fills, err := sandbox.Run(ctx, sandbox.NewImage(nil, 0), sandbox.Options{Synthetic: true},
		func(conn *sandbox.Conn) (map[*schema.Column][]string, error) {
			fills := map[*schema.Column][]string{}
			for _, t := range storedTables(u.After.Schema) {
				for _, c := range storedColumns(t) {
					if u.columns[c] == nil {
						own := u.ownFill(c)
						u.invented[c] = own == nil && !u.IsComputed(c) && u.tables[t] != nil
						fills[c] = append(own, standIns(conn, c)...)
					}
				}
			}
			return fills, nil
		})
	u.fills = fills
	return err
}

// ownFill returns the value that the schema or the migration gives an added column, if there is one.
func (u *Upgrade) ownFill(c *schema.Column) []string {
	switch {
	case u.fills[c] != nil:
		return []string{Expression(u.fills[c][0])}
	case c.Default != "" && (len(u.script.Steps) == 0 || u.IsComputed(c)):
		return []string{Expression(c.Default)}
	case !c.NotNull:
		return []string{"NULL"}
	}
	return nil
}

// Expression spells a default so that it means the same in a statement, where a bare or quoted word would be a column.
func Expression(def string) string {
	tokens := syntax.Code(def)
	if len(tokens) != 1 {
		return def
	}
	q, err := syntax.Parse("SELECT "+def, nil)
	if err == nil && q.Root.Blocks[0].Results[0].Expr.Kind != syntax.Column && def[0] != '"' {
		return def
	}
	return value.Text(strings.Trim(def, "\"`[]")).SQL()
}

// standIns returns one value of the column's type that keeps the checks on it alone.
func standIns(conn *sandbox.Conn, c *schema.Column) []string {
	checks, _ := syntax.Constraints(c.Table)
	checks = slices.DeleteFunc(checks, func(check string) bool { return !mentions(check, c.Name) })
	options := plainValues(c, checks)
	for _, option := range options {
		if !slices.ContainsFunc(checks, func(check string) bool { return breaks(conn, c, option, check) }) {
			return []string{option}
		}
	}
	return options[:1]
}

// plainValues lists values to try for a column. The first few differ from row to row, in case it is unique.
func plainValues(c *schema.Column, checks []string) []string {
	const longest = 256
	storage := cmp.Or(c.Affinity, schema.Blob)
	typed := func(sql string) string { return fmt.Sprintf("CAST(%s AS %s)", sql, storage) }
	number := "1"
	if slices.ContainsFunc(c.Table.ForeignKeys, func(k *schema.ForeignKey) bool { return slices.Contains(k.Columns, c) }) {
		number = unusedKey
	}
	options := []string{typed(number)}
	if c.Table.IsKey(c) || slices.ContainsFunc(c.Table.PartialKeys, func(index string) bool { return mentions(index, c.Name) }) {
		options = []string{typed(number + " + " + rowNumber)}
	}
	_, literals := syntax.Words(strings.Join(checks, " "))
	for _, v := range literals {
		if v.Kind() == value.KindInteger && v.Int() <= longest && (storage == schema.Text || storage == schema.Blob) {
			options = append(options, typed(fmt.Sprintf("printf('%%0%dd', %s)", v.Int(), rowNumber)))
		}
	}
	for _, v := range literals {
		options = append(options, v.SQL())
		if v.IsNumber() {
			options = append(options, v.SQL()+" + 1", v.SQL()+" - 1")
		}
	}
	return append(options, "'{}'", "'2000-01-01 00:00:00'")
}

// breaks is false of a check that needs other columns too.
func breaks(conn *sandbox.Conn, c *schema.Column, option, check string) bool {
	row := fmt.Sprintf("SELECT %s AS %s", strings.ReplaceAll(option, rowNumber, "1"), schema.Quote(c.Name))
	result, err := conn.Query(fmt.Sprintf("SELECT 1 FROM (%s) WHERE NOT (%s)", row, check))
	return err == nil && len(result.Rows) > 0
}

// mentions reports whether some SQL has a name among its words.
func mentions(sql, name string) bool {
	names, _ := syntax.Words(sql)
	return slices.Contains(names, schema.Fold(name))
}
