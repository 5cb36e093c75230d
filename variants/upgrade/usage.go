package upgrade

import (
	"context"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/choice"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Usage is what a statement uses of one schema.
type Usage struct {
	SQL string
	// Columns are the names of its result's.
	Columns []string

	writes []sandbox.Write
	// read holds the columns that it may read, through views, triggers and foreign keys too.
	read []*schema.Column
	// tables holds every table and view that it may touch, and named those that it or its views name.
	tables, named []*schema.Table
	// words are the names in the statement and in its views.
	words []string
}

// Compile returns the usage of a statement. If that does not compile, the error is a *sandbox.Failure.
func Compile(ctx context.Context, db *snapshot.Database, sql string) (*Usage, error) {
	return sandbox.Run(ctx, db.Image, sandbox.Options{Limits: db.Limits}, func(conn *sandbox.Conn) (*Usage, error) {
		q, err := choice.Compile(conn, sql, db.Schema, choice.Options{Writes: true})
		if err != nil {
			return nil, err
		}
		use := &Usage{SQL: sql, Columns: q.Stmt.Columns(), writes: q.Stmt.Writes()}
		use.addNamed(sql, db.Schema)
		use.addReads(q.Stmt.Reads(), db.Schema)
		return use, nil
	})
}

// IsWrite reports whether the statement can change rows.
func (use *Usage) IsWrite() bool { return len(use.writes) > 0 }

// Views lists those that the statement reads, itself or through others.
func (use *Usage) Views() []*schema.Table {
	return slices.DeleteFunc(slices.Clone(use.named), func(t *schema.Table) bool { return !t.View })
}

func (use *Usage) addNamed(sql string, s *schema.Schema) {
	names, _ := syntax.Words(sql)
	use.words = append(use.words, names...)
	for _, name := range syntax.TableNames(sql) {
		t := s.Table(name)
		if t == nil || slices.Contains(use.named, t) {
			continue
		}
		use.named = append(use.named, t)
		if t.View {
			use.addNamed(t.SQL, s)
		}
	}
}

func (use *Usage) addReads(reads []sandbox.Read, s *schema.Schema) {
	use.tables = slices.Clone(use.named)
	for _, read := range reads {
		t := s.Table(read.Table)
		if t == nil {
			continue
		}
		use.tables = appendNew(use.tables, t)
		if c := t.Column(read.Column); c != nil {
			use.read = append(use.read, c)
		}
	}
	// SQLite does not list the columns that only a USING or NATURAL join compares.
	natural, using := use.names("natural"), use.names("using")
	for _, t := range use.named {
		for _, c := range t.Columns {
			if natural || using && use.names(c.Name) {
				use.read = appendNew(use.read, c)
			}
		}
	}
	for _, t := range slices.Clone(use.tables) {
		if content := s.Table(syntax.ModuleOf(t).Options["content"]); content != nil {
			use.tables = appendNew(use.tables, content)
		}
	}
	// A generated column reads others.
	for i := 0; i < len(use.read); i++ {
		if c := use.read[i]; c.Generated {
			use.addInputs(c)
		}
	}
}

func (use *Usage) addInputs(generated *schema.Column) {
	_, expressions := syntax.Constraints(generated.Table)
	for _, c := range generated.Table.Columns {
		if mentions(expressions[generated], c.Name) {
			use.read = appendNew(use.read, c)
		}
	}
}

func (use *Usage) names(name string) bool { return slices.Contains(use.words, schema.Fold(name)) }

// sameReads reports whether two usages, on any schemas, read columns of the same names.
func (use *Usage) sameReads(other *Usage) bool {
	own := func(use *Usage) []string {
		var names []string
		for _, c := range use.read {
			if !c.Table.View && slices.Contains(use.named, c.Table) && (!use.IsWrite() || use.names(c.Name)) {
				names = append(names, schema.Fold(c.String()))
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	return len(use.Columns) == len(other.Columns) && slices.Equal(own(use), own(other))
}
