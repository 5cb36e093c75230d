package evaluate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/snapshot"
)

// migrationCase is a block of a file in testdata/migrations. Its first line lists the harms, as kind:table.name
// with ! for one that is stated, or says pass. It may settle keys= and transaction= as on or off.
type migrationCase struct {
	name, schema string
	request      evaluate.MigrationRequest
	want         []string
}

func migrationCases() (cases []migrationCase) {
	for _, entry := range must(os.ReadDir("testdata/migrations")) {
		blocks := strings.Split(testdata(filepath.Join("migrations", entry.Name())), "\n\n")
		for i, block := range blocks[2:] {
			head, sql, _ := strings.Cut(block, "\n")
			c := migrationCase{name: fmt.Sprintf("%s_%d", strings.TrimSuffix(entry.Name(), ".txt"), i+1), schema: blocks[1]}
			c.request.MigrationSQL = sql
			for word := range strings.FieldsSeq(head) {
				switch option, setting, _ := strings.Cut(word, "="); option {
				case "keys":
					c.request.ForeignKeys = new(setting == "on")
				case "transaction":
					c.request.Transaction = new(setting == "on")
				case "pass":
				default:
					c.want = append(c.want, word)
				}
			}
			slices.Sort(c.want)
			cases = append(cases, c)
		}
	}
	return cases
}

func harmNames(harms []evaluate.Harm) (names []string) {
	for _, h := range harms {
		name := strings.TrimSuffix(fmt.Sprintf("%s:%s.%s", h.Kind, h.Table, h.Name), ".")
		if h.Stated {
			name += "!"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d *desk) migrate(t testing.TB, request evaluate.MigrationRequest) evaluate.MigrationReply {
	t.Helper()
	request.DatabasePath = d.path
	reply, err := d.Migration(t.Context(), request)
	if err != nil {
		t.Fatalf("%s: %v", request.MigrationSQL, err)
	}
	return reply
}

func TestMigrationsHaveJustTheirHarms(t *testing.T) {
	for _, c := range migrationCases() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			reply := newDesk(t, c.schema, snapshot.Config{}).migrate(t, c.request)
			if got := harmNames(reply.Harms); !slices.Equal(got, c.want) || reply.Unfinished != nil {
				t.Errorf("%s\nhas %v and is unfinished for %v, want %v", c.request.MigrationSQL, got, reply.Unfinished, c.want)
				for _, h := range reply.Harms {
					if h.Witness != nil {
						t.Logf("%s\n%s", h.Message, h.Witness.SQL)
					}
				}
			}
			for _, h := range reply.Harms {
				if err := replayHarm(c.schema, c.request.MigrationSQL, h); err != nil {
					t.Errorf("%s\n%s\n%s%v", c.request.MigrationSQL, h.Message, h.Witness.SQL, err)
				}
			}
		})
	}
}
