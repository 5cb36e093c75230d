package load_test

import (
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/variants/operation"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

const script = `CREATE TABLE bill (id INTEGER PRIMARY KEY, total INT NOT NULL, state TEXT NOT NULL DEFAULT 'open');
CREATE TABLE line (bill INT NOT NULL REFERENCES bill, cents INT NOT NULL);
CREATE TRIGGER begins_open BEFORE INSERT ON bill WHEN new.state <> 'open' BEGIN SELECT raise(ABORT, 'a new bill is open'); END`

var statements = []string{"SELECT * FROM bill JOIN line ON bill = id"}

func TestADerivedColumnIsComputed(t *testing.T) {
	const rule = "never SELECT id FROM bill WHERE total <> (SELECT sum(cents) FROM line WHERE bill = id)"
	testbench.Run(t, script, append(statements, rule), func(b *testbench.Bench) {
		s := b.State("bill(id, total, state) VALUES (1, 1, 'open')", "line(bill, cents) VALUES (1, 30), (1, 47)")
		if b.Shows(s, "SELECT 1") || b.Loader.Refused != 1 {
			t.Error("a wrong total was loaded, want it refused")
		}
		if derived := b.Loader.Derive(s); !b.Shows(derived, "SELECT 1 FROM bill WHERE total = 77") {
			t.Errorf("got %v, want the total 77", derived.Rows)
		}
	})
}

func TestARowThatMayNotBeginSoIsUpdated(t *testing.T) {
	testbench.Run(t, script, statements, func(b *testbench.Bench) {
		s := b.State("line(bill, cents) VALUES (1, 30)", "bill(id, total, state) VALUES (1, 30, 'paid')")
		operations, err := b.Loader.Operations(s, nil)
		var steps []string
		for _, o := range operations {
			steps = append(steps, o.Kind+" "+o.Table)
		}
		want := string(operation.Insert) + " bill, " + string(operation.Update) + " bill, " + string(operation.Insert) + " line"
		if got := strings.Join(steps, ", "); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	})
}
