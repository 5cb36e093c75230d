package source

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

func filesUnder(root string) []string {
	files, _ := Walk(root, nil)
	return files
}

// nearestUnder names the file under root that a missing path most likely meant.
func nearestUnder(root, missing string) string {
	typed, _ := filepath.Rel(root, missing)
	files := filesUnder(root)
	if i := slices.IndexFunc(files, func(f string) bool { return strings.EqualFold(stem(f), stem(typed)) && looksLikeDatabase(f) }); i >= 0 {
		return fmt.Sprintf("Did you mean %q?", files[i])
	}
	return cmp.Or(verb.Suggest(typed, files), offer("", files), "Give the path relative to the data root.")
}

// nearestBeside mends the first part of a path that does not exist.
func nearestBeside(name string) string {
	folder, last := filepath.Split(name)
	entries, err := os.ReadDir(cmp.Or(folder, "."))
	if err != nil {
		if parent := filepath.Dir(name); parent != name {
			return nearestBeside(parent)
		}
		return ""
	}
	var names []string
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		if stem(entry.Name()) == stem(last) && looksLikeDatabase(entry.Name()) {
			return fmt.Sprintf("Did you mean %q?", folder+entry.Name())
		}
		names = append(names, entry.Name())
	}
	// The folder is left out of the comparison: a long one would make every name look near.
	if hint := verb.Suggest(last, names); hint != "" {
		quoted := fmt.Sprintf("%q", folder)
		return strings.Replace(hint, `"`, quoted[:len(quoted)-1], 1)
	}
	return offer(folder, names)
}

// offer names the first few databases, and folders of scripts, among the files under a folder.
func offer(folder string, files []string) string {
	var names []string
	for _, file := range files {
		path := filepath.Join(folder, file)
		if HasScriptName(file) && filepath.Dir(file) != "." {
			path = filepath.Dir(path)
		}
		name := fmt.Sprintf("%q", path)
		if (looksLikeDatabase(file) || HasScriptName(file)) && len(names) < 5 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Databases there: " + strings.Join(names, ", ") + "."
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func looksLikeDatabase(path string) bool {
	return slices.Contains([]string{".db", ".db3", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(path)))
}
