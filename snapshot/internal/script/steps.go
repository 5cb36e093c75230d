package script

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Step is one statement that a migration runs on the way up.
type Step struct {
	SQL string
	// Line is where it starts in its file.
	Line int
	// Vacuum is set for a VACUUM, which the sandbox cannot run.
	Vacuum bool
	// Ledger is set for a write to a table in which a tool keeps its records, and which may not be there.
	Ledger bool
}

// Steps divides the text of one migration. NoTransaction is set if a comment asks its tool for none.
func Steps(name, text string) (steps []Step, noTransaction bool, err error) {
	text = lineEnds.Replace(text)
	f := &file{name: name, text: text, marks: marksOf(text)}
	if i := strings.IndexByte(f.text, 0); i >= 0 {
		return nil, false, f.errorf(i, "the text holds a NUL character").WithHint("Save the file as UTF-8.")
	}
	line, counted := 1, 0
	for _, s := range f.up().statements {
		line += strings.Count(f.text[counted:s.start], "\n")
		counted = s.start
		var refusal *verb.Error
		switch {
		case slices.Contains(displayCommands, s.words[0]), s.is("analyze"):
			continue
		case strings.HasPrefix(s.sql, "."):
			refusal = f.errorf(s.start, "a migration may not use this command of the sqlite3 shell")
		case s.is("vacuum") && slices.Contains(s.words, "into"):
			refusal = f.errorf(s.start, "a migration may not reach another file")
		}
		if refusal != nil {
			return nil, false, refusal
		}
		steps = append(steps, Step{SQL: s.sql, Line: line, Vacuum: s.is("vacuum"), Ledger: s.holdsRows() && ledger.MatchString(s.table())})
	}
	return steps, f.up().noTransaction, nil
}
