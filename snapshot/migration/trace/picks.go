package trace

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// picks returns the SQL of each [Pick] of a data step.
func (m *model) picks(q *syntax.Query, target *table) (queries []string) {
	w := q.Writes[0]
	edits, readsOld := m.sourceEdits(q)
	if !readsOld || readsCatalogue(q) {
		return nil
	}
	text := func(s syntax.Span) string { return q.Edited(s, edits...) }
	with := text(syntax.Span{Pos: w.Pos, End: w.Block().Pos})
	if w.Kind != syntax.InsertRows {
		if where := w.Block().Where; where != nil && target.mayLoseBy(w) {
			queries = append(queries, with+"SELECT 1 "+fromOf(w, text)+" WHERE "+text(where.Outer))
		}
		return queries
	}
	if w.Input == nil {
		return nil
	}
	with += text(syntax.Span{Pos: w.Input.Pos, End: w.Input.Blocks[0].Pos})
	for _, block := range w.Input.Blocks {
		if len(block.From) > 0 && block.Where != nil {
			selected := text(syntax.Span{Pos: block.Pos, End: block.FromEnd})
			queries = append(queries, with+selected+" WHERE ("+text(block.Where.Outer)+"\n) IS NOT TRUE")
		}
	}
	if limit := w.Input.Limit; limit != nil && limit.Count.Value.Int() > 1 {
		uncut := text(syntax.Span{Pos: w.Input.Blocks[0].Pos, End: limit.Pos})
		queries = append(queries, with+uncut+" LIMIT 1 OFFSET "+text(limit.Count.Outer))
	}
	return queries
}

// mayLoseBy reports whether an UPDATE or a DELETE of the table reaches anything that the old schema held.
func (t *table) mayLoseBy(w *syntax.Write) bool {
	if w.Kind == syntax.DeleteRows {
		return len(t.feeds) > 0
	}
	return slices.ContainsFunc(w.Set, func(a *syntax.Assignment) bool {
		return a.Column != nil && len(t.columns[a.Column.Index].sources) > 0
	})
}

// readsCatalogue reports whether a step asks what the schema has, which is the same on every state.
func readsCatalogue(q *syntax.Query) bool {
	return slices.ContainsFunc(q.Blocks, func(block *syntax.Block) bool {
		return slices.ContainsFunc(block.From, func(s *syntax.Source) bool {
			name := schema.Fold(s.TableName)
			return strings.HasPrefix(name, "sqlite_") || strings.HasPrefix(name, "pragma_")
		})
	})
}
