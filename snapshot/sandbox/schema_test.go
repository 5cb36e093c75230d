package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

func TestReadSchema(t *testing.T) {
	s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
		for sql := range strings.Lines(`CREATE TABLE "Par""ent" (a TEXT COLLATE NOCASE, b INT, c DOUBLE UNIQUE, d, PRIMARY KEY (b, a)) WITHOUT ROWID
			CREATE TABLE child (x, y, z REFERENCES nowhere, w REFERENCES "par""ent" (d), FOREIGN KEY (x, y) REFERENCES "PAR""ENT" ON DELETE CASCADE)
			CREATE UNIQUE INDEX sometimes ON child (x) WHERE y > 0
			CREATE VIRTUAL TABLE docs USING fts5(body)
			CREATE TABLE ext_content (body)
			CREATE VIRTUAL TABLE ext USING fts5(body, content = ext_content)
			CREATE VIEW broken AS SELECT * FROM nowhere`) {
			if err := c.Exec(sql); err != nil {
				return nil, err
			}
		}
		return sandbox.ReadSchema(c)
	})
	if err != nil {
		t.Fatal(err)
	}
	parent, child := s.Table(`par"ENT`), s.Table("child")
	var keys []string
	for _, k := range child.ForeignKeys {
		keys = append(keys, fmt.Sprint(k.Columns, k.ParentColumns, k.Sound, " ", k.OnDelete))
	}
	for want, got := range map[string]any{
		`[Par"ent child docs ext_content ext broken]`:                                                  s.TableNames(),
		`[[Par"ent.b Par"ent.a] [Par"ent.c]]`:                                                          parent.Keys,
		`[[child.w] [Par"ent.d] false NO ACTION [child.x child.y] [Par"ent.b Par"ent.a] true CASCADE]`: keys,
		"[true true false]":  []bool{parent.Mismatched, child.Mismatched, s.Table("ext_content").Mismatched},
		"[NOCASE REAL BLOB]": []any{parent.Column("A").Collation, parent.Column("c").Affinity, parent.Column("d").Affinity},
		"[0 1 0 7]":          []int{len(child.Keys), len(child.PartialKeys), len(s.Table("broken").Columns), len(s.Definitions)},
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestRowIDsAndCollationsOfKeys(t *testing.T) {
	for definition, want := range map[string]struct{ rowID, recollated bool }{
		"(k INTEGER PRIMARY KEY)":                                 {true, false},
		"(k INTEGER, PRIMARY KEY (k DESC))":                       {true, false},
		"(k INTEGER PRIMARY KEY DESC)":                            {false, false},
		"(k INTEGER PRIMARY KEY) WITHOUT ROWID":                   {false, false},
		"(k TEXT, UNIQUE (k COLLATE RTRIM))":                      {false, true},
		"(k INT PRIMARY KEY)":                                     {false, false},
		"(k TEXT COLLATE NOCASE PRIMARY KEY)":                     {false, false},
		"(k TEXT, PRIMARY KEY (k COLLATE NOCASE))":                {false, true},
		"(k TEXT COLLATE NOCASE, PRIMARY KEY (k COLLATE BINARY))": {false, true},
	} {
		s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
			if err := c.Exec("CREATE TABLE t " + definition); err != nil {
				return nil, err
			}
			return sandbox.ReadSchema(c)
		})
		if err != nil {
			t.Fatal(err)
		}
		if table := s.Table("t"); (table.RowID != nil) != want.rowID || table.Column("k").Recollated != want.recollated {
			t.Errorf("%s: RowID is %v and Recollated %t", definition, table.RowID, table.Column("k").Recollated)
		}
	}
}

// SQLite would expand the last of these views a billion times.
func TestDeepViewsHaveTheirColumns(t *testing.T) {
	const depth = 30
	s, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
		script := []string{"CREATE TABLE v0 (a REAL)"}
		for i := depth; i > 0; i-- {
			script = append(script, fmt.Sprintf("CREATE VIEW v%d AS SELECT a, a + 1 FROM v%d UNION SELECT a, 0 FROM v%[2]d", i, i-1))
		}
		for _, sql := range script {
			if err := c.Exec(sql); err != nil {
				return nil, err
			}
		}
		return sandbox.ReadSchema(c)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, view := range s.Tables[1:] {
		if names := fmt.Sprintf("%q", schema.Names(view.Columns)); names != `["a" "a + 1"]` {
			t.Errorf("%s has the columns %s, want a and a + 1", view.Name, names)
		}
	}
}

// BenchmarkWideTable finds each column of a table by name.
func BenchmarkWideTable(b *testing.B) {
	for _, width := range []int{200, 2000} {
		names := make([]string, width)
		for i := range names {
			names[i] = fmt.Sprint("Column", i)
		}
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			s, err := sandbox.Run(b.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(c *sandbox.Conn) (*schema.Schema, error) {
				if err := c.Exec("CREATE TABLE t (" + strings.Join(names, ", ") + ")"); err != nil {
					return nil, err
				}
				return sandbox.ReadSchema(c)
			})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				for i, name := range names {
					if s.Tables[0].Column(name).Index != i {
						b.Fatal(name)
					}
				}
			}
		})
	}
}
