package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func TestLex(t *testing.T) {
	var got []string
	for _, token := range syntax.Lex("SELECT \"A\", -- Why\n'-- B' /* c */ FROM T WHERE :X = 'open") {
		got = append(got, fmt.Sprint(token.Kind, token.Text))
	}
	want := `0select|0"A"|0,|2-- Why|1'-- B'|2/* c */|0from|0t|0where|0:X|0=|3'open`
	if strings.Join(got, "|") != want {
		t.Errorf("the tokens are %q; want %s", got, want)
	}
}
