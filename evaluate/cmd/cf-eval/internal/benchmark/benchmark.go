// Package benchmark reads the gold and prediction files of Spider and BIRD as pairs of queries.
// It refuses files that do not line up: a shifted line would give a plausible, wrong accuracy.
package benchmark

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/kit/cli"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const maxFileBytes = 256 << 20

// Files names a benchmark's gold file, a system's predictions, and the folder of databases.
type Files struct {
	Gold, Predictions, Databases string
	// Name and Keys settle what the files may leave open.
	Name Name
	Keys Keys
}

// Pair is one question of a benchmark. In JSON it is a request to check.
type Pair struct {
	// ID is the question_id if there is one, else the line of the gold file, or the place in it from 0 if it is JSON.
	ID           int                 `json:"id"`
	Question     string              `json:"question,omitempty"`
	DatabasePath string              `json:"database_path"`
	ReferenceSQL string              `json:"reference_sql"`
	CandidateSQL string              `json:"candidate_sql"`
	Comparison   snapshot.Comparison `json:"comparison"`
	Difficulty   string              `json:"-"`
	database     string
	hasID        bool
}

// Read returns the pairs in the gold file's order, and their benchmark. A prediction that is missing is empty.
// BIRD's pairs are compared as sets; Spider's as multisets, or in order if the gold query sorts.
// If nothing shows which they are, the name is "" and they are compared as Spider's.
func (f Files) Read() ([]Pair, Name, error) {
	goldText, err := cli.ReadFile(f.Gold, maxFileBytes)
	if err != nil {
		return nil, "", err
	}
	predictedText, err := cli.ReadFile(f.Predictions, maxFileBytes)
	if err != nil {
		return nil, "", err
	}
	g, err := readGold(goldText)
	if err != nil {
		return nil, "", in(f.Gold, err)
	}
	if err := g.predict(predictedText, f.Keys); err != nil {
		return nil, "", in(f.Predictions, err)
	}
	name, found := cmp.Or(f.Name, g.name, f.byLayout(g.pairs[0].database)), false
	for i := range g.pairs {
		pair := &g.pairs[i]
		path, exists := f.locate(pair.database)
		pair.DatabasePath, found = path, found || exists
		name.score(pair)
	}
	if !found {
		return nil, "", verb.Errorf(verb.NotFound, "none of the databases is there, such as %q", g.pairs[0].DatabasePath).
			WithHint("--databases is the folder that holds <id>/<id>.sqlite: database in Spider, dev_databases in BIRD.")
	}
	return g.pairs, name, nil
}

// locate also looks for the file directly in the folder, where people often gather them.
func (f Files) locate(id string) (path string, exists bool) {
	usual := filepath.Join(f.Databases, id, id+".sqlite")
	for _, path := range []string{usual, filepath.Join(f.Databases, id+".sqlite")} {
		if _, err := os.Stat(path); err == nil {
			return path, true
		}
	}
	return usual, false
}

func in(file string, err error) error {
	cause := verb.AsError(err)
	return verb.Errorf(cause.Code, "%s: %s", file, cause.Message).WithHint(cause.Hint)
}

func invalid(format string, args ...any) *verb.Error {
	return verb.Errorf(verb.InvalidInput, format, args...)
}

// isJSON tells the two kinds of file apart: no query starts with a bracket.
func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}
