package lesson

import (
	"context"
	"fmt"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/assume"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Stale says why a lesson no longer fits the database, or returns "".
func (b *Book) Stale(ctx context.Context, i int) (string, error) {
	switch l := b.lessons[i]; {
	case l.Assumption != nil:
		return b.staleAssumption(ctx, *l.Assumption)
	case l.Wrong != "":
		_, stale := b.derived(i)
		return stale, nil
	}
	return "", nil
}

func (b *Book) staleAssumption(ctx context.Context, a assume.Assumption) (string, error) {
	rules, err := assume.Resolve(b.setting.DB.Schema, []assume.Assumption{a})
	if err != nil {
		return verb.AsError(err).Message[len("assumptions[0]: "):], nil
	}
	type holdsKey string
	rule := rules[0]
	holds, err := snapshot.Fact(ctx, b.setting.DB, holdsKey(rule.Violations("")), func(conn *sandbox.Conn) (bool, error) {
		return rule.Holds(conn, "")
	})
	if failure := sandbox.AsFailure(err); failure != nil {
		return failure.Message, nil
	}
	if err != nil || holds {
		return "", err
	}
	return "today's data breaks " + rule.String(), nil
}

// resolve parses a lesson's statement, or says which of its names the schema lacks.
func resolve(sql string, s *schema.Schema) (q *syntax.Query, stale string) {
	q, err := syntax.Parse(sql, s)
	if err != nil {
		return nil, fmt.Sprintf("%.300s", err)
	}
	for _, c := range q.Blocks {
		for _, source := range c.From {
			if source.Table == nil && source.Select == nil && source.Args == nil {
				return nil, fmt.Sprintf("there is no table %q", source.TableName)
			}
		}
	}
	for _, e := range q.Exprs {
		if lacksColumn(q, e) {
			return nil, "there is no column " + q.Text(e.Span)
		}
	}
	for _, w := range q.Writes {
		for _, a := range slices.Concat(w.Set, w.Inserted) {
			if a.Column == nil && !schema.IsRowIDName(a.Name) {
				return nil, fmt.Sprintf("there is no column %q", a.Name)
			}
		}
	}
	return q, ""
}

func lacksColumn(q *syntax.Query, e *syntax.Expr) bool {
	switch {
	case e.Kind == syntax.Literal:
		// SQLite reads a name in double quotes as text once its column is gone. Nobody tests a text against a constant.
		constant := func(x *syntax.Expr) bool { return x.Kind == syntax.Literal }
		tested := e.Parent != nil && (e.Parent.Kind == syntax.IsNull || e.Parent.IsComparison())
		return q.SQL[e.Pos] == '"' && tested && !slices.ContainsFunc(e.Parent.Args, func(x *syntax.Expr) bool { return !constant(x) })
	case e.Kind != syntax.Column || e.Column != nil || e.Target != nil || e.IsExcluded() || schema.IsRowIDName(e.Name):
		return false
	}
	return e.Source == nil || e.Source.Table != nil
}

// Tables lists the tables and views that a lesson names.
func (b *Book) Tables(i int) []string {
	l := b.lessons[i]
	statements := []string{l.Wrong, l.Right}
	var names []string
	add := func(name string) {
		if t := b.setting.DB.Schema.Table(name); t != nil && !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
	}
	if a := l.Assumption; a != nil {
		add(a.Table)
		add(a.Parent)
		statements = []string{a.SQL}
	}
	for _, sql := range statements {
		q, err := syntax.Parse(sql, b.setting.DB.Schema)
		if err != nil {
			continue
		}
		for _, c := range q.Blocks {
			for _, s := range c.From {
				if s.Table != nil {
					add(s.Table.Name)
				}
			}
		}
	}
	return names
}
