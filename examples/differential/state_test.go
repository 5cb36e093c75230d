package differential_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// state is the rows of a database, a value for each parameter, and whether foreign keys are enforced.
type state struct {
	// script inserts the rows. Of a random state, those that a constraint refuses are left out.
	script      string
	parameters  map[string]any
	foreignKeys bool
}

func (s state) String() string {
	return fmt.Sprintf("%s\nparameters %v, foreign keys %t", s.script, s.parameters, s.foreignKeys)
}

// The values lie close together and around the grammar's constants, so that rows tie and conditions are just met or missed.
var (
	integers = []string{"NULL", "-1", "0", "0", "1", "1", "1", "2", "2", "3", "4"}
	reals    = []string{"NULL", "-1.5", "-0.5", "0.0", "0.25", "1.0", "1.0", "1.5", "2.0"}
	texts    = []string{"NULL", "''", "'a'", "'a'", "'A'", "'a '", "' a'", "'ab'", "'b'", "'1'", "'01'", "'%'"}
	days     = []string{"NULL", "'2024-02-28'", "'2024-02-29'", "'2024-03-01'", "'2023-12-31'"}
	docs     = []string{"NULL", "'{}'", `'{"a":1}'`, `'{"a":"a"}'`, `'{"a":null}'`, `'{"a":[1]}'`}
)

// mostRows is so low that a few hundred tosses meet every answer that a statement can give.
const mostRows = 4

func randomState(random *rand.Rand, nullable []string) state {
	var script strings.Builder
	insert := func(table string, columns ...[]string) {
		values := make([]string, len(columns))
		for i, options := range columns {
			values[i] = pick(random, options...)
		}
		fmt.Fprintf(&script, "INSERT OR IGNORE INTO %s VALUES (%s);\n", table, strings.Join(values, ", "))
	}
	ids := []string{"1", "2", "3", "4", "5", "7"}
	owners := []string{"NULL"}
	for range random.IntN(mostRows) {
		insert("owner", ids[:3], texts, texts)
		owners = append(owners, "(SELECT min(id) FROM owner)", "(SELECT max(id) FROM owner)")
	}
	for range random.IntN(mostRows + 1) {
		insert("item", ids, owners, integers, integers, reals, texts, days, docs)
	}
	for range random.IntN(mostRows) {
		insert("stock", owners, texts, integers)
	}
	for range random.IntN(2) {
		insert("queue", ids, integers)
	}
	parameters := map[string]any{
		"n": pick[any](random, -1, 0, 1, 1, 2, 2, 3),
		"s": pick[any](random, "", "a", "a", "A", "b", "%"),
		"k": pick[any](random, 0, 1, 2, 3),
	}
	for _, name := range nullable {
		parameters[name] = pick(random, nil, parameters[name], parameters[name], parameters[name])
	}
	return state{script: script.String(), parameters: parameters, foreignKeys: random.IntN(2) == 0}
}
