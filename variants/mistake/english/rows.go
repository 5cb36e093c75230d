package english

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/mistake/internal/analysis"
)

// maxNesting bounds how far a name is sought through subqueries, which may read themselves.
const maxNesting = 8

// Source names the rows of a table, or of a subquery by what they stand for.
// A table that could be joined in several ways is named by its role: "manager", "billing address".
func Source(s *syntax.Source) Noun { return source(s, maxNesting) }

func source(s *syntax.Source, depth int) Noun {
	switch {
	case s == nil || depth <= 0:
		return row
	case s.Select != nil:
		return subject(s.Select.Blocks[0], depth-1)
	case s.Table == nil:
		return Table(s.TableName)
	}
	noun := Table(s.Table.Name)
	isTwin := func(other *syntax.Source) bool { return other != s && other.Table == s.Table }
	twin := slices.IndexFunc(s.Block.From, isTwin)
	if reference := referenceTo(s); reference != nil && (twin >= 0 || referencesTo(reference.Table, s.Table) > 1) {
		return role(reference)
	}
	if twin >= 0 && twin < slices.Index(s.Block.From, s) && referenceTo(s.Block.From[twin]) == nil {
		return Noun{"second " + noun.One, "other " + noun.Many}
	}
	return noun
}

// referenceTo returns the column by which a source is looked up, or nil.
func referenceTo(s *syntax.Source) *schema.Column {
	for _, link := range analysis.Links(s.Block) {
		if link.Far.Source == s && link.Far.Column != nil && analysis.Parent(link.Near.Column) == link.Far.Column {
			return link.Near.Column
		}
	}
	return nil
}

func referencesTo(child, parent *schema.Table) (n int) {
	for _, key := range child.ForeignKeys {
		if key.Parent == parent {
			n++
		}
	}
	return n
}

// role names the rows that a column refers to: manager_id gives "manager".
func role(reference *schema.Column) Noun {
	name := strings.TrimSuffix(Name(reference.Name), " id")
	if Column(name) != name || clauseWords.MatchString(name) {
		parent := Table(analysis.Parent(reference).Table.Name)
		return Noun{`"` + name + `" ` + parent.One, `"` + name + `" ` + parent.Many}
	}
	noun, _ := inflect(name)
	return noun
}

// Subject names what one result row of a block stands for.
func Subject(c *syntax.Block) Noun { return subject(c, maxNesting) }

func subject(c *syntax.Block, depth int) Noun {
	switch {
	case len(c.From) == 0:
		return row
	case c.Write != nil:
		return source(c.Write.Target, depth)
	case len(c.GroupBy) > 0:
		return group(c, depth)
	case !c.Grouped():
		for _, e := range analysis.Outputs(c) {
			if columns := analysis.Columns(e); len(columns) > 0 && slices.Contains(c.From, columns[0].Source) {
				return source(columns[0].Source, depth)
			}
		}
	}
	return source(finest(c), depth)
}

// group names the groups of a block by the table that has a row for each, or else by their one key.
func group(c *syntax.Block, depth int) Noun {
	key := c.GroupBy[0].Unaliased()
	if key.Source != nil && analysis.Subjects(c).Sources[key.Source] {
		return source(key.Source, depth)
	}
	if len(c.GroupBy) > 1 || key.Kind != syntax.Column {
		return Noun{"group", "groups"}
	}
	if parent := analysis.Parent(key.Origin().Column); parent != nil {
		return Table(parent.Table.Name)
	}
	noun, _ := inflect(strings.TrimSuffix(Column(key.Name), " id"))
	return noun
}

// Counted names what a block has a row for before it groups.
func Counted(c *syntax.Block) Noun { return Source(finest(c)) }

// finest returns the source whose row decides those of all the others, or else the last. It is nil if there is none.
func finest(c *syntax.Block) *syntax.Source {
	const mostSources = 16
	if len(c.From) == 0 {
		return nil
	}
	for _, s := range c.From[:min(len(c.From), mostSources)] {
		if analysis.Fix(c, nil, s).All(c.From) {
			return s
		}
	}
	return c.From[len(c.From)-1]
}

// Owner names the rows that an expression speaks of. Those of a total are its groups.
func Owner(e *syntax.Expr) Noun {
	e = e.Origin()
	if e.Has(analysis.IsAggregate) {
		return Subject(e.Block)
	}
	for _, x := range analysis.Columns(e) {
		if x = x.Origin(); x.Source != nil {
			return Source(x.Source)
		}
	}
	return Subject(e.Block)
}
