package aim

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/migration/trace"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Breach is a way for old rows to break a constraint of the new schema.
type Breach struct {
	// Aims find such rows, and Assumption says that there are none.
	Aims       []string
	Assumption assume.Assumption
	// Table is the new one that has the constraint.
	Table *schema.Table
	// Named is how SQLite's error ends when the constraint refuses a row, or "" if that is not known.
	Named string
}

// Raises reports whether an error of SQLite is known to come from this constraint.
func (b Breach) Raises(message string) bool {
	return b.Named != "" && strings.HasSuffix(message, b.Named)
}

// target is a table of the new schema, whose rows are written in terms of the old one.
type target struct {
	*trace.Result
	trace *trace.Trace
	// old is the one table that it takes its rows from, or nil, and copied gives the columns that it takes as they are.
	old    *schema.Table
	copied map[*schema.Column]*schema.Column
}

// Breaches lists them for each constraint that the old schema does not have already.
func Breaches(t *trace.Trace) (breaches []Breach) {
	for _, result := range t.Results {
		if result.Rows == "" || result.Table.Virtual {
			continue
		}
		into, start := targetOf(t, result), len(breaches)
		if into.old == nil {
			// What can be said of the rows of one old table is simpler than what holds of all.
			for _, part := range partsOf(t, result) {
				plain := slices.DeleteFunc(append(part.nulls(), part.checks()...), func(b Breach) bool {
					return b.Assumption.Kind == assume.NoRows
				})
				breaches = append(breaches, plain...)
			}
		}
		breaches = slices.Concat(breaches, into.nulls(), into.duplicates(), into.checks(), into.orphans())
		for i := start; i < len(breaches); i++ {
			breaches[i].Table = result.Table
		}
	}
	return breaches
}

func targetOf(t *trace.Trace, result *trace.Result) target {
	if parts := partsOf(t, result); len(parts) == 1 {
		return parts[0]
	}
	return target{Result: result, trace: t}
}

// partsOf describes a new table once for each copy of an old one that it holds.
func partsOf(t *trace.Trace, result *trace.Result) (parts []target) {
	for _, old := range t.Tables {
		for _, c := range old.Copies {
			if c.Into != result.Table {
				continue
			}
			part := target{Result: result, trace: t, old: old.Old, copied: map[*schema.Column]*schema.Column{}}
			for _, p := range c.Pairs {
				part.copied[p.New] = p.Old
			}
			parts = append(parts, part)
		}
	}
	return parts
}

// origins returns the old columns that some new ones copy, or nil unless all do.
func (t target) origins(columns []*schema.Column) (old []*schema.Column) {
	for _, c := range columns {
		if t.copied[c] == nil {
			return nil
		}
		old = append(old, t.copied[c])
	}
	return old
}

