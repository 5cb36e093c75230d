package project

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// configNames are in the order in which sqlc prefers them.
var configNames = []string{"sqlc.yaml", "sqlc.yml", "sqlc.json"}

// Package is some files of queries and the schema that they run on, each as paths or patterns.
type Package struct {
	Engine  string `json:"engine"`
	Schema  Paths  `json:"schema"`
	Queries Paths  `json:"queries"`
	// config is the file that lists the package.
	config string
}

// Paths is one path or a list of them.
type Paths []string

// UnmarshalJSON takes a string for a list of one.
func (p *Paths) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*p = Paths{""}
		return json.Unmarshal(raw, &(*p)[0])
	}
	return json.Unmarshal(raw, (*[]string)(p))
}

// parseConfig reads version 1, which lists packages, and version 2, which lists sql.
func parseConfig(name string, content []byte) ([]Package, error) {
	var config struct {
		Packages []Package `json:"packages"`
		SQL      []Package `json:"sql"`
	}
	if err := json.Unmarshal(content, &config); err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%s is not a sqlc configuration: %.300s", name, err.Error())
	}
	packages := slices.Concat(config.Packages, config.SQL)
	if len(packages) == 0 {
		return nil, verb.Errorf(verb.InvalidInput, "%s lists nothing under sql or packages", name)
	}
	for i := range packages {
		p := &packages[i]
		p.config, p.Engine = name, cmp.Or(p.Engine, "postgresql")
		for _, list := range []Paths{p.Schema, p.Queries} {
			for k, entry := range list {
				list[k] = path.Join(path.Dir(name), strings.ReplaceAll(entry, `\`, "/"))
			}
		}
	}
	return packages, nil
}

func (p Package) onSQLite() bool { return p.Engine == "sqlite" }

// configs finds every configuration in a folder or below it, or else the nearest one above it, or else all in the tree.
func (t Tree) configs(ctx context.Context, folder string) ([]string, error) {
	list := t.Files
	if list == nil {
		list = func(context.Context) ([]string, error) { return t.walk(folder, true) }
	}
	files, err := list(ctx)
	if err != nil {
		return nil, err
	}
	below := []string{folder}
	for _, file := range files {
		if slices.Contains(configNames, path.Base(file)) && within(file, folder) &&
			!slices.ContainsFunc(strings.Split(strings.TrimPrefix(file, folder+"/"), "/"), isForeign) {
			below = append(below, path.Dir(file))
		}
	}
	slices.Sort(below)
	var found []string
	for _, candidate := range append(slices.Compact(below), ancestors(folder)[1:]...) {
		if len(found) > 0 && !within(candidate, folder) {
			break
		}
		if name, err := t.first(ctx, candidate, configNames); err != nil {
			return nil, err
		} else if name != "" {
			found = append(found, name)
		}
	}
	if len(found) == 0 && folder != "." {
		return t.configs(ctx, ".")
	}
	return found, nil
}

// first returns the path of the first of some names that a folder has, or "".
func (t Tree) first(ctx context.Context, folder string, names []string) (string, error) {
	for _, name := range names {
		name = path.Join(filepath.ToSlash(folder), name)
		if found, err := t.Has(ctx, name); found || err != nil {
			return name, err
		}
	}
	return "", nil
}
