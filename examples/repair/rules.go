package main

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// rule is one lesson and the drafts that it is tried on.
type rule struct {
	title, schema string
	teach         pair
	breaking      []pair
	keeping       []string
}

type pair struct{ wrong, right string }

var marks = regexp.MustCompile(`\{\{(.*?) ?=> (.*?)\}\}`)

func pairOf(marked string) pair {
	right := marks.ReplaceAllStringFunc(marked, func(mark string) string {
		sides := marks.FindStringSubmatch(mark)
		if sides[1] == "" {
			return " " + sides[2]
		}
		return sides[2]
	})
	return pair{wrong: marks.ReplaceAllString(marked, "$1"), right: right}
}

func readConfig(cases fs.FS) ([]*rule, error) {
	files, err := fs.Glob(cases, "*.txt")
	if err != nil || len(files) == 0 {
		return nil, errors.New("the folder has no .txt file of rules")
	}
	var rules []*rule
	for _, file := range files {
		schema, err := fs.ReadFile(cases, strings.TrimSuffix(file, ".txt")+".sql")
		if err != nil {
			return nil, err
		}
		text, err := fs.ReadFile(cases, file)
		if err != nil {
			return nil, err
		}
		more, err := parseRules(string(text), string(schema))
		if err != nil {
			return nil, fmt.Errorf("%s:%w", file, err)
		}
		rules = append(rules, more...)
	}
	return rules, nil
}

func parseRules(text, schema string) ([]*rule, error) {
	var rules []*rule
	var last *rule
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		key, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case key == "":
		case key == "rule":
			last = &rule{title: rest, schema: schema}
			rules = append(rules, last)
		case last == nil:
			return nil, fmt.Errorf("%d: a block starts with a rule", i+1)
		case key == "teach":
			last.teach = pairOf(rest)
		case key == "break":
			last.breaking = append(last.breaking, pairOf(rest))
		case key == "keep":
			last.keeping = append(last.keeping, rest)
		default:
			return nil, fmt.Errorf("%d: a line starts with rule, teach, break or keep, and a colon", i+1)
		}
	}
	return rules, nil
}
