package benchmark

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Name is a benchmark, which stands for the way that its own script compares results.
type Name string

// The benchmarks. Spider also stands for SParC and CoSQL.
const (
	Spider Name = "spider"
	BIRD   Name = "bird"
)

// byLayout tells the benchmark by what each ships beside its databases, or returns "".
func (f Files) byLayout(database string) Name {
	holds := func(name string) bool {
		_, err := os.Stat(filepath.Join(f.Databases, database, name))
		return err == nil
	}
	switch {
	case holds("database_description"), slices.Contains([]string{"dev_databases", "train_databases"}, filepath.Base(f.Databases)):
		return BIRD
	case holds("schema.sql"):
		return Spider
	}
	return ""
}

// score makes a pair what the benchmark's own script would run.
func (n Name) score(pair *Pair) {
	if n == BIRD {
		pair.Comparison = snapshot.Set
		return
	}
	pair.ReferenceSQL, pair.CandidateSQL = joinOperators(pair.ReferenceSQL), joinOperators(pair.CandidateSQL)
	pair.Comparison = snapshot.Multiset
	if syntax.Sorts(pair.ReferenceSQL, nil) {
		pair.Comparison = snapshot.Ordered
	}
}

// joinOperators closes up "! =", "> =" and "< =", which Spider's tokenizer left in its files.
func joinOperators(sql string) string {
	var edits []syntax.Edit
	tokens := syntax.Lex(sql)
	for i := 1; i < len(tokens); i++ {
		if first := tokens[i-1]; tokens[i].Text == "=" && slices.Contains([]string{"!", "<", ">"}, first.Text) {
			edits = append(edits, syntax.Span{Pos: first.End, End: tokens[i].Pos}.Replace(""))
		}
	}
	return syntax.Apply(sql, edits...)
}
