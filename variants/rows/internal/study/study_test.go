package study_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/testbench"
)

const script = `CREATE TABLE shop (code TEXT PRIMARY KEY);
CREATE TABLE sale (shop INT REFERENCES shop, cents INT CHECK (cents > 0), sold DATETIME, note TEXT, made TEXT, body BLOB, memo BLOB SUB_TYPE TEXT)`

func where(t *testing.T, condition string, work func(*testbench.Bench)) {
	t.Helper()
	testbench.Run(t, script, []string{"SELECT shop FROM sale WHERE " + condition}, work)
}

func TestFormatsFollowFromUse(t *testing.T) {
	for _, c := range []struct {
		condition, column string
		kind              domain.Kind
		layout            string
	}{
		{"note * 2 > 5", "sale.note", domain.Numeral, ""},
		{"note > '2024-01-05'", "sale.note", domain.Time, time.DateOnly},
		{"date(substr(made, 1, 4) || '-' || substr(made, 5, 2) || '-' || substr(made, 7)) > sold", "sale.made", domain.Time, domain.CompactLayout},
		{"body ->> 'a'", "sale.body", domain.JSON, ""},
		{"memo LIKE :p", "sale.memo", domain.Text, ""},
		{"shop > 1", "shop.code", domain.Numeral, ""}, // It must hold its children's numbers.
		{"note < date(sold)", "sale.note", domain.Time, time.DateOnly},
		{"date(sold, :p) = made", ":p", domain.Text, ""},
		{"CAST(:p AS REAL) IS NULL", ":p", domain.Real, ""},
		{"substr(note, :p) = made", ":p", domain.Integer, ""},
		{"sold > :p", ":p", domain.Time, time.DateTime},
		{"strftime('%Y', sold) = :p", ":p", domain.Time, "2006"},
		{"date(sold) = :p AND sold > :p", ":p", domain.Time, time.DateOnly},
		{"julianday('now') - julianday(sold) > :p", ":p", domain.Integer, ""},
		{"(SELECT count(*) FROM shop) > :p", ":p", domain.Integer, ""},
	} {
		where(t, c.condition, func(b *testbench.Bench) {
			if got := b.Column(c.column).Format(); got.Kind != c.kind || got.Layout != c.layout {
				t.Errorf("%s: %s has %+v, want kind %d and the layout %q", c.condition, c.column, got, c.kind, c.layout)
			}
		})
	}
}

func TestAColumnNamedLikeADateMayHoldDigits(t *testing.T) {
	testbench.Run(t, "CREATE TABLE t (date TEXT)", []string{"SELECT 1 FROM t WHERE date = '201309'"}, func(b *testbench.Bench) {
		if got := b.Column("t.date").Format(); got.Kind != domain.Numeral {
			t.Errorf("got %+v, want numerals", got)
		}
	})
}

func TestAParameterDoesNotTakeAfterWhatItOnlyAdjusts(t *testing.T) {
	where(t, "round(cents, :places) = shop", func(b *testbench.Bench) {
		if got := b.Column(":places").Meets; got != nil {
			t.Errorf("it takes after %s, want none", got.Name)
		}
	})
}

func TestAPoolKeepsTheChecks(t *testing.T) {
	where(t, "cents < 1 OR cents = 50", func(b *testbench.Bench) {
		pool := b.Column("sale.cents").Pool
		if !slices.Contains(pool, value.Integer(51)) || slices.Contains(pool, value.Integer(0)) {
			t.Errorf("got %v, want 51 and no 0", pool)
		}
	})
}

func TestAPoolBeginsWithWhatOnlyOneStatementHas(t *testing.T) {
	statements := []string{"SELECT 1 FROM sale WHERE note IN (10, 20, 30)", "SELECT 1 FROM sale WHERE note IN (10, 20)"}
	testbench.Run(t, script, statements, func(b *testbench.Bench) {
		if pool := b.Column("sale.note").Pool; pool[0].String() != "30" {
			t.Errorf("got %v, want 30 first", pool)
		}
	})
}

func TestAPoolHasATextThatOutgrowsACut(t *testing.T) {
	where(t, "substr(note, 1, 40) = made", func(b *testbench.Bench) {
		if pool := b.Column("sale.note").Pool; !slices.ContainsFunc(pool, func(v value.Value) bool { return v.Size() > 40 }) {
			t.Errorf("got %v, want a text of more than 40 characters", pool)
		}
	})
}

func TestOrdinaryDatesLieInTheYearThatIsAskedFor(t *testing.T) {
	where(t, "sold > '1987-05-06'", func(b *testbench.Bench) {
		if got := b.Column("sale.sold").Ordinary(0).String(); !strings.HasPrefix(got, "1987") {
			t.Errorf("got %s, want a time in 1987", got)
		}
	})
}

func TestAStoredParameterAndAChildTakeAfterTheirColumn(t *testing.T) {
	const coded = "CREATE TABLE p (code TEXT PRIMARY KEY CHECK (code GLOB 'P-[0-9]')); CREATE TABLE c (p TEXT NOT NULL REFERENCES p)"
	testbench.Run(t, coded, []string{"INSERT INTO c VALUES (:p)"}, func(b *testbench.Bench) {
		if got := b.Column(":p").Ordinary(0).String(); !strings.HasPrefix(got, "P-") {
			t.Errorf("got %s, want a code such as P-1", got)
		}
	})
}

func TestABoundMayBeADateWhereTheColumnHasTimes(t *testing.T) {
	where(t, "sold <= :until", func(b *testbench.Bench) {
		if pool := b.Column(":until").Pool; !slices.Contains(pool, value.Text("2001-02-03")) {
			t.Errorf("got %v, want a date among them", pool)
		}
	})
}

func TestAParameterIsNullableIfItsColumnIsOrItIsTested(t *testing.T) {
	for condition, want := range map[string]bool{"note = :p": true, "length(note) > :p": false, "length(note) IS :p": true} {
		where(t, condition, func(b *testbench.Bench) {
			if got := b.Column(":p").Nullable; got != want {
				t.Errorf("%s: got %t, want %t", condition, got, want)
			}
		})
	}
}

func TestCountsComeFromThresholdsAndLimits(t *testing.T) {
	where(t, "1 GROUP BY shop HAVING count(*) > 30 LIMIT 5 OFFSET 2", func(b *testbench.Bench) {
		if got, want := b.Model.Counts, []int{30, 7}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
