package algebra

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

var samples = map[string]Value{
	"NULL": {Class: Null}, "0": {Class: Int}, "1": {Class: Int, Int: 1}, "(-7)": {Class: Int, Int: -7},
	"9223372036854775807": {Class: Int, Int: 1<<63 - 1}, "2.0": {Class: Real, Real: 2}, "0.5": {Class: Real, Real: 0.5},
	"''": {Class: Text}, "'Ab'": {Class: Text, Bytes: "Ab"}, "'1.0'": {Class: Text, Bytes: "1.0"},
	"'2020-01-02'": {Class: Text, Bytes: "2020-01-02"}, "x''": {Class: Blob}, "x'31'": {Class: Blob, Bytes: "1"},
}

// spellings returns the calls of a function that SQLite might take, with @ and # for the arguments.
func spellings(name string) []string {
	switch {
	case name == Truth:
		return []string{"NOT NOT @"}
	case strings.HasPrefix(name, Cast):
		return []string{"CAST(@ AS " + strings.TrimPrefix(name, Cast) + ")"}
	case strings.Contains(name, " "):
		return nil
	case name == "~":
		return []string{"~ @"}
	case !strings.ContainsAny(name, "abcdefghijklmnopqrstuvwxyz"):
		return []string{"@ " + name + " #"}
	}
	return []string{name + "(@)", name + "(@, #)"}
}

// agrees reports whether an expression may have a value that SQLite gave.
func agrees(e *Expr, got value.Value) bool {
	var v Value
	switch got.Kind() {
	case value.KindInteger:
		v = Value{Class: Int, Int: got.Int()}
	case value.KindReal:
		v = Value{Class: Real, Real: got.Float()}
	case value.KindText:
		v = Value{Class: Text, Bytes: got.String()}
	case value.KindBlob:
		bytes, _ := hex.DecodeString(strings.Trim(got.SQL()[1:], "'"))
		v = Value{Class: Blob, Bytes: string(bytes)}
	default:
		v = Value{Class: Null}
	}
	if e.Op == OpConst {
		return e.Value == v
	}
	return e.Kinds.May(v.Kinds()) || v.Class == Real && e.Kinds.May(Overflowed)
}

func TestFunctionsGiveWhatSQLiteGives(t *testing.T) {
	calls := 0
	// The table of functions has a test of its own. These are the ones that the algebra folds or knows more of.
	names := append(slices.Sorted(maps.Keys(operators)), "abs", "lower", "round", "substr", "min", "unixepoch", "like", "typeof")
	_, err := sandbox.Run(t.Context(), sandbox.NewImage(nil, 0), sandbox.Options{}, func(conn *sandbox.Conn) (bool, error) {
		literals := slices.Sorted(maps.Keys(samples))
		for _, name := range names {
			for _, spelling := range spellings(name) {
				for i := range len(literals) * len(literals) {
					a, b := literals[i/len(literals)], literals[i%len(literals)]
					args := []*Expr{Const(samples[a]), Const(samples[b])}[:1+strings.Count(spelling, "#")]
					if len(args) == 1 && b != literals[0] {
						continue
					}
					sql := strings.NewReplacer("@", a, "#", b).Replace(spelling)
					result, err := conn.Query("SELECT " + sql)
					if err != nil {
						continue // It takes another number of arguments.
					}
					calls++
					if e, got := Func(name, args...), result.Rows[0].Values()[0]; !agrees(e, got) {
						t.Errorf("%s is taken for %v of kinds %b; want %s, as SQLite gives", sql, e.Value, e.Kinds, got.SQL())
					}
				}
			}
		}
		return true, nil
	})
	if err != nil || calls < len(names)*len(samples) {
		t.Errorf("%d calls ran, with error %v; want at least %d", calls, err, len(names)*len(samples))
	}
}
