package workspace

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/project"
	"github.com/counterfactual-agent/cf/snapshot"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// Gap is SQL that changed, and that a review did not look at.
type Gap struct {
	File string `json:"file"`
	// Line and Name are set unless it is the whole file.
	Line   int    `json:"line,omitempty"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

// Gaps lists what a review of two versions leaves out. It is called when every schema has been opened.
func (w *Workspace) Gaps(ctx context.Context, old, now *project.Project) ([]Gap, error) {
	files, submodules, err := w.changedFiles(ctx, func(file string) bool {
		return slices.Contains([]string{".sql", ".sq", ".sqm"}, strings.ToLower(path.Ext(file))) ||
			w.After.IsOwnSource(file) || project.IsUnreadSource(file)
	})
	if err != nil {
		return nil, err
	}
	gaps := slices.Concat(editedUnchecked(old.Unchecked, now.Unchecked), droppedPieces(old, now), reordered(old.Statements, now.Statements))
	oldSchema, newSchema := w.schemaFiles(w.Before), w.schemaFiles(w.After)
	for _, file := range files {
		if reason := w.whyNotReviewed(file, now, oldSchema, newSchema); reason != "" {
			gaps = append(gaps, Gap{File: file, Reason: reason})
		}
	}
	read := slices.Concat(slices.Collect(maps.Keys(now.Files)), slices.Collect(maps.Keys(newSchema)))
	for _, folder := range submodules {
		if !slices.ContainsFunc(read, func(file string) bool { return strings.HasPrefix(file, folder+"/") }) {
			gaps = append(gaps, Gap{File: folder, Reason: "it is a submodule that neither the queries nor the schema name"})
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return gaps, nil
}

// schemaFiles returns, by name, the files of all the schemas that were built from a version.
func (w *Workspace) schemaFiles(tree project.Tree) map[string]snapshot.Migration {
	files := map[string]snapshot.Migration{}
	for key, db := range w.schemas {
		if key.root == tree.Root && db.Err == nil {
			for _, m := range db.Migrations() {
				files[m.File] = m
			}
		}
	}
	return files
}

// whyNotReviewed returns "" if a changed file was reviewed, or holds no SQL that changed.
func (w *Workspace) whyNotReviewed(file string, now *project.Project, oldSchema, newSchema map[string]snapshot.Migration) string {
	m, inSchema := newSchema[file]
	switch {
	case !holds(w.After, file) && oldSchema[file].Versioned:
		for _, other := range newSchema {
			if _, wasThere := oldSchema[other.File]; !wasThere && w.isRenamed(oldSchema[file], other) {
				return ""
			}
		}
		return "it is a migration that was removed, and databases that have run it keep its effect"
	case !holds(w.After, file):
		if _, wasRead := oldSchema[file]; wasRead || w.After.IsSource(file) || project.IsUnreadSource(file) || w.wasQueries[file] {
			return ""
		}
	case m.Program:
		return "it is a migration that is not SQL"
	case inSchema, now.Files[file]:
		return ""
	}
	switch {
	case now.Unreadable[file] != nil:
		return ""
	case now.OtherEngine[file] != "":
		return "it is for " + now.OtherEngine[file]
	case w.After.IsSource(file):
		if slices.Equal(sqlIn(w.Before, file), sqlIn(w.After, file)) {
			return ""
		}
		return "it has SQL that changed, and is not among the queries; add it with --queries"
	case project.IsUnreadSource(file):
		if slices.Equal(w.Before.SQLLines(file), w.After.SQLLines(file)) {
			return ""
		}
		return "it has SQL that changed, in a language that is not read"
	case snapshot.IsDownMigration(file):
		return "it is the way down of a migration, or one for another engine"
	case holds(w.After, file) && leadingVersion.MatchString(path.Base(file)):
		return "it is neither among the queries nor run as a part of the schema; if it is a migration, name its folder with --migrations"
	}
	return "it is neither among the queries nor run as a part of the schema"
}

// sqlIn returns the SQL that a program surely has, in a form that is the same for any layout and order.
func sqlIn(tree project.Tree, file string) (texts []string) {
	statements, _ := tree.Statements(file) // A version that lacks the file has none.
	for _, s := range statements {
		if !s.MayBeProse && !s.IsPiece {
			texts = append(texts, syntax.Normal(s.SQL))
		}
	}
	slices.Sort(texts)
	return texts
}

// editedUnchecked names each function or constant whose SQL cannot be checked, and is not as it was anywhere in the old version.
func editedUnchecked(old, now []project.Statement) (gaps []Gap) {
	known := map[string]bool{}
	for _, group := range byHolder(old) {
		known[textOf(group)] = true
	}
	for _, group := range byHolder(now) {
		if s := group[0]; !known[textOf(group)] {
			gaps = append(gaps, Gap{File: s.File, Line: s.Line, Name: s.Name, Reason: s.Unchecked})
		}
	}
	return gaps
}

// droppedPieces names each function that added pieces to a statement, and now adds none. The statement may be as it was.
func droppedPieces(old, now *project.Project) (gaps []Gap) {
	for _, group := range byHolder(old.Unchecked) {
		isThere := func(s project.Statement) bool { return s.File == group[0].File && s.Name == group[0].Name }
		hadPiece := slices.ContainsFunc(group, func(s project.Statement) bool { return s.IsPiece })
		if i := slices.IndexFunc(now.Statements, isThere); i >= 0 && hadPiece && !slices.ContainsFunc(now.Unchecked, isThere) {
			s := now.Statements[i]
			gaps = append(gaps, Gap{File: s.File, Line: s.Line, Name: s.Name, Reason: "its old version was put together at run time"})
		}
	}
	return gaps
}

func byHolder(statements []project.Statement) (groups [][]project.Statement) {
	places := map[[3]string]int{}
	for _, s := range statements {
		key := [3]string{s.File, s.Name, s.Unchecked}
		if _, found := places[key]; !found {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], s)
	}
	return groups
}

func textOf(group []project.Statement) string {
	var text strings.Builder
	for _, s := range group {
		text.WriteString(strings.Join(strings.Fields(s.SQL), " ") + "\x00")
	}
	return text.String()
}
