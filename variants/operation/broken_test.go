package operation_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/variants/internal/fixture"
	"github.com/counterfactual-agent/cf/variants/operation"
)

func TestAStateMayBreakOnlyTheKeysThatTodaysRowsBreak(t *testing.T) {
	db := fixture.Open(t, `CREATE TABLE p (k TEXT PRIMARY KEY, n INT);
		CREATE TABLE c (k TEXT PRIMARY KEY, kept TEXT REFERENCES p, lost TEXT REFERENCES p);
		INSERT INTO p VALUES (NULL, 1);
		INSERT INTO c VALUES ('a', NULL, 'gone');`)
	broken := operation.BrokenIn(t.Context(), db)
	empty := must(db.Empty(t.Context()))
	for text, want := range map[string]bool{
		`insert p {"n": 1}`:                true,
		`insert c {"lost": null}`:          false,
		`insert c {"k": "a", "lost": "x"}`: true,
		`insert c {"k": "a", "kept": "x"}`: false,
	} {
		_, err := sandbox.Run(t.Context(), empty, sandbox.Options{}, func(conn *sandbox.Conn) (operation.Effect, error) {
			return operation.Apply(conn, db.Schema, parse(text), nil, broken)
		})
		if accepted := err == nil; accepted != want {
			t.Errorf("%s: the error is %v; want it accepted: %t", text, err, want)
		}
	}
	script := operation.Script(db.Schema, parse(`insert c {"k": "a", "lost": "x"}`), broken)
	if !strings.HasPrefix(script, "PRAGMA foreign_keys = OFF") {
		t.Errorf("the script of an orphan is\n%s\nwant it to turn foreign keys off", script)
	}
}
