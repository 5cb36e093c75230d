package sqldelight

import (
	"slices"
	"testing"
)

func TestAFileIsDividedAndLosesItsKotlin(t *testing.T) {
	const text = `import kotlin.collections.List;

CREATE TRIGGER noted AFTER INSERT ON jar BEGIN SELECT 1; END;
CREATE TABLE jar (
  tags TEXT AS @Deprecated("a") Map<String, List<Int>> NOT NULL,
  open INTEGER AS kotlin.Boolean CHECK (CAST(text AS INTEGER)),
  size INTEGER AS (1)
);
-- Not a label: this.
all:
SELECT * FROM jar WHERE open = :open;
tight:SELECT 1;
refill {
  DELETE FROM jar;
  INSERT INTO jar VALUES ?;
}
ALTER TABLE jar ADD lid TEXT AS Lid;`
	file := Read(text)
	var labelled []string
	for _, l := range file.Labelled {
		labelled = append(labelled, l.Name+"="+text[l.Pos:l.End])
	}
	want := []string{"all=SELECT * FROM jar WHERE open = :open;", "tight=SELECT 1;", "refill=DELETE FROM jar;\n  INSERT INTO jar VALUES ?;"}
	if !slices.Equal(labelled, want) {
		t.Errorf("the labelled statements are %q, want %q", labelled, want)
	}
	const tables = "\n\n\nCREATE TABLE jar (\n  tags TEXT  NOT NULL,\n  open BOOLEAN CHECK (CAST(text AS INTEGER)),\n  size INTEGER AS (1)\n);"
	if file.Tables != tables {
		t.Errorf("the tables are %q, want %q", file.Tables, tables)
	}
	const others = "\n\nCREATE TRIGGER noted AFTER INSERT ON jar BEGIN SELECT 1; END;\n\n\n\n\n\n\n\n\n\n\n\n\n\nALTER TABLE jar ADD lid TEXT ;"
	if file.Others != others {
		t.Errorf("the other statements are %q, want %q", file.Others, others)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a: SELECT 1; b { } CREATE TABLE t (x TEXT AS A<B>, y INTEGER AS Boolean); c:")
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range Read(text).Labelled {
			if l.Label > l.Pos || l.Pos > l.End || l.End > len(text) {
				t.Errorf("%s is at %v, want a piece of the text after its label", l.Name, l.Span)
			}
		}
	})
}
