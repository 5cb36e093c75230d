package syntax_test

import (
	"slices"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func wantSpans(t *testing.T, q *syntax.Query, spans map[string]syntax.Span) {
	t.Helper()
	for want, span := range spans {
		if got := q.Text(span); got != want {
			t.Errorf("span is %q, want %q", got, want)
		}
	}
}

func TestUpdateIsGuidedByASelect(t *testing.T) {
	q := parse(t, `WITH a AS (SELECT 1) UPDATE OR IGNORE a AS p NOT INDEXED SET (x, id) = (z, 2) FROM b WHERE p.id = b.id RETURNING a.y, *;`)
	w, c := q.Writes[0], q.Root.Blocks[0]
	wantSpans(t, q, map[string]syntax.Span{
		"UPDATE OR IGNORE": w.Verb, "a AS p": w.Target.Span, "NOT INDEXED": w.Target.Indexed, "FROM b": c.From[1].Whole,
		"(x, id) = (z, 2)": w.Set[1].Span, "2": w.Set[1].Expr.Span, "RETURNING a.y, *": w.ReturningSpan,
		" WHERE p.id = b.id": {Pos: c.FromEnd, End: c.HavingEnd}, q.SQL[:len(q.SQL)-1]: w.Span,
	})
	var outputs []string
	for _, r := range slices.Delete(slices.Clone(c.Outputs), 1, 2) {
		outputs = append(outputs, r.Expr.Column.String())
	}
	if want := []string{"b.z", "a.y", "a.id", "a.x", "a.y"}; !slices.Equal(outputs, want) {
		t.Errorf("outputs are %v, want %v", outputs, want)
	}
	wantEqual(t, "the block's write", c.Write, w)
	wantEqual(t, "the kind", w.Kind, syntax.UpdateRows)
	wantEqual(t, "the conflict action", w.Conflict, "IGNORE")
	wantEqual(t, "the target's CTE", w.Target.CTE, nil)
	wantEqual(t, "the first assigned column", w.Set[0].Column.String(), "a.x")
}

func TestUpsertFindsTheConflictingRow(t *testing.T) {
	q := parse(t, `INSERT INTO a VALUES (?, 7), (3, 4) ON CONFLICT (id) DO UPDATE SET x = excluded.x + x WHERE x > 1 ON CONFLICT DO NOTHING`)
	w := q.Writes[0]
	u, c := w.Upserts[0], w.Upserts[0].Select.Blocks[0]
	wantSpans(t, q, map[string]syntax.Span{
		"VALUES (?1, 7), (3, 4)": w.Input.Span, "4": w.Input.Blocks[0].Rows[1][1].Span, "7": u.Set[0].Expr.Args[0].Target.Span,
		"DO UPDATE SET x = excluded.x + x WHERE x > 1": u.Action, "DO NOTHING": w.Upserts[1].Action,
		"?1": c.Conditions()[0].Args[1].Target.Span, "x > 1": c.Conditions()[1].Span, "": w.ReturningSpan,
	})
	wantEqual(t, "inserted columns", len(w.Inserted), 2)
	wantEqual(t, "the source of x", u.Set[0].Expr.Args[1].Source, c.From[0])
	wantEqual(t, "conditions of DO NOTHING", len(w.Upserts[1].Select.Blocks[0].Conditions()), 1)
}

func TestScripts(t *testing.T) {
	q := parse(t, "BEGIN; DELETE FROM v; -- both\nREPLACE INTO b (z) SELECT k FROM v; INSERT INTO b DEFAULT VALUES; SELECT 1; COMMIT;").Inlined()
	if len(q.Statements) != 4 || len(q.Writes) != 3 {
		t.Fatalf("%d statements, of which %d write; want 4 and 3", len(q.Statements), len(q.Writes))
	}
	wantEqual(t, "the root", q.Root, q.Writes[0].Select)
	wantEqual(t, "the conflict action", q.Writes[1].Conflict, "REPLACE")
	wantSpans(t, q, map[string]syntax.Span{"DELETE FROM v": {Pos: q.Root.Pos, End: q.Root.Blocks[0].FromEnd}, "REPLACE": q.Writes[1].Verb})
	if got := q.Writes[1].ValueOf("Z").Origin().Column.String(); got != "a.x" {
		t.Errorf("z comes from %s; want a.x", got)
	}
	for _, sql := range []string{"", "BEGIN", "SELECT 1; SELECT 2", "DELETE FROM a; DROP TABLE a"} {
		if _, err := syntax.Parse(sql, nil); err == nil {
			t.Errorf("%q parsed; want an error", sql)
		}
	}
}

// Whatever parses has spans that lie within its text, and within their statement.
func FuzzParse(f *testing.F) {
	for _, sql := range []string{
		"WITH c AS (SELECT 1) UPDATE OR FAIL a INDEXED BY i SET (x, id) = (SELECT 1, 2) FROM (b JOIN v ON k) WHERE (z) RETURNING *",
		"INSERT INTO a AS p (x) SELECT k FROM v WHERE ? ON CONFLICT (x) WHERE x DO UPDATE SET x = excluded.x ON CONFLICT DO NOTHING",
		"BEGIN; DELETE FROM main.b; REPLACE INTO b VALUES (1, sqlc.narg(z)), (2, 3); END",
	} {
		f.Add(sql)
	}
	s := shop(f)
	f.Fuzz(func(t *testing.T, sql string) {
		q, err := syntax.Parse(sql, s)
		if err != nil {
			return
		}
		for _, w := range q.Inlined().Writes {
			c := w.Block()
			if places := []int{w.Pos, w.Verb.Pos, w.Verb.End, w.Target.Pos, c.FromEnd, c.HavingEnd, w.ReturningSpan.Pos, w.End}; !slices.IsSorted(places) {
				t.Errorf("%q has its parts at %v; want them in rising order", sql, places)
			}
		}
	})
}