// named returns the columns whose names occur in some SQL.
func (t target) named(sql string) (columns []*schema.Column) {
	names, _ := syntax.Words(sql)
	for _, name := range names {
		if c := t.Table.Column(name); c != nil && !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// from returns the plainest source of rows that has the columns which some SQL names, and whether that is the old table.
func (t target) from(sql string) (source string, plain bool) {
	columns := t.named(sql)
	if old := t.origins(columns); old != nil && slices.Equal(schema.Names(old), schema.Names(columns)) {
		return syntax.Name(t.old.Name), true
	}
	return t.Rows, false
}

func none(query string) Breach {
	return Breach{Aims: []string{query}, Assumption: assume.Assumption{Kind: assume.NoRows, SQL: query}}
}

func (t target) nulls() (breaches []Breach) {
	for _, c := range t.Table.Columns {
		old := t.copied[c]
		if !c.NotNull || c == t.Table.RowID || c.Generated || old != nil && old.NotNull {
			continue
		}
		source, _ := t.from(schema.Quote(c.Name))
		b := none("SELECT 1 FROM " + source + " WHERE " + syntax.Name(c.Name) + " IS NULL")
		b.Named = "." + c.Name
		switch {
		case old != nil:
			b.Assumption = assume.Assumption{Kind: assume.NotNull, Table: t.old.Name, Columns: []string{old.Name}}
		case !t.isFed(c):
			continue // It has its default in every row, or in none.
		}
		breaches = append(breaches, b)
	}
	return breaches
}

// isFed reports whether values of any old column flow into a new one.
func (t target) isFed(c *schema.Column) bool {
	return slices.ContainsFunc(t.trace.Tables, func(old *trace.Table) bool {
		return slices.ContainsFunc(old.Columns, func(from *trace.Column) bool {
			return slices.ContainsFunc(from.Homes, func(h trace.Home) bool { return h.Column == c })
		})
	})
}

func (t target) duplicates() (breaches []Breach) {
	for _, key := range t.Table.Keys {
		old := t.origins(key)
		alike := old != nil && slices.EqualFunc(old, key, func(a, b *schema.Column) bool {
			return a.Collation == b.Collation && a.Affinity == b.Affinity && a.Recollated == b.Recollated
		})
		if alike && t.old.IsKey(old...) || len(key) == 1 && key[0] == t.Table.RowID && !t.isFed(key[0]) {
			continue
		}
		var terms []string
		for _, c := range key {
			if c.Recollated || strings.EqualFold(c.Collation, "nocase") {
				terms = append(terms, "lower("+syntax.Name(c.Name)+")")
			} else {
				terms = append(terms, syntax.Name(c.Name))
			}
		}
		b := t.repeats(terms, "")
		if alike && !slices.ContainsFunc(key, func(c *schema.Column) bool { return c.Recollated }) {
			b.Assumption = assume.Assumption{Kind: assume.Unique, Table: t.old.Name, Columns: schema.Names(old)}
		}
		breaches = append(breaches, b)
	}
	for _, sql := range t.Table.PartialKeys {
		index := syntax.ChangeOf(sql)
		if _, plain := t.from(strings.Join(index.Terms, ", ") + " " + index.Condition); !plain || !slices.Contains(t.old.PartialKeys, sql) {
			breaches = append(breaches, t.repeats(index.Terms, index.Condition))
		}
	}
	return breaches
}

// repeats finds two rows that meet a condition, which may be "", and agree on some terms.
func (t target) repeats(terms []string, condition string) Breach {
	list := strings.Join(terms, ", ")
	source, _ := t.from(list + " " + condition)
	where := strings.Join(terms, " IS NOT NULL AND ") + " IS NOT NULL"
	if condition != "" {
		where += " AND (" + condition + ")"
	}
	return none("SELECT 1 FROM " + source + " WHERE " + where + " GROUP BY " + list + " HAVING count(*) > 1")
}

func (t target) checks() (breaches []Breach) {
	checks, _ := syntax.Constraints(t.Table)
	for _, check := range checks {
		source, plain := t.from(check)
		b := none("SELECT 1 FROM " + source + " AS " + syntax.Name(t.Table.Name) + " WHERE NOT (" + check + ")")
		b.Named = strings.Join(strings.Fields(check), " ")
		if plain {
			known, _ := syntax.Constraints(t.old)
			if slices.ContainsFunc(known, func(old string) bool { return syntax.Normal(old) == syntax.Normal(check) }) {
				continue
			}
			b.Assumption = assume.Assumption{Kind: assume.Check, Table: t.old.Name, SQL: check}
		}
		if plain || slices.ContainsFunc(t.named(check), t.isFed) {
			breaches = append(breaches, b)
		}
	}
	return breaches
}

func (t target) orphans() (breaches []Breach) {
	for _, key := range t.Table.ForeignKeys {
		parent := targetOf(t.trace, t.trace.Result(key.Parent))
		from, to := t.origins(key.Columns), parent.origins(key.ParentColumns)
		known := from != nil && slices.ContainsFunc(t.old.ForeignKeys, func(old *schema.ForeignKey) bool {
			return slices.Equal(old.Columns, from)
		})
		if known || parent.Rows == "" || !slices.ContainsFunc(key.Columns, t.isFed) {
			continue
		}
		var present, equal []string
		for i, c := range key.Columns {
			present = append(present, "child."+syntax.Name(c.Name)+" IS NOT NULL")
			equal = append(equal, "child."+syntax.Name(c.Name)+" = parent."+syntax.Name(key.ParentColumns[i].Name))
		}
		b := none("SELECT 1 FROM " + t.Rows + " AS child WHERE " + strings.Join(present, " AND ") +
			" AND NOT EXISTS (SELECT 1 FROM " + parent.Rows + " AS parent WHERE " + strings.Join(equal, " AND ") + ")")
		if from != nil && to != nil {
			b.Assumption = assume.Assumption{
				Kind: assume.References, Table: t.old.Name, Columns: schema.Names(from), Parent: parent.old.Name, ParentColumns: schema.Names(to),
			}
		}
		breaches = append(breaches, b)
	}
	return breaches
}
