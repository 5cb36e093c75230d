package prove

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/judge"
)

const tolerance = 1e-9

// database is real SQLite, on which pairs are judged in random valid states.
type database struct {
	testing.TB
	conn   *sandbox.Conn
	schema *schema.Schema
	// untyped lets every column hold values of any type.
	untyped bool
}

func withDatabase(t testing.TB, ddl string, test func(*database)) {
	t.Helper()
	_, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(conn *sandbox.Conn) (bool, error) {
		for sql := range strings.SplitSeq(strings.TrimSuffix(ddl, ";\n"), ";\n") {
			if err := conn.Exec(sql); err != nil {
				return false, fmt.Errorf("%s: %w", sql, err)
			}
		}
		s, err := sandbox.ReadSchema(conn)
		if err == nil {
			test(&database{TB: t, conn: conn, schema: s})
		}
		return true, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (d *database) setting(comparison snapshot.Comparison) Setting {
	return Setting{Schema: d.schema, Comparison: comparison, Tolerance: tolerance, Breaches: &breaches{mistyped: func(*schema.Column) bool { return d.untyped }}}
}

// breaches has whole keys and CHECKs, and the mistyped columns that a test names.
type breaches struct{ mistyped func(*schema.Column) bool }

func (*breaches) HasOrphans(context.Context, *schema.ForeignKey) (bool, error)     { return false, nil }
func (*breaches) HasNullKey(context.Context, *schema.Column) (bool, error)         { return false, nil }
func (*breaches) BreaksCheck(context.Context, *schema.Table, string) (bool, error) { return false, nil }

func (b *breaches) Mistyped(_ context.Context, c *schema.Column) ([]value.Value, error) {
	if b.mistyped(c) {
		return anything, nil
	}
	return nil, nil
}

func equivalent(ctx context.Context, s Setting, referenceSQL, candidateSQL string) (Proof, bool) {
	p := New(ctx, s)
	return p.Statement(referenceSQL).Prove(p.Statement(candidateSQL))
}

func (d *database) judge(comparison snapshot.Comparison) *judge.Judge {
	j := judge.New(d.conn, d.schema, snapshot.Rules{Comparison: comparison, Tolerance: tolerance, Writes: true})
	j.Small = true
	return j
}

var (
	integers = []value.Value{value.Integer(1), value.Integer(2), value.Integer(0), value.Integer(3), value.Integer(-1)}
	reals    = []value.Value{value.Real(1), value.Real(1.5), value.Real(2), value.Real(0), value.Real(2.5)}
	texts    = []value.Value{value.Text("1"), value.Text("a"), value.Text("A"), value.Text("2"), value.Text("01"), value.Text("b"), value.Text("a "), value.Text("1 "), value.Text("")}
	anything = slices.Concat(integers[:3], reals[:3], texts[:5], []value.Value{value.Blob([]byte("a"))})
	typed    = map[schema.Affinity][]value.Value{schema.Integer: integers, schema.Real: reals, schema.Text: texts}
)

// draw favours the first values, so that rows often agree.
func draw(r *rand.Rand, values []value.Value) value.Value {
	if r.IntN(5) == 0 {
		return value.Value{}
	}
	return values[min(r.IntN(len(values)), r.IntN(len(values)+2))]
}

// fill replaces the rows by those of a random valid state, and returns them as SQL.
func (d *database) fill(r *rand.Rand) string {
	tables := slices.DeleteFunc(slices.Clone(d.schema.Tables), func(t *schema.Table) bool { return t.View })
	for _, t := range slices.Backward(tables) {
		d.exec("DELETE FROM " + t.Name)
	}
	for _, t := range tables {
		for range r.IntN(8) {
			var row []string
			for _, c := range t.Columns {
				values := typed[c.Affinity]
				if values == nil || d.untyped {
					values = anything
				}
				v := draw(r, values)
				for v.IsNull() && c.NotNull {
					v = draw(r, values)
				}
				row = append(row, v.SQL())
			}
			// A row that breaks a constraint is left out.
			_ = d.conn.Exec("INSERT INTO " + t.Name + " VALUES (" + strings.Join(row, ", ") + ")")
		}
	}
	for d.removeOrphans(tables) {
	}
	var dump strings.Builder
	for _, t := range tables {
		rows, err := d.conn.Query("SELECT * FROM " + t.Name)
		if err != nil {
			d.Fatal(err)
		}
		for _, row := range rows.Rows {
			var cells []string
			for _, v := range row.Values() {
				cells = append(cells, v.SQL())
			}
			fmt.Fprintf(&dump, "INSERT INTO %s VALUES (%s);\n", t.Name, strings.Join(cells, ", "))
		}
	}
	return dump.String()
}

func (d *database) removeOrphans(tables []*schema.Table) (removed bool) {
	for _, t := range tables {
		// SQLite itself says which rows are orphans. It refuses to for a table with a mismatched key.
		orphans, err := d.conn.Query("PRAGMA foreign_key_check(" + t.Name + ")")
		if err != nil {
			continue
		}
		for _, row := range orphans.Rows {
			d.exec("DELETE FROM " + t.Name + " WHERE rowid = " + row.Values()[1].SQL())
			removed = true
		}
	}
	return removed
}

func (d *database) exec(sql string) {
	if err := d.conn.Exec(sql); err != nil {
		d.Fatalf("%s: %v", sql, err)
	}
}

// pair is two statements and, once one is found, a state on which they differ.
type pair struct {
	reference, candidate string
	comparison           snapshot.Comparison
	witness              string
}

func (p *pair) String() string {
	return fmt.Sprintf("compared as %s:\n%s\n%s\n%s", p.comparison, p.reference, p.candidate, p.witness)
}

// search judges the pairs on random states.
func (d *database) search(seed uint64, states int, pairs []*pair) {
	r, judges := rand.New(rand.NewPCG(seed, 0)), map[snapshot.Comparison]*judge.Judge{}
	for range states {
		rows := d.fill(r)
		parameters := value.Parameters{
			"p": {Value: draw(r, anything)}, "q": {Value: draw(r, anything)}, "n": {Value: value.Integer(r.Int64N(3))},
			"s": {List: []value.Value{draw(r, anything), draw(r, anything)}},
		}
		for _, j := range judges {
			j.Begin(parameters)
		}
		for _, p := range pairs {
			if judges[p.comparison] == nil {
				judges[p.comparison] = d.judge(p.comparison)
				judges[p.comparison].Begin(parameters)
			}
			if p.witness != "" {
				continue
			}
			ruling, err := judges[p.comparison].Compare(p.reference, p.candidate)
			if err != nil {
				d.Fatal(err)
			}
			if ruling.Outcome == judge.Different {
				p.witness = fmt.Sprintf("%s-- :p = %s, :q = %s, :s = %s\n", rows, parameters["p"].SQL(), parameters["q"].SQL(), parameters["s"].SQL())
			}
		}
	}
}
