// Package accepted keeps the changes that a project has recorded as intended.
package accepted

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// File lies at the top of the project.
const File = "cf-eval-accepted.yaml"

// Entry is one entry of the file. The file's name is there for the reader: a statement may move.
type Entry struct {
	Name   string `yaml:"name"`
	File   string `yaml:"file"`
	Status string `yaml:"status"`
	What   string `yaml:"what"`
	// Why is for the author to fill in.
	Why string `yaml:"why,omitempty"`
	// Before and After are fingerprints of the two texts, and Views of the changed views that they read.
	Before string `yaml:"before"`
	After  string `yaml:"after"`
	Views  string `yaml:"views,omitempty"`
	// Context is a fingerprint of the two sqlc commands, and of the other definitions that changed under the statement.
	// An entry without one holds in any.
	Context string `yaml:"context,omitempty"`
}

// List is the entries of a file.
type List []Entry

// Fingerprint ignores layout, comments and letter case.
func Fingerprint(texts ...string) string {
	const bytesKept = 8
	hash := sha256.New()
	for _, sql := range texts {
		for _, t := range syntax.Code(sql) {
			if t.Text != ";" {
				hash.Write([]byte(t.Text + "\x00"))
			}
		}
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)[:bytesKept])
}

// Covers reports whether a change was accepted. To accept that it could not be checked is not to accept a difference.
func (list List) Covers(want Entry) bool {
	return slices.ContainsFunc(list, func(a Entry) bool {
		sameTexts := a.Name == want.Name && a.Before == want.Before && a.After == want.After && a.Views == want.Views
		sameContext := a.Context == "" || a.Context == want.Context
		return sameTexts && sameContext && (a.Status == "fail" || a.Status == want.Status || a.wasReadByHand())
	})
}

// wasReadByHand is true of an entry from before statements were compared across a migration, when
// a change that the new schema could not run had to be read and accepted as a whole.
func (a Entry) wasReadByHand() bool {
	return a.Context == "" && (a.What == "invalid_reference" || a.What == "query_failed")
}

// Read returns the entries of a version, which may have no file.
func Read(ctx context.Context, tree project.Tree) (List, error) {
	text, err := readText(ctx, tree)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

func readText(ctx context.Context, tree project.Tree) (string, error) {
	if found, err := tree.Has(ctx, File); !found {
		return "", err
	}
	return tree.Read(File)
}

func parse(text string) (list List, err error) {
	if err := yaml.Unmarshal([]byte(text), &list); err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%s: %.300s", File, err.Error()).
			WithHint("After a merge conflict, keep the entries of both sides.")
	}
	return list, nil
}

// Outdated reports whether the entry's statement is among some, and has changed again.
func (a Entry) Outdated(statements []project.Statement) bool {
	named := func(s project.Statement) bool { return s.Name == a.Name && s.File == a.File }
	current := func(s project.Statement) bool { return named(s) && Fingerprint(s.SQL) == a.After }
	return slices.ContainsFunc(statements, named) && !slices.ContainsFunc(statements, current)
}
