package script

import "github.com/counterfactual-agent/cf/snapshot/verb"

// The codes of the warnings about what a build leaves out or has to guess.
const (
	migrationSkipped = "migration_skipped"
	statementSkipped = "statement_skipped"
	duplicateVersion = "duplicate_version"
)

// maxWarnings is for each code.
const maxWarnings = 5

// notes keeps the first few warnings of each code.
type notes struct {
	verb.Notes
}

func (n *notes) count(code string) (count int) {
	for _, w := range n.Warnings {
		if w.Code == code {
			count++
		}
	}
	return count
}

func (n *notes) warn(code, format string, args ...any) {
	switch count := n.count(code); {
	case count < maxWarnings:
		n.Warn(code, format, args...)
	case count == maxWarnings:
		n.Warn(code, "there are more of these than the %d listed", maxWarnings)
	}
}

// hint offers the first warning as the likely cause of a failure.
func (n *notes) hint() string {
	if len(n.Warnings) == 0 {
		return ""
	}
	return "A likely cause: " + n.Warnings[0].Message + "."
}
