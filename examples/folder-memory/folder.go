package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// memory is a folder with ID.json for each lesson, and ID.active and ID.retired beside it as it
// moves on. Since the status is in which files exist, concurrent calls need no lock.
type memory struct {
	folder, cfEval string
}

type lesson struct {
	LessonID     string          `json:"lesson_id,omitempty"`
	TaskID       string          `json:"task_id,omitempty"`
	Title        string          `json:"title,omitempty"`
	Rule         string          `json:"rule,omitempty"`
	Tags         []string        `json:"tags,omitempty"`
	Scope        string          `json:"scope,omitempty"`
	DatabasePath string          `json:"database_path,omitempty"`
	Assumption   json.RawMessage `json:"assumption,omitempty"`
	FailingSQL   string          `json:"failing_sql,omitempty"`
	PassingSQL   string          `json:"passing_sql,omitempty"`
	Proposed     string          `json:"proposed,omitempty"`
	Status       string          `json:"status,omitempty"`
}

func (m memory) load(id string) (lesson, error) {
	var l lesson
	text, err := fs.ReadFile(os.DirFS(m.folder), id+".json") // DirFS refuses "..".
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return l, &refusal{"not_found", fmt.Sprintf("no lesson %q", id)}
	} else if err != nil {
		return l, err
	}
	if err := json.Unmarshal(text, &l); err != nil {
		return l, fmt.Errorf("%s.json: %w", id, err)
	}
	l.LessonID, l.Status = id, "proposed"
	for _, status := range []string{"active", "retired"} {
		if _, err := os.Stat(filepath.Join(m.folder, id+"."+status)); err == nil {
			l.Status = status
		}
	}
	return l, nil
}

// find returns the lessons that keep accepts, newest first.
func (m memory) find(keep func(lesson) bool) ([]lesson, error) {
	names, err := fs.Glob(os.DirFS(m.folder), "*.json")
	found := []lesson{}
	for _, name := range names {
		l, err := m.load(strings.TrimSuffix(name, ".json"))
		if err != nil {
			return nil, err
		}
		if keep(l) {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b lesson) int { return strings.Compare(b.Proposed, a.Proposed) })
	return found, err
}

// save writes a file whole or not at all, and returns the lesson as it then stands.
func (m memory) save(id, suffix string, content any) (lesson, error) {
	text, err := json.MarshalIndent(content, "", "  ")
	if err = errors.Join(err, os.MkdirAll(m.folder, 0o700)); err != nil {
		return lesson{}, err
	}
	file, err := os.CreateTemp(m.folder, "*.tmp")
	if err != nil {
		return lesson{}, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(append(text, '\n'))
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return lesson{}, err
	}
	if err := os.Rename(file.Name(), filepath.Join(m.folder, id+"."+suffix)); err != nil {
		return lesson{}, err
	}
	return m.load(id)
}
