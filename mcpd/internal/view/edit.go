package view

import (
	"strings"
	"unicode/utf8"
)

// Edit gives a rewritten statement by its change: Replace occurs once in the original.
type Edit struct {
	Replace string `json:"replace"`
	With    string `json:"with"`
}

// rewritten returns a statement if it is short, or else the edit that makes it of the original, or else neither.
func (c *cutter) rewritten(original, sql string) (string, *Edit) {
	if len(sql) <= c.sql {
		return sql, nil
	}
	if edit := editOf(original, sql); edit.Replace != "" && edit.size() <= c.sql {
		c.note("the unchanged part of long SQL")
		return "", &edit
	}
	c.note("long SQL")
	return "", nil
}

// corrected is rewritten for a statement with lessons' fixes, which often have several places far apart.
// The first such statement of a reply is shown whole, since it is worth more than any witness.
func (c *cutter) corrected(original, sql string) (string, *Edit) {
	if len(sql) <= c.sql {
		return sql, nil
	}
	edit := editOf(original, sql)
	if edit.size() <= c.sql || len(sql) > c.scattered {
		return c.rewritten(original, sql)
	}
	c.scattered = 0
	return sql, nil
}

func (e Edit) size() int { return len(e.Replace) + len(e.With) }

func editOf(from, to string) Edit {
	const context = 20
	shorter := min(len(from), len(to))
	head, tail := 0, 0
	for head < shorter && from[head] == to[head] {
		head++
	}
	for tail < shorter-head && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	for step := context; ; step *= 2 {
		head, tail = max(head-step, 0), max(tail-step, 0)
		for head > 0 && !utf8.RuneStart(from[head]) {
			head--
		}
		for tail > 0 && !utf8.RuneStart(from[len(from)-tail]) {
			tail--
		}
		edit := Edit{Replace: from[head : len(from)-tail], With: to[head : len(to)-tail]}
		if head+tail == 0 || strings.Index(from, edit.Replace) == strings.LastIndex(from, edit.Replace) {
			return edit
		}
	}
}
