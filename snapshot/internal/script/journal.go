package script

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const journalName = "meta/_journal.json"

// journal is Drizzle's list of the migrations to run. Two branches can give theirs the same number.
type journal struct {
	name    string
	Entries []struct {
		Tag string `json:"tag"`
	} `json:"entries"`
}

// journal returns nil if the folder has none.
func (r *reader) journal(folder entry) (*journal, error) {
	j := &journal{name: path.Join(folder.name, journalName)}
	if _, err := os.Lstat(filepath.Join(folder.path, journalName)); os.IsNotExist(err) {
		return nil, nil
	}
	found, err := r.locate(r.typed(j.name))
	if err != nil {
		return nil, err
	}
	text, err := r.text(entry{name: j.name, path: found.Path})
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), j); err != nil {
		return nil, verb.Errorf(Invalid, "%q is not a journal of migrations: %v", j.name, err)
	}
	return j, nil
}

func (r *reading) byJournal(steps []step, j *journal) (files []*file, err error) {
	for _, listed := range j.Entries {
		i := slices.IndexFunc(steps, func(s step) bool { return s.base() == listed.Tag+".sql" })
		if i < 0 {
			return nil, verb.Errorf(Invalid, "%q lists %q, which is not in the folder or is listed twice", j.name, listed.Tag+".sql")
		}
		steps[i].files[0].versioned = true
		files, steps = append(files, steps[i].files...), slices.Delete(steps, i, i+1)
	}
	for _, s := range steps {
		if s.role == program {
			files = append(files, s.files...)
			continue
		}
		r.notes.warn(migrationSkipped, "%q was not run, because %q does not list it", s.name, j.name)
	}
	return files, nil
}
