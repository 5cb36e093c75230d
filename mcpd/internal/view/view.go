// Package view words the replies that hold witnesses for a model, which pays for every byte that it reads.
//
// A full reply has all that its verb gave. A brief one shows each witness once, with only the
// columns that matter, is cut until it fits its budget, and says what it left out.
package view

import (
	"math"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Detail says how much of a reply is wanted.
type Detail string

// The details.
const (
	Brief Detail = "brief"
	Full  Detail = "full"
)

// A brief reply stays under 3 KB if it is about one thing, and else under 8 KB. These leave
// room for a client that puts a space after each comma and colon.
const bytesForOne, bytesForSeveral = 2600, 7000

// limits are one degree of brevity.
type limits struct {
	// items bounds each list of the reply, and witnesses says how many of its entries keep theirs.
	items, witnesses int
	// operations, rows and columns bound a witness, and sql the bytes of a rewritten statement.
	operations, rows, columns, sql int
	// text bounds the bytes of a text that a caller wrote, such as the rule of a lesson.
	text int
	// scattered bounds the bytes of the one corrected statement that is shown although its edits are far apart.
	scattered int
	// repeats keeps the findings that only repeat a lesson of the same reply.
	repeats bool
}

const all = math.MaxInt

var unlimited = limits{items: all, witnesses: all, operations: all, rows: all, columns: all, sql: all, text: all, repeats: true}

// degrees are tried in order. A question is worth more than its witness, and the first witness more than the rest.
var degrees = []limits{
	{items: all, witnesses: all, operations: 16, rows: 8, columns: 8, sql: 1200, text: 1200, scattered: 4000, repeats: true},
	{items: all, witnesses: all, operations: 12, rows: 4, columns: 4, sql: 500, text: 500, scattered: 4000, repeats: true},
	{items: all, witnesses: 3, operations: 12, rows: 3, columns: 4, sql: 500, text: 300, scattered: 4000},
	{items: 10, witnesses: 1, operations: 8, rows: 3, columns: 3, sql: 500, text: 300, scattered: 4000},
	{items: 5, witnesses: 1, operations: 4, rows: 2, columns: 2, sql: 300, text: 200, scattered: 4000},
	{items: 5, sql: 300, text: 200, scattered: 4000},
	{items: 5, sql: 300, text: 200},
	{items: 1, sql: 300, text: 200},
}

// Cuts is part of every reply that can be brief.
type Cuts struct {
	LeftOut string `json:"left_out,omitempty"`
}

// cutter makes one version of a reply, and remembers what it leaves out.
type cutter struct {
	limits
	full    bool
	leftOut []string
}

// fit returns the longest version of a reply about n things that its detail allows.
func fit[Reply any](detail Detail, n int, build func(*cutter) Reply) (reply Reply) {
	if detail == Full {
		return build(&cutter{full: true, limits: unlimited})
	}
	budget := bytesForSeveral
	if n <= 1 {
		budget = bytesForOne
	}
	for _, l := range degrees {
		if reply = build(&cutter{limits: l}); len(verb.Encode(reply, nil)) <= budget {
			break
		}
	}
	return reply
}

func (c *cutter) note(what string) {
	if !slices.Contains(c.leftOut, what) {
		c.leftOut = append(c.leftOut, what)
	}
}

// prose returns a text, or the beginning of a long one.
func (c *cutter) prose(text string) string {
	if len(text) <= c.text {
		return text
	}
	c.note("the end of long rules")
	return strings.ToValidUTF8(text[:c.text], "") + "…"
}

// finish cuts the warnings, which come last, and sums up.
func (c *cutter) finish(notes *verb.Notes) Cuts {
	// Of several warnings of one kind, the first says the most.
	if len(notes.Warnings) > c.items {
		seen := map[string]bool{}
		notes.Warnings = slices.DeleteFunc(slices.Clone(notes.Warnings), func(w verb.Warning) bool {
			repeated := seen[w.Code]
			seen[w.Code] = true
			if repeated {
				c.note("warnings of the same codes")
			}
			return repeated
		})
	}
	if len(c.leftOut) == 0 {
		return Cuts{}
	}
	return Cuts{LeftOut: strings.Join(c.leftOut, ", ") + `; detail "full" has all`}
}

// first returns at most n of a list, and counts the rest.
func first[T any](c *cutter, list []T, n int, what string) (kept []T, omitted int) {
	if len(list) <= n {
		return list, 0
	}
	c.note("further " + what)
	return list[:n], len(list) - n
}
