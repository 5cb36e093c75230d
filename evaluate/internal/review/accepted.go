package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/evaluate"
	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// acceptedFile lies at the top of the project.
const acceptedFile = "cf-eval-accepted.yaml"

const acceptedHeader = `# Changes to SQL that are intended, written by cf-eval diff --accept.
# An entry holds only while both versions of its statement stay as they were.
`

// acceptance is one entry of the file. The file's name is there for the reader: a statement may move.
type acceptance struct {
	Name   string          `yaml:"name"`
	File   string          `yaml:"file"`
	Status evaluate.Status `yaml:"status"`
	What   string          `yaml:"what"`
	// Why is for the author to fill in.
	Why string `yaml:"why,omitempty"`
	// Before and After are fingerprints of the two texts, and Views of the changed views that they read.
	Before string `yaml:"before"`
	After  string `yaml:"after"`
	Views  string `yaml:"views,omitempty"`
}

type acceptances []acceptance

// fingerprint ignores layout, comments and letter case.
func fingerprint(texts ...string) string {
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

// Acceptable is true of what stops a review and may be meant. A statement that the change broke never is.
func (c *Change) Acceptable() bool {
	return c.Verdict != nil && c.Status != evaluate.Pass && !c.Broken
}

func acceptanceOf(c *Change) acceptance {
	a := acceptance{Name: c.Name, File: c.File, Status: c.Status, Before: fingerprint(c.Before.SQL), After: fingerprint(c.After.SQL)}
	var views []string
	for _, v := range c.Redefined {
		views = append(views, v.Before, v.After)
	}
	if len(views) > 0 {
		a.Views = fingerprint(views...)
	}
	if i := slices.IndexFunc(c.Checks, func(k evaluate.Check) bool { return k.Status == evaluate.Unfinished }); c.Diagnosis != nil {
		a.What = cmp.Or(c.Diagnosis.Mistake, c.Diagnosis.Difference)
	} else if i >= 0 {
		a.What = c.Checks[i].Reason
	}
	return a
}

// cover reports whether a change was accepted. To accept that it could not be checked is not to accept a difference.
func (list acceptances) cover(c *Change) bool {
	if !c.Acceptable() {
		return false
	}
	want := acceptanceOf(c)
	return slices.ContainsFunc(list, func(a acceptance) bool {
		return a.Name == want.Name && a.Before == want.Before && a.After == want.After && a.Views == want.Views &&
			(a.Status == evaluate.Fail || a.Status == want.Status)
	})
}

// readAccepted takes the entries of the new version and those on disk.
func (w *Workspace) readAccepted(ctx context.Context) (acceptances, error) {
	list, err := readAcceptances(ctx, w.disk)
	if err != nil || w.after.Root == w.disk.Root {
		return list, err
	}
	more, err := readAcceptances(ctx, w.after)
	return append(list, more...), err
}

func readAcceptances(ctx context.Context, tree project.Tree) (list acceptances, err error) {
	if found, err := tree.Has(ctx, acceptedFile); !found {
		return nil, err
	}
	text, err := tree.Read(acceptedFile)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal([]byte(text), &list); err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%s: %.300s", acceptedFile, err.Error()).WithHint("After a merge conflict, keep the entries of both sides.")
	}
	return list, nil
}

// accept adds the report's failures to the file on disk, and drops the entries of statements that have changed again.
func (w *Workspace) accept(ctx context.Context, report *Report, statements []project.Statement) error {
	list, err := readAcceptances(ctx, w.disk)
	if err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Clone(report.Changes), func(c *Change) bool { return !c.Acceptable() || list.cover(c) })
	if len(fresh) == 0 {
		return nil
	}
	list = slices.DeleteFunc(list, func(a acceptance) bool {
		named := func(s project.Statement) bool { return s.Name == a.Name && s.File == a.File }
		current := func(s project.Statement) bool { return named(s) && fingerprint(s.SQL) == a.After }
		return w.after.Root == w.disk.Root && slices.ContainsFunc(statements, named) && !slices.ContainsFunc(statements, current)
	})
	for _, c := range fresh {
		if c.Accepted = true; !list.cover(c) {
			list = append(list, acceptanceOf(c))
		}
	}
	slices.SortStableFunc(list, func(a, b acceptance) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name)) })
	body, err := yaml.Marshal(list)
	if err != nil {
		return err
	}
	report.Next = "Commit " + acceptedFile + " with the change."
	return replaceFile(w.disk.Path(acceptedFile), append([]byte(acceptedHeader), body...))
}

// replaceFile leaves the old content or the new, whatever happens on the way.
func replaceFile(path string, content []byte) error {
	const readable = 0o644
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Chmod(readable), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
